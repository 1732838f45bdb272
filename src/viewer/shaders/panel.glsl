// Dear ImGui's triangles.
#ifdef VERTEX
layout(location = 0) in vec2 in_position;
layout(location = 1) in vec2 in_uv;
layout(location = 2) in vec4 in_colour;
uniform vec2 display_size;
out vec2 uv;
out vec4 tint;

void main() {
  uv = in_uv;
  tint = in_colour;
  gl_Position = vec4((in_position / display_size * 2.0 - 1.0) * vec2(1, -1), 0.5, 1);
}
#else
layout(binding = 1) uniform sampler2D font;
in vec2 uv;
in vec4 tint;
out vec4 colour;

void main() { colour = tint * texture(font, uv); }
#endif
