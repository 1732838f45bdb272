#include "cook/local/local_plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "core/fail.h"
#include "formats/json.h"

namespace talus {
namespace {

/// Deviations are summed in floats, a few dozen deep.
constexpr double sum_rounding = 2e-5;

constexpr std::array step_choices{1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6};

/// How many steps a bound must span. Rounding moves a point by half a step along each axis, and may
/// take half of the bound. The rest is for a grid that is turned.
double steps_in_bound(double steepest) { return 1.5 * (1 + steepest); }

/// A power of two of metres, about `edges` edges long where the ground is fine. Where most of it is
/// far coarser than that, cells stay large enough to hold a few triangles there too.
double cell_in_metres(const SourceMeasures& ground, int edges, double steps_per_metre) {
  const double wanted = edges * std::max(ground.fine_edge, ground.mean_edge / 8);
  const glm::dvec2 size = ground.area.value_or(ground.extent).size();
  const double whole = std::max(size.x, size.y);
  const double largest = 0.25 * lattice_reach / steps_per_metre;
  const double side = std::clamp(std::min(wanted, 2 * whole), 1.0, largest);
  return std::ldexp(1.0, std::ilogb(side * 1.4));
}

/// Cuts to `extent`. The cutter needs lines to be more than a step apart.
LatticeRect area_of(const LocalPlan& plan, const Box2& extent) {
  const auto to_line = [&](double metres, int axis) {
    const int64_t steps = std::llround(metres * plan.steps_per_metre) - plan.origin[axis];
    const int64_t nearest = (steps + plan.cell / 2) / plan.cell * plan.cell;
    return static_cast<int>(std::abs(steps - nearest) <= 1 ? nearest : steps);
  };
  return {{to_line(extent.low.x, 0), to_line(extent.low.y, 1)},
          {to_line(extent.high.x, 0), to_line(extent.high.y, 1)}};
}

/// Lays the root over the ground. False if the lattice does not reach that far.
bool place_root(const SourceMeasures& ground, LocalPlan& plan) {
  const double steps = plan.steps_per_metre;
  const double cell = cell_in_metres(ground, plan.sizes.edges_per_cell, steps) * steps;
  const Box2 extent = ground.area.value_or(ground.extent);
  const glm::dvec2 low = glm::floor(glm::floor(extent.low * steps + 0.5) / cell) * cell;
  const glm::dvec2 size = glm::floor(extent.high * steps + 0.5) - low;
  while (std::ldexp(cell, plan.depth) < std::max(size.x, size.y) && plan.depth < 32) ++plan.depth;
  if (!(std::ldexp(cell, plan.depth) <= lattice_reach && std::abs(low.x) + std::abs(low.y) < 1e15))
    return false;
  plan.cell = static_cast<int>(cell);
  plan.origin = low;
  return true;
}

bool reaches_heights(const SourceMeasures& ground, double steps_per_metre) {
  return 2 * ground.farthest * steps_per_metre < lattice_reach;
}

}  // namespace

LatticeRect LocalPlan::rect(TileKey key) const {
  const int side = cell << (depth - key.level);
  return {side * glm::ivec2(key.x, key.y), side * glm::ivec2(key.x + 1, key.y + 1)};
}

Box2 LocalPlan::box(TileKey key) const {
  const LatticeRect steps = rect(key);
  return {glm::dvec2(origin + glm::i64vec2(steps.low)) / steps_per_metre,
          glm::dvec2(origin + glm::i64vec2(steps.high)) / steps_per_metre};
}

LatticeRect LocalPlan::borders(TileKey key) const {
  LatticeRect sides = rect(key);
  for (int axis = 0; axis < 2; ++axis) {
    if (sides.low[axis] <= area.low[axis]) sides.low[axis] = -1;
    if (sides.high[axis] >= area.high[axis]) sides.high[axis] = INT32_MAX;
  }
  return sides;
}

float LocalPlan::leaf_limit(double bound) const {
  return static_cast<float>(std::min(bound, max_error) * steps_per_metre * (1 - 2 * sum_rounding));
}

float LocalPlan::error_in_metres(float deviation) const {
  return static_cast<float>(deviation * (1 + sum_rounding) / steps_per_metre);
}

std::string LocalPlan::to_json() const {
  return json_text(
      nlohmann::json{{"max_error", max_error},
                     {"tightest_error", tightest_error},
                     {"weld", weld},
                     {"steps_per_metre", steps_per_metre},
                     {"origin_steps", {origin.x, origin.y}},
                     {"cell", cell / steps_per_metre},
                     {"depth", depth},
                     {"few_faces", sizes.few_faces},
                     {"most_faces", sizes.most_faces},
                     {"shard_level", shard_level},
                     {"source_options", source_options},
                     {"area_steps", {area.low.x, area.low.y, area.high.x, area.high.y}}});
}

LocalPlan LocalPlan::from_json(const std::string& text) {
  LocalPlan plan;
  double cell_steps = 0;
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    plan.max_error = json.at("max_error");
    plan.tightest_error = json.at("tightest_error");
    plan.weld = json.at("weld");
    plan.steps_per_metre = json.at("steps_per_metre");
    for (int i = 0; i < 2; ++i) {
      plan.origin[i] = json_integer<int64_t>(json.at("origin_steps").at(i), "origin_steps");
      plan.area.low[i] = json_integer<int>(json.at("area_steps").at(i), "area_steps");
      plan.area.high[i] = json_integer<int>(json.at("area_steps").at(i + 2), "area_steps");
    }
    cell_steps = json.at("cell").get<double>() * plan.steps_per_metre;
    plan.depth = json_integer<int>(json.at("depth"), "depth");
    plan.sizes.few_faces = json_integer<size_t>(json.at("few_faces"), "few_faces");
    plan.sizes.most_faces = json_integer<size_t>(json.at("most_faces"), "most_faces");
    plan.shard_level = json_integer<int>(json.at("shard_level"), "shard_level");
    plan.source_options = json.value("source_options", "");
  } catch (const nlohmann::json::exception& error) {
    fail("the mesh layer's options are damaged: {}", error.what());
  }
  if (!(cell_steps >= 1 && plan.depth >= 0 &&
        std::ldexp(cell_steps, plan.depth) <= lattice_reach)) {
    fail("the mesh layer's options are damaged: its root is out of range");
  }
  plan.cell = static_cast<int>(cell_steps);
  return plan;
}

