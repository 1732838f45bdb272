#include "recipe/rules/conditions.h"

#include "core/hash.h"

namespace talus::recipes {
namespace {

constexpr Limits feature_sizes{0.01, 1e7};

void read_transition(TableReader& reader, painting::Range& range, bool has_radius) {
  reader.read("fade", range.fade, {0, 1e6});
  reader.read("noise", range.noise, {0, 1e6});
  reader.read("noise_size", range.noise_size, feature_sizes);
  if (has_radius) reader.read("radius", range.radius, {0, 1e5});
}

painting::Range read_range(const Setting& setting, double fade, Limits limits = {}) {
  painting::Range range;
  range.fade = fade;
  if (setting.type != Setting::Type::table) {
    setting.refuse(setting.key + " must be a table, as in { above = 10, below = 30 }");
  }
  TableReader reader(setting);
  reader.read("above", range.above, limits);
  reader.read("below", range.below, limits);
  read_transition(reader, range, setting.key != "height");
  if (setting.key == "height") reader.read("from_lowest", range.from_lowest);
  reader.finish();
  if (setting.find("above") == nullptr && setting.find("below") == nullptr) {
    setting.refuse(setting.key + R"( needs "above", "below" or both)");
  }
  if (range.above > range.below)
    setting.refuse(R"(nothing is "above" a larger number and "below" a smaller one)");
  if (setting.find("fade") == nullptr) range.fade = std::min(fade, (range.below - range.above) / 2);
  // Level ground would otherwise sit in the middle of a transition.
  if (setting.key == "slope" && range.above == 0)
    range.above = -std::numeric_limits<double>::infinity();
  return range;
}

painting::Aspect read_aspect(const Setting& setting) {
  painting::Aspect aspect;
  aspect.range.below = 60;
  aspect.range.fade = 30;
  TableReader reader(setting);
  if (const Setting* facing = reader.take("facing")) {
    const std::vector<std::string> points{"north", "north-east", "east", "south-east",
                                          "south", "south-west", "west", "north-west"};
    aspect.facing = facing->type == Setting::Type::text
                        ? 45.0 * static_cast<double>(facing->choice("direction", points))
                        : facing->number({-360, 360});
  }
  reader.read("within", aspect.range.below, {0, 180});
  read_transition(reader, aspect.range, true);
  reader.finish({"facing"});
  return aspect;
}

painting::NoisePatches read_patches(const Setting& setting, uint64_t seed) {
  painting::NoisePatches patches;
  TableReader reader(setting);
  reader.read("size", patches.size, feature_sizes);
  reader.read("cover", patches.cover, {0, 1});
  reader.read("fade", patches.fade, {0, 1});
  const Setting* own_seed = reader.take("seed");
  patches.seed = own_seed == nullptr ? seed : hash_number(own_seed->integer());
  reader.finish();
  return patches;
}

painting::CoverChoice read_cover(const Setting& setting, DataNames& data) {
  TableReader reader(setting);
  painting::CoverChoice cover{data.source(reader), {}};
  for (const Setting& item : reader.each("classes")) cover.classes.push_back(item.integer());
  reader.finish({"source", "classes"});
  return cover;
}

}  // namespace

painting::Conditions read_conditions(TableReader& reader, DataNames& data, DefaultEdges edges,
                                     uint64_t seed) {
  using Take = FeatureChoice::Take;
  const double soft = edges == DefaultEdges::soft ? 1 : 0;
  painting::Conditions conditions;
  if (const Setting* height = reader.take("height"))
    conditions.height = read_range(*height, 2 * soft);
  if (const Setting* slope = reader.take("slope"))
    conditions.slope = read_range(*slope, 4 * soft, {0, 90});
  if (const Setting* aspect = reader.take("aspect")) conditions.aspect = read_aspect(*aspect);
  if (const Setting* curvature = reader.take("curvature"))
    conditions.curvature = read_range(*curvature, 0.1);
  if (const Setting* patches = reader.take("patches"))
    conditions.patches = read_patches(*patches, seed);
  if (const Setting* cover = reader.take("land_cover")) conditions.cover = read_cover(*cover, data);
  if (const Setting* material = reader.take("material")) {
    conditions.material = painting::MaterialChoice{material->origin, {}};
    reader.read("material", conditions.material->names);
  }
  for (const Setting& areas : reader.each("areas"))
    conditions.features.push_back(data.features(areas, Take::areas));
  for (const Setting& lines : reader.each("lines"))
    conditions.features.push_back(data.features(lines, Take::lines));
  return conditions;
}

}  // namespace talus::recipes
