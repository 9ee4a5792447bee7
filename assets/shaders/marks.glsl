// Tyre and track marks, which darken the ground under them.
#include "frame.glsl"

PASSED vec3 mark;  // across from -1 to 1, treads along, and strength

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 trace;

void main() {
    float range = length(position);
    mark = vec3(trace.xy, trace.z * (1.0 - smoothstep(45.0, 75.0, range)));
    // Moving towards the eye wins the depth test without moving on the screen.
    gl_Position = project(position + towardsEye(position) * (0.12 + 0.015 * range));
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    float sharpness = clamp(1.0 - 3.0 * fwidth(mark.y), 0.0, 1.0);
    float tread = 1.0 + sharpness * (abs(fract(mark.y + 0.3 * abs(mark.x)) - 0.5) * 2.4 - 0.6);
    float edge = clamp((1.0 - abs(mark.x)) * 4.0, 0.0, 1.0);
    colour = vec4(mix(vec3(0.13, 0.12, 0.05), vec3(0.3, 0.15, 0.08), sand), 0.24 * mark.z * tread * edge);
}
#endif
