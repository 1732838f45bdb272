// Generates the picture on a plant's cards: brightness in red, and coverage in alpha.
#include "screen.glsl"
#include "noise.glsl"

#ifdef FRAGMENT
uniform int part;  // PlantPart in draw/plant_models.h.
out vec4 texel;

// A bough that points up the card, with twigs swept forward.
vec2 needles() {
  float side = abs(screen.x - 0.5) * 2.0;
  float along = screen.y - 0.3 * side;
  vec3 twig = hash(ivec2(floor(along * 11.0), screen.x > 0.5), 1);
  float outline = (0.65 + 0.35 * twig.x) * sqrt(max(1.0 - screen.y, 0.0)) * min(screen.y * 4.0 + 0.4, 1.0);
  float fringe = gradient_noise(screen, vec2(40), 2);
  float off_twig = abs(fract(along * 11.0) - 0.5) + 0.5 * fringe;
  float cover = step(side, outline) * step(off_twig, 0.52 - 0.3 * side / max(outline, 0.01));
  return vec2(0.36 + 0.2 * side + 0.15 * twig.y + 0.3 * fringe, cover);
}

vec2 leaves() {
  vec3 leaf = scattered_cells(screen, 13.0, 5);
  float from_centre = 2.0 * distance(screen, vec2(0.5)) + 0.5 * gradient_noise(screen, vec2(4), 7);
  float cover = step(leaf.x, 0.55) * step(0.05, leaf.y - leaf.x) * step(from_centre, 0.55 + 0.4 * leaf.z);
  return vec2(0.36 + 0.34 * fract(leaf.z * 7.0) - 0.15 * leaf.x, cover);
}

vec2 blades() {
  float fanned = (screen.x - 0.5) / (0.45 + 0.55 * screen.y) * 17.0;
  vec3 blade = hash(ivec2(floor(fanned) + 64.0, 0), 9);
  float left = 1.0 - screen.y / (0.45 + 0.55 * blade.x);
  float cover = step(abs(fract(fanned) - 0.5), 0.5 * sqrt(max(left, 0.0)) - 0.01) * step(abs(fanned), 8.0);
  return vec2(0.3 + 0.35 * screen.y + 0.15 * blade.y, cover);
}

void main() {
  vec2 solid = vec2(0.5 + 0.35 * fractal(screen, part == 3 ? vec2(12, 2) : vec2(5), 4, 0.8, 3).x, 1);
  vec2 made = part == 0 ? needles() : part == 1 ? leaves() : part == 2 ? blades() : solid;
  texel = vec4(made.x, 0, 0, made.y);
}
#endif
