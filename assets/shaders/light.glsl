// Sun, sky and haze. Light adds up in linear units, which are the squares of screen colours.
#include "frame.glsl"

const vec3 BOUNCE = vec3(0.24, 0.21, 0.17);

vec3 skyColour(vec3 direction) {
    float low = 1.0 - max(direction.z, 0.0);
    low *= low;
    float sunward = 0.5 + 0.5 * dot(direction, sun);
    sunward *= sunward;
    sunward *= sunward;
    // High up the glow only brightens the blue, since mixing the two would make grey.
    vec3 sky = mix(zenith, horizon, low * low);
    sky += (1.0 - sky) * SUN_GLOW * (0.36 * sunward);
    return mix(sky, SUN_GLOW, sunward * low * (0.25 + 0.65 * low));
}

// The haze's colour, and how much of it lies between the eye and a point. It is all sky where the
// ground ends.
vec4 haze(vec3 position) {
    float range = length(position);
    float thickness = 1.0 - exp(-range * hazeDensity);
    float ending = smoothstep(0.6 * viewDistance, viewDistance, range) * step(1e-9, hazeDensity);
    vec3 sky = skyColour(-towardsEye(position));
    // Thin haze scatters mostly blue.
    return vec4(mix(mix(sky, zenith, 0.38), sky, max(thickness * thickness, ending)), max(thickness, ending));
}

vec3 ambient(vec3 normal) {
    return mix(BOUNCE, SKYLIGHT, 0.5 + 0.5 * normal.z);
}

// A low sun only grazes level ground, so the curve is steep at first and gentle on sunny slopes.
vec3 direct(float facing) {
    facing = max(facing, 0.0);
    return SUNLIGHT * (facing / (0.42 + 0.62 * facing));
}

// With multisampling, values are extrapolated past a triangle's edge, and so can be negative.
vec3 toScreen(vec3 radiance) {
    radiance = max(radiance, 0.0);
    return radiance * inversesqrt(radiance * (0.92 + 0.22 * radiance) + 1e-6);
}

// The screen colour of a matt surface, seen through the haze. `sunlight` is 0 in shadow.
vec3 shaded(vec3 albedo, vec3 normal, float sunlight, vec3 position) {
    vec4 veil = haze(position);
    return mix(toScreen(albedo * (ambient(normal) + direct(dot(normal, sun)) * sunlight)), veil.rgb, veil.a);
}
