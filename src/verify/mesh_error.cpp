#include <fmt/core.h>

#include <set>

#include "core/globe.h"
#include "core/progress.h"
#include "verify/probes.h"
#include "verify/ranked_surfaces.h"
#include "verify/source_error.h"

namespace talus::checks {
namespace {

/// On the globe, a sheer face may lie so many steps of a coarse tile's coordinates to the side.
constexpr double sheer_steps = 6;

/// How near, across the ground, a point of the other surface must be.
struct Nearness {
  /// One coordinate step.
  double step = 0;
  /// Where faces were welded or cut, and the height that welding may add.
  double repaired = 0;
  double weld = 0;
};

double mesh_step_in_degrees(const SourceStack& stack, const Box2& box) {
  return widest_mesh_step(stack) / globe::degree_size(box.centre().y).x;
}

/// The first method added the geoid to a mesh after rounding it to millimetres, and not before.
double slack_for(const ReferenceSurface& source) {
  const SourceStack& stack = source.stack();
  return height_slack +
         (stack.request().as_first_method && stack.on_globe() && source.has_meshes() ? 0.001 : 0);
}

/// The limits that one tile is held to, and its breaches of them.
class TileVerdict {
 public:
  TileVerdict(const Comparison& comparison, TileKey key, std::optional<double> stored,
              bool is_finest)
      : promised_(is_finest ? &comparison.bounds : nullptr),
        stored_(stored.value_or(INFINITY)),
        slack_(slack_for(comparison.source)),
        beyond_promise_(comparison.inspection.faults, "error beyond the terrain's bound", key),
        beyond_stored_(comparison.inspection.faults, "error beyond the tile's stored bound", key),
        missing_(comparison.inspection.faults, "source ground with no triangle over it", key),
        invented_(comparison.inspection.faults, "triangle where the source has no ground", key) {}

  /// The largest gap from the source of this rank that breaks no limit.
  [[nodiscard]] double allowed(int rank) const {
    return std::min({promised(rank), stored_, 1e30}) + slack_;
  }

  void judge(glm::dvec2 position, double gap, int rank, bool is_of_source) {
    if (gap <= allowed(rank)) return;
    if (std::isinf(gap)) return (is_of_source ? missing_ : invented_).add(position, gap, 0);
    if (gap > promised(rank) + slack_) beyond_promise_.add(position, gap, promised(rank));
    if (gap > stored_ + slack_) beyond_stored_.add(position, gap, stored_);
  }

  void report() const {
    for (const Breaches* breaches : {&beyond_promise_, &beyond_stored_, &missing_, &invented_})
      breaches->report();
  }

 private:
  [[nodiscard]] double promised(int rank) const {
    return promised_ != nullptr ? (*promised_)[rank] : INFINITY;
  }

  const std::vector<double>* promised_;
  double stored_;
  double slack_;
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
    const std::vector<SourcePoint> pixels = comparison_.source.visible_pixels(square_);
    if (pixels.empty() && square_.meshes.empty() && on_globe_) return;
    descend(square_.key.ancestor(0), nullptr, pixels, square_.meshes);
  }

  [[nodiscard]] const ErrorTally& tally() const { return tally_; }
  [[nodiscard]] double between_samples() const { return between_samples_; }
  /// The tiles that are farther from the ground than Cesium assumes for their level.
  [[nodiscard]] const std::set<TileKey>& beyond_level() const { return beyond_level_; }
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

  /// What checking a tile against meshes needs. `reach` is how far across their points may be.
  struct MeshCheck {
    const View& view;
    const Surface& surface;
    Box2 box;
    double reach = 0;
    TileVerdict& verdict;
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

  void descend(TileKey key, const View* parent, std::span<const SourcePoint> pixels,
               std::span<const RankedMesh> meshes) {
    check_cancelled(comparison_.inspection.run);
    const Box2 box = tile_box(layer_.root, key).intersection(square_.box);
    const TileEntry* entry = comparison_.tree.find(key);
    if (entry == nullptr) {
      // On the globe clients go on with the parent. In the local frame there is no ground here.
      const View nothing{key, std::nullopt, {}, parent != nullptr ? parent->near : Nearness{}};
      return measure(on_globe_ && parent != nullptr ? *parent : nothing, box, true, pixels, meshes);
    }
    const std::optional<View> view = load(*entry);
    if (!view) return;
    const bool is_leaf = comparison_.tree.child_count(key) == 0;
    if (is_leaf || view->stored_error) measure(*view, box, is_leaf, pixels, meshes);
    if (is_leaf) return;
    if (key.level < square_.key.level)
      return descend(square_.key.ancestor(key.level + 1), &*view, pixels, meshes);

    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      const Box2 quarter = tile_box(layer_.root, key.child(quadrant));
      std::vector<SourcePoint> own_pixels;
      for (const SourcePoint& pixel : pixels) {
        if (quarter.contains(pixel.position)) own_pixels.push_back(pixel);
      }
      std::vector<RankedMesh> own_meshes;
      for (const auto& [rank, set] : meshes) {
        TriangleSet part;
        part.add_within(set.positions, set.triangles, quarter.grown(view->near.repaired));
        if (!part.triangles.empty()) own_meshes.push_back({rank, std::move(part)});
      }
      if (on_globe_ && own_pixels.empty() && own_meshes.empty()) continue;
      descend(key.child(quadrant), &*view, own_pixels, own_meshes);
    }
  }

