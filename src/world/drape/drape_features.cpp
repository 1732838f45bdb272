#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "core/option_table.h"
#include "geometry/polygon/triangulate.h"
#include "inputs/crs/crs.h"
#include "runtime/terrain/convex.h"
#include "runtime/terrain/describe_heights.h"
#include "schedule/parallel.h"
#include "talus/bake/drape.h"
#include "talus/runtime/draping.h"
#include "vectors/vector_source.h"
#include "world/drape/spans.h"

namespace talus {
namespace {

constexpr size_t drape_batch = 256;

void check_drape_options(const DrapeOptions& options) {
  check_ranges(options);
  if (!options.widths.empty() && options.width_from.empty())
    fail("--widths needs --width-from, the attribute that it looks up.");
}

VectorOptions vector_options_for(const TerrainTable& table, const DrapeOptions& options,
                                 const RunOptions& run) {
  VectorOptions wanted{.layers = options.layers,
                       .filter = options.where,
                       .source_crs = options.source_crs,
                       .encoding = options.encoding,
                       .target_crs = table.frame == Frame::globe ? wgs84_crs : table.crs,
                       .assume_target_crs = true,
                       .asking = asking_for(false, run.offline),
                       .cancelled = run.cancelled};
  Box2 area = table.extent;
  const bool foreign =
      table.layers.contains(Layer::mesh) && table.layers.at(Layer::mesh).rules == 0;
  if (table.frame == Frame::globe && area.high.x > 180) area.low.x = -180;
  if (!foreign) wanted.area = area;
  return wanted;
}

void place_feature(Feature& feature, const Placement& placement) {
  const auto place = [&](std::vector<glm::dvec2>& points) {
    for (glm::dvec2& point : points) point = placement.to_world({point, 0});
  };
  place(feature.points);
  std::ranges::for_each(feature.lines, place);
  for (Polygon& polygon : feature.polygons) std::ranges::for_each(polygon.rings, place);
}

/// Counts the features that lie beyond the terrain. The source skips them without reporting them,
/// so a file that is not large is read once more.
int64_t count_features_beyond(const std::string& vector, const DrapeOptions& options,
                              int64_t delivered, Summary& summary, const RunOptions& run) {
  constexpr uintmax_t large_file = uintmax_t{32} << 20;
  if (std::error_code no_file; std::filesystem::file_size(vector, no_file) > large_file) {
    summary.note(vector + ": features beyond the terrain were not read, and are not counted");
    return 0;
  }
  int64_t all = 0;
  Summary counted_already;
  // Nothing needs to be placed, so the coordinates are taken as they are.
  VectorSource(vector, {.layers = options.layers,
                        .filter = options.where,
                        .encoding = options.encoding,
                        .used_fields = std::vector<std::string>(),
                        .assume_target_crs = true})
      .read([&](Feature& /*feature*/) { ++all; }, counted_already, run);
  return std::max<int64_t>(all - delivered, 0);
}

/// A draped feature, and whether holes or the terrain's edge took part of it.
struct DrapeResult {
  DrapedFeature feature;
  bool cut = false;
};

class FeatureDraper {
 public:
  FeatureDraper(const Terrain& terrain, const DrapeOptions& options, const SpanGrades& grades)
      : terrain_(terrain), options_(options), grades_(grades) {}

  [[nodiscard]] DrapeResult drape(Feature& source) const {
    DrapeResult result{{.layer = source.layer, .id = source.id}};
    DrapedFeature& feature = result.feature;
    for (const glm::dvec2 point : source.points) {
      if (const auto height = terrain_.height(point)) feature.points.emplace_back(point, *height);
    }
    result.cut = feature.points.size() < source.points.size();
    feature.spans = options_.span && !source.lines.empty() && span_kind(source) != SpanKind::none;
    for (const std::vector<glm::dvec2>& line : source.lines)
      add_line(line, feature.spans ? span_kind(source) : SpanKind::none, result);
    if (options_.outlines) {
      add_outlines(source.polygons, result);
    } else if (!source.polygons.empty()) {
      add_surface(source.polygons, result);
    }
    if (!feature.lines.empty()) {
      feature.width = width_from_attribute(source, options_.width_from, options_.widths)
                          .value_or(options_.width.value_or(line_width(source)));
    }
    feature.attributes = std::move(source.attributes);

    const auto lift = [&](std::vector<glm::dvec3>& points) {
      for (glm::dvec3& point : points) point.z += options_.lift;
    };
    lift(feature.points);
    lift(feature.surface.positions);
    std::ranges::for_each(feature.lines, lift);
    return result;
  }

