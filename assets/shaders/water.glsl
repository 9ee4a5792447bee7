// Lakes and sea in full detail: the ground's own mesh, lifted to the water's level and blended over its bed.
#include "land.glsl"
#include "water_colour.glsl"

PASSED vec3 position;
PASSED vec2 bed;  // its depth, and the sunlight that the hills let through

#ifdef VERTEX
#include "ground_vertex.glsl"

void main() {
    Vertex vertex = groundVertex();
    position = surfaceAbove(vertex.position, vertex.depth);
    bed = vec2(vertex.depth, vertex.land.sunlight);
    placeAt(position);
}
#endif

#ifdef FRAGMENT
#include "shadow.glsl"
uniform sampler2D grain, mirror;
out vec4 colour;

// The slope of a train of ripples, whose pattern repeats after `size` metres.
vec2 ripples(vec2 world, float size, vec2 speed) {
    vec2 place = world / size + fract(speed * (time / size));
    return vec2(texture(grain, place).b, texture(grain, place.yx + 0.37).b) - 0.5;
}

void main() {
    vec2 world = position.xy + origin.xy;
    float breeze = smoothstep(0.35, 0.7, texture(grain, world / 1024.0).g);  // some stretches lie calm
    vec2 slope = 0.6 * ripples(world, 16.0, vec2(0.25, 0.1)) + ripples(world, 32.0, vec2(-0.2, 0.33));
    slope += 0.8 * ripples(world, 128.0, vec2(0.6, -0.2)) + 0.5 * ripples(world, 512.0, vec2(0.9, 0.4));
    slope *= 0.07 + 0.13 * max(breeze, 0.8 * seeThrough.z);

    vec3 toEye = towardsEye(position), normal = unit(vec3(-slope, 1.0)), ray = reflect(-toEye, normal);
    ray.z = abs(ray.z);
    float depth = bed.x, shown = strength(position), sunlight = bed.y * treeShade(position);
    vec3 inShadowMap = (toShadow * vec4(position, 1.0)).xyz;
    if (all(lessThan(abs(inShadowMap - 0.5), vec3(0.5)))) sunlight *= unshadowed(inShadowMap);
    vec3 light = lightOnWater(sunlight) * (1.0 - 1.2 * dot(slope, sun.xy));
    colour = vec4(toScreen(waterColour(depth) * light), 1.0) * (murkiness(depth) * shown);

    vec3 reflected = skyInWater(ray);
    if (abs(seeThrough.w - position.z) < 0.1) {
        // Ripples shift the picture mostly up and down, and not at all at the shore.
        vec4 here = project(position);
        vec2 ahead = unit(vec3(toEye.xy, 0.0)).xy, shift = mat2(ahead.y, ahead.x, -ahead.x, ahead.y) * slope;
        vec2 place = 0.5 + vec2(0.5, -0.5) * here.xy / max(here.w, 1e-3);
        place += shift * vec2(0.12, 0.55) * smoothstep(0.0, 1.5, depth);
        reflected = mix(textureLod(mirror, place, 0.0).rgb, reflected, 0.1 + 0.25 * breeze);
    }
    float share = fresnel(abs(dot(normal, toEye))) * smoothstep(-0.1, 0.3, depth) * shown;
    colour = mix(colour, vec4(reflected, 1.0), share);

    float sunward = dot(ray, sun);
    float glint = (smoothstep(0.9965, 0.9992, sunward) + 0.22 * smoothstep(0.93, 1.0, sunward)) * sunlight * eye.w;
    // Foam lines the shore, and a thinner line of it laps in and out.
    float lace = texture(grain, world / 16.0).r, lapping = 0.15 + 0.06 * sin(0.9 * time + 9.0 * lace);
    float foam = max(1.0 - smoothstep(0.01, 0.11 * lace + 0.02, depth), 0.5 - 22.0 * abs(depth - lapping));
#ifdef INLAND
    foam = 0.5 - 25.0 * depth;  // no waves break there
#endif
    foam *= 0.6 * shown * (1.0 - smoothstep(0.05, 0.4, fwidth(depth)));
    colour = mix(colour, vec4(toScreen(0.8 * light), 1.0), clamp(foam, 0.0, 1.0));
    colour = mix(colour, vec4(0.5 + 0.5 * SUN_GLOW, 1.0), min(glint * shown, 1.0));

    vec4 veil = hazeOverWater(position);
    colour.rgb = mix(colour.rgb, veil.rgb * colour.a, veil.a);
}
#endif
