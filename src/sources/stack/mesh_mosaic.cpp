#include "sources/stack/mesh_mosaic.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/fail.h"
#include "geometry/rasterise/top_surface.h"

namespace talus {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder()
      : path_(std::filesystem::temp_directory_path() /
              fmt::format("talus-{:x}", std::random_device()())) {
    std::filesystem::create_directory(path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct CellsInFolder {
  std::shared_ptr<const TemporaryFolder> folder;
  MeshCells cells;
};

/// One block of the meshes' top surface.
class TopSurfaceRaster final : public RasterFile {
 public:
  /// `samples` is the block, counted on the lattice.
  TopSurfaceRaster(std::shared_ptr<const MeshCells> cells, const SampleLattice& lattice,
                   const Window& samples, std::optional<double> bound)
      : cells_(std::move(cells)),
        grid_{samples.width, samples.height,
              lattice.origin + lattice.spacing * glm::dvec2(samples.x, samples.y),
              glm::dmat2(lattice.spacing.x, 0, 0, lattice.spacing.y), cells_->source().crs()},
        lattice_(lattice),
        first_(samples.x, samples.y),
        bound_(bound) {}

  [[nodiscard]] const PixelGrid& grid() const override { return grid_; }
  [[nodiscard]] std::string format() const override { return "mesh"; }

  [[nodiscard]] Box2 box_of(const Window& window) const {
    return Box2{grid_.to_crs({window.x, window.y}),
                grid_.to_crs({window.x + window.width, window.y + window.height})}
        .grown(lattice_.spacing.x);
  }

  [[nodiscard]] Grid<float> read(const Window& window) const override {
    const auto [positions, triangles] = plain_triangles(cells_->load(box_of(window)).mesh);
    TopSurface top(lattice_.origin, lattice_.spacing, first_ + glm::ivec2(window.x, window.y),
                   {window.width, window.height});
    top.add(positions, triangles);
    return std::move(top).take();
  }

  [[nodiscard]] MissedPoints missed_points(const Window& window) const override {
    if (!bound_) return {};
    auto [positions, triangles] = plain_triangles(cells_->load(box_of(window)).mesh);
    const double step = lattice_.spacing.x;
    for (glm::dvec3& position : positions)
      position = (position - glm::dvec3(grid_.origin, 0)) / step;
    const glm::dvec2 low(window.x, window.y);
    MissedPoints missed = talus::missed_points(
        positions, triangles, {low, low + glm::dvec2(window.width, window.height)}, *bound_ / step);
    for (glm::dvec3& point : missed.creases) point.z *= step;
    for (glm::dvec3& point : missed.narrows) point.z *= step;
    return missed;
  }

 private:
  std::shared_ptr<const MeshCells> cells_;
  PixelGrid grid_;
  SampleLattice lattice_;
  glm::ivec2 first_;
  std::optional<double> bound_;
};

}  // namespace

RepairedSources repair_meshes(const SourceStack& stack, const std::filesystem::path& scratch,
                              double steps_per_metre) {
  RepairedSources repaired;
  std::shared_ptr<const TemporaryFolder> folder;
  for (const StackedSource& source : stack.sources()) {
    std::shared_ptr<const MeshCells>& cells = repaired.emplace_back();
    if (!source.meshes) continue;
    if (scratch.empty() && !folder) folder = std::make_shared<TemporaryFolder>();
    const MeshCellOptions options{folder ? folder->path() : scratch, steps_per_metre,
                                  source.settings.options.mesh.weld,
                                  fmt::format("{}-", repaired.size())};
    const auto both =
        std::make_shared<CellsInFolder>(CellsInFolder{folder, {*source.meshes, options}});
    cells = {both, &both->cells};
  }
  return repaired;
}

double mesh_step(const MeshSource& meshes, double bound) {
  const double edge = meshes.mean_edge();
  return std::exp2(std::floor(std::log2(std::clamp(4 * bound, edge / 32, edge / 4))));
}

double widest_mesh_step(const SourceStack& stack) {
  double step = 0;
  for (const StackedSource& source : stack.sources()) {
    if (source.meshes) step = std::max(step, mesh_step(*source.meshes, source.bound));
  }
  return step;
}

// In blocks, so that work follows the meshes and not their bounds.
Mosaic top_surface_mosaic(const std::shared_ptr<const MeshCells>& cells,
                          const SampleLattice& lattice, std::optional<double> bound,
                          const std::optional<Box2>& wanted) {
  constexpr int block = 1024;
  const MeshSource& source = cells->source();
  // Rounding in the repairs may move the rim onto the next sample.
  Box2 plan = Box2{source.bounds().low, source.bounds().high}.grown(0.001);
  if (wanted) {
    plan = {glm::clamp(wanted->low, plan.low, plan.high),
            glm::clamp(wanted->high, plan.low, plan.high)};
  }
  const glm::dvec2 low = glm::floor((plan.low - lattice.origin) / lattice.spacing);
  const glm::dvec2 first = glm::floor(low / double{block}) * double{block};
  const glm::dvec2 size = glm::floor((plan.high - lattice.origin) / lattice.spacing) - first + 1.0;
  if (size.x * size.y > 1e12 || std::max(size.x, size.y) > 1e9) {
    fail(
        "{}: is too wide to be sampled at a step of {} m. Choose a larger --max-error or "
        "--spacing, "
        "or make it in parts.",
        source.files().front().source.path, lattice.spacing.x);
  }
  const SampleLattice own{lattice.origin + first * lattice.spacing, lattice.spacing};
  const glm::ivec2 lead(low - first);
  const glm::ivec2 end(size);
  const Window used{lead.x, lead.y, end.x - lead.x, end.y - lead.y};

  std::vector<Mosaic::Member> members;
  for (int y = 0; y < end.y; y += block) {
    for (int x = 0; x < end.x; x += block) {
      const Window window = Window{x, y, block, block}.intersection(used);
      const auto raster = std::make_shared<TopSurfaceRaster>(cells, own, window, bound);
      const Box2 box = raster->box_of({0, 0, window.width, window.height});
      const bool is_last = x + block >= end.x && y + block >= end.y;
      if (cells->triangles_in(box) == 0 && !(is_last && members.empty())) continue;
      members.push_back({{source.files().front().source.path, SourceKind::mesh},
                         raster,
                         window,
                         std::make_shared<RasterFingerprint>(cells->fingerprint(box))});
    }
  }
  return {TopSurfaceRaster(cells, own, {0, 0, end.x, end.y}, bound).grid(), std::move(members)};
}

PlainTriangles plain_triangles(const LatticeMesh& mesh) {
  PlainTriangles plain{std::vector<glm::dvec3>(mesh.vertices.size())};
  for (uint32_t i = 0; i < plain.positions.size(); ++i) plain.positions[i] = mesh.position(i);
  plain.triangles.reserve(mesh.faces.size());
  for (const Face& face : mesh.faces)
    plain.triangles.emplace_back(face.corners[0], face.corners[1], face.corners[2]);
  return plain;
}

}  // namespace talus
