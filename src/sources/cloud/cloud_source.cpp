#include "sources/cloud/cloud_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/option_table.h"
#include "geometry/mesh/clip_to_box.h"
#include "geometry/mesh/repair.h"
#include "sources/cloud/cloud_patch.h"
#include "sources/round_bound.h"

namespace talus {

struct CloudSource::State {
  State(std::unique_ptr<const PointStore> points, CloudView given)
      : store(std::move(points)),
        view(std::move(given)),
        grain(measure_grain(*store, view.wanted, view.for_each)),
        map(*store, grain.cell_shift),
        to_degrees(view.geoid ? view.crs : "", wgs84_crs) {
    view.for_each = nullptr;
  }

  std::unique_ptr<const PointStore> store;
  CloudView view;
  CloudGrain grain;
  CoverMap map;
  Reprojection to_degrees;
  FaceMeasures measures;

  [[nodiscard]] std::vector<double> lifts_at(std::vector<glm::dvec2> places) const {
    if (!view.geoid) return std::vector<double>(places.size());
    to_degrees.apply(places);
    return view.geoid->undulations(as_lon_lat(places));
  }

  /// A geoid is so smooth that it need only be asked at the corners of squares 16 m wide.
  void lift(std::span<glm::ivec3> vertices) const {
    if (!view.geoid) return;
    constexpr int shift = 14;
    constexpr std::array<glm::ivec2, 4> corners{{{0, 0}, {1, 0}, {0, 1}, {1, 1}}};
    CellValues<uint32_t> numbers;
    std::vector<glm::dvec2> places;
    for (const glm::ivec2 vertex : vertices) {
      uint32_t& number = numbers[vertex >> shift];
      if (number != 0) continue;
      for (const glm::ivec2 corner : corners)
        places.emplace_back(store->metres_of({((vertex >> shift) + corner) << shift, 0}));
      number = static_cast<uint32_t>(places.size());
    }
    const std::vector<double> lifts = lifts_at(std::move(places));
    for (glm::ivec3& vertex : vertices) {
      const double* at = &lifts[numbers[glm::ivec2(vertex) >> shift] - corners.size()];
      const glm::dvec2 share =
          glm::dvec2(glm::ivec2(vertex) & ((1 << shift) - 1)) / double{1 << shift};
      const double metres =
          std::lerp(std::lerp(at[0], at[1], share.x), std::lerp(at[2], at[3], share.x), share.y);
      vertex.z += static_cast<int>(std::lround(metres * PointStore::steps_per_metre));
    }
  }
};

namespace {

FaceMeasures measure_cloud(const CloudSource::State& cloud) {
  const PointStore& store = *cloud.store;
  const CloudGrain& grain = cloud.grain;
  const Box2 whole = store.box_of(store.extent());
  const Box2 plan = whole.intersection(cloud.view.cut.value_or(whole));
  const double lift = cloud.lifts_at({plan.centre()}).front();
  FaceMeasures measures{
      .name = store.file(0).source.path,
      .crs = cloud.view.crs,
      .bounds = {{plan.low, grain.lowest + lift}, {plan.high, grain.highest + lift}},
      .mean_edge = grain.spacing,
      .fine_edge = grain.spacing};
  for (size_t i = 0; i < store.file_count(); ++i) {
    const glm::dvec2 size = store.box_of_file(i).size();
    const auto points = static_cast<double>(store.file(i).las.header().point_count);
    measures.area += std::min(size.x * size.y, points * grain.spacing * grain.spacing);
  }
  measures.triangles = 2 * measures.area / (grain.spacing * grain.spacing);
  return measures;
}

class CloudCells final : public FaceCells {
 public:
  CloudCells(std::shared_ptr<const CloudSource::State> cloud, double steps_per_metre)
      : cloud_(std::move(cloud)), store_(*cloud_->store), steps_per_metre_(steps_per_metre) {}

  [[nodiscard]] const FaceMeasures& measures() const override { return cloud_->measures; }

  [[nodiscard]] double triangles_in(const Box2& box) const override {
    const Box2 part = box.intersection(plan().grown(0.002));
    double triangles = 0;
    for (size_t i = 0; i < store_.file_count() && !part.empty(); ++i) {
      const double points = points_of_file(i, part);
      triangles += 2 * points;
      // A gap may be bridged.
      if (triangles < 1 && (points > 0 || points_of_file(i, part.grown(widest_face())) > 0))
        triangles = 1;
    }
    return triangles;
  }

  // Each piece is triangulated with a margin, so large ones waste less.
  [[nodiscard]] double piece_triangles() const override { return 1.5e6; }
  [[nodiscard]] double plain_bytes_per_triangle() const override { return 75; }

