// Places a vertex of the shared patch, by the formula in talus/runtime/patches.h.
#include "frame.glsl"

#ifdef VERTEX
layout(location = 0) in ivec4 in_patch;   // Its first sample, its lod and its coarser edges.
layout(location = 1) in ivec4 in_texels;  // Its first texel, the step between them, and the tile.
layout(location = 2) in vec2 in_band;     // Where its morph starts, and the morph for each metre.

uniform int patch_quads;
uniform ivec2 grid_quads;
uniform vec2 spacing;
// A sample near the eye, and the position of height zero there. Whole samples are subtracted as
// integers, so every patch that has a vertex computes the same bits for it, at any distance from
// the origin.
uniform ivec2 near_sample;
uniform vec3 near_position;
uniform vec3 lod_eye;  // The eye that selected the patches: zero unless culling is frozen.

// The including file supplies this. NaN is a hole.
float vertex_height(ivec2 vertex, vec2 plan);

vec3 unmorphed(ivec2 vertex) {
  ivec2 at = min(in_patch.xy + (vertex << in_patch.z), grid_quads);
  precise vec2 plan = vec2(at - near_sample) * spacing + near_position.xy;
  precise float height = vertex_height(vertex, plan) + near_position.z;
  return vec3(plan, height);
}

vec3 patch_vertex() {
  ivec2 vertex = ivec2(gl_VertexID % (patch_quads + 1), gl_VertexID / (patch_quads + 1));
  vec3 own = unmorphed(vertex);
  vec3 target = unmorphed(vertex & ~1);
  int on_edges = int(vertex.x == 0) | int(vertex.y == 0) << 1 |
                 int(vertex.x == patch_quads) << 2 | int(vertex.y == patch_quads) << 3;
  float k = saturate((distance(lod_eye, own) - in_band.x) * in_band.y);
  if ((on_edges & in_patch.w) != 0) k = 1.0;
  if ((vertex & 1) == ivec2(0) || isnan(own.z) || isnan(target.z)) return own;
  precise vec3 morphed = own * (1.0 - k) + target * k;
  return morphed;
}
#endif
