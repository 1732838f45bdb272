// Sun, sky and haze, in linear light, and the way from there to the screen.
#include "frame.glsl"

const float haze_scale_height = 3500.0;

float sun_height() { return dot(frame.sun, frame.up); }

vec3 horizon_colour(vec3 ray) {
  float sunward = square(square(0.5 + 0.5 * dot(ray, frame.sun)));
  return vec3(0.62, 0.82, 1.12) * frame.daylight + 0.13 * sunward * frame.sun_light;
}

vec3 sky_colour(vec3 ray) {
  float rise = max(dot(ray, frame.up), 0.0);
  vec3 zenith = vec3(0.07, 0.24, 0.72) * frame.daylight;
  float glow = 0.006 / (1.03 - dot(ray, frame.sun));
  vec3 sky = mix(zenith, horizon_colour(ray), exp(-5.5 * rise));
  sky += glow * smoothstep(0.0, 0.1, rise) * frame.sun_light;
  return sky * exp(-max(frame.eye_height - 12000.0, 0.0) / 40000.0);
}

// The light that reaches a surface from the sky, and from sunlit ground.
vec3 ambient_light(vec3 normal) {
  vec3 bounce = vec3(0.055, 0.055, 0.035) * frame.sun_light * max(sun_height(), 0.0);
  return mix(bounce, vec3(0.34, 0.50, 0.72) * frame.daylight, 0.5 + 0.5 * dot(normal, frame.up));
}

// Haze thins exponentially with height, so its sum along a ray has a closed form.
vec3 through_haze(vec3 colour, vec3 position) {
  float away = length(position);
  float rise = dot(position, frame.up);
  rise += 0.5 * frame.curvature * (away * away - rise * rise);
  vec2 heights = max(vec2(frame.eye_height, frame.eye_height + rise), 0.0) / haze_scale_height;
  float span = abs(heights.y - heights.x) + 1e-3;
  float mean_density = exp(-min(heights.x, heights.y)) * (1.0 - exp(-span)) / span;
  vec3 clear = exp(-frame.haze * away * mean_density * vec3(0.72, 0.95, 1.35));
  return mix(horizon_colour(position / away), colour, clear);
}

// A deep water surface: the sky in a mirror that strengthens at low angles, and the sun's glitter.
// Alpha is the share of light that is reflected.
vec4 water_reflection(vec3 ray, vec3 normal, float sunlit) {
  vec3 mirrored = reflect(ray, normal);
  float grazing = 1.0 - saturate(dot(-ray, normal));
  float fresnel = 0.03 + 0.6 * grazing * square(square(grazing));
  float glitter = 2.5 * pow(saturate(dot(mirrored, frame.sun)), 300.0);
  return vec4(sky_colour(mirrored) * fresnel + glitter * sunlit * frame.sun_light, fresnel);
}

// A film-like shoulder, then gamma.
vec3 to_display(vec3 light) {
  vec3 x = light * 0.72;
  return pow(clamp(x * (2.4 * x + 0.16) / (x * (2.3 * x + 0.85) + 0.22), 0.0, 1.0), vec3(1.0 / 2.2));
}
