// Far vehicles, as rigid blocks that are lit once for each facet. With SHADOW, the patch of shade beside each.
#include "light.glsl"

flat PASSED vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec4 model;
layout(location = 1) in vec4 finish;  // w is its brightness
layout(location = 2) in vec3 facing;
layout(location = 3) in vec4 east;  // of each instance: the three rows of its matrix
layout(location = 4) in vec4 north;
layout(location = 5) in vec4 up;
layout(location = 6) in vec4 livery;  // its colour, and its sunlight
uniform vec4 original;                // the colour that the livery replaces, and the vehicle's height

void main() {
    mat3x4 body = mat3x4(east, north, up);
    vec3 point = model.xyz;
#ifdef SHADOW
    // The corners that are away from the sun move further away, in the plane of the wheels.
    vec3 light = mat3(body) * sun;
    vec2 thrown = -light.xy / max(light.z, 0.45) * 0.6 * original.w * livery.w;
    point.xy += thrown * step(0.0, dot(thrown, sign(point.xy)));
#endif
    vec3 position = vec4(point, 1.0) * body, toEye = towardsEye(position);
    // Far ground is drawn coarsely, and must not swallow it.
    gl_Position = project(position + toEye * (0.3 + 0.012 * length(position.xy)));
    vec4 veil = haze(position);
#ifdef SHADOW
    tint = vec4(0.02, 0.04, 0.1, (0.2 + 0.17 * livery.w) * (1.0 - veil.a));
#else
    vec3 normal = vec4(facing, 0.0) * body;
    vec3 paint = finish.w * (distance(finish.rgb, original.rgb) < 0.002 ? livery.rgb : finish.rgb);
    vec3 light = ambient(normal) + 0.25 * max(dot(normal, toEye), 0.0) + 0.8 * direct(dot(normal, sun)) * livery.w;
    tint = vec4(mix(toScreen(paint * paint * light + 0.05 * SKYLIGHT), veil.rgb, veil.a), 1.0);
#endif
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = tint;
}
#endif
