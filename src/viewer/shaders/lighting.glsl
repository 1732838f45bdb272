// Lights the surface buffer, and draws the sky where it is empty.
#include "screen.glsl"
#include "atmosphere.glsl"
#include "depth.glsl"
#include "shadow.glsl"

#ifdef FRAGMENT
layout(binding = 9) uniform sampler2D albedo_buffer;
layout(binding = 10) uniform sampler2D normal_buffer;
out vec4 colour;

// How much of the sky the pixels nearby leave open. The radius is fixed on the screen, so it finds
// the foot of a wall close by and the depth of a valley far away.
float open_sky(ivec2 pixel, vec3 position, vec3 normal) {
#ifdef SHADOWS
  const int taps = 12;
  const float radius = 0.07;
  ivec2 size = textureSize(depth_buffer, 0);
  float reach = 2.5 * radius * length(position);
  float turn = fract(52.98292 * fract(dot(vec2(pixel), vec2(0.0671106, 0.0058372))));
  float hidden = 0.0;
  for (int i = 0; i < taps; ++i) {
    float angle = 2.39996 * float(i) + 6.28319 * turn;
    float along = square((float(i) + 0.5 + turn) / float(taps));
    vec2 step = vec2(cos(angle), sin(angle)) * (1.5 + along * radius / frame.pixel_angle);
    vec3 to_tap = position_at(clamp(pixel + ivec2(step), ivec2(0), size - 1)) - position;
    float away = length(to_tap) + 1e-4;
    hidden += saturate(dot(to_tap, normal) / away - 0.12) * saturate(1.5 - away / reach);
  }
  return max(1.0 - 2.0 * hidden / float(taps), 0.2);
#else
  return 1.0;
#endif
}

vec3 lit_surface(ivec2 pixel, vec3 position, vec4 stored, vec4 facing) {
  vec3 albedo = stored.rgb * stored.rgb;
  vec3 normal = normalize(facing.xyz * 2.0 - 1.0);

  // Leaves pass light on, so it wraps round a crown.
  float wrap = 0.45 * facing.a;
  float direct = saturate((dot(normal, frame.sun) + wrap) / (1.0 + wrap));
  float sunlit = mix(sunlit_share(position, normal), 1.0, 0.12 * facing.a);
  float open = open_sky(pixel, position, normal);
  vec3 light = albedo * (frame.sun_light * direct * sunlit * mix(open, 1.0, 0.7) +
                         ambient_light(normal) * (open + 0.45 * facing.a));

  if (stored.a > 0.0) {
    vec4 mirror = water_reflection(normalize(position), normal, sunlit) * stored.a;
    light = light * (1.0 - mirror.a) + mirror.rgb;
  }
  return through_haze(light, position);
}

// A sheet of cloud that stays the same height above the eye.
vec3 clouded_sky(vec3 ray) {
  vec3 along = mat3(frame.ground_from_world) * ray;
  float rise = max(dot(ray, frame.up), 0.0);
  vec2 uv = along.xy / (rise + 0.12) * 0.085 + frame.seconds * vec2(0.0004, 0.0001);
  vec2 sunward = (mat3(frame.ground_from_world) * frame.sun).xy * 0.012;
  float fine = textureLod(noise_map, uv * 4.3, 0.0).b - 0.5;
  float cover = textureLod(noise_map, uv, 0.0).r + 0.22 * fine;
  float cover_sunward = textureLod(noise_map, uv + sunward, 0.0).r + 0.1 * fine;
  float lit = saturate(0.75 + 3.0 * (cover - cover_sunward) - 1.2 * max(cover - 0.62, 0.0));
  vec3 cloud = vec3(0.5, 0.62, 0.82) * frame.daylight + 0.45 * lit * frame.sun_light;

  vec3 disc = 8.0 * frame.sun_light * smoothstep(0.99993, 0.99997, dot(ray, frame.sun));
  float opacity = smoothstep(0.5, 0.8, cover) * smoothstep(0.01, 0.16, rise) *
                  smoothstep(14000.0, 8000.0, frame.eye_height);
  return mix(sky_colour(ray) + disc, cloud, opacity);
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 ray = ray_through(screen);
  float depth = texelFetch(depth_buffer, pixel, 0).r;
  vec3 light, unlit = vec3(0);
  if (depth == 0.0) {
    light = clouded_sky(normalize(ray));
  } else {
    vec4 stored = texelFetch(albedo_buffer, pixel, 0);
    vec4 facing = texelFetch(normal_buffer, pixel, 0);
    light = lit_surface(pixel, ray * (frame.near_plane / depth), stored, facing);
    unlit = frame.show == show_albedo ? stored.rgb : frame.show == show_normals ? facing.rgb : vec3(1);
  }
  // Dither hides the steps of eight bits in the sky.
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  colour = vec4(frame.show >= show_albedo ? unlit : to_display(light) + dither / 255.0, 1);
}
#endif
