#include "sources/survey/column_order.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/files/side_files.h"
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

/// Without a CRS, the sizes can only bear out the order of survey instruments.
std::optional<OrderEvidence> order_by_sizes(const glm::dvec2& place, const std::string& crs,
                                            PlanOrder order) {
  const bool is_utm = !crs.empty() && describe_crs(crs).name.find("UTM") != std::string::npos;
  const bool is_north_first = has_utm_sizes(other_way(place));
  const bool is_shown =
      is_north_first ? is_utm || order == PlanOrder::open : is_utm && has_utm_sizes(place);
  if (!is_shown) return std::nullopt;
  return OrderEvidence{is_north_first, "its numbers have those sizes"};
}

[[noreturn]] void fail_as_open_order(const SurveyFile& file) {
  const glm::dvec3 place = middle_of(file);
  fail("{}: it has no header, and nothing shows whether {} or {} is the northing. Give {}.",
       file.source.path, place.x, place.y,
       file.order == PlanOrder::open
           ? "--columns PNEZ for point, northing, easting and height, or --columns PENZ"
           : "--columns NEZ for northing, easting and height, or --columns ENZ");
}

/// Returns whether there was evidence.
bool settle_order(SurveyFile& file, std::span<const SurveyFile> files, const std::string& crs) {
  const glm::dvec2 place(middle_of(file));
  std::optional<OrderEvidence> found = order_by_area(place, crs);
  if (!found) found = order_by_neighbours(place, files);
  if (!found) found = order_by_sizes(place, crs, file.order);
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

PlanOrder order_of_table(const PointTable& table, const std::string& path) {
  if (table.is_order_known) return PlanOrder::known;
  if (table.has_header) return PlanOrder::presumed;
  if (table.is_numbered) return PlanOrder::open;
  return lower_case(unpacked_path(path).extension().string()) == ".xyz" ? PlanOrder::presumed
                                                                        : PlanOrder::usual;
}

bool has_east_first(const PointTable& table, const std::string& crs) {
  if (table.is_order_known) return true;
  if (const auto found = order_by_area(table.first_place, crs)) return !found->is_north_first;
  return table.has_header || !table.is_numbered || has_utm_sizes(table.first_place);
}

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
    if (file.order == PlanOrder::known || file.order == PlanOrder::open || !file.has_heights())
      continue;
    const std::string crs = crs_in_force(file, shared_crs);
    if (!settle_order(file, files, crs) && has_utm_sizes(other_way(middle_of(file)))) {
      if (file.order == PlanOrder::usual && crs.empty()) fail_as_open_order(file);
      file.findings.summary.note(
          file.source.path +
          ": its x was taken to be east, though it has the size of a northing. If it is one, give "
          "--columns, as in --columns NEZ.");
    }
    file.order = PlanOrder::known;
  }
  for (SurveyFile& file : files) {
    if (file.order != PlanOrder::open || !file.has_heights()) continue;
    if (!settle_order(file, files, crs_in_force(file, shared_crs))) fail_as_open_order(file);
  }
}

}  // namespace talus
