#include <fmt/core.h>

#include "core/globe.h"
#include "core/progress.h"
#include "verify/probes.h"
#include "verify/source_error.h"

namespace talus::checks {
namespace {

/// How near, across the ground, a point of the other surface must be.
struct Nearness {
  /// One coordinate step.
  double step = 0;
  /// Where faces were welded or cut, and the height that welding may add.
  double repaired = 0;
  double weld = 0;
};

double mesh_step_in_degrees(const ReferenceSurface& source) {
  if (!source.meshes()) return 0;
  return source.mesh_step() / globe::degree_size(source.meshes()->extent().centre().y).x;
}

/// The limits that one tile is held to, and its breaches of them.
class TileVerdict {
 public:
  TileVerdict(const Comparison& comparison, TileKey key, std::optional<double> stored,
              bool is_finest)
      : promised_(is_finest ? comparison.max_error.value_or(INFINITY) : INFINITY),
        stored_(stored.value_or(INFINITY)),
        beyond_promise_(comparison.inspection.faults, "error beyond the terrain's bound", key),
        beyond_stored_(comparison.inspection.faults, "error beyond the tile's stored bound", key),
        missing_(comparison.inspection.faults, "source ground with no triangle over it", key),
        invented_(comparison.inspection.faults, "triangle where the source has no ground", key) {}

  /// The largest gap that breaks no limit.
  [[nodiscard]] double allowed() const {
    return std::min({promised_, stored_, 1e30}) + height_slack;
  }

  void judge(glm::dvec2 position, double gap, bool is_of_source) {
    if (gap <= allowed()) return;
    if (std::isinf(gap)) return (is_of_source ? missing_ : invented_).add(position, gap, 0);
    if (gap > promised_ + height_slack) beyond_promise_.add(position, gap, promised_);
    if (gap > stored_ + height_slack) beyond_stored_.add(position, gap, stored_);
  }

  void report() const {
    for (const Breaches* breaches : {&beyond_promise_, &beyond_stored_, &missing_, &invented_})
      breaches->report();
  }

 private:
  double promised_;
  double stored_;
  Breaches beyond_promise_;
  Breaches beyond_stored_;
  Breaches missing_;
  Breaches invented_;
};

/// Walks down the tiles over one square of the sources.
class SquareMeasure {
 public:
  SquareMeasure(const Comparison& comparison, const ReferenceSquare& square, double weld)
      : comparison_(comparison),
        square_(square),
        layer_(comparison.inspection.store.table().layers.at(Layer::mesh)),
        on_globe_(comparison.inspection.store.table().frame == Frame::globe),
        weld_(weld),
        tally_(comparison.map) {}

  void run() {
    // Meshes lie over rasters, whatever the priority. On the globe they are among the pixels.
    const std::vector<glm::dvec3> pixels = visible_pixels(square_, on_globe_);
    if (pixels.empty() && square_.mesh.triangles.empty() && on_globe_) return;
    descend(square_.key.ancestor(0), nullptr, pixels, square_.mesh);
  }

  [[nodiscard]] const ErrorTally& tally() const { return tally_; }
  [[nodiscard]] double between_samples() const { return between_samples_; }
  [[nodiscard]] int64_t repaired_points() const { return repaired_points_; }

 private:
  /// A tile, seen over the part of it that is in the square.
  struct View {
    TileKey key;
    /// Nothing for another program's tile.
    std::optional<double> stored_error;
    TriangleSet triangles;
    Nearness near;
  };

  [[nodiscard]] std::optional<View> load(const TileEntry& entry) const {
    const std::optional<MeshTile> tile = comparison_.inspection.mesh_if_sound(entry.key);
    if (!tile) return std::nullopt;
    const Box2 box = tile_box(layer_.root, entry.key);
    const double step =
        tile->lattice ? 1 / tile->lattice->steps_per_metre : box.size().x / tile_span;
    const double weld = weld_ / metres();
    // Rounding and cutting each move a vertex by up to a step; so may two rounds of welding.
    const Nearness near{step * 1.001, 2 * step + 2 * std::max(weld + step / 2, 1.75 * step), weld_};
    return View{entry.key, layer_.rules == 0 ? std::nullopt : std::optional<double>(entry.error),
                triangles_of(*tile, box), near};
  }

  [[nodiscard]] double metres() const { return on_globe_ ? globe::metres_per_degree : 1; }

