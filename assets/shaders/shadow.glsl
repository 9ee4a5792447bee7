// The shadows of the vehicle and, with RICH, of trees and boulders.
#include "frame.glsl"

uniform sampler2DShadow shadowMap;

#ifdef RICH
uniform sampler2DShadow sceneryShadowMap;

// The mean of samples in a spiral, whose radius is in the map's own units.
float softly(sampler2DShadow map, vec3 place, float radius) {
    float light = 0.0;
    for (int tap = 0; tap < 8; tap++) {
        float angle = 2.4 * float(tap);
        vec2 offset = vec2(cos(angle), sin(angle)) * sqrt((float(tap) + 0.5) / 8.0) * radius;
        light += textureLod(map, place + vec3(offset, 0.0), 0.0);
    }
    return light / 8.0;
}

float unshadowed(vec3 place) {
    return softly(shadowMap, place, 0.0045);
}

// The share of sunlight that trees and boulders let through. Leaves never stop it all.
float treeShade(vec3 position) {
    vec3 place = 0.5 + 0.5 * (toSceneryShadow * vec4(position, 1.0)).xyz;
    float strength = 0.92 * (1.0 - smoothstep(0.72, 1.0, length(position) / sceneryShadowReach));
    return 1.0 - strength * (1.0 - softly(sceneryShadowMap, place, 0.0009));
}
#else
float unshadowed(vec3 place) {
    return texture(shadowMap, place);
}

float treeShade(vec3 position) {
    return 1.0;
}
#endif
