// Textures a heightfield from its depth alone: once for each pixel, however small the triangles.
// PLANES is the number of splatmap textures, of four layers each.
#include "screen.glsl"
#include "depth.glsl"
#include "ground.glsl"

#ifdef FRAGMENT
// See draw/surface_maps.h. The map's level follows the distance alone, never the patch.
layout(binding = 4) uniform sampler2DArray normal_tiles;
layout(binding = 5) uniform sampler2DArray splat_tiles[max(PLANES, 1)];
layout(binding = 13) uniform isampler2D tile_table;
uniform int finest_level;
uniform int window_tiles;
uniform float finest_reach;
uniform vec4 root_from_position;  // A scale and an offset that take the root tile to 0..1.
uniform vec2 root_used;           // How much of the root the terrain covers.
uniform float eye_level;          // The eye's height.

// Where a level has this point, or else where the nearest loaded ancestor has it.
vec3 find_texel(vec2 in_root, int level) {
  ivec2 tile = ivec2(mod(floor(in_root * float(1 << level)) + 0.5, float(window_tiles)));
  ivec4 entry = texelFetch(tile_table, tile + ivec2(0, level * window_tiles), 0);
  vec2 in_tile = in_root * float(1 << entry.z) - vec2(entry.xy);
  return vec3((in_tile * 256.0 + 0.5) / 257.0, entry.w);
}

#ifdef BLEND_MAP
layout(binding = 14) uniform sampler2D blend_map;
#endif

// Raggedness turns the smooth ramp between two samples into a natural edge.
vec4 ragged(vec4 weights, vec4 noise) {
  weights *= max(1.0 + 1.5 * noise, 0.1);
  return weights * weights;
}

void main() {
  vec3 position = position_at(ivec2(gl_FragCoord.xy));
  vec2 in_root = position.xy * root_from_position.xy + root_from_position.zw;
  in_root = clamp(in_root, vec2(0), root_used * 0.999999);
  float coarseness = clamp(log2(length(position) / finest_reach) + 1.0, 0.0, float(finest_level));
  int level = finest_level - int(coarseness);
  float fade = smoothstep(0.7, 1.0, fract(coarseness));

  vec3 normal = vec3(0);
  vec4 splat[max(PLANES, 1)];
  for (int i = 0; i < PLANES; ++i) splat[i] = vec4(0);
  float share = 1.0 - fade;
  int last_level = level - int(fade > 0.0);
  do {
    vec3 at = find_texel(in_root, level);
    normal += share * textureLod(normal_tiles, at, 0.0).xyz;
    for (int i = 0; i < PLANES; ++i) splat[i] += share * textureLod(splat_tiles[i], at, 0.0);
    share = fade;
  } while (--level >= last_level);
  normal = normalize(normal);

  float footprint = footprint_at(position, normal);
  Variation noise = variation_at(position, footprint);
  Blend blend = Blend(ivec3(0), vec3(0));
#if defined(BLEND_MAP)
  float texels = footprint * root_from_position.x / root_used.x * float(textureSize(blend_map, 0).x);
  vec3 painted = textureLod(blend_map, in_root / root_used, log2(texels)).rgb;
  offer_four(blend, 0, vec4(painted, max(1.0 - painted.r - painted.g - painted.b, 0.0)));
#elif PLANES > 0
  for (int i = 0; i < PLANES; ++i) {
    offer_four(blend, 4 * i, ragged(splat[i], i % 2 == 0 ? noise.fine : -noise.fine));
  }
#else
  blend = blend_by_shape(eye_level + position.z, normal.z, noise);
#endif
  write_ground(position, normal, blend, noise, footprint);
}
#endif
