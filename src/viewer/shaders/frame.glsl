// What every shader knows of the frame. FrameUniforms in draw/frame.h mirrors it.
//
// A "position" is in metres from the eye, along the world's axes, so floats are enough anywhere on
// a map or on the globe.
layout(std140, binding = 0) uniform Frame {
  mat4 clip_from_position;
  mat4 shadow_from_position[4];
  mat4 ground_from_world;  // Turns the world's axes to east, north and up at the scene's anchor.
  vec4 shadow_reach;       // How far from the eye each cascade serves. Zero without shadows.
  vec4 shadow_texel;       // Metres for each texel of each cascade.
  vec3 ray_forward;  float near_plane;
  vec3 ray_right;    float pixel_angle;  // The tangent of one pixel, at the picture's centre.
  vec3 ray_up;       float seconds;
  vec3 up;           float eye_height;   // Above the scene's lowest ground.
  vec3 sun;          float haze;         // Extinction for each metre, at the lowest ground.
  vec3 sun_light;    float daylight;     // The sun's colour, and the sky's strength.
  vec3 eye_on_ground;  // The eye from the anchor, modulo 16384 m, which every noise repeats in.
  float curvature;     // 1 / the planet's radius, or 0.
  int show;
  int wireframe;
  float detail;        // The strength of detail normal maps.
} frame;

const int show_lit = 0, show_levels = 1, show_albedo = 2, show_normals = 3, show_mask = 4;

layout(binding = 0) uniform sampler2D noise_map;  // Four unrelated fractals around 0.5.

float square(float x) { return x * x; }
float saturate(float x) { return clamp(x, 0.0, 1.0); }

// A position on axes that textures are fixed to: east, north and up.
vec3 on_ground(vec3 position) {
  return mat3(frame.ground_from_world) * position + frame.eye_on_ground;
}
