#include "cook/local/raster_faces.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/fail.h"

namespace talus {
namespace {

/// Makes the faces between four pixel centres at a time.
class QuadMesher {
 public:
  /// The centres' vertices, in order around the quad, and whether each has a height.
  using Corners = std::array<uint32_t, 4>;
  using Valid = std::array<bool, 4>;

  QuadMesher(LatticeMesh& mesh, uint16_t material) : mesh_(mesh), material_(material) {}

  /// Takes the diagonal that climbs least, which follows ridges and valleys.
  void add_whole(const Corners& c) {
    const auto climb = [&](int a, int b) {
      return std::abs(mesh_.vertices[c[a]].z - mesh_.vertices[c[b]].z);
    };
    const int first = climb(0, 2) <= climb(1, 3) ? 0 : 1;
    add_face(c[first], c[first + 1], c[first + 2]);
    add_face(c[first], c[first + 2], c[(first + 3) % 4]);
  }

  /// Covers the quarters that belong to valid pixels.
  void add_part(const Corners& c, const Valid& valid) {
    glm::i64vec3 sum(0);
    for (size_t i = 0; i < 4; ++i) {
      const glm::ivec3& point = mesh_.vertices[c[i]];
      sum += glm::i64vec3(point.x, point.y, valid[i] ? point.z : 0);
    }
    const auto count = static_cast<double>(std::ranges::count(valid, true));
    const uint32_t middle = add_vertex(glm::dvec3(sum) / glm::dvec3(4, 4, count));
    for (size_t i = 0; i < 4; ++i) {
      const size_t next = (i + 1) % 4;
      if (valid[i] && valid[next]) {
        add_face(middle, c[i], c[next]);
      } else if (valid[i] || valid[next]) {
        const uint32_t own = c[valid[i] ? i : next];
        const glm::dvec2 between =
            (glm::dvec2(mesh_.vertices[c[i]]) + glm::dvec2(mesh_.vertices[c[next]])) / 2.0;
        add_face(middle, own, add_vertex({between, mesh_.vertices[own].z}));
      }
    }
  }

 private:
  uint32_t add_vertex(const glm::dvec3& point) {
    mesh_.vertices.emplace_back(glm::floor(point + 0.5));
    return static_cast<uint32_t>(mesh_.vertices.size() - 1);
  }

  void add_face(uint32_t a, uint32_t b, uint32_t c) {
    const int64_t area = plan_area(mesh_.vertices[a], mesh_.vertices[b], mesh_.vertices[c]);
    if (area < 0) std::swap(b, c);
    if (area != 0) mesh_.faces.push_back({{a, b, c}, material_});
  }

