// The trees' soft shadows on the ground around the vehicle, which render/scenery/shade.py paints.
#include "frame.glsl"

uniform sampler2D canopyShadeMap;

// The shares of sunlight and of skylight that are left at a place, given in metres from the origin.
vec2 canopyShade(vec2 place) {
    vec2 shade = textureLod(canopyShadeMap, (place + origin.xy) / 512.0, 0.0).rg;
    // From far above, they fade before the edge of the painted ground comes into the picture.
    float halfHeight = (1.0 - eye.w) / length(vec3(viewProjection[0].y, viewProjection[1].y, viewProjection[2].y));
    shade *= 1.0 - smoothstep(50.0, 110.0, halfHeight);
    return 1.0 - shade * (1.0 - smoothstep(80.0, 130.0, length(place)));
}
