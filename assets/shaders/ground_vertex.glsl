// Where a vertex of the ground lies, and what covers it. Both ground shaders start from here.
layout(location = 0) in vec4 fieldsA;
layout(location = 1) in vec4 fieldsB;
layout(location = 2) in vec4 fieldsC;
layout(location = 3) in float coarseHeightEast;  // of the next corner in the row
layout(location = 4) in float coarseHeightNorth;
uniform vec4 windows[12];  // each level's first corner in whole metres, the size of a cell, and cells a side
uniform vec4 borders[12];  // the first and last corner drawn

invariant gl_Position;  // several programs draw the ground, and must agree on their shared edges

struct Vertex {
    vec3 position;
    vec3 normal;
    Land land;
    vec3 cover;
    float skylight;
};

Vertex placeVertex() {
    float side = windows[0].w + 1.0;
    float slot = floor((float(gl_VertexID) + 0.5) / (side * side));  // 0 for centre points
    float number = float(gl_VertexID) - slot * side * side;
    float row = floor((number + 0.5) / side);
    vec2 place = vec2(number - row * side, row) + (slot == 0.0 ? 0.5 : 0.0);
    int level = max(int(slot) - 1, 0);
    vec4 window = windows[level], border = borders[level];

    // On the border, every second corner folds onto its neighbour, which leaves exactly the coarser
    // level's edges and so no pinholes.
    vec2 onBorder = vec2(equal(place, border.xy)) + vec2(equal(place, border.zw));
    vec2 fold = onBorder.yx * mod(place, 2.0);
    vec2 across = (window.xy + (place + fold) * window.z) - originInCell;
    Land land = blendLevels(fieldsA, fieldsB, fieldsC, coarseness(across, window.z));
    land.height = fold.x > 0.0 ? coarseHeightEast : fold.y > 0.0 ? coarseHeightNorth : land.height;

    vec3 position = vec3(across, land.height - origin.z);
    gl_Position = project(position);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));

    vec3 normal = normalize(vec3(-land.slope, 1.0));
    vec2 beyond = max(mapBounds.xy - across, across - mapBounds.zw);
    float offMap = clamp(max(beyond.x, beyond.y) / window.z, 0.0, 1.0);
    vec3 cover = coverColour(land);
    cover = mix(cover, vec3(dot(cover, vec3(0.27))), 0.6 * offMap);
    return Vertex(position, normal, land, cover, (0.72 + 0.28 * normal.z) * (1.0 - 0.4 * land.hollow));
}
