#include "paint/finish_paint.h"

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/hash.h"
#include "formats/instance_tile.h"
#include "formats/layer_kinds.h"
#include "formats/ordered_json.h"
#include "formats/splat_tile.h"
#include "paint/splat_pyramid.h"

namespace talus::painting {
namespace {

SplatTile read_painted(const WorkingCopy& working_copy, TileKey key) {
  const std::optional<Bytes> bytes = working_copy.read(Layer::splat, key);
  return decode_splat_tile(bytes ? ByteView(*bytes) : ByteView());
}

Summary::Table layer_shares(const Rules& rules, const SplatTile& root, glm::ivec2 used) {
  Summary::Table rows(rules.layers.size());
  for (size_t layer = 0; layer < rows.size(); ++layer) {
    double sum = 0;
    for (int y = 0; y < used.y; ++y) {
      for (int x = 0; x < used.x; ++x) sum += root.weight(layer, x, y);
    }
    rows[layer].set("name", rules.layers[layer].name);
    rows[layer].set("percent", std::round(sum / (255.0 * used.x * used.y) * 1e4) / 100);
  }
  return rows;
}

void report(const WorkingCopy& working_copy, const Rules& rules, const HeightfieldLayout& layout,
            Summary& summary) {
  Counts counts = total_counts(working_copy);
  summary.set("layers",
              layer_shares(rules, read_painted(working_copy, {}), layout.used_samples({})));
  Summary::Table kinds(rules.kinds.size());
  summary.set("instances", 0);
  for (size_t kind = 0; kind < kinds.size(); ++kind) {
    const int64_t count = counts[rule_counter(RuleTally::instances_of_kind, kind)];
    kinds[kind].set("name", rules.kinds[kind].name);
    kinds[kind].set("count", count);
    summary.count("instances", count);
  }
  if (!kinds.empty()) summary.set("kinds", std::move(kinds));

  const auto warn_of_idle = [&](const auto& list, RuleTally tally, const char* what) {
    for (size_t i = 0; i < list.size(); ++i) {
      if (list[i].built_in || counts[rule_counter(tally, i)] > 0) continue;
      summary.warn(fmt::format("{}: this rule {} on the terrain.", list[i].origin, what));
    }
  };
  warn_of_idle(rules.paint, RuleTally::paint_matched, "matches nothing");
  warn_of_idle(rules.scatter, RuleTally::scatter_placed, "places nothing");
}

/// Changes with the layers that paint is made from.
std::string painted_ground(const TerrainTable& table) {
  uint64_t hash = 0;
  for (const auto& [layer, info] : table.layers) {
    if (kind_of(Layer::splat).made_from.contains(layer))
      hash = hash_text(info.details, hash_value(info.root, hash_number(info.digest, hash)));
  }
  return fmt::format("{:016x}", hash);
}

/// Empty for a built-in rule.
template <class Rule>
std::vector<std::string> origins_of(const std::vector<Rule>& rules) {
  std::vector<std::string> origins;
  for (const Rule& rule : rules) origins.push_back(rule.built_in ? "" : rule.origin);
  return origins;
}

template <class Rule>
void recall_origins(const OrderedJson& origins, std::vector<Rule>& rules) {
  for (const OrderedJson& origin : origins) {
    Rule& rule = rules.emplace_back();
    rule.origin = origin.get<std::string>();
    rule.built_in = rule.origin.empty();
  }
}

}  // namespace

std::string rule_counter(RuleTally tally, size_t number) {
  constexpr std::array names{"paint", "scatter", "kind"};
  return fmt::format("{} {}", names.at(static_cast<size_t>(tally)), number);
}

void join_painted_cells(WorkingCopy& working_copy, const RunOptions& run) {
  const HeightfieldLayout layout =
      heightfield_layout(working_copy.table(), working_copy.output().string());
  // A child's own tile is all the summary that its parent needs.
  const auto paint_parent = [&](TileKey key, const ChildSummaries&, CellOutput& output) {
    const auto read_child = [&](TileKey child) { return read_painted(working_copy, child); };
    add_splat_tile(layout, key, join_children(layout, key, read_child), output);
  };
  run_parents(working_copy, paint_parent, run);
}

void finish_paint(WorkingCopy& working_copy, const Rules& rules, const RunOptions& run,
                  Summary& summary) {
  join_painted_cells(working_copy, run);
  report(working_copy, rules,
         heightfield_layout(working_copy.table(), working_copy.output().string()), summary);
}

void describe_shard(WorkingCopy& shard, const Rules& rules, const TerrainTable& ground) {
  // A merge compares the first layer's options. Origins are paths, which may differ by machine.
  std::string& compared = shard.layer(Layer::splat).options;
  OrderedJson options = OrderedJson::parse(compared);
  options["ground"] = painted_ground(ground);
  compared = compact_text(options);
  shard.layer(Layer::instances).options = compact_text(
      OrderedJson{{"paint", origins_of(rules.paint)}, {"scatter", origins_of(rules.scatter)}});
}

void finish_merged_paint(WorkingCopy& joined, const RunOptions& run, Summary& summary) {
  LayerInfo& splat = joined.layer(Layer::splat);
  LayerInfo& instances = joined.layer(Layer::instances);
  Rules rules{.layers = decode_splat_details(splat.details),
              .kinds = decode_instance_details(instances.details)};
  try {
    OrderedJson options = OrderedJson::parse(splat.options);
    if (options.at("ground").get<std::string>() != painted_ground(joined.table())) {
      joined.abandon();
      fail(
          "{}: does not have the ground that these shards were painted on. Name that archive with "
          "-o, or paint them again if it has changed.",
          joined.output().string());
    }
    const OrderedJson origins = OrderedJson::parse(instances.options);
    recall_origins(origins.at("paint"), rules.paint);
    recall_origins(origins.at("scatter"), rules.scatter);
    options.erase("ground");
    splat.options = instances.options = compact_text(options);
  } catch (const OrderedJson::exception&) {
    joined.abandon();
    fail("{}: was given a damaged shard. Paint the shards again.", joined.output().string());
  }
  instances.sources = splat.sources;
  instances.other_inputs = splat.other_inputs;
  finish_paint(joined, rules, run, summary);
}

}  // namespace talus::painting
