#version 330

uniform vec2 size;
uniform sampler2D depths;
uniform sampler2D brush;

in vec3 outer;
in vec3 inner;
in vec4 stroke;  // The texture coordinate, pixels from the spine, half the width, and opacity.

out vec4 colour;

bool seen(vec3 probe) {
    return probe.z <= texelFetch(depths, ivec2(clamp(probe.xy, vec2(0.0), size - 1.0)), 0).r;
}

void main() {
    float offset = abs(stroke.y);
    float half_width = stroke.z;
    // The share of a pixel-wide box that the ribbon covers.
    float cover = max(min(offset + 0.5, half_width) - max(offset - 0.5, -half_width), 0.0);
    float ink = texture(brush, vec2(stroke.x, 0.5 + 0.5 * stroke.y / half_width)).r;
    float opacity = stroke.w * (2.0 - stroke.w);
    colour = vec4(0.0, 0.0, 0.0, seen(outer) || seen(inner) ? cover * ink * opacity : 0.0);
}
