// What the shaders of the water have in common.
#include "light.glsl"

// x: metres from the vehicle within which the bed is drawn, and shows through.
// y: the water's strength, which is less than 1 where the cells must stay visible.
// z: 1 if the sea runs on to the horizon.
// w: the height of the water for which there is a mirrored picture of the scene.
uniform vec4 seeThrough;

const float HORIZON = 120000.0;  // m

vec3 lightOnWater(float sunlight) {
    return SKYLIGHT + direct(sun.z) * (0.25 + 0.75 * sunlight);
}

// In linear units.
vec3 waterColour(float depth) {
    vec3 colour = mix(deepWater, shallowWater, exp(-0.33 * max(depth, 0.0)));
    return colour * colour;
}

// Water is faint only where there are cells to see under it.
float strength(vec3 position) {
    return mix(seeThrough.y, 1.0, smoothstep(blending.x - 4.0, blending.x + 6.0, length(position.xy)));
}

// The share of the bed that water of this depth hides.
float murkiness(float depth) {
#ifdef INLAND
    depth += 2.2 * clamp(depth, 0.0, 0.3);  // or a stream would be too shallow to see
#endif
    return (1.0 - 0.85 * exp(-1.1 * max(depth, 0.0)));
}

float clearShare(vec3 position) {
    return 1.0 - smoothstep(0.6 * seeThrough.x, seeThrough.x, length(position.xy));
}

// The share of light that is reflected, by the sine of the angle to the surface.
float fresnel(float sine) {
    float grazing = 1.0 - clamp(sine, 0.0, 1.0);
    grazing *= grazing;
    return 0.07 + 0.75 * grazing * mix(grazing, 1.0, 0.35);
}

// Seen from low down, the ripples that show are those that lean towards the eye and mirror higher sky.
vec3 skyInWater(vec3 ray) {
    return skyColour(unit(ray + vec3(0.0, 0.0, 0.16)));
}

// Unlike the land, the open sea never quite fades into the sky, so there is a horizon.
vec4 hazeOverWater(vec3 position) {
    vec4 veil = haze(position);
    return vec4(veil.rgb, mix(veil.a, 0.6 - 0.6 * exp(-length(position) * hazeDensity), seeThrough.z));
}

// The open sea's outermost vertices are moved out to the horizon.
vec3 surfaceAbove(vec3 bed, float depth) {
    float reach = max(abs(bed.x), abs(bed.y));
#ifdef INLAND
    return vec3(bed.xy, bed.z + depth);
#else
    return vec3(reach * seeThrough.z > viewDistance - 1.0 ? bed.xy * (HORIZON / reach) : bed.xy, waterLevel);
#endif
}
