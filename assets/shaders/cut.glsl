// The face of the side camera's cut: a bright profile line over layers of earth.
#include "frame.glsl"

PASSED vec2 earth;  // metres below the surface, and above sea level

#ifdef VERTEX
layout(location = 0) in vec4 point;  // w is its depth

void main() {
    earth = vec2(point.w, point.z + origin.z);
    gl_Position = project(point.xyz);
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    float pixel = fwidth(earth.x);
    vec3 soil = mix(vec3(0.40, 0.29, 0.21), lush * 0.72, sand);
    float layer = mod(floor(0.8 * earth.x - 0.7 * earth.y), 2.0);
    vec3 face = mix(soil, soil * vec3(0.5, 0.5, 0.6), 1.0 - exp(-0.3 * earth.x)) * (1.0 + 0.05 * layer);
    face = mix(lush * 0.6, face, smoothstep(0.13 - pixel, 0.13, earth.x));
    colour = vec4(mix(vec3(1.0, 0.95, 0.8), face, smoothstep(1.2 * pixel, 2.2 * pixel, earth.x)), 1.0);
}
#endif