  void descend(TileKey key, const View* parent, std::span<const glm::dvec3> pixels,
               const TriangleSet& mesh) {
    check_cancelled(comparison_.inspection.run);
    const Box2 box = tile_box(layer_.root, key).intersection(square_.box);
    const TileEntry* entry = comparison_.tree.find(key);
    if (entry == nullptr) {
      // On the globe clients go on with the parent. In the local frame there is no ground here.
      const View nothing{key, std::nullopt, {}, parent != nullptr ? parent->near : Nearness{}};
      return measure(on_globe_ && parent != nullptr ? *parent : nothing, box, true, pixels, mesh);
    }
    const std::optional<View> view = load(*entry);
    if (!view) return;
    const bool is_leaf = comparison_.tree.child_count(key) == 0;
    if (is_leaf || view->stored_error) measure(*view, box, is_leaf, pixels, mesh);
    if (is_leaf) return;
    if (key.level < square_.key.level)
      return descend(square_.key.ancestor(key.level + 1), &*view, pixels, mesh);

    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      const Box2 quarter = tile_box(layer_.root, key.child(quadrant));
      std::vector<glm::dvec3> own_pixels;
      for (const glm::dvec3& pixel : pixels) {
        if (quarter.contains(pixel)) own_pixels.push_back(pixel);
      }
      TriangleSet own_mesh;
      own_mesh.add_within(mesh.positions, mesh.triangles, quarter.grown(view->near.repaired));
      if (on_globe_ && own_pixels.empty() && own_mesh.triangles.empty()) continue;
      descend(key.child(quadrant), &*view, own_pixels, own_mesh);
    }
  }

  void measure(const View& view, const Box2& box, bool is_finest,
               std::span<const glm::dvec3> pixels, const TriangleSet& mesh) {
    // A coarse tile's outlines may move by as much as its error.
    const double drift = on_globe_   ? mesh_step_in_degrees(comparison_.source)
                         : is_finest ? 0
                                     : view.stored_error.value_or(0);
    const double reach = std::max(view.near.repaired, drift);
    const Surface surface(view.triangles, box.grown(reach));
    TileVerdict verdict(comparison_, view.key, view.stored_error, is_finest);
    measure_pixels(view, surface, is_finest, reach, pixels, verdict);
    if (const std::optional<MeshSource>& meshes = comparison_.source.meshes()) {
      const Box2 kept = box.intersection(meshes->area().value_or(box));
      if (!kept.empty() && !on_globe_)
        measure_mesh(view, surface, kept, is_finest, reach, mesh, verdict);
      if (!kept.empty() && on_globe_ && is_finest)
        measure_between_samples(view, surface, kept, reach, mesh);
    }
    verdict.report();
  }

  /// Whether the ground nearest to a point may belong to the tile next door.
  [[nodiscard]] bool is_near_border(const View& view, glm::dvec2 point, double reach) const {
    return !on_globe_ && !tile_box(layer_.root, view.key).grown(-reach).contains(point);
  }

  void measure_pixels(const View& view, const Surface& surface, bool is_finest, double reach,
                      std::span<const glm::dvec3> pixels, TileVerdict& verdict) {
    // Pixel positions are interpolated, and on a lattice the rim is rounded.
    const double blur =
        std::max(square_.ground ? square_.ground->position_error() : 0, view.near.step * 1e-6);
    uint32_t hint = 0;
    for (const glm::dvec3& pixel : pixels) {
      double gap = on_globe_ || square_.mesh.triangles.empty() ? surface.sheet_gap_at(pixel, hint)
                                                               : surface.gap_at(pixel);
      if (gap > verdict.allowed()) gap = surface.gap_within(pixel, blur);
      if (std::isinf(gap) || (gap > verdict.allowed() && !is_finest && !on_globe_)) {
        gap = surface.gap_within(pixel, is_finest ? view.near.step : reach);
      }
      if (std::isinf(gap) && is_near_border(view, pixel, is_finest ? view.near.step : reach))
        continue;
      verdict.judge(pixel, gap, true);
      if (is_finest) tally_.add(pixel, gap);
    }
  }

  /// The point's distance from `other`. It is exact where it could be the largest so far.
  double finest_gap(const glm::dvec3& point, const Surface& other, const Nearness& near,
                    double allowed) {
    double gap = other.gap_at(point);
    if (gap > std::min(allowed, tally_.largest())) gap = other.gap_within(point, near.step);
    if (gap <= allowed) return gap;
    gap = other.gap_within(point, near.repaired);
    if (gap > allowed + near.weld) return gap;
    ++repaired_points_;
    return std::min(gap, allowed - height_slack);
  }

  /// On the globe the bound is about samples of a mesh. This finds how far its top is from the
  /// terrain anywhere, allowing `reach` across.
  void measure_between_samples(const View& view, const Surface& surface, const Box2& box,
                               double reach, const TriangleSet& mesh) {
    const Surface source(mesh, box.grown(view.near.step));
    const Box2 inner = tile_box(layer_.root, view.key).grown(-reach);
    probe_closely(source, surface, box, view.near.repaired, metres(), [&](const glm::dvec3& point) {
      if (!inner.contains(point) || surface.gap_at(point) <= between_samples_) return;
      if (source.top_within(point, view.near.step * 1e-3) > point.z + height_slack) return;
      const double gap = surface.gap_within(point, reach, between_samples_);
      if (std::isfinite(gap)) between_samples_ = std::max(between_samples_, gap);
    });
  }

