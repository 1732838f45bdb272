#include "sources/stack/file_probes.h"

#include <algorithm>
#include <cmath>

#include "core/plan_cross.h"
#include "geometry/interpolate.h"
#include "geometry/rasterise/top_surface.h"

namespace talus {
namespace {

constexpr int probes_across = 6;

using ProbedFace = std::array<glm::dvec3, 3>;

template <class Visit>
void visit_faces(const MeshSource& meshes, size_t file, Visit visit) {
  meshes.read(file, [&](const TriangleBatch& batch) {
    for (const glm::uvec3 corners : batch.triangles) {
      visit(ProbedFace{batch.positions[corners.x], batch.positions[corners.y],
                       batch.positions[corners.z]});
    }
  });
}

double doubled_plan_area(const ProbedFace& face) {
  return plan_cross(glm::dvec2(face[1] - face[0]), glm::dvec2(face[2] - face[0]));
}

/// The middles of faces in `area`, one for each equal share of what they cover.
std::vector<glm::dvec3> middles_of_faces(const MeshSource& meshes, size_t file, const Box2& area) {
  constexpr size_t wanted = size_t{probes_across} * probes_across;
  std::vector<glm::dvec3> points;
  // The share is doubled whenever it gives too many points.
  double share = 1e-3;
  double covered = 0;
  visit_faces(meshes, file, [&](const ProbedFace& face) {
    const glm::dvec3 middle = (face[0] + face[1] + face[2]) / 3.0;
    if (!area.contains(middle)) return;
    covered += std::abs(doubled_plan_area(face));
    while (covered >= share * static_cast<double>(points.size() + 1)) {
      points.push_back(middle);
      if (points.size() < 2 * wanted) continue;
      for (size_t i = 0; i < wanted; ++i) points[i] = points[2 * i + 1];
      points.resize(wanted);
      share *= 2;
    }
  });
  return points;
}

std::vector<double> top_of_mesh(const MeshSource& meshes, size_t file,
                                std::span<const glm::dvec2> places) {
  std::vector<double> heights(places.size(), NAN);
  visit_faces(meshes, file, [&](const ProbedFace& face) {
    Box2 plan;
    for (const glm::dvec3& corner : face) plan.add(glm::dvec2(corner));
    for (size_t i = 0; i < places.size(); ++i) {
      if (!plan.contains(places[i])) continue;
      const glm::dvec3 at(places[i], 0);
      const glm::dvec3 shares = glm::dvec3(doubled_plan_area({at, face[1], face[2]}),
                                           doubled_plan_area({face[0], at, face[2]}),
                                           doubled_plan_area({face[0], face[1], at})) /
                                doubled_plan_area(face);
      if (shares.x >= -1e-9 && shares.y >= -1e-9 && shares.z >= -1e-9) {
        heights[i] = std::fmax(heights[i],
                               shares.x * face[0].z + shares.y * face[1].z + shares.z * face[2].z);
      }
    }
  });
  return heights;
}

double height_in_cloud(const FaceCells& cloud, glm::dvec2 place) {
  const PlainTriangles near = cloud.load_plain({place, place});
  TopSurface top(place, {1, 1}, {0, 0}, {1, 1});
  top.add(near.positions, near.triangles);
  return std::move(top).take()(0, 0);
}

/// `pixel` is in the file's own grid.
double height_in_file(const RasterFile& file, glm::dvec2 pixel) {
  const glm::ivec2 last(file.grid().width - 1, file.grid().height - 1);
  if (!Box2{{0, 0}, last}.grown(0.5).contains(pixel) || std::min(last.x, last.y) < 1) return NAN;
  const glm::ivec2 first = glm::clamp(glm::ivec2(glm::floor(pixel)), glm::ivec2(0), last - 1);
  return bilinear(file.read({first.x, first.y, 2, 2}), 0, 0, pixel - glm::dvec2(first));
}

}  // namespace

const std::string& StackedFile::path() const { return source->files.at(index).path; }

double StackedFile::lift_at(glm::dvec2 place) const {
  if (!source->geoid) return 0;
  return source->geoid->undulation(LonLat(Reprojection(stack->crs(), wgs84_crs).apply(place)));
}

std::vector<glm::dvec3> StackedFile::points_in(const Box2& area) const {
  if (const std::optional<MeshSource>& meshes = source->meshes) {
    std::vector<glm::dvec3> points =
        middles_of_faces(*meshes, index, Reprojection(stack->crs(), meshes->crs()).apply(area));
    const Reprojection to_stack(meshes->crs(), stack->crs());
    for (glm::dvec3& point : points) point = {to_stack.apply(glm::dvec2(point)), point.z};
    if (!points.empty()) return points;
  }
  std::vector<glm::dvec2> places;
  for (int y = 0; y < probes_across; ++y) {
    for (int x = 0; x < probes_across; ++x)
      places.push_back(area.low + area.size() * (glm::dvec2(x, y) + 0.5) / double{probes_across});
  }
  const std::vector<double> heights = heights_at(places);
  std::vector<glm::dvec3> points;
  for (size_t i = 0; i < places.size(); ++i) {
    if (!std::isnan(heights[i])) points.emplace_back(places[i], heights[i]);
  }
  return points;
}

std::vector<double> StackedFile::heights_at(std::span<const glm::dvec2> places) const {
  std::vector<glm::dvec2> own(places.begin(), places.end());
  if (const std::optional<MeshSource>& meshes = source->meshes) {
    Reprojection(stack->crs(), meshes->crs()).apply(own);
    return top_of_mesh(*meshes, index, own);
  }
  std::vector<double> heights;
  if (const std::optional<CloudSource>& cloud = source->cloud) {
    Reprojection(stack->crs(), cloud->measures().crs).apply(own);
    for (const glm::dvec2 place : own)
      heights.push_back(std::isnan(place.x) ? NAN : height_in_cloud(*cloud->cells(), place));
  }
  if (const std::optional<PlacedMosaic>& raster = source->raster) {
    raster->view_to_grid(own);
    const Mosaic::Member& member = raster->mosaic().members().at(index);
    const glm::dvec2 first =
        raster->mosaic().anchor() + glm::dvec2(member.window.x, member.window.y);
    for (size_t i = 0; i < own.size(); ++i) {
      const double height = height_in_file(*member.file, own[i] - first);
      heights.push_back(std::isnan(height) ? height : height + lift_at(places[i]));
    }
  }
  return heights;
}

std::vector<StackedFile> files_by_rank(const SourceStack& stack) {
  std::vector<StackedFile> files;
  for (const StackedSource& source : stack.sources()) {
    for (size_t i = 0; i < source.boxes.size(); ++i) {
      const size_t index = source.raster ? source.raster->footprints()[i].member : i;
      if (!source.boxes[i].empty()) files.push_back({&stack, &source, index, source.boxes[i]});
    }
  }
  return files;
}

}  // namespace talus
