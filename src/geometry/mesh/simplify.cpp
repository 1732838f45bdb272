#include "geometry/mesh/simplify.h"

#include "geometry/mesh/collapse.h"
#include "geometry/mesh/removal_rounds.h"

namespace talus {
namespace {

void thin_side(VertexRemover& remover, const EditableMesh& mesh, std::vector<uint32_t> vertices,
               int axis, int cell, float limit) {
  std::ranges::sort(vertices, {}, [&](uint32_t vertex) {
    return std::pair(mesh.vertices[vertex][1 - axis], mesh.vertices[vertex].z);
  });
  for (size_t removed = 1; removed > 0;) {
    bool rest = false;
    removed = std::erase_if(vertices, [&](uint32_t vertex) {
      rest = !rest && remover.remove_from_grid_line(vertex, axis, cell, limit);
      return rest;
    });
  }
}

/// In each round the cheaper vertices go, until a quarter of those that can are left, and no more
/// than `most_faces`.
void remove_three_quarters(EditableMesh& mesh, const CoarsenOptions& options, size_t most_faces) {
  constexpr double share_left = 0.28;
  constexpr size_t most_left = 8192;
  constexpr double share_tried = 0.4;
  float limit = mesh.error();
  const float highest = std::max(limit, options.limit);
  RemovalRounds rounds(mesh, options.borders, Freedom::materials, options.tighten);
  for (size_t removed = 0; rounds.open_count() > 0;) {
    rounds.guess_costs();
    const bool may_rise = limit < highest && mesh.faces.size() > options.few_faces + 2 * removed;
    if (may_rise) limit = std::clamp(rounds.cost_at(share_tried), limit, highest);
    const size_t removed_now = rounds.run(limit);
    removed += removed_now;
    const size_t left = rounds.open_count();
    const bool enough =
        static_cast<double>(left) <= share_left * static_cast<double>(left + removed) &&
        mesh.faces.size() <= most_faces + 2 * removed;
    // Where most vertices are stuck, more error would buy few faces.
    const bool futile = 5 * left <= mesh.vertices.size() - removed;
    if (((enough || futile) && left <= most_left) || (removed_now == 0 && !may_rise)) break;
    if (removed_now == 0) limit = std::min(highest, 1.1F * limit + 1);
  }
  if (options.tighten) rounds.tighten();
  mesh.compact();
}

}  // namespace

void thin_borders(EditableMesh& mesh, const LatticeRect& cell, std::vector<uint8_t> pinned,
                  const std::array<float, 4>& limits) {
  std::array<std::vector<uint32_t>, 4> sides;
  for (uint32_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
    const glm::ivec3& p = mesh.vertices[vertex];
    const bool on_x = p.x == cell.low.x || p.x == cell.high.x;
    const bool on_y = p.y == cell.low.y || p.y == cell.high.y;
    if (on_x == on_y || !cell.contains(p)) continue;
    const bool low = on_x ? p.x == cell.low.x : p.y == cell.low.y;
    sides[(on_x ? 0 : 1) + (low ? 0 : 2)].push_back(vertex);
  }
  // Only the faces along the sides take part, so only they are linked.
  const std::vector<uint8_t> on_side = vertices_on_sides(mesh, cell);
  std::vector<EditableFace> inner;
  inner.reserve(mesh.faces.size());
  std::erase_if(mesh.faces, [&](const EditableFace& face) {
    if (on_side[face.corners[0]] + on_side[face.corners[1]] + on_side[face.corners[2]] > 0)
      return false;
    inner.push_back(face);
    return true;
  });
  VertexRemover remover(mesh, std::move(pinned));
  for (int side = 0; side < 4; ++side) {
    thin_side(remover, mesh, std::move(sides[side]), side % 2, cell.high.x - cell.low.x,
              limits[side]);
  }
  for (const EditableFace& face : mesh.faces) {
    const auto inside = [&](uint32_t corner) {
      return corner != no_index && cell.contains(mesh.vertices[corner]);
    };
    if (std::ranges::all_of(face.corners, inside)) inner.push_back(face);
  }
  mesh.faces = std::move(inner);
  mesh.compact();
  dissolve_flat_faces(mesh, cell);
}

void simplify_within(EditableMesh& mesh, const LatticeRect& borders, float limit) {
  RemovalRounds rounds(mesh, borders, Freedom::none);
  rounds.guess_costs();
  // A guess is far too high on a straight ridge. Trying some vertices anyway finds such ridges, and
  // each removal then has its neighbours tried.
  rounds.forget_guesses(16);
  // The cheapest vertices go first, while they are many.
  size_t removed = 0;
  for (size_t now = mesh.vertices.size(); now * 16 > mesh.vertices.size(); removed += now) {
    now = rounds.run(0.3F * limit);
  }
  for (size_t now = 1; now > 0; removed += now) now = rounds.run(limit);
  // Where many vertices were removed, the summed deviations are far above the true error.
  for (size_t left = mesh.vertices.size(); removed * 10 > left;) {
    left -= removed;
    removed = 0;
    rounds.tighten();
    for (size_t now = 1; now > 0; removed += now) now = rounds.run(limit);
  }
  mesh.compact();
}

void coarsen(EditableMesh& mesh, const CoarsenOptions& options) {
  const size_t for_borders =
      2 * (mesh.vertices.size() - std::ranges::count(vertices_on_sides(mesh, options.borders), 0));
  const size_t half = (mesh.faces.size() - std::min(for_borders, mesh.faces.size())) / 2;
  const size_t wanted = std::max(half, options.plain_faces) + for_borders;
  const size_t most = options.most_faces + for_borders;
  remove_three_quarters(mesh, options, most);
  // What is left over is outlines, walls and folds, as in a town.
  const std::array<FaceGoal, 2> goals{
      {{wanted, options.limit}, {most, std::max(16 * options.limit, 2 * mesh.error())}}};
  collapse_edges(mesh, options.borders, options.limit / 256, goals);
}

}  // namespace talus
