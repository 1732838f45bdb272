// Makes a detail normal map from the heights in a ground texture's alpha.
#include "screen.glsl"

#ifdef FRAGMENT
layout(binding = 1) uniform sampler2DArray colour_maps;
uniform int layer;
out vec4 texel;

float height_at(vec2 step) { return textureLod(colour_maps, vec3(screen + step, layer), 0.0).a; }

void main() {
  const float step = 1.0 / 256.0;
  vec2 slope = vec2(height_at(vec2(step, 0)) - height_at(vec2(-step, 0)),
                    height_at(vec2(0, step)) - height_at(vec2(0, -step)));
  texel = vec4(normalize(vec3(-3.5 * slope, 1)) * 0.5 + 0.5, 1);
}
#endif
