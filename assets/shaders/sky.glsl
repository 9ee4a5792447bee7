// A gradient on a coarse grid over the screen or, with DOME, the sun and clouds, whose mesh carries
// their colours.
#include "light.glsl"

PASSED vec4 tint;

#if defined(VERTEX) && defined(DOME)
layout(location = 0) in vec3 direction;
layout(location = 1) in vec4 paint;

void main() {
    tint = paint;
    gl_Position = (viewProjection * vec4(direction, 0.0)).xyww;
    gl_Position.z *= 0.9999999;
}
#elif defined(VERTEX)
layout(location = 0) in vec2 screen;
uniform vec4 right, up, ahead;  // to the edges and the middle of the picture

void main() {
    tint = vec4(skyColour(normalize(ahead.xyz + right.xyz * screen.x + up.xyz * screen.y)), 1.0);
    gl_Position = vec4(screen, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = tint;
}
#endif
