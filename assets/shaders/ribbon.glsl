// A band on the ground, in one of four styles: ROUTE, TRACK, GUIDE or PAINT. See render/props/drape.py.
#include "light.glsl"

// Across from -1 to 1; metres along; opacity; and metres outside the square of exact cells, where a strip shows.
PASSED vec4 band;
#ifndef ROUTE
PASSED vec3 tint;
PASSED vec3 shadowPlace;
flat PASSED vec3 inShadow;  // the share of each colour that is left
#endif

#ifdef VERTEX
layout(location = 0) in vec3 point;
layout(location = 1) in vec4 line;  // metres to the left, along, and from the nearer end; then as band.w
layout(location = 2) in vec2 sideways;
layout(location = 3) in vec3 land;  // slope east and north, and sunlight
uniform vec4 shift;                 // w is the least half width, for each unit of clip w
uniform vec4 dirt;

void main() {
    vec3 position = point + shift.xyz;
    float range = length(position.xy), pull = 0.02 + 0.0005 * range + roadPull(position);
    band = vec4(line.x / HALF_WIDTH, line.y, 1.0 - smoothstep(0.7 * SEEN_FROM, SEEN_FROM, range), min(line.w, 9.0));
    if (line.w < ON_CELLS) {
        // A strip only comes near the drawn ground, so it is lifted by about a pixel, and pulled further.
        // Seen at a low angle it looks narrower, so it is widened more, and thinned to make up for that.
        vec3 toEye = towardsEye(position);
        float slant = clamp(length(vec2(dot(toEye.xy, sideways), toEye.z)) / max(abs(toEye.z), 1e-3), 1.0, 5.0);
        float least = shift.w * project(position).w, halfWidth = max(least * slant, HALF_WIDTH);
        position.xy += sideways * (halfWidth - HALF_WIDTH);
        band.z *= sqrt(max(least, HALF_WIDTH) / halfWidth);
        position.z += 0.002 * max(range - 20.0, 0.0);
        pull = 0.3 + 0.03 * range + (eye.w > 0.0 ? 0.0 : 4.0 * shift.w);
    }
    // Moving towards the eye wins the depth test without moving on the screen, except where the ground
    // is folded down in front of a cut.
    pull *= step(dot(cut.xyz, eye.xyz), 0.0);
    gl_Position = project(position + towardsEye(position) * pull);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));

#ifdef TRACK
    float wander = sin(0.53 * line.y) + 0.7 * sin(1.37 * line.y + 2.0 * band.x);
    band.x *= 1.0 + 0.045 * wander;
    band.z *= clamp(line.z / 5.0, 0.0, 1.0);
    vec3 albedo = dirt.rgb * dirt.rgb * (1.22 + 0.08 * sin(0.21 * line.y) + 0.05 * wander);
#else
    band.w = min(band.w, line.z);  // a square end
    vec3 albedo = vec3(0.8, 0.8, 0.74);
#endif
#ifndef ROUTE
    vec3 normal = normalize(vec3(-land.xy, 1.0)), shade = ambient(normal);
    tint = shaded(albedo, normal, land.z, position);
    shadowPlace = (toShadow * vec4(position, 1.0)).xyz;
    inShadow = sqrt(shade / (shade + direct(dot(normal, sun)) * land.z));
#endif
}
#endif

#ifdef FRAGMENT
#include "shadow.glsl"
out vec4 colour;

float zigzag(float phase) {
    return abs(fract(phase) - 0.5);
}

void main() {
    float across = abs(band.x), opacity = band.z * step(0.0, band.w);
#ifdef TRACK
    float grit = zigzag(2.3 * band.y + 2.0 * zigzag(5.3 * band.x)) + zigzag(9.1 * band.x + 2.0 * zigzag(0.9 * band.y)) - 0.5;
    grit *= clamp(1.0 - 5.0 * fwidth(band.y), 0.0, 1.0);
    float rut = 1.0 - smoothstep(0.03, 0.16, abs(across - 0.33) + 0.04 * grit);
    float worn = smoothstep(0.0, 0.35, 0.92 - across + 0.14 * grit) * min(0.62 + 2.0 * across, 0.93);
    colour = vec4(tint * (1.0 - 0.16 * rut + 0.07 * grit), opacity * worn);
#else
    float pixel = max(fwidth(band.x), 1e-3);
    opacity *= clamp((1.0 - across) / pixel + 0.5, 0.0, 1.0);
#endif
#ifdef PAINT
    colour = vec4(tint, 0.9 * opacity);
#endif
#ifdef GUIDE
    float arrowhead = 1.0 - smoothstep(0.07, 0.07 + fwidth(band.y) / 5.0, zigzag((band.y + 0.9 * across) / 5.0));
    colour = vec4(tint * vec3(1.1, 0.85, 0.25), 0.85 * opacity * arrowhead);
#endif
#ifdef ROUTE
    float blur = clamp(fwidth(band.y), 0.01, 1.0);
    float arrow = (1.0 - smoothstep(0.09, 0.09 + blur / 2.0, zigzag((band.y + 0.45 * across) / 2.5))) * (1.0 - blur);
    vec3 line = mix(vec3(0.21, 0.84, 1.0), vec3(0.04, 0.36, 0.6), smoothstep(0.6, 0.85, across) * max(1.0 - 2.0 * pixel, 0.0));
    colour = vec4(mix(line, vec3(1.0), 0.85 * arrow * step(across, 0.72)), 0.82 * opacity);
#else
    vec3 fromMiddle = abs(shadowPlace - 0.5);
    if (max(max(fromMiddle.x, fromMiddle.y), fromMiddle.z) < 0.5) {
        colour.rgb *= mix(inShadow, vec3(1.0), unshadowed(shadowPlace));
    }
#endif
}
#endif
