#include "recipe/rules/rules_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <set>

#include "core/hash.h"
#include "core/text.h"
#include "core/with_origin.h"
#include "formats/instance_tile.h"
#include "formats/splat_tile.h"
#include "recipe/rules/conditions.h"
#include "talus/recipe/built_in_rules.h"

namespace talus::recipes {
namespace {

constexpr std::array rule_keys{"include", "seed", "instance_limit", "layer",
                               "paint",   "kind", "scatter"};
constexpr size_t most_rule_files = 32;
constexpr size_t most_rules = 1000;
constexpr size_t most_kinds = 256;

/// From "#rrggbb" in sRGB to linear.
glm::dvec3 read_colour(const Setting& setting) {
  const std::string& text = setting.text();
  const char* end = text.data() + text.size();
  unsigned bits = 0;
  if (text.size() != 7 || text[0] != '#' ||
      std::from_chars(text.data() + 1, end, bits, 16).ptr != end) {
    setting.refuse(fmt::format(R"(a colour is written as "#6f9048", not "{}")", text));
  }
  glm::dvec3 colour;
  for (int channel = 0; channel < 3; ++channel) {
    const double value = ((bits >> (16 - 8 * channel)) & 255) / 255.0;
    colour[channel] = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  }
  return colour;
}

/// A colour for a layer or kind that is given none, the same for the same name.
glm::dvec3 colour_of_name(const std::string& name) {
  const uint64_t bits = hash_text(name);
  return glm::dvec3(bits & 255, (bits >> 8) & 255, (bits >> 16) & 255) / 640.0 + 0.05;
}

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& list) {
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const Named& named : list) names.push_back(named.name);
  return names;
}

/// The layer or kind that a table describes: a new one, or one of that name for it to change.
template <class Named>
Named& find_or_add(TableReader& reader, std::vector<Named>& list) {
  const Setting* setting = reader.take("name");
  const std::string name = setting == nullptr ? "" : setting->text();
  if (setting != nullptr && (name.empty() || name.size() > 64))
    setting->refuse("a name has 1 to 64 letters");
  auto found = std::ranges::find_if(
      list, [&](const Named& named) { return lower_case(named.name) == lower_case(name); });
  if (found == list.end()) {
    found = list.emplace(found);
    found->colour = colour_of_name(name);
  } else if (setting != nullptr && found->name != name) {
    setting->refuse(fmt::format(R"("{}" and "{}" differ only in case, as their files would)",
                                found->name, name));
  }
  found->name = name;
  if (const Setting* colour = reader.take("colour")) found->colour = read_colour(*colour);
  return *found;
}

class RulesReader {
 public:
  explicit RulesReader(DataNames& data) : data_(data) {}

  painting::Rules read(const Setting& file) {
    gather(file, false);
    if (file.find("include") == nullptr && file.find("layer") == nullptr) {
      include_built_in(data_.has("osm") ? "osm" : "shape");
    }
    files_.emplace_back(&file, false);
    for (const auto& [setting, built_in] : files_) read_file_rules(*setting, built_in);
    if (rules_.layers.empty()) file.refuse("the rules need at least one [[layer]]");
    for (const Material& layer : rules_.layers) hash_ = hash_text(layer.name, hash_);
    for (const InstanceKind& kind : rules_.kinds) hash_ = hash_text(kind.name, hash_);
    rules_.fingerprint = hash_number(data_.fingerprint(), hash_number(rules_.seed, hash_));
    return std::move(rules_);
  }

 private:
  /// Takes the file's data names, and lists what it includes.
  void gather(const Setting& file, bool built_in) {
    if (const Setting* names = file.find("data")) data_.define(*names);
    const Setting* includes = file.find("include");
    if (built_in || includes == nullptr) return;
    for (const Setting& name : includes->list()) {
      if (included_.size() >= most_rule_files)
        name.refuse("the files include each other in a circle, or are too many");
      if (name.text().find_first_of("./\\") == std::string::npos) {
        include_built_in(built_in_names()[name.choice("rule set", built_in_names())]);
      } else {
        include(with_origin(name.origin, [&] { return read_settings(name.path()); }), false);
      }
    }
  }

  void include_built_in(const std::string& name) {
    include(parse_settings(built_in_rules(name), "built-in " + name + " rules", {}), true);
  }

