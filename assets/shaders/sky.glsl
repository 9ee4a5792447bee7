// Drawn last, on a coarse grid over the screen, where nothing else has been.
#include "light.glsl"

PASSED vec3 ray;
PASSED vec3 tint;

#ifdef VERTEX
layout(location = 0) in vec2 screen;
uniform vec4 right, up, ahead;  // to the edges and the middle of the picture

void main() {
    ray = ahead.xyz + right.xyz * screen.x + up.xyz * screen.y;
    tint = skyColour(normalize(ray));
    gl_Position = vec4(screen, 1.0, 1.0);
}
#endif

#ifdef FRAGMENT
uniform sampler2D grain;
out vec4 colour;

void main() {
    vec3 direction = normalize(ray);
    float sunward = dot(direction, sun);
    float halo = 0.0035 / (1.0035 - sunward);
    vec3 sky = mix(tint, vec3(1.0, 0.98, 0.9), min(1.25 * halo, 1.0));

    vec2 overhead = direction.xy / (max(direction.z, 0.0) + 0.16);
    vec4 puffs = textureLod(grain, overhead * vec2(0.075, 0.11) + vec2(time * 0.0004, 0.3), 0.0) - 0.5;
    float depth = puffs.g + 0.3 * cloudCover - 0.2;
    float cloud = smoothstep(0.0, 0.2, depth) * smoothstep(0.04, 0.22, direction.z);
    vec3 white = mix(vec3(1.0, 0.96, 0.91), mix(horizon, zenith, 0.16), clamp(2.4 * depth - 0.3, 0.0, 1.0));
    colour = vec4(mix(sky, max(white, sky * halo), 0.88 * cloud), 1.0);
}
#endif
