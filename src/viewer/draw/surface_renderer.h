#pragma once

#include <optional>

#include "talus/core/summary.h"
#include "talus/runtime/streaming.h"
#include "viewer/draw/frame.h"
#include "viewer/scene/scene.h"

namespace talus::viewer {

/// In a window, the loaders that are made from one result share a few threads.
[[nodiscard]] inline LoaderOptions loaders_for(Loading loading) {
  constexpr int threads = 4;
  constexpr int tiles_per_blocking_update = 32;
  if (loading == Loading::background) return {load_threads(threads), threads};
  return {[](const std::function<void()>& load) { load(); }, tiles_per_blocking_update};
}

/// What each part of a terrain is made with.
struct TerrainSetup {
  const Scene& scene;
  const Terrain& terrain;
  const ViewerOptions& options;
  /// This part's share of the cache.
  uint64_t budget = 0;
  Loading loading = Loading::blocking;
  /// For the layers that no stream loads: surface maps, plants and polygons.
  LoaderOptions loaders;
  Summary& summary;

  [[nodiscard]] StreamOptions stream_options(uint64_t bytes) const {
    return {loading == Loading::blocking ? loaders.executor : Executor(), bytes};
  }
};

/// Streams and draws one terrain's surface.
class SurfaceRenderer {
 public:
  SurfaceRenderer(const SurfaceRenderer&) = delete;
  SurfaceRenderer& operator=(const SurfaceRenderer&) = delete;
  virtual ~SurfaceRenderer() = default;

  virtual void update(const Selection& selection) = 0;
  virtual void draw(const Pass& pass) = 0;
  [[nodiscard]] virtual std::optional<double> drawn_height(glm::dvec2 point) const = 0;

 protected:
  explicit SurfaceRenderer(const TerrainSetup& setup)
      : scene_(setup.scene), summary_(setup.summary) {}

  [[nodiscard]] const Scene& scene() const { return scene_; }

  /// The eye as MaterialTextures::move_eye takes it.
  [[nodiscard]] glm::dvec3 on_ground(const glm::dvec3& eye) const {
    return (eye - scene_.anchor()) * scene_.axes_at(scene_.anchor());
  }

  template <class Buffers>
  void record(const StreamUpdate<Buffers>& update, FrameStats& stats) {
    for (const LoadFailure& failure : update.failed) summary_.warn(failure.message);
    stats.cache_bytes += update.resident_bytes;
    stats.over_budget = stats.over_budget || update.over_budget;
    stats.settled = stats.settled && update.settled;
  }

 private:
  const Scene& scene_;
  Summary& summary_;
};

}  // namespace talus::viewer
