// The lesson's models: flat facets, with the cells' lines and a soft shadow on the ground.

PASSED vec3 position;
flat PASSED vec3 paint;
flat PASSED vec3 inks;  // how strongly the borders, and the diagonals from NW and from SW, are drawn

#ifdef VERTEX
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 tint;
layout(location = 2) in vec3 lines;
uniform vec4 toClip[4];  // the rows of a matrix

void main() {
    position = point;
    paint = tint;
    inks = lines;
    gl_Position = vec4(point, 1.0) * mat4(toClip[0], toClip[1], toClip[2], toClip[3]);
}
#endif

#ifdef FRAGMENT
uniform vec4 shadow;  // its middle and its half sides, in x and y
uniform vec4 look;    // x is the opacity, and y half a line's width in pixels
out vec4 colour;

const vec3 TO_LIGHT = normalize(vec3(-0.55, -0.4, 0.73));

// Coverage of lines at the whole values of `value`.
float line(float value) {
    float perPixel = max(length(vec2(dFdx(value), dFdy(value))), 1e-6);
    return clamp(look.y + 0.5 - abs(fract(value + 0.5) - 0.5) / perPixel, 0.0, 1.0);
}

void main() {
    vec3 facing = cross(dFdx(position), dFdy(position));
    float light = 0.5 + 0.62 * max(dot(facing, TO_LIGHT) / max(length(facing), 1e-20), 0.0);
    vec3 covered = inks * vec3(max(line(position.x), line(position.y)), line(position.x + position.y), line(position.x - position.y));
    vec3 surface = mix(paint * light, vec3(1.0, 1.0, 0.95), max(covered.x, max(covered.y, covered.z)));
    vec2 shaded = 1.0 - smoothstep(0.6, 1.15, abs(position.xy - shadow.xy) / shadow.zw);
    colour = vec4(surface * (1.0 - 0.3 * shaded.x * shaded.y * sign(inks.x)), look.x);
}
#endif
