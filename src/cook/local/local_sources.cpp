#include "cook/local/local_sources.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "core/option_table.h"
#include "geometry/mesh/add_uncovered.h"
#include "geometry/mesh/repair.h"
#include "schedule/parallel.h"
#include "sources/requested_area.h"
#include "sources/round_bound.h"

namespace talus {
namespace {

/// The horizontal part of the CRS that the user asked for, or empty.
std::string requested_crs(const CookOptions& options) {
  if (options.crs.empty()) return {};
  const CrsInfo info = describe_crs(options.crs);
  if (info.geographic || info.unit != 1) {
    fail("--crs {} is not in metres, as the local frame is. Name a projected CRS, or leave it out.",
         info.name);
  }
  return info.horizontal;
}

std::optional<MeshSource> open_meshes(std::span<const SourceFile> files, const CookOptions& options,
                                      const RunOptions& run, Summary& summary) {
  if (sources_of_kind(files, SourceKind::mesh).empty()) return std::nullopt;
  MeshView view{requested_crs(options)};
  view.for_each = [&run](size_t count, const std::function<void(size_t)>& task, uint64_t memory) {
    parallel_for(count, run, task, memory);
  };
  return MeshSource(files, options.source, view, summary);
}

bool names_raster_before_mesh(std::span<const SourceFile> files) {
  const std::vector<SourceFile> rasters = sources_of_kind(files, SourceKind::raster);
  const std::vector<SourceFile> meshes = sources_of_kind(files, SourceKind::mesh);
  return !rasters.empty() && !meshes.empty() && rasters.front().argument < meshes.back().argument;
}

Box2 plan_of_faces(const LatticeMesh& mesh) {
  Box2 box;
  for (const Face& face : mesh.faces) {
    for (const uint32_t corner : face.corners) box.add(glm::dvec2(mesh.position(corner)));
  }
  return box;
}

}  // namespace

LocalSources::LocalSources(std::span<const SourceFile> files, const CookOptions& options,
                           const LocalSizes& sizes, const std::filesystem::path& scratch,
                           const RunOptions& run, Summary& summary) {
  const std::optional<MeshSource> source = open_meshes(files, options, run, summary);
  table_.crs = source ? source->crs() : requested_crs(options);
  if (source) {
    table_.vertical_datum = source->vertical_datum();
    table_.materials = source->materials();
  }
  if (!sources_of_kind(files, SourceKind::raster).empty()) {
    open_rasters(open_mosaics(files, options.source, summary), source, summary);
    if (options.source.blend > 0) summary.warn("--blend has no effect in the local frame.");
  }
  if (options.source.priority == Priority::order && names_raster_before_mesh(files)) {
    summary.warn(
        "--priority order does not move meshes under rasters; it orders only the rasters.");
  }

  const std::string& first = files.front().path;
  const SourceMeasures measures = measure(source, options.source);
  table_.extent = measures.extent;
  if (measures.extent.empty())
    fail("{}: there is no ground in the area that was asked for.", first);
  double finest = source ? source->fine_edge() / 100 : INFINITY;
  for (const RasterFaces& raster : rasters_) finest = std::min(finest, raster.shortest_side() / 10);
  const double max_error = options.max_error.value_or(round_bound(finest));
  if (!options.max_error) {
    summary.note(
        fmt::format("The bound of {} m follows from the source's detail; --max-error sets another.",
                    max_error));
  }
  const double steps = steps_for_error(max_error);
  try {
    plan_ = plan_local(measures, max_error, options.source.mesh.weld, sizes);
  } catch (const Error& error) {
    fail("{}: {}", first, error.what());
  }
  plan_.source_options = tile_choices_text(options);
  if (!source) return;
  if (const double height = std::max(-source->bounds().low.z, source->bounds().high.z);
      2 * height * steps >= lattice_reach) {
    fail("{}: a height of {:.0f} m is out of the local frame's reach. Check --up and --z-scale.",
         first, height);
  }
  meshes_.emplace(*source, MeshCellOptions{scratch, steps, plan_.weld});
}

void LocalSources::open_rasters(std::vector<Mosaic> mosaics,
                                const std::optional<MeshSource>& source, Summary& summary) {
  const std::string crs = mosaics.front().grid().crs;
  if (table_.crs.empty() && !crs.empty()) {
    table_.crs = metric_crs(crs, mosaics.front().extent());
    if (source) {
      summary.note(fmt::format("The meshes name no CRS, and were taken to be in {}.",
                               describe_crs(table_.crs).name));
    }
  }
  if (table_.vertical_datum.empty() && !crs.empty())
    table_.vertical_datum = describe_crs(crs).vertical_name;
  for (Mosaic& mosaic : mosaics) {
    const std::string path = mosaic.members().front().source.path;
    if (rasters_.emplace_back(std::move(mosaic), table_.crs).extent().empty()) {
      fail("{}: it lies outside what the terrain's CRS can show. Use --frame globe, or --crs.",
           path);
    }
  }

  std::vector<Material>& materials = table_.materials;
  const auto place =
      std::ranges::lower_bound(materials, std::string("default"), {}, &Material::name);
  raster_material_ = static_cast<uint16_t>(place - materials.begin());
  raster_material_added_ = place == materials.end() || place->name != "default";
  if (raster_material_added_) materials.insert(place, Material{"default"});
}

SourceMeasures LocalSources::measure(const std::optional<MeshSource>& source,
                                     const SourceOptions& options) const {
  SourceMeasures measures;
  const std::optional<Box2> area = requested_area(options, table_.crs);
  measures.area = area;
  double triangles = 0;
  double covered = 0;
  double most = -1;
  const auto add = [&](const Box2& whole, double count, double surface, double edge) {
    const Box2 part = area ? whole.intersection(*area) : whole;
    if (part.empty()) return;
    const glm::dvec2 shares = (part.size() + 1e-3) / (whole.size() + 1e-3);
    measures.extent.add(part);
    triangles += count * shares.x * shares.y;
    covered += surface * shares.x * shares.y;
    if (count * shares.x * shares.y > most) measures.fine_edge = edge;
    most = std::max(most, count * shares.x * shares.y);
  };
  if (source) {
    double surface = 0;
    for (const MeshFile& file : source->files()) surface += file.area;
    add({source->bounds().low, source->bounds().high},
        static_cast<double>(source->triangle_count()), surface, source->fine_edge());
  }
  for (const RasterFaces& raster : rasters_) {
    const double count = raster.triangles_in(raster.extent());
    const double pixel = raster.shortest_side() * raster.longest_side();
    add(raster.extent(), count, count * pixel / 2, std::sqrt(pixel));
  }
  measures.mean_edge = std::sqrt(2 * covered / std::max(triangles, 1e-9));
  return measures;
}

void LocalSources::report(Summary& summary) const {
  for (const RasterFaces& raster : rasters_) raster.report(summary);
}

Box2 LocalSources::kept_box(TileKey key) const {
  return plan_.box(key).intersection(table_.extent.grown(2 / plan_.steps_per_metre));
}

std::vector<Box2> LocalSources::boxes_to_read(Box2 box) const {
  // A face's normals need the faces around it, and those need all that may cover them.
  std::vector<Box2> boxes(rasters_.size() + 1);
  const auto pixel_near = [&](const RasterFaces& raster) {
    const double side = raster.longest_side();
    return raster.extent().grown(4 * side).intersects(box) ? side : 0;
  };
  double margin = 0;
  for (const RasterFaces& raster : rasters_) margin = std::max(margin, 1.5 * pixel_near(raster));
  box = box.grown(margin + 8 * plan_.weld + 0.02);
  for (size_t i = rasters_.size(); i-- > 0;) {
    boxes[i] = box;
    box = box.grown(1.5 * pixel_near(rasters_[i]));
  }
  boxes.back() = box;
  return boxes;
}

double LocalSources::triangles_in(TileKey key) const {
  const Box2 box = kept_box(key);
  if (box.empty()) return 0;
  double triangles = meshes_ ? meshes_->triangles_in(box) : 0;
  for (const RasterFaces& raster : rasters_) triangles += raster.triangles_in(box);
  return triangles;
}

bool LocalSources::may_have_ground(TileKey key) const {
  const Box2 box = kept_box(key);
  const auto has_pixels = [&](const RasterFaces& raster) { return raster.triangles_in(box) > 0; };
  return !box.empty() &&
         (std::ranges::any_of(rasters_, has_pixels) || (meshes_ && meshes_->may_have_ground(box)));
}

std::string LocalSources::fingerprint(TileKey key) const {
  if (rasters_.empty()) return meshes_ ? meshes_->fingerprint(kept_box(key)) : "";
  const std::vector<Box2> boxes =
      boxes_to_read(meshes_ ? meshes_->reach(kept_box(key)) : kept_box(key));
  std::string text = meshes_ ? meshes_->fingerprint(boxes.back()) : "";
  for (size_t i = 0; i < rasters_.size(); ++i) text += rasters_[i].fingerprint(boxes[i]);
  return text;
}

RepairedMesh LocalSources::load_meshes(const Box2& box) const {
  RepairedMesh result = meshes_ ? meshes_->load(box) : RepairedMesh{};
  LatticeMesh& mesh = result.mesh;
  const glm::i64vec3 origin(plan_.origin, 0);
  const glm::ivec3 move(mesh.origin - origin);
  for (glm::ivec3& vertex : mesh.vertices) vertex += move;
  mesh.origin = origin;
  mesh.steps_per_metre = plan_.steps_per_metre;
  if (raster_material_added_) {
    for (Face& face : mesh.faces) face.material += face.material >= raster_material_ ? 1 : 0;
  }
  return result;
}

RepairedMesh LocalSources::load(TileKey key) const {
  Box2 box = kept_box(key);
  RepairedMesh result = load_meshes(box);
  if (rasters_.empty()) return result;

  // The seam splits a mesh's face all along its edges, however far they reach.
  box.add(plan_of_faces(result.mesh));
  const std::vector<Box2> boxes = boxes_to_read(box);
  result.mesh = load_meshes(boxes.back()).mesh;
  const LatticeRect rect = plan_.rect(key);
  const LatticeRect counted{glm::max(rect.low, plan_.area.low),
                            glm::min(rect.high - 1, plan_.area.high)};
  for (size_t i = 0; i < rasters_.size(); ++i) {
    constexpr double most_triangles = 5e7;
    if (rasters_[i].triangles_in(boxes[i]) > most_triangles) {
      fail(
          "Tile {}: the sources differ too much in detail for the local frame. Leave out the "
          "coarsest, choose an area with --bounds, or use --frame globe.",
          to_string(key));
    }
    LatticeMesh faces{plan_.steps_per_metre, result.mesh.origin};
    if (const int64_t voids = rasters_[i].load(boxes[i], counted, raster_material_, faces);
        voids > 0) {
      result.counts["void_pixels"] += voids;
    }
    if (result.mesh.faces.empty()) {
      result.mesh = std::move(faces);
    } else if (!faces.faces.empty()) {
      add_uncovered(result.mesh, faces);
    }
  }
  repair(result.mesh, {gap_in_steps(0, plan_.steps_per_metre), rect, counted});
  return result;
}

}  // namespace talus
