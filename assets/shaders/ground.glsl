// The ground in full detail, lit pixel by pixel.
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
#include "ground_vertex.glsl"

void main() {
    Vertex vertex = placeVertex();
    Land land = vertex.land;
    position = vertex.position;
    cover = vertex.cover;
    surface = vec4(dot(vertex.normal, sun), land.sunlight, rockiness(land), snowiness(land));
    skylight = vertex.skylight;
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

void main() {
    vec2 world = position.xy + origin.xy;
    vec4 fine = texture(grain, world / 8.0) - 0.5;
    vec4 broad = texture(grain, world / 256.0) - 0.5;

    float rocky = clamp((surface.z + 0.3 * broad.g + 0.16 * broad.r + 0.12 * fine.g) * 22.0, 0.0, 1.0);
    float snowy = clamp((surface.w + 0.6 * broad.g + 0.3 * broad.r + 0.1 * fine.g) * 16.0, 0.0, 1.0);
    float strata = abs(fract((position.z + origin.z) / 31.0 + 1.4 * broad.g) - 0.5);
    vec3 albedo = cover * (1.0 + (0.42 - 0.3 * sand) * (fine.r + 0.6 * fine.g + 0.6 * broad.r));
    albedo = mix(albedo, rock * rock * (0.94 + 0.22 * strata + 0.5 * fine.g + 0.3 * broad.r), rocky);
    albedo = mix(albedo, SNOW, snowy);

    // Cover is shaded smoothly; rock shows its facets.
    vec3 facet = normalize(cross(dFdx(position), dFdy(position)));
    float facing = mix(surface.x, dot(facet, sun), 0.2 + 0.45 * rocky);
    facing += mix(0.1 * fine.b + 0.06 * broad.b, 0.17 * fine.a, sand) + 0.3 * rocky * (broad.b + 0.6 * fine.b);

    float sunlight = surface.y, fromSky = skylight * (1.0 + 0.2 * sand * fine.a);
#ifdef SHADOWED
    sunlight *= mix(unshadowed(shadowPlace), 1.0, smoothstep(0.8, 1.0, shadowPlace.z));
    fromSky *= openSky(position);
#endif
    vec3 lit = toScreen(albedo * (SKYLIGHT * fromSky + direct(facing) * sunlight));
#ifdef WIREFRAME
    lit = withWireframe(lit, position.xy);
#endif
    colour = vec4(mix(lit, veil.rgb, veil.a), 1.0);
}
#endif
