#include "sources/cloud/point_store.h"

#include <algorithm>
#include <numeric>

#include "core/fail.h"
#include "core/option_table.h"
#include "core/with_origin.h"
#include "inputs/files/fingerprints.h"

namespace talus {
namespace {

/// Sorts a part's placed points by their use, and rounds them.
class PointSorter {
 public:
  /// Only a header's rounding can leave a point outside `rect`. It is moved in if it is near.
  PointSorter(const PointUses& uses, glm::i64vec2 origin, const LatticeRect& rect, size_t count)
      : uses_(uses),
        origin_(origin),
        rect_(rect),
        last_cover_(size_t{1} << cover_bits, UINT64_MAX) {
    for (size_t use = 0; use < lists.size(); ++use) {
      if (std::ranges::count(uses, static_cast<PointUse>(use)) > 0) lists[use].reserve(count);
    }
  }

  void add(const LasPoint& point) {
    PointUse use = uses_[point.classification];
    const glm::dvec3& at = point.position;
    const glm::dvec2 exact = glm::dvec2(at) * PointStore::steps_per_metre - origin_;
    const glm::dvec2 plan = glm::clamp(exact, glm::dvec2(rect_.low), glm::dvec2(rect_.high));
    const glm::dvec2 moved = glm::abs(plan - exact);
    if (use == PointUse::none || point.is_withheld || !(moved.x + moved.y <= farthest_move) ||
        !(std::abs(at.z) < PointStore::farthest_height))
      return;
    // Nothing here is negative, so the casts round down.
    constexpr int lift = 1 << 27;
    const glm::dvec3 raised = glm::dvec3(plan, at.z * PointStore::steps_per_metre + lift) + 0.5;
    const glm::ivec3 steps = glm::ivec3(raised) - glm::ivec3(0, 0, lift);
    if (use == PointUse::filtered && !point.is_last_return) use = PointUse::cover;
    if (use != PointUse::cover || is_new_cover(steps))
      lists[static_cast<size_t>(use)].push_back(steps);
  }

  std::array<std::vector<glm::ivec3>, static_cast<size_t>(PointUse::none)> lists;

 private:
  static constexpr int cover_bits = 14;
  static constexpr double farthest_move = 12;

  /// One point says all that is needed of the smallest cell. Most others are caught here.
  bool is_new_cover(const glm::ivec3& point) {
    const auto key = static_cast<uint64_t>(point.x >> least_cell_shift) << 32 |
                     static_cast<uint64_t>(point.y >> least_cell_shift);
    return std::exchange(last_cover_[key * 0x9e3779b97f4a7c15 >> (64 - cover_bits)], key) != key;
  }

