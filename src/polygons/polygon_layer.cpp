#include "polygons/polygon_layer.h"

#include <algorithm>
#include <array>
#include <set>

#include "archive/open_store.h"
#include "core/hash.h"
#include "formats/json.h"
#include "formats/layer_kinds.h"
#include "formats/vctr/vctr.h"

namespace talus {

std::string PolygonChoices::to_json() const {
  OrderedJson json{{"layout", to_string(layout)},
                   {"where", where},
                   {"shown_levels", shown_levels},
                   {"ground", ground}};
  if (area) json["area"] = {area->low.x, area->low.y, area->high.x, area->high.y};
  if (!others.empty()) json["others"] = others;
  return compact_text(json);
}

PolygonChoices PolygonChoices::of_layer(const LayerInfo& layer) {
  return read_json(layer.options, "the polygon layer's options", [](const nlohmann::json& json) {
    const bool is_draft = json.value("layout", "") == to_string(PolygonLayout::draft);
    PolygonChoices choices{is_draft ? PolygonLayout::draft : PolygonLayout::cesium,
                           json.value("where", ""), json.value("shown_levels", false),
                           json.value("ground", "")};
    if (json.contains("area")) {
      const auto sides = json.at("area").get<std::array<double, 4>>();
      choices.area = Box2{{sides[0], sides[1]}, {sides[2], sides[3]}};
    }
    return choices;
  });
}

std::string ground_mark(const HeightRanges& ground) {
  return fmt::format("{:016x}", hash_text(ground.fingerprint()));
}

std::string polygon_details(const FeatureFates& fates, const OrderedJson& properties) {
  return compact_text(OrderedJson{{"features", fates.drawn()}, {"properties", properties}});
}

std::shared_ptr<const TileStore> ground_in_output(const std::filesystem::path& output) {
  std::error_code ignored;
  if (!is_archive_path(output))
    return std::filesystem::exists(output / "layer.json", ignored) ? open_store(output) : nullptr;
  if (!std::filesystem::exists(output, ignored)) return nullptr;
  try {
    std::shared_ptr<const TileStore> store = open_store(output);
    return has_ground(store->table()) ? store : nullptr;
  } catch (const Error&) {
    // Whether the file may be replaced is for its writer to say.
    return nullptr;
  }
}

void report_polygon_tiles(std::span<const TileEntry> index, Summary& summary) {
  std::set<TileKey> parents;
  for (const TileEntry& entry : index) {
    for (int level = 0; level < entry.key.level; ++level) parents.insert(entry.key.ancestor(level));
  }
  int64_t bytes = 0;
  double error = 0;
  for (const TileEntry& entry : index) {
    bytes += entry.stored_size;
    if (!parents.contains(entry.key)) error = std::max<double>(error, entry.error);
  }
  summary.set("tiles", index.size());
  // A shard may have none.
  if (index.empty()) return;
  summary.set("coarsest_level", index.front().key.level);
  summary.set("deepest_level", index.back().key.level);
  summary.set("max_error_m", error);
  summary.set("size_bytes", bytes);
}

}  // namespace talus
