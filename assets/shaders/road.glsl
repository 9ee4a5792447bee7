// Roads, and far streams. See render/features/roads.py. OPAQUE is for the cells that no edge crosses.
#include "land.glsl"
#include "water_colour.glsl"
#include "noise.glsl"

PASSED vec4 band;   // metres to the left, along, and from the nearer end; then outside the square of exact cells
PASSED vec4 look;   // the half width, and the strength of the grain, the ruts and the lines
PASSED vec4 tint;   // the surface's colour on the screen, and its opacity
PASSED vec4 paint;  // the lines' colour; then metres by which the edge frays
PASSED vec2 grainPlace;
PASSED vec3 position;
flat PASSED vec3 inShadow;  // the share of each colour that is left

#ifdef VERTEX
#include "canopy_shade.glsl"
layout(location = 0) in vec3 point;
layout(location = 1) in vec4 line;
layout(location = 2) in vec2 sideways;
layout(location = 3) in vec3 land;   // slope east and north, and sunlight
layout(location = 4) in vec4 facts;  // half width; style; 0 in a junction, else 1; 1 if it has lines
uniform vec4 shift;                  // w is the least half width, for each unit of clip w
uniform sampler2D grain;

void main() {
    position = point + shift.xyz;
    float range = length(position.xy), style = facts.y, pull = 0.004 * (style + 1.0) + roadPull(position);
    vec3 toEye = towardsEye(position);
    float pixel = pixelSize * (eye.w > 0.0 ? distance(position, eye.xyz) : 1.0);
    band = vec4(line.xyz, min(line.w, 9.0));
    tint.a = 1.0 - smoothstep(0.75 * SEEN_FROM, SEEN_FROM, range);
    float halfWidth = facts.x;
    if (line.w < ON_CELLS) {
        // A strip only comes near the drawn ground, so it is lifted and pulled, as a ribbon's is. It is widened
        // by about a pixel, in which its edge fades.
        float slant = clamp(length(vec2(dot(toEye.xy, sideways), toEye.z)) / max(abs(toEye.z), 1e-3), 1.0, 5.0);
        float more = shift.w * project(position).w * slant;
        position.xy += sideways * more;
        band.x *= 1.0 + more / halfWidth;
        position.z += 0.0015 * max(range - 20.0, 0.0);
        pull += 0.2 + 0.024 * range + (eye.w > 0.0 ? 0.0 : 4.0 * shift.w);
    }
    pull *= step(dot(cut.xyz, eye.xyz), 0.0);  // no pull where the ground is folded down in front of a cut
    gl_Position = project(position + toEye * pull);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));

    bool asphalt = style == 2.0, gravel = style == 1.0;
    vec3 albedo = asphalt ? ASPHALT : gravel ? GRAVEL : DIRT;
    vec2 patches = textureLod(grain, (position.xy + origin.xy) / 128.0, 1.0).rg - 0.5;
    albedo *= 1.0 + (asphalt ? 0.13 : 0.17) * (patches.r + patches.g);
    float fine = clamp(1.2 - 22.0 * pixel, 0.0, 1.0), loose = asphalt ? 0.0 : 1.0;
    look = vec4(halfWidth, fine * (asphalt ? 0.075 : gravel ? 0.3 : 0.16), 0.0, facts.z * facts.w);
    look.z = facts.z * (asphalt ? 0.035 : gravel ? -0.1 : 0.14);
    grainPlace = noisePlace(position.xy, asphalt || gravel ? mat2(13.0, 6.25, -6.25, 13.0) : mat2(5.0, 2.25, -2.25, 5.0));

    vec3 normal = normalize(vec3(-land.xy, 1.0));
    vec2 underTrees = canopyShade(position.xy);
#ifdef RICH
    underTrees.x = 1.0;  // the shadow map has it
#endif
    float open = openSky(position);
    vec3 skylight = SKYLIGHT * underTrees.y * open;
    vec3 light = skylight + direct(dot(normal, sun)) * land.z * underTrees.x * open;
    vec4 veil = haze(position);
    tint.rgb = toScreen(albedo * albedo * light);
    if (style < 0.0) {  // a stream
        vec3 own = toScreen(mix(sandColour * sandColour * 0.6, waterColour(0.3), 0.66) * lightOnWater(land.z));
        tint.rgb = mix(own, skyInWater(vec3(-toEye.xy, abs(toEye.z))), 0.7 * fresnel(toEye.z));
        tint.a *= smoothstep(0.0, 6.0, line.w);
        look.yz = vec2(0.0);
    }
    tint.rgb = mix(tint.rgb, veil.rgb, veil.a);
    paint = vec4(mix(toScreen(vec3(0.74, 0.73, 0.66) * light), veil.rgb, veil.a), 0.05 + 0.22 * loose);
    inShadow = sqrt(skylight / max(light, 1e-6));
}
#endif

#ifdef FRAGMENT
#include "shadow.glsl"
#ifdef WIREFRAME
#include "wireframe.glsl"
#endif
out vec4 colour;

// The share of a pixel that lies within `reach` of a line which is `away` from its middle.
float covered(float away, float reach, float pixel) {
    return clamp((reach - away) / pixel + 0.5, 0.0, min(2.0 * reach / pixel, 1.0));
}

void main() {
    float across = abs(band.x), pixel = fwidth(band.x) + 1e-4, speckle = valueNoise(grainPlace);
    float rut = max(1.0 - 2.2 * abs(abs(across - 1.6 * look.w) - 0.85), 0.0);
    vec3 lit = tint.rgb * (1.0 + look.y * speckle - look.z * rut);
    float dash = clamp((0.19 - zigzag(band.y / 9.0)) * 9.0 / (fwidth(band.y) + 1e-3) + 0.5, 0.0, 1.0);
    float marking = dash * covered(across, 0.07, pixel) + covered(abs(look.x - 0.3 - across), 0.055, pixel);
    lit = mix(lit, paint.rgb, 0.92 * marking * look.w * step(0.0, band.z));

    vec3 shadowPlace = (toShadow * vec4(position, 1.0)).xyz, fromMiddle = abs(shadowPlace - 0.5);
    float sunlight = treeShade(position);
    if (max(max(fromMiddle.x, fromMiddle.y), fromMiddle.z) < 0.5) {
        sunlight *= mix(unshadowed(shadowPlace), 1.0, smoothstep(0.8, 1.0, shadowPlace.z));
    }
    lit *= mix(inShadow, vec3(1.0), sunlight);
#ifdef WIREFRAME
    lit = withWireframe(lit, position.xy);
#endif
#ifdef OPAQUE
    colour = vec4(lit, 1.0);
#else
    float fray = paint.w * (speckle * min(8.0 * look.y, 1.0) + 2.0 * zigzag(0.37 * band.y + zigzag(0.83 * band.y)) - 0.5);
    float away = length(vec2(across, min(band.z, 0.0))) + 0.6 * fray;
    colour = vec4(lit, tint.a * step(0.0, band.w) * covered(away, look.x, pixel + 0.9 * paint.w));
#endif
}
#endif