  LatticeMesh& mesh_;
  uint16_t material_;
};

}  // namespace

RasterFaces::RasterFaces(Mosaic mosaic, const std::string& crs)
    : mosaic_(std::move(mosaic)),
      to_terrain_(mosaic_.grid().crs, crs),
      to_raster_(crs, mosaic_.grid().crs),
      geographic_(!mosaic_.grid().crs.empty() && describe_crs(mosaic_.grid().crs).geographic),
      extent_(to_terrain_.apply(mosaic_.extent())) {}

double RasterFaces::shortest_side() const {
  return std::min(mosaic_.pixel_metres().x, mosaic_.pixel_metres().y);
}

double RasterFaces::longest_side() const {
  return std::max(mosaic_.pixel_metres().x, mosaic_.pixel_metres().y);
}

glm::dvec2 RasterFaces::centre_of(glm::dvec2 pixel) const {
  return mosaic_.grid().steps * ((mosaic_.anchor() + pixel) + mosaic_.phase());
}

void RasterFaces::report(Summary& summary) const {
  for (const Mosaic::Member& member : mosaic_.members()) member.file->report(summary);
}

Window RasterFaces::window_of(const Box2& box) const {
  const Box2 part = box.intersection(extent_.grown(longest_side()));
  Box2 own = part.empty() ? part : to_raster_.apply(part);
  if (own.empty()) return {};
  if (geographic_) {
    const double turns = std::round((mosaic_.extent().centre().x - own.centre().x) / 360);
    own = {own.low + glm::dvec2(360 * turns, 0), own.high + glm::dvec2(360 * turns, 0)};
  }
  const PixelGrid& grid = mosaic_.grid();
  Box2 pixels;
  for (const double x : {own.low.x, own.high.x}) {
    for (const double y : {own.low.y, own.high.y}) pixels.add(grid.to_pixel({x, y}));
  }
  const glm::dvec2 size(grid.width, grid.height);
  const glm::ivec2 first(glm::clamp(glm::floor(pixels.low) - 1.0, glm::dvec2(0), size));
  const glm::ivec2 end(glm::clamp(glm::ceil(pixels.high) + 2.0, glm::dvec2(0), size));
  return {first.x, first.y, end.x - first.x, end.y - first.y};
}

double RasterFaces::triangles_in(const Box2& box) const {
  const Window window = window_of(box);
  double pixels = 0;
  for (const Mosaic::Member& member : mosaic_.members()) {
    const Window part = window.intersection(member.window);
    if (!part.empty()) pixels += static_cast<double>(part.width) * part.height;
  }
  return 2 * pixels;
}

std::string RasterFaces::fingerprint(const Box2& box) const {
  const Window window = window_of(box);
  if (window.empty()) return {};
  const glm::dvec2 corner = centre_of({window.x, window.y});
  std::string text = fmt::format("{} {} {} {}", corner.x, corner.y, window.width, window.height);
  for (const Mosaic::Member& member : mosaic_.members()) {
    if (window.intersection(member.window).empty()) continue;
    text += fmt::format("\n{} {} {}", member.window.x - window.x, member.window.y - window.y,
                        member.fingerprint_in(window));
  }
  return text;
}

int64_t RasterFaces::load(const Box2& box, const LatticeRect& counted, uint16_t material,
                          LatticeMesh& mesh) const {
  const Window window = window_of(box);
  if (window.empty()) return 0;
  const Grid<float> heights = mosaic_.read(window);
  Grid<glm::dvec2> centres(window.width, window.height);
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) centres(x, y) = centre_of({window.x + x, window.y + y});
  }
  to_terrain_.apply(centres.values());

  int64_t voids = 0;
  for (size_t i = 0; i < centres.values().size(); ++i) {
    const float height = heights.values()[i];
    const glm::dvec3 point(centres.values()[i], std::isnan(height) ? 0 : height);
    const glm::dvec3 steps = glm::abs(point * mesh.steps_per_metre - glm::dvec3(mesh.origin));
    if (!(steps.x < lattice_reach && steps.y < lattice_reach && 2 * steps.z < lattice_reach)) {
      fail(
          "{}: the pixel at {:.0f}, {:.0f} with height {} is out of the local frame's reach. Give "
          "--nodata if that height means none, or --bounds.",
          mosaic_.members().front().source.path, point.x, point.y, point.z);
    }
    mesh.vertices.push_back(mesh.nearest(point));
    voids += std::isnan(height) && counted.contains(mesh.vertices.back()) ? 1 : 0;
  }

  QuadMesher mesher(mesh, material);
  const auto width = static_cast<uint32_t>(window.width);
  for (uint32_t y = 0; y + 1 < static_cast<uint32_t>(window.height); ++y) {
    for (uint32_t first = y * width; first + 1 < (y + 1) * width; ++first) {
      const QuadMesher::Corners corners{first, first + 1, first + width + 1, first + width};
      QuadMesher::Valid valid{};
      std::ranges::transform(corners, valid.begin(),
                             [&](uint32_t i) { return !std::isnan(heights.values()[i]); });
      const auto count = std::ranges::count(valid, true);
      if (count == 4) mesher.add_whole(corners);
      if (count > 0 && count < 4) mesher.add_part(corners, valid);
    }
  }
  return voids;
}

}  // namespace talus
