#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "sources/raster/loaded_mosaic.h"
#include "sources/stack/ground_samples.h"
#include "sources/stack/rims.h"

namespace talus {

/// One source of a stack, as pixels.
struct SampledSource {
  const StackedSource* stacked = nullptr;
  const PlacedMosaic* placed = nullptr;
  /// For meshes, what `placed` points to.
  std::unique_ptr<const PlacedMosaic> top_surface;
  bool smooth = false;
  /// Whether some source lies beneath it, and the widest join among those. Zero for no join.
  bool has_ground_beneath = false;
  double widest_join = 0;
  /// Whether its ground runs out from its rim for as far as a gentle slope needs.
  bool has_apron = false;
  /// It changes no height that is more than this many metres beyond its footprints' reach.
  double influence = 0;
  /// Null if nothing needs them.
  std::unique_ptr<const Rims> rims;
  /// How many pixels beyond the area that is wanted they are traced.
  int rim_margin = 0;
  std::string fingerprint;

  /// How far the ground stays level with the rim, and the least length of the slope after that.
  [[nodiscard]] double apron_shelf() const {
    return 0.5 * default_fill_distance * placed->mosaic().longest_side();
  }
};

/// The most metres over which an apron falls. It is enough for any mountain.
inline constexpr double longest_apron = 70'000;

/// What a GroundSamples holds, and the ground that it has loaded refers to.
class SampledSources {
 public:
  SampledSources(const SourceStack& stack, const RepairedSources& meshes, const SampleView& view);
  SampledSources(const SampledSources&) = delete;
  SampledSources& operator=(const SampledSources&) = delete;
  ~SampledSources() = default;

  [[nodiscard]] const SourceStack& stack() const { return stack_; }
  /// By rank.
  [[nodiscard]] const std::vector<SampledSource>& all() const { return sources_; }

  /// The footprints of a source that reach a box, in one turn of longitude.
  struct Turn {
    double shift = 0;
    std::vector<const Footprint*> footprints;
    /// The pixels that the box needs.
    Window window;
  };
  [[nodiscard]] std::vector<Turn> turns_near(size_t rank, const Box2& box) const;
  /// The metres from a box to the nearest of a source's footprints, or infinity beyond its
  /// influence.
  [[nodiscard]] double distance_to(size_t rank, const Box2& box) const;

  /// The ground of the sources from `first_rank` down. Whatever it reads later widens `reach` too.
  [[nodiscard]] LoadedGround load(const Box2& box, size_t first_rank,
                                  std::shared_ptr<Reach> reach) const;
  [[nodiscard]] LoadedMosaic load_pixels(size_t rank, const Window& window, double shift,
                                         const std::shared_ptr<Reach>& reach) const;
  [[nodiscard]] Coverage coverage(const Box2& box, size_t first_rank) const;

  /// A position as RimField takes it.
  [[nodiscard]] glm::dvec3 in_space(glm::dvec2 position) const;
  /// The height that the ground eases to far from any data. Unless the options give it, the first
  /// call in the local frame reads every raster to find the lowest ground.
  [[nodiscard]] double outside_height(glm::dvec2 position, Reach& reach) const;

 private:
  void settle_surroundings(size_t rank);
  /// The ground beneath a source at each position, without the outside height.
  [[nodiscard]] std::vector<HeightSample> beneath(size_t rank,
                                                  std::span<const glm::dvec2> positions,
                                                  const std::shared_ptr<Reach>& reach) const;
  [[nodiscard]] PieceRim survey_piece(size_t rank, const Window& piece) const;
  [[nodiscard]] double lowest_ground() const;

  const SourceStack& stack_;
  RunOptions run_;
  std::vector<SampledSource> sources_;
  mutable std::mutex mutex_;
  mutable std::atomic<double> lowest_ground_ = NAN;
};

}  // namespace talus
