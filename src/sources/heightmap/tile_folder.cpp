#include "sources/heightmap/tile_folder.h"

#include <cpl_minixml.h>
#include <cpl_string.h>
#include <cpl_vsi.h>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <glm/trigonometric.hpp>
#include <map>

#include "core/fail.h"
#include "core/text.h"
#include "formats/json.h"
#include "inputs/files/recording.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/heightmap/heightmap_file.h"
#include "sources/heightmap/rgb_encodings.h"

namespace talus {
namespace {

std::vector<std::filesystem::path> folder_entries(const std::filesystem::path& folder) {
  CPLStringList names(VSIReadDir(folder.c_str()));
  names.Sort();
  std::vector<std::filesystem::path> entries;
  for (int i = 0; i < names.size(); ++i) entries.push_back(folder / names[i]);
  return entries;
}

/// The entries of a folder that are named by a number, with or without an extension.
std::map<int, std::filesystem::path> numbered_entries(const std::filesystem::path& folder) {
  std::map<int, std::filesystem::path> entries;
  for (const std::filesystem::path& entry : folder_entries(folder)) {
    const std::string extension = lower_case(entry.extension().string());
    if (!extension.empty() && extension != ".png" && extension != ".webp" &&
        extension != ".pngraw") {
      continue;
    }
    const std::string stem = entry.stem().string();
    int number = -1;
    const auto [end, error] = std::from_chars(stem.data(), stem.data() + stem.size(), number);
    if (end == stem.data() + stem.size() && number >= 0) entries[number] = entry;
  }
  return entries;
}

/// `row` counts from the south, and may have a fraction.
double latitude_of_row(double row, int zoom) {
  return glm::degrees(std::atan(std::sinh(glm::radians(std::ldexp(360 * row, -zoom) - 180))));
}

/// As gdal2tiles writes it, beside TMS tiles only.
void obey_tile_map(const std::string& path, const SourceOptions& options, TileFolder& tiles) {
  const GdalSession session;
  const CPLXMLTreeCloser tree(CPLParseXMLString(side_text(path, options).c_str()));
  if (!tree) {
    fail("{}: is not valid XML: {}. Mend or remove it.", path,
         session.failed() ? session.error() : "it has no element");
  }
  const std::string profile =
      lower_case(CPLGetXMLValue(tree.get(), "=TileMap.TileSets.profile", "mercator"));
  if (profile.ends_with("geodetic") || profile == "raster") {
    fail(
        "{}: the tiles have the profile \"{}\", but only Web Mercator tiles can be read. Use the "
        "raster that they were cut from.",
        path, profile);
  }
  tiles.counts_from_south = true;
}

/// The south and north of a TileJSON's array of bounds, or of the text that MBTiles has for it.
std::optional<glm::dvec2> declared_latitudes(const nlohmann::json& json) {
  nlohmann::json bounds = json_member(json, "bounds");
  if (bounds.is_string())
    bounds = nlohmann::json::parse('[' + bounds.get<std::string>() + ']', nullptr, false);
  if (!bounds.is_array() || bounds.size() != 4 || !bounds[1].is_number() || !bounds[3].is_number())
    return std::nullopt;
  return glm::dvec2(bounds[1].get<double>(), bounds[3].get<double>());
}

void obey_tile_json(const std::string& path, const SourceOptions& options, TileFolder& tiles) {
  const std::string text = side_text(path, options);
  const auto mentions = [&text](const char* key) { return text.find(key) != std::string::npos; };
  if (!mentions("scheme") && !mentions("encoding") && !mentions("minzoom")) return;
  const nlohmann::json json = parse_json(text, path);
  const auto word = [&json](const char* key) {
    const nlohmann::json& value = json_member(json, key);
    return value.is_string() ? lower_case(without_outer_space(value.get<std::string>())) : "";
  };
  const std::string scheme = word("scheme");
  if (json.contains("tiles") && !scheme.empty() && scheme != "xyz" && scheme != "tms")
    fail("{}: its scheme is {}, but must be xyz or tms.", path, quoted_excerpt(scheme));
  if (scheme == "tms") tiles.counts_from_south = true;
  // Tools that unpack MBTiles copy its metadata, whichever way they then count the rows.
  if (const std::optional<glm::dvec2> latitudes = declared_latitudes(json)) {
    const auto has_tile_within = [&](double sign) {
      return std::ranges::any_of(tiles.places, [&](glm::ivec2 place) {
        const double one = sign * latitude_of_row(place.y, tiles.zoom);
        const double other = sign * latitude_of_row(place.y + 1, tiles.zoom);
        return std::max(one, other) > latitudes->x && std::min(one, other) < latitudes->y;
      });
    };
    if (has_tile_within(1) != has_tile_within(-1)) tiles.counts_from_south = has_tile_within(1);
  }
  if (tiles.encoding || word("encoding").empty()) return;
  tiles.encoding = encoding_named(word("encoding"));
  if (!tiles.encoding && (json.contains("tiles") || word("encoding") == "custom")) {
    fail(
        "{}: declares the encoding {}, which talus does not know. If it is the same as mapbox, "
        "terrarium or gsi, give that as --rgb-encoding.",
        path, quoted_excerpt(word("encoding")));
  }
}

}  // namespace

glm::dvec2 TileFolder::middle() const {
  Box2 box;
  for (const glm::ivec2 place : places) box.add(glm::dvec2(place) + 0.5);
  return {std::ldexp(360 * box.centre().x, -zoom) - 180, latitude_of_row(box.centre().y, zoom)};
}

std::optional<TileFolder> list_tile_folder(const std::string& folder,
                                           const SourceOptions& options) {
  const std::map<int, std::filesystem::path> zooms = numbered_entries(folder);
  if (zooms.empty() || zooms.rbegin()->first > 30) return std::nullopt;
  const auto& [zoom, zoom_folder] = *zooms.rbegin();
  TileFolder tiles;
  tiles.zoom = zoom;
  tiles.encoding = options.heightmap.rgb_encoding;
  for (const auto& [x, column] : numbered_entries(zoom_folder)) {
    for (const auto& [y, file] : numbered_entries(column)) {
      if (std::max(x, y) >= 1 << zoom) fail("{}: zoom {} has no such tile.", file.string(), zoom);
      tiles.places.emplace_back(x, y);
      tiles.paths.push_back(file.string());
    }
  }
  if (tiles.paths.empty()) return std::nullopt;
  record_search(folder + '/');
  record_file(zoom_folder.string());

  for (const std::filesystem::path& entry : folder_entries(folder)) {
    const std::string name = lower_case(entry.filename().string());
    if (name == "tilemapresource.xml") obey_tile_map(entry.string(), options, tiles);
    if (name.ends_with(".json") && !name.starts_with('.'))
      obey_tile_json(entry.string(), options, tiles);
  }
  if (options.heightmap.first_row == FirstRow::south) tiles.counts_from_south = true;
  if (!tiles.counts_from_south) {
    for (glm::ivec2& place : tiles.places) place.y = (1 << zoom) - 1 - place.y;
  }
  return tiles;
}

}  // namespace talus
