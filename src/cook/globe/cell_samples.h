#pragma once

#include <optional>
#include <span>

#include "cook/globe/border_points.h"
#include "cook/globe/shaping.h"
#include "geometry/tin/sample_field.h"
#include "sources/stack/ground_samples.h"

namespace talus::globe {

/// The heights that the tiles of one cell must follow.
struct CellSamples {
  /// The valid pixel centres, and the points that shape the ground between them.
  SampleField field;
  /// The same with the narrow features of meshes, if there are any. Those are for leaves alone,
  /// since a coarser tile's coordinates cannot tell their points apart.
  std::optional<SampleField> with_narrows;
  bool has_pixels = false;
};

/// `coverage` is that of `cell`. It adds to `border_points` too.
[[nodiscard]] CellSamples gather_samples(const LoadedGround& ground, const Box2& cell,
                                         const Coverage& coverage,
                                         std::span<const ShapingPoint> shaping,
                                         BorderPoints& border_points);

}  // namespace talus::globe
