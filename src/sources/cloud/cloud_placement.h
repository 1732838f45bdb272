#pragma once

#include <optional>
#include <span>
#include <string>

#include "inputs/crs/crs.h"
#include "sources/las/las_file.h"
#include "talus/sources/source_options.h"

namespace talus {

/// Takes one file's points to a CRS in metres, with heights in metres. Safe to use from several
/// threads.
class CloudPlacement {
 public:
  /// `crs` is what the file is taken to be in, and `bounds` hold its points. Either CRS may be
  /// empty, and then positions only change their unit. Notes what had to be assumed, and throws an
  /// Error if the points cannot be in `crs`.
  CloudPlacement(const LasFile& file, const Box2& bounds, const std::string& crs,
                 const std::string& target_crs, const SourceOptions& options, Summary& summary);

  /// A point that has no image becomes NaN.
  void apply(std::span<LasPoint> points) const;
  [[nodiscard]] double height_of(double stored) const { return stored * scale_.z + lift_; }
  /// Holds the image of a box in the file's own coordinates.
  [[nodiscard]] Box2 apply(const Box2& box) const;

  /// Changes when any result may.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

 private:
  glm::dvec3 scale_{1};
  double lift_ = 0;
  /// Nothing where scaling is enough.
  std::optional<Reprojection> reprojection_;
  std::string fingerprint_;
};

}  // namespace talus
