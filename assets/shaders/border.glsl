#include "frame.glsl"

PASSED vec3 tape;  // stripes along, height from 0 to 1, and opacity

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 place;
uniform vec4 seenFrom;

void main() {
    tape = vec3(place, 1.0 - smoothstep(0.6, 1.0, length(position.xy) / seenFrom.x));
    gl_Position = project(position);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    float blur = max(fwidth(tape.x), 1e-3);
    float stripe = smoothstep(0.25 - blur, 0.25 + blur, abs(fract(tape.x + 0.3 * tape.y) - 0.5));
    colour = vec4(mix(vec3(0.86, 0.24, 0.16), vec3(0.97, 0.95, 0.9), stripe), tape.z * (0.45 + 0.45 * tape.y));
}
#endif
