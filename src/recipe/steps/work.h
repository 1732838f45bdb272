#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "paint/paint_terrain.h"
#include "talus/bake/bake_options.h"
#include "talus/bake/drape.h"
#include "talus/cook/cook_options.h"
#include "talus/cook/polygon_options.h"
#include "talus/export/export_options.h"
#include "talus/sample/sample_options.h"
#include "world/earthworks/shape_rule.h"

namespace talus::recipes {

struct SampleWork {
  SampleOptions options;
};

struct BakeWork {
  std::vector<std::string> sources;
  BakeOptions options;
  std::vector<ShapeRule> shapes;
  /// If there are shapes: where the ground is baked before it is shaped.
  std::filesystem::path unshaped;
};

struct CookWork {
  std::vector<std::string> sources;
  CookOptions options;
};

struct PaintWork {
  std::shared_ptr<const painting::Rules> rules;
  painting::MeshChoice meshes;
};

struct PolygonWork {
  std::string vector;
  /// The archive or folder. The step's own output may be only the polygons' folder inside it.
  std::filesystem::path output;
  PolygonOptions options;
};

struct DrapeWork {
  std::filesystem::path terrain;
  std::string vector;
  DrapeOptions options;
};

struct ExportWork {
  std::filesystem::path terrain;
  ExportOptions options;
};

/// The job that a step runs, with its arguments.
using Work =
    std::variant<SampleWork, BakeWork, CookWork, PaintWork, PolygonWork, DrapeWork, ExportWork>;

}  // namespace talus::recipes
