// The face of the side camera's cut: a bright profile line over a strip of earth or, with WATER, the
// water above it.
#include "water_colour.glsl"
#include "noise.glsl"

PASSED vec4 earth;  // metres below the surface, and along the cut; how rocky it is; how clear the water is

#ifdef VERTEX
layout(location = 0) in vec4 point;    // w is its depth
layout(location = 1) in vec2 details;  // the rock's margin, and metres along the cut

void main() {
    earth = vec4(point.w, details.y, smoothstep(-0.4, 0.1, details.x), 0.0);
#ifdef WATER
    earth.w = clearShare(point.xyz);
#endif
    gl_Position = project(point.xyz);
}
#endif

#ifdef FRAGMENT
uniform vec4 face;  // x is the strip's height
out vec4 colour;

void main() {
    float pixel = max(length(vec2(dFdx(earth.x), dFdy(earth.x))), 1e-5);
    float belowLine = smoothstep(0.8 * pixel, 1.8 * pixel, earth.x);
#ifdef WATER
    vec3 water = toScreen(waterColour(1.0 + 1.5 * earth.x) * lightOnWater(1.0));
    float opacity = 1.0 - earth.w * 0.45 * exp(-0.7 * max(earth.x, 0.0));
    colour = mix(vec4(0.9, 0.97, 1.0, 0.9), vec4(water, opacity), belowLine);
#else
    // Dark topsoil lies over paler subsoil. Their edges wander, and the strip ends in a shadow.
    float wander = zigzag(0.31 * earth.y) + 0.5 * zigzag(0.83 * earth.y) - 0.375;
    float down = earth.x / face.x, edge = face.x / pixel;
    vec3 soil = mix(mix(dirtColour, lush * 0.85, sand), rock * 0.9, earth.z);
    float layers = clamp((down - 0.3 + 0.14 * wander) * edge, 0.0, 1.0) + 0.5 * clamp((down - 0.62 - 0.2 * wander) * edge, 0.0, 1.0);
    soil *= 0.58 + 0.24 * layers - 0.12 * down;
    float shadow = 1.0 - smoothstep(0.8, SHADOW, down);
    colour = mix(vec4(soil, 1.0), vec4(0.05, 0.06, 0.08, 0.4 * shadow), clamp((down - 1.0) * edge, 0.0, 1.0));
    colour.rgb = mix(vec3(1.0, 0.95, 0.8), colour.rgb, belowLine);
#endif
}
#endif
