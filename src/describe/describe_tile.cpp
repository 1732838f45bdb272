#include "core/fail.h"
#include "core/files.h"
#include "core/globe.h"
#include "describe/describe.h"
#include "formats/gzip.h"
#include "formats/quantized_mesh.h"
#include "formats/vctr/vctr.h"
#include "store/tile_store.h"

namespace talus {
namespace {

std::string extension_in_words(uint8_t id) {
  switch (id) {
    case 1:
      return "1 (normals)";
    case 2:
      return "2 (water mask)";
    case 4:
      return "4 (metadata)";
    case 64:
      return "64 (materials)";
    case 65:
      return "65 (exact positions)";
    default:
      return fmt::format("{} (unknown)", id);
  }
}

Summary describe_mesh_tile(const MeshTile& tile) {
  Summary summary;

  summary.set("vertices", tile.vertex_count());
  summary.set("triangles", tile.triangle_count());
  summary.set("lowest_m", double{tile.lowest});
  summary.set("highest_m", double{tile.highest});
  if (tile.lattice) {
    summary.set("centre_m", std::vector{tile.centre.x, tile.centre.y});
    summary.set("step_m", 1 / tile.lattice->steps_per_metre);
  } else if (glm::length(tile.centre) > globe::polar_radius / 2) {
    const glm::dvec3 centre = globe::from_ecef(Ecef(tile.centre));
    summary.set("centre_deg", std::vector{centre.x, centre.y});
  }
  summary.set("radius_m", tile.sphere_radius);
  std::vector<double> edges;
  for (const std::vector<uint32_t>& edge : tile.edges)
    edges.push_back(static_cast<double>(edge.size()));
  summary.set("edge_vertices", edges);
  std::vector<std::string> extensions;
  for (const uint8_t id : tile.extension_ids) extensions.push_back(extension_in_words(id));
  summary.set("extensions", extensions);
  return summary;
}

}  // namespace

Summary describe_tile(const std::filesystem::path& path) {
  const Bytes stored = read_file(path, max_tile_bytes);
  try {
    const Bytes bytes = is_gzip(stored) ? gunzip(stored, max_tile_bytes) : stored;
    Summary summary;
    summary.set("kind", std::string(is_vctr(bytes) ? "polygon tile" : "quantized-mesh tile"));
    summary.merge(is_vctr(bytes) ? describe_vctr(bytes)
                                 : describe_mesh_tile(decode_mesh_tile(bytes)));
    summary.set("gzipped", is_gzip(stored));
    summary.set("size_bytes", stored.size());
    return summary;
  } catch (const Error& error) {
    fail("{}: {}.", path.string(), error.what());
  }
}

}  // namespace talus
