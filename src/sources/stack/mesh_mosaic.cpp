#include "sources/stack/mesh_mosaic.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <random>

#include "core/fail.h"
#include "geometry/rasterise/top_surface.h"
#include "sources/raster/windows.h"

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

/// The steepest way between two points that tiles of a usual size can follow within the bound.
double steepest_point(double bound) {
  constexpr double tile_step = 0.0003;
  return std::clamp(bound / tile_step, steepest_ground, 300.0);
}

/// The vertices in `box`, but for the foot of an edge that is both short and as steep as a wall.
/// All are in units of the grid.
MissedPoints points_of_cloud(std::span<const glm::dvec3> positions,
                             std::span<const glm::uvec3> triangles, const Box2& box,
                             double steepest) {
  constexpr double short_edge = 0.5;
  std::vector<bool> is_foot(positions.size());
  for (const glm::uvec3 triangle : triangles) {
    for (int i = 0; i < 3; ++i) {
      const uint32_t from = triangle[i];
      const uint32_t to = triangle[(i + 1) % 3];
      const glm::dvec3 edge = positions[to] - positions[from];
      const double length = glm::length(glm::dvec2(edge));
      if (length < short_edge && std::abs(edge.z) > steepest * length)
        is_foot[edge.z > 0 ? from : to] = true;
    }
  }
  MissedPoints missed;
  for (size_t i = 0; i < positions.size(); ++i) {
    const glm::dvec3& point = positions[i];
    if (!is_foot[i] && box.contains(point) && point.x < box.high.x && point.y < box.high.y)
      missed.creases.push_back(point);
  }
  return missed;
}

/// How a source's triangles are sampled.
struct Sampling {
  std::shared_ptr<const FaceCells> cells;
  SampleLattice lattice;
  std::optional<double> bound;
  bool is_cloud = false;
};

/// One block of the meshes' top surface.
class TopSurfaceRaster final : public RasterFile {
 public:
  /// `samples` is the block, counted on the lattice.
  TopSurfaceRaster(const Sampling& sampling, const Window& samples)
      : sampling_(sampling),
        grid_{samples.width, samples.height,
              sampling.lattice.origin + sampling.lattice.spacing * glm::dvec2(samples.x, samples.y),
              glm::dmat2(sampling.lattice.spacing.x, 0, 0, sampling.lattice.spacing.y),
              sampling.cells->measures().crs},
        first_(samples.x, samples.y) {}

  [[nodiscard]] const PixelGrid& grid() const override { return grid_; }
  [[nodiscard]] std::string format() const override { return "mesh"; }

  [[nodiscard]] Box2 box_of(const Window& window) const {
    return Box2{grid_.to_crs({window.x, window.y}),
                grid_.to_crs({window.x + window.width, window.y + window.height})}
        .grown(sampling_.lattice.spacing.x);
  }

  [[nodiscard]] Grid<float> read(const Window& window) const override {
    Reach ignored = Reach::own;
    return read_reaching(window, ignored);
  }

  [[nodiscard]] Grid<float> read_reaching(const Window& window, Reach& reach) const override {
    const SampleLattice& lattice = sampling_.lattice;
    TopSurface top(lattice.origin, lattice.spacing, first_ + glm::ivec2(window.x, window.y),
                   {window.width, window.height});
    each_piece(window, [&](const Window& piece) {
      const PlainTriangles loaded = sampling_.cells->load_plain(box_of(piece));
      top.add(loaded.positions, loaded.triangles);
      widen(reach, std::min(loaded.reach, Reach::near));
    });
    return std::move(top).take();
  }

  [[nodiscard]] MissedPoints missed_points(const Window& window) const override {
    if (!sampling_.bound) return {};
    if (!sampling_.is_cloud) return missed_in(window);
    MissedPoints missed{.steepest = steepest_point(*sampling_.bound)};
    each_piece(window, [&](const Window& piece) {
      std::ranges::copy(missed_in(piece).creases, std::back_inserter(missed.creases));
    });
    std::ranges::sort(missed.creases, {}, [](const glm::dvec3& p) { return std::pair(p.y, p.x); });
    return missed;
  }

 private:
  void each_piece(const Window& window, const std::function<void(const Window&)>& visit) const {
    const auto triangles = [this](const Window& piece) {
      return sampling_.cells->triangles_in(box_of(piece));
    };
    // A piece is loaded with a sample to spare all round, so halving a tiny one gains nothing.
    const double most =
        std::max(sampling_.cells->piece_triangles(), 2 * triangles({window.x, window.y, 1, 1}));
    for_each_piece(window, most, triangles, visit);
  }

