// The surface buffer: what is at each pixel, before lighting.
#include "frame.glsl"

#ifdef FRAGMENT
layout(location = 0) out vec4 out_albedo;  // The square root of the colour; how much is water.
layout(location = 1) out vec4 out_normal;  // The normal from 0 to 1; whether it is foliage.

void write_surface(vec3 albedo, vec3 normal, float water, float foliage) {
  out_albedo = vec4(sqrt(albedo), water);
  out_normal = vec4(normal * 0.5 + 0.5, foliage);
}

vec3 debug_colour(int level) {
  if (frame.wireframe != 0) return vec3(0.004);
  return 0.22 + 0.2 * cos(2.2 * float(level) + vec3(0.0, 2.1, 4.2));
}
#endif
