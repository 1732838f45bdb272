#include "classify/ground_flags.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "classify/tiled_points.h"
#include "core/progress.h"
#include "schedule/parallel.h"
#include "sources/cloud/cloud_placement.h"

namespace talus {
namespace {

constexpr uint64_t sorting_memory = 48 << 20;
constexpr uint64_t filtering_memory = 40 << 20;
static_assert(LasFile::most_points_in_part <= TiledPoints::Part::most_points);

/// Stores the points that could be ground. One whose pulse went on to a later return is not.
void sort_into_tiles(std::span<const CloudFile> files, std::span<const uint64_t> starts,
                     TiledPoints& tiled, const RunOptions& run, Summary& summary) {
  const std::string crs = metric_crs_of(files);
  std::vector<CloudPlacement> placements;
  std::vector<std::pair<size_t, LasPart>> parts;
  for (size_t i = 0; i < files.size(); ++i) {
    const CloudFile& file = files[i];
    placements.emplace_back(file.las, file.bounds, file.crs, crs, file.options, summary);
    for (const LasPart& part : file.las.parts()) parts.emplace_back(i, part);
  }

  Progress progress(run, "reading", static_cast<double>(starts.back()));
  const auto sort_part = [&](size_t i) {
    const size_t file = parts[i].first;
    // A file's bounds leave out its strays, which are a kilometre or more from the rest.
    const Box2 body = placements[file].apply(files[file].bounds).grown(BareEarth::reach);
    uint64_t number = starts[file] + parts[i].second.first;
    TiledPoints::Part part(number);
    files[file].las.read(parts[i].second, [&](std::span<LasPoint> points) {
      placements[file].apply(points);
      for (const LasPoint& point : points) {
        if (!point.is_withheld && point.is_last_return && body.contains(point.position))
          part.add(point.position, number);
        ++number;
      }
      progress.advance(static_cast<double>(points.size()));
      return true;
    });
    tiled.add(std::move(part));
  };
  parallel_for(parts.size(), run, sort_part, sorting_memory);
}

void flag_ground(const TiledPoints& tiled, std::span<uint64_t> bits, const RunOptions& run) {
  const BareEarth filter([&](const Box2& box, const auto& visit) {
    check_cancelled(run);
    tiled.visit(box, visit);
  });
  const std::vector<TiledPoints::Tile> tiles = tiled.tiles();
  // A drone's cloud may be one tile, which the threads then share.
  const size_t shares = std::max<size_t>(worker_count(run) / std::max<size_t>(tiles.size(), 1), 1);
  Progress progress(run, "filtering", static_cast<double>(tiled.size()));
  std::mutex mutex;
  const auto judge_share = [&](size_t i) {
    std::vector<uint8_t> is_ground;
    const auto judge = [&](BareEarth::Batch points, std::span<const uint64_t> numbers) {
      is_ground.resize(points.size());
      filter.find_ground(points, is_ground);
      const std::scoped_lock lock(mutex);
      for (size_t k = 0; k < numbers.size(); ++k)
        bits[numbers[k] / 64] |= uint64_t{is_ground[k]} << numbers[k] % 64;
      progress.advance(static_cast<double>(points.size()));
    };
    tiled.visit_share(tiles[i / shares], i % shares, shares, judge);
  };
  parallel_for(tiles.size() * shares, run, judge_share, filtering_memory);
}

}  // namespace

GroundFlags::GroundFlags(std::span<const CloudFile> files, const RunOptions& run,
                         Summary& summary) {
  for (const CloudFile& file : files)
    starts_.push_back(starts_.back() + file.las.header().point_count);
  TiledPoints tiled;
  sort_into_tiles(files, starts_, tiled, run, summary);
  // Not sooner, since only the reading shows that the headers' counts are true.
  bits_.resize(starts_.back() / 64 + 1);
  flag_ground(tiled, bits_, run);
}

uint64_t GroundFlags::ground_count() const {
  uint64_t count = 0;
  for (const uint64_t word : bits_) count += std::popcount(word);
  return count;
}

}  // namespace talus
