#include "light.glsl"

PASSED vec2 offset;
flat PASSED vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 puff;  // its centre and radius
layout(location = 2) in float density;
uniform vec4 right, up, daylight;

void main() {
    offset = corner;
    float nearEye = eye.w == 0.0 ? 1.0 : smoothstep(2.0, 6.0, distance(puff.xyz, eye.xyz));
    vec3 light = SKYLIGHT + SUNLIGHT * (0.25 + 0.5 * daylight.x);
    tint = vec4(toScreen(mix(dry * dry, vec3(0.8), 0.25) * light), density * nearEye);
    gl_Position = project(puff.xyz + (right.xyz * corner.x + up.xyz * corner.y) * puff.w * step(0.01, nearEye));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    float inside = max(1.0 - dot(offset, offset), 0.0);
    colour = vec4(tint.rgb, tint.a * inside * inside);
}
#endif
