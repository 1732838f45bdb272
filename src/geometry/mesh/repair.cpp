#include "geometry/mesh/repair.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>
#include <tuple>

#include "geometry/mesh/buckets.h"
#include "geometry/mesh/seams.h"

namespace talus {
namespace {

/// Makes one vertex of each position, and numbers them from south to north. That order does not
/// change with the origin, so a tie that is broken by it is broken alike in every box.
void merge_equal_vertices(LatticeMesh& mesh) {
  struct Entry {
    uint64_t plan;
    int z;
    uint32_t vertex;
  };
  const std::vector<glm::ivec3> old = std::move(mesh.vertices);
  const auto [south, north] = std::ranges::minmax(old, {}, [](const glm::ivec3& p) { return p.y; });
  const auto depth = static_cast<uint32_t>(north.y - south.y);
  const auto shift = static_cast<int>(std::bit_width(depth / old.size()));
  const int first_row = south.y;
  const auto row = [&](size_t i) { return static_cast<uint32_t>(old[i].y - first_row); };
  Buckets<Entry> rows(
      old.size(), (depth >> shift) + 1, [&](size_t i) { return row(i) >> shift; },
      [&](size_t i) {
        const auto column = static_cast<uint32_t>(int64_t{old[i].x} + lattice_reach);
        return Entry{uint64_t{row(i)} << 32 | column, old[i].z, static_cast<uint32_t>(i)};
      });
  rows.sort_each([](const Entry& a, const Entry& b) {
    return a.plan != b.plan ? a.plan < b.plan : a.z < b.z;
  });

  std::vector<uint32_t> numbers(old.size());
  mesh.vertices.clear();
  mesh.vertices.reserve(old.size());
  for (const Entry& entry : rows.items) {
    const glm::ivec3& point = old[entry.vertex];
    if (mesh.vertices.empty() || mesh.vertices.back() != point) mesh.vertices.push_back(point);
    numbers[entry.vertex] = static_cast<uint32_t>(mesh.vertices.size() - 1);
  }
  for (Face& face : mesh.faces) {
    for (uint32_t& corner : face.corners) corner = numbers[corner];
  }
}

/// Sorts the faces by their vertices, and drops repeats and those without area.
void merge_equal_faces(std::span<const glm::ivec3> vertices, std::vector<Face>& faces,
                       const RepairOptions& options, RepairCounts& counts) {
  for (Face& face : faces) {
    const auto [a, b, c] = face.corners;
    const std::array twice{a, b, c, a, b};
    const size_t first = (static_cast<size_t>(b < a) & static_cast<size_t>(b <= c)) +
                         2 * (static_cast<size_t>(c < a) & static_cast<size_t>(c < b));
    face.corners = {twice[first], twice[first + 1], twice[first + 2]};
  }
  Buckets<Face> fans(
      faces.size(), vertices.size(), [&](size_t i) { return faces[i].corners[0]; },
      [&](size_t i) { return faces[i]; });
  const auto far_edge = [](const Face& face) {
    return uint64_t{least(face.corners[1], face.corners[2])} << 32 |
           greatest(face.corners[1], face.corners[2]);
  };
  const auto rank = [&](const Face& face) {
    return std::tuple(face.underside, face.material == options.unnamed_material, face.material,
                      face.corners[1], face.wall, !face.mended);
  };
  fans.sort_each([&](const Face& a, const Face& b) {
    return far_edge(a) != far_edge(b) ? far_edge(a) < far_edge(b) : rank(a) < rank(b);
  });

  faces.clear();
  for (const Face& face : fans.items) {
    const glm::ivec3& a = vertices[face.corners[0]];
    const glm::ivec3& b = vertices[face.corners[1]];
    const glm::ivec3& c = vertices[face.corners[2]];
    if (plan_area(a, b, c) == 0 && area_normal(a, b, c) == glm::dvec3(0)) {
      counts.without_area += options.count.contains(a) ? 1 : 0;
    } else if (!faces.empty() && faces.back().corners[0] == face.corners[0] &&
               far_edge(faces.back()) == far_edge(face)) {
      counts.duplicates += options.count.contains(a) ? 1 : 0;
    } else {
      faces.push_back(face);
    }
  }
}

/// Area-weighted, from the faces as they were before any gap was closed: what those repairs do to
/// a neighbouring face depends on ground that may be far away.
void set_vertex_normals(LatticeMesh& mesh, std::span<const VertexMove> moves) {
  std::vector<glm::dvec3> sums(mesh.vertices.size(), glm::dvec3(0));
  for (const Face& face : mesh.faces) {
    if (face.wall || face.underside) continue;
    const auto [a, b, c] = face.corners;
    const glm::dvec3 normal = area_normal(mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]);
    for (const uint32_t corner : face.corners) sums[corner] += normal;
  }
  for (const VertexMove& move : moves) sums[move.to] += sums[move.from];
  mesh.normals.resize(sums.size());
  std::ranges::transform(sums, mesh.normals.begin(), [](const glm::dvec3& sum) {
    return sum.z > 0 ? glm::vec3(glm::normalize(sum)) : glm::vec3(0, 0, 1);
  });
}

/// Also takes the moved vertices out of `open`.
void apply_welds(LatticeMesh& mesh, std::span<const VertexMove> moves, std::vector<uint32_t>& open,
                 const RepairOptions& options, RepairCounts& counts) {
  std::vector<uint32_t> target(mesh.vertices.size(), no_index);
  for (const VertexMove& move : moves) target[move.from] = target[move.to] = move.to;
  std::vector<Face> at_welds;
  std::erase_if(mesh.faces, [&](Face face) {
    if ((target[face.corners[0]] & target[face.corners[1]] & target[face.corners[2]]) == no_index)
      return false;
    for (uint32_t& corner : face.corners) {
      if (target[corner] == no_index || target[corner] == corner) continue;
      corner = target[corner];
      face.mended = true;
    }
    at_welds.push_back(face);
    return true;
  });
  merge_equal_faces(mesh.vertices, at_welds, options, counts);
  mesh.faces.insert(mesh.faces.end(), at_welds.begin(), at_welds.end());
  std::erase_if(open, [&](uint32_t vertex) {
    return target[vertex] != no_index && target[vertex] != vertex;
  });
}

}  // namespace

