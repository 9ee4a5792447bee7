// Each cell's four triangles, in four shades, and over them its diagonals, borders, corners and centre.
// Widths are in metres, within limits in pixels, so that they stay crisp.

// Coverage of two lines, `away` metres off. `perPixel` is how fast that changes; `weight` is half their pixels.
vec2 lines(vec2 away, vec2 perPixel, vec2 weight) {
    // They fade before they are close enough for moire.
    return clamp(weight + 0.5 - away / perPixel, 0.0, 1.0) * clamp(0.2 / perPixel - 0.5, 0.0, 1.0);
}

vec3 withWireframe(vec3 ground, vec2 position) {
    vec2 east = dFdx(position), north = dFdy(position), place = fract(position + originInCell) - 0.5;
    const mat2 TO_DIAGONALS = mat2(1.0, 1.0, 1.0, -1.0);
    vec2 turned = TO_DIAGONALS * place, toBorder = 0.5 - abs(place);
    vec2 perPixel = sqrt(east * east + north * north) + 1e-6;
    east = TO_DIAGONALS * east;
    north = TO_DIAGONALS * north;
    vec2 turnedPerPixel = sqrt(east * east + north * north) + 1e-6;
    float coarsest = max(perPixel.x, perPixel.y), resolved = clamp(0.2 / coarsest - 0.5, 0.0, 1.0);

    vec2 sides = step(0.0, turned) - 0.5;
    vec3 cell = ground * (0.56 / max(0.5 * (ground.r + ground.g), 0.56));  // sand and snow would outshine the lines
    cell = mix(cell, CELL_INK, 0.3 + resolved * dot(sides, vec2(-0.3, 0.15)));
    // Diagonals narrow towards the corners, or they would join up into a second grid.
    float taper = 0.45 + 1.5 * min(toBorder.x, toBorder.y);
    vec2 diagonals = lines(abs(turned), turnedPerPixel, taper * clamp(0.035 / turnedPerPixel, 0.7, 2.0));
    vec2 borders = lines(toBorder, perPixel, clamp(0.02 / perPixel, 0.6, 1.3));
    cell = mix(cell, DIAGONAL_INK, max(diagonals.x, diagonals.y));
    cell = mix(cell, CELL_INK, 0.9 * max(borders.x, borders.y));
    float pixel = 0.5 * (perPixel.x + perPixel.y), radius = clamp(2.4 * pixel, 0.08, 0.13);
    vec2 dots = clamp((radius * vec2(0.5, 1.0) - vec2(length(toBorder), length(place))) / pixel + 0.5, 0.0, 1.0);
    cell = mix(mix(cell, CORNER_INK, dots.x * resolved), CENTRE_INK, dots.y * resolved);
    return mix(cell, ground, smoothstep(blending.x - 4.0, blending.x, length(position)));
}
