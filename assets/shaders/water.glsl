// Lakes and sea: the ground's own mesh, lifted to the water's level.
//
// Near the vehicle the water is blended over its bed. Further off it is opaque and paints the bed
// itself, so that the bed need not be drawn.
#include "land.glsl"
#include "noise.glsl"

PASSED vec4 body;    // the light from under the surface, times its opacity; and that opacity
PASSED vec4 mirror;  // the light that the surface reflects, and the share of it that shows
PASSED vec4 waves;   // a place among the ripples, their strength, and the sun's glitter
PASSED vec2 shore;   // the depth in metres, and the brightness of foam

#ifdef VERTEX
#include "ground_vertex.glsl"
#include "water_colour.glsl"

void main() {
    Vertex vertex = groundVertex();
    float depth = waterLevel - vertex.position.z;
    vec3 position = surfaceAbove(vertex);
    placeAt(position);

    vec3 toEye = towardsEye(position), light = lightOnWater(vertex.land.sunlight);
    vec4 veil = hazeOverWater(position);
    float opacity = murkiness(depth), clear = clearShare(position);
    vec3 own = toScreen(waterColour(depth) * light), bed = toScreen(sandColour * sandColour * 0.64 * light);
    float hidden = 1.0 - clear * (1.0 - opacity);
    body = vec4(mix(own * opacity + bed * (hidden - opacity), veil.rgb * hidden, veil.a), hidden);

    vec3 reflected = vec3(-toEye.xy, toEye.z);
    vec3 sky = skyColour(unit(reflected + vec3(0.0, 0.0, 0.16)));  // ripples tilt the mirror towards the eye
    mirror = vec4(mix(sky, veil.rgb, veil.a), fresnel(toEye.z) * smoothstep(-0.3, 0.5, depth) * seeThrough.y);

    float glitter = smoothstep(0.955, 1.0, dot(reflected, sun)) * vertex.land.sunlight;
    float near = resolved(0.5, vertex);
    waves = vec4(noisePlace(position.xy, mat2(1.0, 0.25, -0.25, 1.0)), resolved(2.0, vertex) * (1.0 - veil.a), glitter);
    shore = vec2(depth, near * seeThrough.y * (0.55 + 0.25 * vertex.land.sunlight));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    // Two trains of ripples drift through each other.
    float drift = mod(0.5 * time, 1024.0);
    float first = valueNoise(waves.xy * vec2(2.0, 1.0) + vec2(drift, 0.0));
    float ripple = waves.z * (first + 2.0 * zigzag(0.5 * waves.y + 0.25 * waves.x + 0.9 * first - 0.5 * drift) - 0.5);
    float reflecting = clamp(mirror.a + ripple * (0.06 + 0.22 * mirror.a), 0.0, 1.0);
    colour = mix(body, vec4(mirror.rgb, 1.0), reflecting);

    float sparkle = clamp(waves.w * (0.7 + 2.2 * ripple), 0.0, 1.0);
    float foam = clamp(1.3 - 16.0 * (shore.x + 0.06 * ripple), 0.0, 1.0) * shore.y;
    colour = mix(colour, vec4(mix(SUN_GLOW, vec3(1.0), 0.5), 1.0), max(sparkle, 0.7 * foam));
}
#endif
