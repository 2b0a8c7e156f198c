// The compositor puts the version and the display's constants above this line.
// A display has two slots, such as its even and odd rows. Slot 0 is the left eye's, unless swapped.
// Pixels count from the top left corner.

uniform sampler2D first, second;  // The image for each slot.
uniform ivec2 origin;             // Where the window is on the panel.
uniform int picture;              // The slot to show, in modes that show one at a time.
uniform vec2 pointer;             // Its tip, in the eye image.
out vec4 colour;

// The distance outside an arrowhead one unit long, with its tip at the origin.
float arrow(vec2 p) {
    float sides = max(-p.x, dot(p, vec2(0.707, -0.707)));
    float notch = min(dot(p - vec2(0.28, 0.72), vec2(0.707)), p.y - 0.72);
    return max(sides, notch);
}

vec3 texel(int slot, ivec2 p) {
    p = clamp(p, ivec2(0), EYE_SIZE - 1);
    ivec2 at = ivec2(p.x, EYE_SIZE.y - 1 - p.y);
    vec3 light;
    if (slot == 0) light = texelFetch(first, at, 0).rgb;
    else light = texelFetch(second, at, 0).rgb;
    light = clamp(light, 0.0, 1.0);
#if POINTER
    float size = max(float(EYE_SIZE.y) / 32.0, 16.0);
    float outside = arrow((vec2(p) + 0.5 - pointer) / size) * size;
    float edge = size / 12.0;
    light = mix(vec3(clamp(0.5 - outside, 0.0, 1.0)), light, clamp(outside - edge, 0.0, 1.0));
#endif
    return light;
}

// The light of one output pixel: the mean of two texels, where two are squeezed into one.
vec3 image(int slot, ivec2 p) {
    if (PAIR == ivec2(0)) return texel(slot, p);
    return 0.5 * (texel(slot, p) + texel(slot, p + PAIR));
}

vec3 encode(vec3 light, vec3 gamma) {
    light = clamp(light, 0.0, 1.0);
#if SRGB
    vec3 curve = 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, 12.92 * light, lessThanEqual(light, vec3(0.0031308)));
#else
    return mix(pow(light, 1.0 / gamma), vec3(0.0), equal(light, vec3(0.0)));
#endif
}

vec3 cancel(int slot, vec3 own, vec3 other) {
    vec3 weights = slot == 0 ? CANCEL[0] : CANCEL[1];
    return weights.x * own + weights.y * other + weights.z;
}

vec3 anaglyph(ivec2 p) {
    vec3 light = clamp(MIX[0] * image(0, p) + MIX[1] * image(1, p), 0.0, 1.0);
#if CANCELS
    // What leaks through a filter is the brightness of the other filter's channels.
    light = CHANNELS[0] * cancel(0, light, vec3(dot(light, BRIGHTNESS[1])))
          + CHANNELS[1] * cancel(1, light, vec3(dot(light, BRIGHTNESS[0])));
#endif
    return encode(light, CHANNELS[0] * GAMMA.x + CHANNELS[1] * GAMMA.y);
}

vec3 packed_pixel(ivec2 p) {
    int slot = picture;
    if (HALVES != ivec2(0)) {
        ivec2 half_size = SIZE / (1 + HALVES);
        if (any(greaterThanEqual(p, half_size * (1 + HALVES)))) return vec3(0.0);
        slot = int(any(greaterThanEqual(p, half_size)));
        p = (p - slot * HALVES * half_size) * (1 + PAIR);
        if ((slot == 0 ? MIRROR.x : MIRROR.y) == 1) p.x = EYE_SIZE.x - 1 - p.x;
    }
    if (WEAVE != ivec2(0)) {
        ivec2 odd = (p + origin) & WEAVE;
        slot = odd.x ^ odd.y;
        p -= odd * PAIR;
    }
#if BLUE_LINE
    if (p.y == SIZE.y - 1) {
        return vec3(0.0, 0.0, float(p.x < SIZE.x * (1 + 2 * slot) / 4));
    }
#endif
    vec3 light = image(slot, p);
#if CANCELS
    light = cancel(slot, light, image(1 - slot, p));
#endif
    return encode(light, vec3(slot == 0 ? GAMMA.x : GAMMA.y));
}

void main() {
    ivec2 p = ivec2(gl_FragCoord.x, float(SIZE.y) - gl_FragCoord.y);
#if ANAGLYPH
    colour = vec4(anaglyph(p), 1.0);
#else
    colour = vec4(packed_pixel(p), 1.0);
#endif
}
