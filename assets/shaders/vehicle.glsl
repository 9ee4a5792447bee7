// The driver's vehicle. With FACETS, each triangle is lit once, at its last vertex. With SILHOUETTE, only
// its depth as the sun sees it; with RIVAL, other vehicles.
#include "light.glsl"

#ifdef FACETS
flat PASSED vec4 tint;
#elif !defined(SILHOUETTE)
PASSED vec3 position;
flat PASSED vec4 paint;  // w is the gloss, or above 1 for a lamp
#endif
#ifdef RIVAL
PASSED float links;         // pairs of them along a belt
flat PASSED vec3 sight;     // towards the eye
flat PASSED vec4 daylight;  // as below, with y the contrast of the links
flat PASSED vec4 veil;
#else
uniform vec4 daylight;  // x is how much of the sun the hills let through, z 1 for a blueprint, and w the opacity
#endif

// The screen colour of a facet. `share` is how much of the light it gives back.
vec3 lit(vec4 paint, float share, vec3 normal, vec3 toEye, float sunlight) {
    // A soft light from the camera keeps the shaded side readable.
    vec3 fill = vec3(0.26, 0.25, 0.25) * max(dot(normal, toEye), 0.0);
    vec3 radiance = share * paint.rgb * paint.rgb * (ambient(normal) + fill + 0.8 * direct(dot(normal, sun)) * sunlight);

#ifdef RICH
    vec3 mirrored = reflect(-toEye, normal);
    float grazing = 1.0 - max(dot(normal, toEye), 0.0);
    vec3 sky = skyColour(mirrored) * smoothstep(-0.3, 0.15, mirrored.z);
    float glint = max(dot(mirrored, sun) - 0.9, 0.0) * 10.0;
    vec3 sheen = sky * sky * (0.1 + 0.3 * grazing * grazing) + SUNLIGHT * 0.35 * glint * glint * sunlight;
#else
    vec3 sheen = SKYLIGHT * (0.13 + 0.1 * normal.z);
#endif
    radiance += min(paint.w, 1.0) * sheen;
    return paint.w > 1.0 ? paint.rgb : toScreen(radiance);
}

#ifndef RIVAL
// A blueprint is dark blue whatever the paint, so it stands out from grass, sand and sky, and bright
// lines can be read over it. Its light comes from the eye and from above, so no shadow hides its shape.
vec4 ownColour(vec4 paint, vec3 normal, vec3 toEye, float sunlight) {
    float shape = 0.25 * max(dot(normal, toEye), 0.0) + 0.4 * normal.z + 1.7 * dot(paint.rgb, vec3(0.33)) - 0.2;
    vec3 blueprint = mix(vec3(0.02, 0.04, 0.1), vec3(0.2, 0.31, 0.52), clamp(shape, 0.0, 1.3));
    return vec4(mix(lit(paint, 1.0, normal, toEye, sunlight), blueprint, daylight.z), daylight.w);
}
#endif

#ifdef VERTEX
layout(location = 0) in vec4 model;  // a point, and the joint that carries it
layout(location = 1) in vec4 finish;
#ifdef RIVAL
layout(location = 2) in float alongBelt;  // m; negative off the belts
layout(location = 3) in vec4 livery;      // of each instance: its colour and opacity
layout(location = 4) in vec4 instance;    // its slot, its sunlight, and the travel of its two belts
uniform vec4 original;                    // the colour that the livery replaces, and a link's length
uniform sampler2D rivalJoints;            // like `joints`, with three columns for each slot
#define MATRIX_ROW(row) texelFetch(rivalJoints, ivec2(3 * int(instance.x) + row, int(model.w)), 0)
#else
layout(location = 2) in vec3 facing;  // the normal of the triangles that end at this vertex
uniform sampler2D joints;             // a row for each, holding the three rows of its matrix
#define MATRIX_ROW(row) texelFetch(joints, ivec2(row, int(model.w)), 0)
#endif

void main() {
    mat3x4 joint = mat3x4(MATRIX_ROW(0), MATRIX_ROW(1), MATRIX_ROW(2));
    vec3 placed = vec4(model.xyz, 1.0) * joint;
#ifdef SILHOUETTE
    gl_Position = vec4((toShadow * vec4(placed, 1.0)).xyz * 2.0 - 1.0, 1.0);
#else
    gl_Position = project(placed);
#endif
#ifdef FACETS
    // Links and springs are stretched, so a normal needs the matrix's cofactors.
    vec3 x = joint[0].xyz, y = joint[1].xyz, z = joint[2].xyz;
    vec3 normal = unit(facing * mat3(cross(y, z), cross(z, x), cross(x, y)));
    tint = ownColour(finish, normal, towardsEye(vec3(0.0)), daylight.x);
#elif !defined(SILHOUETTE)
    position = placed;
    paint = finish;
#endif
#ifdef RIVAL
    sight = towardsEye(placed);
    veil = haze(placed);
    paint.rgb = distance(finish.rgb, original.rgb) < 0.002 ? livery.rgb : finish.rgb;
    bool ghost = livery.a < 1.0;  // it is all of one pale colour, and no shade dims it
    paint.rgb = ghost ? livery.rgb * (0.62 + 0.5 * finish.g) : paint.rgb;
    links = (alongBelt - (model.x < 0.0 ? instance.z : instance.w)) / (2.0 * original.w);
    daylight = vec4(ghost ? 1.0 : instance.y, step(0.0, alongBelt), 0.0, livery.a);
#endif
}
#endif

#if defined(FRAGMENT) && defined(SILHOUETTE)
void main() {}
#elif defined(FRAGMENT)
#include "shadow.glsl"
out vec4 colour;

void main() {
#ifdef FACETS
    colour = tint;
#else
    vec3 normal = unit(cross(dFdx(position), dFdy(position)));
#ifdef RIVAL
    float gap = abs(fract(2.0 * links) - 0.5) > 0.36 ? 0.7 : 0.35 * step(0.5, fract(links));
    float share = 1.0 - daylight.y * mix(gap, 0.3, min(5.0 * fwidth(links), 1.0));
    colour = vec4(mix(lit(paint, share, normal, sight, daylight.x), veil.rgb, veil.a), daylight.w);
#else
    float sunlight = daylight.x * unshadowed((toShadow * vec4(position + 0.035 * normal + 0.03 * sun, 1.0)).xyz);
    colour = ownColour(paint, normal, towardsEye(position), sunlight);
#endif
#endif
}
#endif
