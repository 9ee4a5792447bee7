// What every program knows of the frame. Positions are metres from the vehicle's origin.
layout(std140, row_major) uniform Frame {
    mat4 viewProjection;
    mat4 toShadow;        // to the vehicle's shadow map
    vec4 eye;             // w is 0 where the view is orthographic and xyz is the way to the eye
    vec4 cut;             // ground is drawn on the positive side of this plane
    vec4 footprint;       // the vehicle's heading, then its half width and half length
    vec4 mapBounds;       // west, south, east, north
    vec4 blending;        // cells out at which the first level's blend starts and ends; then the others'
    vec3 origin;          // in the world, with x and y wrapped to 4096 m so that they keep their digits
    vec3 sun;
    vec2 originInCell;
    float hazeDensity;    // per metre
    float viewDistance;
    vec3 lush;            // the palette, from here on
    float rockSlope;
    vec3 dry;
    float snowLine;
    vec3 rock;
    float sand;
    vec3 shrub;
    vec3 zenith;
    vec3 horizon;
    vec2 dryHeights;
};

vec4 project(vec3 position) {
    return viewProjection * vec4(position, 1.0);
}

vec3 towardsEye(vec3 position) {
    return normalize(eye.xyz - position * eye.w);
}
