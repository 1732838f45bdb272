#include "bake/bake_shaped.h"

#include "bake/bake_heightfield.h"
#include "core/hash.h"
#include "vectors/figures/figure_set.h"
#include "world/earthworks/earthworks.h"

namespace talus {
namespace {

std::vector<Earthworks> plan_earthworks(const std::filesystem::path& unshaped,
                                        std::span<const ShapeRule> rules, Summary& summary,
                                        const RunOptions& run) {
  const Terrain ground = Terrain::open(unshaped, {.cache_bytes = uint64_t{128} << 20});
  const HeightfieldLayout layout = heightfield_layout(ground.table(), unshaped.string());
  std::vector<const FeatureChoice*> choices;
  choices.reserve(rules.size());
  for (const ShapeRule& rule : rules) choices.push_back(&rule.features);
  const FigureSets sets = read_figures(choices, ground.table().crs, layout.extent(), summary, run);
  std::vector<Earthworks> works;
  works.reserve(rules.size());
  for (const ShapeRule& rule : rules) {
    works.emplace_back(rule, sets.at(&rule.features)->figures(), ground,
                       std::min(layout.spacing.x, layout.spacing.y), summary);
  }
  return works;
}

}  // namespace

Summary bake_shaped(const std::vector<std::string>& sources, const std::filesystem::path& output,
                    const std::filesystem::path& unshaped, const BakeOptions& options,
                    std::span<const ShapeRule> rules, const RunOptions& run) {
  bake_heightfield(sources, unshaped, options, run);
  Summary planned;
  const std::vector<Earthworks> works = plan_earthworks(unshaped, rules, planned, run);

  const auto make_edit = [&works](const HeightfieldLayout& layout, const std::string& /*crs*/) {
    HeightEdit edit;
    edit.fingerprint = [&works,
                        sample = std::max(layout.spacing.x, layout.spacing.y)](const Box2& box) {
      uint64_t hash = 0;
      for (const Earthworks& work : works)
        hash = hash_number(work.fingerprint(box.grown(2 * sample)), hash);
      return hash;
    };
    edit.apply = [&works, origin = layout.south_west](Grid<float>& heights, glm::dvec2 south_west,
                                                      glm::dvec2 spacing) {
      const SampleWindow window{origin,
                                spacing,
                                glm::round((south_west - origin) / spacing),
                                {heights.width(), heights.height()}};
      for (const Earthworks& work : works) work.apply(window, heights);
    };
    return edit;
  };
  Summary summary = bake_heightfield(sources, output, options, run, make_edit);
  summary.merge(planned);
  return summary;
}

}  // namespace talus
