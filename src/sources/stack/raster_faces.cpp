#include "sources/stack/raster_faces.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "geometry/mesh/split_edges.h"
#include "sources/stack/boxes.h"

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

/// Sheets that lie up to so many pixels apart are meant to meet.
constexpr int widest_seam = 16;

void add_quads(const Grid<float>& heights, uint16_t material, LatticeMesh& mesh) {
  QuadMesher mesher(mesh, material);
  const auto width = static_cast<uint32_t>(heights.width());
  for (uint32_t y = 0; y + 1 < static_cast<uint32_t>(heights.height()); ++y) {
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
}

}  // namespace

RasterFaces::RasterFaces(const SourceStack& stack, size_t rank, const PlacedMosaic& placed)
    : stack_(&stack),
      rank_(rank),
      placed_(&placed),
      to_terrain_(mosaic().grid().crs, stack.crs()),
      to_raster_(stack.crs(), mosaic().grid().crs),
      geographic_(describe_crs(mosaic().grid().crs).geographic),
      extent_(bounds_of_all(stack.sources()[rank].boxes, false)) {}

glm::dvec2 RasterFaces::centre_of(glm::dvec2 pixel) const {
  return mosaic().grid().steps * ((mosaic().anchor() + pixel) + mosaic().phase());
}

bool RasterFaces::lies_on_lattice(double steps_per_metre) const {
  const PixelGrid& grid = mosaic().grid();
  const auto is_whole = [&](glm::dvec2 metres, double times) {
    const glm::dvec2 steps = metres * steps_per_metre;
    return glm::length(steps - glm::round(steps)) * times < 0.005;
  };
  return to_terrain_.is_identity() && is_whole(centre_of({0, 0}), 1) &&
         is_whole(grid.steps[0], grid.width) && is_whole(grid.steps[1], grid.height);
}

Window RasterFaces::window_of(const Box2& box) const {
  const Box2 part = box.intersection(extent_.grown(mosaic().longest_side()));
  Box2 own = part.empty() ? part : to_raster_.apply(part);
  if (own.empty()) return {};
  if (geographic_) {
    const double turns = std::round((mosaic().extent().centre().x - own.centre().x) / 360);
    own = {own.low + glm::dvec2(360 * turns, 0), own.high + glm::dvec2(360 * turns, 0)};
  }
  const PixelGrid& grid = mosaic().grid();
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
  for (const Mosaic::Member& member : mosaic().members()) {
    const Window part = window.intersection(member.window);
    if (!part.empty()) pixels += static_cast<double>(part.width) * part.height;
  }
  return 2 * pixels;
}

Grid<uint8_t> RasterFaces::pixels_of_files(const Window& window) const {
  // Files that are widened and then narrowed again have closed their seams.
  const Window wide = window.grown(widest_seam / 2);
  Grid<int> near(wide.width + 1, wide.height + 1);
  for (const Mosaic::Member& member : mosaic().members()) {
    const Window part = member.window.grown(widest_seam / 2).intersection(wide);
    for (int y = part.y; y < part.y + part.height && !part.empty(); ++y)
      std::fill_n(&near(part.x - wide.x + 1, y - wide.y + 1), part.width, 1);
  }
  for (int y = 1; y < near.height(); ++y) {
    for (int x = 1; x < near.width(); ++x)
      near(x, y) += near(x - 1, y) + near(x, y - 1) - near(x - 1, y - 1);
  }
  constexpr int side = widest_seam + 1;
  Grid<uint8_t> inside(window.width, window.height);
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      const int count =
          near(x + side, y + side) - near(x, y + side) - near(x + side, y) + near(x, y);
      inside(x, y) = count == side * side ? 1 : 0;
    }
  }
  return inside;
}

