// The fields of a vertex of the ground, as relief.py lays them out, and the colours that they call for.
#include "light.glsl"

struct Land {
    float height;
    vec2 slope;
    float sunlight;
    float hollow;
    float dryness;
    float woods;
    float mottle;
    vec4 margins;  // of dirt, beach, rock and snow: each lies where its margin is above 0
};

// 0 in the inner part of a level, rising to 1 just inside its edge.
float coarseness(vec2 position, float cellSize) {
    float cells = max(abs(position.x), abs(position.y)) / cellSize;
    vec2 band = cellSize == 1.0 ? blending.xy : blending.zw;
    return clamp((cells - band.x) / (band.y - band.x), 0.0, 1.0);
}

Land blendLevels(mat3x4 own, mat3x4 coarser, float coarse) {
    // At the edge the height must be the coarser level's to the last bit, which mix does not promise.
    vec4 shape = coarse < 1.0 ? mix(own[0], coarser[0], coarse) : coarser[0];
    vec4 soil = mix(own[1], coarser[1], coarse);
    return Land(shape.x, shape.yz, shape.w, soil.x, soil.y, soil.z, soil.w, mix(own[2], coarser[2], coarse));
}

// Grass, a crop, or a desert's sand, as on the screen.
vec3 soilColour(Land land) {
    vec3 soil = mix(lush, dry, smoothstep(0.0, 1.0, land.dryness - 0.4 * land.hollow));
    return mix(mix(soil, ripeCrop, clamp(land.dryness - 1.0, 0.0, 1.0)), greenCrop, clamp(-land.dryness, 0.0, 1.0));
}

// How much the woods tint the ground. Trees are drawn thinner with distance, and the tint takes their place.
float canopyShare(Land land, vec3 position) {
    return land.woods * mix(0.3, 1.0, smoothstep(40.0, 450.0, length(position.xy)));
}

// Multiplies the colour of ground at this height, which is darker where waves keep it wet.
float dampness(float height) {
    return mix(0.8, 1.0, smoothstep(0.02, 0.3, height - waterLevel));
}

// The shade of layered rock, from about -1 to 1, at a height that is given in layers.
// Layers differ widely in thickness and colour. Even ones, each shaded from foot to top, would look quilted.
float strata(float layers) {
    layers += 2.3 * abs(fract(0.23 * layers) - 0.5) + 2.9 * abs(fract(0.087 * layers) - 0.5);
    float number = fract(floor(layers) * 0.618034);
    return 1.8 * fract(number * number * 17.0) + 0.2 * fract(layers) - 1.0;
}

const vec3 STRATA = 1.0 / vec3(0.7, 3.7, 23.0);  // layers a metre: thin, middling and thick
const vec3 STRATA_TINT = vec3(1.15, 1.0, 0.8);   // paler layers are also warmer

// Facets are lit from beside the sun, so that they still show in shade.
vec3 facetLight() {
    return 0.75 * sun + vec3(-0.3 * sun.y, 0.3 * sun.x, 0.45);
}

// The vehicle hides the sky from the ground beneath it, which seats it even in shade.
float openSky(vec3 position) {
    vec2 underneath = abs(mat2(footprint.y, footprint.x, -footprint.x, footprint.y) * position.xy);
    float gap = length(max(underneath - footprint.zw + 0.45, 0.0)) + 0.25 * max(-position.z - 0.7, 0.0);
    return 0.36 + 0.64 * smoothstep(0.0, 1.0, gap);
}
