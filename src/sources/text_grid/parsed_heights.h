#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <glm/vec2.hpp>
#include <memory>
#include <span>
#include <vector>

#include "core/platform.h"
#include "sources/text_grid/text_file.h"

namespace talus {

/// Where the cells of a grid lie. Its rows run from north to south.
struct GridShape {
  int64_t width = 0;
  int64_t height = 0;
  /// The outer corner of the north-west cell.
  glm::dvec2 corner{0};
  glm::dvec2 step{1};

  [[nodiscard]] int64_t cells() const { return width * height; }
  bool operator==(const GridShape&) const = default;
};

/// Takes a grid's heights in order, with NaN for voids.
using HeightSink = std::function<void(std::span<const float>)>;
/// Parses a whole file into a sink.
using GridParser = std::function<GridShape(const HeightSink&)>;

/// The heights of a text file. Small grids are held in memory. Large ones are mapped from a file in
/// the cache, which spares later runs the parsing too.
class ParsedHeights {
 public:
  /// The most cells that are held in memory.
  static constexpr int64_t most_in_memory = int64_t{1} << 17;

  /// A file that `is_small` has no more than that, and the cache is not asked for it.
  ParsedHeights(const GridSource& file, const GridParser& parse, bool is_small);

  [[nodiscard]] const GridShape& shape() const { return shape_; }
  [[nodiscard]] std::span<const float> values() const;
  /// Gives back the memory of what has been read, where the cache holds it.
  void release_pages() const;

 private:
  [[nodiscard]] bool recall(const std::filesystem::path& record, uint64_t version);
  void parse_into(const std::filesystem::path& record, uint64_t version, const GridParser& parse);

  GridShape shape_;
  std::vector<float> in_memory_;
  std::unique_ptr<platform::MappedFile> mapped_;
};

}  // namespace talus
