// The ground from far above, from tiles that overview.py paints.
#include "light.glsl"

PASSED vec4 place;  // in metres from the origin, and in the texture
flat PASSED vec4 tile;  // its corners in the texture

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 onGround;   // a tile's south-west corner and its north-east one
layout(location = 2) in vec4 inTexture;  // the same two

void main() {
    bvec2 far = greaterThan(corner, vec2(0.5));
    place = vec4(mix(onGround.xy, onGround.zw, far), mix(inTexture.xy, inTexture.zw, far));
    tile = inTexture;
    gl_Position = project(vec3(place.xy, 0.0));
}
#endif

#ifdef FRAGMENT
#include "canopy_shade.glsl"
uniform sampler2D overview;
out vec4 colour;

void main() {
    // With multisampling, a pixel's middle may lie outside the tile, where another's picture is.
    vec4 texel = textureLod(overview, clamp(place.zw, tile.xy, tile.zw), 0.0);
    vec2 underTrees = canopyShade(place.xy);
    colour.rgb = toScreen(texel.rgb * texel.rgb * (SKYLIGHT * underTrees.y + direct(texel.a) * underTrees.x));
    // The 1 m cells show through around the vehicle, with its shadow, until they are too small to matter.
    colour.a = max(smoothstep(8.0, 24.0, length(place.xy)), smoothstep(0.2, 0.4, pixelSize));
}
#endif
