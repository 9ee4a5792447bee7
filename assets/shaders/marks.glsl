// Tyre and track marks, which tint the ground under them. With SHADOW, a plain tint with no tread.
#include "frame.glsl"

PASSED vec3 mark;  // across from -1 to 1, treads along, and how clearly they print
PASSED vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec3 place;
layout(location = 1) in vec3 trace;
layout(location = 2) in vec4 paint;
uniform vec4 anchor;  // places are measured from it; it is 0 unless it is set

void main() {
    vec3 position = place + anchor.xyz;
    float range = length(position);
#ifdef SHADOW
    // A shadow's triangles are large, so bumps in the ground would show through them with less of a pull.
    float pull = 0.45 + 0.03 * range, shown = 1.0 - smoothstep(80.0, 115.0, range);
#else
    float pull = max(0.12 + 0.015 * range, 0.03 + roadPull(position)), shown = 1.0 - smoothstep(45.0, 75.0, range);
#endif
    mark = trace;
    tint = vec4(paint.rgb, paint.a * shown);
    // Moving towards the eye wins the depth test without moving on the screen.
    gl_Position = project(position + towardsEye(position) * pull);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = tint;
#ifndef SHADOW
    float sharpness = mark.z * clamp(1.0 - 3.0 * fwidth(mark.y), 0.0, 1.0);
    float tread = 1.0 + sharpness * (abs(fract(mark.y + 0.3 * abs(mark.x)) - 0.5) * 2.4 - 0.6);
    colour.a *= tread * clamp((1.0 - abs(mark.x)) * 4.0, 0.0, 1.0);
#endif
}
#endif
