#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "core/fail.h"
#include "runtime/drape/ground_scale.h"
#include "runtime/terrain/convex.h"
#include "talus/runtime/draping.h"

namespace talus {
namespace {

using Corners = std::array<glm::dvec3, 3>;

struct PointHash {
  size_t operator()(const glm::dvec3& p) const {
    uint64_t hash = 0;
    // Adding zero turns -0 into 0, which it equals.
    for (const double v : {p.x + 0.0, p.y + 0.0, p.z + 0.0}) {
      hash = (hash ^ std::bit_cast<uint64_t>(v)) * 0x9e3779b97f4a7c15ULL;
      hash ^= hash >> 32;
    }
    return hash;
  }
  size_t operator()(const Corners& t) const { return (*this)(t[0] + t[1] + t[2]); }
};

double double_area(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  return plan_cross(b - a, c - a);
}

/// Cuts the ground's triangles to some cover. One that is covered whole stays whole, however many
/// of the cover's inner edges cross it.
class TriangleCutter {
 public:
  explicit TriangleCutter(const Terrain& terrain)
      : terrain_(terrain), slack_(rounding_slack(terrain)) {}

  void cover(Corners shape) {
    if (double_area(shape[0], shape[1], shape[2]) < 0) std::swap(shape[1], shape[2]);
    if (double_area(shape[0], shape[1], shape[2]) == 0) return;
    ++covers_;
    ConvexPiece part(shape[0], shape[1], shape[2]);
    part.keep_within(ground_bounds(terrain_));
    search(part, [&](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
      cut({a, b, c}, shape);
    });
  }

  [[nodiscard]] DrapedSurface finish() {
    for (const auto& [corners, ground] : pieces_) {
      if (std::abs(ground->second.share - 1) > 1e-7) {
        add(corners);
      } else if (!std::exchange(ground->second.added, true)) {
        add(ground->first);
      }
    }
    return std::move(surface_);
  }

 private:
  struct Coverage {
    double share = 0;
    size_t last_cover = 0;
    bool added = false;
  };
  using Grounds = std::unordered_map<Corners, Coverage, PointHash>;

  /// Halves a long, thin part until its box holds little else.
  void search(const ConvexPiece& part, const Terrain::TriangleVisitor& visit) const {
    if (part.size() < 3) return;
    Box2 box;
    for (const glm::dvec3& point : part) box.add(point);
    double area = 0;
    part.fan([&](const auto&... corners) { area += double_area(corners...) / 2; });
    const glm::dvec2 size = box.size();
    if (4 * area >= size.x * size.y ||
        std::min(size.x, size.y) <= 2 * triangle_width(terrain_, box.centre())) {
      return terrain_.visit_triangles(box, visit);
    }
    const int axis = size.x > size.y ? 0 : 1;
    for (const double sign : {-1.0, 1.0}) {
      ConvexPiece half = part;
      half.keep([&](const glm::dvec3& p) { return sign * (p[axis] - box.centre()[axis]); });
      search(half, visit);
    }
  }

  void cut(const Corners& ground, const Corners& shape) {
    const double whole = double_area(ground[0], ground[1], ground[2]);
    if (whole <= 0) return;
    ConvexPiece piece(ground[0], ground[1], ground[2]);
    for (int i = 0; i < 3; ++i) {
      const glm::dvec2 side = shape[(i + 1) % 3] - shape[i];
      piece.keep([&](const glm::dvec3& p) { return plan_cross(side, p - shape[i]); });
    }
    if (piece.size() < 3) return;
    Grounds::value_type& entry = *grounds_.try_emplace(ground).first;
    if (std::exchange(entry.second.last_cover, covers_) == covers_) return;
    piece.fan([&](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
      entry.second.share += double_area(a, b, c) / whole;
      pieces_.emplace_back(Corners{a, b, c}, &entry);
    });
  }

  [[nodiscard]] bool under_another_sheet(const Corners& t) const {
    if (terrain_.surface() != Layer::mesh) return false;
    const glm::dvec3 middle = (t[0] + t[1] + t[2]) / 3.0;
    return terrain_.height(middle) > middle.z + 0.01;
  }

  void add(const Corners& t) {
    const glm::dvec2 reach = glm::abs(t[1] - t[0]) + glm::abs(t[2] - t[0]);
    if (double_area(t[0], t[1], t[2]) <= 10 * slack_ * (reach.x + reach.y)) return;
    if (under_another_sheet(t)) return;
    for (const glm::dvec3& corner : t) {
      const glm::dvec3 rounded = glm::round(corner / glm::dvec3(slack_, slack_, 1e-4));
      const auto [found, is_new] =
          numbers_.try_emplace(rounded, static_cast<uint32_t>(surface_.positions.size()));
      if (is_new) surface_.positions.push_back(corner);
      surface_.indices.push_back(found->second);
    }
  }

  const Terrain& terrain_;
  double slack_;
  size_t covers_ = 0;
  Grounds grounds_;
  std::vector<std::pair<Corners, Grounds::value_type*>> pieces_;
  std::unordered_map<glm::dvec3, uint32_t, PointHash> numbers_;
  DrapedSurface surface_;
};

}  // namespace

DrapedSurface drape_triangles(const Terrain& terrain, std::span<const glm::dvec2> corners) {
  if (corners.size() % 3 != 0) {
    fail("triangles to drape need three corners each, but {} were given.", corners.size());
  }
  std::ranges::for_each(corners, check_draped_point);
  TriangleCutter cutter(terrain);
  for (size_t i = 0; i < corners.size(); i += 3) {
    cutter.cover({{{corners[i], 0}, {corners[i + 1], 0}, {corners[i + 2], 0}}});
  }
  return cutter.finish();
}

}  // namespace talus
