uniform float pitch;
uniform float slope;  // Of the top edge of the view.

in vec2 vertex;

out float v_elevation;

void main() {
    v_elevation = pitch + slope * vertex.y;
    gl_Position = vec4(vertex, 1.0, 1.0);
}