  const PointUses& uses_;
  glm::dvec2 origin_;
  LatticeRect rect_;
  std::vector<uint64_t> last_cover_;
};

}  // namespace

PointStore::File::File(CloudFile opened, const std::string& crs, Summary& summary)
    : file(std::move(opened)),
      placement(file.las, file.bounds, file.crs, crs, file.options, summary),
      box(placement.apply(file.bounds)) {
  if (box.empty())
    fail("{}: its points have no place in the terrain's CRS. Check --source-crs.",
         file.source.path);
}

PointStore::PointStore(std::vector<CloudFile> files, const std::string& crs, Summary& summary)
    : bare_earth_(
          [this](const Box2& box, const auto& visit) { visit_for_filter(rect_of(box), visit); }) {
  std::ranges::stable_sort(files, {}, [](const CloudFile& one) { return one.source.path; });
  Box2 whole;
  for (CloudFile& one : files) whole.add(files_.emplace_back(std::move(one), crs, summary).box);
  const std::string& name = file(0).source.path;
  uses_ = with_origin(name, [this] { return uses_for(options()); });
  const double span = std::max(whole.size().x, whole.size().y);
  if (!(span <= widest_span && std::abs(whole.low.x) + std::abs(whole.low.y) < 1e12)) {
    fail(
        "{}: the points span {:.0f} km, and the most is {:.0f} km. Check that all the files have "
        "the same CRS, or split the job.",
        name, span / 1000, widest_span / 1000);
  }
  origin_ = glm::i64vec2(glm::floor(whole.low * steps_per_metre / double{origin_unit})) *
            int64_t{origin_unit};
  extent_ = rect_of(whole);
  for (File& one : files_) {
    const glm::dvec2 slack = one.file.las.header().bounds_slack;
    const Box2& bounds = one.file.bounds;
    one.rect =
        rect_of(one.placement.apply({bounds.low - slack, bounds.high + slack}).intersection(whole));
  }
}

LatticeRect PointStore::rect_of(const Box2& box) const {
  // A box that is on the lattice but for rounding stays where it is.
  constexpr double slack = 1e-3;
  const auto to_lattice = [this](glm::dvec2 steps) {
    constexpr double margin = 1 << 27;
    return glm::ivec2(glm::clamp(steps - glm::dvec2(origin_), -margin, INT32_MAX - 2 * margin));
  };
  return {to_lattice(glm::floor(box.low * steps_per_metre + slack)),
          to_lattice(glm::ceil(box.high * steps_per_metre - slack))};
}

Box2 PointStore::box_of(const LatticeRect& rect) const {
  return {metres_of({rect.low, 0}), metres_of({rect.high, 0})};
}

// The name tells apart the files of one zip.
std::string PointStore::fingerprint_of_file(size_t i) const {
  // Other files have a say in whether it is filtered.
  const char* beside = wants_bare_earth(options()) && files_.size() > 1 && !has_classified_file()
                           ? " among raw"
                           : "";
  File& one = files_[i];
  const std::scoped_lock lock(one.mutex);
  if (!one.contents) {
    const std::string& path = one.file.source.path;
    one.contents = path.substr(path.rfind('/') + 1, path.find('?') - path.rfind('/') - 1) +
                   fingerprint_of(one.file.opened) + one.placement.fingerprint() + beside;
  }
  return *one.contents;
}

bool PointStore::has_classified_file() const {
  constexpr size_t most_tried = 8;
  const std::scoped_lock lock(mutex_);
  if (!has_classified_file_) {
    std::vector<size_t> largest(files_.size());
    std::iota(largest.begin(), largest.end(), 0);
    std::ranges::stable_sort(largest, std::greater(),
                             [this](size_t i) { return file(i).las.header().point_count; });
    largest.resize(std::min(largest.size(), most_tried));
    has_classified_file_ = std::ranges::any_of(largest, [this](size_t i) {
      return how_classified(file(i).las) == Classified::with_ground;
    });
  }
  return *has_classified_file_;
}

// Among classified tiles, one may be all roof, or a sliver with nothing but trees.
bool PointStore::needs_filter(const CloudFile& one) const {
  constexpr uint64_t most_in_sliver = 2000;
  if (!wants_bare_earth(options())) return false;
  const Classified classified = how_classified(one.las);
  if (classified == Classified::with_ground) return false;
  const bool is_raw =
      classified == Classified::hardly && one.las.header().point_count > most_in_sliver;
  return is_raw || files_.size() == 1 || !has_classified_file();
}

void PointStore::open(File& one) const {
  const std::scoped_lock lock(one.mutex);
  if (one.is_filtered) return;
  const bool is_filtered = needs_filter(one.file);
  const glm::dvec2 slack = one.file.las.header().bounds_slack;
  for (const LasPart& part : one.file.las.parts()) {
    Part& added = one.parts.emplace_back();
    added.las = part;
    added.rect =
        one.file.las.is_indexed()
            ? rect_of(one.placement.apply({part.bounds.low - slack, part.bounds.high + slack}))
            : one.rect;
  }
  one.is_filtered = is_filtered;
}

std::vector<PointStore::FilePart> PointStore::parts_in(const LatticeRect& rect) const {
  std::vector<FilePart> parts;
  for (File& one : files_) {
    if (!one.rect.intersects(rect)) continue;
    open(one);
    for (Part& part : one.parts) {
      if (part.rect.intersects(rect)) parts.emplace_back(&one, &part);
    }
  }
  return parts;
}

void PointStore::read_part(const File& one, Part& part) const {
  if (part.spilled) return;
  const PointUses uses = *one.is_filtered ? uses_for_filtering() : uses_;
  PointSorter sorter(uses, origin_, one.rect, part.las.count);
  const LasHeader& header = one.file.las.header();
  const bool has_strays = one.file.bounds != Box2{header.bounds.low, header.bounds.high};
  one.file.las.read(part.las, [&](std::span<LasPoint> points) {
    for (size_t i = 0; has_strays && i < points.size(); ++i)
      points[i].is_withheld =
          points[i].is_withheld || !one.file.bounds.contains(points[i].position);
    one.placement.apply(points);
    for (const LasPoint& point : points) sorter.add(point);
    return true;
  });
  std::array<SpilledPoints, stored_uses> spilled;
  for (size_t use = 0; use < stored_uses; ++use)
    spilled[use] = spill_.write(std::move(sorter.lists[use]));
  part.spilled = std::move(spilled);
}

// Threads that need the same file share the work, since each first takes the parts that are free.
std::vector<PointStore::FilePart> PointStore::read_parts_in(const LatticeRect& rect) const {
  std::vector<FilePart> parts = parts_in(rect);
  std::vector<FilePart> busy;
  for (const auto& [one, part] : parts) {
    const std::unique_lock lock(part->mutex, std::try_to_lock);
    lock ? read_part(*one, *part) : busy.push_back({one, part});
  }
  for (const auto& [one, part] : busy) {
    const std::scoped_lock lock(part->mutex);
    read_part(*one, *part);
  }
  return parts;
}

void PointStore::prepare(const LatticeRect& rect, const ForEach& for_each) const {
  if (!for_each) return;
  const std::vector<FilePart> parts = parts_in(rect);
  const auto read = [&](size_t i) {
    const std::scoped_lock lock(parts[i].second->mutex);
    read_part(*parts[i].first, *parts[i].second);
  };
  for_each(parts.size(), read, reading_memory);
}

void PointStore::visit_for_filter(const LatticeRect& rect,
                                  const std::function<void(BareEarth::Batch)>& visit) const {
  std::vector<glm::dvec3> metres;
  this->visit(PointUse::filtered, rect, [&](std::span<const glm::ivec3> points) {
    metres.resize(points.size());
    std::ranges::transform(points, metres.begin(), [this](auto point) { return metres_of(point); });
    visit(metres);
  });
}

void PointStore::visit(PointUse use, const LatticeRect& rect,
                       const PointSpill::Visitor& visit) const {
  std::vector<glm::dvec3> metres;
  std::vector<uint8_t> is_ground;
  std::vector<glm::ivec3> ground;
  const PointSpill::Visitor visit_ground = [&](std::span<const glm::ivec3> points) {
    metres.resize(points.size());
    is_ground.resize(points.size());
    std::ranges::transform(points, metres.begin(), [this](auto point) { return metres_of(point); });
    bare_earth_.find_ground(metres, is_ground);
    ground.clear();
    for (size_t i = 0; i < points.size(); ++i) {
      if (is_ground[i] != 0) ground.push_back(points[i]);
    }
    visit(ground);
  };
  for (const auto& [one, part] : read_parts_in(rect)) {
    const SpilledPoints& judged = (*part->spilled)[static_cast<size_t>(PointUse::filtered)];
    spill_.read((*part->spilled)[static_cast<size_t>(use)], rect, visit);
    if (use == PointUse::taken) spill_.read(judged, rect, visit_ground);
    if (use == PointUse::cover) spill_.read(judged, rect, visit);
  }
}

double PointStore::count_of_file(size_t i, const LatticeRect& rect) const {
  File& one = files_[i];
  open(one);
  double count = 0;
  for (Part& part : one.parts) {
    const std::scoped_lock lock(part.mutex);
    read_part(one, part);
    for (const SpilledPoints& points : *part.spilled) count += points.count_in(rect);
  }
  return count;
}

bool PointStore::is_filtered_in(const LatticeRect& rect) const {
  return std::ranges::any_of(files_, [&](File& one) {
    if (!one.rect.intersects(rect)) return false;
    open(one);
    return *one.is_filtered;
  });
}

bool PointStore::has_filtered() const {
  return std::ranges::any_of(files_, [](File& one) {
    const std::scoped_lock lock(one.mutex);
    return one.is_filtered.value_or(false);
  });
}

}  // namespace talus
