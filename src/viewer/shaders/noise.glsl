// Noise that repeats over the unit square, for generating textures.
vec3 hash(ivec2 cell, int seed) {
  uvec3 h = uvec3(cell, seed) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du) + 0x27d4eb2fu;
  uint mixed = h.x ^ (h.y + (h.y >> 13)) ^ h.z;
  mixed = (mixed ^ (mixed >> 16)) * 0x7feb352du;
  mixed = (mixed ^ (mixed >> 15)) * 0x846ca68bu;
  mixed ^= mixed >> 16;
  return vec3(uvec3(mixed, mixed >> 10, mixed >> 20) & 1023u) / 1023.0;
}

float corner_slope(vec2 p, vec2 corner, vec2 cells, int seed) {
  return dot(hash(ivec2(mod(corner + 0.5, cells)), seed).xy * 2.0 - 1.0, p - corner);
}

// From about -0.7 to 0.7.
float gradient_noise(vec2 uv, vec2 cells, int seed) {
  vec2 p = uv * cells, c = floor(p), f = p - c;
  vec2 t = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
  return mix(mix(corner_slope(p, c, cells, seed), corner_slope(p, c + vec2(1, 0), cells, seed), t.x),
             mix(corner_slope(p, c + vec2(0, 1), cells, seed), corner_slope(p, c + 1.0, cells, seed), t.x),
             t.y);
}

// A sum of octaves, each `gain` times the last (x), and the same with creases (y).
vec2 fractal(vec2 uv, vec2 cells, int octaves, float gain, int seed) {
  vec2 sum = vec2(0);
  float weight = 1.0, power = 0.0;
  for (int octave = 0; octave < octaves; ++octave) {
    float value = gradient_noise(uv + 0.37 * float(octave), cells, seed + octave);
    sum += weight * vec2(value, 0.4 - 2.0 * abs(value));
    power += weight * weight;
    weight *= gain;
    cells *= 2.0;
  }
  return sum * inversesqrt(power);
}

// The distances to the nearest and next nearest of some scattered points, and a number from 0 to 1
// for the nearest.
vec3 scattered_cells(vec2 uv, float cells, int seed) {
  vec2 p = uv * cells;
  vec3 best = vec3(9, 9, 0);
  for (int i = 0; i < 9; ++i) {
    vec2 cell = floor(p) + vec2(i % 3 - 1, i / 3 - 1);
    vec3 random = hash(ivec2(mod(cell + 0.5, cells)), seed);
    float away = distance(p, cell + random.xy);
    best = away < best.x ? vec3(away, best.x, random.z) : vec3(best.x, min(best.y, away), best.z);
  }
  return best;
}
