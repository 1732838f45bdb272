#include "viewer/draw/road_renderer.h"

#include <algorithm>
#include <array>
#include <glm/ext/vector_uint4_sized.hpp>
#include <map>

namespace talus::viewer {
namespace {

struct RoadPiece {
  glm::vec3 start;
  float half_width;
  glm::vec3 end;
  glm::u8vec4 colour;
};

/// A text attribute, or a tag among those that GDAL gathers for OpenStreetMap. Empty if absent.
std::string tag_of(const DrapedFeature& feature, const std::string& name) {
  for (const Attribute& attribute : feature.attributes) {
    const auto* text = std::get_if<std::string>(&attribute.value);
    if (text == nullptr) continue;
    if (attribute.name == name) return *text;
    const std::string key = '"' + name + "\"=>\"";
    const size_t at = attribute.name == "other_tags" ? text->find(key) : std::string::npos;
    if (at == std::string::npos) continue;
    return text->substr(at + key.size(), text->find('"', at + key.size()) - at - key.size());
  }
  return {};
}

/// As the surface buffer holds it. Alpha marks water.
glm::u8vec4 road_colour(const DrapedFeature& feature) {
  constexpr std::array unpaved{"track", "path", "footway", "bridleway", "steps"};
  if (!tag_of(feature, "waterway").empty()) return {50, 84, 100, 255};
  if (!tag_of(feature, "railway").empty()) return {92, 80, 70, 0};
  if (std::ranges::find(unpaved, tag_of(feature, "highway")) != unpaved.end()) {
    return {140, 122, 96, 0};
  }
  return {98, 97, 99, 0};
}

bool is_underground(const DrapedFeature& feature) {
  const std::string tunnel = tag_of(feature, "tunnel");
  return !tunnel.empty() && tunnel != "no";
}

}  // namespace

RoadRenderer::RoadRenderer(const Scene& scene, std::span<const DrapedFeature> features)
    : program_("road.glsl") {
  constexpr double chunk_side = 2048;
  std::map<std::array<double, 3>, std::pair<Box3, std::vector<RoadPiece>>> cubes;
  for (const DrapedFeature& feature : features) {
    if (is_underground(feature)) continue;
    const glm::u8vec4 colour = road_colour(feature);
    for (const std::vector<glm::dvec3>& line : feature.lines) {
      for (size_t i = 1; i < line.size(); ++i) {
        if (glm::dvec2(line[i - 1]) == glm::dvec2(line[i])) continue;
        const glm::dvec3 start = scene.to_world(line[i - 1]);
        const glm::dvec3 end = scene.to_world(line[i]);
        const glm::dvec3 origin = glm::floor(start / chunk_side) * chunk_side;
        auto& [bounds, pieces] = cubes[{origin.x, origin.y, origin.z}];
        bounds.add(Box3{glm::min(start, end), glm::max(start, end)}.grown(feature.width));
        pieces.push_back(
            {start - origin, static_cast<float>(feature.width / 2), end - origin, colour});
      }
    }
  }

  std::vector<RoadPiece> all;
  for (const auto& [corner, cube] : cubes) {
    chunks_.push_back({{corner[0], corner[1], corner[2]},
                       cube.first,
                       static_cast<int>(all.size()),
                       static_cast<int>(cube.second.size())});
    all.insert(all.end(), cube.second.begin(), cube.second.end());
  }
  pieces_.assign(all);
  array_.read_instances(
      pieces_, sizeof(RoadPiece),
      {{0, 4, offsetof(RoadPiece, start)},
       {1, 3, offsetof(RoadPiece, end)},
       {2, 4, offsetof(RoadPiece, colour), GL_UNSIGNED_BYTE, gl::Attribute::Read::normalised}});
}

void RoadRenderer::draw(const Pass& pass) const {
  const gl::Switch blend(GL_BLEND, true);
  glDepthMask(GL_FALSE);
  program_.use();
  array_.bind();
  for (const Chunk& chunk : chunks_) {
    if (!pass.view.sees(chunk.bounds)) continue;
    program_.set("origin", pass.position_of(chunk.origin));
    glDrawArraysInstancedBaseInstance(GL_TRIANGLE_STRIP, 0, 4, chunk.count, chunk.first);
    pass.stats.add_draw(int64_t{2} * chunk.count);
  }
  glDepthMask(GL_TRUE);
}

}  // namespace talus::viewer
