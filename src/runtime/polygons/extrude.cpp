#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <map>

#include "core/globe.h"
#include "formats/vctr/outline.h"
#include "talus/runtime/polygons.h"

namespace talus {
namespace {

/// One shape's triangles, on vertices of its own.
class VolumeCap {
 public:
  /// Joins vertices at one position, such as the two sides of a keyhole.
  void load(const PolygonTile& tile, const PolygonShape& shape) {
    const auto before = [](const glm::dvec2& a, const glm::dvec2& b) {
      return a.x != b.x ? a.x < b.x : a.y < b.y;
    };
    positions_.clear();
    for (const uint32_t index : tile.indices_of(shape)) positions_.push_back(tile.positions[index]);
    std::ranges::sort(positions_, before);
    positions_.erase(std::ranges::unique(positions_).begin(), positions_.end());
    indices_.clear();
    for (const uint32_t index : tile.indices_of(shape)) {
      const auto found = std::ranges::lower_bound(positions_, tile.positions[index], before);
      indices_.push_back(static_cast<uint32_t>(found - positions_.begin()));
    }
  }

  /// Halves edges until none is longer than `limit`, and returns the longest that is left. Whether
  /// an edge is halved depends on that edge alone, so neighbours agree.
  double subdivide(double limit) {
    midpoints_.clear();
    double longest = 0;
    for (size_t i = 0; i < indices_.size();) {
      std::array corners{indices_[i], indices_[i + 1], indices_[i + 2]};
      const auto length = [&](size_t k) {
        return glm::distance(positions_[corners.at(k)], positions_[corners.at((k + 1) % 3)]);
      };
      const std::array lengths{length(0), length(1), length(2)};
      const auto* const widest = std::ranges::max_element(lengths);
      if (!(*widest > limit)) {
        longest = std::max(longest, *widest);
        i += 3;
        continue;
      }
      std::ranges::rotate(corners, corners.begin() + (widest - lengths.begin()));
      const uint32_t middle = midpoint(corners[0], corners[1]);
      std::ranges::copy(std::array{corners[0], middle, corners[2]}, &indices_[i]);
      indices_.insert(indices_.end(), {middle, corners[1], corners[2]});
    }
    return longest;
  }

  [[nodiscard]] std::span<const glm::dvec2> positions() const { return positions_; }
  [[nodiscard]] std::span<const uint32_t> indices() const { return indices_; }

 private:
  uint32_t midpoint(uint32_t a, uint32_t b) {
    const auto [place, is_new] = midpoints_.emplace(DirectedEdge(std::min(a, b), std::max(a, b)),
                                                    static_cast<uint32_t>(positions_.size()));
    if (is_new) positions_.push_back((positions_[a] + positions_[b]) / 2.0);
    return place->second;
  }

  std::vector<glm::dvec2> positions_;
  std::vector<uint32_t> indices_;
  std::map<DirectedEdge, uint32_t> midpoints_;
};

// Vertex 2i is the top of the cap's vertex i, and 2i + 1 its bottom.
void add_prism_faces(std::span<const uint32_t> cap, std::span<const DirectedEdge> outline,
                     uint32_t first, std::vector<uint32_t>& indices) {
  const auto top = [&](uint32_t vertex) { return first + 2 * vertex; };
  const auto bottom = [&](uint32_t vertex) { return first + 2 * vertex + 1; };
  for (size_t i = 0; i < cap.size(); i += 3) {
    indices.insert(indices.end(), {top(cap[i]), top(cap[i + 1]), top(cap[i + 2]),
                                   bottom(cap[i + 2]), bottom(cap[i + 1]), bottom(cap[i])});
  }
  // Vertices are in order of position, so neighbours give a shared wall the same diagonal.
  for (const auto& [a, b] : outline) {
    if (a < b) {
      indices.insert(indices.end(), {bottom(a), bottom(b), top(b), bottom(a), top(b), top(a)});
    } else {
      indices.insert(indices.end(), {bottom(a), bottom(b), top(a), bottom(b), top(b), top(a)});
    }
  }
}

// A triangle's centre is at most its longest edge / sqrt(3) from its corners.
constexpr double sag_per_square_metre = 1 / (6 * globe::polar_radius);

}  // namespace

ShadowVolumes extrude(const PolygonTile& tile, const ExtrudeOptions& options) {
  const bool on_globe = tile.frame == Frame::globe;
  const auto place = [&](const glm::dvec3& p) {
    return on_globe ? globe::to_ecef(Geodetic(p)) : p;
  };
  Box3 bounds;
  for (const PolygonShape& shape : tile.shapes) {
    for (const uint32_t index : tile.indices_of(shape)) {
      bounds.add(
          Box3{{tile.positions[index], shape.lowest}, {tile.positions[index], shape.highest}});
    }
  }
  ShadowVolumes volumes;
  if (!bounds.empty()) volumes.centre = place(bounds.centre());
  const double limit = std::max(
      std::sqrt(std::max(options.max_sag, 0.0) / sag_per_square_metre) / globe::metres_per_degree,
      std::max(bounds.size().x, bounds.size().y) / 256);

  VolumeCap cap;
  std::vector<DirectedEdge> outline;
  for (PolygonShape shape : tile.shapes) {
    cap.load(tile, shape);
    const double longest = on_globe ? cap.subdivide(limit) * globe::metres_per_degree : 0;
    const double top = shape.highest + longest * longest * sag_per_square_metre;
    const auto first = static_cast<uint32_t>(volumes.positions.size());
    for (const glm::dvec2& position : cap.positions()) {
      volumes.positions.emplace_back(place({position, top}) - volumes.centre);
      volumes.positions.emplace_back(place({position, shape.lowest}) - volumes.centre);
    }
    find_boundary(cap.indices(), outline);
    shape.first_index = static_cast<uint32_t>(volumes.indices.size());
    add_prism_faces(cap.indices(), outline, first, volumes.indices);
    shape.index_count = static_cast<uint32_t>(volumes.indices.size()) - shape.first_index;
    volumes.shapes.push_back(shape);
  }
  return volumes;
}

}  // namespace talus
