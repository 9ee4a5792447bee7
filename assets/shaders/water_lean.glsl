// Lakes and sea for a software rasteriser: the ground's own mesh, lifted to the water's level.
//
// Near the vehicle the water is blended over its bed. Further off it is opaque and paints the bed
// itself, so that the bed need not be drawn. All light is worked out at the vertices.
#include "land.glsl"
#include "noise.glsl"

PASSED vec4 body;   // the light from under the surface, times its opacity; and that opacity
PASSED vec4 sky;    // the sky that the surface reflects, and the share of it that shows
PASSED vec4 hills;  // the hills that it reflects instead, where w is above 0
PASSED vec4 waves;  // a place among the ripples, their strength, and the sun's glitter
PASSED float shore; // foam lies where this is above 0

#ifdef VERTEX
#include "ground_vertex.glsl"
#include "water_colour.glsl"
uniform sampler2D skyline;   // height, woods, sunlight and rock
uniform vec4 skylinePlace;   // the origin's place in it, and its units a metre

// The colour of the highest ground along a ray, and by how much it rises over the ray, per metre.
vec4 hillsAlong(vec3 start, vec3 ray) {
    float level = max(length(ray.xy), 0.01), range = 18.0, highest = -1.0, found = 0.0;
    vec4 ground = vec4(0.0);
    for (int probe = 0; probe < 7; probe++) {
        vec4 here = textureLod(skyline, skylinePlace.xy + (start.xy + ray.xy * (range / level)) * skylinePlace.z, 0.0);
        float rise = (here.x - origin.z - start.z) / range;
        // Until the ray is stopped, each higher sample takes over. The change is gradual, or it would flicker.
        float share = smoothstep(0.0, 0.04, rise - highest) * (1.0 - smoothstep(0.0, 0.05, highest - ray.z / level));
        ground = mix(ground, here, share);
        found = mix(found, range, share);
        highest = max(highest, rise);
        range *= 1.85;
    }
    vec3 colour = mix(mix(mix(lush, dry, 0.3), rock, clamp(0.5 + 0.5 * ground.w, 0.0, 1.0)), canopy, ground.y);
    colour = toScreen(colour * colour * (SKYLIGHT + 0.6 * direct(sun.z) * ground.z));
    return vec4(mix(colour, horizon, 1.0 - exp(-found * hazeDensity)), highest - ray.z / level);
}

void main() {
    Vertex vertex = groundVertex();
    float depth = vertex.depth;
    vec3 position = surfaceAbove(vertex.position, depth);
    placeAt(position);

    vec3 toEye = towardsEye(position), light = lightOnWater(vertex.land.sunlight);
    vec4 veil = hazeOverWater(position);
    float shown = strength(position), opacity = murkiness(depth) * shown;
    vec3 own = toScreen(waterColour(depth) * light), bed = toScreen(sandColour * sandColour * 0.64 * light);
    float hidden = 1.0 - clearShare(position) * (1.0 - opacity);
    body = vec4(mix(own * opacity + bed * (hidden - opacity), veil.rgb * hidden, veil.a), hidden);

    vec3 ray = vec3(-toEye.xy, abs(toEye.z));
    sky = vec4(mix(skyInWater(ray), veil.rgb, veil.a), fresnel(toEye.z) * smoothstep(-0.3, 0.5, depth) * shown);
    hills = hillsAlong(position, ray);
    hills = vec4(mix(hills.rgb, veil.rgb, veil.a), hills.w * 22.0 - 2.0 * smoothstep(500.0, 1000.0, length(position)));

    waves.xy = noisePlace(position.xy, mat2(3.0, 0.5, -0.75, 1.75));
    waves.zw = vec2(resolved(1.3, vertex) * (1.0 - veil.a), smoothstep(0.93, 1.0, dot(ray, sun)) * vertex.land.sunlight * eye.w);
    shore = 1.2 * resolved(0.6, vertex) * shown - 16.0 * depth;
#ifdef INLAND
    shore -= 1.3;  // no waves break there
#endif
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    // Two trains of ripples drift through each other.
    float drift = mod(0.8 * time, 1024.0), first = valueNoise(waves.xy + vec2(drift, 0.0));
    float ripple = waves.z * (first + 1.6 * zigzag(dot(waves.xy, vec2(0.25, 0.5)) + 0.9 * first - 0.5 * drift) - 0.4);
    vec3 reflected = mix(sky.rgb, hills.rgb, clamp(hills.w + 0.5 - 1.6 * ripple, 0.0, 1.0));
    colour = mix(body, vec4(reflected, 1.0), clamp(sky.a + ripple * (0.1 + 0.15 * sky.a), 0.0, 1.0));

    float sparkle = clamp(5.0 * ripple + 2.4 * waves.w - 3.0, 0.0, 1.0) + 0.3;
    float foam = 0.6 * clamp(shore - 1.3 * ripple, 0.0, 1.0);
    colour = mix(colour, vec4(0.5 + 0.5 * SUN_GLOW, 1.0), min(max(sparkle * waves.w, foam), 1.0));
}
#endif
