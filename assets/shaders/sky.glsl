// A gradient on a coarse grid over the screen or, with DOME, the sun and clouds, whose mesh carries
// their colours.
#include "light.glsl"
#include "noise.glsl"

PASSED vec4 tint;
#ifdef DOME
PASSED vec3 cloud;  // a place in its layer, and its thickness there, which is below 0 in clear sky
#endif
uniform vec4 right, up, ahead;  // unit vectors; w is the tangent of the angle to the edge of the picture

const float FURTHEST = 0.9999999;  // the depth behind all ground

#if defined(VERTEX) && defined(DOME)
layout(location = 0) in vec3 direction;
layout(location = 1) in vec4 paint;
layout(location = 2) in vec3 layer;

void main() {
    tint = paint;
    cloud = layer;
    vec2 across = vec2(dot(direction, right.xyz) / right.w, dot(direction, up.xyz) / up.w);
    gl_Position = vec4(across, vec2(FURTHEST, 1.0) * dot(direction, ahead.xyz));
}
#elif defined(VERTEX)
layout(location = 0) in vec2 screen;

void main() {
    tint = vec4(skyColour(normalize(ahead.xyz + right.xyz * right.w * screen.x + up.xyz * up.w * screen.y)), 1.0);
    gl_Position = vec4(screen, FURTHEST, 1.0);
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = tint;
#ifdef DOME
    float billows = 0.06 * valueNoise(1.5 * cloud.xy);
#ifdef RICH
    billows += 0.03 * valueNoise(3.7 * cloud.yx);
#endif
    colour.a *= smoothstep(0.0, 0.11, cloud.z + billows);
    colour.rgb += 0.25 * billows * step(cloud.z, 1.0);
#endif
}
#endif
