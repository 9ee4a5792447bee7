// Where a vertex of the ground lies, and what covers it. Both ground shaders start from here.
layout(location = 0) in vec4 fieldsA;
layout(location = 1) in vec4 fieldsB;
layout(location = 2) in vec4 fieldsC;
uniform vec4 windows[MOST_LEVELS];  // each level's first corner in whole metres, the size of a cell, and cells a side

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
    vec4 window = windows[max(int(slot) - 1, 0)];
    vec2 across = (window.xy + place * window.z) - originInCell;
    Land land = blendLevels(fieldsA, fieldsB, fieldsC, coarseness(across, window.z));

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
