#include "vectors/figures/figure_set.h"

#include <algorithm>
#include <bit>

#include "core/hash.h"
#include "core/with_origin.h"
#include "inputs/files/web_address.h"
#include "vectors/feature_server.h"
#include "vectors/figures/line_tags.h"
#include "vectors/figures/selection_keys.h"
#include "vectors/vector_source.h"

namespace talus {
namespace {

/// Features this far outside the terrain are read, since their width or soft edge may reach it.
double reach_beyond(const FeatureChoice& choice) {
  double width = choice.width_from.empty() ? choice.width : std::max(choice.width, 100.0);
  for (const auto& [value, metres] : choice.widths) width = std::max(width, metres);
  return width / 2 + choice.grow + choice.fade;
}

double width_of(const Feature& feature, const FeatureChoice& choice) {
  return width_from_attribute(feature, choice.width_from, choice.widths).value_or(choice.width);
}

std::vector<std::string> fields_of(const FeatureChoice& choice) {
  std::vector<std::string> fields = AttributeFilter(choice.where).fields();
  if (!choice.width_from.empty()) fields.push_back(choice.width_from);
  return fields;
}

/// Gathers the figures of choices that take the same features.
struct Gatherer {
  std::vector<const FeatureChoice*> choices;
  /// As the source spells it, which may be in another case or with a namespace.
  std::string layer;
  AttributeFilter filter;
  std::vector<Figure> figures;

