#include "runtime/mesh/mesh_surface.h"

#include <cmath>

#include "core/globe.h"
#include "runtime/terrain/by_tile.h"
#include "store/tile_store.h"

namespace talus {
namespace {

constexpr auto every_node = [](int /*node*/) { return true; };

Box2 mesh_root(const TerrainTable& table) {
  return table.frame == Frame::globe ? globe::root() : table.layers.at(Layer::mesh).root;
}

Box2 shifted(const Box2& box, double east) {
  return {{box.low.x + east, box.low.y}, {box.high.x + east, box.high.y}};
}

std::vector<Box2> ground_extents(const TerrainTable& table) {
  if (table.frame == Frame::local) return {mesh_root(table)};
  const Box2 world{{-180, -90}, {180, 90}};
  // Other programs' bounds are often wrong.
  if (table.layers.at(Layer::mesh).rules == 0) return {world};
  if (table.extent.size().x >= 360)
    return {{{-180, table.extent.low.y}, {180, table.extent.high.y}}};
  std::vector<Box2> extents;
  for (const double turn : {0.0, -360.0, 360.0}) {
    const Box2 part = shifted(table.extent, turn).intersection(world);
    if (!part.empty()) extents.push_back(part);
  }
  return extents;
}

uint64_t likely_grid_bytes(std::span<const TileEntry> index) {
  uint64_t bytes = 0;
  for (const TileEntry& entry : index) bytes += TriangleGrid::likely_bytes(entry.count);
  return bytes;
}

/// Answers points a few at a time, whichever tiles they are on, and calls `take(item, probe)`.
template <class Take>
class ProbeQueue {
 public:
  explicit ProbeQueue(const Take& take) : take_(take) {}

  /// Call before adding a tile's `count` points.
  void start(std::shared_ptr<const TriangleGrid> grid, size_t count) {
    cold_ = 4 * count < grid->triangle_count();
    if (!cold_) grid->warm();
    held_.push_back(std::move(grid));
  }

  void add(uint32_t item, glm::dvec2 point) {
    items_[size_] = item;
    probes_[size_++] = {held_.back().get(), point};
    if (size_ == probes_.size()) flush();
  }

  void flush() {
    TriangleGrid::answer({probes_.data(), size_}, cold_);
    for (size_t i = 0; i < size_; ++i) take_(items_[i], probes_[i]);
    size_ = 0;
    if (held_.size() > 1) held_.erase(held_.begin(), held_.end() - 1);
  }