  void measure(const View& view, const Box2& box, bool is_finest,
               std::span<const SourcePoint> pixels, std::span<const RankedMesh> meshes) {
    const SourceStack& stack = comparison_.source.stack();
    // A coarse tile's outlines may move by as much as its error.
    const double drift = on_globe_   ? mesh_step_in_degrees(stack, box)
                         : is_finest ? 0
                                     : view.stored_error.value_or(0);
    const double reach = std::max(view.near.repaired, drift);
    const Surface surface(view.triangles, box.grown(reach));
    TileVerdict verdict(comparison_, view.key, view.stored_error, is_finest);
    measure_pixels(view, surface, is_finest, reach, pixels, verdict);
    const Box2 kept = box.intersection(stack.area().value_or(box));
    if (comparison_.source.has_meshes() && !kept.empty()) {
      const MeshCheck check{view, surface, kept, reach, verdict};
      if (on_globe_ && is_finest) measure_between_samples(check, meshes);
      if (!on_globe_) is_finest ? measure_meshes(check, meshes) : measure_vertices(check, meshes);
    }
    verdict.report();
  }

  /// Whether the ground nearest to a point may belong to the tile next door.
  [[nodiscard]] bool is_near_border(const View& view, glm::dvec2 point, double reach) const {
    return !on_globe_ && !tile_box(layer_.root, view.key).grown(-reach).contains(point);
  }

  void measure_pixels(const View& view, const Surface& surface, bool is_finest, double reach,
                      std::span<const SourcePoint> pixels, TileVerdict& verdict) {
    // Pixel positions are interpolated, and on a lattice the rim is rounded.
    const double blur =
        std::max(square_.ground ? square_.ground->position_error() : 0, view.near.step * 1e-6);
    const double of_level =
        on_globe_ && view.stored_error ? globe::level_error(view.key.level) : INFINITY;
    uint32_t hint = 0;
    for (const auto& [pixel, rank, is_narrow] : pixels) {
      if (is_narrow && !is_finest) continue;
      double gap = on_globe_ || square_.meshes.empty() ? surface.sheet_gap_at(pixel, hint)
                                                       : surface.gap_at(pixel);
      if (gap > of_level &&
          surface.gap_within(pixel, sheer_steps * view.near.step, of_level) > of_level)
        beyond_level_.insert(view.key);
      const double allowed = verdict.allowed(rank);
      if (gap > allowed) gap = surface.gap_within(pixel, blur);
      if (std::isinf(gap) || (gap > allowed && !is_finest && !on_globe_)) {
        gap = surface.gap_within(pixel, is_finest ? view.near.step : reach);
      }
      if (std::isinf(gap) && is_near_border(view, pixel, is_finest ? view.near.step : reach))
        continue;
      verdict.judge(pixel, gap, rank, true);
      if (is_finest) tally_.add(pixel, gap, rank);
    }
  }

  /// The point's distance from `other`. It is exact where it could be the largest so far.
  double finest_gap(const glm::dvec3& point, const Surface& other, const Nearness& near, int rank,
                    double allowed) {
    double gap = other.gap_at(point);
    if (gap > std::min(allowed, tally_.share_of(rank).largest))
      gap = other.gap_within(point, near.step);
    if (gap <= allowed) return gap;
    gap = other.gap_within(point, near.repaired);
    if (gap > allowed + near.weld) return gap;
    ++repaired_points_;
    return std::min(gap, allowed - height_slack);
  }

  [[nodiscard]] bool is_replaced(const RankedSurfaces& meshes, int rank, glm::dvec2 point,
                                 double reach) const {
    return meshes.hide(rank, point, reach) ||
           comparison_.source.is_under_pixels(square_, rank, point);
  }

  /// On the globe the bound is about samples of a mesh. This finds how far its top is from the
  /// terrain anywhere.
  void measure_between_samples(const MeshCheck& check, std::span<const RankedMesh> meshes) {
    const Nearness& near = check.view.near;
    const RankedSurfaces sources(meshes, check.box.grown(near.step));
    const Box2 inner = tile_box(layer_.root, check.view.key).grown(-check.reach);
    for (const RankedSurfaces::Entry& source : sources.all()) {
      const Box2 own = comparison_.source.stack().sources()[source.rank].area.value_or(inner);
      const auto probe = [&](const glm::dvec3& point) {
        if (!inner.contains(point) || !own.contains(point) ||
            check.surface.gap_at(point) <= between_samples_ ||
            source.surface.top_within(point, near.step * 1e-3) > point.z + height_slack ||
            is_replaced(sources, source.rank, point, check.reach)) {
          return;
        }
        const double gap = check.surface.gap_within(point, check.reach, between_samples_);
        if (std::isfinite(gap)) between_samples_ = std::max(between_samples_, gap);
      };
      probe_closely(source.surface, check.surface, check.box, near.repaired, metres(), probe);
    }
  }

