#version 330
// Copies an sRGB picture into linear light, pixel for pixel, on black. Its top row is stored first.

uniform sampler2D picture;
uniform ivec2 corner;
out vec4 colour;

void main() {
    ivec2 size = textureSize(picture, 0);
    ivec2 at = ivec2(gl_FragCoord.xy) - corner;
    colour = vec4(0.0, 0.0, 0.0, 1.0);
    if (all(greaterThanEqual(at, ivec2(0))) && all(lessThan(at, size))) {
        vec3 coded = texelFetch(picture, ivec2(at.x, size.y - 1 - at.y), 0).rgb;
        colour.rgb = mix(
            coded / 12.92, pow((coded + 0.055) / 1.055, vec3(2.4)), greaterThan(coded, vec3(0.04045))
        );
    }
}
