#include "sources/mesh/mismatch.h"

#include <algorithm>
#include <bit>
#include <glm/geometric.hpp>

namespace talus {
namespace {

uint64_t position_hash(const glm::dvec3& position) {
  uint64_t hash = 0;
  for (const double value : {position.x, position.y, position.z}) {
    hash = (hash ^ std::bit_cast<uint64_t>(value + 0.0)) * 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93;
    hash ^= hash >> 32;
  }
  return hash;
}

MeshRim find_rim(const SurveyedMesh& mesh) {
  struct Edge {
    uint64_t key;
    uint32_t from;
    uint32_t to;
  };
  // Only what is open in a batch is kept, so memory follows the rim.
  std::vector<std::pair<uint64_t, std::array<glm::dvec3, 2>>> open;
  const glm::dvec3 metres(mesh.placement ? mesh.placement->crs_metres : glm::dvec2(1), 1);
  read_placed(mesh, [&](const MeshSink::Batch& batch) {
    std::vector<uint64_t> hashes(batch.positions.size());
    std::ranges::transform(batch.positions, hashes.begin(), position_hash);
    std::vector<Edge> edges;
    for (const glm::uvec3& t : batch.triangles) {
      for (int i = 0; i < 3; ++i) {
        edges.push_back({hashes[t[i]] + hashes[t[(i + 1) % 3]], t[i], t[(i + 1) % 3]});
      }
    }
    std::ranges::sort(edges, {}, &Edge::key);
    for (size_t i = 0; i < edges.size(); ++i) {
      const Edge& edge = edges[i];
      if (i > 0 && edges[i - 1].key == edge.key) continue;
      if (i + 1 < edges.size() && edges[i + 1].key == edge.key) continue;
      open.push_back(
          {edge.key, {batch.positions[edge.from] * metres, batch.positions[edge.to] * metres}});
    }
  });
  std::ranges::sort(open, {}, [](const auto& edge) { return edge.first; });
  MeshRim rim;
  for (size_t i = 0; i < open.size(); ++i) {
    if (i > 0 && open[i - 1].first == open[i].first) continue;
    if (i + 1 < open.size() && open[i + 1].first == open[i].first) continue;
    rim.edges.push_back(open[i].second);
    for (const glm::dvec3& end : open[i].second) rim.box.add(glm::dvec2(end));
  }
  return rim;
}

double distance_to_rim(const glm::dvec3& point, const MeshRim& rim) {
  double nearest = std::numeric_limits<double>::infinity();
  for (const auto& [from, to] : rim.edges) {
    const glm::dvec3 along = to - from;
    const double share = glm::dot(point - from, along) / std::max(glm::dot(along, along), 1e-30);
    const glm::dvec3 away = point - from - along * std::clamp(share, 0.0, 1.0);
    nearest = std::min(nearest, glm::dot(away, away));
  }
  return std::sqrt(nearest);
}

double median_of(std::vector<double>& values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

/// The mismatch of `one`, moved by each of `shifts`, with `other`. Nothing if they never meet.
std::optional<glm::dvec2> pair_mismatch(const MeshRim& one, const MeshRim& other,
                                        const std::array<glm::dvec3, 2>& shifts) {
  const auto longer_side = [](const Box2& box) { return std::max(box.size().x, box.size().y); };
  const double side = std::min(longer_side(one.box), longer_side(other.box));
  const double reach = side / 20;
  const Box2 near = other.box.grown(reach);
  // Files that meet only at a corner tell nothing about the mismatch.
  const auto is_beside = [&](const glm::dvec3& shift) {
    const glm::dvec2 by(shift);
    const Box2 shared = near.intersection({one.box.low + by, one.box.high + by});
    return !shared.empty() && longer_side(shared) >= side / 4;
  };
  if (std::ranges::none_of(shifts, is_beside)) return std::nullopt;

  std::vector<glm::dvec3> facing;
  for (const auto& [from, to] : one.edges) {
    const glm::dvec3 middle = (from + to) / 2.0;
    const auto is_near = [&](const glm::dvec3& shift) {
      return near.contains(glm::dvec2(middle + shift));
    };
    if (std::ranges::any_of(shifts, is_near)) facing.push_back(middle);
  }
  // The edges are in the order of their hashes, so the first are a fair sample.
  constexpr size_t sample_size = 64;
  constexpr size_t most_tried = 1024;
  std::array<std::vector<double>, 2> distances;
  for (size_t i = 0; i < std::min(facing.size(), most_tried) && distances[0].size() < sample_size;
       ++i) {
    const double before = distance_to_rim(facing[i] + shifts[0], other);
    const double after = distance_to_rim(facing[i] + shifts[1], other);
    if (std::min(before, after) > reach) continue;
    distances[0].push_back(before);
    distances[1].push_back(after);
  }
  if (distances[0].empty()) return std::nullopt;
  return glm::dvec2(median_of(distances[0]), median_of(distances[1]));
}

}  // namespace

std::vector<MeshRim> find_rims(std::span<const SurveyedMesh> meshes, const MeshView& view) {
  uint64_t memory = 0;
  for (const SurveyedMesh& mesh : meshes) memory = std::max(memory, mesh.file.read_memory);
  std::vector<MeshRim> rims(meshes.size());
  view.for_each(meshes.size(), [&](size_t i) { rims[i] = find_rim(meshes[i]); }, memory);
  return rims;
}

Mismatch measure_mismatch(std::span<const MeshRim> rims, std::span<const glm::dvec3> before,
                          std::span<const glm::dvec3> after) {
  Mismatch mismatch;
  double most_harm = 0;
  for (size_t i = 0; i < rims.size(); ++i) {
    for (size_t k = i + 1; k < rims.size(); ++k) {
      if (rims[i].edges.empty() || rims[k].edges.empty()) continue;
      const auto pair =
          pair_mismatch(rims[i], rims[k], {before[i] - before[k], after[i] - after[k]});
      if (!pair) continue;
      ++mismatch.pairs;
      mismatch.before += pair->x;
      mismatch.after += pair->y;
      if (pair->y - pair->x <= most_harm) continue;
      most_harm = pair->y - pair->x;
      mismatch.most_harmed = {i, k};
    }
  }
  mismatch.before /= static_cast<double>(std::max<size_t>(mismatch.pairs, 1));
  mismatch.after /= static_cast<double>(std::max<size_t>(mismatch.pairs, 1));
  return mismatch;
}

}  // namespace talus
