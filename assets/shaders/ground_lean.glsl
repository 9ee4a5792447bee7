// The ground for a software rasteriser, where one texture read a pixel costs a third of the frame.
// All light is worked out at the vertices. A pixel only adds grain (NEAR), picks cover or rock
// (CRAGGY, which pays for one read in the distance), and looks up the vehicle's shadow (SHADOWED).
#include "land.glsl"

uniform sampler2D grain;

PASSED vec3 tint;
#ifdef CRAGGY
PASSED vec4 bare;  // the colour of rock or snow, which shows where w is above 0
#endif
#if defined(CRAGGY) && !defined(NEAR)
PASSED vec3 crags;  // a place in the grain, and how much of it shows through the haze
#endif
#ifdef NEAR
PASSED vec3 grainCoordinates;  // a place in the grain's pattern, and its strength
#endif
#ifdef SHADOWED
PASSED vec3 shadowPlace;
PASSED vec3 inShadow;  // the share of each colour that is left
#endif
#ifdef WIREFRAME
PASSED vec2 across;
#endif

#ifdef VERTEX
#include "ground_vertex.glsl"

void main() {
    Vertex vertex = placeVertex();
    vec3 position = vertex.position;
    vec2 world = position.xy + origin.xy;
    float facing = dot(vertex.normal, sun), fromSky = vertex.skylight;
    float rocky = rockiness(vertex.land), snowy = snowiness(vertex.land);
#ifdef NEAR
    // Each vertex nudges the pattern, so that it never lines up. Sand keeps its long ripples.
    vec4 nudge = textureLod(grain, world / 32.0, 0.0) - 0.5;
    float near = 1.0 - coarseness(position.xy, 1.0);
    vec2 place = position.xy + mod(origin.xy, 64.0);
    grainCoordinates.xy = sand > 0.0 ? mat2(2.75, 0.125, 1.125, -0.5) * place : mat2(3.25, 1.5, -1.5, 3.25) * place;
    grainCoordinates.xy += (2.6 - 1.2 * sand) * nudge.gr;
    float pixel = eye.w > 0.0 ? distance(position, eye.xyz) / 34.0 : 0.02 / length(viewProjection[0].xy + 1e-9);
    grainCoordinates.z = (0.3 - 0.1 * sand) * near * near * clamp(1.15 - pixel, 0.0, 1.0);
    vertex.cover *= 1.0 + near * (0.5 - 0.35 * sand) * (nudge.r + 0.6 * nudge.g);
    fromSky *= openSky(position);
#endif
    vec4 veil = haze(position);
    vec3 shade = SKYLIGHT * fromSky, light = shade + direct(facing) * vertex.land.sunlight;
    vec3 stone = rock * rock * (1.0 + 0.14 * vertex.land.dryness - 0.25 * vertex.land.hollow);
    stone = mix(stone, SNOW, smoothstep(-0.2, 0.2, snowy));
#ifdef CRAGGY
    bare = vec4(mix(toScreen(stone * light), veil.rgb, veil.a), 22.0 * max(rocky, 0.5 * snowy) + 0.5);
#ifndef NEAR
    crags = vec3(world / 256.0, (1.0 - veil.a) * smoothstep(40.0, 100.0, length(position.xy)));
#endif
#else
    vertex.cover = mix(vertex.cover, stone, smoothstep(-0.08, 0.12, rocky));
#endif
    tint = mix(toScreen(vertex.cover * light), veil.rgb, veil.a);
#ifdef SHADOWED
    shadowPlace = (toShadow * vec4(position, 1.0)).xyz;
    inShadow = mix(sqrt(shade / light), vec3(1.0), smoothstep(0.8, 1.0, shadowPlace.z));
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

float zigzag(float phase) {
    return abs(fract(phase) - 0.5);
}

void main() {
    vec3 lit = tint;
    float speckle = 0.0;
#ifdef NEAR
    float first = zigzag(grainCoordinates.y), second = zigzag(grainCoordinates.x + first);
#ifdef SAND
    speckle = (second - 0.25) * grainCoordinates.z;
#else
    speckle = (zigzag(1.625 * grainCoordinates.y + 1.3 * second) + second - 0.5) * grainCoordinates.z * 0.5;
#endif
#endif
#if defined(CRAGGY) && defined(NEAR)
    lit = mix(lit, bare.rgb, clamp(bare.w + 14.0 * speckle, 0.0, 1.0));
#elif defined(CRAGGY)
    vec3 broad = (texture(grain, crags.xy).rgb - 0.5) * crags.z;
    lit = mix(lit, bare.rgb * (1.0 + 0.42 * broad.b), clamp(bare.w + 9.0 * broad.g + 4.0 * broad.r, 0.0, 1.0));
#endif
    lit += lit * speckle;
#ifdef SHADOWED
    lit *= mix(inShadow, vec3(1.0), unshadowed(shadowPlace));
#endif
#ifdef WIREFRAME
    lit = withWireframe(lit, across);
#endif
    colour = vec4(lit, 1.0);
}
#endif
