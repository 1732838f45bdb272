#include "verify/inspection.h"

#include <algorithm>
#include <glm/trigonometric.hpp>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/progress.h"
#include "schedule/parallel.h"

namespace talus::checks {
namespace {

bool edge_list_is_right(const MeshTile& tile, Side side) {
  const std::vector<uint16_t>& across = side == Side::west || side == Side::east ? tile.u : tile.v;
  const int at = side == Side::west || side == Side::south ? 0 : tile_span;
  std::vector<uint32_t> on_side;
  for (uint32_t i = 0; i < across.size(); ++i) {
    if (across[i] == at) on_side.push_back(i);
  }
  std::vector<uint32_t> listed = tile.edges[static_cast<size_t>(side)];
  std::ranges::sort(listed);
  listed.erase(std::unique(listed.begin(), listed.end()), listed.end());
  return listed == on_side;
}

}  // namespace

const TileEntry* TileTree::find(TileKey key) const {
  const auto found = std::ranges::lower_bound(entries_, key, {}, &TileEntry::key);
  return found != entries_.end() && found->key == key ? &*found : nullptr;
}

int TileTree::child_count(TileKey key) const {
  int count = 0;
  for (int quadrant = 0; quadrant < 4; ++quadrant)
    count += find(key.child(quadrant)) != nullptr ? 1 : 0;
  return count;
}

void Inspection::each_tile(Layer layer, const TileTree& tree,
                           const std::function<void(const TileEntry&)>& check) const {
  constexpr uint64_t memory_per_item = 200;
  const std::vector<TileEntry>& entries = tree.entries();
  uint64_t largest = 0;
  for (const TileEntry& entry : entries) largest = std::max<uint64_t>(largest, entry.count);
  Progress progress(run, fmt::format("Checking {} tiles", to_string(layer)),
                    static_cast<double>(entries.size()));
  const auto task = [&](size_t i) {
    try {
      check(entries[i]);
    } catch (const Error& error) {
      faults.add(fmt::format("{} tile is damaged", to_string(layer)), entries[i].key, error.what());
    }
    progress.advance();
  };
  parallel_for(entries.size(), run, task, largest * memory_per_item);
}

Bytes Inspection::bytes(Layer layer, TileKey key) const {
  std::optional<Bytes> body = store.read(layer, key);
  if (!body) fail("the {} tile {} is missing", to_string(layer), to_string(key));
  return std::move(*body);
}

std::optional<MeshTile> Inspection::mesh_if_sound(TileKey key) const {
  try {
    return store.read_mesh(key);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<double> Inspection::recorded(Layer layer, const char* name) const {
  if (!store.table().layers.contains(layer)) return std::nullopt;
  const auto options =
      nlohmann::json::parse(store.table().layers.at(layer).options, nullptr, false);
  const auto found = options.find(name);
  if (found == options.end() || !found->is_number()) return std::nullopt;
  return found->get<double>();
}

void check_mesh_tile(const Inspection& inspection, const TileEntry& entry, const MeshTile& tile,
                     std::span<const glm::dvec3> positions) {
  Faults& faults = inspection.faults;
  const TileKey key = entry.key;
  faults.expect(tile.vertex_count() != 65536, "exactly 65,536 vertices, which CesiumJS misreads",
                key);
  faults.expect(
      std::ranges::all_of(all_sides, [&](Side side) { return edge_list_is_right(tile, side); }),
      "edge list differs from the vertices on that edge", key);
  const auto is_in_sphere = [&tile](const glm::dvec3& position) {
    return glm::distance(position, tile.sphere_centre) <= tile.sphere_radius * (1 + 1e-6) + 0.01;
  };
  faults.expect(std::ranges::all_of(positions, is_in_sphere), "vertex outside the bounding sphere",
                key);
  faults.expect(entry.count == tile.triangle_count() && entry.lowest <= tile.lowest &&
                    entry.highest >= tile.highest,
                "index differs from the tile's triangles or heights", key);
  const size_t material_count = inspection.store.table().materials.size();
  faults.expect(tile.materials.empty() ||
                    std::ranges::max(tile.materials) < std::max<size_t>(material_count, 1),
                "material is not in the terrain's table", key);
}

double degrees_between(OctNormal a, OctNormal b) {
  if (a == b) return 0;
  return glm::degrees(
      std::acos(std::clamp(glm::dot(decode_normal(a), decode_normal(b)), -1.0, 1.0)));
}

}  // namespace talus::checks