  [[nodiscard]] bool may_have_ground(const Box2& box) const override {
    return triangles_in(box) > 0;
  }

  [[nodiscard]] Box2 reach(const Box2& box) const override {
    Box2 reached = box;
    if (box.intersects(plan())) reached.add(plan().intersection(box.grown(widest_face())));
    return reached;
  }

  [[nodiscard]] std::string fingerprint(const Box2& box, Reach reach) const override {
    const Box2 read = box.grown(margin_for(reach));
    const Box2 extent = read.intersection(store_.box_of(store_.extent()));
    std::string text =
        fmt::format("{} {} {} {} {} {} {} {}", steps_per_metre_, cloud_->grain.cell_shift,
                    cloud_->grain.top_shift.value_or(-1), extent.low.x, extent.low.y, extent.high.x,
                    extent.high.y, tile_choices_text(store_.file(0).options));
    for (size_t i = 0; i < store_.file_count(); ++i) {
      if (store_.box_of_file(i).intersects(read)) text += '\n' + store_.fingerprint_of_file(i);
    }
    return text;
  }

  [[nodiscard]] RepairedMesh load(const Box2& box) const override {
    if (cloud_->view.cut) return load_cut(box, box);
    RepairedMesh result{frame_for(box)};
    LatticeMesh& mesh = result.mesh;
    const glm::ivec3 corner(glm::i64vec2(mesh.origin) / int64_t{factor()} - store_.origin(), 0);
    CloudPatch patch = patch_of(box, box, true);
    result.counts = std::move(patch.counts);
    result.reach = reach_of(patch, box);
    mesh.vertices = std::move(patch.vertices);
    for (glm::ivec3& vertex : mesh.vertices) vertex = (vertex - corner) * factor();
    mesh.normals = std::move(patch.normals);
    mesh.faces.reserve(patch.triangles.size());
    for (const glm::uvec3 corners : patch.triangles)
      mesh.faces.push_back({{corners.x, corners.y, corners.z}});
    return result;
  }

  [[nodiscard]] PlainTriangles load_plain(const Box2& box, const Box2& counted) const override {
    return cloud_->view.cut ? plain_triangles(load_cut(box, counted)) : load_uncut(box, counted);
  }

 private:
  [[nodiscard]] Box2 plan() const { return {measures().bounds.low, measures().bounds.high}; }
  /// The bounds of a corridor, or of two sites, are mostly empty, and only reading it tells where.
  [[nodiscard]] double points_of_file(size_t i, const Box2& box) const {
    constexpr double widest_taken_as_even = 1000;
    const Box2 own = store_.box_of_file(i).grown(0.001);
    if (!own.intersects(box)) return 0;
    const LasFile& las = store_.file(i).las;
    const auto points = static_cast<double>(las.header().point_count);
    const glm::dvec2 size = own.size();
    const double spacing = cloud_->grain.spacing;
    if (!las.is_indexed() && std::max(size.x, size.y) > widest_taken_as_even &&
        4 * points * spacing * spacing < size.x * size.y)
      return store_.count_of_file(i, store_.rect_of(box));
    const glm::dvec2 share = (own.intersection(box).size() + 1e-6) / size;
    return points * share.x * share.y;
  }
  /// The lattice's steps in one of the store's.
  [[nodiscard]] int factor() const {
    return static_cast<int>(std::lround(steps_per_metre_ / PointStore::steps_per_metre));
  }
  /// An empty mesh whose origin is near the box.
  [[nodiscard]] LatticeMesh frame_for(const Box2& box) const {
    const glm::i64vec2 corner = glm::max(store_.rect_of(box).low, store_.extent().low);
    return {steps_per_metre_, {(store_.origin() + corner) * int64_t{factor()}, 0}};
  }
  [[nodiscard]] double cell_metres() const {
    return std::ldexp(1 / PointStore::steps_per_metre, cloud_->grain.cell_shift);
  }
  [[nodiscard]] double widest_face() const {
    return 2 * CircleLimits(cloud_->grain.cell_shift, store_.options().widest_gap).widest /
           PointStore::steps_per_metre;
  }

  /// How many metres beyond a box its ground may depend on, at this reach.
  [[nodiscard]] double margin_for(Reach reach) const {
    const double own = 64 * cell_metres();
    if (reach == Reach::own) return own;
    // As far as the triangles along an outline are looked for.
    if (reach == Reach::near) return own + std::min(widest_face(), 256.0);
    if (reach == Reach::edge) return own + 1.5 * widest_face() + BareEarth::reach;
    // A corner's neighbours across a second gap, the search for those, and a pool that is met
    // there.
    return own + std::ldexp(cell_metres(), GapFinder::square_shift) + 7 * widest_face() +
           BareEarth::reach;
  }

