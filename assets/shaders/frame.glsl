// What every program knows of the frame. Positions are metres from the vehicle's origin.
layout(std140) uniform Frame {
    mat4 viewProjection;
    mat4 toShadow;        // to the vehicle's shadow map
    mat4 toSceneryShadow; // to clip space as the sun sees the trees
    vec4 eye;             // w is 0 where the view is orthographic and xyz is the way to the eye
    vec4 cut;             // ground is drawn on the positive side of this plane
    vec4 footprint;       // the vehicle's heading, then its half width and half length
    vec4 mapBounds;       // west, south, east, north
    vec4 blending;        // cells out at which the first level's blend starts and ends; then the others'
    vec3 origin;          // in the world, with x and y wrapped to 4096 m so that they keep their digits
    float time;           // s of the drive
    vec3 sun;             // the unit vector towards it
    float waterLevel;     // from the origin, like all positions; far below where there is no water
    vec3 SUNLIGHT;        // the light of the time of day, in linear units
    vec3 SKYLIGHT;
    vec3 SUN_GLOW;        // on the screen
    vec2 originInCell;
    float hazeDensity;    // per metre
    float viewDistance;
    float pixelSize;      // m that a pixel spans: at 1 m from the eye, or anywhere if orthographic
    float sceneryShadowReach;
    vec3 lush;            // the palette, from here on
    float sand;           // 1 where sand takes the place of grass
    vec3 dry;
    vec3 dirtColour;
    vec3 sandColour;
    vec3 rock;
    vec3 snowColour;
    vec3 canopy;
    vec3 ripeCrop;
    vec3 greenCrop;
    vec3 zenith;
    vec3 horizon;
    vec3 shallowWater;
    vec3 deepWater;
};

vec4 project(vec3 position) {
    return viewProjection * vec4(position, 1.0);
}

// Like normalize, which GLSL leaves undefined for a vector of no length.
vec3 unit(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-30));
}

vec3 towardsEye(vec3 position) {
    return unit(eye.xyz - position * eye.w);
}

// Metres by which a road is drawn nearer than its cells, which may be simplified by a pixel. What lies on it needs more.
float roadPull(vec3 position) {
    float range = length(position.xy), pixel = pixelSize * (eye.w > 0.0 ? distance(position, eye.xyz) : 1.0);
    return 0.0015 * range + 1.5 * pixel * smoothstep(3.0, 6.0, range) / max(towardsEye(position).z, 0.2);
}
