// Positions from the depth buffer, which holds near_plane / distance along the view: 0 is the sky.
#include "frame.glsl"

layout(binding = 11) uniform sampler2D depth_buffer;

vec3 ray_through(vec2 screen) {
  return frame.ray_forward + (2.0 * screen.x - 1.0) * frame.ray_right +
         (2.0 * screen.y - 1.0) * frame.ray_up;
}

vec3 position_at(ivec2 pixel) {
  vec2 screen = (vec2(pixel) + 0.5) / vec2(textureSize(depth_buffer, 0));
  return ray_through(screen) * frame.near_plane / max(texelFetch(depth_buffer, pixel, 0).r, 1e-12);
}
