#include "sources/globe_sources.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/fail.h"
#include "geometry/rasterise/creases.h"
#include "geometry/rasterise/top_surface.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/transformation_pool.h"
#include "sources/mesh_cells/mesh_cells.h"
#include "sources/round_bound.h"

namespace talus {
namespace {

/// The repaired meshes, and the temporary folder that they may need.
struct GlobeMeshes {
  GlobeMeshes(MeshSource source, const SourceOptions& options, const std::filesystem::path& scratch)
      : own_folder(scratch.empty() ? std::filesystem::temp_directory_path() /
                                         fmt::format("talus-{:x}", std::random_device()())
                                   : std::filesystem::path()) {
    if (scratch.empty()) std::filesystem::create_directory(own_folder);
    cells.emplace(std::move(source),
                  MeshCellOptions{.scratch = scratch.empty() ? own_folder : scratch,
                                  .weld = options.mesh.weld});
  }
  GlobeMeshes(const GlobeMeshes&) = delete;
  GlobeMeshes& operator=(const GlobeMeshes&) = delete;
  ~GlobeMeshes() {
    cells.reset();
    std::error_code ignored;
    if (!own_folder.empty()) std::filesystem::remove_all(own_folder, ignored);
  }

  std::filesystem::path own_folder;
  std::optional<MeshCells> cells;
};

/// One block of the meshes' top surface, sampled as it is read.
class TopSurfaceRaster final : public RasterFile {
 public:
  TopSurfaceRaster(std::shared_ptr<const MeshCells> cells, PixelGrid grid)
      : cells_(std::move(cells)), grid_(std::move(grid)) {}

  [[nodiscard]] const PixelGrid& grid() const override { return grid_; }
  [[nodiscard]] std::string format() const override { return "mesh"; }

  [[nodiscard]] Box2 box_of(const Window& window) const {
    return Box2{grid_.to_crs({window.x, window.y}),
                grid_.to_crs({window.x + window.width, window.y + window.height})}
        .grown(grid_.steps[0].x);
  }

  [[nodiscard]] Grid<float> read(const Window& window) const override {
    const auto [positions, triangles] = faces_in(window);
    TopSurface top(grid_.origin, glm::dvec2(grid_.steps[0].x), {window.x, window.y},
                   {window.width, window.height});
    top.add(positions, triangles);
    return std::move(top).take();
  }

  [[nodiscard]] std::vector<glm::dvec3> creases(const Window& window) const override {
    auto [positions, triangles] = faces_in(window);
    const double step = grid_.steps[0].x;
    for (glm::dvec3& position : positions)
      position = (position - glm::dvec3(grid_.origin, 0)) / step;
    const glm::dvec2 low(window.x, window.y);
    std::vector<glm::dvec3> points =
        crease_points(positions, triangles, {low, low + glm::dvec2(window.width, window.height)});
    for (glm::dvec3& point : points) point.z *= step;
    return points;
  }

 private:
  [[nodiscard]] std::pair<std::vector<glm::dvec3>, std::vector<glm::uvec3>> faces_in(
      const Window& window) const {
    const LatticeMesh mesh = cells_->load(box_of(window)).mesh;
    std::vector<glm::dvec3> positions(mesh.vertices.size());
    for (uint32_t i = 0; i < positions.size(); ++i) positions[i] = mesh.position(i);
    std::vector<glm::uvec3> triangles;
    triangles.reserve(mesh.faces.size());
    for (const Face& face : mesh.faces)
      triangles.emplace_back(face.corners[0], face.corners[1], face.corners[2]);
    return {std::move(positions), std::move(triangles)};
  }

  std::shared_ptr<const MeshCells> cells_;
  PixelGrid grid_;
};

/// In blocks, so that work follows the meshes and not their bounds.
Mosaic top_surface_mosaic(const std::shared_ptr<const MeshCells>& cells, double step) {
  constexpr int block = 1024;
  const MeshSource& source = cells->source();
  const glm::dvec2 first =
      glm::floor(glm::dvec2(source.bounds().low) / step / double{block}) * double{block};
  const glm::dvec2 size = glm::floor(glm::dvec2(source.bounds().high) / step) - first + 1.0;
  if (size.x * size.y > 1e12) {
    fail(
        "{}: is too wide for the globe at a step of {} m. Choose a larger --max-error, or cook it "
        "in parts.",
        source.files().front().source.path, step);
  }
  // The positions' own CRS may have been made metric; the heights' datum is as declared.
  const CrsInfo declared = describe_crs(source.declared_crs());
  const std::string crs = declared.vertical.empty()
                              ? source.crs()
                              : wkt_of(compound_crs(source.crs(), declared.vertical));
  const PixelGrid whole{static_cast<int>(size.x), static_cast<int>(size.y), first * step,
                        glm::dmat2(step), crs};

  std::vector<Mosaic::Member> members;
  for (int y = 0; y < whole.height; y += block) {
    for (int x = 0; x < whole.width; x += block) {
      const Window window =
          Window{x, y, block, block}.intersection({0, 0, whole.width, whole.height});
      const auto raster = std::make_shared<TopSurfaceRaster>(
          cells, PixelGrid{window.width, window.height, whole.to_crs({x, y}), whole.steps, crs});
      const Box2 box = raster->box_of({0, 0, window.width, window.height});
      if (cells->triangles_in(box) == 0) continue;
      members.push_back({{source.files().front().source.path, SourceKind::mesh},
                         raster,
                         window,
                         std::make_shared<RasterFingerprint>(cells->fingerprint(box))});
    }
  }
  return {whole, std::move(members)};
}

}  // namespace

GlobeSources open_globe_sources(std::span<const SourceFile> files, const SourceOptions& options,
                                std::optional<double> max_error,
                                const std::filesystem::path& scratch, Summary& summary) {
  std::vector<Mosaic> mosaics = open_mosaics(files, options, summary);
  double suitable = 100;
  for (const Mosaic& mosaic : mosaics) {
    suitable = std::min(
        suitable, round_bound(std::max(mosaic.pixel_metres().x, mosaic.pixel_metres().y) / 4));
  }

  double step = 0;
  if (!sources_of_kind(files, SourceKind::mesh).empty()) {
    // The stack cuts to the area, which is given in degrees.
    SourceOptions uncut = options;
    uncut.bounds = std::nullopt;
    uncut.around = std::nullopt;
    uncut.size = 0;
    MeshSource source(files, uncut, {}, summary);
    if (source.crs().empty()) {
      fail(
          "{}: has no CRS, so it has no place on the globe. Give one with --source-crs, or use "
          "--frame local.",
          source.files().front().source.path);
    }
    const double edge = source.mean_edge();
    suitable = std::min(suitable, round_bound(edge / 64));
    step = std::exp2(
        std::floor(std::log2(std::clamp(4 * max_error.value_or(suitable), edge / 32, edge / 4))));
    summary.set("mesh_step_m", step);
    summary.note(fmt::format(
        "On the globe a mesh's top surface is kept, and walls become slopes {} m wide.", step));
    const auto meshes = std::make_shared<GlobeMeshes>(std::move(source), options, scratch);
    mosaics.insert(mosaics.begin(), top_surface_mosaic({meshes, &*meshes->cells}, step));
  }

  if (!max_error) {
    summary.note(fmt::format(
        "An error of {} m was chosen to suit the source's resolution; set it with --max-error.",
        suitable));
  }
  const RasterStack::View view{wgs84_crs, true, options.outside_height.value_or(0)};
  return {RasterStack(std::move(mosaics), view, options, summary), max_error.value_or(suitable),
          step};
}

}  // namespace talus