  [[nodiscard]] Reach reach_of(const CloudPatch& patch, const Box2& box) const {
    const Box2 seen =
        store_.box_of(patch.seen).grown(store_.is_filtered_in(patch.seen) ? BareEarth::reach : 0);
    for (const Reach reach : {Reach::own, Reach::near, Reach::edge}) {
      if (box.grown(margin_for(reach)).intersection(seen) == seen) return reach;
    }
    return Reach::all;
  }

  [[nodiscard]] CloudPatch patch_of(const Box2& box, const Box2& counted, bool with_normals) const {
    const LatticeRect rect = store_.rect_of(box);
    const LatticeRect far = store_.extent().grown(1);
    // Rounding up both ends gives each point to one of two boxes that meet.
    const LatticeRect own{store_.rect_of({counted.low, counted.low}).high,
                          store_.rect_of(counted).high - 1};
    const PatchRequest request{
        {glm::clamp(rect.low, far.low, far.high), glm::clamp(rect.high, far.low, far.high)},
        own,
        with_normals,
        cloud_->grain.top_shift};
    CloudPatch patch = triangulate_cloud(cloud_->map, request);
    cloud_->lift(patch.vertices);
    return patch;
  }

  [[nodiscard]] PlainTriangles load_uncut(const Box2& box, const Box2& counted) const {
    CloudPatch patch = patch_of(box, counted, false);
    PlainTriangles plain{
        {}, std::move(patch.triangles), std::move(patch.counts), reach_of(patch, box)};
    plain.positions.reserve(patch.vertices.size());
    for (const glm::ivec3& vertex : patch.vertices)
      plain.positions.push_back(store_.metres_of(vertex));
    return plain;
  }

  [[nodiscard]] RepairedMesh load_cut(const Box2& box, const Box2& counted) const {
    RepairedMesh result{frame_for(box)};
    const Box2& cut = *cloud_->view.cut;
    if (!box.intersects(cut)) return result;
    const Box2 kept = box.intersection(cut);
    PlainTriangles around = load_uncut(kept, counted.intersection(cut));
    result.counts = std::move(around.counts);
    // The normals of its corners need the faces round those.
    Box2 plan = kept;
    for (const glm::dvec3& position : around.positions) plan.add(glm::dvec2(position));
    around = load_uncut(plan.intersection(cut), kept);
    result.reach = Reach::all;
    const ClippedTriangles clipped = clip_to_box(around.positions, around.triangles, cut);
    LatticeMesh& mesh = result.mesh;
    for (const glm::dvec3& position : clipped.positions)
      mesh.vertices.push_back(mesh.nearest(position));
    for (const glm::uvec3 corners : clipped.triangles)
      mesh.faces.push_back({{corners.x, corners.y, corners.z}});
    const LatticeRect keep{mesh.nearest({kept.low, 0}), mesh.nearest({kept.high, 0})};
    repair(mesh, {gap_in_steps(0, steps_per_metre_), keep.grown(1), keep});
    return result;
  }

  std::shared_ptr<const CloudSource::State> cloud_;
  const PointStore& store_;
  double steps_per_metre_;
};

void note_filtering(Summary& summary) {
  summary.note(
      "Unclassified points were filtered to bare earth first. `talus classify` writes the result, "
      "and --cloud-surface top takes roofs and trees too.");
}

}  // namespace

std::optional<CloudSource> CloudSource::open(std::vector<CloudFile> files, const CloudView& view,
                                             Summary& summary) {
  auto store = std::make_unique<const PointStore>(std::move(files), view.crs, summary);
  Box2 wanted = store->box_of(store->extent());
  for (const std::optional<Box2>& area : {view.wanted, view.cut})
    wanted = wanted.intersection(area.value_or(wanted));
  if (wanted.empty()) return std::nullopt;
  const auto state = std::make_shared<State>(std::move(store), view);
  state->measures = measure_cloud(*state);
  if (state->grain.is_filtered) note_filtering(summary);
  return CloudSource(state);
}

const FaceMeasures& CloudSource::measures() const { return state_->measures; }
const CloudGrain& CloudSource::grain() const { return state_->grain; }
const PointStore& CloudSource::store() const { return *state_->store; }

double CloudSource::natural_bound() const {
  return round_bound(std::max(5 * grain().noise, grain().spacing / 10));
}

std::shared_ptr<const FaceCells> CloudSource::cells(double steps_per_metre) const {
  return std::make_shared<CloudCells>(state_, steps_per_metre);
}

void CloudSource::report(Summary& summary) const {
  if (store().has_filtered()) note_filtering(summary);
}

}  // namespace talus
