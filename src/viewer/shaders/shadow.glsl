// Looks up the sun's cascaded shadow maps.
#include "frame.glsl"

layout(binding = 12) uniform sampler2DArrayShadow shadow_maps;

// From 0 in shadow to 1 in the sun.
float sunlit_share(vec3 position, vec3 normal) {
#ifdef SHADOWS
  int cascade = int(dot(step(frame.shadow_reach, vec4(length(position))), vec4(1)));
  if (cascade > 3) return 1.0;
  // A surface must not shadow itself, however coarse the texels are.
  vec3 lifted = position + (1.3 * normal + 1.2 * frame.sun) * frame.shadow_texel[cascade];
  vec3 at = (frame.shadow_from_position[cascade] * vec4(lifted, 1)).xyz;
  vec2 texel = 1.0 / vec2(textureSize(shadow_maps, 0).xy);
  float sum = 0.0;
  for (int i = 0; i < 4; ++i) {
    vec2 offset = (vec2(i & 1, i >> 1) - 0.5) * texel;
    sum += texture(shadow_maps, vec4(at.xy * 0.5 + 0.5 + offset, cascade, at.z));
  }
  return sum / 4.0;
#else
  return 1.0;
#endif
}
