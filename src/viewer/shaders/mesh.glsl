// A mesh tile, in either frame. With MATERIALS it has them; without, its shape colours it.
#include "ground.glsl"

#ifdef VERTEX
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in float in_height;
layout(location = 3) in int in_material;
uniform vec3 origin;
out vec3 position;
out vec3 stored_normal;
out float height;
flat out int material;

void main() {
  position = origin + in_position;
  stored_normal = in_normal;
  height = in_height;
  material = in_material;
  gl_Position = frame.clip_from_position * vec4(position, 1);
}

#elif defined(DEPTH_ONLY)
void main() {}

#else
in vec3 position;
in vec3 stored_normal;
in float height;
flat in int material;
uniform int level;

void main() {
  vec3 normal = normalize(stored_normal);
#ifdef MATERIALS
  // A vertex at the foot of a wall has one normal, which suits neither the wall nor the ground.
  vec3 face = normalize(cross(dFdx(position), dFdy(position)));
  normal = normalize(mix(face, normal, smoothstep(0.88, 0.96, dot(face, normal))));
#endif
  float footprint = footprint_at(position, normal);
  Variation noise = variation_at(position, footprint);
#ifdef MATERIALS
  Blend blend = Blend(ivec3(material), vec3(1, 0, 0));
#else
  vec3 up = normalize(frame.up + position * frame.curvature);
  Blend blend = blend_by_shape(height, dot(normal, up), noise);
#endif
  write_ground(position, normal, blend, noise, footprint);
  if (frame.show == show_levels || frame.wireframe != 0) out_albedo = vec4(sqrt(debug_colour(level)), 0);
}
#endif
