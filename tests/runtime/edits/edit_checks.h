#pragma once

#include <cmath>

#include "runtime/fixtures/ground.h"
#include "support/fixtures.h"
#include "talus/runtime/edits.h"
#include "talus/runtime/tile_buffers.h"

namespace talus::testing {

inline const std::vector<Material> three_layers{{"grass"}, {"mud"}, {"rock"}};

inline Terrain painted_terrain_of(const Grid<float>& heights) {
  return Terrain::from_heights(heights.values(), {heights.width(), heights.height()}, {1, 1},
                               three_layers);
}

inline std::vector<double> heights_in(const TerrainEditor& editor, const SampleBox& box) {
  std::vector<double> heights(box.count());
  editor.read_heights(box, heights);
  return heights;
}

inline std::vector<uint8_t> paint_in(const TerrainEditor& editor, const SampleBox& box) {
  std::vector<uint8_t> weights(box.count() * editor.terrain().materials().size());
  editor.read_paint(box, weights);
  return weights;
}

/// How many differ. Holes equal each other.
template <class T>
int differences(const std::vector<T>& a, const std::vector<T>& b) {
  if (a.size() != b.size()) return -1;
  int count = 0;
  const T* other = b.data();
  for (const T value : a) {
    count += value != *other && !(std::isnan(value) && std::isnan(*other));
    ++other;
  }
  return count;
}

/// The largest difference in any component of any normal.
inline int normal_gap(const HeightBuffers& a, const HeightBuffers& b) {
  EXPECT_EQ(a.normals.size(), b.normals.size());
  const auto* first = reinterpret_cast<const int8_t*>(a.normals.data());
  const auto* second = reinterpret_cast<const int8_t*>(b.normals.data());
  int gap = 0;
  for (size_t i = 0, count = 4 * a.normals.size(); i < count; ++i) {
    if (first[i] != second[i]) gap = std::max(gap, std::abs(first[i] - second[i]));
  }
  return gap;
}

/// A place in the world that is often on a tile's border, or on the terrain's edge.
inline glm::dvec2 awkward_place(const TerrainEditor& editor, Dice& dice) {
  const glm::ivec2 last = editor.samples().size - 1;
  glm::ivec2 sample = dice.in({{0, 0}, last});
  for (const int axis : {0, 1}) {
    const double kind = dice.between(0, 1);
    if (kind < 0.6) sample[axis] = kind < 0.2 ? last[axis] : sample[axis] / 256 * 256;
  }
  return editor.position(sample) + dice.in({{-4, -4}, {4, 4}});
}

/// Any one brush, perhaps far beyond the terrain's heights.
inline void edit_at_random(TerrainEditor& editor, Dice& dice, bool with_holes) {
  const Brush brush{awkward_place(editor, dice), dice.between(1, 14), dice.between(0, 1)};
  switch (static_cast<int>(dice.between(0, with_holes ? 7 : 5))) {
    case 0:
      editor.dig({brush.centre, brush.radius, dice.between(1, 9)});
      break;
    case 1:
      editor.raise(brush, dice.between(-900, 900));
      break;
    case 2:
      editor.flatten(brush, dice.between(-50, 50), dice.between(0.2, 1));
      break;
    case 3:
      editor.smooth(brush);
      break;
    case 4:
      editor.raise(brush, 2);
      break;
    case 5:
      editor.cut_hole(brush);
      break;
    default:
      editor.cut_hole(brush);
      editor.fill_hole({brush.centre + 2.0, brush.radius});
  }
  if (!editor.terrain().materials().empty())
    editor.paint(brush, static_cast<int>(dice.between(0, 3)), dice.between(0.3, 1));
}

}  // namespace talus::testing
