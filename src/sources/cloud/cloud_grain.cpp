#include "sources/cloud/cloud_grain.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <set>
#include <tuple>

#include "core/cache.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/option_table.h"
#include "geometry/scattered/delaunay_triangles.h"
#include "talus/core/version.h"

namespace talus {
namespace {

/// Raise this when the measures, or what is kept of them, change.
constexpr int grain_version = 1;
constexpr double points_in_probe = 6000;
constexpr size_t wanted_probes = 8;
/// A probe with fewer triangles says little of the density there.
constexpr size_t least_telling_triangles = 100;
/// After reading so many points, two probes are enough.
constexpr double most_points_read = 2e7;
/// The grain of a smaller cloud is measured about as quickly as it is recalled.
constexpr double least_cached_points = 1e6;

double point_count_of(const PointStore& store, size_t file) {
  return static_cast<double>(store.file(file).las.header().point_count);
}

/// A square of the lattice, and its turn to be probed.
struct ProbeSquare {
  uint64_t turn = 0;
  LatticeRect rect;
};

int probe_shift(const PointStore& store) {
  double area = 0;
  double points = 0;
  for (size_t i = 0; i < store.file_count(); ++i) {
    const glm::dvec2 size = store.box_of_file(i).size() * PointStore::steps_per_metre + 1.0;
    area += size.x * size.y;
    points += point_count_of(store, i);
  }
  return std::clamp(std::ilogb(1.4 * std::sqrt(points_in_probe * area / points)), 10, 28);
}

/// The squares that files reach into, in an order that is as good as random.
std::vector<ProbeSquare> probe_squares(const PointStore& store, const LatticeRect& within) {
  static constexpr size_t most = 4096;
  const int shift = probe_shift(store);
  const glm::i64vec2 origin = store.origin() >> int64_t{shift};
  std::vector<ProbeSquare> squares;
  const auto keep_first = [&squares] {
    std::ranges::sort(squares, {}, &ProbeSquare::turn);
    squares.erase(std::ranges::unique(squares, {}, &ProbeSquare::turn).begin(), squares.end());
    squares.resize(std::min(squares.size(), most));
  };
  for (size_t i = 0; i < store.file_count(); ++i) {
    const LatticeRect rect = store.rect_of(store.box_of_file(i));
    const glm::ivec2 low = glm::max(rect.low, within.low);
    const glm::ivec2 high = glm::min(rect.high, within.high);
    for (int y = low.y >> shift; y <= high.y >> shift && rect.intersects(within); ++y) {
      for (int x = low.x >> shift; x <= high.x >> shift; ++x) {
        const glm::ivec2 corner = glm::ivec2(x, y) << shift;
        squares.push_back({hash_number(origin.x + x, hash_number(origin.y + y)),
                           {corner, corner + ((1 << shift) - 1)}});
        if (squares.size() > 16 * most) keep_first();
      }
    }
  }
  keep_first();
  return squares;
}

double share_up(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto place =
      values.begin() + static_cast<int64_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

/// Gathers what the probes' triangles say, in steps.
class GrainMeter {
 public:
  void add(std::vector<glm::ivec3> points) {
    std::ranges::sort(points, {}, [](const glm::ivec3& p) { return std::tuple(p.y, p.x, p.z); });
    const std::vector<glm::uvec3> triangles = delaunay_triangles(points);
    for (const glm::ivec3& point : points) heights_.add(glm::dvec2(point.z));
    if (triangles.empty()) return;
    std::vector<double> radii;
    std::vector<Ring> rings(points.size());
    for (const glm::uvec3 triangle : triangles) {
      const glm::dvec3 normal =
          area_normal(points[triangle.x], points[triangle.y], points[triangle.z]);
      double sides = 1;
      for (int i = 0; i < 3; ++i) {
        const glm::dvec3 edge = points[triangle[(i + 1) % 3]] - points[triangle[i]];
        rings[triangle[i]].add(edge, normal);
        sides *= glm::length(glm::dvec2(edge));
      }
      doubled_areas_.push_back(normal.z);
      radii.push_back(sides / (2 * normal.z));
    }
    for (const Ring& ring : rings) {
      if (ring.count > 0) residuals_.push_back(ring.residual());
    }
    const double radius = share_up(std::move(radii), 0.5);
    if (triangles.size() >= least_telling_triangles) {
      telling_radii_.push_back(radius);
    } else {
      doubtful_radius_ = std::max(doubtful_radius_, radius);
    }
  }

  [[nodiscard]] size_t telling_probes() const { return telling_radii_.size(); }
  [[nodiscard]] bool has_ground() const { return !doubled_areas_.empty(); }

  [[nodiscard]] CloudGrain grain() const {
    // The median of a normal distribution's sizes, with the neighbours' own noise added.
    constexpr double median_in_deviations = 0.6745 * 1.08;
    const double radius = telling_radii_.empty() ? doubtful_radius_
                                                 : std::max(std::ranges::min(telling_radii_),
                                                            std::ranges::max(telling_radii_) / 2);
    constexpr double steps = PointStore::steps_per_metre;
    return {.spacing = std::sqrt(share_up(doubled_areas_, 0.6)) / steps,
            .noise = share_up(residuals_, 0.5) / median_in_deviations / steps,
            .lowest = heights_.low.x / steps,
            .highest = heights_.high.x / steps,
            .cell_shift = std::clamp(std::ilogb(3.6 * radius) + 1, least_cell_shift, 22)};
  }

 private:
  /// A vertex's neighbours, as seen from it.
  struct Ring {
    glm::dvec3 sum{0};
    glm::dvec3 normal{0};
    int count = 0;

    void add(const glm::dvec3& neighbour, const glm::dvec3& face_normal) {
      sum += neighbour;
      normal += face_normal;
      ++count;
    }
    [[nodiscard]] double residual() const {
      return std::abs(glm::dot(sum, normal)) / normal.z / count;
    }
  };

  std::vector<double> doubled_areas_;
  std::vector<double> residuals_;
  Box2 heights_;
  /// Of the triangles' circles, for each probe.
  std::vector<double> telling_radii_;
  double doubtful_radius_ = 0;
};

struct ProbedPoints {
  std::vector<std::vector<glm::ivec3>> squares;
  GrainMeter meter;
  bool is_filtered = false;
};

std::vector<glm::ivec3> points_of_probe(const PointStore& store, const LatticeRect& rect) {
  std::vector<glm::ivec3> points;
  for (const PointUse use : {PointUse::taken, PointUse::water}) {
    store.visit(use, rect, [&](std::span<const glm::ivec3> batch) {
      points.insert(points.end(), batch.begin(), batch.end());
    });
  }
  return points;
}

ProbedPoints probe_cloud(const PointStore& store, const LatticeRect& within,
                         const ForEach& for_each) {
  ProbedPoints probed;
  std::set<size_t> files_read;
  double points_read = 0;
  for (const ProbeSquare& square : probe_squares(store, within)) {
    store.prepare(square.rect, for_each);
    probed.meter.add(probed.squares.emplace_back(points_of_probe(store, square.rect)));
    probed.is_filtered = probed.is_filtered || store.is_filtered_in(square.rect);
    for (size_t i = 0; i < store.file_count(); ++i) {
      if (!store.file(i).las.is_indexed() &&
          store.rect_of(store.box_of_file(i)).intersects(square.rect) &&
          files_read.insert(i).second)
        points_read += point_count_of(store, i);
    }
    const bool is_costly = points_read > most_points_read && files_read.size() < store.file_count();
    if (probed.meter.telling_probes() >= (is_costly ? 2 : wanted_probes)) break;
  }
  return probed;
}

[[noreturn]] void fail_without_cloud_ground(const PointStore& store) {
  const CloudOptions& options = store.options();
  throw NoCloudGround(fmt::format(
      "{}: {}", store.file(0).source.path,
      options.classes
          ? "it has too few points of the classes asked for to make a surface. Check --classes."
          : "it has too few points to make a surface, once those that are noise, withheld or no "
            "ground are left out."));
}

CloudGrain probe_grain(const PointStore& store, const std::optional<Box2>& area,
                       const ForEach& for_each) {
  ProbedPoints probed;
  if (area) probed = probe_cloud(store, store.rect_of(*area), for_each);
  if (probed.meter.telling_probes() == 0) probed = probe_cloud(store, store.extent(), for_each);
  if (probed.meter.telling_probes() == 0) {
    // So few points may lie in several squares, and still make a surface together.
    std::vector<glm::ivec3> all;
    for (const auto& points : probed.squares) all.insert(all.end(), points.begin(), points.end());
    probed.meter = {};
    probed.meter.add(all);
  }
  if (!probed.meter.has_ground()) fail_without_cloud_ground(store);
  CloudGrain grain = probed.meter.grain();
  if (store.options().surface == CloudSurface::top) {
    const int shift =
        std::max(std::ilogb(1.2 * grain.spacing * PointStore::steps_per_metre) + 1, 0);
    GrainMeter thinned;
    for (std::vector<glm::ivec3>& points : probed.squares) {
      keep_highest(points, shift);
      thinned.add(points);
    }
    if (thinned.telling_probes() > 0) {
      grain = thinned.grain();
      grain.top_shift = std::min(shift, grain.cell_shift);
    }
  }
  grain.is_filtered = probed.is_filtered;
  return grain;
}

uint64_t grain_key(const PointStore& store, const std::optional<Box2>& area) {
  uint64_t key = hash_text(fmt::format("{} {}", version(), grain_version));
  const auto add_box = [&key](const Box2& box) {
    key = hash_text(fmt::format("{} {} {} {}", box.low.x, box.low.y, box.high.x, box.high.y), key);
  };
  if (area) add_box(*area);
  for (size_t i = 0; i < store.file_count(); ++i) {
    const CloudFile& file = store.file(i);
    key = hash_text(file.source.path + file.crs + tile_choices_text(file.options), key);
    for (const auto& [input, state] : file.opened) {
      if (input.kind != Input::Kind::search) key = hash_text(state.stamp, key);
    }
    add_box(store.box_of_file(i));
  }
  return key;
}

std::optional<CloudGrain> recall_grain(uint64_t key) {
  constexpr std::string_view what = "a survey";
  const Bytes kept = cache::recall(cache::Kind::cloud_surveys, key).value_or(Bytes());
  if (kept.size() < sizeof key) return std::nullopt;
  ByteReader reader(kept);
  if (reader.get<uint64_t>(what) != hash_bytes(ByteView(kept).subspan(sizeof key), key))
    return std::nullopt;
  CloudGrain grain{reader.get<double>(what), reader.get<double>(what), reader.get<double>(what),
                   reader.get<double>(what), reader.get<int>(what)};
  if (const int shift = reader.get<int>(what); shift >= 0) grain.top_shift = shift;
  grain.is_filtered = reader.get<uint8_t>(what) != 0;
  return grain;
}

void remember_grain(uint64_t key, const CloudGrain& grain) {
  ByteWriter body;
  for (const double length : {grain.spacing, grain.noise, grain.lowest, grain.highest})
    body.put(length);
  body.put(grain.cell_shift);
  body.put(grain.top_shift.value_or(-1));
  body.put(static_cast<uint8_t>(grain.is_filtered));
  const Bytes bytes = body.take();
  ByteWriter digest;
  digest.put(hash_bytes(bytes, key));
  Bytes record = digest.take();
  record.insert(record.end(), bytes.begin(), bytes.end());
  cache::remember(cache::Kind::cloud_surveys, key, record);
}

}  // namespace

CloudGrain measure_grain(const PointStore& store, const std::optional<Box2>& area,
                         const ForEach& for_each) {
  double points = 0;
  for (size_t i = 0; i < store.file_count(); ++i) points += point_count_of(store, i);
  if (points < least_cached_points) return probe_grain(store, area, for_each);
  const uint64_t key = grain_key(store, area);
  if (const std::optional<CloudGrain> kept = recall_grain(key)) return *kept;
  const CloudGrain grain = probe_grain(store, area, for_each);
  remember_grain(key, grain);
  return grain;
}

void keep_highest(std::vector<glm::ivec3>& points, int shift) {
  const auto cell_of = [shift](const glm::ivec3& p) {
    return std::pair(p.y >> shift, p.x >> shift);
  };
  std::ranges::sort(points, {},
                    [&](const glm::ivec3& p) { return std::tuple(cell_of(p), -p.z, p.y, p.x); });
  points.erase(std::ranges::unique(points, {}, cell_of).begin(), points.end());
}

}  // namespace talus
