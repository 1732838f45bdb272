#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "inputs/crs/geoid.h"
#include "sources/cloud/cloud_file.h"
#include "sources/cloud/cloud_grain.h"
#include "sources/mesh_cells/face_cells.h"

namespace talus {

/// How a CloudSource is opened. Boxes are in `crs`.
struct CloudView {
  /// In metres, or empty for none.
  std::string crs;
  /// Where the job will ask for ground, if not everywhere.
  std::optional<Box2> wanted = std::nullopt;
  /// What the ground is cut to.
  std::optional<Box2> cut = std::nullopt;
  /// Added to the heights, unless it is null.
  std::shared_ptr<const Geoid> geoid = nullptr;
  ForEach for_each = nullptr;
};

/// Point clouds as one ground, whose vertices are their points. It is the same however the points
/// are ordered and split into files. Safe to use from several threads, and cheap to copy.
class CloudSource {
 public:
  /// Points are rounded to millimetres, so no finer bound means anything.
  static constexpr double least_bound = 0.005;

  /// Reads a little of the files, to measure their grain. Nothing if none lies where it is wanted.
  /// Throws an Error that names a file if they have no ground.
  [[nodiscard]] static std::optional<CloudSource> open(std::vector<CloudFile> files,
                                                       const CloudView& view, Summary& summary);

  [[nodiscard]] const FaceMeasures& measures() const;
  [[nodiscard]] const CloudGrain& grain() const;
  /// Has the files, in the order of their paths.
  [[nodiscard]] const PointStore& store() const;
  /// A bound that leaves out the noise, and keeps what the points can show.
  [[nodiscard]] double natural_bound() const;

  /// Its ground on a lattice of a whole number of steps to the millimetre.
  [[nodiscard]] std::shared_ptr<const FaceCells> cells(double steps_per_metre = 1000) const;

  /// Adds what was found only while reading.
  void report(Summary& summary) const;

  struct State;

 private:
  explicit CloudSource(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace talus
