#include "sources/survey/column_order.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "sources/mesh/axis_order.h"
#include "sources/text_grid/point_columns.h"

namespace talus {
namespace {

struct OrderEvidence {
  bool is_north_first = false;
  std::string reason;
};

glm::dvec2 other_way(const glm::dvec2& place) { return {place.y, place.x}; }

std::string crs_in_force(const SurveyFile& file, const std::string& shared_crs) {
  if (!file.options.crs.empty()) return file.options.crs;
  return file.findings.declared.crs.empty() ? shared_crs : file.findings.declared.crs;
}

std::optional<OrderEvidence> order_by_area(const glm::dvec2& place, const std::string& crs) {
  if (crs.empty()) return std::nullopt;
  const bool is_swapped = fits_only_other_way_round(crs, place);
  if (!is_swapped && !fits_only_other_way_round(crs, other_way(place))) return std::nullopt;
  return OrderEvidence{is_swapped, "only that puts it in the area of " + describe_crs(crs).name};
}

/// The files' own coordinates are compared, so those in another CRS tell nothing.
std::optional<OrderEvidence> order_by_neighbours(const glm::dvec2& place,
                                                 std::span<const SurveyFile> files) {
  for (const SurveyFile& other : files) {
    if (other.order != PlanOrder::known) continue;
    Box2 box;
    for (const SurveyLayer& layer : other.layers)
      for_each_position(layer, [&box](const glm::dvec3& p) { box.add(glm::dvec2(p)); });
    if (box.empty()) continue;
    box = box.grown(glm::length(box.size()));
    if (box.contains(place) != box.contains(other_way(place)))
      return OrderEvidence{!box.contains(place), "only that puts it near " + other.source.path};
  }
  return std::nullopt;
}

std::optional<OrderEvidence> order_by_sizes(const glm::dvec2& place, const std::string& crs) {
  const bool is_utm = !crs.empty() && describe_crs(crs).name.find("UTM") != std::string::npos;
  const std::optional<bool> is_north_first = north_first_by_sizes(place, is_utm);
  if (!is_north_first) return std::nullopt;
  return OrderEvidence{*is_north_first, "its numbers have those sizes"};
}

/// Returns whether there was evidence.
bool settle_order(SurveyFile& file, std::span<const SurveyFile> files, const std::string& crs) {
  const glm::dvec2 place(middle_of(file));
  std::optional<OrderEvidence> found = order_by_area(place, crs);
  if (!found) found = order_by_neighbours(place, files);
  if (!found && file.order == PlanOrder::open) found = order_by_sizes(place, crs);
  if (!found) return false;
  if (found->is_north_first || file.order == PlanOrder::open) {
    file.findings.summary.note(fmt::format(
        "{}: its {} was taken to come first, since {}. --columns sets the order.", file.source.path,
        found->is_north_first ? "northing" : "easting", found->reason));
  }
  if (found->is_north_first) {
    for (SurveyLayer& layer : file.layers)
      for_each_position(layer, [](glm::dvec3& position) { std::swap(position.x, position.y); });
  }
  file.order = PlanOrder::known;
  return true;
}

}  // namespace

glm::dvec3 middle_of(const SurveyFile& file) {
  std::vector<glm::dvec3> all;
  const bool has_heights = file.has_heights();
  for (const SurveyLayer& layer : file.layers) {
    for_each_position(layer, [&](const glm::dvec3& position) {
      if (has_height(position) || !has_heights) all.push_back(position);
    });
  }
  const auto middle = all.begin() + std::ssize(all) / 2;
  std::ranges::nth_element(all, middle, {},
                           [](const glm::dvec3& p) { return std::pair(p.x, p.y); });
  return {middle->x, middle->y, has_heights ? middle->z : 0};
}

void settle_column_orders(std::span<SurveyFile> files, const std::string& shared_crs) {
  for (SurveyFile& file : files) {
    if (file.order != PlanOrder::presumed || !file.has_heights()) continue;
    if (!settle_order(file, files, crs_in_force(file, shared_crs)) &&
        north_first_by_sizes(glm::dvec2(middle_of(file)), false) == true) {
      file.findings.summary.note(
          file.source.path +
          ": its x was taken to be east, though it has the size of a northing. If it is one, give "
          "--columns, as in --columns NEZ.");
    }
    file.order = PlanOrder::known;
  }
  for (SurveyFile& file : files) {
    if (file.order != PlanOrder::open || !file.has_heights()) continue;
    if (settle_order(file, files, crs_in_force(file, shared_crs))) continue;
    const glm::dvec3 place = middle_of(file);
    fail(
        "{}: it has no header, and nothing shows whether {} or {} is the northing. Give --columns "
        "PNEZ for point, northing, easting and height, or --columns PENZ.",
        file.source.path, place.x, place.y);
  }
}

}  // namespace talus
