#include "sources/mesh/mesh_survey.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>
#include <map>
#include <numeric>

#include "core/fail.h"
#include "inputs/files/recording.h"
#include "sources/mesh/readers/readers.h"

namespace talus {
namespace {

/// A stray vertex is at least this many metres from each of its neighbours...
constexpr double stray_distance = 1000;
/// ...and this many times as far from them as they are from each other.
constexpr double stray_ratio = 10;
/// A mesh with more long faces than this is just coarse.
constexpr size_t most_long_faces = 4096;

struct LongFace {
  int64_t number = 0;
  std::array<glm::dvec3, 3> corners;
};

struct LongParts {
  /// The first of the faces that may have a stray corner.
  std::vector<LongFace> faces;
  /// The ends of the longest edge of all.
  std::array<glm::dvec3, 2> edge{};
};

using VertexKey = std::array<double, 3>;
VertexKey key_of(const glm::dvec3& p) { return {p.x, p.y, p.z}; }

/// Adds a batch to the mesh's measures. `file.mean_edge` is left as a sum.
void measure_batch(const MeshSink::Batch& batch, SurveyedMesh& mesh, const glm::dvec3& metres,
                   LongParts& long_parts) {
  Box3 bounds = mesh.file.bounds;
  for (const glm::dvec3& position : batch.positions) bounds.add(position);
  mesh.uses.resize(std::max<size_t>(mesh.uses.size(), std::ranges::max(batch.materials) + 1));

  double area_sum = 0;
  double edge_sum = 0;
  double longest = mesh.file.longest_edge;
  glm::dvec3 facing(0);
  for (size_t i = 0; i < batch.triangles.size(); ++i) {
    const glm::dvec3& a = batch.positions[batch.triangles[i].x];
    const glm::dvec3& b = batch.positions[batch.triangles[i].y];
    const glm::dvec3& c = batch.positions[batch.triangles[i].z];
    const glm::dvec3 ab = (b - a) * metres;
    const glm::dvec3 ac = (c - a) * metres;
    const glm::dvec3 normal = glm::cross(ab, ac);
    const double area = glm::length(normal) / 2;
    const glm::dvec3 edges(glm::length(ab), glm::length(ac), glm::length(ac - ab));
    const double perimeter = edges.x + edges.y + edges.z;
    if (const double edge = std::max({edges.x, edges.y, edges.z}); edge > longest) {
      longest = edge;
      long_parts.edge = {edge == edges.z ? b : a, edge == edges.z || edge == edges.y ? c : b};
    }
    area_sum += area;
    edge_sum += area * perimeter;
    facing += glm::abs(normal);
    const int exponent = static_cast<int>(std::bit_cast<uint64_t>(2 * area) >> 52) - 1023;
    const int size_class = exponent + SurveyedMesh::unit_size_class;
    if (size_class >= 0) ++mesh.size_classes[std::min(size_class, 63)];
    SurveyedMesh::MaterialUse& use = mesh.uses[batch.materials[i]];
    ++use.triangles;
    if (i < batch.texture_areas.size() && batch.texture_areas[i] > 0) {
      use.mapped_area += area;
      use.texture_area += batch.texture_areas[i];
    }
    if (perimeter >= 2 * stray_distance && long_parts.faces.size() <= most_long_faces) {
      long_parts.faces.push_back({mesh.file.triangles + static_cast<int64_t>(i), {a, b, c}});
    }
  }
  mesh.file.bounds = bounds;
  mesh.file.longest_edge = longest;
  mesh.file.triangles += static_cast<int64_t>(batch.triangles.size());
  mesh.file.area += area_sum;
  mesh.file.mean_edge += edge_sum / 3;
  mesh.facing += facing / 2.0;
}

/// The vertices that seem stray from their long faces alone, each with the numbers of those faces.
std::map<VertexKey, std::vector<int64_t>> stray_suspects(std::span<const LongFace> faces,
                                                         const glm::dvec3& metres) {
  struct Ring {
    Box3 neighbours;
    double nearest = std::numeric_limits<double>::infinity();
    std::vector<int64_t> faces;
  };
  std::map<VertexKey, Ring> rings;
  for (const LongFace& face : faces) {
    for (size_t i = 0; i < 3; ++i) {
      Ring& ring = rings[key_of(face.corners[i])];
      ring.faces.push_back(face.number);
      for (const glm::dvec3& other : {face.corners[(i + 1) % 3], face.corners[(i + 2) % 3]}) {
        if (other == face.corners[i]) continue;
        ring.neighbours.add(other);
        ring.nearest = std::min(ring.nearest, glm::length((other - face.corners[i]) * metres));
      }
    }
  }
  std::map<VertexKey, std::vector<int64_t>> suspects;
  for (auto& [vertex, ring] : rings) {
    const double spread = glm::length(ring.neighbours.size() * metres);
    if (ring.nearest >= std::max(stray_distance, stray_ratio * spread)) {
      suspects.emplace(vertex, std::move(ring.faces));
    }
  }
  return suspects;
}

void find_strays(SurveyedMesh& mesh, std::span<const LongFace> faces, const glm::dvec3& metres) {
  auto suspects = stray_suspects(faces, metres);
  if (suspects.empty()) return;
  // A suspect that also has a short face has a near neighbour, so it is not stray.
  int64_t number = 0;
  read_placed(mesh, [&](const MeshSink::Batch& batch) {
    for (const glm::uvec3& corners : batch.triangles) {
      for (const uint32_t corner : {corners.x, corners.y, corners.z}) {
        const auto found = suspects.find(key_of(batch.positions[corner]));
        if (found == suspects.end() || std::ranges::binary_search(found->second, number)) continue;
        suspects.erase(found);
      }
      ++number;
    }
  });
  std::vector<int64_t> left_out;
  for (const auto& [vertex, own] : suspects)
    left_out.insert(left_out.end(), own.begin(), own.end());
  std::ranges::sort(left_out);
  left_out.erase(std::unique(left_out.begin(), left_out.end()), left_out.end());
  // Strays must be the exception. If most triangles have one, the mesh is meant to be that coarse.
  if (left_out.empty() || std::ssize(left_out) * 2 > mesh.file.triangles) return;

  const VertexKey& first = suspects.begin()->first;
  mesh.remarks.count("stray_vertices_dropped", std::ssize(suspects));
  mesh.remarks.count("stray_faces_dropped", std::ssize(left_out));
  mesh.remarks.warn(fmt::format(
      "{}: the vertex at {}, {}, {}{} lies a kilometre or more from all its neighbours. Its faces "
      "were dropped, which leaves a hole; --keep-strays keeps them.",
      mesh.file.source.path, first[0], first[1], first[2],
      suspects.size() > 1 ? fmt::format(", like {} more,", suspects.size() - 1) : ""));
  mesh.left_out = std::move(left_out);
}

/// Strays that lie together, or amid coarse faces, cannot be told from ground that is meant.
void warn_of_long_edge(SurveyedMesh& mesh, const std::array<glm::dvec3, 2>& ends) {
  auto up_to = mesh.size_classes;
  std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
  const auto median = std::ranges::lower_bound(up_to, (up_to.back() + 1) / 2) - up_to.begin();
  const double typical =
      std::sqrt(std::ldexp(1.0, static_cast<int>(median) - SurveyedMesh::unit_size_class));
  if (mesh.file.longest_edge <= std::max(stray_distance, stray_ratio * typical)) return;
  mesh.remarks.warn(fmt::format(
      "{}: the edge from {}, {}, {} to {}, {}, {} is {:.1f} km long, far more than most. Its faces "
      "were kept; check that neither end is a stray vertex.",
      mesh.file.source.path, ends[0].x, ends[0].y, ends[0].z, ends[1].x, ends[1].y, ends[1].z,
      mesh.file.longest_edge / 1000));
}

void read_faces(const SurveyedMesh& mesh, MeshSink& sink) {
  if (mesh.surface) {
    sink.vertices() = mesh.surface->positions;
    for (const glm::uvec3& corners : mesh.surface->triangles) sink.triangle(corners);
  } else if (!mesh.file.source.is_table) {
    read_mesh_file(mesh.file.source.path, sink);
  }
}

LongParts take_measures(SurveyedMesh& mesh, const std::string& shared_crs) {
  const SourceOptions& options = mesh.options;
  const std::string& path = mesh.file.source.path;
  mesh.file = {.source = mesh.file.source,
               .format = mesh.file.format,
               .read_memory = mesh.file.read_memory,
               .companions = mesh.file.companions};
  mesh.uses.clear();
  mesh.size_classes = {};
  mesh.facing = glm::dvec3(0);
  LongParts long_parts;
  const auto receive = [&](const MeshSink::Batch& batch) {
    if (!mesh.placement) {
      mesh.placement =
          place_mesh(path, batch.declared, batch.positions, options, shared_crs, mesh.remarks);
    }
    mesh.placement->apply(batch.positions, path);
    measure_batch(batch, mesh, {mesh.placement->metres, 1}, long_parts);
  };
  MeshSink sink(path, options, receive, mesh.left_out);
  read_faces(mesh, sink);
  mesh.findings = sink.finish();
  if (!mesh.surface) mesh.file.format = mesh.findings.declared.format;
  if (mesh.file.area > 0) mesh.file.mean_edge /= mesh.file.area;
  if (mesh.surface) {
    // A few long triangles to outlying points must not set a survey's detail.
    const double even = std::sqrt(2 * mesh.file.area / static_cast<double>(mesh.file.triangles));
    mesh.file.mean_edge = std::min(mesh.file.mean_edge, 2 * even);
  }
  return long_parts;
}

}  // namespace

MeshFindings read_placed(const SurveyedMesh& mesh, const MeshSink::Receiver& receive) {
  const std::string& path = mesh.file.source.path;
  const auto place = [&](const MeshSink::Batch& batch) {
    if (mesh.placement) mesh.placement->apply(batch.positions, path);
    receive(batch);
  };
  MeshSink sink(path, mesh.options, place, mesh.left_out);
  read_faces(mesh, sink);
  return sink.finish();
}

void survey_mesh(SurveyedMesh& mesh, const std::string& shared_crs) {
  const bool is_first = !mesh.placement;
  if (!is_first) {
    for (const std::string& file : mesh.placement->side_files) record_file(file);
  }
  LongParts long_parts = take_measures(mesh, shared_crs);
  if (!is_first || !mesh.placement) return;
  if (!mesh.options.mesh.keep_strays && long_parts.faces.size() <= most_long_faces) {
    find_strays(mesh, long_parts.faces, {mesh.placement->metres, 1});
    if (!mesh.left_out.empty()) long_parts = take_measures(mesh, shared_crs);
  }
  warn_of_long_edge(mesh, long_parts.edge);
}

}  // namespace talus
