#include "land.glsl"

PASSED vec3 tint;

#ifdef VERTEX
layout(location = 0) in vec4 model;     // a point of a unit-sized model, and its role
layout(location = 1) in vec3 bulge;
layout(location = 2) in vec4 instance;  // x, y, size, and a random number
layout(location = 3) in mat3x4 own;
layout(location = 6) in mat3x4 coarser;
layout(location = 9) in float cellSize;
uniform sampler2DShadow shadowMap;
uniform vec4 layer;                     // its reach, and a scale for all of it

const float BLADE = 0.0, STONE = 1.0, LEAVES = 2.0, SHADOW = 3.0;

// Nothing here is solid, so it ducks under the vehicle and out of the camera's line to it.
float ducking(vec2 place, float size) {
    vec2 toEye = eye.xy * eye.w;
    float along = clamp(dot(place, toEye) / max(dot(toEye, toEye), 1e-3), 0.0, 1.0);
    float room = size > 0.43 ? length(place - toEye * along) - size : length(place) + 0.6;
    return smoothstep(0.7 * footprint.w, 0.7 * footprint.w + 1.8, room);
}

void main() {
    Land land = blendLevels(own, coarser, coarseness(instance.xy, cellSize));
    float role = model.w, random = instance.w;
    float size = instance.z * layer.y * (1.0 - smoothstep(0.7, 1.0, length(instance.xy) / layer.x));
    size *= smoothstep(0.1, 0.8, -max(land.margins.y, max(land.margins.z, land.margins.w)));
    size *= ducking(instance.xy, instance.z);

    float angle = role == SHADOW ? atan(-sun.y, -sun.x) : random * 80.0;
    mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
    vec2 offset = turn * model.xy * size;
    float lift = role == SHADOW ? min(0.07 * size + 0.002 * length(instance.xy), 0.4 * size) : model.z * size;
    vec3 position = vec3(instance.xy + offset, land.height + dot(land.slope, offset) + lift - origin.z);
    gl_Position = project(position);

    vec3 ground = normalize(vec3(-land.slope, 1.0));
    vec3 normal = normalize(vec3(turn * bulge.xy, bulge.z + 0.25));
    vec3 albedo = soilColour(land) * soilColour(land);
    float facing = dot(ground, sun), fromSky = 1.0 - 0.4 * land.hollow;
    if (role == BLADE) {
        albedo *= mix(vec3(0.66), vec3(1.4, 1.34, 1.0) + 0.4 * fract(random * 7.0), model.z);
        vec3 petals = random > 0.965 ? vec3(1.6, 1.6, 1.5) : vec3(1.6, 1.15, 0.12);
        if (random > 0.93 && model.z > 0.0 && sand == 0.0) albedo = petals;
    } else if (role == SHADOW) {
        fromSky *= 0.85;
        facing *= 0.18;
    } else {
        vec3 paint = role == STONE ? mix(rock, vec3(0.72), 0.5 * random) : mix(shrub, dry, 0.42 * random * random);
        albedo = paint * paint * (0.75 + 0.5 * model.z);
        facing = 0.12 + 0.75 * dot(normal, sun);
    }
    vec3 inShadowMap = (toShadow * vec4(instance.xy, land.height - origin.z, 1.0)).xyz;
    if (all(lessThan(abs(inShadowMap - 0.5), vec3(0.5)))) land.sunlight *= textureLod(shadowMap, inShadowMap, 0.0);
    vec4 veil = haze(position);
    tint = mix(toScreen(albedo * (SKYLIGHT * fromSky + direct(facing) * land.sunlight)), veil.rgb, veil.a);
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = vec4(tint, 1.0);
}
#endif
