#version 330

uniform vec2 size;

in vec2 position;  // In pixels.
in vec3 outer_probe;
in vec3 inner_probe;
in vec4 mark;
in vec2 seam;  // The point's number in its stroke, and the texture's jump on the way to it.

out vec3 outer;
out vec3 inner;
out vec4 stroke;
out float place;
flat out vec2 ending;

void main() {
    outer = outer_probe;
    inner = inner_probe;
    stroke = mark;
    place = seam.x;
    ending = seam;
    gl_Position = vec4(2.0 * position / size - 1.0, 0.0, 1.0);
}
