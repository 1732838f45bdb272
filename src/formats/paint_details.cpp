#include <algorithm>

#include "core/fail.h"
#include "formats/instance_tile.h"
#include "formats/json.h"
#include "formats/splat_tile.h"

namespace talus {
namespace {

nlohmann::json paint_colour_json(const glm::dvec3& colour) {
  return {colour.x, colour.y, colour.z};
}

glm::dvec3 paint_colour_of(const nlohmann::json& entry) {
  const auto colour = entry.at("colour").get<std::array<double, 3>>();
  return {colour[0], colour[1], colour[2]};
}

std::string paint_list_text(const char* key, nlohmann::json list) {
  nlohmann::json details;
  details[key] = std::move(list);
  return json_text(details);
}

template <class Read>
auto read_paint_list(std::string_view details, const char* key, Read read) {
  std::vector<decltype(read(nlohmann::json()))> list;
  try {
    const auto parsed = nlohmann::json::parse(details);
    for (const nlohmann::json& entry : parsed.at(key)) list.push_back(read(entry));
  } catch (const nlohmann::json::exception& error) {
    fail("its list of {} is damaged ({})", key, error.what());
  }
  return list;
}

}  // namespace

std::string encode_splat_details(std::span<const Material> layers) {
  auto list = nlohmann::json::array();
  for (const Material& layer : layers) {
    nlohmann::json& entry = list.emplace_back();
    entry["name"] = layer.name;
    entry["colour"] = paint_colour_json(layer.colour);
    entry["texture"] = layer.texture;
    entry["texture_repeat"] = layer.texture_repeat;
  }
  return paint_list_text("layers", std::move(list));
}

std::vector<Material> decode_splat_details(std::string_view details) {
  auto layers = read_paint_list(details, "layers", [](const nlohmann::json& entry) {
    Material layer;
    layer.name = entry.at("name").get<std::string>();
    layer.texture_repeat = entry.at("texture_repeat").get<double>();
    layer.texture = entry.at("texture").get<std::string>();
    layer.colour = paint_colour_of(entry);
    return layer;
  });
  if (layers.empty() || layers.size() > max_splat_layers) {
    fail("it lists {} splat layers, not 1 to {}", layers.size(), max_splat_layers);
  }
  return layers;
}

std::string encode_instance_details(std::span<const InstanceKind> kinds) {
  auto list = nlohmann::json::array();
  for (const InstanceKind& kind : kinds) {
    nlohmann::json& entry = list.emplace_back();
    entry["name"] = kind.name;
    entry["shape"] = std::string(to_string(kind.shape));
    entry["height"] = kind.height;
    entry["colour"] = paint_colour_json(kind.colour);
    entry["model"] = kind.model;
  }
  return paint_list_text("kinds", std::move(list));
}

std::vector<InstanceKind> decode_instance_details(std::string_view details) {
  return read_paint_list(details, "kinds", [](const nlohmann::json& entry) {
    InstanceKind kind;
    kind.name = entry.at("name").get<std::string>();
    // A shape is only a hint, so one from a later version is no error.
    const auto shape_name = entry.at("shape").get<std::string>();
    kind.shape = InstanceShape::bush;
    for (const InstanceShape shape : instance_shapes) {
      if (to_string(shape) == shape_name) kind.shape = shape;
    }
    kind.height = entry.at("height").get<double>();
    kind.colour = paint_colour_of(entry);
    kind.model = entry.at("model").get<std::string>();
    return kind;
  });
}

}  // namespace talus
