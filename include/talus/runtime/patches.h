#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <span>
#include <vector>

#include "talus/runtime/terrain.h"
#include "talus/runtime/view.h"

/// Continuous level of detail for grids, after Strugar, "Continuous Distance-Dependent Level of
/// Detail for Rendering Heightmaps" (2010). docs/internals/level-of-detail.md proves that no crack
/// opens.
///
/// Everything is drawn with one square patch of quads, each split from south-west to north-east.
/// Vertex `v` of a patch, from (0, 0) to (patch_quads, patch_quads), is placed thus:
///
///     at(v)  = the source's point for sample min(patch.first + (v << patch.lod), grid.quads)
///     own    = at(v)
///     target = at(v - (v & 1))
///     k      = clamp((distance(eye, own) - band.start) * band.scale, 0, 1)
///     k      = 1 if v lies on one of patch.coarser_edges
///     vertex = own if both of v's indices are even or either height is NaN,
///              else own * (1 - k) + target * k
///
/// A triangle with a NaN height is not drawn.
namespace talus {

/// Where a source lies this frame. Sample (i, j) is at origin + spacing * (i, j).
struct PatchGrid {
  glm::dvec2 origin{0};
  glm::dvec2 spacing{1};
  /// The finest quads each way.
  glm::ivec2 quads{1};
  /// A power of two that no node is wider than, in quads. The grid then has several roots.
  int widest_node = 1 << 30;
};

/// A square of the quadtree, in finest quads from the grid's corner.
struct PatchNode {
  glm::ivec2 first{0};
  /// 0 is the finest. One quad of its patch is 2^lod finest quads wide.
  int lod = 0;
  /// patch_quads << lod.
  int size = 0;
};

/// Where a source meets others of the same spacing, and how their vertices are made to agree there.
struct PatchSeams {
  /// Parts of its rim, in finest quads from the grid's corner.
  std::vector<Box2> lines;
  /// The coarsest lod whose vertices lie in the same places on both sides of every seam. Patches on
  /// a seam are no coarser, and from this lod on, edges are stitched and nothing morphs.
  int shared_lod = 30;
  /// The longest side of any of the sources, in quads. Each has as many lods as that one.
  int longest_side = 0;
};

/// What the selector asks of terrain or water, in world metres. A source that has neighbours also
/// has `const PatchSeams& seams() const`.
template <class S>
concept PatchSource = requires(const S& source, const PatchNode& node, glm::ivec2 sample) {
  { source.grid() } -> std::convertible_to<PatchGrid>;
  /// A range that contains every finest height of the node, border included. Empty if the node has
  /// no ground.
  { source.heights(node) } -> std::convertible_to<HeightRange>;
  /// An upper bound on the span of `heights` over all nodes with this node's lod and size.
  { source.largest_span(node) } -> std::convertible_to<double>;
  /// Whether the node can be drawn now. If not, its parent is drawn instead, and the source is
  /// asked nothing more about the node.
  { source.ready(node) } -> std::convertible_to<bool>;
  /// The height of one of the node's vertices, the same for every node that has it; NaN for a hole.
  { source.height(node, sample) } -> std::convertible_to<double>;
};

/// Bits of Patch::coarser_edges. At most two are set, and never opposite ones.
inline constexpr uint8_t west_edge = 1, south_edge = 2, east_edge = 4, north_edge = 8;

/// One instance of the shared patch to draw.
struct Patch : PatchNode {
  /// The edges that face a patch one lod coarser.
  uint8_t coarser_edges = 0;
  /// From the eye to its box.
  double distance = 0;
};

/// Where the vertices of one lod morph. `scale` is zero where they never do.
struct MorphBand {
  double start = 0;
  double scale = 0;
};

enum class Transition : uint8_t {
  /// Vertices slide as the eye moves, and nothing pops.
  morph,
  /// No band morphs. Draw with the formula above, or with stitching.h and fixed vertices.
  stitch,
};

struct PatchOptions {
  /// A power of two from 4 to 128.
  int patch_quads = 32;
  Transition transition = Transition::morph;
  /// How far through each lod's band of distances morphing starts, as a fraction from 0.1 to 0.95.
  double morph_start = 0.66;
  /// The distance in metres out to which each lod is used, finest first. This overrides
  /// View::lod_factor. Each missing entry is twice the one before, and entries beyond the grid's
  /// depth are ignored.
  std::vector<double> ranges;
};

namespace detail {

/// A PatchSource with its type erased.
class AnyPatchSource {
 public:
  [[nodiscard]] virtual PatchGrid grid() const = 0;
  /// May be null.
  [[nodiscard]] virtual const PatchSeams* seams() const = 0;
  [[nodiscard]] virtual HeightRange heights(const PatchNode& node) const = 0;
  [[nodiscard]] virtual double largest_span(const PatchNode& node) const = 0;
  [[nodiscard]] virtual bool ready(const PatchNode& node) const = 0;
  [[nodiscard]] virtual double height(const PatchNode& node, glm::ivec2 sample) const = 0;

