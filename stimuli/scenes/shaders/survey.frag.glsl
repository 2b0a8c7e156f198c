uniform sampler2DArray textures;

in vec2 v_uv;
in float v_distance;
flat in vec4 v_finish;
flat in float v_element;

out vec2 surveyed;

void main() {
#if CUTOUT
    if (texture(textures, vec3(v_uv, v_finish.x)).a < v_finish.w) discard;
#endif
    surveyed = vec2(v_distance, v_element);
}
