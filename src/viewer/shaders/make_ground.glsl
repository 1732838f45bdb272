// Generates one ground texture: a pattern around mid grey that a layer's colour multiplies, with
// its height in alpha.
#include "screen.glsl"
#include "noise.glsl"

#ifdef FRAGMENT
uniform int pattern;  // Pattern in draw/ground_looks.h.
out vec4 texel;

struct Recipe {
  vec2 cells;       // Of the fractal's first octave.
  float roughness;  // How much each octave keeps of the last.
  float creases;
  float stone_count;
  float stones;     // How much of the height is round stones or tree crowns,
  float cracks;     // and how much is the gaps between them.
  vec2 courses;     // Bricks across and up the texture.
  float contrast;
  vec3 mottle;      // The shift of hue in patches.
};

const Recipe recipes[] = Recipe[](
    Recipe(vec2(8), 0.95, 0.0, 1.0, 0.0, 0.0, vec2(0), 0.12, vec3(0.02)),               // plain
    Recipe(vec2(8), 1.05, 0.0, 40.0, 0.15, 0.0, vec2(0), 0.55, vec3(0.42, 0.14, 0.05)), // grass
    Recipe(vec2(6), 0.9, 0.0, 56.0, 0.8, 0.0, vec2(0), 0.95, vec3(0.55, 0.22, 0.0)),   // canopy
    Recipe(vec2(4, 7), 0.88, 1.0, 9.0, 0.25, 0.2, vec2(0), 0.8, vec3(0.1, 0.05, -0.03)), // rock
    Recipe(vec2(6), 0.85, 0.0, 30.0, 0.5, 0.25, vec2(0), 0.5, vec3(0.14, 0.07, -0.03)), // gravel
    Recipe(vec2(3, 7), 0.55, 0.4, 1.0, 0.0, 0.0, vec2(0), 0.1, vec3(0.03, 0.02, 0.0)),  // drifts
    Recipe(vec2(6), 0.85, 0.2, 36.0, 0.15, 0.0, vec2(0), 0.45, vec3(0.15, 0.1, 0.0)),   // soil
    Recipe(vec2(8), 1.1, 0.0, 1.0, 0.0, 0.0, vec2(0), 0.35, vec3(0.15, 0.05, 0.0)),     // stubble
    Recipe(vec2(6), 0.9, 0.0, 1.0, 0.0, 0.0, vec2(12, 32), 0.45, vec3(0.3, 0.15, 0.05)), // bricks
    Recipe(vec2(6), 1.1, 0.0, 1.0, 0.0, 0.0, vec2(0), 0.25, vec3(0.03)));               // asphalt

float courses_height(vec2 courses) {
  vec2 p = screen * courses;
  p.x += 0.5 * floor(p.y);
  vec2 inside = 0.5 - abs(fract(p) - 0.5);
  float brick = smoothstep(0.0, 0.14, min(inside.x * 2.0, inside.y)) - 0.85 +
                0.6 * (hash(ivec2(mod(p, max(courses, 1.0))), 3).x - 0.5);
  return courses.x > 0.0 ? brick : 0.0;
}

void main() {
  Recipe recipe = recipes[pattern];
  vec2 patches = fractal(screen, vec2(4), 3, 0.7, 20 + pattern);
  vec2 warped = screen + 0.035 * patches;
  vec2 base = fractal(warped, recipe.cells, 6, recipe.roughness, pattern);
  vec3 cell = scattered_cells(warped, recipe.stone_count, pattern);

  float height = mix(base.x, base.y, recipe.creases) * (1.0 - 0.6 * recipe.stones) +
                 recipe.stones * (0.35 - 1.5 * cell.x * cell.x + 0.4 * (cell.z - 0.5)) +
                 recipe.cracks * (smoothstep(0.0, 0.15, cell.y - cell.x) - 0.8) +
                 0.7 * courses_height(recipe.courses);
  vec3 hue = recipe.mottle * (patches.x + recipe.stones * (cell.z - 0.5) + 0.7 * base.x);
  vec3 shade = max(1.0 + recipe.contrast * 1.4 * height, 0.15) * (1.0 + hue);
  texel = vec4(sqrt(max(shade, 0.0) * 0.25), 0.5 + 0.6 * height);
}
#endif