void RasterFaces::take_from_ground(const LoadedGround& ground, const Window& window,
                                   const Grid<glm::dvec2>& centres, bool keep_holes,
                                   Grid<float>& heights) const {
  const Grid<uint8_t> inside = pixels_of_files(window);
  const auto rank = static_cast<int>(rank_);
  const bool blends = placed_->blend_pixels() > 0;
  for (size_t i = 0; i < heights.values().size(); ++i) {
    float& height = heights.values()[i];
    const glm::dvec2 centre = centres.values()[i];
    const bool is_void = std::isnan(height);
    if (is_void ? keep_holes || inside.values()[i] == 0 || !placed_->keeps(centre)
                : rank == 0 && !blends) {
      continue;
    }
    // Without the outside height, which may have to be searched for.
    const HeightSample sample = ground.from_data_at(centre);
    if (is_void ? sample.rank <= rank : blends || sample.rank < rank || sample.is_in_join())
      height = sample.weight < 1 ? ground.at(centre).height : sample.height;
  }
}

void RasterFaces::follow_joins(const LoadedGround& ground, LatticeMesh& mesh) const {
  const auto sample_at = [&](glm::ivec2 point) {
    return ground.at(glm::dvec2(glm::i64vec2(mesh.origin) + glm::i64vec2(point)) /
                     mesh.steps_per_metre);
  };
  const auto is_hidden = [&](const HeightSample& sample) {
    return sample.measured() && sample.rank < static_cast<int>(rank_);
  };
  const auto wants = [&](glm::ivec2 from, glm::ivec2 to, glm::ivec2 at) {
    const HeightSample middle = sample_at(at);
    double grain = middle.grain;
    // An edge that goes in under the other source is followed to its outline.
    if (is_hidden(middle) && !(is_hidden(sample_at(from)) && is_hidden(sample_at(to))))
      grain = stack_->sources()[middle.rank].join_grain();
    return glm::length(glm::dvec2(to - from)) > std::max(grain * mesh.steps_per_metre, 16.0);
  };
  const auto height_at = [&](glm::ivec2 at) {
    return mesh.nearest({0, 0, sample_at(at).height}).z;
  };
  split_edges(mesh, {wants, height_at});
}

int64_t RasterFaces::load(const Box2& box, const FaceRequest& request, LatticeMesh& mesh,
                          Reach& reach) const {
  Window window = window_of(box);
  if (window.empty()) return 0;
  // Splitting a face at a join may split those of the next pixel too.
  if (rank_ > 0)
    window = window.grown(1).intersection({0, 0, mosaic().grid().width, mosaic().grid().height});
  Grid<glm::dvec2> centres(window.width, window.height);
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) centres(x, y) = centre_of({window.x + x, window.y + y});
  }
  to_terrain_.apply(centres.values());
  const Grid<float> measured = request.ground.pixels(rank_, window, reach);
  Grid<float> heights = measured;
  std::optional<LoadedGround> ground;
  const auto is_void = [](float height) { return std::isnan(height); };
  if (rank_ > 0 || placed_->blend_pixels() > 0 ||
      (!request.keep_holes && std::ranges::any_of(measured.values(), is_void))) {
    Box2 covered;
    for (const glm::dvec2 centre : centres.values()) covered.add(centre);
    ground = request.ground.load(covered.grown(1 / mesh.steps_per_metre));
    take_from_ground(*ground, window, centres, request.keep_holes, heights);
  }

  int64_t voids = 0;
  for (size_t i = 0; i < centres.values().size(); ++i) {
    const float height = heights.values()[i];
    const glm::dvec3 point(centres.values()[i], std::isnan(height) ? 0 : height);
    const glm::dvec3 steps = glm::abs(point * mesh.steps_per_metre - glm::dvec3(mesh.origin));
    if (!(steps.x < lattice_reach && steps.y < lattice_reach && 2 * steps.z < lattice_reach)) {
      fail(
          "{}: the pixel at {:.0f}, {:.0f} with height {} is out of the local frame's reach. Give "
          "--nodata if that height means none, or --bounds.",
          mosaic().name(), point.x, point.y, point.z);
    }
    mesh.vertices.push_back(mesh.nearest(point));
    voids +=
        is_void(measured.values()[i]) && request.counted.contains(mesh.vertices.back()) ? 1 : 0;
  }
  add_quads(heights, request.material, mesh);
  if (!ground) return voids;
  if (rank_ > 0 && ground->may_have_joins()) follow_joins(*ground, mesh);
  widen(reach, ground->reach());
  return voids;
}

}  // namespace talus
