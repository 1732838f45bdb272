// Scattered things: a model close by, and with IMPOSTOR a picture of it that faces the viewer.
// With PORTRAIT it draws the model into that picture.
#include "frame.glsl"
#include "surface.glsl"

uniform vec3 colour;

#ifdef VERTEX
layout(location = 0) in vec4 in_foot;  // From `origin`; the height.
layout(location = 1) in vec2 in_turn_rank;  // Rank runs from 0 to 1, and thinning drops the last.
uniform vec3 origin;
out vec3 uv;
out vec3 tint;

vec3 own_colour() {
  vec2 random = fract(in_turn_rank.x * vec2(17.3, 41.7)) - 0.5;
  float stand = textureLod(noise_map, on_ground(origin + in_foot.xyz).xy / 2048.0, 0.0).b - 0.5;
  return 0.6 * colour * vec3(1.2, 1, 0.95) * (1.0 + 0.5 * random.x + 0.6 * stand) *
         (1.0 + (0.6 * random.y + stand) * vec3(0.8, 0.2, -0.1));
}
#else
in vec3 uv;
in vec3 tint;
#endif

#if defined(IMPOSTOR) && defined(VERTEX)
uniform vec4 viewer;         // The way to a parallel light, with w 1; or zero for the eye.
uniform vec3 lod_eye;
uniform vec2 distances;      // Models end at the first, and thinning starts at the second.
uniform int first_portrait;  // Of three, from 0, 35 and 70 degrees above.
uniform float radius;        // Of a portrait, for a height of 1.
flat out mat3 basis;

void main() {
  float away = distance(origin + in_foot.xyz, lod_eye);
  float kept = square(distances.y / away);
  // Survivors swell a little, so that a thinned wood still covers its ground.
  float size = in_foot.w * clamp(pow(kept, -0.2), 1.0, 1.6) * step(distances.x, away) *
               saturate(6.0 * (1.0 - max(in_turn_rank.y, 0.06) / kept));
  // Far ridges are drawn lower than they are, and would leave their trees in the air.
  vec3 centre = origin + in_foot.xyz + vec3(0, 0, max(0.5 * size - 0.001 * away, 0.1 * size));
  vec3 back = viewer.w > 0.0 ? viewer.xyz : normalize(-centre);
  vec3 right = normalize(vec3(-back.y, back.x + 1e-6, 0));
  basis = mat3(right, cross(back, right), back);

  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  float portrait = clamp(round(degrees(asin(back.z)) / 35.0), 0.0, 2.0);
  uv = vec3(corner, float(first_portrait) + portrait);
  tint = own_colour();
  // Pushed back from the light, a card does not shadow the one that the eye sees of itself.
  vec3 offset = basis * vec3((corner * 2.0 - 1.0) * radius, -0.15 * viewer.w);
  gl_Position = frame.clip_from_position * vec4(centre + offset * size, 1);
}

#elif defined(IMPOSTOR)
layout(binding = 2) uniform sampler2DArray portraits;
flat in mat3 basis;

void main() {
  vec4 texel = texture(portraits, uv);
  if (texel.a < 0.36) discard;
#ifndef DEPTH_ONLY
  texel.rgb /= texel.a;  // Mipmaps have averaged it with an empty background.
  vec2 tilt = texel.gb * 2.0 - 1.0;
  vec3 normal = basis * vec3(tilt, 0.7 * sqrt(max(1.0 - dot(tilt, tilt), 0.05)));
  write_surface(tint * 4.0 * square(texel.r), normalize(normal), 0.0, 1.0);
#endif
}

#elif defined(VERTEX)
layout(location = 2) in vec3 in_position;
layout(location = 3) in vec4 in_normal_shade;
layout(location = 4) in vec3 in_uv_part;
uniform mat4 portrait_from_model;
out vec3 normal;

void main() {
  const float bark = 3.0, stone = 4.0;
  uv = in_uv_part;
#ifdef PORTRAIT
  tint = vec3(in_normal_shade.w);
  normal = mat3(portrait_from_model) * in_normal_shade.xyz;
  gl_Position = portrait_from_model * vec4(in_position, 1);
  gl_Position.z = 0.5 + 0.25 * gl_Position.z;
#else
  float c = cos(in_turn_rank.x), s = sin(in_turn_rank.x);
  mat3 turn = mat3(c, s, 0, -s, c, 0, 0, 0, 1);
  vec3 bent = turn * in_position;
  bent.x += 0.012 * square(bent.z) * sin(1.3 * frame.seconds + 9.0 * in_turn_rank.x) * float(uv.z != stone);
  tint = (uv.z == bark ? vec3(0.11, 0.075, 0.05) : own_colour()) * in_normal_shade.w;
  normal = turn * in_normal_shade.xyz;
  gl_Position = frame.clip_from_position * vec4(origin + in_foot.xyz + bent * in_foot.w, 1);
#endif
}

#else
layout(binding = 1) uniform sampler2DArray cards;
in vec3 normal;

void main() {
  vec4 texel = texture(cards, uv);
  if (texel.a < 0.4) discard;
#if defined(PORTRAIT)
  out_albedo = vec4(sqrt(tint.r) * texel.r, normalize(normal).xy * 0.5 + 0.5, 1);
#elif !defined(DEPTH_ONLY)
  write_surface(tint * 4.0 * square(texel.r), normalize(normal), 0.0, float(uv.z < 2.5));
#endif
}
#endif
