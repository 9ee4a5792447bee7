// The vehicle's shadow.
uniform sampler2DShadow shadowMap;

float unshadowed(vec3 place) {
#ifdef RICH
    float light = 0.0;
    for (int tap = 0; tap < 8; tap++) {
        float angle = 2.4 * float(tap);
        vec2 offset = vec2(cos(angle), sin(angle)) * sqrt(float(tap) + 0.5) * 0.0016;
        light += texture(shadowMap, place + vec3(offset, 0.0));
    }
    return light / 8.0;
#else
    return texture(shadowMap, place);
#endif
}