  void measure_mesh(const View& view, const Surface& surface, const Box2& box, bool is_finest,
                    double reach, const TriangleSet& mesh, TileVerdict& verdict) {
    const Nearness& near = view.near;
    std::optional<Surface> source;
    if (is_finest) source.emplace(mesh, box.grown(near.repaired));
    const auto from_source = [&](const glm::dvec3& point) {
      double gap = surface.gap_at(point);
      if (gap > std::min(verdict.allowed(), is_finest ? tally_.largest() : INFINITY)) {
        gap = is_finest ? finest_gap(point, surface, near, verdict.allowed())
                        : surface.gap_within(point, reach, verdict.allowed()) - near.weld;
      }
      if (gap > verdict.allowed() && is_near_border(view, point, reach)) return;
      verdict.judge(point, gap, true);
      if (is_finest) tally_.add(point, gap);
    };
    if (!source) return probe_vertices(mesh, box, near.repaired, 1, from_source);
    probe_closely(*source, surface, box, near.repaired, 1, from_source);

    // Rasters are ground where the meshes have none.
    if (square_.ground) return;
    probe_closely(surface, *source, box, near.repaired, 1, [&](const glm::dvec3& point) {
      const double gap = finest_gap(point, *source, near, verdict.allowed());
      verdict.judge(point, gap, false);
      tally_.add(point, gap);
    });
  }

  const Comparison& comparison_;
  const ReferenceSquare& square_;
  const LayerInfo& layer_;
  bool on_globe_;
  double weld_;
  ErrorTally tally_;
  int64_t repaired_points_ = 0;
  double between_samples_ = 0;
};

/// Whether the source has two edges along the border there, at different heights.
bool source_steps_at(const OpenSeam& seam, const Surface& source, double weld) {
  const int across = seam.axis;
  const int along = 1 - across;
  const double near = 2 * weld + 0.002;
  double lowest = INFINITY;
  double highest = -INFINITY;
  source.triangles_near(Box2{seam.position, seam.position}.grown(near), [&](uint32_t triangle) {
    const std::array<glm::dvec3, 3> corners = source.set().corners(triangle);
    for (size_t i = 0; i < 3; ++i) {
      const glm::dvec3 a = corners[i] - glm::dvec3(seam.position, 0);
      const glm::dvec3 b = corners[(i + 1) % 3] - glm::dvec3(seam.position, 0);
      if (std::max(std::abs(a[across]), std::abs(b[across])) > near ||
          (a[along] < 0) == (b[along] < 0))
        continue;
      const double height = std::lerp(a.z, b.z, a[along] / (a[along] - b[along]));
      lowest = std::min(lowest, height);
      highest = std::max(highest, height);
    }
    return true;
  });
  return highest - lowest > height_slack;
}

}  // namespace

ErrorTally measure_mesh_layer(const Comparison& comparison, std::vector<OpenSeam>& open_seams) {
  const Inspection& inspection = comparison.inspection;
  const bool on_globe = inspection.store.table().frame == Frame::globe;
  const Box2 root = inspection.store.table().layers.at(Layer::mesh).root;
  const double weld = inspection.recorded(Layer::mesh, "weld").value_or(MeshOptions().weld);
  const double margin = on_globe ? (1 + 2 * weld) / globe::metres_per_degree : 0.01 + 2 * weld;
  const Box2 extent = comparison.source.extent();
  if (!on_globe && root.grown(margin).intersection(extent) != extent) {
    inspection.faults.add("the source reaches beyond the terrain");
  }

  std::mutex mutex;
  ErrorTally total(nullptr);
  int64_t repaired_points = 0;
  double between_samples = 0;
  const auto seams = std::ssize(open_seams);
  const std::array<TileKey, 2> roots{{{0, 0, 0}, {0, 1, 0}}};
  comparison.source.each_square(
      root, std::span(roots).first(on_globe ? 2 : 1), 0, margin,
      [&](const ReferenceSquare& square) {
        SquareMeasure measure(comparison, square, weld);
        measure.run();
        const std::scoped_lock lock(mutex);
        total.merge(measure.tally());
        repaired_points += measure.repaired_points();
        between_samples = std::max(between_samples, measure.between_samples());
        if (open_seams.empty()) return;
        const Surface source(square.mesh, square.box.grown(margin));
        std::erase_if(open_seams, [&](const OpenSeam& seam) {
          return square.box.contains(seam.position) && source_steps_at(seam, source, weld);
        });
      });
  if (on_globe && comparison.source.meshes()) {
    inspection.summary.set("mesh_step_m", comparison.source.mesh_step());
    inspection.summary.set("error_between_samples_m", between_samples);
    if (between_samples > comparison.max_error.value_or(INFINITY) + height_slack) {
      inspection.summary.warn(
          fmt::format("on the globe, walls become slopes {} m wide, and beside them the mesh's top "
                      "is up to {:.3f} m from the terrain. The local frame keeps walls.",
                      comparison.source.mesh_step(), between_samples));
    }
  }
  inspection.summary.count("samples_at_repairs", repaired_points);
  inspection.summary.count("source_steps_on_borders", seams - std::ssize(open_seams));
  return total;
}

}  // namespace talus::checks