  void include(Setting setting, bool built_in) {
    const Setting& file = included_.emplace_back(std::move(setting));
    TableReader reader(file);
    for (const char* key : rule_keys) reader.take(key);
    reader.take("data");
    reader.finish();
    gather(file, built_in);
    files_.emplace_back(&file, built_in);
  }

  void read_file_rules(const Setting& file, bool built_in) {
    TableReader reader(file);
    if (const Setting* seed = reader.take("seed"))
      rules_.seed = static_cast<uint64_t>(seed->number({0, 9e15}));
    reader.read("instance_limit", rules_.instance_limit, {1, 1e9});
    for (const Setting& layer : reader.each("layer")) {
      if (!built_in || !is_crowded_out(layer.find("name")->words)) read_layer(layer);
    }
    for (const Setting& kind : reader.each("kind")) read_kind(kind);
    for (const Setting& rule : reader.each("paint")) {
      rules_.paint.push_back(read_paint(rule));
      rules_.paint.back().built_in = built_in;
    }
    for (const Setting& rule : reader.each("scatter")) {
      rules_.scatter.push_back(read_scatter(rule));
      rules_.scatter.back().built_in = built_in;
    }
  }

  /// A built-in layer that another can stand in for gives way to the user's own.
  [[nodiscard]] bool is_crowded_out(const std::string& name) const {
    std::set<std::string> names;
    for (const auto& [file, built_in] : files_) {
      for (const Setting& layer : TableReader(*file).each("layer")) {
        if (const Setting* own = layer.find("name")) names.insert(own->words);
      }
    }
    return names.size() > max_splat_layers && !stand_in_layer(name).empty();
  }

  void read_layer(const Setting& setting) {
    TableReader reader(setting);
    Material& layer = find_or_add(reader, rules_.layers);
    if (const Setting* texture = reader.take("texture")) {
      layer.texture = std::filesystem::absolute(texture->path()).lexically_normal().string();
      std::error_code ignored;
      if (!std::filesystem::is_regular_file(layer.texture, ignored))
        texture->refuse("there is no file " + layer.texture);
    }
    reader.read("repeat", layer.texture_repeat, {0.001, 1e6});
    reader.finish({"name"});
    if (rules_.layers.size() > max_splat_layers) {
      setting.refuse(fmt::format("this is layer {}, but a terrain has at most {}",
                                 rules_.layers.size(), max_splat_layers));
    }
  }

  void read_kind(const Setting& setting) {
    TableReader reader(setting);
    InstanceKind& kind = find_or_add(reader, rules_.kinds);
    std::vector<std::string> shapes;
    shapes.reserve(instance_shapes.size());
    for (const InstanceShape shape : instance_shapes) shapes.emplace_back(to_string(shape));
    reader.choose<InstanceShape>("shape", shapes, kind.shape);
    reader.read("height", kind.height, {0.001, 1000});
    reader.read("model", kind.model);
    reader.finish({"name"});
    if (rules_.kinds.size() > most_kinds)
      setting.refuse(fmt::format("a terrain has at most {} kinds", most_kinds));
  }

  [[nodiscard]] int layer_named(const Setting& name) const {
    const std::vector<std::string> names = names_of(rules_.layers);
    const auto stand_in = std::ranges::find(names, stand_in_layer(name.text()));
    if (name.is_built_in() && std::ranges::count(names, name.words) == 0 && stand_in != names.end())
      return static_cast<int>(stand_in - names.begin());
    return static_cast<int>(name.choice("layer", names));
  }

  /// Counts the rule, and gives it a seed that does not change when rules for other things are
  /// added or removed.
  uint64_t admit(const Setting& rule, const char* subject_key) {
    if (rules_.paint.size() + rules_.scatter.size() >= most_rules) {
      rule.refuse(fmt::format("there are more than {} rules", most_rules));
    }
    hash_ = rule.fingerprint(hash_);
    const Setting* subject = rule.find(subject_key);
    const uint64_t seed = subject == nullptr ? 0 : subject->fingerprint();
    return hash_number(repeats_[seed]++, seed);
  }

