#include "formats/quantized_mesh.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "formats/lattice_extension.h"
#include "formats/mesh_codes.h"

namespace talus {
namespace {

enum ExtensionId : uint8_t {
  normals_id = 1,
  water_mask_id = 2,
  metadata_id = 4,
  materials_id = 64,
  lattice_id = 65,
};

constexpr size_t most_vertices_for_short_indices = 65536;
constexpr size_t water_mask_size = size_t{256} * 256;

void put_coordinates(ByteWriter& out, const std::vector<uint16_t>& values) {
  std::vector<uint16_t> codes(values.size());
  const auto zigzag = [](int delta) { return static_cast<uint16_t>((2 * delta) ^ (delta >> 31)); };
  if (!values.empty()) codes[0] = zigzag(values[0]);
  for (size_t i = 1; i < values.size(); ++i) codes[i] = zigzag(values[i] - values[i - 1]);
  out.put_array(codes);
}

template <class Index>
void put_indices(ByteWriter& out, const MeshTile& tile) {
  std::vector<Index> codes(tile.indices.size());
  uint32_t next_new = 0;
  for (size_t i = 0; i < codes.size(); ++i) {
    const uint32_t index = tile.indices[i];
    if (index > next_new) fail("vertex {} is used before vertex {}", index, next_new);
    codes[i] = static_cast<Index>(next_new - index);
    next_new += static_cast<uint32_t>(index == next_new);
  }
  out.pad_to(sizeof(Index));
  out.put(static_cast<uint32_t>(tile.triangle_count()));
  out.put_array(codes);
  for (const std::vector<uint32_t>& edge : tile.edges) {
    out.put_counted(std::vector<Index>(edge.begin(), edge.end()));
  }
}

template <class Values>
void put_extension(ByteWriter& out, ExtensionId id, const Values& values) {
  if (values.empty()) return;
  out.put(id);
  out.put(static_cast<uint32_t>(std::span(values).size_bytes()));
  out.put_array(values);
}

std::vector<uint16_t> get_coordinates(ByteReader& in, uint32_t count, std::string_view name) {
  const ByteView codes = in.view(count, "the vertices", sizeof(uint16_t));
  std::vector<uint16_t> values(count);
  if (!decode_coordinates(codes, values))
    fail("a vertex has its {} outside 0 to {}", name, tile_span);
  return values;
}

/// Returns the largest.
uint32_t decode_long_indices(ByteView codes, std::span<uint32_t> indices) {
  ByteReader in(codes);
  uint32_t next_new = 0;
  uint32_t largest = 0;
  for (uint32_t& index : indices) {
    const auto code = in.get<uint32_t>("the triangles");
    index = next_new - code;
    next_new += static_cast<uint32_t>(code == 0);
    largest = std::max(largest, index);
  }
  return largest;
}

template <class Index>
void get_indices(ByteReader& in, MeshTile& tile) {
  static_cast<void>(in.view(in.offset() % sizeof(Index), "padding"));
  const uint64_t count = uint64_t{3} * in.get<uint32_t>("the triangle count");
  const ByteView codes = in.view(count, "the triangles", sizeof(Index));
  tile.indices.resize(count);
  const uint32_t largest = sizeof(Index) == sizeof(uint16_t)
                               ? decode_short_indices(codes, tile.indices)
                               : decode_long_indices(codes, tile.indices);
  if (count > 0 && largest >= tile.vertex_count()) {
    fail("triangle {} uses vertex {}, but the tile has {} vertices",
         (std::ranges::find(tile.indices, largest) - tile.indices.begin()) / 3, largest,
         tile.vertex_count());
  }
  for (std::vector<uint32_t>& edge : tile.edges) {
    const std::vector<Index> listed = in.get_counted<Index>("an edge list");
    edge.assign(listed.begin(), listed.end());
    if (!edge.empty() && std::ranges::max(edge) >= tile.vertex_count()) {
      fail("an edge list has vertex {}, but the tile has {} vertices", std::ranges::max(edge),
           tile.vertex_count());
    }
  }
}

void get_extension(ByteReader& in, MeshTile& tile) {
  const auto id = in.get<uint8_t>("an extension");
  const auto length = in.get<uint32_t>("an extension's length");
  const uint32_t swapped =
      (length >> 24) | ((length >> 8) & 0xff00) | ((length << 8) & 0xff0000) | (length << 24);
  if (length > in.remaining() && swapped <= in.remaining()) {
    fail("extension lengths are big-endian: the obsolete \"vertexnormals\" form is not supported");
  }
  ByteReader payload(in.view(length, "an extension"));
  tile.extension_ids.push_back(id);
  switch (id) {
    case normals_id:
      tile.normals = payload.get_array<OctNormal>(tile.vertex_count(), "the normals");
      break;
    case water_mask_id:
      tile.water_mask =
          payload.get_array<uint8_t>(length == 1 ? 1 : water_mask_size, "the water mask");
      break;
    case metadata_id:
      tile.metadata = text_of(payload.view(payload.get<uint32_t>("the metadata"), "the metadata"));
      return;  // some writers pad it
    case materials_id:
      tile.materials = payload.get_array<uint16_t>(tile.vertex_count(), "the materials");
      break;
    case lattice_id:
      tile.lattice = decode_lattice(payload, tile);
      break;
    default:
      return;
  }
  if (payload.remaining() > 0) fail("extension {} has {} bytes too many", id, payload.remaining());
}

}  // namespace

Bytes encode_mesh_tile(const MeshTile& tile) {
  ByteWriter out;
  out.reserve(256 + 12 * tile.vertex_count() + 2 * tile.indices.size());
  out.put(tile.centre);
  out.put(tile.lowest);
  out.put(tile.highest);
  out.put(tile.sphere_centre);
  out.put(tile.sphere_radius);
  out.put(tile.horizon_point);
  out.put(static_cast<uint32_t>(tile.vertex_count()));
  put_coordinates(out, tile.u);
  put_coordinates(out, tile.v);
  put_coordinates(out, tile.h);
  if (tile.vertex_count() > most_vertices_for_short_indices) {
    put_indices<uint32_t>(out, tile);
  } else {
    put_indices<uint16_t>(out, tile);
  }

  put_extension(out, normals_id, tile.normals);
  put_extension(out, water_mask_id, tile.water_mask);
  if (!tile.metadata.empty()) {
    ByteWriter metadata;
    metadata.put_counted(tile.metadata);
    put_extension(out, metadata_id, metadata.take());
  }
  put_extension(out, materials_id, tile.materials);
  if (tile.lattice) put_extension(out, lattice_id, encode_lattice(*tile.lattice, tile));
  return out.take();
}

MeshTile decode_mesh_tile(ByteView bytes) {
  ByteReader in(bytes);
  MeshTile tile;
  tile.centre = in.get<glm::dvec3>("the header");
  tile.lowest = in.get<float>("the header");
  tile.highest = in.get<float>("the header");
  tile.sphere_centre = in.get<glm::dvec3>("the header");
  tile.sphere_radius = in.get<double>("the header");
  tile.horizon_point = in.get<glm::dvec3>("the header");
  if (!std::isfinite(tile.lowest) || !std::isfinite(tile.highest)) {
    fail("the header's height range is not finite");
  }

  const auto count = in.get<uint32_t>("the vertex count");
  tile.u = get_coordinates(in, count, "u");
  tile.v = get_coordinates(in, count, "v");
  tile.h = get_coordinates(in, count, "height");
  if (count > most_vertices_for_short_indices) {
    get_indices<uint32_t>(in, tile);
  } else {
    get_indices<uint16_t>(in, tile);
  }
  while (in.remaining() > 0) get_extension(in, tile);
  return tile;
}

}  // namespace talus
