// Where a vertex of the ground lies, and what covers it. The ground's and the water's shaders start here.
#include "land.glsl"

layout(location = 0) in mat3x4 own;
layout(location = 3) in mat3x4 coarser;
#ifdef INLAND
layout(location = 6) in vec2 depths;  // of a lake or a stream: its own, and the coarser level's
#endif
uniform vec4 windows[MOST_LEVELS];  // each one's first corner in whole metres, its cells' size, and cells a side

invariant gl_Position;  // several programs draw the ground, and must agree on their shared edges

struct Vertex {
    vec3 position;
    vec3 normal;
    Land land;
    float skylight;
    float offMap;  // 1 beyond a map's edge
    float pixel;   // m that a pixel spans here
    float depth;   // m under the sea or, with INLAND, under a lake or a stream
};

Vertex groundVertex() {
    float side = windows[0].w + 1.0;
    float slot = floor((float(gl_VertexID) + 0.5) / (side * side));  // 0 for centre points
    float number = float(gl_VertexID) - slot * side * side;
    float row = floor((number + 0.5) / side);
    vec2 place = vec2(number - row * side, row) + (slot == 0.0 ? 0.5 : 0.0);
    vec4 window = windows[max(int(slot) - 1, 0)];
    vec2 across = (window.xy + place * window.z) - originInCell;
    Land land = blendLevels(own, coarser, coarseness(across, window.z));

    vec3 position = vec3(across, land.height - origin.z);
#ifdef INLAND
    float depth = mix(depths.x, depths.y, coarseness(across, window.z));
#else
    float depth = waterLevel - position.z;
#endif
    vec3 normal = normalize(vec3(-land.slope, 1.0));
    vec2 beyond = max(mapBounds.xy - across, across - mapBounds.zw);
    return Vertex(
        position,
        normal,
        land,
        (0.72 + 0.28 * normal.z) * (1.0 - 0.4 * land.hollow),
        clamp(max(beyond.x, beyond.y) / window.z, 0.0, 1.0),
        pixelSize * (eye.w > 0.0 ? distance(position, eye.xyz) : 1.0),
        depth);
}

void placeAt(vec3 position) {
    gl_Position = project(position);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));
}

// Ground beyond a map's edge is grey, since nobody can drive there.
vec3 faded(vec3 colour, Vertex vertex) {
    return mix(colour, vec3(dot(colour, vec3(0.3))), 0.5 * vertex.offMap);
}

// 1 while features of this size are several pixels across, and 0 before they would flicker.
float resolved(float size, Vertex vertex) {
    return clamp(1.25 - 3.0 * vertex.pixel / size, 0.0, 1.0);
}
