#version 330

uniform mat4 to_clip;
uniform mat4 to_view;

in vec3 position;
in vec3 normal;

#ifdef SURVEY
out float forward;
#endif
#if defined(LIT) || defined(TOON)
centroid out vec3 facing;
#endif

void main() {
    gl_Position = to_clip * vec4(position, 1.0);
#ifdef SURVEY
    forward = gl_Position.w;
#endif
#if defined(LIT) || defined(TOON)
    facing = mat3(to_view) * normal;
#endif
}
