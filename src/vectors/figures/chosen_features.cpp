#include "vectors/figures/chosen_features.h"

#include <algorithm>
#include <bit>

#include "core/with_origin.h"
#include "inputs/files/web_address.h"
#include "vectors/feature_server.h"
#include "vectors/figures/selection_keys.h"
#include "vectors/tags/tag_values.h"
#include "vectors/tags/way_tags.h"
#include "vectors/vector_source.h"

namespace talus {
namespace {

/// Features this far outside the terrain are read, since their width or soft edge may reach it.
double reach_beyond(const FeatureChoice& choice) {
  double width = choice.width_from.empty() ? choice.width : std::max(choice.width, 100.0);
  for (const auto& [value, metres] : choice.widths) width = std::max(width, metres);
  return width / 2 + choice.grow + choice.fade;
}

std::vector<std::string> fields_of(const FeatureChoice& choice) {
  std::vector<std::string> fields = AttributeFilter(choice.where).fields();
  for (const std::string& name : {choice.width_from, choice.other_field}) {
    if (!name.empty()) fields.push_back(name);
  }
  return fields;
}

VectorOptions options_for(std::span<const FeatureChoice* const> choices,
                          const FeatureReading& reading, const RunOptions& run) {
  using Take = FeatureChoice::Take;
  VectorOptions options;
  options.source_crs = choices.front()->source.crs;
  options.asking = asking_for(choices.front()->source.refresh, run.offline);
  options.cancelled = run.cancelled;
  options.encoding = choices.front()->source.encoding;
  options.used_fields.emplace();
  options.target_crs = reading.crs;
  options.assume_target_crs = true;
  options.line_heights = reading.line_heights;
  options.points = options.lines = options.polygons = false;
  double reach = 0;
  for (const FeatureChoice* choice : choices) {
    const auto takes = [&](Take kind) { return choice->take == kind || choice->take == Take::all; };
    options.points |= takes(Take::points);
    options.lines |= takes(Take::lines) || choice->side || choice->every > 0;
    options.polygons |= takes(Take::areas);
    std::ranges::copy(fields_of(*choice), std::back_inserter(*options.used_fields));
    reach = std::max(reach, reach_beyond(*choice));
    if (std::ranges::count(options.layers, choice->layer) == 0)
      options.layers.push_back(choice->layer);
  }
  if (std::ranges::count(choices, reading.with_all_fields) > 0) options.used_fields.reset();
  if (std::ranges::count(options.layers, "") > 0) options.layers.clear();
  // Rounded up, so that a small change of width finds the same answer in the cache.
  options.area = reading.extent.grown(
      std::bit_ceil(static_cast<unsigned>(std::max(reach + 1, least_reading_margin))));
  return options;
}

void read_source(std::span<const FeatureChoice* const> choices, const FeatureReading& reading,
                 const std::function<void(const ChosenFeature&)>& visit, Summary& summary,
                 const RunOptions& run) {
  const DataSource& data = choices.front()->source;
  VectorSource source = with_origin(
      data.origin, [&] { return VectorSource(data.path, options_for(choices, reading, run)); });
  const std::vector<std::string> layers = source.layers();
  std::vector<ChosenFeature::Chooser> choosers;
  for (const FeatureChoice* choice : choices) {
    if (is_remote(data.path)) {
      with_origin(choice->source.origin, [&] { source.check_fields(fields_of(*choice)); });
    }
    std::string layer = choice->layer;
    if (!layer.empty()) layer = layers[find_layer_name(layers, layer, data.path)];
    choosers.push_back({choice, layer, AttributeFilter(choice->where)});
  }
  source.read([&](Feature& feature) { visit({feature, choosers, source.is_openstreetmap()}); },
              summary, run);
}

}  // namespace

const ChosenFeature::Chooser* ChosenFeature::chooser_in_layer(const FeatureChoice& choice) const {
  const auto found = std::ranges::find(choosers, &choice, &Chooser::choice);
  const bool applies =
      found != choosers.end() && (found->layer.empty() || found->layer == feature.layer);
  return applies ? &*found : nullptr;
}

bool ChosenFeature::is_taken_by(const FeatureChoice& choice) const {
  const Chooser* chooser = chooser_in_layer(choice);
  return chooser != nullptr && chooser->filter.matches(feature);
}

bool ChosenFeature::is_taken_but_for_its_span(const FeatureChoice& choice) const {
  const Chooser* chooser = chooser_in_layer(choice);
  return chooser != nullptr && span_kind(feature) != SpanKind::none &&
         chooser->filter.matches(without_span_tags(feature));
}

bool ChosenFeature::is_hidden_from(const FeatureChoice& choice) const {
  const Chooser* chooser = chooser_in_layer(choice);
  return is_openstreetmap && chooser != nullptr &&
         is_out_of_sight(feature, chooser->filter.fields());
}

bool is_remote(const std::string& path) { return is_web_address(path) || is_feature_server(path); }

double chosen_width(const Feature& feature, const FeatureChoice& choice) {
  if (const auto given = width_from_attribute(feature, choice.width_from, choice.widths))
    return *given;
  return choice.mapped_width ? line_width(feature) : choice.width;
}

void check_choices(std::span<const FeatureChoice* const> choices) {
  std::map<std::array<std::string, 4>, VectorSource> opened;
  for (const FeatureChoice* choice : choices) {
    const DataSource& data = choice->source;
    // A server is asked only once the terrain's extent is known.
    if (is_remote(data.path)) continue;
    with_data_origin(data, [&] {
      VectorOptions options;
      options.source_crs = data.crs;
      options.encoding = data.encoding;
      options.used_fields.emplace();
      if (!choice->layer.empty()) options.layers = {choice->layer};
      const auto source =
          opened
              .try_emplace({data.path, data.crs, data.encoding, choice->layer}, data.path, options)
              .first;
      source->second.check_fields(fields_of(*choice));
    });
  }
}

void read_chosen_features(std::span<const FeatureChoice* const> choices,
                          const FeatureReading& reading,
                          const std::function<void(const ChosenFeature&)>& visit, Summary& summary,
                          const RunOptions& run) {
  std::map<std::array<std::string, 3>, std::vector<const FeatureChoice*>> by_source;
  for (const FeatureChoice* choice : choices) {
    by_source[{choice->source.path, choice->source.crs, choice->source.encoding}].push_back(choice);
  }
  for (const auto& [source, its_choices] : by_source) {
    summary.merge(reworded_job(as_selection_key, [&, &chosen = its_choices] {
      Summary remarks;
      read_source(chosen, reading, visit, remarks, run);
      return remarks;
    }));
  }
}

}  // namespace talus
