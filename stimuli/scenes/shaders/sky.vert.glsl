uniform float pitch;
uniform float slope;  // Of the top edge of the view.

out float v_elevation;

void main() {
    vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    v_elevation = pitch + slope * corner.y;
    gl_Position = vec4(corner, 1.0, 1.0);
}
