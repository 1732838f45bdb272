#pragma once

#include <filesystem>
#include <vector>

#include "export/engines/block_reader.h"

namespace talus {

/// A shaded picture of the whole terrain, north up, in its layers' colours or else tinted by
/// height.
class Overview {
 public:
  Overview(const HeightfieldLayout& grid, std::vector<Material> layers);

  /// Takes the first `rows` rows of a block that is as wide as the terrain. Each row comes once.
  void add_rows(const SampleBlock& block, int rows);
  void write(const std::filesystem::path& png) const;

 private:
  /// Totals over a square of samples.
  struct Pixel {
    glm::vec3 colour{0};
    float height = 0;
    float samples = 0;
    float gaps = 0;
  };

  void add_square_row(const SampleBlock& block, int first_row, int end_row);
  [[nodiscard]] float height_at(int x, int y) const;
  [[nodiscard]] float light_at(int x, int y) const;

  HeightfieldLayout grid_;
  std::vector<Material> layers_;
  /// The samples along a pixel's side.
  int stride_;
  Grid<Pixel> pixels_;
};

}  // namespace talus
