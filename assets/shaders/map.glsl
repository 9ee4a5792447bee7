// The tiles of the large map. Each is an upright rectangle that shows a part of one texture.

PASSED vec2 texel;
uniform vec4 screen;  // width, height, and the pixels between two lines of hatching

#ifdef VERTEX
layout(location = 0) in vec2 corner;  // 0 or 1 each way
layout(location = 1) in vec4 pixels;  // of the south-west corner and the north-east one, from the top left
layout(location = 2) in vec4 texels;  // of the same two

void main() {
    bvec2 far = greaterThan(corner, vec2(0.5));
    texel = mix(texels.xy, texels.zw, far);
    vec2 pixel = mix(pixels.xy, pixels.zw, far);
    gl_Position = vec4((pixel / screen.xy * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
uniform sampler2D map;
out vec4 colour;

void main() {
    colour = texture(map, texel);
    // The red tint is hatched, which shows the ground through it and needs no eye for colour.
    bool red = colour.a < 0.9 && colour.g < 0.4;
    if (red && fract((gl_FragCoord.x - gl_FragCoord.y) / screen.z) > 0.4) colour.a *= 0.25;
}
#endif
