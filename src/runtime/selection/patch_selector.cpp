#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "runtime/selection/checks.h"
#include "talus/runtime/patches.h"

// The tree is grown one lod at a time, all round the eye, and each node knows its four neighbours.
// A node does not split while a neighbour is coarser than itself. When every tile is ready the
// ranges ensure that anyway; when some are missing, this check keeps drawn neighbours within one
// lod.
namespace talus {
namespace {

/// In place of a neighbour: there is no ground on that side, or it is in a coarser patch.
constexpr int no_neighbour = -1;
constexpr int coarser_neighbour = -2;

constexpr int most_root_nodes = 1 << 16;
constexpr int most_grid_quads = 1 << 29;
constexpr size_t usual_nodes = 4096;
/// Keeps rounding, here and in a shader's floats, from starting a morph on a coarse edge.
constexpr double range_margin = 1.001;

void check_patch_grid(const PatchGrid& grid, int patch_quads) {
  const bool placed = std::isfinite(grid.origin.x + grid.origin.y) && grid.spacing.x > 0 &&
                      grid.spacing.y > 0 && std::isfinite(grid.spacing.x + grid.spacing.y);
  if (!placed || std::min(grid.quads.x, grid.quads.y) < 1 ||
      std::max(grid.quads.x, grid.quads.y) > most_grid_quads) {
    fail("a patch source needs a finite origin, a spacing above zero and 1 to {} quads each way.",
         most_grid_quads);
  }
  const glm::dvec2 roots =
      glm::ceil(glm::dvec2(grid.quads) / static_cast<double>(grid.widest_node));
  if (grid.widest_node < patch_quads || roots.x * roots.y > most_root_nodes) {
    fail("a patch source's widest node, {} quads, must hold a patch and leave at most {} roots.",
         grid.widest_node, most_root_nodes);
  }
}

}  // namespace

void check_patch_quads(int patch_quads) {
  if (patch_quads < 4 || patch_quads > 128 ||
      !std::has_single_bit(static_cast<unsigned>(patch_quads))) {
    fail("a patch must be 4, 8, 16, 32, 64 or 128 quads wide, not {}.", patch_quads);
  }
}

PatchSelector::PatchSelector(PatchOptions options) : options_(std::move(options)) {
  check_patch_quads(options_.patch_quads);
  if (!(options_.morph_start >= 0.1 && options_.morph_start <= 0.95)) {
    fail("morph_start must be from 0.1 to 0.95, not {}.", options_.morph_start);
  }
  for (const double range : options_.ranges) {
    if (!(range > 0 && std::isfinite(range))) fail("a range must be above zero, not {}.", range);
  }
  ranges_.reserve(32);
  nodes_.reserve(usual_nodes);
  patches_.reserve(usual_nodes);
}

int PatchSelector::count_lods(const PatchSeams* seams) const {
  const int patch = options_.patch_quads;
  const auto lods_over = [&](int quads) {
    int lods = 1;
    while ((patch << (lods - 1)) < quads && (patch << lods) <= grid_.widest_node) ++lods;
    return lods;
  };
  const int own = lods_over(std::max(grid_.quads.x, grid_.quads.y));
  if (seams == nullptr) return own;
  // A small source goes on growing coarser for as long as a large one beside it does.
  const int shared = lods_over(std::min(seams->longest_side, most_grid_quads));
  return std::max(own, std::min(shared - 1, seam_lod_) + 1);
}

void PatchSelector::set_ranges(const Source& source, double lod_factor) {
  const int patch = options_.patch_quads;
  const int lods = count_lods(source.seams());
  const std::vector<double>& given = options_.ranges;
  const auto wish = [&](int lod) {
    if (given.empty()) {
      return lod_factor * std::max(grid_.spacing.x, grid_.spacing.y) * (patch << (lod + 1));
    }
    const int last = std::min(lod, static_cast<int>(given.size()) - 1);
    return std::ldexp(given[last], lod - last);
  };

  ranges_.assign(lods, std::numeric_limits<double>::infinity());
  int first_short = 0;
  for (int lod = 0; lod + 1 < lods; ++lod) {
    // A vertex beside a finer patch is within one diagonal of that patch's range, and must not have
    // begun to morph. The finest lod has no such neighbour, but needs a band to morph in.
    const int size = patch << lod;
    const double span = lod == 0 ? 0 : source.largest_span({.lod = lod, .size = size});
    const double diagonal =
        glm::length(glm::dvec3(grid_.spacing * static_cast<double>(size), span));
    const double needed =
        lod == 0 ? diagonal / 8 : ranges_[lod - 1] + diagonal / options_.morph_start;
    if (given.empty()) {
      ranges_[lod] = std::max(wish(lod), needed * range_margin);
    } else if (lod == 0 || wish(lod) >= needed) {
      ranges_[lod] = wish(lod);
    } else {
      ranges_[lod] = std::ceil(needed * range_margin);
      if (first_short == 0) first_short = lod;
    }
  }
  if (first_short == 0) return;
  std::string working;
  for (int lod = 0; lod + 1 < lods; ++lod) {
    working += fmt::format("{}{}", lod == 0 ? "" : ", ", ranges_[lod]);
  }
  fail(
      "these ranges would crack: lod {} reaches {} m, too little for the size and relief of its "
      "patches. These would work: {}. Or give none, and they are derived.",
      first_short, wish(first_short), working);
}

MorphBand PatchSelector::band(int lod) const {
  if (options_.transition == Transition::stitch || lod < 0 || lod >= seam_lod_ ||
      lod + 1 >= std::ssize(ranges_)) {
    return {};
  }
  const double before = lod == 0 ? 0 : ranges_[lod - 1];
  const double start = before + options_.morph_start * (ranges_[lod] - before);
  return {start, 1 / (ranges_[lod] - start)};
}

void PatchSelector::add_node(const Source& source, const View& view, const PatchNode& place,
                             bool visible) {
  Node& node = nodes_.emplace_back(Node{.patch = {place}, .empty = true});
  if (place.first.x >= grid_.quads.x || place.first.y >= grid_.quads.y) return;
  const HeightRange heights = source.heights(place);
  if (heights.empty()) return;
  const glm::dvec2 last = glm::min(place.first + place.size, grid_.quads);
  const Box3 box{{grid_.origin + grid_.spacing * glm::dvec2(place.first), heights.low},
                 {grid_.origin + grid_.spacing * last, heights.high}};
  node.empty = false;
  node.patch.distance = view.distance_to(box);
  node.visible = visible && view.sees(box);
}

void PatchSelector::add_roots(const Source& source, const View& view) {
  const int lod = static_cast<int>(ranges_.size()) - 1;
  const int size = options_.patch_quads << lod;
  roots_ = (grid_.quads - 1) / size + 1;
  for (int y = 0; y < roots_.y; ++y) {
    for (int x = 0; x < roots_.x; ++x) {
      const PatchNode place{{x * size, y * size}, lod, size};
      if (source.ready(place)) {
        add_node(source, view, place, true);
      } else {
        nodes_.push_back({.patch = {place}, .empty = true});
      }
      const int own = y * roots_.x + x;
      nodes_.back().neighbours = {x > 0 ? own - 1 : no_neighbour,
                                  y > 0 ? own - roots_.x : no_neighbour,
                                  x + 1 < roots_.x ? own + 1 : no_neighbour,
                                  y + 1 < roots_.y ? own + roots_.x : no_neighbour};
    }
  }
}

// Nodes up to their own width from a seam split too, so that none on it has a coarser neighbour.
bool PatchSelector::too_coarse_for_seam(const Source& source, const PatchNode& node) const {
  if (node.lod <= seam_lod_) return false;
  const Box2 reach = Box2{node.first, node.first + node.size}.grown(node.size - 0.5);
  return std::ranges::any_of(source.seams()->lines,
                             [&](const Box2& line) { return line.intersects(reach); });
}

void PatchSelector::split_if_due(const Source& source, const View& view, int index) {
  const Node node = nodes_[index];
  const Patch& patch = node.patch;
  if (node.empty || patch.lod == 0 || patch.coarser_edges != 0) return;
  if (patch.distance >= ranges_[patch.lod - 1] && !too_coarse_for_seam(source, patch)) return;
  const int size = patch.size / 2;
  const auto child = [&](int quadrant) {
    return PatchNode{patch.first + size * glm::ivec2(quadrant & 1, quadrant >> 1), patch.lod - 1,
                     size};
  };
  bool ready = true;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    const PatchNode place = child(quadrant);
    // All four children are asked, so that a source which loads on demand can request them
    // together.
    if (place.first.x < grid_.quads.x && place.first.y < grid_.quads.y)
      ready &= source.ready(place);
  }
  if (!ready) return;
  nodes_[index].children = static_cast<int>(nodes_.size());
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    add_node(source, view, child(quadrant), node.visible);
  }
}