 protected:
  ~AnyPatchSource() = default;
};

template <PatchSource S>
class PatchSourceRef final : public AnyPatchSource {
 public:
  explicit PatchSourceRef(const S& source) : source_(source) {}
  PatchGrid grid() const override { return source_.grid(); }
  const PatchSeams* seams() const override {
    if constexpr (requires {
                    { source_.seams() } -> std::same_as<const PatchSeams&>;
                  }) {
      return &source_.seams();
    } else {
      return nullptr;
    }
  }
  HeightRange heights(const PatchNode& node) const override { return source_.heights(node); }
  double largest_span(const PatchNode& node) const override { return source_.largest_span(node); }
  bool ready(const PatchNode& node) const override { return source_.ready(node); }
  double height(const PatchNode& node, glm::ivec2 sample) const override {
    return source_.height(node, sample);
  }

 private:
  const S& source_;
};

}  // namespace detail

/// Chooses the patches to draw. Neighbours are at most one lod apart, whatever is ready.
///
/// It keeps its memory between frames, and allocates only for a selection larger than any before.
/// Its const members describe the last selection, take the same source, and are safe to call from
/// several threads between selections.
class PatchSelector {
 public:
  /// Throws Error for an option out of range.
  explicit PatchSelector(PatchOptions options = {});

  [[nodiscard]] const PatchOptions& options() const { return options_; }
  void set_transition(Transition transition) { options_.transition = transition; }

  /// The visible patches, near to far, valid until the next call. Throws an Error that says which
  /// ranges would work if PatchOptions::ranges would crack, or if the view is not finite.
  template <PatchSource S>
  std::span<const Patch> select(const S& source, const View& view) {
    return select_any(detail::PatchSourceRef(source), view);
  }

  [[nodiscard]] std::span<const Patch> patches() const { return patches_; }
  [[nodiscard]] const PatchGrid& grid() const { return grid_; }
  /// The metres that each lod reaches to. The coarsest has no end.
  [[nodiscard]] std::span<const double> ranges() const { return ranges_; }
  [[nodiscard]] MorphBand band(int lod) const;
  /// The patches along one side of the grid, such as `west_edge`, in sight or not, from the south
  /// or the west.
  [[nodiscard]] std::vector<Patch> patches_along(uint8_t side) const;

  /// Where the formula above puts vertex `v`.
  template <PatchSource S>
  [[nodiscard]] glm::dvec3 vertex(const S& source, const Patch& patch, glm::ivec2 v) const {
    return vertex_any(detail::PatchSourceRef(source), patch, v);
  }
  /// The height as drawn, morph included. Outside the frustum, as it would be drawn.
  template <PatchSource S>
  [[nodiscard]] std::optional<double> drawn_height(const S& source, glm::dvec2 point) const {
    return drawn_height_any(detail::PatchSourceRef(source), point);
  }

 private:
  using Source = detail::AnyPatchSource;

  struct Node {
    Patch patch;
    /// The index of the first of the node's four children, or 0 for a leaf.
    int children = 0;
    /// West, south, east and north: a node of the same lod, or one of the marks in the .cpp file.
    std::array<int, 4> neighbours{};
    bool empty = false;
    bool visible = false;
  };

  std::span<const Patch> select_any(const Source& source, const View& view);
  [[nodiscard]] int count_lods(const PatchSeams* seams) const;
  void set_ranges(const Source& source, double lod_factor);
  [[nodiscard]] bool too_coarse_for_seam(const Source& source, const PatchNode& node) const;
  void add_roots(const Source& source, const View& view);
  void add_node(const Source& source, const View& view, const PatchNode& place, bool visible);
  void split_if_due(const Source& source, const View& view, int index);
  void link_children(int index);
  [[nodiscard]] glm::dvec3 vertex_any(const Source& source, const Patch& patch, glm::ivec2 v) const;
  [[nodiscard]] std::optional<double> drawn_height_any(const Source& source,
                                                       glm::dvec2 point) const;

  PatchOptions options_;
  PatchGrid grid_;
  glm::dvec3 eye_{0};
  glm::ivec2 roots_{0};
  /// PatchSeams::shared_lod, as this selection uses it.
  int seam_lod_ = PatchSeams().shared_lod;
  std::vector<double> ranges_;
  std::vector<Node> nodes_;
  std::vector<Patch> patches_;
};

}  // namespace talus
