// The ground for a software rasteriser, where one texture read a pixel costs a third of the frame.
// All light is worked out at the vertices. A pixel only adds grain (NEAR), picks between soil and bare
// ground and shows the rock's strata and facets (BARE), and looks up the vehicle's shadow (SHADOWED).
// NO_ROCK is for distant woods, dirt and beach alone. ALOFT adds a coarser grain, for a view from above.
#include "land.glsl"
#include "noise.glsl"

PASSED vec3 tint;
#if defined(NEAR) || defined(BARE)
PASSED vec3 grainPlace;  // a place in the noise, and how strongly it shows
#endif
#ifdef BARE
PASSED vec4 bare;    // the colour of dirt, beach, rock or snow, which shows where w is above 0
PASSED vec4 place;   // the position, and the height in the strata
PASSED vec4 crag;    // the strength of two sizes of strata and of the facets; how much the smooth ground faces the light
#endif
#if defined(BARE) && !defined(NEAR)
PASSED vec4 snow;       // in the distance, snow has a sharp edge of its own
PASSED float treetops;  // the strength of their pattern, or of a wall's streaks
#endif
#ifdef SHADOWED
PASSED vec3 shadowPlace;
PASSED vec3 inShadow;  // the share of each colour that is left
#endif
#ifdef WIREFRAME
PASSED vec2 across;
#endif
#ifdef ALOFT
PASSED vec3 coarseGrain;  // as grainPlace
#endif

#ifdef VERTEX
#include "ground_vertex.glsl"
#include "canopy_shade.glsl"
uniform sampler2D grain;

void main() {
    Vertex vertex = groundVertex();
    Land land = vertex.land;
    vec3 position = vertex.position;
    placeAt(position);
    vec2 world = position.xy + origin.xy;
    float fromSky = vertex.skylight, shade = 1.0, near = 0.0, aloft = 0.0;
#ifdef ALOFT
    aloft = smoothstep(ALOFT_FROM, 2.0 * ALOFT_FROM, pixelSize);
    coarseGrain = vec3(noisePlace(position.xy, mat2(1.25, 0.5, -0.5, 1.25)), 0.085 * aloft * resolved(1.0, vertex));
#endif
#ifdef NEAR
    // Each vertex nudges the pattern, so that it never lines up. Sand keeps its long ripples.
    // Where vertices may be left out, the nudges have a texel on each corner of a block, and no finer.
    float broad = eye.w * smoothstep(0.55 * THINNED_FROM, THINNED_FROM, distance(position.xy, eye.xy));
    vec2 nudge = textureLod(grain, world / 128.0, 0.0).rg - 0.5;
    nudge = mix(nudge, 1.25 * (textureLod(grain, (world + 1.0) / 128.0, 2.0).rg - 0.5), broad);
    near = 1.0 - coarseness(position.xy, 1.0);
    mat2 scale = sand > 0.0 ? mat2(2.75, 0.25, 1.0, -0.5) : mat2(6.25, 3.0, -3.0, 6.25);
    grainPlace.xy = noisePlace(position.xy, scale) + (3.4 - 2.0 * sand) * nudge.gr;
    grainPlace.z = (0.13 + 0.07 * sand) * near * near * resolved(0.13, vertex);
    shade += near * (1.0 - 0.7 * aloft) * (0.25 - 0.18 * sand) * (nudge.r + 0.6 * nudge.g);
    fromSky *= openSky(position);
    land.sunlight *= openSky(position);
#elif defined(BARE)
    grainPlace = vec3(world / 4.0, smoothstep(30.0, 90.0, length(position.xy)) * resolved(6.0, vertex));
#endif
    vec2 underTrees = canopyShade(position.xy);
    land.sunlight *= underTrees.x;
    fromSky *= underTrees.y;
    float wooded = canopyShare(land, position);
    vec4 veil = haze(position);
    vec3 skylight = SKYLIGHT * fromSky, light = skylight + direct(dot(vertex.normal, sun)) * land.sunlight;
    vec3 soil = faded(mix(soilColour(land), canopy, 0.7 * wooded), vertex) * shade;
    tint = mix(toScreen(soil * soil * light), veil.rgb, veil.a);

#ifdef BARE
    // One colour stands for all the bare layers: that of the topmost one that is near.
    vec4 margins = land.margins;
#ifndef NEAR
    margins.x = max(margins.x, 4.0 * (wooded - DENSE_WOODS));  // distant woods get a sharp edge too
    snow = vec4(mix(toScreen(snowColour * snowColour * light), veil.rgb, veil.a), margins.w);
    margins.w = -9.0;
    treetops = 0.6 * wooded * (1.0 - veil.a);
#endif
    float topmost = max(max(margins.x, margins.y), max(margins.z, margins.w));
    vec3 beneath = vec3(margins.x, max(margins.x, margins.y), max(max(margins.x, margins.y), margins.z));
    vec3 over = smoothstep(-0.3, 0.3, margins.yzw - min(beneath, 0.0));
    vec3 colour = mix(mix(dirtColour, sandColour, over.x), canopy, min(wooded / DENSE_WOODS, 1.0) * (0.3 + 0.7 * smoothstep(0.3, 0.5, wooded)));
    colour = mix(mix(colour, rock * (1.0 - 0.15 * land.hollow), over.y) * dampness(position.z), snowColour, over.z);
    colour = faded(colour, vertex) * mix(shade, 1.0, over.z);

    float rocky = over.y * (1.0 - over.z) * (1.0 - veil.a), steep = smoothstep(0.35, 0.9, length(land.slope));
    place = vec4(position, land.height + 7.0 * textureLod(grain, world / 2048.0, 0.0).g + 0.12 * land.mottle);
    float layered = 0.14 * rocky * steep;
#ifdef NEAR
    colour *= 1.0 + layered * strata(place.w * STRATA.z) * STRATA_TINT;
    crag.xy = layered * vec2(0.7 * near * resolved(0.3, vertex), 1.0);
#else
    crag.xy = layered * vec2(resolved(0.5 / STRATA.y, vertex), resolved(1.0 / STRATA.z, vertex));
#endif
    // On a wall the facets would cross the strata in a regular pattern, so the grain streaks it instead.
    float wall = smoothstep(0.6, 1.3, length(land.slope));
#ifndef NEAR
    treetops += 0.16 * rocky * steep;
#endif
    crag.zw = vec2(rocky * (0.5 + 0.4 * land.sunlight) * (1.0 - 0.85 * wall), dot(vertex.normal, facetLight()));
    bare = vec4(mix(toScreen(colour * colour * light), veil.rgb, veil.a), topmost);
#endif
#ifdef SHADOWED
    shadowPlace = (toShadow * vec4(position, 1.0)).xyz;
    inShadow = mix(sqrt(skylight / max(light, 1e-6)), vec3(1.0), smoothstep(0.8, 1.0, shadowPlace.z));
#endif
#ifdef WIREFRAME
    across = position.xy;
#endif
}
#endif