Facing facing_of(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  constexpr double least_width = 1e-6;
  constexpr double wall_lean = 0.01;
  const glm::dvec3 u = b - a;
  const glm::dvec3 v = c - a;
  const glm::dvec3 normal = glm::cross(u, v);
  const double size = glm::dot(normal, normal);
  if (size <= least_width * least_width * std::max(glm::dot(u, u), glm::dot(v, v))) {
    return Facing::no_area;
  }
  if (normal.z * normal.z <= wall_lean * wall_lean * size) return Facing::wall;
  return normal.z > 0 ? Facing::up : Facing::down;
}

double gap_in_steps(double weld, double steps_per_metre) {
  return std::max(weld * steps_per_metre + 0.5, 1.75);
}

RepairCounts repair(LatticeMesh& mesh, const RepairOptions& options) {
  RepairCounts counts;
  if (mesh.vertices.empty()) return counts;
  const auto counted = [&](uint32_t vertex) {
    return options.count.contains(mesh.vertices[vertex]);
  };
  const auto face_counted = [&](const Face& face) {
    return counted(std::ranges::min(face.corners));
  };

  merge_equal_vertices(mesh);
  counts.positions = std::ranges::count_if(
      mesh.vertices, [&](const glm::ivec3& point) { return options.count.contains(point); });
  merge_equal_faces(mesh.vertices, mesh.faces, options, counts);
  for (const Face& face : mesh.faces) {
    if ((face.wall || face.underside) && face_counted(face))
      ++(face.wall ? counts.walls : counts.undersides);
  }

  std::vector<uint32_t> open = open_vertices(mesh);
  const std::vector<VertexMove> moves = find_welds(mesh, open, options.gap);
  counts.gaps = std::ranges::count_if(moves, counted, &VertexMove::from);
  set_vertex_normals(mesh, moves);
  if (!moves.empty()) apply_welds(mesh, moves, open, options, counts);
  counts.t_junctions = std::ranges::count_if(close_t_junctions(mesh, open, options.gap), counted);
  counts.walls_turned = std::ranges::count_if(
      wind_walls(mesh), [&](uint32_t face) { return face_counted(mesh.faces[face]); });

  std::erase_if(mesh.faces, [&](const Face& face) {
    const auto [a, b, c] = face.corners;
    return !options.keep.contains(mesh.vertices[a]) &&
           !meets(options.keep, mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]);
  });
  return counts;
}

}  // namespace talus
