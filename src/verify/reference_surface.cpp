#include "verify/reference_surface.h"

#include "archive/cesium_folder.h"
#include "core/progress.h"
#include "formats/height_tile.h"
#include "schedule/parallel.h"
#include "sources/stack/source_list.h"
#include "verify/ranked_surfaces.h"

namespace talus::checks {
namespace {

constexpr double most_square_pixels = 1 << 19;
constexpr double most_square_triangles = 1 << 19;
/// Triangles are seldom spread evenly, so a square may hold this many before it is cut again.
constexpr size_t overfull_square = size_t{1} << 20;
constexpr uint64_t square_memory = uint64_t{128} << 20;

SourceStack recall_stack(const Inspection& inspection, Layer layer, const VerifyOptions& options) {
  const TerrainTable table = with_private_paths(inspection.store);
  const LayerInfo& made = table.layers.at(layer);
  // What reading counts and notes was reported when the terrain was made.
  Summary reading;
  RecalledGround ground = recall_ground(made, options.sources, options.source, reading);
  if (!ground.settings.max_error)
    ground.settings.max_error = inspection.recorded(layer, "max_error");
  SourceStack stack(ground.files, ground.settings,
                    {table.frame, table.frame == Frame::local ? table.crs : "",
                     in_parallel(inspection.run), made.rules == 1},
                    reading);
  for (const std::string& warning : reading.warnings()) inspection.summary.warn(warning);
  return stack;
}

/// Calls `visit` with the rank, the meshes, the place among their files and the box of each file.
template <class Visit>
void for_each_mesh_file(const SourceStack& stack, Visit visit) {
  for (int rank = 0; rank < std::ssize(stack.sources()); ++rank) {
    const StackedSource& source = stack.sources()[rank];
    for (size_t file = 0; source.meshes && file < source.boxes.size(); ++file) {
      if (!source.boxes[file].empty()) visit(rank, *source.meshes, file, source.boxes[file]);
    }
  }
}

}  // namespace

ReferenceSurface::ReferenceSurface(const Inspection& inspection, Layer layer,
                                   const VerifyOptions& options)
    : run_(inspection.run), layer_(layer), stack_(recall_stack(inspection, layer, options)) {
  const double steps = inspection.recorded(layer, "steps_per_metre").value_or(1000);
  for (const StackedSource& source : stack_.sources())
    clouds_.push_back(source.cloud && !stack_.on_globe() ? source.cloud->cells(steps) : nullptr);
  bool has_samples = false;
  for (int rank = 0; rank < std::ssize(stack_.sources()); ++rank)
    has_samples = has_samples || is_sampled(rank);
  if (!has_samples) return;
  SampleView view{.run = run_};
  if (layer == Layer::height) {
    const HeightfieldLayout layout =
        heightfield_layout(inspection.store.table(), inspection.store.name());
    view.lattice = {layout.south_west, layout.spacing};
  }
  samples_.emplace(stack_, repair_meshes(stack_, {}, steps), view);
}

bool ReferenceSurface::has_meshes() const {
  return std::ranges::any_of(stack_.sources(), [this](const StackedSource& source) {
    return source.meshes || (source.cloud && !stack_.on_globe());
  });
}

bool ReferenceSurface::is_sampled(int rank) const {
  const StackedSource& source = stack_.sources().at(rank);
  return source.raster || stack_.on_globe() ||
         (layer_ == Layer::height && source.settings.options.blend > 0 &&
          stack_.sources().size() > 1);
}

double ReferenceSurface::triangles_in(const Box2& box) const {
  double count = 0;
  for_each_mesh_file(
      stack_, [&](int /*rank*/, const MeshSource& meshes, size_t file, const Box2& own) {
        const Box2 bounds = own.grown(1e-9);
        if (!bounds.intersects(box)) return;
        const glm::dvec2 share = bounds.intersection(box).size() / bounds.size();
        count += 1 + static_cast<double>(meshes.files()[file].triangles) * share.x * share.y;
      });
  for (const auto& cloud : clouds_) count += cloud ? cloud->triangles_in(box) : 0;
  return count;
}

double ReferenceSurface::amount_in(const Box2& box) const {
  return triangles_in(box) + (samples_ ? samples_->coverage(box).pixels : 0);
}

void ReferenceSurface::plan(const Box2& root, TileKey key, int coarsest,
                            std::vector<TileKey>& keys) const {
  const Box2 box = tile_box(root, key);
  const Coverage coverage = samples_ ? samples_->coverage(box) : Coverage{};
  const double triangles = triangles_in(box);
  if (coverage.finest_pixel == 0 && triangles == 0) return;
  const bool fits = coverage.pixels <= most_square_pixels && triangles <= most_square_triangles;
  if ((fits && key.level >= coarsest) || key.level == TileKey::max_level)
    return keys.push_back(key);
  for (int quadrant = 0; quadrant < 4; ++quadrant) plan(root, key.child(quadrant), coarsest, keys);
}

bool ReferenceSurface::read_meshes(const Box2& box, size_t most,
                                   std::vector<RankedMesh>& found) const {
  size_t count = 0;
  std::vector<glm::dvec2> places;
  std::vector<glm::dvec3> moved;
  for_each_mesh_file(stack_, [&](int rank, const MeshSource& meshes, size_t file, const Box2& own) {
    if (count > most || !box.intersects(own)) return;
    if (found.empty() || found.back().rank != rank) found.push_back({rank});
    TriangleSet& set = found.back().set;
    const Reprojection to_stack(meshes.crs(), stack_.crs());
    meshes.read(file, [&](const TriangleBatch& batch) {
      check_cancelled(run_);
      if (count > most) return;
      std::span<const glm::dvec3> positions = batch.positions;
      if (!to_stack.is_identity()) {
        places.assign(positions.begin(), positions.end());
        to_stack.apply(places);
        moved.resize(places.size());
        for (size_t i = 0; i < moved.size(); ++i) moved[i] = {places[i], positions[i].z};
        positions = moved;
      }
      count -= set.triangles.size();
      set.add_within(positions, batch.triangles, box);
      count += set.triangles.size();
    });
  });
  for (int rank = 0; rank < std::ssize(clouds_) && count <= most; ++rank) {
    if (!clouds_[rank] || clouds_[rank]->triangles_in(box) == 0) continue;
    PlainTriangles ground = clouds_[rank]->load_plain(box);
    count += ground.triangles.size();
    found.push_back({rank, {std::move(ground.positions), std::move(ground.triangles)}});
  }
  std::ranges::sort(found, {}, &RankedMesh::rank);
  std::erase_if(found, [](const RankedMesh& mesh) { return mesh.set.triangles.empty(); });
  return count <= most;
}

void ReferenceSurface::visit_square(
    const Box2& root, TileKey key, double margin,
    const std::function<void(const ReferenceSquare&)>& visit) const {
  ReferenceSquare square{key, tile_box(root, key)};
  const bool may_split = key.level < TileKey::max_level && square.box.size().x > 16 * margin;
  if (!read_meshes(square.box.grown(margin), may_split ? overfull_square : SIZE_MAX,
                   square.meshes)) {
    square.meshes = {};
    for (int quadrant = 0; quadrant < 4; ++quadrant)
      visit_square(root, key.child(quadrant), margin, visit);
    return;
  }
  if (samples_ && samples_->coverage(square.box).finest_pixel > 0)
    square.ground = samples_->load(square.box);
  visit(square);
}

void ReferenceSurface::each_square(const Box2& root, std::span<const TileKey> roots, int coarsest,
                                   double margin,
                                   const std::function<void(const ReferenceSquare&)>& visit) const {
  std::vector<TileKey> keys;
  for (const TileKey key : roots) plan(root, key, coarsest, keys);
  uint64_t reading = 0;
  for_each_mesh_file(stack_,
                     [&](int /*rank*/, const MeshSource& meshes, size_t file, const Box2& /*box*/) {
                       reading = std::max(reading, meshes.files()[file].read_memory);
                     });
  Progress progress(run_, "Measuring the error", static_cast<double>(keys.size()));
  const auto task = [&](size_t i) {
    visit_square(root, keys[i], margin, visit);
    progress.advance();
  };
  parallel_for(keys.size(), run_, task, square_memory + reading);
}

std::vector<SourcePoint> ReferenceSurface::visible_pixels(const ReferenceSquare& square) const {
  std::vector<SourcePoint> pixels;
  if (!square.ground) return pixels;
  square.ground->visit_pixels([&](const PixelRun& run) {
    if (!is_sampled(run.rank)) return;
    for (size_t i = 0; i < run.x.size(); ++i)
      pixels.push_back({{run.x[i], run.y[i], run.height[i]}, run.rank, run.is_narrow});
  });
  if (stack_.on_globe() || (square.meshes.empty() && !stack_.area())) return pixels;
  // A pixel this near to the outline is joined to it.
  constexpr double outline_reach = 0.0025;
  const RankedSurfaces meshes(square.meshes, square.box.grown(outline_reach));
  const std::optional<Box2>& area = stack_.area();
  std::erase_if(pixels, [&](const SourcePoint& pixel) {
    return (area && !area->contains(pixel.position)) ||
           meshes.hide(pixel.rank, pixel.position, outline_reach);
  });
  return pixels;
}

bool ReferenceSurface::is_under_pixels(const ReferenceSquare& square, int rank,
                                       glm::dvec2 point) const {
  for (int upper = 0; upper < rank && square.ground; ++upper) {
    if (is_sampled(upper) && square.ground->is_measured_by(upper, point)) return true;
  }
  return false;
}

}  // namespace talus::checks
