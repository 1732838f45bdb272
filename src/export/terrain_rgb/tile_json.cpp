#include <array>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "export/terrain_rgb/rgb_tiles.h"
#include "formats/ordered_json.h"

namespace talus {

std::string RgbTileset::attribution_html() const {
  std::string html;
  for (const char c : attribution) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    html += special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return html;
}

Box2 RgbTileset::plain_bounds() const {
  return bounds.high.x <= 180 ? bounds : Box2{{-180, bounds.low.y}, {180, bounds.high.y}};
}

std::string RgbTileset::to_json(std::string base_url) const {
  if (!base_url.empty() && !base_url.ends_with('/')) base_url += '/';
  const Box2 box = plain_bounds();
  OrderedJson json{{"tilejson", "3.0.0"},
                   {"generator", generator_name},
                   {"tiles", std::array{base_url + "{z}/{x}/{y}.png"}},
                   {"scheme", "xyz"},
                   {"format", "png"},
                   {"encoding", encoding_name()},
                   {"tileSize", tile_pixels},
                   {"minzoom", 0},
                   {"maxzoom", max_zoom},
                   {"bounds", {box.low.x, box.low.y, box.high.x, box.high.y}},
                   {"talus",
                    {{"extent", {bounds.low.x, bounds.low.y, bounds.high.x, bounds.high.y}},
                     {"heights", {heights.low, heights.high}},
                     {"attribution", attribution}}}};
  if (!attribution.empty()) json["attribution"] = attribution_html();
  return compact_text(json);
}

RgbTileset RgbTileset::from_json(std::string_view text) {
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    const nlohmann::json& own = json.at("talus");
    const auto box = own.at("extent").get<std::array<double, 4>>();
    const auto range = own.at("heights").get<std::array<double, 2>>();
    return {json.at("encoding") == "terrarium" ? RgbEncoding::terrarium : RgbEncoding::mapbox,
            json.at("tileSize") == 256 ? 256 : 512,
            static_cast<int>(
                std::clamp(json.at("maxzoom").get<double>(), 0.0, double{TileKey::max_level})),
            {{box[0], box[1]}, {box[2], box[3]}},
            {range[0], range[1]},
            own.at("attribution").get<std::string>()};
  } catch (const nlohmann::json::exception&) {
    fail("it lacks the description that `talus export --to terrain-rgb` writes");
  }
}

}  // namespace talus
