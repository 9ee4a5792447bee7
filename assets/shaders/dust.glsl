// What a wheel throws up at one print, as it is by now: a soft puff that drifts or, with BITS, small lumps that
// fly, tumble and fall. Both face the eye.
#include "light.glsl"

PASSED vec2 offset;
flat PASSED vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec3 corner;   // of a particle's outline; z is its number among the wheel's
layout(location = 1) in vec4 wheel;    // its place from the anchor, and 1 if it bore a load
layout(location = 2) in vec4 moment;   // the surface's number; the print's time, its number, and the speed
layout(location = 3) in vec4 motion;   // the slide from 0 to 1, the direction of travel, and the lane
uniform vec4 anchor;                   // from the origin; w is the present time
uniform vec4 right, up;                // right.w is how much of the sun shines here
uniform vec4 amounts[SURFACES];        // a puff's density, size and life; or the bits' share, radius and speed
uniform vec4 colours[SURFACES];

const vec3 WIND = vec3(1.1, 0.3, 0.75);  // m/s
const float FALL = 4.9;                  // m/s², half of gravity

// Four numbers from -1 to 1, the same on any driver.
vec4 chances(uint seed) {
    uint bits = seed * 2654435761u;
    bits = (bits ^ (bits >> 15)) * 2246822519u;
    bits = (bits ^ (bits >> 13)) * 3266489917u;
    return vec4((uvec4(bits ^ (bits >> 16)) >> uvec4(0u, 8u, 16u, 24u)) & 255u) / 127.5 - 1.0;
}

void main() {
    float age = anchor.w - moment.y, speed = moment.w, slide = motion.x;
    vec4 amount = amounts[int(moment.x)];
    vec3 centre = wheel.xyz + anchor.xyz;
    uint seed = (uint(moment.z) * 2u + uint(motion.w)) * 8u + uint(corner.z);
    vec4 chance = chances(seed);
    offset = corner.xy;
#ifdef BITS
    // Each leaves the wheel upwards, with some of the vehicle's speed, and is gone when it lands.
    vec2 more = 0.5 + 0.5 * chances(~seed).xy;
    float vigour = min(speed / 12.0, 1.0) + 0.5 * slide, kick = amount.z * (1.2 + 1.5 * vigour);
    float rise = (kick * (0.9 + 0.55 * chance.z) - FALL * age) * age;
    centre += vec3((motion.yz * 0.45 * speed * (1.0 + 0.3 * chance.w) + 0.35 * kick * chance.xy) * age, rise);
    float size = 2.0 * more.x - 1.0, radius = amount.y * (0.28 + 0.72 * size * size * size * size);  // few are clods
    float opacity = clamp(rise / 0.08, 0.0, 1.0) * float(more.y < amount.x * wheel.w * sqrt(vigour));
    vec3 albedo = colours[int(moment.x)].rgb * (1.0 + 0.25 * chance.y);

    float angle = 40.0 * chance.x + 11.0 * age, lumpy = 0.75 + 0.5 * fract(dot(offset, vec2(3.7, 5.3)) + 9.0 * chance.z);
    offset = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * (offset * vec2(1.15, 0.9) * lumpy);
    vec2 fading = vec2(1.0, 2.5);
#else
    // The two wheels take turns.
    float inTurn = float((uint(moment.z) & 1u) == uint(motion.w)), left = max(1.0 - age / amount.z, 0.0);
    centre += vec3(0.0, 0.0, 0.15) + (WIND + 0.55 * sin(1.57 * chance.xyz)) * age;
    float radius = (0.32 + 1.15 * sqrt(max(age, 0.0) * sqrt(max(age, 0.0)))) * (1.0 + 0.2 * chance.x) * amount.y;
    float opacity = min(amount.x + 0.35 * slide, 0.9) * min(speed / 9.0, 1.0) * wheel.w * inTurn;
    opacity *= clamp(age / 0.06, 0.0, 1.0) * left * left;
    vec3 albedo = colours[int(moment.x)].rgb;
    vec2 fading = vec2(2.0, 6.0);
#endif
    // Next to the eye, a particle would fill the picture, so it fades out first.
    opacity *= float(speed > SLOWEST && age >= 0.0);
    opacity *= smoothstep(fading.x, fading.y, eye.w == 0.0 ? 100.0 : distance(centre, eye.xyz));
    tint = vec4(toScreen(albedo * (SKYLIGHT + SUNLIGHT * (0.25 + 0.5 * right.w))), opacity);
    gl_Position = project(centre + (right.xyz * offset.x + up.xyz * offset.y) * radius * step(0.01, opacity));
}
#endif

#ifdef FRAGMENT
out vec4 colour;

void main() {
#ifdef BITS
    colour = vec4(tint.rgb * (0.92 + 0.3 * offset.y), tint.a);  // lit from above
#else
    float inside = max(1.0 - dot(offset, offset), 0.0);
    colour = vec4(tint.rgb, tint.a * inside * inside);
#endif
}
#endif
