#include "sources/mesh_cells/mesh_cells.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/fail.h"
#include "sources/mesh_cells/spill.h"

namespace talus {
namespace {

using Segment = std::array<glm::ivec3, 2>;

Box2 plan_of_file(const MeshFile& file) {
  return {glm::dvec2(file.bounds.low), glm::dvec2(file.bounds.high)};
}

/// Collects faces from chunks into one mesh, and counts what was mended as they were spilled.
class FaceGatherer {
 public:
  FaceGatherer(LatticeMesh& mesh, const LatticeRect& counted) : mesh_(mesh), counted_(counted) {}

  /// Takes the faces whose bounds `wanted` accepts.
  template <class Wanted>
  void take(const Chunk& chunk, const Spill::Entry& entry, const Wanted& wanted) {
    numbers_.assign(chunk.vertices.size(), no_index);
    for (size_t i = 0; i < chunk.triangles.size(); ++i) {
      const auto [a, b, c] = chunk.triangles[i].corners;
      if (!wanted(plan_bounds(chunk.vertices[a], chunk.vertices[b], chunk.vertices[c]))) continue;
      const Facing facing = chunk.facings[i];
      const Face face{{number(chunk, a), number(chunk, b), number(chunk, c)},
                      chunk.triangles[i].material,
                      facing == Facing::wall,
                      false,
                      i < entry.undersides.size() && entry.undersides[i]};
      if (facing != Facing::no_area) mesh_.faces.push_back(face);
      if (facing == Facing::up || !counted_.contains(chunk.vertices[a])) continue;
      turned += facing == Facing::down && !face.underside ? 1 : 0;
      without_area += facing == Facing::no_area ? 1 : 0;
    }
  }

  int64_t vertices = 0;
  int64_t turned = 0;
  int64_t without_area = 0;

 private:
  uint32_t number(const Chunk& chunk, uint16_t vertex) {
    if (numbers_[vertex] == no_index) {
      numbers_[vertex] = static_cast<uint32_t>(mesh_.vertices.size());
      mesh_.vertices.push_back(chunk.vertices[vertex]);
      if (counted_.contains(chunk.vertices[vertex])) vertices += chunk.is_first[vertex];
    }
    return numbers_[vertex];
  }

  LatticeMesh& mesh_;
  LatticeRect counted_;
  std::vector<uint32_t> numbers_;
};

/// The edges that leave `inner`, of the faces that meet `core`.
std::vector<Segment> edges_leaving(const LatticeMesh& mesh, const LatticeRect& core,
                                   const LatticeRect& inner) {
  std::vector<Segment> edges;
  for (const Face& face : mesh.faces) {
    const std::array at{mesh.vertices[face.corners[0]], mesh.vertices[face.corners[1]],
                        mesh.vertices[face.corners[2]]};
    if (inner.contains(at[0]) && inner.contains(at[1]) && inner.contains(at[2])) continue;
    if (!meets(core, at[0], at[1], at[2])) continue;
    for (size_t i = 0; i < 3; ++i) {
      const Segment edge{at[i], at[(i + 1) % 3]};
      if (!inner.contains(edge[0]) || !inner.contains(edge[1])) edges.push_back(edge);
    }
  }
  return edges;
}

}  // namespace

FaceMeasures measures_of(const MeshSource& source) {
  FaceMeasures measures{.name = source.files().front().source.path,
                        .crs = source.crs(),
                        .bounds = source.bounds(),
                        .triangles = static_cast<double>(source.triangle_count()),
                        .mean_edge = source.mean_edge(),
                        .fine_edge = source.fine_edge()};
  for (const MeshFile& file : source.files()) measures.area += file.area;
  return measures;
}

struct MeshCells::State {
  struct File {
    std::mutex mutex;
    std::unique_ptr<Spill> spill;
    /// Judging takes the `mutex` of other files, so it has its own.
    std::mutex judging;
    bool is_judged = false;
  };

  State(MeshSource meshes, MeshCellOptions chosen)
      : source(std::move(meshes)),
        measures(measures_of(source)),
        options(std::move(chosen)),
        files(source.files().size()),
        gap(gap_in_steps(options.weld, options.steps_per_metre)),
        reach(repair_reach(gap)) {
    frame.steps_per_metre = options.steps_per_metre;
    frame.origin = glm::i64vec3(glm::floor(source.bounds().low * options.steps_per_metre));
  }

