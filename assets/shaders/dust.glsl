// Soft puffs that face the eye or, with BITS, small lumps that tumble, lit from above.
#include "light.glsl"

PASSED vec2 offset;
flat PASSED vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 particle;  // its centre and radius
layout(location = 2) in vec4 albedo;    // w is the opacity
uniform vec4 right, up, daylight;

void main() {
    offset = corner;
    // Next to the eye, a particle would fill the picture, so it fades out first.
    float range = eye.w == 0.0 ? 100.0 : distance(particle.xyz, eye.xyz);
#ifdef BITS
    float shown = smoothstep(1.0, 2.5, range), angle = 900.0 * particle.w + 11.0 * time;
    float lumpy = 0.75 + 0.5 * fract(dot(corner, vec2(3.7, 5.3)) + 7919.0 * particle.w);
    offset = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * (corner * vec2(1.15, 0.9) * lumpy);
#else
    float shown = smoothstep(2.0, 6.0, range);
#endif
    vec3 light = SKYLIGHT + SUNLIGHT * (0.25 + 0.5 * daylight.x);
    tint = vec4(toScreen(albedo.rgb * light), albedo.a * shown);
    gl_Position = project(particle.xyz + (right.xyz * offset.x + up.xyz * offset.y) * particle.w * step(0.01, shown));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
#ifdef BITS
    colour = vec4(tint.rgb * (0.92 + 0.3 * offset.y), tint.a);
#else
    float inside = max(1.0 - dot(offset, offset), 0.0);
    colour = vec4(tint.rgb, tint.a * inside * inside);
#endif
}
#endif
