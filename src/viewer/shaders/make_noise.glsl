// Fills noise_map.
#include "screen.glsl"
#include "noise.glsl"

#ifdef FRAGMENT
out vec4 noise;
void main() {
  for (int i = 0; i < 4; ++i) {
    noise[i] = 0.5 + 0.9 * fractal(screen, vec2(i < 2 ? 4 : 8), 5, 0.6, 10 * i).x;
  }
}
#endif
