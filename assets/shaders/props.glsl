// Posts, flags, lettered boards and shafts of light. Both sides of each triangle are drawn.
#include "light.glsl"

PASSED vec3 position;
PASSED vec4 paint;
PASSED vec3 lettering;  // texture coordinates; z is the glow
flat PASSED vec4 veil;

#ifdef VERTEX
layout(location = 0) in vec3 point;
layout(location = 1) in vec4 tint;
layout(location = 2) in vec4 extras;  // lettering, glow, and metres of flutter
uniform vec4 shift;

void main() {
    position = point + shift.xyz;
    float wave = sin(7.0 * time - 22.0 * extras.w + 1.3 * point.z);
    position += extras.w * wave * vec3(0.75, 0.75, 0.3);
    paint = tint;
    lettering = extras.xyz;
    veil = haze(position);
    veil.a *= 1.0 - 0.6 * extras.z;
    gl_Position = project(position);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));
}
#endif

#ifdef FRAGMENT
uniform sampler2D labels;
out vec4 colour;

void main() {
    vec3 normal = unit(cross(dFdx(position), dFdy(position)));
    vec3 own = mix(paint.rgb, vec3(1.0), texture(labels, lettering.xy, -0.6).r);
    vec3 lit = toScreen(own * own * (ambient(normal) + 0.2 + 0.7 * direct(dot(normal, sun))));
    colour = vec4(mix(mix(lit, own, lettering.z), veil.rgb, veil.a), paint.a);
}
#endif
