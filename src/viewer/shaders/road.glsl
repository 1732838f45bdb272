// One straight piece of a draped line, painted over the ground in the surface buffer.
#include "frame.glsl"
#include "surface.glsl"

#ifdef VERTEX
layout(location = 0) in vec4 in_start;   // From the chunk's origin; half the width.
layout(location = 1) in vec3 in_end;
layout(location = 2) in vec4 in_colour;  // Alpha is water.
uniform vec3 origin;
out vec3 position;
out vec2 across;  // In half widths of the road; the share of the ribbon that is road.
flat out vec4 paint;

void main() {
  vec3 along = normalize(in_end - in_start.xyz);
  vec3 side = normalize(cross(along, frame.up) + 1e-6);
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
  vec3 centre = origin + (corner.y < 0.0 ? in_start.xyz : in_end);
  // A road thinner than a pixel is drawn wider and fainter, so that it does not break up.
  float half_width = max(in_start.w, 0.7 * frame.pixel_angle * length(centre));
  position = centre + corner.x * half_width * side + 0.4 * corner.y * in_start.w * along;
  across = vec2(corner.x, in_start.w / half_width);
  paint = in_colour;
  // The road lies on the finest ground and a coarser one is drawn. Sliding towards the eye wins
  // the depth test and moves nothing on the screen.
  float nearer = max(0.97 - 3.0 * in_start.w / length(position), 0.5);
  gl_Position = frame.clip_from_position * vec4(position * nearer, 1);
}

#else
in vec3 position;
in vec2 across;
flat in vec4 paint;

void main() {
  float grain = texture(noise_map, on_ground(position).xy / 8.0).b;
  float verge = smoothstep(0.72, 0.85, abs(across.x)) * step(0.99, across.y) * (1.0 - paint.a);
  vec3 albedo = mix(paint.rgb * paint.rgb, vec3(0.26, 0.23, 0.18), verge) * (0.8 + 0.4 * grain);
  write_surface(albedo, frame.up, 0.0, 0.0);
  out_albedo.a = out_normal.a = sqrt(across.y) * smoothstep(1.0, 0.85, abs(across.x));
}
#endif
