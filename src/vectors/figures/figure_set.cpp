#include "vectors/figures/figure_set.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>

#include "core/hash.h"
#include "vectors/figures/coastline.h"
#include "vectors/tags/way_tags.h"

namespace talus {
namespace {

/// Gathers the figures of choices that take the same features.
struct Gatherer {
  std::vector<const FeatureChoice*> choices;
  std::vector<Figure> figures = {};
  Coastline coast = {};

  void offer(const ChosenFeature& chosen) {
    const Feature& feature = chosen.feature;
    const FeatureChoice& choice = *choices.front();
    using Take = FeatureChoice::Take;
    const auto takes = [&](Take kind, const auto& parts) {
      return !parts.empty() && (choice.take == kind || choice.take == Take::all || choice.side);
    };
    const bool areas = takes(Take::areas, feature.polygons);
    const bool lines = takes(Take::lines, feature.lines);
    const bool points = takes(Take::points, feature.points);
    const bool rows = choice.every > 0 && !feature.lines.empty();
    if (!(areas || lines || points || rows) || !chosen.is_taken_by(choice)) return;
    if (choice.side) return coast.add(feature);
    if (chosen.is_hidden_from(choice) ||
        (lines && !choice.with_bridges && span_kind(feature) == SpanKind::bridge))
      return;

    const double reach = chosen_width(feature, choice) / 2 + choice.grow;
    for (size_t i = 0; areas && i < feature.polygons.size(); ++i)
      figures.push_back(Figure::area(feature.polygons[i].rings, choice.grow));
    for (size_t i = 0; lines && i < feature.lines.size(); ++i)
      figures.push_back(Figure::line(feature.lines[i], reach));
    for (size_t i = 0; points && i < feature.points.size(); ++i)
      figures.push_back(Figure::line({&feature.points[i], 1}, reach));
    for (size_t i = 0; rows && i < feature.lines.size(); ++i) add_row(feature.lines[i], reach);
  }

  void add_row(std::span<const glm::dvec2> line, double reach) {
    double next = 0;
    for (size_t i = 1; i < line.size(); ++i) {
      const double length = glm::distance(line[i - 1], line[i]);
      while (next <= length) {
        const glm::dvec2 point = glm::mix(line[i - 1], line[i], next / length);
        figures.push_back(Figure::line({&point, 1}, reach));
        next += choices.front()->every;
      }
      next -= length;
    }
  }

  std::shared_ptr<const FigureSet> finish(const Box2& extent, Summary& summary) {
    const FeatureChoice& choice = *choices.front();
    if (choice.side) {
      for (const Polygon& area :
           coast.side(*choice.side, extent.grown(least_reading_margin), summary))
        figures.push_back(Figure::area(area.rings, choice.grow));
    }
    return std::make_shared<const FigureSet>(std::move(figures));
  }
};

}  // namespace

FigureSet::FigureSet(std::vector<Figure> figures) : figures_(std::move(figures)) {
  std::vector<Box2> boxes;
  boxes.reserve(figures_.size());
  hashes_.reserve(figures_.size());
  for (const Figure& figure : figures_) {
    boxes.push_back(figure.box());
    hashes_.push_back(hash_array(
        figure.points(), std::bit_cast<uint64_t>(figure.reach()) + (figure.filled() ? 1 : 0)));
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

uint64_t fingerprint(const FeatureChoice& choice, uint64_t seed) {
  for (const std::string& text :
       {choice.source.path, choice.source.crs, choice.layer, choice.where, choice.width_from}) {
    seed = hash_text(text, seed);
  }
  if (!choice.source.encoding.empty()) seed = hash_text(choice.source.encoding, seed);
  for (const auto& [value, width] : choice.widths)
    seed = hash_text(value, hash_number(std::bit_cast<uint64_t>(width), seed));
  for (const double number : {choice.width, choice.grow, choice.every})
    seed = hash_number(std::bit_cast<uint64_t>(number), seed);
  for (const int flag : {choice.mapped_width ? 1 : 0, choice.with_bridges ? 1 : 0,
                         choice.side ? static_cast<int>(*choice.side) : -1})
    seed = hash_number(flag, seed);
  return hash_number(static_cast<uint64_t>(choice.take), seed);
}

FigureSets read_figures(std::span<const FeatureChoice* const> choices, const std::string& crs,
                        const Box2& extent, Summary& summary, const RunOptions& run) {
  std::map<uint64_t, Gatherer> gatherers;
  for (const FeatureChoice* choice : choices)
    gatherers[fingerprint(*choice)].choices.push_back(choice);
  const auto offer = [&](const ChosenFeature& chosen) {
    for (auto& [hash, gatherer] : gatherers) gatherer.offer(chosen);
  };
  read_chosen_features(choices, {crs, extent}, offer, summary, run);
  FigureSets sets;
  for (auto& [hash, gatherer] : gatherers) {
    const std::shared_ptr<const FigureSet> set = gatherer.finish(extent, summary);
    for (const FeatureChoice* choice : gatherer.choices) sets[choice] = set;
  }
  return sets;
}

}  // namespace talus