  /// The rectangle of lattice points in a box. With `outwards`, it is rounded out to enclose the
  /// box.
  [[nodiscard]] LatticeRect rect_of(const Box2& box, bool outwards) const {
    // A box that is on the lattice but for rounding stays where it is.
    constexpr double slack = 1e-3;
    const auto to_lattice = [&](glm::dvec2 steps) {
      return glm::ivec2(glm::clamp(steps - glm::dvec2(glm::dvec3(frame.origin)),
                                   -0.25 * lattice_reach, 0.75 * lattice_reach));
    };
    const glm::dvec2 low = box.low * frame.steps_per_metre;
    const glm::dvec2 high = to_lattice(glm::ceil(box.high * frame.steps_per_metre - slack));
    if (outwards) return {to_lattice(glm::floor(low + slack)), glm::ivec2(high)};
    return {to_lattice(glm::ceil(low - slack)), glm::ivec2(high) - 1};
  }

  [[nodiscard]] Spill& spill(size_t file) {
    const std::lock_guard lock(files[file].mutex);
    if (!files[file].spill) {
      files[file].spill = std::make_unique<Spill>(
          source, file, frame, options.scratch / fmt::format("{}{}.spill", options.name, file),
          options.keeps_undersides);
    }
    return *files[file].spill;
  }

  /// The files that may hold the floors of a file's ceilings: those that reach lower than its top,
  /// if they lie over half of its plan. Tiles of one survey hardly overlap, and so have none.
  [[nodiscard]] std::vector<size_t> files_below(size_t file) const {
    std::vector<size_t> below;
    if (!options.keeps_undersides) return below;
    const MeshFile& own = source.files()[file];
    const Box2 plan = plan_of_file(own);
    double overlap = 0;
    for (size_t i = 0; i < files.size(); ++i) {
      const MeshFile& other = source.files()[i];
      if (i == file || other.bounds.low.z >= own.bounds.high.z ||
          !plan.intersects(plan_of_file(other)))
        continue;
      const glm::dvec2 size = plan.intersection(plan_of_file(other)).size();
      overlap += size.x * size.y;
      below.push_back(i);
    }
    if (2 * overlap <= plan.size().x * plan.size().y) below.clear();
    return below;
  }

  /// A spill whose undersides are marked.
  [[nodiscard]] const Spill& judged_spill(size_t file) {
    Spill& own = spill(file);
    const std::lock_guard lock(files[file].judging);
    if (files[file].is_judged) return own;
    const std::vector<size_t> below = files_below(file);
    const auto floors = [&](const LatticeRect& wanted, const UndersideFinder::VisitChunk& visit) {
      for (const size_t other : below) {
        spill(other).visit(
            [&](const LatticeRect& bounds) { return wanted.intersects(bounds); },
            [&](const Chunk& chunk, const Spill::Entry& entry) { visit(chunk, entry.bounds); });
      }
    };
    own.find_undersides(below.empty() ? UndersideFinder::VisitFloors() : floors,
                        frame.steps_per_metre);
    files[file].is_judged = true;
    return own;
  }

  /// Reads each chunk whose bounds `wanted` accepts.
  template <class Wanted, class Visit>
  void visit_chunks(const Wanted& wanted, const Visit& visit) {
    for (size_t file = 0; file < files.size(); ++file) {
      if (wanted(rect_of(plan_of_file(source.files()[file]), true)))
        judged_spill(file).visit(wanted, visit);
    }
  }

  /// Gathers the faces that meet `rect`, and all that their repair and normals depend on: those in
  /// a margin around it, and those along the edges that are too long for the margin.
  void gather(const LatticeRect& rect, LatticeMesh& mesh, FaceGatherer& gatherer) {
    const double margin = std::min(2.5 * source.mean_edge() * frame.steps_per_metre,
                                   (rect.high.x - rect.low.x) / 16.0);
    const LatticeRect inner = rect.grown(reach + static_cast<int>(margin));
    const LatticeRect outer = inner.grown(reach);
    const auto in_outer = [&](const LatticeRect& bounds) { return outer.intersects(bounds); };
    visit_chunks(in_outer, [&](const Chunk& chunk, const Spill::Entry& entry) {
      gatherer.take(chunk, entry, in_outer);
    });

    const std::vector<Segment> edges = edges_leaving(mesh, rect.grown(reach), inner);
    const auto near = [&](const LatticeRect& bounds) {
      return [grown = bounds.grown(reach)](const Segment& edge) {
        return meets(grown, edge[0], edge[1], edge[1]);
      };
    };
    visit_chunks(
        [&](const LatticeRect& bounds) { return std::ranges::any_of(edges, near(bounds)); },
        [&](const Chunk& chunk, const Spill::Entry& entry) {
          std::vector<Segment> here;
          std::ranges::copy_if(edges, std::back_inserter(here), near(entry.bounds));
          gatherer.take(chunk, entry, [&](const LatticeRect& bounds) {
            return !in_outer(bounds) && std::ranges::any_of(here, near(bounds));
          });
        });
  }

