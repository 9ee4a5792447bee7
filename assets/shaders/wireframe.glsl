// Cell borders, diagonals and centre points, measured in pixels so that they stay crisp.

const vec3 BORDER_INK = vec3(1.0, 1.0, 0.97);
const vec3 DIAGONAL_INK = vec3(0.05, 0.22, 0.62);
const vec3 CENTRE_INK = vec3(1.0, 0.25, 0.12);

// Coverage of lines at the whole values of `value`. They fade before they are close enough for moire.
float lines(float value, float halfWidth) {
    float perPixel = max(length(vec2(dFdx(value), dFdy(value))), 1e-6);
    float pixels = abs(fract(value + 0.5) - 0.5) / perPixel;
    float weight = clamp(halfWidth / perPixel, 0.55, 1.3);
    return clamp(weight + 0.5 - pixels, 0.0, 1.0) * smoothstep(3.0, 11.0, 1.0 / perPixel);
}

vec3 withWireframe(vec3 ground, vec2 position) {
    vec2 grid = position + originInCell;
    float near = 1.0 - smoothstep(blending.x - 5.0, blending.x, length(position));
    float borders = max(lines(grid.x, 0.017), lines(grid.y, 0.017));
    float diagonals = max(lines(grid.x + grid.y, 0.012), lines(grid.x - grid.y, 0.012));
    float metresPerPixel = max(length(fwidth(grid)), 1e-6);
    float centre = clamp((0.06 - length(fract(grid) - 0.5)) / metresPerPixel * 1.4 + 0.5, 0.0, 1.0);
    ground = mix(ground, DIAGONAL_INK, 0.8 * diagonals * near);
    ground = mix(ground, BORDER_INK, 0.92 * borders * near);
    return mix(ground, CENTRE_INK, centre * near * (1.0 - smoothstep(0.1, 0.25, metresPerPixel)));
}
