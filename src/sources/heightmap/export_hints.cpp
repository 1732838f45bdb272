#include <algorithm>
#include <filesystem>

#include "formats/json.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/heightmap/heightmap.h"
#include "sources/heightmap/heightmap_file.h"

namespace talus {
namespace {

bool lists_heights(const nlohmann::json& tiles, const std::string& name) {
  return tiles.is_array() && std::ranges::any_of(tiles, [&name](const nlohmann::json& tile) {
           return json_member(tile, "file") == name;
         });
}

}  // namespace

SourceOptions with_export_hints(const std::string& path, SourceOptions options, Summary& summary) {
  const std::filesystem::path file = path;
  const std::string extension = file.extension().string();
  if (!file.filename().string().starts_with("height") ||
      (extension != ".png" && extension != ".r16" && extension != ".raw" && extension != ".exr")) {
    return options;
  }
  std::filesystem::path folder = file.parent_path();
  std::string name = file.filename().string();
  if (folder.filename() == "hterrain" || folder.filename() == "terrain3d") {
    name = (folder.filename() / name).string();
    folder = folder.parent_path();
  }
  const std::string side_path = (folder / "import.json").string();
  const GdalSession session;
  if (!SourceBytes::exists(side_path)) return options;
  const auto json = nlohmann::json::parse(side_text(side_path, {}), nullptr, false);
  const nlohmann::json& engine = json_member(json, "engine");
  const nlohmann::json& lowest = json_member(json, "lowest");
  const nlohmann::json& highest = json_member(json, "highest");
  const nlohmann::json& spacing = json_member(json, "spacing");
  const bool is_listed = lists_heights(json_member(json, "tiles"), name) ||
                         lists_heights(json_member(json_member(engine, "hterrain"), "tiles"), name);
  if (!is_listed || !lowest.is_number() || !highest.is_number() || !spacing.is_number())
    return options;

  HeightmapOptions& heightmap = options.heightmap;
  if (!heightmap.black_white && options.z_scale == 1) {
    heightmap.black_white = extension == ".exr"
                                ? glm::dvec2(0, 1)
                                : glm::dvec2(lowest.get<double>(), highest.get<double>());
  }
  if (heightmap.pixel_size == 1 && spacing > 0) heightmap.pixel_size = spacing.get<double>();
  if (json_member(engine, "first_row") == "south") heightmap.first_row = FirstRow::south;
  if (extension == ".raw" && !heightmap.raw_type) heightmap.raw_type = RawType::u16;
  summary.note(side_path + ": gives the scale and the spacing of the heightmaps that it lists.");
  return options;
}

}  // namespace talus
