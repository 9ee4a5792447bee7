// The ground in full detail, lit pixel by pixel.
#include "land.glsl"

PASSED vec3 position;
PASSED vec4 soil;     // its colour, and how much the woods tint it
PASSED vec4 margins;
PASSED vec4 surface;  // the normal, and the sunlight that the hills let through
PASSED vec4 details;  // skylight, height in the strata, how far off the map, and the size of a pixel
PASSED vec4 veil;
uniform sampler2D grain;

#ifdef VERTEX
#include "ground_vertex.glsl"

void main() {
    Vertex vertex = groundVertex();
    Land land = vertex.land;
    position = vertex.position;
    placeAt(position);
    soil = vec4(soilColour(land), canopyShare(land, position));
    margins = land.margins;
    surface = vec4(vertex.normal, land.sunlight);
    details = vec4(vertex.skylight, land.height + 0.12 * land.mottle, vertex.offMap, vertex.pixel);
    veil = haze(position);
}
#endif

#ifdef FRAGMENT
out vec4 colour;
#include "shadow.glsl"
#include "canopy_shade.glsl"
#ifdef WIREFRAME
#include "wireframe.glsl"
#endif

// Strata of all sizes. Each size fades before it is thin enough to flicker.
float allStrata(float height) {
    vec3 layers = height * STRATA, shown = clamp(1.2 - vec3(9.0, 5.0, 3.5) * fwidth(layers), 0.0, 1.0);
    return dot(shown, vec3(0.7 * strata(layers.x), strata(layers.y), strata(layers.z)));
}

// The grain as it lies on a cliff, where a pattern laid from above would be stretched.
vec4 cliffGrain(vec3 world, vec3 normal, float size) {
    float eastward = smoothstep(0.35, 0.65, normal.x * normal.x / (dot(normal.xy, normal.xy) + 1e-6));
    return mix(texture(grain, world.xz / size), texture(grain, world.yz / size), eastward) - 0.5;
}

void main() {
    vec3 world = position + origin, normal = unit(surface.xyz);
    vec3 facet = unit(cross(dFdx(position), dFdy(position)));
    vec4 fine = texture(grain, world.xy / 8.0) - 0.5;
    vec4 middling = texture(grain, mat2(3.0, 4.0, -4.0, 3.0) * world.xy / 256.0) - 0.5;
    vec4 broad = texture(grain, world.xy / 256.0) - 0.5;
    float steep = 1.0 - smoothstep(0.72, 0.92, normal.z);
    vec4 stone = mix(fine, cliffGrain(world, normal, 16.0), steep);
    vec4 crag = mix(broad, cliffGrain(world, normal, 128.0), steep);
    vec4 gully = cliffGrain(world * vec3(1.0, 1.0, 0.4), normal, 1024.0);

    // Ragged edges between the layers: dirt, beach, rock and snow.
    float ragged = 0.8 * stone.r + 0.9 * stone.g + 0.9 * crag.r + 1.2 * steep * gully.r;
    vec4 layers = clamp((margins + ragged * vec4(1.2, 0.7, 1.0, 0.8)) * vec4(2.5, 4.0, 9.0, 9.0) + 0.5, 0.0, 1.0);
    float rocky = layers.z * (1.0 - layers.w), sandy = max(sand * (1.0 - layers.x), layers.y);

    // Each layer has a colour, and bumps that are given as a slope towards the sun.
    vec4 top = vec4(soil.rgb, mix(0.07 * fine.b + 0.07 * middling.b + 0.04 * broad.b, 0.17 * fine.a, sand));
    top.rgb *= 1.0 + (0.2 - 0.14 * sand) * (fine.r + 0.5 * fine.g + 0.5 * middling.r + 0.5 * broad.r);
    top.rgb *= 1.0 + (1.0 - sand) * vec3(0.2, 0.08, 0.0) * middling.g;
    float pebbles = smoothstep(0.2, 0.3, fine.r);
    top = mix(top, vec4(dirtColour * (1.0 + 0.2 * fine.g + 0.16 * pebbles), 0.22 * fine.b), layers.x);
    top = mix(top, vec4(sandColour * (1.0 + 0.1 * fine.r), 0.07 * fine.a), layers.y);
    float treetops = clamp(soil.a + 2.0 * broad.r * soil.a * (1.0 - soil.a), 0.0, 1.0);
    top = mix(top, vec4(canopy * (1.0 + 0.5 * broad.r * soil.a), 0.5 * broad.b * soil.a), treetops);
    float height = details.y + 7.0 * textureLod(grain, world.xy / 2048.0, 0.0).g + 0.3 * stone.g + 2.0 * crag.g;
    vec3 layered = 1.0 + steep * (0.14 * allStrata(height) * STRATA_TINT + 0.14 * gully.b + 0.06 * crag.b);
    float cracks = 1.0 - 0.16 * (1.0 - smoothstep(0.0, 0.025, abs(stone.g))) * (1.0 - smoothstep(0.03, 0.1, details.w));
    vec3 stony = rock * (layered + 0.1 * stone.g + 0.08 * stone.r + 0.08 * crag.g) * cracks;
    float faceted = 0.15 + 0.85 * smoothstep(0.6, 0.86, normal.z);  // on a wall they would look quilted
    stony *= 1.0 + 0.45 * faceted * dot(facet - normal, facetLight());
    top = mix(top, vec4(stony, 0.12 * (crag.b + stone.b + gully.b)), layers.z);
    top.rgb *= dampness(position.z);
    top = mix(top, vec4(snowColour, 0.05 * (fine.b + fine.a) + 0.1 * middling.b), layers.w);
    vec3 albedo = mix(top.rgb, vec3(dot(top.rgb, vec3(0.3))), 0.5 * clamp(details.z, 0.0, 1.0));

    // Soil is shaded smoothly; rock shows its facets.
    normal = mix(normal, facet, 0.15 + 0.7 * rocky * faceted);
    float sunlight = surface.w * treeShade(position);
    float fromSky = details.x * canopyShade(position.xy).y * (1.0 + 0.2 * sandy * fine.a + 0.6 * top.a);
#ifdef SHADOWED
    vec3 shadowPlace = (toShadow * vec4(position, 1.0)).xyz;
    sunlight *= mix(unshadowed(shadowPlace), 1.0, smoothstep(0.8, 1.0, shadowPlace.z));
    fromSky *= openSky(position);
    sunlight *= openSky(position);
#endif
    vec3 lit = toScreen(albedo * albedo * (SKYLIGHT * fromSky + direct(dot(normal, sun) + top.a) * sunlight));
#ifdef WIREFRAME
    lit = withWireframe(lit, position.xy);
#endif
    colour = vec4(mix(lit, veil.rgb, veil.a), 1.0);
}
#endif
