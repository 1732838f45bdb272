#include "verify/reference_surface.h"

#include "core/progress.h"
#include "schedule/parallel.h"
#include "sources/globe_sources.h"

namespace talus::checks {
namespace {

constexpr double most_square_pixels = 1 << 19;
constexpr double most_square_triangles = 1 << 19;
/// Triangles are seldom spread evenly, so a square may hold this many before it is cut again.
constexpr size_t overfull_square = size_t{1} << 20;
constexpr uint64_t square_memory = uint64_t{128} << 20;

}  // namespace

ReferenceSurface::ReferenceSurface(const Inspection& inspection, const VerifyOptions& options)
    : run_(inspection.run) {
  const TerrainTable& table = inspection.store.table();
  const bool on_globe = table.frame == Frame::globe;
  const std::string crs = on_globe ? wgs84_crs : table.crs;
  // What reading counts and notes was reported when the terrain was made.
  Summary reading;
  const std::vector<SourceFile> files = list_sources(options.sources, reading);
  const std::vector<SourceFile> raster_files = sources_of_kind(files, SourceKind::raster);
  const std::vector<SourceFile> mesh_files = sources_of_kind(files, SourceKind::mesh);
  if (on_globe) {
    const std::optional<double> bound = inspection.recorded(Layer::mesh, "max_error");
    GlobeSources ground = open_globe_sources(files, options.source, bound, {}, reading);
    rasters_.emplace(std::move(ground.stack));
    mesh_step_ = ground.mesh_step;
  } else if (!raster_files.empty()) {
    rasters_.emplace(open_mosaics(raster_files, options.source, reading),
                     RasterStack::View{.crs = crs}, options.source, reading);
  }
  if (!mesh_files.empty()) {
    const auto for_each = [this](size_t count, const std::function<void(size_t)>& task,
                                 uint64_t memory) { parallel_for(count, run_, task, memory); };
    const MeshSource& meshes =
        meshes_.emplace(files, options.source, MeshView{crs, for_each}, reading);
    if (on_globe) {
      mesh_geoid_ = Geoid::find(options.source.geoid, describe_crs(meshes.declared_crs()),
                                mesh_files[0].path);
    }
    rasters_first_ = options.source.priority == Priority::order && !raster_files.empty() &&
                     raster_files[0].argument < mesh_files[0].argument;
  }
  for (const std::string& warning : reading.warnings()) inspection.summary.warn(warning);
}

Box2 ReferenceSurface::extent() const {
  Box2 extent;
  if (rasters_) extent.add(rasters_->extent());
  if (meshes_) extent.add(meshes_->extent());
  return extent;
}

double ReferenceSurface::triangles_in(const Box2& box) const {
  if (!meshes_) return 0;
  double count = 0;
  for (const MeshFile& file : meshes_->files()) {
    const Box2 bounds = Box2{file.bounds.low, file.bounds.high}.grown(1e-9);
    if (!bounds.intersects(box)) continue;
    const glm::dvec2 share = bounds.intersection(box).size() / bounds.size();
    count += 1 + static_cast<double>(file.triangles) * share.x * share.y;
  }
  return count;
}

double ReferenceSurface::amount_in(const Box2& box) const {
  return triangles_in(box) + (rasters_ ? rasters_->coverage(box).pixels : 0);
}

void ReferenceSurface::plan(const Box2& root, TileKey key, int coarsest,
                            std::vector<TileKey>& keys) const {
  const Box2 box = tile_box(root, key);
  const Coverage coverage = rasters_ ? rasters_->coverage(box) : Coverage{};
  const double triangles = triangles_in(box);
  if (coverage.finest_pixel == 0 && triangles == 0) return;
  const bool fits = coverage.pixels <= most_square_pixels && triangles <= most_square_triangles;
  if ((fits && key.level >= coarsest) || key.level == TileKey::max_level)
    return keys.push_back(key);
  for (int quadrant = 0; quadrant < 4; ++quadrant) plan(root, key.child(quadrant), coarsest, keys);
}

void ReferenceSurface::visit_square(
    const Box2& root, TileKey key, double margin,
    const std::function<void(const ReferenceSquare&)>& visit) const {
  ReferenceSquare square{key, tile_box(root, key)};
  const Box2 wide = square.box.grown(margin);
  const bool may_split = key.level < TileKey::max_level && square.box.size().x > 16 * margin;
  const auto is_overfull = [&] {
    return may_split && square.mesh.triangles.size() > overfull_square;
  };
  for (size_t file = 0; meshes_ && file < meshes_->files().size(); ++file) {
    const Box3& bounds = meshes_->files()[file].bounds;
    if (is_overfull() || !wide.intersects({bounds.low, bounds.high})) continue;
    meshes_->read(file, [&](const TriangleBatch& batch) {
      check_cancelled(run_);
      if (!is_overfull()) square.mesh.add_within(batch.positions, batch.triangles, wide);
    });
  }
  if (is_overfull()) {
    square.mesh = {};
    for (int quadrant = 0; quadrant < 4; ++quadrant)
      visit_square(root, key.child(quadrant), margin, visit);
    return;
  }
  if (mesh_geoid_) {
    const std::vector<double> lifts = mesh_geoid_->undulations(as_lon_lat(square.mesh.positions));
    for (size_t i = 0; i < lifts.size(); ++i) square.mesh.positions[i].z += lifts[i];
  }
  if (rasters_ && rasters_->coverage(square.box).finest_pixel > 0)
    square.ground = rasters_->load(square.box);
  visit(square);
}

void ReferenceSurface::each_square(const Box2& root, std::span<const TileKey> roots, int coarsest,
                                   double margin,
                                   const std::function<void(const ReferenceSquare&)>& visit) const {
  std::vector<TileKey> keys;
  for (const TileKey key : roots) plan(root, key, coarsest, keys);
  uint64_t reading = 0;
  if (meshes_) {
    for (const MeshFile& file : meshes_->files()) reading = std::max(reading, file.read_memory);
  }
  Progress progress(run_, "Measuring the error", static_cast<double>(keys.size()));
  const auto task = [&](size_t i) {
    visit_square(root, keys[i], margin, visit);
    progress.advance();
  };
  parallel_for(keys.size(), run_, task, square_memory + reading);
}

std::vector<glm::dvec3> visible_pixels(const ReferenceSquare& square, bool rasters_first) {
  std::vector<glm::dvec3> pixels;
  if (!square.ground) return pixels;
  square.ground->visit_pixels([&pixels](const PixelRun& run) {
    for (size_t i = 0; i < run.x.size(); ++i)
      pixels.emplace_back(run.x[i], run.y[i], run.height[i]);
  });
  if (rasters_first || square.mesh.triangles.empty()) return pixels;
  // A pixel this near to the outline is joined to it.
  constexpr double outline_reach = 0.0025;
  const Surface mesh(square.mesh, square.box.grown(outline_reach));
  std::erase_if(pixels, [&mesh](const glm::dvec3& pixel) {
    return std::isfinite(mesh.top_at(pixel)) ||
           std::isfinite(mesh.top_within(pixel, outline_reach));
  });
  return pixels;
}

}  // namespace talus::checks
