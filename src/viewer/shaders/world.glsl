// Roads, bridges, tunnels and buildings. Their markings and windows follow their own UVs.
#include "frame.glsl"
#include "surface.glsl"

uniform int pattern;
const int asphalt = 1, marked = 2, sleepers = 3, windows = 4, tiles = 5, lit = 6;

#ifdef VERTEX
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
uniform vec3 origin;
out vec3 position;
out vec3 stored_normal;
out vec2 uv;

void main() {
  position = origin + in_position;
  stored_normal = in_normal;
  uv = in_uv;
  float nearer = 1.0;
#ifndef DEPTH_ONLY
  // A road lies just over the finest ground, and far off a coarser one is drawn. Sliding towards
  // the eye wins the depth test and moves nothing on the screen.
  if (pattern >= asphalt && pattern <= sleepers) nearer -= 0.006 * smoothstep(150.0, 600.0, length(position));
#endif
  gl_Position = frame.clip_from_position * vec4(position * nearer, 1);
}

#elif defined(DEPTH_ONLY)
void main() {}

#else
in vec3 position;
in vec3 stored_normal;
in vec2 uv;
uniform vec3 colour;

// How much of the pixel lies within `half_width` of a whole number.
float stripes(float at, float half_width) {
  float blur = max(fwidth(at), 1e-4);
  vec2 ends = at + half_width + vec2(-0.5, 0.5) * blur;
  vec2 covered = floor(ends) * 2.0 * half_width + min(fract(ends), 2.0 * half_width);
  return (covered.y - covered.x) / blur;
}

vec3 facade() {
  vec2 place = on_ground(position).xy;
  vec3 tint = textureLod(noise_map, place / 256.0, 0.0).rgb - 0.5;
  vec3 plaster = colour * (1.0 + tint.r * vec3(0.15, -0.05, -0.5) + 0.9 * tint.g);
  float pane = stripes(uv.x / 2.8 - 0.6, 0.2) * stripes(uv.y - 0.55, 0.22) * step(0.0, uv.y);
  return mix(plaster * mix(0.6, 1.0, step(0.12, uv.y)), vec3(0.02, 0.028, 0.04), pane);
}

void main() {
  vec3 normal = normalize(gl_FrontFacing ? stored_normal : -stored_normal);
  vec3 place = on_ground(position);
  vec2 plane = abs(normal.z) > 0.5 ? place.xy : vec2(place.x + place.y, place.z);
  float grain = texture(noise_map, plane / 2.0).b + texture(noise_map, plane / 32.0).r;
  vec3 albedo = colour;
  if (pattern == marked) {
    float edges = stripes(uv.x - 0.045, 0.009) + stripes(uv.x + 0.045, 0.009);
    float dashes = stripes(uv.x - 0.5, 0.009) * stripes(uv.y / 12.0, 0.19);
    albedo = mix(albedo, vec3(0.6), saturate(edges + dashes));
  } else if (pattern == sleepers) {
    albedo = mix(albedo, vec3(0.05, 0.035, 0.025), stripes(uv.y / 0.6, 0.2) * stripes(uv.x - 0.5, 0.26));
  } else if (pattern == windows) {
    albedo = facade();
  } else if (pattern == tiles) {
    albedo *= 1.0 - 0.3 * stripes(place.z * 4.0, 0.12);
  } else if (pattern == lit) {
    albedo *= 1.0 - 0.5 * stripes(uv.y / 8.0, 0.01);
  }
  if (frame.wireframe != 0) albedo = debug_colour(0);
  write_surface(albedo * (0.65 + 0.35 * grain), normal, 0.0, 0.0);
}
#endif