  [[nodiscard]] MissedPoints missed_in(const Window& window) const {
    PlainTriangles loaded = sampling_.cells->load_plain(box_of(window));
    const double step = sampling_.lattice.spacing.x;
    for (glm::dvec3& position : loaded.positions)
      position = (position - glm::dvec3(grid_.origin, 0)) / step;
    const glm::dvec2 low(window.x, window.y);
    const Box2 box{low, low + glm::dvec2(window.width, window.height)};
    MissedPoints missed = sampling_.is_cloud
                              ? points_of_cloud(loaded.positions, loaded.triangles, box,
                                                steepest_point(*sampling_.bound))
                              : talus::missed_points(loaded.positions, loaded.triangles, box,
                                                     *sampling_.bound / step);
    for (glm::dvec3& point : missed.creases) point.z *= step;
    for (glm::dvec3& point : missed.narrows) point.z *= step;
    return missed;
  }

  Sampling sampling_;
  PixelGrid grid_;
  glm::ivec2 first_;
};

}  // namespace

RepairedSources repair_meshes(const SourceStack& stack, const std::filesystem::path& scratch,
                              double steps_per_metre, bool keeps_undersides) {
  RepairedSources repaired;
  std::shared_ptr<const TemporaryFolder> folder;
  for (const StackedSource& source : stack.sources()) {
    std::shared_ptr<const FaceCells>& cells = repaired.emplace_back();
    if (source.cloud) cells = source.cloud->cells(steps_per_metre);
    if (!source.meshes) continue;
    if (scratch.empty() && !folder) folder = std::make_shared<TemporaryFolder>();
    cells = std::make_shared<MeshCells>(
        *source.meshes,
        MeshCellOptions{folder ? folder->path() : scratch, steps_per_metre,
                        source.settings.options.mesh.weld, fmt::format("{}-", repaired.size()),
                        folder, keeps_undersides});
  }
  return repaired;
}

// A cloud is held at its points, so its samples need only be about as dense as those.
double mesh_step(const StackedSource& source) {
  const double edge = source.detail();
  const double step = source.cloud ? 1.4 * edge : std::clamp(4 * source.bound, edge / 32, edge / 4);
  return std::exp2(std::floor(std::log2(step)));
}

double widest_mesh_step(const SourceStack& stack) {
  double step = 0;
  for (const StackedSource& source : stack.sources()) {
    if (source.faces) step = std::max(step, mesh_step(source));
  }
  return step;
}

// In blocks, so that work follows the meshes and not their bounds.
Mosaic top_surface_mosaic(const StackedSource& source,
                          const std::shared_ptr<const FaceCells>& cells,
                          const SampleLattice& lattice, std::optional<double> bound,
                          const std::optional<Box2>& wanted) {
  constexpr int block = 1024;
  const FaceMeasures& faces = cells->measures();
  // Rounding in the repairs may move the rim onto the next sample.
  Box2 plan = Box2{faces.bounds.low, faces.bounds.high}.grown(0.001);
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
        faces.name, lattice.spacing.x);
  }
  const Sampling own{cells,
                     {lattice.origin + first * lattice.spacing, lattice.spacing},
                     bound,
                     source.cloud.has_value()};
  const glm::ivec2 lead(low - first);
  const glm::ivec2 end(size);
  const Window used{lead.x, lead.y, end.x - lead.x, end.y - lead.y};

  std::vector<Mosaic::Member> members;
  for (int y = 0; y < end.y; y += block) {
    for (int x = 0; x < end.x; x += block) {
      const Window window = Window{x, y, block, block}.intersection(used);
      const auto raster = std::make_shared<TopSurfaceRaster>(own, window);
      const Box2 box = raster->box_of({0, 0, window.width, window.height});
      const bool is_last = x + block >= end.x && y + block >= end.y;
      if (cells->triangles_in(box) == 0 && !(is_last && members.empty())) continue;
      const auto fingerprint = [&](Reach reach) {
        return std::make_shared<RasterFingerprint>(
            [cells, box, reach] { return cells->fingerprint(box, reach); });
      };
      members.push_back({{faces.name, SourceKind::mesh},
                         raster,
                         window,
                         fingerprint(Reach::own),
                         fingerprint(Reach::all)});
    }
  }
  return {TopSurfaceRaster(own, {0, 0, end.x, end.y}).grid(), std::move(members)};
}

}  // namespace talus