#ifdef FRAGMENT
out vec4 colour;
#ifdef SHADOWED
#include "shadow.glsl"
#endif
#ifdef WIREFRAME
#include "wireframe.glsl"
#endif

void main() {
    vec3 lit = tint;
    float speckle = 0.0;
#ifdef SAND
    speckle = (zigzag(grainPlace.x + zigzag(grainPlace.y)) - 0.25) * grainPlace.z;
#elif defined(NEAR) || defined(BARE)
    speckle = valueNoise(grainPlace.xy) * grainPlace.z;
#endif

#ifdef NO_ROCK
    float exposed = 5.0 * bare.w + 3.5 * speckle;
    lit = mix(lit, bare.rgb * (1.0 + treetops * speckle * STRATA_TINT), clamp(exposed + 0.5, 0.0, 1.0));
#elif defined(BARE)
#ifdef NEAR
    float layer = crag.x * strata(place.w * STRATA.x) + crag.y * strata(place.w * STRATA.y);
    float exposed = 5.0 * bare.w + 22.0 * speckle;
#else
    float layer = crag.x * strata(place.w * STRATA.y) + crag.y * strata(place.w * STRATA.z);
    layer += treetops * speckle;
    float exposed = 5.0 * bare.w + 3.5 * speckle;
#endif
    vec3 facet = unit(cross(dFdx(place.xyz), dFdy(place.xyz)));
    float relief = 1.0 + crag.z * (dot(facet, facetLight()) - crag.w);
    lit = mix(lit, bare.rgb * (relief + layer * STRATA_TINT), clamp(exposed + 0.5, 0.0, 1.0));
#ifdef SAND
    speckle *= max(1.0 - 9.0 * crag.y, 0.0);  // no ripples cross the strata
#endif
#ifndef NEAR
    lit = mix(lit, snow.rgb * (0.7 + 0.3 * relief), clamp(8.0 * snow.w + 3.5 * speckle + 0.5, 0.0, 1.0));
#endif
#endif
#ifdef NEAR
    lit += lit * speckle;
#endif
#ifdef ALOFT
    lit += lit * valueNoise(coarseGrain.xy) * coarseGrain.z;
#endif
#ifdef SHADOWED
    lit *= mix(inShadow, vec3(1.0), unshadowed(shadowPlace));
#endif
#ifdef WIREFRAME
    lit = withWireframe(lit, across);
#endif
    colour = vec4(lit, 1.0);
}
#endif