  painting::BlendImage read_blend(const Setting& setting) {
    TableReader reader(setting);
    painting::BlendImage blend{data_.source(reader)};
    size_t channel = 0;
    for (const char* key : {"red", "green", "blue", "alpha", "black"}) {
      if (const Setting* name = reader.take(key)) blend.layers[channel] = layer_named(*name);
      ++channel;
    }
    reader.finish({"source"});
    if (blend.layers == painting::BlendImage{}.layers)
      setting.refuse(R"(blend_map needs a layer for a channel, as in red = "grass")");
    return blend;
  }

  painting::PaintRule read_paint(const Setting& setting) {
    TableReader reader(setting);
    painting::PaintRule rule;
    rule.origin = setting.origin;
    const Setting* layer = reader.take("layer");
    if (layer != nullptr) rule.layer = layer_named(*layer);
    if (const Setting* blend = reader.take("blend_map")) rule.blend = read_blend(*blend);
    reader.read("opacity", rule.opacity, {0, 1});
    rule.conditions = read_conditions(reader, data_, DefaultEdges::soft, admit(setting, "layer"));
    reader.finish();
    if ((layer != nullptr) == rule.blend.has_value())
      setting.refuse(R"(a paint rule needs either "layer" or "blend_map")");
    return rule;
  }

  [[nodiscard]] std::vector<painting::ScatterRule::Share> read_shares(
      const Setting& setting) const {
    const std::vector<std::string> names = names_of(rules_.kinds);
    const bool has_shares = setting.type == Setting::Type::table;
    std::vector<painting::ScatterRule::Share> shares;
    for (const Setting& item : has_shares ? setting.entries() : setting.list()) {
      const std::string& name = has_shares ? item.key : item.text();
      const auto found = std::ranges::find(names, name);
      if (found == names.end()) item.refuse_name("kind", name, names);
      shares.push_back({static_cast<uint16_t>(found - names.begin()),
                        has_shares ? item.number({1e-9, 1e9}) : 1});
    }
    if (shares.empty()) setting.refuse("kind names nothing to scatter");
    return shares;
  }

  painting::ScatterRule read_scatter(const Setting& setting) {
    TableReader reader(setting);
    painting::ScatterRule rule;
    rule.origin = setting.origin;
    rule.seed = admit(setting, "kind");
    if (const Setting* kind = reader.take("kind")) rule.kinds = read_shares(*kind);
    reader.read("density", rule.density, {1e-6, 1e6});
    for (const Setting& name : reader.each("layer")) {
      if (std::ranges::count(rule.layers, layer_named(name)) == 0)
        rule.layers.push_back(layer_named(name));
    }
    rule.conditions = read_conditions(reader, data_, DefaultEdges::sharp, rule.seed);
    for (const Setting& avoid : reader.each("avoid")) {
      rule.avoid.push_back(data_.features(avoid, FeatureChoice::Take::all));
    }
    reader.read("scale", rule.scale, {0.001, painting::most_instance_scale});
    reader.read("turn", rule.turn, {-360, 360});
    if (const Setting* points = reader.take("points")) {
      const FeatureChoice chosen = data_.features(*points, FeatureChoice::Take::points);
      rule.points = {chosen.source, chosen.layer, chosen.where, chosen.take};
      reader.read("height_from", rule.points->width_from);
      reader.read("every", rule.points->every, {0.1, 1e5});
    }
    reader.finish({"kind", rule.points ? "points" : "density"});
    if (rule.points && rule.density > 0)
      setting.refuse(R"(a scatter rule has either "density" or "points")");
    return rule;
  }

  DataNames& data_;
  painting::Rules rules_;
  std::deque<Setting> included_;
  /// In the order that they apply, each with whether it is built in.
  std::vector<std::pair<const Setting*, bool>> files_;
  std::map<uint64_t, uint64_t> repeats_;
  uint64_t hash_ = 0;
};

}  // namespace

bool has_rules(const Setting& file) {
  return std::ranges::any_of(rule_keys, [&](const char* key) { return file.find(key) != nullptr; });
}

painting::Rules read_rules(TableReader& file, DataNames& data) {
  for (const char* key : rule_keys) file.take(key);
  file.take("data");
  // A misspelt key is the likely cause of whatever else would go wrong.
  file.finish();
  return RulesReader(data).read(file.table());
}

}  // namespace talus::recipes
