// Noise from arithmetic alone. On a software rasteriser it costs a third of a texture read.
#include "frame.glsl"

// From -0.5 to 0.5, with features one unit across. It repeats every 1024 units.
float valueNoise(vec2 place) {
    vec2 cell = floor(place), within = place - cell;
    const vec2 STEP = vec2(397.0, 651.0) / 1024.0;
    vec4 corners = fract(dot(cell, STEP) + vec4(0.0, STEP, STEP.x + STEP.y));
    corners = fract(corners * corners * 93.0);
    vec2 sides = mix(corners.xy, corners.zw, within.y);
    return mix(sides.x, sides.y, within.x) - 0.5;
}

// A position as a place in the noise. The matrix holds multiples of 1/4, so that nothing jumps when the
// origin wraps.
vec2 noisePlace(vec2 position, mat2 scale) {
    return scale * position + mod(scale * origin.xy, 1024.0);
}

float zigzag(float phase) {
    return abs(fract(phase) - 0.5);
}
