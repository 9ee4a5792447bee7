#include "land.glsl"

PASSED vec3 position;
PASSED vec3 cover;
PASSED vec4 surface;  // facing the sun, sunlight, rockiness, snowiness
PASSED float skylight;
PASSED vec4 veil;
#ifdef SHADOWED
PASSED vec3 shadowPlace;
#endif

#ifdef VERTEX
layout(location = 0) in vec4 fieldsA;
layout(location = 1) in vec4 fieldsB;
layout(location = 2) in vec4 fieldsC;
uniform vec4 window;  // its first corner in whole metres, the size of a cell, and cells a side
uniform vec4 border;  // the first and last corner drawn

vec2 placeInWindow() {
    float cells = window.w, corners = cells + 1.0;
    float number = float(gl_VertexID);
    bool isCentre = number >= corners * corners;
    float side = isCentre ? cells : corners;
    if (isCentre) number -= corners * corners;
    float row = floor((number + 0.5) / side);
    vec2 place = vec2(number - row * side, row);
    if (isCentre) return place + 0.5;
    // On the border, every second corner folds onto its neighbour, which leaves exactly the coarser
    // level's edges and so no pinholes.
    vec2 onBorder = vec2(equal(place, border.xy)) + vec2(equal(place, border.zw));
    return place - onBorder.yx * mod(place, 2.0);
}

void main() {
    vec2 across = (window.xy + placeInWindow() * window.z) - originInCell;
    Land land = blendLevels(fieldsA, fieldsB, fieldsC, coarseness(across, window.z));
    position = vec3(across, land.height - origin.z);
    gl_Position = project(position);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));

    vec3 normal = normalize(vec3(-land.slope, 1.0));
    vec2 beyond = max(mapBounds.xy - across, across - mapBounds.zw);
    float offMap = clamp(max(beyond.x, beyond.y) / window.z, 0.0, 1.0);
    cover = coverColour(land);
    cover = mix(cover, vec3(dot(cover, vec3(0.27))), 0.6 * offMap);
    surface = vec4(dot(normal, sun), land.sunlight, rockiness(land), snowiness(land));
    skylight = (0.72 + 0.28 * normal.z) * (1.0 - 0.4 * land.hollow);
    veil = haze(position);
#ifdef SHADOWED
    shadowPlace = (toShadow * vec4(position, 1.0)).xyz;
#endif
}
#endif

#ifdef FRAGMENT
uniform sampler2D grain;
out vec4 colour;
#ifdef SHADOWED
#include "shadow.glsl"
#endif
#ifdef WIREFRAME
#include "wireframe.glsl"
#endif

const vec3 SNOW = vec3(0.80, 0.83, 0.88);

void main() {
    vec2 world = position.xy + origin.xy;
    vec4 fine = texture(grain, world / 8.0) - 0.5;
    vec4 broad = texture(grain, world / 256.0) - 0.5;

    float rocky = clamp((surface.z + 0.3 * broad.g + 0.16 * broad.r + 0.12 * fine.g) * 22.0, 0.0, 1.0);
    float snowy = clamp((surface.w + 0.6 * broad.g + 0.3 * broad.r + 0.1 * fine.g) * 16.0, 0.0, 1.0);
    float strata = abs(fract((position.z + origin.z) / 19.0 + 0.8 * broad.g) - 0.5);
    vec3 albedo = cover * (1.0 + (0.42 - 0.3 * sand) * (fine.r + 0.6 * fine.g + 0.6 * broad.r));
    albedo = mix(albedo, rock * rock * (0.88 + 0.5 * strata + 0.5 * fine.g + 0.3 * broad.r), rocky);
    albedo = mix(albedo, SNOW, snowy);

    // Cover is shaded smoothly; rock shows its facets.
    vec3 facet = normalize(cross(dFdx(position), dFdy(position)));
    float facing = mix(surface.x, dot(facet, sun), 0.2 + 0.45 * rocky);
    facing += mix(0.1 * fine.b + 0.06 * broad.b, 0.17 * fine.a, sand) + 0.3 * rocky * (broad.b + 0.6 * fine.b);

    float sunlight = surface.y, fromSky = skylight * (1.0 + 0.2 * sand * fine.a);
#ifdef SHADOWED
    sunlight *= mix(unshadowed(shadowPlace), 1.0, smoothstep(0.8, 1.0, shadowPlace.z));
    // The vehicle also hides the sky from the ground beneath it, which seats it even in shade.
    vec2 underneath = abs(mat2(footprint.y, footprint.x, -footprint.x, footprint.y) * position.xy);
    float gap = length(max(underneath - footprint.zw + 0.45, 0.0)) + 0.25 * max(-position.z - 0.7, 0.0);
    float open = smoothstep(0.0, 1.0, gap);
    fromSky *= 0.36 + 0.64 * open;
#endif
    vec3 lit = toScreen(albedo * (SKYLIGHT * fromSky + direct(facing) * sunlight));
#ifdef WIREFRAME
    lit = withWireframe(lit, position.xy);
#endif
    colour = vec4(mix(lit, veil.rgb, veil.a), 1.0);
}
#endif