void PatchSelector::link_children(int index) {
  const Node& parent = nodes_[index];
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    Node& child = nodes_[parent.children + quadrant];
    for (int side = 0; side < 4; ++side) {
      const int axis_bit = 1 << (side & 1);
      const bool outward = ((quadrant & axis_bit) != 0) == (side >= 2);
      const int across = outward ? parent.neighbours[side] : index;
      if (across == no_neighbour || nodes_[across].empty) {
        child.neighbours[side] = no_neighbour;
      } else if (nodes_[across].children != 0) {
        child.neighbours[side] = nodes_[across].children + (quadrant ^ axis_bit);
      } else {
        child.neighbours[side] = coarser_neighbour;
        child.patch.coarser_edges |= 1 << side;
      }
    }
  }
}

std::span<const Patch> PatchSelector::select_any(const Source& source, const View& view) {
  nodes_.clear();
  patches_.clear();
  check_view(view);
  grid_ = source.grid();
  check_patch_grid(grid_, options_.patch_quads);
  eye_ = view.eye;
  seam_lod_ = PatchSeams().shared_lod;
  if (const PatchSeams* seams = source.seams(); seams != nullptr && !seams->lines.empty()) {
    // Two selectors cannot stitch to each other, so without morphing they meet at the finest lod.
    seam_lod_ =
        options_.transition == Transition::stitch ? 0 : std::clamp(seams->shared_lod, 0, seam_lod_);
  }
  set_ranges(source, view.lod_factor);
  add_roots(source, view);
  for (int first = 0; first < std::ssize(nodes_);) {
    const int last = static_cast<int>(nodes_.size());
    for (int i = first; i < last; ++i) split_if_due(source, view, i);
    for (int i = first; i < last; ++i) {
      if (nodes_[i].children != 0) {
        link_children(i);
      } else if (nodes_[i].visible) {
        patches_.push_back(nodes_[i].patch);
      }
    }
    first = last;
  }
  std::ranges::sort(patches_, {}, &Patch::distance);
  return patches_;
}

}  // namespace talus
