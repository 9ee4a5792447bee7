// The face of the side camera's cut: a bright profile line over layers of earth or, with WATER, the
// water above them.
#include "water_colour.glsl"

PASSED vec2 earth;  // metres below the surface, and above sea level
PASSED vec3 topsoil;

#ifdef VERTEX
layout(location = 0) in vec4 point;  // w is its depth
layout(location = 1) in vec3 cover;

void main() {
    earth = vec2(point.w, point.z + origin.z);
    topsoil = cover;
    gl_Position = project(point.xyz);
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    float pixel = max(fwidth(earth.x), 1e-5), belowLine = smoothstep(1.2 * pixel, 2.2 * pixel, earth.x);
#ifdef WATER
    vec3 water = toScreen(waterColour(1.0 + 1.5 * earth.x) * lightOnWater(1.0));
    colour = mix(vec4(0.9, 0.97, 1.0, 0.9), vec4(water, 0.95 - 0.4 * exp(-0.7 * max(earth.x, 0.0))), belowLine);
#else
    vec3 soil = mix(vec3(0.40, 0.29, 0.21), lush * 0.72, sand);
    float layer = mod(floor(0.8 * earth.x - 0.7 * earth.y), 2.0);
    vec3 face = mix(soil, soil * vec3(0.5, 0.5, 0.6), 1.0 - exp(-0.3 * earth.x)) * (1.0 + 0.05 * layer);
    face = mix(topsoil * 0.66, face, clamp((earth.x - 0.13) / pixel + 1.0, 0.0, 1.0));
    colour = vec4(mix(vec3(1.0, 0.95, 0.8), face, belowLine), 1.0);
#endif
}
#endif
