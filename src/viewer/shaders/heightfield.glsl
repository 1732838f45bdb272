// A heightfield's patches. They only need to leave their depth, which heightfield_surface.glsl
// then textures; the colour here is for level colours and the wireframe.
#include "patch.glsl"
#include "surface.glsl"

#ifdef VERTEX
layout(binding = 3) uniform sampler2DArray height_tiles;
out vec3 position;
flat out int lod;

float vertex_height(ivec2 vertex, vec2 plan) {
  // Beside a larger terrain, a patch may be wider than its tile.
  ivec2 texel = min(in_texels.xy + vertex * in_texels.z, 256);
  return texelFetch(height_tiles, ivec3(texel, in_texels.w), 0).r;
}

void main() {
  position = patch_vertex();
  lod = in_patch.z;
  // Clipping leaves nothing of a triangle that has a hole at a corner.
  bool hole = isnan(position.z);
  gl_ClipDistance[0] = hole ? -1e9 : 1e-9;
  if (hole) position.z = 0.0;
  gl_Position = frame.clip_from_position * vec4(position, 1);
}

#elif defined(DEPTH_ONLY)
void main() {}

#else
flat in int lod;

void main() { write_surface(debug_colour(lod), frame.up, 0.0, 0.0); }
#endif
