#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "core/input_log.h"
#include "sources/raster/raster_file.h"

namespace talus {

/// Tells whether a raster's pixels have changed. A file is looked at only once a window needs it,
/// so a shard or a small area does not pay for the whole map. Safe to use from several threads.
class RasterFingerprint {
 public:
  /// `opened` is what opening the raster read, and `parts` are the files that it reads only where
  /// they lie.
  RasterFingerprint(Inputs opened, const std::vector<RasterPart>& parts);
  /// For heights that are not a file's pixels.
  explicit RasterFingerprint(std::function<std::string()> take);

  /// Changes when any pixel in `window`, in the raster's own coordinates, may have.
  [[nodiscard]] std::string of(const Window& window) const;

 private:
  struct Piece {
    /// Nothing for all of the raster.
    std::optional<Window> window;
    std::function<std::string()> take;
    mutable std::once_flag once;
    mutable std::string text;
  };

  std::deque<Piece> pieces_;
};

}  // namespace talus
