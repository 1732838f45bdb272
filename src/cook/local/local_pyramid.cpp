#include "cook/local/local_pyramid.h"

#include "cook/local/mesh_bytes.h"
#include "geometry/mesh/cut.h"
#include "geometry/mesh/repair.h"
#include "geometry/mesh/simplify.h"

namespace talus {
namespace {

/// The share of the bound that a border may use. The rest is for the ground beside it.
constexpr float border_share = 0.6F;

EditableMesh join_children(TileKey key, std::span<const EditableMesh> children,
                           const LocalPlan& plan) {
  return join_meshes(children, plan.rect(key.child(0)).high);
}

void coarsen_tile(EditableMesh& mesh, TileKey key, const LocalPlan& plan) {
  const LatticeRect rect = plan.rect(key);
  // The first coarse level is not tightened: it would be three quarters of the work, and matters
  // least to the bound.
  const bool tighten = key.level + 1 < plan.depth;
  coarsen(mesh, {.borders = plan.borders(key),
                 .limit = static_cast<float>(rect.high.x - rect.low.x) / 64,
                 .few_faces = plan.sizes.few_faces,
                 .most_faces = std::min(plan.sizes.most_faces, most_root_faces << key.level),
                 .tighten = tighten});
}

CutOptions cut_options(const LocalPlan& plan) {
  return {.cell = plan.cell,
          .area = plan.area,
          .mended_slack = static_cast<float>(2 * gap_in_steps(plan.weld, plan.steps_per_metre)),
          .most_slack = plan.leaf_limit(plan.tightest_error) / 2,
          .pack_normal = pack_patch_normal};
}

class SubtreeMaker {
 public:
  struct Node {
    EditableMesh mesh;
    bool is_leaf = true;
  };

  SubtreeMaker(TileKey top, const LatticeMesh& ground, const SourceStack& stack,
               const LocalPlan& plan, CellOutput& output)
      : stack_(stack),
        plan_(plan),
        output_(output),
        cutter_(ground, plan.rect(top), cut_options(plan)) {}

  /// Adds the tiles below `key`, but not its own: its parent may yet take its place.
  Node make(TileKey key) {
    if (key.level == plan_.depth) return {make_finest(key)};
    std::array<EditableMesh, 4> children;
    bool all_leaves = true;
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      Node child = make(key.child(quadrant));
      children[quadrant] = std::move(child.mesh);
      all_leaves = all_leaves && child.is_leaf;
    }
    EditableMesh mesh = join_children(key, children, plan_);
    if (all_leaves &&
        mesh.faces.size() <= std::min(plan_.sizes.merged_faces, most_root_faces << key.level)) {
      simplify_within(mesh, plan_.borders(key), limit_in(key));
      return {std::move(mesh)};
    }
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      add_mesh_tile(children[quadrant], key.child(quadrant), plan_, output_);
    }
    coarsen_tile(mesh, key, plan_);
    return {std::move(mesh), false};
  }

 private:
  [[nodiscard]] float limit_in(TileKey key) const {
    return plan_.leaf_limit(stack_.bound_in(plan_.box(key)));
  }

  [[nodiscard]] std::array<float, 4> border_limits(TileKey key) const {
    const Box2 box = plan_.box(key);
    const auto limit = [&](glm::dvec2 from, glm::dvec2 to) {
      const double tile = plan_.cell / plan_.steps_per_metre;
      return border_share * plan_.leaf_limit(stack_.bound_along({from, to}, tile));
    };
    const glm::dvec2 south_east(box.high.x, box.low.y);
    const glm::dvec2 north_west(box.low.x, box.high.y);
    return {limit(box.low, north_west), limit(box.low, south_east), limit(south_east, box.high),
            limit(north_west, box.high)};
  }

  EditableMesh make_finest(TileKey key) {
    CutCell cell = cutter_.cut(plan_.rect(key));
    thin_borders(cell.mesh, plan_.rect(key), std::move(cell.pinned), border_limits(key));
    simplify_within(cell.mesh, plan_.borders(key), limit_in(key));
    return std::move(cell.mesh);
  }

  const SourceStack& stack_;
  const LocalPlan& plan_;
  CellOutput& output_;
  GridCutter cutter_;
};

}  // namespace

void make_local_cell(TileKey key, const LatticeMesh& ground, const SourceStack& stack,
                     const LocalPlan& plan, CellOutput& output) {
  const EditableMesh top = SubtreeMaker(key, ground, stack, plan, output).make(key).mesh;
  add_mesh_tile(top, key, plan, output);
  output.summary = encode_editable_mesh(top);
}

void make_local_parent(TileKey key, const ChildSummaries& children, const LocalPlan& plan,
                       CellOutput& output) {
  std::vector<EditableMesh> parts;
  for (const std::optional<Bytes>& child : children) {
    if (child) parts.push_back(decode_editable_mesh(*child));
  }
  EditableMesh mesh = join_children(key, parts, plan);
  coarsen_tile(mesh, key, plan);
  add_mesh_tile(mesh, key, plan, output);
  output.summary = encode_editable_mesh(mesh);
}

}  // namespace talus
