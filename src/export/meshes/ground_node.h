#pragma once

#include <functional>
#include <vector>

#include "export/gltf/glb_writer.h"
#include "export/meshes/mesh_pyramid.h"
#include "export/meshes/scene_frame.h"

namespace talus {

struct TexturedMaterial : Material {
  /// "textures/N.png" or "textures/N.jpg", or empty without a texture that can be used.
  std::string image_name;
  /// "textures/N.webp" if `texture` is WebP, for the clients that read it as it is. Else empty.
  std::string webp_name = {};

  /// A PNG or JPEG file. WebP becomes PNG, which every client reads.
  [[nodiscard]] Bytes read_image() const;
  /// Without its image.
  [[nodiscard]] GlbMaterial for_gltf() const;
};

/// The terrain's materials, or one plain one. Warns of textures that are missing, or are not PNG,
/// JPEG or WebP.
[[nodiscard]] std::vector<TexturedMaterial> ground_materials(const TileStore& store,
                                                             Summary& summary);

/// As in "7_41_18".
[[nodiscard]] std::string object_name(TileKey key);

/// A position's place in a texture that repeats every `repeat` metres, with v growing northwards.
[[nodiscard]] glm::dvec2 texture_place(const TerrainTable& table, glm::dvec2 position,
                                       double repeat);

/// The UV of a position on the ground in one material. Nothing if that material has no UVs.
using TexturePlace = std::function<std::optional<glm::dvec2>(glm::dvec2 position, int material)>;

/// A tile as a glTF node in `frame`, with a primitive for each of its materials.
[[nodiscard]] GlbNode placed_node(TileKey key, TerrainMesh mesh, const SceneFrame& frame,
                                  const TexturePlace& place = {});

enum class GroundUvs : uint8_t { always, where_textured };

/// The same for the ground. Its primitives' materials are positions in `materials`.
[[nodiscard]] GlbNode ground_node(TileKey key, TerrainMesh mesh, const TerrainTable& table,
                                  const SceneFrame& frame,
                                  std::span<const TexturedMaterial> materials, GroundUvs uvs);

}  // namespace talus
