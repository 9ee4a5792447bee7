// Tyre and track marks, which tint the ground under them and fade with age. With SHADOW, a plain tint with no tread.
#include "frame.glsl"

PASSED vec3 mark;  // across from -1 to 1, treads along, and how clearly they print
PASSED vec4 tint;

#ifdef VERTEX
#ifdef SHADOW
layout(location = 0) in vec3 place;
layout(location = 1) in vec4 paint;
#else
layout(location = 0) in vec3 place;    // from the anchor
layout(location = 1) in vec2 contact;  // 1 where the wheel bore a load; and the surface's number
layout(location = 2) in vec4 wake;     // the way from the lane's other edge; the print's time, and its slide
uniform vec4 anchor;                   // from the origin; w is the present time
uniform vec4 record;                   // its vertices a print, and the prints that it has room for besides
uniform vec4 paints[SURFACES], treads[SURFACES];
#endif

void main() {
#ifdef SHADOW
    // A shadow's triangles are large, so bumps in the ground would show through them with less of a pull.
    vec3 position = place;
    float range = length(position), pull = 0.45 + 0.03 * range, shown = 1.0 - smoothstep(80.0, 115.0, range);
    mark = vec3(0.0);
#else
    int surface = int(contact.y);
    float number = floor((float(gl_VertexID) + 0.5) / record.x), age = anchor.w - wake.z, slide = wake.w;
    vec4 paint = paints[surface];
    vec3 position = place + anchor.xyz;
    mark = vec3(float(gl_VertexID & 1) * 2.0 - 1.0, number * TREADS, treads[surface].x * (1.0 - slide));

    // Marks fade with age, and also before the record forgets them. A slide smears and darkens them.
    float room = (number + record.y) / float(PRINTS);
    float strength = clamp(2.5 * min(1.0 - age / MARK_LIFE, room), 0.0, 1.0) * (1.0 + 1.6 * slide);
    if (surface == ASPHALT) strength *= slide;  // only a skid marks it
    if (surface == WATER) {
        float left = max(1.0 - age / WAKE_LIFE, 0.0);
        strength = left * left;
        position.xy += wake.xy * 3.0 * min(age, WAKE_LIFE);
    }
    float range = length(position), pull = max(0.12 + 0.015 * range, 0.03 + roadPull(position));
    float shown = strength * contact.x * (1.0 - smoothstep(45.0, 75.0, range));
#endif
    tint = vec4(paint.rgb, paint.a * shown);
    // Moving towards the eye wins the depth test without moving on the screen.
    gl_Position = project(position + towardsEye(position) * pull);
    gl_ClipDistance[0] = dot(cut, vec4(position, 1.0));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
    colour = tint;
#ifndef SHADOW
    float sharpness = mark.z * clamp(1.0 - 3.0 * fwidth(mark.y), 0.0, 1.0);
    float tread = 1.0 + sharpness * (abs(fract(mark.y + 0.3 * abs(mark.x)) - 0.5) * 2.4 - 0.6);
    colour.a *= tread * clamp((1.0 - abs(mark.x)) * 4.0, 0.0, 1.0);
#endif
}
#endif
