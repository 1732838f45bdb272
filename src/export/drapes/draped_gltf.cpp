#include <fmt/core.h>

#include <glm/geometric.hpp>

#include "core/files.h"
#include "core/globe.h"
#include "core/item_progress.h"
#include "core/text.h"
#include "export/compass.h"
#include "export/drapes/drape_files.h"
#include "export/drapes/draped_layers.h"
#include "export/gltf/glb_writer.h"

namespace talus {
namespace {

/// Metres of ground for each repeat of a texture that a user may add.
constexpr double drape_texture_repeat = 4;

/// From the terrain's coordinates to metres east, north and up of the scene's origin.
class DrapeScene {
 public:
  explicit DrapeScene(const Terrain& terrain)
      : on_globe_(terrain.table().frame == Frame::globe),
        compass_(on_globe_ ? Compass() : Compass::of(terrain.table().crs)) {
    // Floats cannot hold map coordinates, so distant data is moved. Data near the origin, as in a
    // game's world, is left where it is.
    constexpr double near_enough = 20000;
    const glm::dvec2 centre = compass_.turned(terrain.bounds().centre());
    if (on_globe_) origin_ = {centre, 0};
    if (!on_globe_ && glm::length(centre) > near_enough) origin_ = {glm::round(centre), 0};
  }

  [[nodiscard]] const glm::dvec3& origin() const { return origin_; }

  [[nodiscard]] glm::dvec3 place(const glm::dvec3& point) const {
    if (!on_globe_) return compass_.turned(point) - origin_;
    return (globe::to_ecef(Geodetic(point)) - globe::to_ecef(Geodetic(origin_))) *
           globe::east_north_up(LonLat(origin_));
  }

  [[nodiscard]] GlbPrimitive primitive(const DrapedSurface& surface, int material) const {
    GlbPrimitive result{.material = material, .indices = surface.indices};
    if (compass_.mirrors()) reverse_triangles(result.indices);
    for (const glm::dvec3& point : surface.positions) {
      result.positions.push_back(place(point));
      result.uvs.emplace_back(glm::dvec2(result.positions.back()) * glm::dvec2(1, -1) /
                              drape_texture_repeat);
    }
    const std::vector<glm::dvec3>& p = result.positions;
    std::vector<glm::dvec3> sums(p.size(), {0, 0, 1e-12});
    for (size_t i = 0; i < surface.indices.size(); i += 3) {
      const uint32_t* t = &result.indices[i];
      const glm::dvec3 area = glm::cross(p[t[1]] - p[t[0]], p[t[2]] - p[t[0]]);
      for (int corner = 0; corner < 3; ++corner) sums[t[corner]] += area;
    }
    for (const glm::dvec3& sum : sums) result.normals.emplace_back(glm::normalize(sum));
    return result;
  }

 private:
  bool on_globe_;
  Compass compass_;
  glm::dvec3 origin_{0};
};

std::string draped_node_name(const DrapedFeature& feature) {
  for (const Attribute& attribute : feature.attributes) {
    if (lower_case(attribute.name) == "name") return attribute_text(attribute.value);
  }
  return fmt::format("{} {}", feature.layer, feature.id);
}

}  // namespace

bool is_gltf_path(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".glb" || extension == ".gltf";
}

void write_draped_gltf(const std::filesystem::path& path, const DrapedLayers& features,
                       const Terrain& terrain, double lift, const RunOptions& run,
                       Summary& summary) {
  const DrapeScene scene(terrain);
  const glm::dvec3& origin = scene.origin();
  summary.set("origin", std::vector{origin.x, origin.y, origin.z});
  GlbWriter writer({.extras = {{"origin", {origin.x, origin.y, origin.z}},
                               {"frame", to_string(terrain.table().frame)},
                               {"crs", east_north_crs(terrain.table().crs)}}});
  const int line_material = writer.add_material({.name = "lines", .colour = {0.1, 0.1, 0.1, 1}});
  const int area_material = writer.add_material({.name = "areas", .colour = {0.2, 0.35, 0.15, 1}});

  ItemProgress progress(run, "writing", features.size());
  features.visit_features([&](const DrapedFeature& feature) {
    progress.advance();
    GlbNode node{.name = draped_node_name(feature), .extras = attributes_json(feature)};
    for (const glm::dvec3& point : feature.points) {
      node.origin = scene.place(point);
      writer.add_node(node);
    }
    for (const std::vector<glm::dvec3>& line : feature.lines) {
      node.primitives.push_back(
          scene.primitive(ribbon_of(feature, line, terrain, lift, summary), line_material));
    }
    node.primitives.push_back(scene.primitive(feature.surface, area_material));
    std::erase_if(node.primitives, [](const GlbPrimitive& part) { return part.indices.empty(); });
    if (node.primitives.empty()) return;
    node.origin = node.primitives[0].positions[0];
    writer.add_node(node);
  });

  if (lower_case(path.extension().string()) == ".glb") return write_file(path, writer.finish());
  const std::filesystem::path buffer = std::filesystem::path(path).replace_extension(".bin");
  write_file(buffer, writer.take_buffer());
  write_file(path, bytes_of(writer.json(buffer.filename().string())));
}

}  // namespace talus
