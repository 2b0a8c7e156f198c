#version 330
// Reduces a tile of the survey to its least and greatest depth and element. Zero is neither.

const ivec2 tile = TILE;
const float NONE = 1e9;

uniform sampler2D survey;
out vec4 extrema;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * tile;
    ivec2 last = textureSize(survey, 0) - 1;
    vec2 least = vec2(NONE), greatest = vec2(0.0);
    for (int y = 0; y < tile.y; y++) {
        for (int x = 0; x < tile.x; x++) {
            vec2 pixel = texelFetch(survey, min(corner + ivec2(x, y), last), 0).xy;
            least = min(least, mix(vec2(NONE), pixel, greaterThan(pixel, vec2(0.0))));
            greatest = max(greatest, pixel);
        }
    }
    extrema = vec4(least.x, greatest.x, round(least.y), round(greatest.y));
}
