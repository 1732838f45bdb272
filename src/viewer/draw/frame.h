#pragma once

#include <epoxy/gl.h>

#include <array>
#include <cstdint>
#include <glm/mat4x4.hpp>

#include "talus/runtime/view.h"
#include "talus/viewer/viewer_options.h"

namespace talus::viewer {

inline constexpr int shadow_cascades = 4;

/// The block of shaders/frame.glsl, which explains it.
struct FrameUniforms {
  glm::mat4 clip_from_position{1};
  std::array<glm::mat4, shadow_cascades> shadow_from_position{};
  glm::mat4 ground_from_world{1};
  glm::vec4 shadow_reach{0};
  glm::vec4 shadow_texel{0};
  glm::vec3 ray_forward{0};
  float near_plane = 0;
  glm::vec3 ray_right{0};
  float pixel_angle = 0;
  glm::vec3 ray_up{0};
  float seconds = 0;
  glm::vec3 up{0};
  float eye_height = 0;
  glm::vec3 sun{0};
  float haze = 0;
  glm::vec3 sun_light{0};
  float daylight = 0;
  glm::vec3 eye_on_ground{0};
  float curvature = 0;
  int show = 0;
  int wireframe = 0;
  float detail = 0;
  float unused = 0;
};

/// The texture units that the shaders' `layout(binding)`s name.
namespace unit {
inline constexpr int noise = 0, colours = 1, normals = 2, heights = 3, normal_tiles = 4,
                     splat_tiles = 5, albedo_buffer = 9, normal_buffer = 10, depth_buffer = 11,
                     shadows = 12, tile_table = 13, blend_map = 14, dry_picture = 15;
}

/// Chooses which parts of the surface buffer later draws change.
inline void write_surface_buffer(bool albedo, bool normals) {
  glColorMaski(0, albedo, albedo, albedo, albedo);
  glColorMaski(1, normals, normals, normals, normals);
}

/// Whether an update may wait for the disk.
enum class Loading : uint8_t { blocking, background };

struct FrameStats {
  /// Over all passes, shadows included.
  int64_t triangles = 0;
  int64_t draw_calls = 0;
  uint64_t cache_bytes = 0;
  bool over_budget = false;
  /// Nothing is loading.
  bool settled = true;

  void add_draw(int64_t drawn) {
    triangles += drawn;
    ++draw_calls;
  }
};

/// What each part of the scene is told before a frame.
struct Selection {
  /// The view that chooses detail. It is wide enough to hold whatever may cast a shadow into the
  /// picture.
  View view;
  /// The view of the picture itself.
  View camera;
  const DrawSettings& settings;
  FrameStats& stats;
};

/// One drawing of the scene: into the surface buffer, or into a shadow map.
struct Pass {
  /// The view that this pass is culled against.
  View view;
  /// What positions are relative to.
  glm::dvec3 eye{0};
  /// For a shadow map, the metres in a texel and the way to the sun. Else zero.
  double shadow_texel = 0;
  glm::dvec3 sun{0};
  FrameStats& stats;
  /// Whether this is the second drawing, of edges only.
  bool wireframe = false;

  [[nodiscard]] bool depth_only() const { return shadow_texel > 0; }
  /// The subtraction is in doubles, so that only small numbers reach the GPU.
  [[nodiscard]] glm::vec3 position_of(const glm::dvec3& world) const { return world - eye; }
};

}  // namespace talus::viewer
