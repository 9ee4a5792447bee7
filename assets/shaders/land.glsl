// The fields of a vertex of the ground, as levels.py lays them out, and the cover that they call for.
#include "light.glsl"

const vec3 SNOW = vec3(0.80, 0.83, 0.88);

struct Land {
    float height;
    vec2 slope;
    float sunlight;
    float hollow;
    float dryness;
};

// 0 in the inner part of a level, rising to 1 just inside its edge.
float coarseness(vec2 position, float cellSize) {
    float cells = max(abs(position.x), abs(position.y)) / cellSize;
    vec2 band = cellSize == 1.0 ? blending.xy : blending.zw;
    return clamp((cells - band.x) / (band.y - band.x), 0.0, 1.0);
}

Land blendLevels(vec4 a, vec4 b, vec4 c, float coarse) {
    vec4 first = coarse < 1.0 ? mix(a, vec4(b.zw, c.xy), coarse) : vec4(b.zw, c.xy);
    vec2 second = mix(b.xy, c.zw, coarse);
    return Land(first.x, first.yz, first.w, second.x, second.y);
}

vec3 coverColour(Land land) {
    float height = (land.height - dryHeights.x) / (dryHeights.y - dryHeights.x);
    float parched = height + 0.2 * land.dryness - 0.5 * land.hollow + 0.25 * length(land.slope) - 0.08;
    vec3 colour = mix(lush, dry, smoothstep(0.0, 1.0, parched));
    return colour * colour;
}

// Above zero there is rock.
float rockiness(Land land) {
    return length(land.slope) - rockSlope - 0.25 * land.hollow + 0.04 * land.dryness;
}

// Above zero there is snow. It lies lower in gullies and slides off cliffs.
float snowiness(Land land) {
    float depth = (land.height - snowLine) / 110.0 + 0.9 * land.hollow + 0.1 * land.dryness;
    return clamp(depth, -2.0, 0.75) - 1.3 * max(length(land.slope) - 0.55, 0.0);
}

// The vehicle hides the sky from the ground beneath it, which seats it even in shade.
float openSky(vec3 position) {
    vec2 underneath = abs(mat2(footprint.y, footprint.x, -footprint.x, footprint.y) * position.xy);
    float gap = length(max(underneath - footprint.zw + 0.45, 0.0)) + 0.25 * max(-position.z - 0.7, 0.0);
    return 0.36 + 0.64 * smoothstep(0.0, 1.0, gap);
}
