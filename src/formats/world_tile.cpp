#include "formats/world_tile.h"

#include <algorithm>
#include <array>

#include "formats/json.h"
#include "formats/oct_normal.h"

namespace talus {
namespace {

constexpr uint32_t world_tile_version = 1;
constexpr auto world_part_names = std::to_array<std::string_view>({"roads", "water", "buildings"});

std::string get_text(ByteReader& reader) {
  return std::string(text_of(reader.view(reader.get<uint32_t>("a text's length"), "a text")));
}

template <class Point>
std::vector<Point> get_points(ByteReader& reader, uint64_t count) {
  std::vector<Point> points = reader.get_array<Point>(count, "coordinates");
  for (const Point& point : points) {
    if (!glm::all(glm::lessThan(glm::abs(point), Point(1e12))))
      fail("a coordinate is out of range");
  }
  return points;
}

void put_attribute(const Attribute& attribute, ByteWriter& writer) {
  writer.put_counted(attribute.name);
  writer.put(static_cast<uint8_t>(attribute.value.index()));
  if (const auto* flag = std::get_if<bool>(&attribute.value)) writer.put(uint8_t{*flag});
  if (const auto* whole = std::get_if<int64_t>(&attribute.value)) writer.put(*whole);
  if (const auto* real = std::get_if<double>(&attribute.value)) writer.put(*real);
  if (const auto* text = std::get_if<std::string>(&attribute.value)) writer.put_counted(*text);
}

Attribute get_attribute(ByteReader& reader) {
  Attribute attribute{get_text(reader), {}};
  const auto type = reader.get<uint8_t>("an attribute's type");
  if (type == 1) attribute.value = reader.get<uint8_t>("an attribute") != 0;
  if (type == 2) attribute.value = reader.get<int64_t>("an attribute");
  if (type == 3) attribute.value = reader.get<double>("an attribute");
  if (type == 4) attribute.value = get_text(reader);
  if (type > 4) fail("an attribute has the unknown type {}", type);
  return attribute;
}

void put_world_mesh(const WorldMesh& mesh, ByteWriter& writer) {
  writer.put(mesh.material);
  writer.put_counted(mesh.positions);
  for (const glm::vec3& normal : mesh.normals) writer.put(encode_normal(normal));
  writer.put_array(mesh.uvs);
  writer.put_counted(mesh.indices);
}

WorldMesh get_world_mesh(ByteReader& reader, size_t materials) {
  WorldMesh mesh{reader.get<uint16_t>("a mesh's material")};
  if (mesh.material >= materials) fail("a mesh has material {} of {}", mesh.material, materials);
  const auto count = reader.get<uint32_t>("a mesh's vertex count");
  mesh.positions = get_points<glm::vec3>(reader, count);
  for (const OctNormal normal : reader.get_array<OctNormal>(count, "normals"))
    mesh.normals.emplace_back(decode_normal(normal));
  mesh.uvs = get_points<glm::vec2>(reader, count);
  mesh.indices = reader.get_counted<uint32_t>("indices");
  if (mesh.indices.size() % 3 != 0 ||
      std::ranges::any_of(mesh.indices, [&](uint32_t index) { return index >= count; }))
    fail("a mesh's triangles do not fit its {} vertices", count);
  return mesh;
}

void put_road_edge(const RoadEdge& edge, ByteWriter& writer) {
  writer.put_counted(edge.layer);
  writer.put(edge.id);
  writer.put_counted(edge.kind);
  writer.put(std::array{edge.from, edge.to});
  writer.put(edge.width);
  writer.put(std::array{edge.lanes_forward, edge.lanes_backward, static_cast<uint8_t>(edge.span)});
  writer.put_counted(edge.points);
  writer.put(static_cast<uint32_t>(edge.attributes.size()));
  for (const Attribute& attribute : edge.attributes) put_attribute(attribute, writer);
}

RoadEdge get_road_edge(ByteReader& reader) {
  RoadEdge edge{.layer = get_text(reader), .id = reader.get<int64_t>("an edge's id")};
  edge.kind = get_text(reader);
  edge.from = reader.get<uint32_t>("an edge's node");
  edge.to = reader.get<uint32_t>("an edge's node");
  edge.width = reader.get<double>("an edge's width");
  edge.lanes_forward = reader.get<uint8_t>("an edge's lanes");
  edge.lanes_backward = reader.get<uint8_t>("an edge's lanes");
  edge.span = reader.get<SpanKind>("an edge's span");
  edge.points = get_points<glm::dvec3>(reader, reader.get<uint32_t>("an edge's point count"));
  if (edge.span > SpanKind::tunnel || edge.points.size() < 2 || !(edge.width >= 0))
    fail("an edge has no line, no width or an unknown span");
  for (auto left = reader.get<uint32_t>("an edge's attribute count"); left > 0; --left)
    edge.attributes.push_back(get_attribute(reader));
  return edge;
}

}  // namespace

std::string_view to_string(WorldPart part) {
  return world_part_names.at(static_cast<size_t>(part));
}

Bytes encode_world_tile(const WorldTile& tile) {
  ByteWriter writer;
  writer.put(world_tile_version);
  writer.put(tile.origin);
  writer.put(static_cast<uint32_t>(tile.meshes.size()));
  for (const WorldMesh& mesh : tile.meshes) put_world_mesh(mesh, writer);
  writer.put(static_cast<uint32_t>(tile.edges.size()));
  for (const RoadEdge& edge : tile.edges) put_road_edge(edge, writer);
  return writer.take();
}

WorldTile decode_world_tile(ByteView bytes, size_t materials) {
  ByteReader reader(bytes);
  if (const auto version = reader.get<uint32_t>("the version"); version != world_tile_version)
    fail("it is of version {}, which this talus does not know", version);
  WorldTile tile{get_points<glm::dvec3>(reader, 1)[0]};
  for (auto left = reader.get<uint32_t>("the mesh count"); left > 0; --left)
    tile.meshes.push_back(get_world_mesh(reader, materials));
  for (auto left = reader.get<uint32_t>("the edge count"); left > 0; --left)
    tile.edges.push_back(get_road_edge(reader));
  if (reader.remaining() > 0) fail("{} bytes follow its end", reader.remaining());
  return tile;
}

std::string encode_world_details(std::span<const WorldMaterial> materials) {
  auto list = nlohmann::json::array();
  for (const WorldMaterial& material : materials) {
    list.push_back({{"name", material.name},
                    {"part", to_string(material.part)},
                    {"colour", {material.colour.r, material.colour.g, material.colour.b}}});
  }
  return json_text({{"materials", list}});
}

std::vector<WorldMaterial> decode_world_details(std::string_view details) {
  return read_json(details, "its list of the world's materials", [](const nlohmann::json& json) {
    std::vector<WorldMaterial> materials;
    for (const nlohmann::json& entry : json.at("materials")) {
      const auto name = entry.at("part").get<std::string>();
      const auto* part = std::ranges::find(world_part_names, name);
      if (part == world_part_names.end()) fail("its world has the unknown part \"{:.40}\"", name);
      const auto colour = entry.at("colour").get<std::array<double, 3>>();
      materials.push_back({entry.at("name").get<std::string>(),
                           static_cast<WorldPart>(part - world_part_names.begin()),
                           {colour[0], colour[1], colour[2]}});
    }
    return materials;
  });
}

}  // namespace talus
