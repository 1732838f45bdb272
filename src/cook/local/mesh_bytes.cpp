#include "cook/local/mesh_bytes.h"

#include <cmath>
#include <optional>

#include "core/fail.h"
#include "formats/quantized_mesh.h"
#include "geometry/mesh/buckets.h"
#include "geometry/mesh/repair.h"

namespace talus {
namespace {

/// Orders the faces in rows that run to and fro. That keeps the format's differences between
/// successive vertices small, and suits a GPU's vertex cache.
std::vector<uint32_t> faces_in_rows(const EditableMesh& editable, const LatticeRect& rect) {
  const int side = static_cast<int>(std::sqrt(static_cast<double>(editable.faces.size()) / 2)) + 1;
  const double scale = side / (3.0 * (rect.high.x - rect.low.x) + 1);
  std::vector<uint32_t> places(editable.faces.size());
  std::ranges::transform(editable.faces, places.begin(), [&](const EditableFace& face) {
    glm::dvec2 sum(0);
    for (const uint32_t corner : face.corners)
      sum += glm::ivec2(editable.vertices[corner]) - rect.low;
    const glm::ivec2 place(sum * scale);
    return static_cast<uint32_t>(place.y * side +
                                 (place.y % 2 == 0 ? place.x : side - 1 - place.x));
  });
  return Buckets<uint32_t>(
             places.size(), static_cast<size_t>(side) * side, [&](size_t i) { return places[i]; },
             [](size_t i) { return static_cast<uint32_t>(i); })
      .items;
}

/// Gives a vertex of the mesh a copy in the tile for each material, wall and underside.
class TileVertices {
 public:
  TileVertices(const EditableMesh& editable, const glm::ivec3& corner, MeshTile& tile,
               Lattice& lattice)
      : mesh_(editable),
        corner_(corner),
        tile_(tile),
        lattice_(lattice),
        latest_(editable.vertices.size(), no_index) {
    copies_.reserve(editable.vertices.size());
  }

  uint32_t number(uint32_t vertex, const EditableFace& face, std::optional<uint16_t> flat_normal) {
    const uint16_t normal = flat_normal.value_or(mesh_.normals[vertex]);
    const uint32_t look = uint32_t{face.material} << 16 | normal;
    for (uint32_t copy = latest_[vertex]; copy != no_index; copy = copies_[copy].earlier) {
      if (copies_[copy].look == look) return copy;
    }
    copies_.push_back({look, latest_[vertex]});
    lattice_.offsets.emplace_back(mesh_.vertices[vertex] - corner_);
    tile_.normals.push_back({static_cast<uint8_t>(normal), static_cast<uint8_t>(normal >> 8)});
    tile_.materials.push_back(face.material);
    return latest_[vertex] = static_cast<uint32_t>(copies_.size() - 1);
  }

 private:
  struct Copy {
    uint32_t look;
    uint32_t earlier;
  };

  const EditableMesh& mesh_;
  glm::ivec3 corner_;
  MeshTile& tile_;
  Lattice& lattice_;
  std::vector<uint32_t> latest_;
  std::vector<Copy> copies_;
};

}  // namespace

uint16_t pack_patch_normal(const glm::dvec3& direction) {
  const OctNormal normal = encode_normal(direction);
  return static_cast<uint16_t>(normal.x | normal.y << 8);
}

void add_mesh_tile(const EditableMesh& editable, TileKey key, const LocalPlan& plan,
                   CellOutput& output) {
  if (editable.faces.empty()) return;
  const LatticeRect rect = plan.rect(key);
  const auto [lowest, highest] =
      std::ranges::minmax(editable.vertices, {}, [](const glm::ivec3& p) { return p.z; });
  const glm::ivec3 corner(rect.low, lowest.z);
  MeshTile tile;
  Lattice& lattice = tile.lattice.emplace();
  lattice.steps_per_metre = plan.steps_per_metre;
  lattice.origin = glm::i64vec3(plan.origin, 0) + glm::i64vec3(corner);
  lattice.size = glm::ivec3(rect.high, highest.z) - corner;

  TileVertices vertices(editable, corner, tile, lattice);
  tile.indices.reserve(3 * editable.faces.size());
  double doubled_area = 0;
  for (const uint32_t index : faces_in_rows(editable, rect)) {
    const EditableFace& face = editable.faces[index];
    auto [a, b, c] = face.corners;
    const std::array at{editable.vertices[a], editable.vertices[b], editable.vertices[c]};
    const int64_t area = plan_area(at[0], at[1], at[2]);
    // A wall that has been moved may have become a slope, which has no flat normal.
    std::optional<uint16_t> flat_normal;
    if (face.is_underside() && area > 0) {
      flat_normal = pack_patch_normal(-area_normal(at[0], at[1], at[2]));
    } else if (face.is_wall() && facing_of(at[0], at[1], at[2]) == Facing::wall) {
      // It keeps its source's normal, which all its parts share, unless it may have been moved.
      flat_normal = face.deviation.shift == 0 ? face.wall_normal
                                              : pack_patch_normal(area_normal(at[0], at[1], at[2]));
    }
    // Rounding can turn a sliver over.
    if (face.is_underside() || (area < 0 && !flat_normal)) std::swap(b, c);
    doubled_area += static_cast<double>(std::abs(area));
    for (const uint32_t vertex : {a, b, c})
      tile.indices.push_back(vertices.number(vertex, face, flat_normal));
  }
  set_from_lattice(tile);
  order_vertices(tile);

  const auto count = static_cast<uint32_t>(editable.faces.size());
  const auto edge = static_cast<float>(std::sqrt(doubled_area / count) / plan.steps_per_metre);
  const TileEntry entry{
      key, plan.error_in_metres(editable.error()), edge, tile.lowest, tile.highest, count};
  output.add_tile(Layer::mesh, entry, encode_mesh_tile(tile));
}

Bytes encode_editable_mesh(const EditableMesh& editable) {
  if (editable.faces.empty()) return {};
  ByteWriter writer;
  writer.put_counted(editable.vertices);
  writer.put_array(editable.normals);
  writer.put_counted(editable.faces);
  return writer.take();
}

EditableMesh decode_editable_mesh(ByteView bytes) {
  EditableMesh editable;
  if (bytes.empty()) return editable;
  ByteReader reader(bytes);
  editable.vertices = reader.get_counted<glm::ivec3>("a summary's vertices");
  editable.normals = reader.get_array<uint16_t>(editable.vertices.size(), "a summary's normals");
  editable.faces = reader.get_counted<EditableFace>("a summary's faces");
  for (const EditableFace& face : editable.faces) {
    if (std::ranges::max(face.corners) >= editable.vertices.size())
      fail("a summary's face has no such vertex");
  }
  return editable;
}

}  // namespace talus