 private:
  void add_line(const std::vector<glm::dvec2>& path, SpanKind kind, DrapeResult& result) const {
    std::vector<std::vector<glm::dvec3>> parts;
    if (kind == SpanKind::none) {
      parts = drape_line(terrain_, path, options_.tolerance);
    } else if (std::vector<glm::dvec3> span = grades_.span(path, kind); !span.empty()) {
      parts.push_back(std::move(span));
    }
    result.cut |= parts.size() != 1 || glm::dvec2(parts[0].front()) != path.front() ||
                  glm::dvec2(parts[0].back()) != path.back();
    std::ranges::move(parts, std::back_inserter(result.feature.lines));
  }

  void add_outlines(std::vector<Polygon>& polygons, DrapeResult& result) const {
    for (Polygon& polygon : polygons) {
      for (Ring& ring : polygon.rings) {
        ring.push_back(ring.front());
        add_line(ring, SpanKind::none, result);
      }
    }
  }

  void add_surface(const std::vector<Polygon>& polygons, DrapeResult& result) const {
    const Triangulation flat = triangulate(polygons);
    std::vector<glm::dvec2> corners;
    corners.reserve(flat.indices.size());
    for (const uint32_t index : flat.indices) corners.push_back(flat.vertices[index]);
    result.feature.surface = drape_triangles(terrain_, corners);
    const DrapedSurface& surface = result.feature.surface;
    result.cut |= plan_area(surface.positions, surface.indices) <
                  0.9999 * plan_area(flat.vertices, flat.indices);
  }

  template <class Point>
  static double plan_area(const std::vector<Point>& points, const std::vector<uint32_t>& indices) {
    double area = 0;
    for (size_t i = 0; i < indices.size(); i += 3) {
      const Point& first = points[indices[i]];
      area += plan_cross(points[indices[i + 1]] - first, points[indices[i + 2]] - first) / 2;
    }
    return area;
  }

  const Terrain& terrain_;
  const DrapeOptions& options_;
  const SpanGrades& grades_;
};

bool is_off_the_ground(const DrapedFeature& feature) {
  return feature.points.empty() && feature.lines.empty() && feature.surface.indices.empty();
}

void count_draped(const DrapeResult& result, Summary& summary) {
  const DrapedFeature& feature = result.feature;
  summary.count("features");
  summary.count("features_cut_short", result.cut ? 1 : 0);
  summary.count("spans", feature.spans ? 1 : 0);
  summary.count("points", std::ssize(feature.points));
  summary.count("lines", std::ssize(feature.lines));
  for (const auto& line : feature.lines) summary.count("line_vertices", std::ssize(line));
  summary.count("triangles", std::ssize(feature.surface.indices) / 3);
}

}  // namespace

Summary drape_features(const Terrain& terrain, const std::string& vector,
                       const DrapeOptions& options,
                       const std::function<void(DrapedFeature&&)>& take, const RunOptions& run) {
  check_drape_options(options);
  const TerrainTable& table = terrain.table();
  VectorSource source(vector, vector_options_for(table, options, run));
  Summary summary;
  summary.set("features", 0);

  SpanGrades grades(terrain);
  if (options.span) {
    Summary counted_later;
    const auto add = [&](Feature& feature) {
      place_feature(feature, terrain.placement());
      grades.add(feature);
    };
    source.read(add, counted_later, run);
    grades.settle();
  }

  const FeatureDraper draper(terrain, options, grades);
  std::vector<Feature> batch;
  int64_t missed = 0;
  const auto flush = [&] {
    std::vector<DrapeResult> results(batch.size());
    parallel_for(batch.size(), run, [&](size_t i) { results[i] = draper.drape(batch[i]); });
    for (DrapeResult& result : results) {
      if (is_off_the_ground(result.feature)) {
        ++missed;
        continue;
      }
      count_draped(result, summary);
      take(std::move(result.feature));
    }
    batch.clear();
  };
  int64_t delivered = 0;
  const auto queue = [&](Feature& feature) {
    ++delivered;
    place_feature(feature, terrain.placement());
    batch.push_back(std::move(feature));
    if (batch.size() == drape_batch) flush();
  };
  source.read(queue, summary, run);
  flush();

  if (delivered > 0) missed += count_features_beyond(vector, options, delivered, summary, run);
  if (missed > 0) {
    summary.count("features_off_the_ground", missed);
    std::string text = fmt::format(
        "{}: {} of the features have no ground under them, and were left out", vector, missed);
    // Vectors often cover more than the terrain does.
    if (summary.number("features") > 0) {
      summary.note(std::move(text));
    } else {
      summary.warn(std::move(text));
    }
  }
  describe_heights(terrain, summary);
  return summary;
}

}  // namespace talus
