#include "export/meshes/ground_node.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <glm/matrix.hpp>
#include <map>

#include "core/fail.h"
#include "core/globe.h"
#include "export/texture_file.h"

namespace talus {
namespace {

/// Puts triangles in the order that graphics cards and meshopt like, and numbers their vertices by
/// first use. Returns each vertex's old number.
std::vector<uint32_t> order_for_drawing(std::vector<uint32_t>& indices, size_t vertex_count) {
  meshopt_optimizeVertexCacheStrip(indices.data(), indices.data(), indices.size(), vertex_count);
  std::vector<uint32_t> new_numbers(vertex_count, UINT32_MAX);
  std::vector<uint32_t> old_numbers;
  for (uint32_t& index : indices) {
    if (new_numbers[index] == UINT32_MAX) {
      new_numbers[index] = static_cast<uint32_t>(old_numbers.size());
      old_numbers.push_back(index);
    }
    index = new_numbers[index];
  }
  return old_numbers;
}

}  // namespace

Bytes TexturedMaterial::read_image() const {
  Bytes file = read_texture_file(texture);
  if (picture_format(file) != ImageFormat::webp) return file;
  return encode_picture(read_texture(texture), {.format = ImageFormat::png});
}

GlbMaterial TexturedMaterial::for_gltf() const {
  // Walls have no outside, so both sides are drawn.
  return {.name = name,
          .colour = {image_name.empty() ? colour : glm::dvec3(1), 1},
          .double_sided = true};
}

std::vector<TexturedMaterial> ground_materials(const TileStore& store, Summary& summary) {
  const TerrainTable& table = store.table();
  if (table.materials.empty()) return {{{.name = "ground"}, {}}};
  std::vector<TexturedMaterial> materials;
  for (const Material& source : table.materials) {
    TexturedMaterial material{source, {}};
    if (material.name.empty()) material.name = "ground";
    if (!(material.texture_repeat > 0)) material.texture_repeat = Material().texture_repeat;
    if (!material.texture.empty()) {
      try {
        material.texture = find_texture(material.texture, store.path()).string();
        const std::optional<ImageFormat> format =
            picture_format(read_texture_file(material.texture));
        if (!format) fail("{}: is not PNG, JPEG or WebP.", material.texture);
        if (format == ImageFormat::webp) {
          std::ignore = read_texture(material.texture);
          material.webp_name = fmt::format("textures/{}.webp", materials.size());
        }
        material.image_name = fmt::format("textures/{}.{}", materials.size(),
                                          format == ImageFormat::jpeg ? "jpg" : "png");
      } catch (const Error& error) {
        summary.count("textures_left_out");
        summary.warn(
            fmt::format("{} The material \"{}\" is a plain colour.", error.what(), material.name));
      }
    }
    materials.push_back(std::move(material));
  }
  return materials;
}

std::string object_name(TileKey key) { return fmt::format("{}_{}_{}", key.level, key.x, key.y); }

glm::dvec2 texture_place(const TerrainTable& table, glm::dvec2 position, double repeat) {
  if (table.frame == Frame::globe) position *= globe::degree_size(table.extent.centre().y);
  return position / repeat;
}

GlbNode placed_node(TileKey key, TerrainMesh mesh, const SceneFrame& frame,
                    const TexturePlace& place) {
  GlbNode node{.name = object_name(key)};
  if (mesh.indices.empty()) return node;
  Box3 bounds;
  for (const glm::dvec3& position : mesh.positions) bounds.add(position);
  const glm::mat3 turn = frame.turn(bounds.centre());
  if (glm::determinant(turn) < 0) reverse_triangles(mesh.indices);
  std::vector<glm::dvec3> placed = mesh.positions;
  frame.move(placed);
  Box3 placed_bounds;
  for (const glm::dvec3& position : placed) placed_bounds.add(position);
  node.origin = glm::floor(placed_bounds.centre());

  std::map<int, GlbPrimitive> primitives;
  for (size_t triangle = 0; triangle < mesh.indices.size() / 3; ++triangle) {
    std::vector<uint32_t>& indices = primitives[mesh.material_of(triangle)].indices;
    const uint32_t* corners = &mesh.indices[3 * triangle];
    indices.insert(indices.end(), corners, corners + 3);
  }
  for (auto& [number, primitive] : primitives) {
    primitive.material = number;
    for (const uint32_t i : order_for_drawing(primitive.indices, placed.size())) {
      primitive.positions.push_back(placed[i]);
      if (!mesh.normals.empty()) primitive.normals.push_back(turn * mesh.normals[i]);
      if (const auto uv = place ? place(mesh.positions[i], number) : std::nullopt)
        primitive.uvs.emplace_back(*uv);
    }
    node.primitives.push_back(std::move(primitive));
  }
  return node;
}

GlbNode ground_node(TileKey key, TerrainMesh mesh, const TerrainTable& table,
                    const SceneFrame& frame, std::span<const TexturedMaterial> materials,
                    GroundUvs uvs) {
  Box3 bounds;
  for (const glm::dvec3& position : mesh.positions) bounds.add(position);
  const auto place = [&](glm::dvec2 position, int number) -> std::optional<glm::dvec2> {
    const TexturedMaterial& material = materials[number];
    if (uvs == GroundUvs::where_textured && material.image_name.empty()) return std::nullopt;
    // Whole repeats are dropped, which keeps the floats small and the texture where it is.
    const glm::dvec2 at =
        texture_place(table, position, material.texture_repeat) -
        glm::floor(texture_place(table, bounds.centre(), material.texture_repeat));
    return glm::dvec2(at.x, -at.y);
  };
  return placed_node(key, std::move(mesh), frame, place);
}

}  // namespace talus
