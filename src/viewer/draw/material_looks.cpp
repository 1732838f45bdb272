#include "viewer/draw/material_looks.h"

#include <array>
#include <optional>
#include <string_view>

#include "core/text.h"

namespace talus::viewer {
namespace {

struct NamedLook {
  /// A name that has any of these words gets the look. The first row to match wins.
  std::array<std::string_view, 6> words;
  Pattern pattern;
  std::array<float, 3> colour;
  float bump;
  bool natural;
};

constexpr std::array<NamedLook, 15> named_looks{{
    {{"wall", "brick", "separation"}, Pattern::bricks, {0.33F, 0.15F, 0.085F}, 0.3F, false},
    {{"water", "lake", "river", "ocean"}, Pattern::drifts, {0.008F, 0.035F, 0.05F}, 0.12F, false},
    {{"forest", "wood", "foliage"}, Pattern::canopy, {0.032F, 0.06F, 0.02F}, 0.6F, true},
    {{"scrub", "heath", "marsh", "wetland"}, Pattern::canopy, {0.09F, 0.11F, 0.035F}, 0.4F, true},
    {{"grass", "meadow", "lawn", "park"}, Pattern::grass, {0.1F, 0.155F, 0.04F}, 0.2F, true},
    {{"field", "farm", "crop"}, Pattern::stubble, {0.24F, 0.22F, 0.07F}, 0.2F, true},
    {{"rock", "cliff", "stone"}, Pattern::rock, {0.15F, 0.143F, 0.132F}, 1.05F, true},
    {{"gravel", "scree", "ballast", "rail"}, Pattern::gravel, {0.19F, 0.175F, 0.14F}, 0.35F, true},
    {{"sand", "beach", "dune"}, Pattern::drifts, {0.52F, 0.42F, 0.26F}, 0.4F, false},
    {{"snow", "glacier"}, Pattern::drifts, {0.72F, 0.75F, 0.8F}, 0.5F, false},
    {{"dirt", "soil", "earth", "mud", "track"}, Pattern::soil, {0.19F, 0.13F, 0.075F}, 0.35F, true},
    {{"road", "asphalt", "street"}, Pattern::asphalt, {0.11F, 0.11F, 0.115F}, 0.05F, false},
    {{"building", "roof"}, Pattern::bricks, {0.105F, 0.095F, 0.095F}, 0.5F, false},
    {{"built", "urban", "concrete", "cement", "bridge", "pav"},
     Pattern::gravel,
     {0.3F, 0.28F, 0.25F},
     0.1F,
     false},
    {{"terrain", "ground"}, Pattern::soil, {0.23F, 0.21F, 0.14F}, 0.15F, true},
}};

std::optional<MaterialLook> look_named(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const NamedLook& named : named_looks) {
    for (const std::string_view word : named.words) {
      if (word.empty() || lower.find(word) == std::string::npos) continue;
      return MaterialLook{.pattern = named.pattern,
                          .colour = {named.colour[0], named.colour[1], named.colour[2]},
                          .bump = named.bump,
                          .natural = named.natural,
                          .water = named.words[0] == "water"};
    }
  }
  return std::nullopt;
}

std::vector<MaterialLook> looks_named(std::initializer_list<std::string_view> names) {
  std::vector<MaterialLook> looks;
  for (const std::string_view name : names)
    looks.push_back(look_named(name).value_or(MaterialLook{}));
  return looks;
}

std::vector<MaterialLook> looks_of(std::span<const Material> materials, bool keep_colours) {
  std::vector<MaterialLook> looks;
  for (const Material& material : materials) {
    const std::optional<MaterialLook> known = look_named(material.name);
    MaterialLook& look = looks.emplace_back(known.value_or(MaterialLook{}));
    const double grey = (material.colour.r + material.colour.g + material.colour.b) / 3;
    // People choose the colour that they want to see, which sunlight would brighten and deepen.
    const glm::dvec3 albedo = 0.5 * (0.8 * material.colour + 0.2 * grey) * (0.9 + 0.6 * grey);
    if (!known || (keep_colours && !look.water)) look.colour = albedo;
    if (material.texture_repeat > 0) look.repeat = material.texture_repeat;
    look.texture = material.texture;
  }
  return looks;
}

}  // namespace

std::vector<MaterialLook> looks_of_layers(std::span<const Material> layers) {
  return looks_of(layers, true);
}

std::vector<MaterialLook> looks_of_materials(std::span<const Material> materials) {
  return looks_of(materials, false);
}

std::vector<MaterialLook> looks_by_shape() {
  return looks_named({"grass", "forest", "gravel", "rock", "snow", "water"});
}

std::vector<MaterialLook> looks_of_blend_map() {
  return looks_named({"foliage", "grass", "sand", "rock"});
}

}  // namespace talus::viewer
