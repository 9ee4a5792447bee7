// Trees, rocks and undergrowth: many copies of a model, lit at the vertices.
#include "light.glsl"

PASSED vec4 tint;
flat PASSED float facet;  // each triangle of a model is a little lighter or darker than the next

#ifdef VERTEX
#include "canopy_shade.glsl"

layout(location = 0) in vec4 model;    // a point of a model one unit high; w is 1 where the copy tints it
layout(location = 1) in vec3 bulge;    // its normal
layout(location = 2) in vec3 paint;
layout(location = 3) in vec4 place;    // the copy's foot, measured from the anchor, and its height
layout(location = 4) in vec4 look;     // its colour and its width
layout(location = 5) in vec4 details;  // a random number, its sunlight, and the slope that it leans with
layout(location = 6) in float opacity;
uniform vec4 anchor;     // from the origin; w is the eye's distance where the view is orthographic
uniform vec4 fromEye;    // distances at which copies start and end growing, then start and end shrinking
uniform vec4 fromOrigin; // likewise, on the level
uniform vec4 style;      // 1 for cards; 1 for what gives way; the share of their height that copies keep; a scale
uniform vec4 edge;       // the side camera's cut, in front of which nothing stands

float presence(vec4 band, float range) {
    return smoothstep(band.x, band.y, range) - smoothstep(band.z, band.w, range);
}

// The way and the distance from the vehicle's outline, or from the eye's line to it, to a plant.
vec3 clearance(vec2 foot, float height) {
    mat2 toVehicle = mat2(footprint.y, footprint.x, -footprint.x, footprint.y);
    float gap = length(max(abs(toVehicle * foot) - footprint.zw, 0.0));
    vec2 toEye = eye.xy * eye.w;
    float along = clamp(dot(foot, toEye) / max(dot(toEye, toEye), 1e-3), 0.0, 1.0);
    gap = min(gap, length(foot - toEye * along) - footprint.z + 4.0 * max(0.9 - height, 0.0));
    return vec3(foot / max(length(foot), 0.5), gap);
}

void main() {
    vec3 foot = place.xyz + anchor.xyz;
    float range = length(foot.xy), random = details.x;
    float size = style.w * presence(fromOrigin, range);
    size *= presence(fromEye, eye.w > 0.0 ? distance(foot, eye.xyz) : anchor.w);
    float width = look.w * size, height = place.w * mix(size, min(8.0 * size, 1.0), style.z);
    // Far ground is drawn with large cells, which cut the tops off ridges. Nothing may float above them.
    foot.z -= min(0.004 * max(range - 50.0, 0.0), 0.3 * place.w);

    vec3 offset, normal, albedo = paint;
    if (style.x > 0.0) {
        // A crown leans back to face an eye above it. details.z is where it starts, as a share of the height.
        vec3 toEye = towardsEye(foot);
        vec3 right = unit(vec3(-toEye.y + 1e-4, toEye.x, 0.0)), up = cross(toEye, right);
        float middle = 0.5 + 0.5 * details.z;
        float tall = mix(height * (1.0 - details.z), 2.0 * width, toEye.z * toEye.z);
        vec3 crown = vec3(0.0, 0.0, middle * height) + up * (model.z - 0.5) * tall;
        offset = mix(vec3(0.0, 0.0, model.z * height), crown, model.w) + (right * model.x - toEye * model.y) * width;
        albedo = mix(albedo, vec3(1.05), toEye.z * toEye.z * model.w);  // from above, a crown has no dark foot
        normal = unit(right * bulge.x - toEye * bulge.y + up * bulge.z);
    } else {
        float angle = 80.0 * random;
        mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
        offset = vec3(turn * model.xy * width, model.z * height);
        offset.z += dot(details.zw, offset.xy);
        normal = vec3(turn * bulge.xy, bulge.z);
    }
    if (style.y > 0.0) {
        vec3 away = clearance(foot.xy, place.w);
        float pressed = 1.0 - smoothstep(-0.2, 0.3 + look.w, away.z);
        pressed *= 1.0 - smoothstep(1.0, 2.5, -foot.z - place.w);  // a vehicle in the air presses nothing
        offset.xy += away.xy * (0.6 * pressed * offset.z);
        offset.z *= 1.0 - pressed * (1.0 - min(0.12 / place.w, 0.5));
    }
    // A plant is gone before it overhangs the cut. What is solid stays for as long as a wheel could meet it.
    float behind = dot(edge, vec4(foot, 1.0));
    offset *= smoothstep(0.0, mix(0.4, look.w, style.y), behind + 0.7 * (1.0 - style.y));
    offset.z = behind < 0.5 ? max(offset.z, -0.1) : offset.z;  // no root hangs over the face
    vec3 position = foot + offset;
    gl_Position = project(position);

    // The shade of other trees reaches the lower part of a tree, and all of a small plant.
    vec2 shade = mix(canopyShade(position.xy), vec2(1.0), smoothstep(1.0, 7.0, offset.z));
    albedo *= mix(vec3(1.0), look.rgb, model.w);
    // Leaves pass some light on, so a crown's dark side is never black.
    vec3 light = ambient(normal) * (0.4 + 0.75 * shade.y) + direct(0.1 + 0.8 * dot(normal, sun)) * details.y * shade.x;
    vec4 veil = haze(position);
    tint.rgb = mix(toScreen(albedo * albedo * light), veil.rgb, veil.a);
    // A trunk is still solid, so it fades after its crown, and its foot stays plain to see.
    tint.a = max(opacity, min(5.0 * opacity, 0.7) * step(model.z, 0.0));
    tint.a = max(tint.a, (1.0 - model.w) * smoothstep(0.15, 0.42, opacity));
    facet = 1.0 + (0.1 - 0.1 * style.x) * (fract(dot(model.xyz, vec3(91.7, 57.3, 43.1))) - 0.5);
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = vec4(tint.rgb * facet, tint.a);
}
#endif
