// A gradient on a coarse grid over the screen or, with DOME, the sun and clouds, whose mesh carries
// their colours.
#include "light.glsl"

PASSED vec4 tint;
uniform vec4 right, up, ahead;  // unit vectors; w is the tangent of the angle to the edge of the picture

const float FURTHEST = 0.9999999;  // the depth behind all ground

#if defined(VERTEX) && defined(DOME)
layout(location = 0) in vec3 direction;
layout(location = 1) in vec4 paint;

void main() {
    tint = paint;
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
}
#endif
