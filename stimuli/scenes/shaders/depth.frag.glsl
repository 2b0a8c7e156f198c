uniform sampler2DArray textures;

in vec2 v_uv;
flat in vec4 v_finish;

void main() {
#if CUTOUT
    if (texture(textures, vec3(v_uv, v_finish.x)).a < v_finish.w) discard;
#endif
}
