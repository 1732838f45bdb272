#pragma once

#include <ogr_spatialref.h>

#include <glm/vec2.hpp>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace talus {

/// Reads a CRS, with east-first axes. Throws an Error that quotes `crs` if it cannot.
[[nodiscard]] OGRSpatialReference parse_crs(const std::string& crs);

[[nodiscard]] OGRSpatialReference compound_crs(const std::string& horizontal,
                                               const std::string& vertical);

[[nodiscard]] std::string wkt_of(const OGRSpatialReference& crs);

/// A PROJ transformation for any number of threads, each of which borrows a copy.
class TransformationPool {
 public:
  explicit TransformationPool(std::unique_ptr<OGRCoordinateTransformation> original)
      : original_(std::move(original)) {}

  /// Positions that have no image become NaN. `heights` may be empty.
  void transform(std::span<glm::dvec2> positions, std::span<double> heights);

  template <class Use>
  auto borrow(Use use) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) idle_.emplace_back(original_->Clone());
    std::unique_ptr<OGRCoordinateTransformation> copy = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    auto result = use(*copy);
    lock.lock();
    idle_.push_back(std::move(copy));
    return result;
  }

 private:
  std::unique_ptr<OGRCoordinateTransformation> original_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<OGRCoordinateTransformation>> idle_;
};

}  // namespace talus
