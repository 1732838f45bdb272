// One triangle over the whole viewport.
#ifdef VERTEX
out vec2 screen;
void main() {
  screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  gl_Position = vec4(screen * 2.0 - 1.0, 0.5, 1.0);
}
#else
in vec2 screen;  // From 0 to 1.
#endif