  /// Wider than any repair reaches, in metres.
  [[nodiscard]] double margin() const { return 2 * reach / frame.steps_per_metre; }

  MeshSource source;
  FaceMeasures measures;
  MeshCellOptions options;
  std::vector<File> files;
  double gap;
  int reach;
  LatticeMesh frame;
};

MeshCells::MeshCells(MeshSource source, MeshCellOptions options) {
  const glm::dvec3 size = source.bounds().size();
  const double limit = 0.5 * lattice_reach / options.steps_per_metre;
  if (const double span = std::max({size.x, size.y, size.z}); span > limit) {
    fail(
        "{}: the meshes span {:.0f} km, and the most is {:.0f} km. Check that they all have the "
        "same CRS, or split the job.",
        source.files().front().source.path, span / 1000, limit / 1000);
  }
  state_ = std::make_shared<State>(std::move(source), std::move(options));
}

const MeshSource& MeshCells::source() const { return state_->source; }
const FaceMeasures& MeshCells::measures() const { return state_->measures; }

double MeshCells::triangles_in(const Box2& box) const {
  double triangles = 0;
  for (const MeshFile& file : source().files()) {
    const Box2 bounds = plan_of_file(file).grown(state_->margin());
    if (!bounds.intersects(box)) continue;
    const glm::dvec2 share = bounds.intersection(box).size() / bounds.size();
    triangles += 1 + static_cast<double>(file.triangles) * share.x * share.y;
  }
  return triangles;
}

bool MeshCells::may_have_ground(const Box2& box) const {
  const LatticeRect rect = state_->rect_of(box.grown(state_->margin()), true);
  for (size_t file = 0; file < source().files().size(); ++file) {
    if (!rect.intersects(state_->rect_of(plan_of_file(source().files()[file]), true))) continue;
    const auto touches = [&](const Spill::Entry& entry) { return rect.intersects(entry.bounds); };
    if (std::ranges::any_of(state_->spill(file).entries(), touches)) return true;
  }
  return false;
}

Box2 MeshCells::reach(const Box2& box) const {
  const Box2 near = box.grown(state_->margin());
  Box2 reached = box;
  for (const MeshFile& file : source().files()) {
    const Box2 bounds = plan_of_file(file);
    if (bounds.intersects(near)) reached.add(bounds.intersection(near.grown(file.longest_edge)));
  }
  return reached;
}

std::string MeshCells::fingerprint(const Box2& box, Reach /*reach*/) const {
  // A face that meets the box may end far outside it, at a vertex that another file shares.
  const Box2 reached = reach(box);
  std::string text = fmt::format("{} {}", state_->options.steps_per_metre, state_->options.weld);
  const auto& files = source().files();
  for (size_t file = 0; file < files.size(); ++file) {
    if (!plan_of_file(files[file]).intersects(reached.grown(state_->margin()))) continue;
    text += "\n" + files[file].fingerprint;
    for (const size_t below : state_->files_below(file))
      text += " over " + files[below].fingerprint;
  }
  return text;
}

RepairedMesh MeshCells::load(const Box2& box, const Box2& counted) const {
  RepairOptions options{state_->gap, state_->rect_of(box, true), state_->rect_of(counted, false)};
  const std::vector<Material>& materials = source().materials();
  options.unnamed_material = static_cast<int>(
      std::ranges::find(materials, "default", &Material::name) - materials.begin());

  RepairedMesh result{state_->frame, {}};
  FaceGatherer gatherer(result.mesh, options.count);
  state_->gather(options.keep, result.mesh, gatherer);
  const RepairCounts counts = repair(result.mesh, options);
  result.counts = {{"vertices_welded", gatherer.vertices - counts.positions},
                   {"gaps_closed", counts.gaps},
                   {"faces_turned_up", gatherer.turned},
                   {"undersides_kept", counts.undersides},
                   {"duplicate_faces_dropped", counts.duplicates},
                   {"zero_area_faces_dropped", gatherer.without_area + counts.without_area},
                   {"t_junctions_closed", counts.t_junctions},
                   {"vertical_faces_kept", counts.walls},
                   {"vertical_faces_turned", counts.walls_turned}};
  std::erase_if(result.counts, [](const auto& count) { return count.second == 0; });
  return result;
}

}  // namespace talus
