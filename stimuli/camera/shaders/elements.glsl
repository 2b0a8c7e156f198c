#version 330
// Sets a bit for each of the 128 elements from `first` that shows in a tile of the survey.
// Only a tile with room for an element between its lowest and its highest is searched.

const ivec2 tile = TILE;

uniform sampler2D survey;
uniform sampler2D tiles;
uniform int first;
out uvec4 mask;

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * tile;
    ivec2 last = textureSize(survey, 0) - 1;
    vec2 known = texelFetch(tiles, ivec2(gl_FragCoord.xy), 0).zw;
    int pixels = known.y - known.x > 1.5 ? tile.x * tile.y : 0;
    mask = uvec4(0u);
    for (int i = 0; i < pixels; i++) {
        ivec2 at = min(corner + ivec2(i % tile.x, i / tile.x), last);
        int bit = int(round(texelFetch(survey, at, 0).y)) - first;
        mask |= uvec4(equal(ivec4(bit >> 5), ivec4(0, 1, 2, 3))) << uint(bit & 31);
    }
}
