#include "vectors/feature_tally.h"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace talus {
namespace {

struct FlawWords {
  const char* key;
  const char* what;
  /// Whether it may change the picture.
  bool is_warning;
};

constexpr std::array<FlawWords, 8> flaw_words{{
    {"skipped_without_geometry", "skipped for having no geometry", true},
    {"skipped_not_finite", "skipped for coordinates that are not numbers", true},
    {"skipped_outside_crs", "skipped for lying where the target CRS is not defined", true},
    {"skipped_without_extent", "skipped for having no length or area", true},
    {"repaired_open_rings", "repaired by closing a ring", true},
    {"repaired_repeated_points", "repaired by dropping repeated points", false},
    {"repaired_invalid_polygons", "repaired where rings cross, overlap or have no area", true},
    {"crossing_antimeridian", "taken the short way, across the antimeridian or round a pole",
     false},
}};

}  // namespace

void FeatureTally::add(Flaw flaw, const std::string& layer, int64_t id) {
  Entry& entry = entries_[flaw];
  ++entry.count;
  if (entry.ids.size() < most_listed_ids) entry.ids.emplace_back(layer, id);
}

void FeatureTally::report(const std::string& source, bool several_layers, Summary& summary) const {
  for (const auto& [flaw, entry] : entries_) {
    const FlawWords& words = flaw_words.at(static_cast<size_t>(flaw));
    summary.count(words.key, entry.count);
    std::vector<std::string> ids;
    std::string_view named_layer;
    for (const auto& [layer, id] : entry.ids) {
      const bool is_new = several_layers && layer != std::exchange(named_layer, layer);
      ids.push_back(is_new ? fmt::format("({}) {}", layer, id) : std::to_string(id));
    }
    std::string text = fmt::format("{}: {} {}: {}.", source, entry.count, words.what,
                                   feature_ids_in_words(ids, entry.count));
    if (words.is_warning && !is_extract_) {
      summary.warn(std::move(text));
    } else {
      summary.note(std::move(text));
    }
  }
}

std::string feature_ids_in_words(const std::vector<std::string>& ids, int64_t count) {
  std::string text = count == 1 ? "feature" : "features";
  for (size_t i = 0; i < ids.size(); ++i) text += fmt::format("{} {}", i == 0 ? "" : ",", ids[i]);
  const int64_t others = count - static_cast<int64_t>(ids.size());
  return others > 0 ? fmt::format("{} and {} more", text, others) : text;
}

}  // namespace talus
