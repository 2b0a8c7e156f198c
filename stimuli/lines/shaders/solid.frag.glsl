#version 330

#if defined(SURVEY)
in float forward;
out vec2 survey;

void main() {
    survey = vec2(forward, 1.0);
}

#elif defined(LIT) || defined(TOON)
// Matt, and lit from directions that turn with the viewer, so that both eyes see the same shades.
const vec3 CLAY = vec3(0.80, 0.72, 0.62);
const vec3 KEY = normalize(vec3(-0.45, 0.65, 0.6));
const vec3 FILL = normalize(vec3(0.7, -0.1, 0.5));

centroid in vec3 facing;  // Or multisampling would extrapolate it past thin triangles.
out vec4 colour;

void main() {
    vec3 normal = normalize(gl_FrontFacing ? facing : -facing);
    float key = dot(normal, KEY);
#ifdef TOON
    float blur = fwidth(key) + 1e-4;
    vec2 steps = clamp((key - vec2(0.12, 0.6)) / blur + 0.5, 0.0, 1.0);
    float light = 0.3 + 0.28 * steps.x + 0.32 * steps.y;
#else
    float light = 0.1 + 0.04 * normal.y + 0.74 * max(key, 0.0) + 0.14 * max(dot(normal, FILL), 0.0);
#endif
    colour = vec4(CLAY * light, 1.0);
}

#else
void main() {}
#endif
