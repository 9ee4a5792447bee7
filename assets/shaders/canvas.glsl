// Flat drawing in pixels. Every line, dot, panel and word is a rounded box, plain or with a picture.

PASSED vec2 local;
PASSED vec2 texel;
flat PASSED vec4 form;  // half length, half width, corner radius, and outline width or 0 if filled
flat PASSED vec4 ink;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 place;    // the centre, and the unit direction of its length
layout(location = 2) in vec4 shape;
layout(location = 3) in vec4 tint;
layout(location = 4) in vec4 picture;  // the centre in the atlas, and atlas units a pixel
uniform vec4 screen;

void main() {
    form = shape;
    ink = tint;
    local = corner * (shape.xy + 0.75);
    texel = picture.xy + local * picture.zw;
    vec2 pixel = place.xy + place.zw * local.x + vec2(-place.w, place.z) * local.y;
    if (shape.z < 0.0) {  // a triangle instead, with its three corners in place and shape
        pixel = corner.y > 0.0 ? shape.xy : corner.x > 0.0 ? place.zw : place.xy;
        local = vec2(0.0);
        form = vec4(1.0, 1.0, 0.0, 0.0);
    }
    gl_Position = vec4((pixel / screen.xy * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
uniform sampler2D atlas;
out vec4 colour;

void main() {
    vec2 beyond = abs(local) - form.xy + form.z;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - form.z;
    if (form.w > 0.0) outside = abs(outside + form.w / 2.0) - form.w / 2.0;
    colour = ink * textureLod(atlas, texel, 0.0);
    colour.a *= clamp(0.5 - outside, 0.0, 1.0);
}
#endif