 private:
  const Take& take_;
  std::vector<std::shared_ptr<const TriangleGrid>> held_;
  std::array<uint32_t, TriangleGrid::most_probes> items_{};
  std::array<TriangleGrid::Probe, TriangleGrid::most_probes> probes_{};
  size_t size_ = 0;
  bool cold_ = true;
};

}  // namespace

MeshSurface::MeshSurface(const std::shared_ptr<const TileStore>& store, uint64_t cache_bytes)
    : tree_(store->index(Layer::mesh), store->table().frame, mesh_root(store->table())),
      extents_(ground_extents(store->table())),
      slack_(tree_.on_globe() ? 1e-11 : 1e-7),
      cache_(index().size(), likely_grid_bytes(index()), cache_bytes, [this, store](size_t slot) {
        const TileKey key = index()[slot].key;
        return std::make_shared<TriangleGrid>(store->read_mesh(key), tree_.box(key),
                                              store->table().frame);
      }) {}

glm::dvec2 MeshSurface::wrapped(glm::dvec2 point) const {
  if (tree_.on_globe() && std::abs(point.x) > 180) point.x = std::remainder(point.x, 360.0);
  return point;
}

inline bool MeshSurface::in_extent(glm::dvec2 point) const {
  return std::ranges::any_of(extents_, [&](const Box2& box) {
    return point.x >= box.low.x - slack_ && point.x <= box.high.x + slack_ &&
           point.y >= box.low.y - slack_ && point.y <= box.high.y + slack_;
  });
}

inline uint32_t MeshSurface::slot_at(glm::dvec2 point) const {
  const int node = in_extent(point) ? tree_.deepest_node(point) : TileTree::none;
  return static_cast<uint32_t>(node == TileTree::none ? tree_.index().size() : node);
}

template <class Visit>
void MeshSurface::each_turn(const Box2& area, const Visit& visit) const {
  visit(area, 0.0);
  if (!tree_.on_globe()) return;
  if (area.high.x > 180) visit(shifted(area, -360), 360.0);
  if (area.low.x < -180) visit(shifted(area, 360), -360.0);
}

void MeshSurface::group_by_tile(std::span<const glm::dvec2> points, const Placement& placement,
                                const GroupVisitor& visit) const {
  const auto slot_of = [&](size_t i) { return slot_at(wrapped(placement.to_own({points[i], 0}))); };
  TileOrder(points.size(), index().size() + 1, slot_of).visit_groups(visit);
}

void MeshSurface::heights(std::span<const glm::dvec2> points, std::span<double> answers,
                          const Placement& placement, Interpolation /*interpolation*/) const {
  const glm::dvec2 offset(placement.offset);
  const glm::dvec2 shrink = 1.0 / glm::dvec2(placement.scale);
  const auto own = [&](size_t i) { return wrapped((points[i] - offset) * shrink); };
  const auto in_world = [&](glm::dvec2 point, double height) {
    if (std::isnan(height)) height = ground(point).value_or(GroundPoint{no_ground}).height;
    return placement.offset.z + placement.scale.z * height;
  };
  if (points.size() == 1) {
    const uint32_t slot = slot_at(own(0));
    answers[0] =
        in_world(own(0), slot < index().size() ? cache_.get(slot)->height(own(0)) : no_ground);
    return;
  }

  // The points themselves are sorted, and each is replaced by its answer, so that memory is read
  // and written in runs.
  const TileOrder order(points.size(), index().size() + 1,
                        [&](size_t i) { return slot_at(own(i)); });
  std::vector<glm::dvec2> sorted(points.size());
  for (size_t i = 0; i < points.size(); ++i) sorted[order.places[i]] = own(i);
  const auto take = [&](uint32_t place, const TriangleGrid::Probe& probe) {
    sorted[place].x = in_world(probe.point, probe.height);
  };
  ProbeQueue queue(take);
  for (const auto& [slot, first, end] : order.groups) {
    if (slot == index().size()) {
      for (uint32_t place = first; place < end; ++place) take(place, {nullptr, sorted[place]});
      continue;
    }
    queue.start(cache_.get(slot), end - first);
    for (uint32_t place = first; place < end; ++place) queue.add(place, sorted[place]);
  }
  queue.flush();
  for (size_t i = 0; i < points.size(); ++i) answers[i] = sorted[order.places[i]].x;
}

std::optional<GroundPoint> MeshSurface::ground(glm::dvec2 point) const {
  point = wrapped(point);
  if (!in_extent(point)) return std::nullopt;
  std::optional<GroundPoint> found;
  if (const int node = tree_.deepest_node(point); node != TileTree::none) {
    found = cache_.get(node)->ground(point);
  }
  if (found) return found;
  // On a border, the ground may end with the tile on the other side.
  tree_.visit_finest(Box2{point, point}.grown(slack_), every_node,
                     [&](int node, const Box2& /*part*/) {
                       if (!found) found = cache_.get(node)->ground(point);
                     });
  return found;
}

std::optional<double> MeshSurface::first_hit(const Stretch& stretch) const {
  const std::optional<MeshHit> found = hit(stretch);
  return found ? std::optional(found->t) : std::nullopt;
}

std::optional<MeshHit> MeshSurface::hit(const Stretch& stretch) const {
  const auto over = [&](const Stretch& ray, const Box2& box, const HeightRange& heights) {
    // Heights in the index are floats.
    const double margin = 0.01 + 1e-6 * std::max(-heights.low, heights.high);
    return ray.within(box.grown(slack_)).within(2, heights.low - margin, heights.high + margin);
  };
  struct Part {
    Stretch stretch;
    int node;
  };
  std::vector<Part> parts;
  const double far = std::numeric_limits<double>::infinity();
  tree_.visit_finest(
      {{-far, -far}, {far, far}},
      [&](int node) {
        return !over(stretch, tree_.box(index()[node].key), tree_.range(node)).empty();
      },
      [&](int node, const Box2& box) {
        const Stretch part = over(stretch, box, tree_.range(node));
        if (!part.empty()) parts.push_back({part, node});
      });
  std::ranges::sort(parts, {}, [](const Part& part) { return part.stretch.start; });
  std::optional<MeshHit> best;
  for (const Part& part : parts) {
    if (best && best->t <= part.stretch.start) break;
    auto grid = cache_.get(part.node);
    const std::optional<TriangleGrid::Hit> found = grid->first_hit(part.stretch);
    if (found && (!best || found->t < best->t)) {
      best = {found->t, stretch.at(found->t), std::move(grid), found->triangle};
    }
  }
  return best;
}

void MeshSurface::visit_parts(const Box2& area, const PartVisitor& visit) const {
  each_turn(area, [&](const Box2& turned, double shift) {
    for (const Box2& extent : extents_) {
      const Box2 wanted = turned.intersection(extent.grown(slack_));
      if (wanted.empty()) continue;
      tree_.visit_finest(wanted, every_node, [&](int node, const Box2& part) {
        visit(node, part.intersection(wanted), shift);
      });
    }
  });
}

HeightRange MeshSurface::rough_range(const Box2& area) const {
  HeightRange range;
  const auto enter = [&](int node) {
    const bool small = tree_.box(index()[node].key).size().x <= area.size().x;
    if (small) range.add(tree_.range(node));
    return !small;
  };
  each_turn(area, [&](const Box2& turned, double /*shift*/) {
    tree_.visit_finest(turned, enter, [&](int node, const Box2& /*part*/) {
      range.add({index()[node].lowest, index()[node].highest});
    });
  });
  return range;
}

HeightRange MeshSurface::height_range(const Box2& area, int coarsest_level) const {
  HeightRange range;
  const auto add_tile = [&](int node, const Box2& window) {
    const TileEntry& entry = index()[node];
    if (entry.lowest >= range.low && entry.highest <= range.high) return;
    if (window == tree_.box(entry.key)) return range.add({entry.lowest, entry.highest});
    const auto grid = cache_.get(node);
    for (const uint32_t triangle : grid->triangles_near(window)) {
      ConvexPiece piece = grid->triangle(triangle);
      const auto [low, high] = std::minmax({piece[0].z, piece[1].z, piece[2].z});
      if (low >= range.low && high <= range.high) continue;
      piece.keep_within(window.grown(slack_));
      for (const glm::dvec3& point : piece) range.add(point.z);
    }
  };
  each_turn(area, [&](const Box2& turned, double /*shift*/) {
    const auto enter = [&](int node) {
      const TileKey key = index()[node].key;
      if (key.level >= coarsest_level && !tree_.is_leaf(node)) {
        add_tile(node, tree_.box(key).intersection(turned));
      }
      return true;
    };
    tree_.visit_finest(turned, enter, [&](int node, const Box2& part) {
      add_tile(node, part.intersection(turned));
    });
  });
  return range;
}

void MeshSurface::visit_triangles(const Box2& area, const Terrain::TriangleVisitor& visit) const {
  each_turn(area.grown(slack_), [&](const Box2& turned, double shift) {
    const glm::dvec3 back(shift, 0, 0);
    const auto visit_back = [&](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
      visit(a + back, b + back, c + back);
    };
    for (const Box2& extent : extents_) {
      const Box2 wanted = turned.intersection(extent);
      if (wanted.empty()) continue;
      tree_.visit_finest(wanted, every_node, [&](int node, const Box2& part) {
        const auto grid = cache_.get(node);
        for (const uint32_t triangle : grid->triangles_near(part.intersection(wanted))) {
          ConvexPiece piece = grid->triangle(triangle);
          if (tree_.on_globe()) piece.keep_within(part.intersection(extent));
          piece.fan(visit_back);
        }
      });
    }
  });
}

}  // namespace talus