double steps_for_error(double max_error, double steepest) {
  const double needed = std::max(steps_in_bound(steepest) / max_error, max_error < 0.005 ? 1e4 : 0);
  return *std::lower_bound(step_choices.begin(), step_choices.end() - 1, needed * (1 - 1e-9));
}

double least_local_error(const SourceMeasures& ground, const LocalSizes& sizes) {
  for (const double steps : step_choices | std::views::reverse) {
    LocalPlan plan{.steps_per_metre = steps, .sizes = sizes};
    if (reaches_heights(ground, steps) && place_root(ground, plan))
      return std::max(steps_in_bound(ground.steepest) / steps, steps < 1e4 ? 0.005 : 0);
  }
  return 0;
}

LocalPlan plan_local(const SourceMeasures& ground, ErrorBounds bounds, double weld,
                     const LocalSizes& sizes) {
  LocalPlan plan{bounds.loosest, bounds.tightest, weld,
                 steps_for_error(bounds.tightest, ground.steepest)};
  plan.sizes = sizes;
  const Box2 extent = ground.area.value_or(ground.extent);
  if (!place_root(ground, plan)) {
    fail(
        "the ground spans {:.0f} km, which is too much for the local frame. Choose an area with "
        "--bounds or --around, or use --frame globe.",
        std::max(extent.size().x, extent.size().y) / 1000);
  }
  if (!reaches_heights(ground, plan.steps_per_metre)) {
    fail("a height of {:.0f} m is out of the local frame's reach. Check --up and --z-scale.",
         ground.farthest);
  }
  if (plan.depth == 0 && ground.triangles > most_root_faces) {
    // The quarters become one tile again if they prove to be few enough faces for a root.
    plan.cell /= 2;
    plan.depth = 1;
  }
  const bool sparse =
      2.0 * plan.cell / plan.steps_per_metre < sizes.edges_per_cell * ground.mean_edge;
  plan.shard_level = std::max(0, plan.depth - (sparse ? 3 : 2));
  plan.area = ground.area ? area_of(plan, extent) : plan.rect({});
  return plan;
}

}  // namespace talus