  void offer(const Feature& feature) {
    const FeatureChoice& choice = *choices.front();
    using Take = FeatureChoice::Take;
    if (choice.take == Take::areas && feature.polygons.empty()) return;
    if (choice.take == Take::lines && feature.lines.empty()) return;
    if (!layer.empty() && layer != feature.layer) return;
    if (!filter.matches(feature)) return;

    const double reach = width_of(feature, choice) / 2 + choice.grow;
    if (choice.take != Take::lines) {
      for (const Polygon& polygon : feature.polygons) {
        figures.push_back(Figure::area(polygon.rings, choice.grow));
      }
    }
    if (choice.take != Take::areas) {
      for (const auto& line : feature.lines) figures.push_back(Figure::line(line, reach));
    }
    if (choice.take == Take::all) {
      for (const glm::dvec2& point : feature.points)
        figures.push_back(Figure::line({&point, 1}, reach));
    }
  }
};

VectorOptions options_for(std::span<const FeatureChoice* const> choices, const std::string& crs,
                          const Box2& extent, const RunOptions& run) {
  VectorOptions options;
  options.source_crs = choices.front()->source.crs;
  options.asking = asking_for(choices.front()->source.refresh, run.offline);
  options.cancelled = run.cancelled;
  options.encoding = choices.front()->source.encoding;
  options.used_fields.emplace();
  options.target_crs = crs;
  options.assume_target_crs = true;
  options.points = options.lines = options.polygons = false;
  double reach = 0;
  for (const FeatureChoice* choice : choices) {
    options.points |= choice->take == FeatureChoice::Take::all;
    options.lines |= choice->take != FeatureChoice::Take::areas;
    options.polygons |= choice->take != FeatureChoice::Take::lines;
    std::ranges::copy(fields_of(*choice), std::back_inserter(*options.used_fields));
    reach = std::max(reach, reach_beyond(*choice));
    if (std::ranges::count(options.layers, choice->layer) == 0)
      options.layers.push_back(choice->layer);
  }
  if (std::ranges::count(options.layers, "") > 0) options.layers.clear();
  // Rounded up, so that a small change of width finds the same answer in the cache.
  options.area = extent.grown(std::bit_ceil(static_cast<unsigned>(std::max(reach, 100.0)) + 1));
  return options;
}

void read_source(std::span<const FeatureChoice* const> choices, const std::string& crs,
                 const Box2& extent, FigureSets& sets, Summary& summary, const RunOptions& run) {
  const DataSource& data = choices.front()->source;
  VectorSource source = with_origin(
      data.origin, [&] { return VectorSource(data.path, options_for(choices, crs, extent, run)); });
  const std::vector<std::string> layers = source.layers();
  std::vector<Gatherer> gatherers;
  for (const FeatureChoice* choice : choices) {
    if (is_remote(data.path)) {
      with_origin(choice->source.origin, [&] { source.check_fields(fields_of(*choice)); });
    }
    const auto same = std::ranges::find_if(gatherers, [&](const Gatherer& gatherer) {
      return fingerprint(*gatherer.choices.front()) == fingerprint(*choice);
    });
    if (same == gatherers.end()) {
      std::string layer = choice->layer;
      if (!layer.empty()) layer = layers[find_layer_name(layers, layer, data.path)];
      gatherers.push_back({{choice}, layer, AttributeFilter(choice->where), {}});
    } else {
      same->choices.push_back(choice);
    }
  }
  source.read(
      [&](Feature& feature) {
        for (Gatherer& gatherer : gatherers) gatherer.offer(feature);
      },
      summary, run);
  for (Gatherer& gatherer : gatherers) {
    const auto set = std::make_shared<const FigureSet>(std::move(gatherer.figures));
    for (const FeatureChoice* choice : gatherer.choices) sets[choice] = set;
  }
}

}  // namespace

FigureSet::FigureSet(std::vector<Figure> figures) : figures_(std::move(figures)) {
  std::vector<Box2> boxes;
  boxes.reserve(figures_.size());
  hashes_.reserve(figures_.size());
  for (const Figure& figure : figures_) {
    boxes.push_back(figure.box());
    const ByteView points(reinterpret_cast<const uint8_t*>(figure.points().data()),
                          figure.points().size_bytes());
    hashes_.push_back(
        hash_bytes(points, std::bit_cast<uint64_t>(figure.reach()) + (figure.filled() ? 1 : 0)));
  }
  index_ = BoxIndex(boxes);
}

std::vector<const Figure*> FigureSet::near(const Box2& box) const {
  std::vector<const Figure*> found;
  for (const uint32_t position : index_.touching(box)) found.push_back(&figures_[position]);
  return found;
}

uint64_t FigureSet::fingerprint(const Box2& box) const {
  uint64_t hash = 0;
  for (const uint32_t position : index_.touching(box)) hash = hash_number(hashes_[position], hash);
  return hash;
}

bool is_remote(const std::string& path) { return is_web_address(path) || is_feature_server(path); }

uint64_t fingerprint(const FeatureChoice& choice, uint64_t seed) {
  for (const std::string& text :
       {choice.source.path, choice.source.crs, choice.layer, choice.where, choice.width_from}) {
    seed = hash_text(text, seed);
  }
  if (!choice.source.encoding.empty()) seed = hash_text(choice.source.encoding, seed);
  for (const auto& [value, width] : choice.widths)
    seed = hash_text(value, hash_number(std::bit_cast<uint64_t>(width), seed));
  for (const double number : {choice.width, choice.grow})
    seed = hash_number(std::bit_cast<uint64_t>(number), seed);
  return hash_number(static_cast<uint64_t>(choice.take), seed);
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

FigureSets read_figures(std::span<const FeatureChoice* const> choices, const std::string& crs,
                        const Box2& extent, Summary& summary, const RunOptions& run) {
  std::map<std::array<std::string, 3>, std::vector<const FeatureChoice*>> by_source;
  for (const FeatureChoice* choice : choices) {
    by_source[{choice->source.path, choice->source.crs, choice->source.encoding}].push_back(choice);
  }
  FigureSets sets;
  for (const auto& [source, its_choices] : by_source) {
    summary.merge(reworded_job(as_selection_key, [&, &chosen = its_choices] {
      Summary remarks;
      read_source(chosen, crs, extent, sets, remarks, run);
      return remarks;
    }));
  }
  return sets;
}

}  // namespace talus
