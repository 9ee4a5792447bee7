// With SILHOUETTE, only the depth as the sun sees it.
#include "light.glsl"

#ifndef SILHOUETTE
PASSED vec3 position;
flat PASSED vec3 sight;  // towards the eye
flat PASSED vec4 paint;  // w is the gloss, or above 1 for a lamp
#endif

#ifdef VERTEX
layout(location = 0) in vec4 model;  // a point, and the joint that carries it
layout(location = 1) in vec4 finish;
uniform sampler2D joints;            // a row for each, holding the three rows of its matrix

void main() {
    int joint = int(model.w);
    vec3 placed = vec4(model.xyz, 1.0) * mat3x4(
        texelFetch(joints, ivec2(0, joint), 0),
        texelFetch(joints, ivec2(1, joint), 0),
        texelFetch(joints, ivec2(2, joint), 0));
#ifdef SILHOUETTE
    gl_Position = vec4((toShadow * vec4(placed, 1.0)).xyz * 2.0 - 1.0, 1.0);
#else
    position = placed;
    sight = towardsEye(vec3(0.0));
    paint = finish;
    gl_Position = project(placed);
#endif
}
#endif

#if defined(FRAGMENT) && defined(SILHOUETTE)
void main() {}
#elif defined(FRAGMENT)
#include "shadow.glsl"
uniform vec4 daylight;  // x is how much of the sun the hills let through, and w the opacity
out vec4 colour;

void main() {
    vec3 normal = normalize(cross(dFdx(position), dFdy(position)));
    float sunlight = daylight.x;
#ifndef RICH
    vec3 toEye = sight;
#else
    vec3 toEye = towardsEye(position);
    sunlight *= unshadowed((toShadow * vec4(position + 0.035 * normal + 0.03 * sun, 1.0)).xyz);
#endif
    // A soft light from the camera keeps the shaded side readable.
    vec3 fill = vec3(0.26, 0.25, 0.25) * max(dot(normal, toEye), 0.0);
    vec3 albedo = paint.rgb * paint.rgb;
    vec3 radiance = albedo * (ambient(normal) + fill + 0.8 * direct(dot(normal, sun)) * sunlight);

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
    colour = vec4(paint.w > 1.0 ? paint.rgb : toScreen(radiance), daylight.w);
}
#endif