  /// For a coarse tile.
  void measure_vertices(const MeshCheck& check, std::span<const RankedMesh> meshes) {
    const Nearness& near = check.view.near;
    const RankedSurfaces upper(meshes.first(meshes.empty() ? 0 : meshes.size() - 1),
                               check.box.grown(near.repaired));
    for (const RankedMesh& mesh : meshes) {
      const double allowed = check.verdict.allowed(mesh.rank);
      probe_vertices(mesh.set, check.box, near.repaired, 1, [&](const glm::dvec3& point) {
        if (check.surface.gap_at(point) <= allowed ||
            is_near_border(check.view, point, check.reach) ||
            is_replaced(upper, mesh.rank, point, near.repaired)) {
          return;
        }
        check.verdict.judge(point,
                            check.surface.gap_within(point, check.reach, allowed) - near.weld,
                            mesh.rank, true);
      });
    }
  }

  /// For a leaf, from the meshes to the tile and back.
  void measure_meshes(const MeshCheck& check, std::span<const RankedMesh> meshes) {
    const Nearness& near = check.view.near;
    const RankedSurfaces sources(meshes, check.box.grown(near.repaired));
    for (const RankedSurfaces::Entry& source : sources.all()) {
      const int rank = source.rank;
      const double allowed = check.verdict.allowed(rank);
      probe_closely(source.surface, check.surface, check.box, near.repaired, 1,
                    [&](const glm::dvec3& point) {
                      if (is_replaced(sources, rank, point, near.repaired)) return;
                      const double gap = finest_gap(point, check.surface, near, rank, allowed);
                      if (gap > allowed && is_near_border(check.view, point, check.reach)) return;
                      check.verdict.judge(point, gap, rank, true);
                      tally_.add(point, gap, rank);
                    });
    }
    // Rasters are ground where the meshes have none.
    if (!square_.ground) measure_back_to_meshes(check, sources);
  }

  void measure_back_to_meshes(const MeshCheck& check, const RankedSurfaces& sources) {
    const Nearness& near = check.view.near;
    const auto probe = [&](const glm::dvec3& point) {
      const RankedSurfaces::Entry* owner = sources.all().empty() ? nullptr : sources.all().data();
      if (sources.all().size() > 1) {
        // A wall closes the step from one source to the next.
        if (sources.is_on_rim(point, near.repaired)) return;
        owner = sources.owner_of(point);
      }
      const int rank = owner != nullptr ? owner->rank : 0;
      const double gap = owner != nullptr ? finest_gap(point, owner->surface, near, rank,
                                                       check.verdict.allowed(rank))
                                          : INFINITY;
      check.verdict.judge(point, gap, rank, false);
      tally_.add(point, gap, rank);
    };
    if (sources.all().empty())
      return probe_vertices(check.view.triangles, check.box, near.repaired, 1, probe);
    for (const RankedSurfaces::Entry& source : sources.all())
      probe_closely(check.surface, source.surface, check.box, near.repaired, 1, probe);
  }

  const Comparison& comparison_;
  const ReferenceSquare& square_;
  const LayerInfo& layer_;
  bool on_globe_;
  double weld_;
  ErrorTally tally_;
  int64_t repaired_points_ = 0;
  double between_samples_ = 0;
  std::set<TileKey> beyond_level_;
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
  const Box2 extent = comparison.source.stack().extent();
  if (!on_globe && root.grown(margin).intersection(extent) != extent) {
    inspection.faults.add("the source reaches beyond the terrain");
  }

  std::mutex mutex;
  ErrorTally total(nullptr);
  int64_t repaired_points = 0;
  double between_samples = 0;
  std::set<TileKey> beyond_level;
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
        beyond_level.insert(measure.beyond_level().begin(), measure.beyond_level().end());
        if (open_seams.empty()) return;
        for (const RankedMesh& mesh : square.meshes) {
          const Surface source(mesh.set, square.box.grown(margin));
          std::erase_if(open_seams, [&](const OpenSeam& seam) {
            return square.box.contains(seam.position) && source_steps_at(seam, source, weld);
          });
        }
      });
  if (on_globe && comparison.source.has_meshes()) {
    const double mesh_step = widest_mesh_step(comparison.source.stack());
    inspection.summary.set("mesh_step_m", mesh_step);
    inspection.summary.set("error_between_samples_m", between_samples);
    if (between_samples > std::ranges::min(comparison.bounds) + height_slack) {
      inspection.summary.warn(
          fmt::format("on the globe, walls become slopes {} m wide, and beside them the mesh's top "
                      "is up to {:.3f} m from the terrain. The local frame keeps walls.",
                      mesh_step, between_samples));
    }
  }
  inspection.summary.count("tiles_beyond_level_error", std::ssize(beyond_level));
  inspection.summary.count("samples_at_repairs", repaired_points);
  inspection.summary.count("source_steps_on_borders", seams - std::ssize(open_seams));
  return total;
}

}  // namespace talus::checks
