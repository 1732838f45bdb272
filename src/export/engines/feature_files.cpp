#include "export/engines/feature_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <utility>

#include "core/files.h"
#include "core/progress.h"
#include "core/text.h"
#include "export/drapes/drape_files.h"
#include "export/engines/conventions.h"
#include "export/engines/row_files.h"
#include "talus/runtime/draping.h"

namespace talus {
namespace {

/// Seen from above, a front face runs clockwise in Unity and Godot, and anticlockwise in Unreal.
std::vector<uint32_t> triangles_facing_up(const DrapedSurface& surface, const EngineFrame& frame) {
  std::vector<uint32_t> indices = surface.indices;
  for (size_t i = 0; i + 2 < indices.size(); i += 3) {
    const auto corner = [&](size_t k) {
      return frame.compass.turned(surface.positions[indices[i + k]]);
    };
    const bool is_clockwise = glm::cross(corner(1) - corner(0), corner(2) - corner(0)).z < 0;
    if (is_clockwise == (frame.engine == ExportTarget::unreal))
      std::swap(indices[i + 1], indices[i + 2]);
  }
  return indices;
}

GlbPrimitive shaded_primitive(DrapedSurface surface, int material) {
  // Enough to win the depth test against the ground that it lies on.
  constexpr double lift = 0.05;
  std::vector<glm::vec3> normals(surface.positions.size(), glm::vec3(0, 0, 1e-9F));
  for (size_t i = 0; i + 2 < surface.indices.size(); i += 3) {
    const auto corner = [&](size_t k) { return surface.positions[surface.indices[i + k]]; };
    const glm::vec3 normal(glm::cross(corner(1) - corner(0), corner(2) - corner(0)));
    for (size_t k = 0; k < 3; ++k) normals[surface.indices[i + k]] += normal;
  }
  for (glm::dvec3& position : surface.positions) position.z += lift;
  return {.material = material,
          .positions = std::move(surface.positions),
          .normals = std::move(normals),
          .indices = std::move(surface.indices)};
}

/// A level ribbon would be half buried on a hillside, so it is only for bridges and tunnels.
DrapedSurface ribbon_along(const std::vector<glm::dvec3>& line, double width,
                           const Terrain& terrain) {
  constexpr double on_the_ground = 0.25;
  const auto is_off_the_ground = [&](const glm::dvec3& point) {
    return std::abs(terrain.height(glm::dvec2(point)).value_or(INFINITY) - point.z) > on_the_ground;
  };
  bool spans = is_off_the_ground(line[0]);
  for (size_t i = 1; i < line.size() && !spans; ++i) {
    spans = is_off_the_ground(line[i]) || is_off_the_ground((line[i - 1] + line[i]) / 2.0);
  }
  return spans ? make_ribbon(line, width) : drape_ribbon(terrain, line, width);
}

/// A node for the feature's lines and areas, and an empty one at each of its points.
void add_feature_nodes(const DrapedFeature& feature, const Terrain& terrain,
                       const EngineFrame& frame, int material, GlbWriter& scene) {
  GlbNode node{.name = fmt::format("{}_{}", feature.layer, feature.id),
               .extras = attributes_json(feature)};
  for (const glm::dvec3& point : feature.points) {
    node.origin = point - frame.origin;
    scene.add_node(turned_node(node, frame.compass));
  }
  node.primitives.push_back(shaded_primitive(feature.surface, material));
  for (const std::vector<glm::dvec3>& line : feature.lines) {
    if (line.size() < 2) continue;
    node.primitives.push_back(
        feature.width > 0 ? shaded_primitive(ribbon_along(line, feature.width, terrain), material)
                          : GlbPrimitive{GlbPrimitive::Mode::line_strip, material, line});
  }
  std::erase_if(node.primitives, [](const GlbPrimitive& part) { return part.positions.empty(); });
  if (node.primitives.empty()) return;
  for (GlbPrimitive& part : node.primitives) {
    for (glm::dvec3& position : part.positions) position -= frame.origin;
  }
  node.origin = node.primitives[0].positions[0];
  scene.add_node(turned_node(node, frame.compass));
}

}  // namespace

GlbNode turned_node(GlbNode node, const Compass& compass) {
  if (!compass.turns()) return node;
  node.origin = compass.turned(node.origin);
  for (GlbPrimitive& part : node.primitives)
    compass.turn_mesh(part.positions, part.normals, part.indices);
  return node;
}

OrderedJson engine_feature_json(const DrapedFeature& feature, const EngineFrame& frame) {
  const ExportTarget engine = frame.engine;
  // The product is exact in a long double, so the value is rounded only once.
  const auto to_millimetre = [steps = engine == ExportTarget::unreal ? 10 : 1000](double value) {
    return static_cast<double>(std::rint(static_cast<long double>(value) * steps)) / steps;
  };
  const auto points = [&](const std::vector<glm::dvec3>& positions) {
    OrderedJson list = OrderedJson::array();
    for (const glm::dvec3& position : positions) {
      const glm::dvec3 p = to_engine_axes(engine, frame.compass.turned(position - frame.origin));
      list.push_back(std::array{to_millimetre(p.x), to_millimetre(p.y), to_millimetre(p.z)});
    }
    return list;
  };
  OrderedJson json{
      {"layer", feature.layer}, {"id", feature.id}, {"attributes", attributes_json(feature)}};
  if (!feature.points.empty()) json["points"] = points(feature.points);
  if (!feature.lines.empty()) {
    json["width"] = to_millimetre(to_engine_axes(engine, {feature.width, 0, 0}).x);
    for (const std::vector<glm::dvec3>& line : feature.lines) json["paths"].push_back(points(line));
  }
  if (!feature.surface.indices.empty()) {
    json["vertices"] = points(feature.surface.positions);
    json["triangles"] = triangles_facing_up(feature.surface, frame);
  }
  return json;
}

FeatureListFile::FeatureListFile(std::filesystem::path path) : path_(std::move(path)) {}

void FeatureListFile::add(const OrderedJson& feature) {
  text_.append(count_++ == 0 ? "\n" : ",\n").append(compact_text(feature));
  if (text_.size() > 1 << 20) flush();
}

void FeatureListFile::finish(const OrderedJson& more) {
  text_ += "\n]";
  for (const auto& member : more.items())
    text_ += fmt::format(",\n{}:{}", json_quoted(member.key()), compact_text(member.value()));
  text_ += "}\n";
  flush();
}

void FeatureListFile::flush() {
  write_at(path_, written_, bytes_of(text_));
  written_ += std::exchange(text_, {}).size();
}

int64_t write_feature_files(const std::filesystem::path& file, const std::string& encoding,
                            const Terrain& terrain, const EngineFrame& frame,
                            const std::filesystem::path& stem, const RunOptions& run) {
  GlbWriter scene;
  const int material =
      scene.add_material({.name = stem.filename().string(), .colour{0.2, 0.2, 0.2, 1}});
  FeatureListFile list(std::filesystem::path(stem) += ".json");
  read_draped_features(file, terrain.table().crs, encoding, [&](const DrapedFeature& feature) {
    check_cancelled(run);
    list.add(engine_feature_json(feature, frame));
    add_feature_nodes(feature, terrain, frame, material, scene);
  });
  list.finish();
  write_file(std::filesystem::path(stem) += ".glb", scene.finish());
  return list.count();
}

}  // namespace talus
