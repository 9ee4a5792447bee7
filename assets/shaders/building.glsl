// Buildings, parapets and signposts, lit at the vertices like the trees.
#include "light.glsl"

PASSED vec3 tint;

#ifdef VERTEX
layout(location = 0) in vec4 point;  // w is the sunlight that the hills let through
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 paint;
layout(location = 3) in vec3 whole;  // the middle of its building from above, and that building's height
uniform vec4 shift;
uniform vec4 edge;  // the side camera's cut, in front of which nothing stands

void main() {
    vec3 position = point.xyz + shift.xyz;
    vec2 middle = whole.xy + shift.xy;
    // Far off it sinks into the ground, so that it does not vanish at once.
    position.z -= whole.z * smoothstep(0.88 * SEEN_FROM, SEEN_FROM, length(middle));
    gl_Position = dot(edge, vec4(middle, 0.0, 1.0)) < 0.0 ? vec4(2.0, 2.0, 2.0, 1.0) : project(position);

    // The ground throws light back on to walls, and more from the sunny side, which tells two shaded walls apart.
    vec3 light = ambient(normal) + SUNLIGHT * vec3(0.9, 1.1, 0.7) * (0.15 + 0.05 * dot(normal, sun.yxz)) * (1.0 - abs(normal.z));
    light += 0.68 * direct(dot(normal, sun)) * point.w;
    vec4 veil = haze(position);
    tint = mix(toScreen(paint * paint * light), veil.rgb, veil.a);
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = vec4(tint, 1.0);
}
#endif
