#include "sources/mesh/readers/gltf_draco.h"

#include <draco/compression/decode.h>

namespace talus {
namespace {

/// Empty if the primitive has no such attribute.
std::vector<double> draco_values(draco::Mesh& mesh, const tinygltf::Value& ids, const char* name,
                                 int width) {
  if (!ids.Has(name)) return {};
  const int32_t index = mesh.GetAttributeIdByUniqueId(gltf_size(ids, name));
  if (index < 0 || mesh.attribute(index)->num_components() != width)
    fail("its Draco data has no {} of {} numbers", name, width);
  draco::PointAttribute& attribute = *mesh.attribute(index);
  // That is for the accessor to say.
  attribute.set_normalized(false);
  std::vector<double> values(size_t{mesh.num_points()} * width);
  for (uint32_t point = 0; point < mesh.num_points(); ++point) {
    const draco::AttributeValueIndex at = attribute.mapped_index(draco::PointIndex(point));
    if (at.value() >= attribute.size() ||
        !attribute.ConvertValue(at, static_cast<int8_t>(width), &values[size_t{point} * width]))
      fail("its Draco data is damaged: vertex {} has no {}", point, name);
  }
  return values;
}

}  // namespace

GltfSurface draco_decoded(const tinygltf::Value& packing, ByteView packed) {
  draco::DecoderBuffer buffer;
  buffer.Init(text_of(packed).data(), packed.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) fail("its Draco data cannot be decoded: {}", decoded.status().error_msg());
  draco::Mesh& mesh = *decoded.value();
  const tinygltf::Value& ids = gltf_member(packing, "attributes");
  GltfSurface surface{.xyz = draco_values(mesh, ids, "POSITION", 3),
                      .uvs = draco_values(mesh, ids, "TEXCOORD_0", 2)};
  if (surface.xyz.empty() && mesh.num_faces() > 0) fail("its Draco data has no POSITION");
  surface.corners.reserve(size_t{mesh.num_faces()} * 3);
  for (uint32_t face = 0; face < mesh.num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh.face(draco::FaceIndex(face))) {
      if (corner.value() >= mesh.num_points())
        fail("its Draco data is damaged in triangle {}", face);
      surface.corners.push_back(corner.value());
    }
  }
  return surface;
}

}  // namespace talus
