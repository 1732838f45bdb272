#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "export/engines/colour_maps.h"
#include "export/engines/images.h"
#include "formats/ordered_json.h"

namespace talus {

/// What every engine's files are planned from.
struct EngineSource {
  /// The archive's path, for messages.
  std::string name;
  const EngineExportOptions& options;
  /// The exported grid, whose spacing is the same both ways.
  const HeightfieldLayout& grid;
  HeightCoding coding;
  std::vector<Material> layers;
  std::vector<InstanceKind> kinds;
  bool has_holes = false;
  bool has_imagery = false;

  [[nodiscard]] double spacing() const { return grid.spacing.x; }
  [[nodiscard]] size_t splat_textures() const { return (layers.size() + 3) / 4; }
  [[nodiscard]] bool has_gaps_in(const SampleRect& rect) const {
    return has_holes || rect.end().x > grid.size.x || rect.end().y > grid.size.y;
  }
  /// The ground of an image whose pixels' centres are these samples.
  [[nodiscard]] Box2 around(const SampleRect& rect) const {
    return {grid.position(rect.first) - grid.spacing / 2.0,
            grid.position(rect.end()) - grid.spacing / 2.0};
  }
  /// The members that every item of import.json's "tiles" has.
  [[nodiscard]] OrderedJson describe(const ExportImage& heights) const {
    const glm::dvec2 corner = grid.position(heights.rect.first);
    return {{"file", heights.file},
            {"west", corner.x},
            {"south", corner.y},
            {"width", heights.rect.size.x},
            {"height", heights.rect.size.y}};
  }
};

/// Which table an instance goes into, and its row there.
struct InstanceRow {
  size_t table = 0;
  glm::dvec3 position{0};
  double rotation = 0;
};

/// One engine's files, before any is written.
struct EnginePlan {
  /// The sample over the engine's world origin.
  glm::ivec2 origin{0};
  /// The height that the engine ends up with for a sample's, after all rounding.
  std::function<double(float)> kept_height;
  /// The metres between the heights that it can keep of a 16-bit file.
  double height_step = 0;
  std::vector<ExportImage> images;
  std::vector<ColourMap> colour_maps;
  /// Members of import.json.
  OrderedJson tiles = OrderedJson::array();
  OrderedJson engine;
  std::vector<std::string> steps;
  /// For the summary.
  std::vector<std::string> notes;

  /// CSV files, written only when there are instances.
  std::vector<std::string> instance_tables;
  /// Takes metres east, north and up from the origin, and Instance::turn and Instance::kind.
  std::function<InstanceRow(const glm::dvec3& position, double turn, size_t kind)> place;
  int position_decimals = 3;

  /// Scripts and side files: each one's name and text.
  std::vector<std::pair<std::string, std::string>> texts;

  /// For an engine that keeps 16-bit heights as they are.
  explicit EnginePlan(const HeightCoding& coding)
      : kept_height([coding](float metres) { return coding.height(coding.code(metres)); }),
        height_step(coding.step) {}

  /// Adds an image, and returns its file name.
  std::string add(ExportImage image) { return images.emplace_back(std::move(image)).file; }
  /// Adds a tile's colour map, and describes it among the tile's members.
  void add_colours(const ColourMap& map, OrderedJson& tile) {
    colour_maps.push_back(map);
    tile["colour"] = map.file;
    tile["colour_bounds"] = {map.box.low.x, map.box.low.y, map.box.high.x, map.box.high.y};
  }
};

[[nodiscard]] inline OrderedJson json_of(const glm::dvec3& value) {
  return {value.x, value.y, value.z};
}

/// Each throws an Error if the options ask for what the engine cannot import.
[[nodiscard]] EnginePlan plan_unreal(const EngineSource& source);
[[nodiscard]] EnginePlan plan_unity(const EngineSource& source);
[[nodiscard]] EnginePlan plan_godot(const EngineSource& source);

}  // namespace talus
