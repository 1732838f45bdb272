// Open water, blended over the lit picture. It is the heightfield's patch with waves for heights,
// or with MESH the triangles of a world's water.
#include "frame.glsl"
#ifndef MESH
#include "patch.glsl"
#endif
#include "atmosphere.glsl"
#include "depth.glsl"
#include "shadow.glsl"

uniform float wave_height;

// The height of the swell, from -1 to 1, and its slope. It fades where vertices are too sparse.
vec3 swell(vec2 plan) {
  // Whole waves in 16384 m, so that they repeat as eye_on_ground does.
  const vec2 counts[] = vec2[](vec2(331, 190), vec2(212, -497), vec2(803, 95), vec2(-590, 1011));
  const float heights[] = float[](0.4, 0.3, 0.2, 0.1);
  vec3 sum = vec3(0);
  for (int i = 0; i < 4; ++i) {
    vec2 wave = counts[i] * (6.2831853 / 16384.0);
    float phase = dot(wave, plan + frame.eye_on_ground.xy) - sqrt(9.8 * length(wave)) * frame.seconds;
    sum += heights[i] * vec3(sin(phase), wave * cos(phase));
  }
  return sum * smoothstep(500.0, 100.0, length(plan));
}

#if defined(VERTEX) && defined(MESH)
layout(location = 0) in vec3 in_position;
uniform vec3 origin;
out vec3 position;

void main() {
  position = origin + in_position;
  gl_Position = frame.clip_from_position * vec4(position, 1);
}

#elif defined(VERTEX)
out vec3 position;

float vertex_height(ivec2 vertex, vec2 plan) { return wave_height * swell(plan).x; }

void main() {
  position = patch_vertex();
  gl_Position = frame.clip_from_position * vec4(position, 1);
}

#else
in vec3 position;
out vec4 colour;

vec2 ripples(vec2 uv, float size, vec2 velocity) {
  return texture(noise_map, (uv + velocity * frame.seconds) / vec2(size, 0.5 * size)).ba - 0.5;
}

layout(binding = 15) uniform sampler2D dry_picture;

vec2 screen_of(vec3 point) {
  vec4 clip = frame.clip_from_position * vec4(point, 1);
  return clamp(clip.xy / max(clip.w, 1e-3) * 0.5 + 0.5, 0.0, 0.9999);
}

// Follows a mirrored ray across the depth buffer to the shore that it meets. Alpha is 0 for none.
vec4 mirrored_shore(vec3 way) {
  vec2 pixels = vec2(textureSize(depth_buffer, 0));
  float own = length(position);
  vec2 bracket = vec2(0, 0);
  float along = 0.004 * own;
  vec2 found = vec2(-1);
  for (int i = 0; i < 24; ++i) {
    vec3 point = position + along * way;
    vec2 at = screen_of(point);
    vec3 seen = position_at(ivec2(at * pixels));
    bool hit = length(seen) < length(point) && length(seen) > 0.9 * own && seen.z > position.z;
    bracket = hit ? vec2(bracket.x, along) : vec2(along, bracket.y);
    found = hit ? at : found;
    along = bracket.y > 0.0 ? 0.5 * (bracket.x + bracket.y) : 1.55 * along;
  }
  return vec4(textureLod(dry_picture, found, 0.0).rgb, step(0.0, found.x) * smoothstep(1.0, 0.9, found.y));
}

void main() {
  vec2 uv = on_ground(position).xy;
  vec2 slope = wave_height * swell(position.xy).yz + 0.25 * ripples(uv, 8.0, vec2(0.3, 0.1)) +
               0.16 * ripples(uv, 64.0, vec2(-0.5, 0.9)) + 0.06 * ripples(uv, 1024.0, vec2(1, 2));
  float froth = texture(noise_map, uv / 32.0).a;
  vec3 bed = position_at(ivec2(gl_FragCoord.xy));
  if (dot(bed, bed) < dot(position, position)) discard;

  vec3 ray = normalize(position);
  vec3 normal = normalize(vec3(-slope, 1));
  float sunlit = sunlit_share(position, frame.up);
  vec3 light = ambient_light(frame.up) + frame.sun_light * max(sun_height(), 0.0) * sunlit;
  float depth = abs(position.z - bed.z);
  float murk = 1.0 - exp(-0.22 * depth - 0.01 * distance(position, bed));
  vec3 body = mix(vec3(0.02, 0.11, 0.10), vec3(0.004, 0.028, 0.055), 1.0 - exp(-0.07 * depth));
  float foam = smoothstep(0.45, 0.7, froth - 1.2 * depth + 0.2) * smoothstep(0.0, 0.05, depth);

  vec4 mirror = water_reflection(ray, normal, sunlit);
  float opacity = max(mix(murk, 1.0, mirror.a), 0.6 * foam);
  vec3 seen = mix(body * light * (1.0 - mirror.a) + mirror.rgb, 0.5 * light, foam);
  colour = vec4(to_display(through_haze(seen, position)), opacity * smoothstep(0.0, 0.1, depth));
  vec4 shore = mirrored_shore(reflect(ray, normalize(vec3(-0.25 * slope, 1))));
  vec3 tinted = to_display(through_haze(body * light, position));
  shore.rgb = sqrt(mix(tinted * tinted, shore.rgb * shore.rgb, saturate(2.4 * mirror.a)));
  colour.rgb = mix(colour.rgb, shore.rgb, 0.92 * shore.a * (1.0 - foam));
  colour.a = mix(colour.a, 1.0, shore.a * saturate(2.0 * mirror.a) * smoothstep(0.0, 0.1, depth));
  if (frame.wireframe != 0) colour = vec4(0, 0, 0, 1);
  if (frame.show == show_mask) colour = vec4(1);
}
#endif
