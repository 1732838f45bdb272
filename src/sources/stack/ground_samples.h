#pragma once

#include <memory>
#include <optional>
#include <string>

#include "sources/stack/loaded_ground.h"
#include "sources/stack/mesh_mosaic.h"
#include "talus/core/run_options.h"

namespace talus {

/// What lies in and near an area.
struct Coverage {
  /// The shortest side of any pixel there, in the stack's units, or zero where there is none. In
  /// degrees, which are not square, it is the side of a square of the pixel's area.
  double finest_pixel = 0;
  /// Roughly how many pixels of files, valid or not, lie in the area itself.
  double pixels = 0;
};

/// Callers keep what they load at once to about this many pixels.
inline constexpr double most_loaded_pixels = 2.5e6;

struct SampleView {
  /// The samples that the caller will ask for, if they lie on a grid. Meshes are then sampled right
  /// there, and rasters that are coarser are followed by smooth curves.
  std::optional<SampleLattice> lattice = std::nullopt;
  /// For stopping.
  RunOptions run = {};
};

class GroundFingerprints;
class SampledSources;

/// A stack as a height at every position. Meshes count by their top surface. Safe to use from
/// several threads.
class GroundSamples {
 public:
  /// `stack` must outlive it, and it must outlive the ground that it loads. Reads no pixel.
  GroundSamples(const SourceStack& stack, const RepairedSources& meshes, const SampleView& view);
  GroundSamples(const GroundSamples&) = delete;
  GroundSamples& operator=(const GroundSamples&) = delete;
  ~GroundSamples();

  /// Counts rasters within the fill distance too.
  [[nodiscard]] Coverage coverage(const Box2& box) const;
  /// The metres to the nearest source that may shape the ground in `box`, or infinity.
  [[nodiscard]] double distance_to_data(const Box2& box) const;
  /// Text that changes whenever anything changes that ground loaded for `box` depends on, if that
  /// ground turns out to have this reach.
  [[nodiscard]] std::string fingerprint(const Box2& box, Reach reach) const;

  /// Reads what lies under `box`: about 12 bytes for each pixel there.
  [[nodiscard]] LoadedGround load(const Box2& box) const;
  /// A window of one source's own pixels, with NaN for voids and for sea that shows its floor.
  [[nodiscard]] Grid<float> pixels(size_t rank, const Window& window, Reach& reach) const;
  /// The height that the ground eases to far from any data, in the local frame.
  [[nodiscard]] double outside_height(Reach& reach) const;

 private:
  std::unique_ptr<const SampledSources> sources_;
  std::unique_ptr<const GroundFingerprints> fingerprints_;
};

}  // namespace talus
