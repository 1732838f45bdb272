#include "world/drape/drape_features.h"

#include <algorithm>

#include "core/fail.h"
#include "core/item_progress.h"
#include "core/option_table.h"
#include "inputs/crs/crs.h"
#include "runtime/terrain/describe_heights.h"
#include "schedule/parallel.h"
#include "vectors/store/packed_features.h"
#include "vectors/store/record_sorter.h"
#include "vectors/vector_source.h"
#include "world/drape/feature_draper.h"

namespace talus {
namespace {

/// A batch of features is shared among the threads, and its results are in memory together.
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

/// Drapes features in the order of their places, so that each piece of ground is read about once
/// whatever the source's order, and then gives them back in that order.
class DrapeQueue {
 public:
  DrapeQueue(const Terrain& terrain, const DrapeOptions& options, const SpanGrades& grades,
             const DrapeReceiver& receiver, const RunOptions& run)
      : terrain_(terrain),
        options_(options),
        grades_(grades),
        receiver_(receiver),
        run_(run),
        by_place_(scratch_for(run, receiver.scratch_folder)),
        by_number_(scratch_for(run, receiver.scratch_folder)) {}

  [[nodiscard]] uint64_t size() const { return size_; }

  void add(const Feature& feature) {
    by_place_.add(place_key(feature.bounds().centre()), bytes_of_value(size_),
                  pack_feature(feature));
    ++size_;
  }

  /// Drapes the shard's features, and returns how many of them have no ground.
  int64_t drape(Summary& summary) {
    const Shard shard = options_.shard;
    const uint64_t first = size_ * (shard.index - 1) / shard.count;
    const uint64_t end = size_ * shard.index / shard.count;
    Progress progress(run_, "draping", static_cast<double>(end - first));
    by_place_.drain([&](SortKey /*place*/, ByteView record) {
      const auto number = take_value<uint64_t>(record);
      if (number < first || number >= end) return;
      batch_.emplace_back(number, unpack_feature(record));
      if (batch_.size() == drape_batch) drape_batch_now(progress, summary);
    });
    drape_batch_now(progress, summary);
    return static_cast<int64_t>(end - first - draped_);
  }

  void deliver() {
    ItemProgress progress(run_, "ordering features", draped_);
    by_number_.drain([&](SortKey /*number*/, ByteView record) {
      receiver_.take(unpack_draped_feature(record));
      progress.advance();
    });
  }

 private:
  void drape_batch_now(Progress& progress, Summary& summary) {
    if (batch_.empty()) return;
    std::vector<DrapeResult> results(batch_.size());
    parallel_for(batch_.size(), run_, [&](size_t i) {
      results[i] = drape_feature(batch_[i].second, terrain_, options_, grades_);
    });
    for (size_t i = 0; i < results.size(); ++i) {
      const DrapedFeature& feature = results[i].feature;
      if (is_off_the_ground(feature)) continue;
      count_draped(results[i], summary);
      if (receiver_.see_draped) receiver_.see_draped(feature);
      by_number_.add({batch_[i].first}, pack_draped_feature(feature));
      ++draped_;
    }
    progress.advance(static_cast<double>(batch_.size()));
    batch_.clear();
  }

  const Terrain& terrain_;
  const DrapeOptions& options_;
  const SpanGrades& grades_;
  const DrapeReceiver& receiver_;
  const RunOptions& run_;
  RecordSorter by_place_;
  RecordSorter by_number_;
  /// Each with its number.
  std::vector<std::pair<uint64_t, Feature>> batch_;
  uint64_t size_ = 0;
  uint64_t draped_ = 0;
};

}  // namespace

Summary drape_features(const Terrain& terrain, const std::string& vector,
                       const DrapeOptions& options,
                       const std::function<void(DrapedFeature&&)>& take, const RunOptions& run) {
  return drape_features_into(terrain, vector, options, {.take = take}, run);
}

Summary drape_features_into(const Terrain& terrain, const std::string& vector,
                            const DrapeOptions& options, const DrapeReceiver& receiver,
                            const RunOptions& run) {
  check_drape_options(options);
  VectorSource source(vector, vector_options_for(terrain.table(), options, run));
  Summary summary;
  summary.set("features", 0);

  SpanGrades grades(terrain);
  if (options.span) {
    Summary counted_later;
    const auto mark = [&](Feature& feature) {
      place_feature(feature, terrain.placement());
      grades.mark_ends(feature);
    };
    source.read(mark, counted_later, run);
  }
  DrapeQueue queue(terrain, options, grades, receiver, run);
  const auto add = [&](Feature& feature) {
    place_feature(feature, terrain.placement());
    if (options.span) grades.add(feature);
    if (receiver.see_source) receiver.see_source(feature);
    queue.add(feature);
  };
  source.read(add, summary, run);
  if (options.span) grades.settle();
  int64_t missed = queue.drape(summary);
  queue.deliver();

  if (const auto read = static_cast<int64_t>(queue.size()); read > 0 && options.shard.index == 1)
    missed += count_features_beyond(vector, options, read, summary, run);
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
  if (receiver.converts_heights) {
    for (const std::string& warning : terrain.warnings()) summary.warn(warning);
  } else {
    describe_heights(terrain, summary);
  }
  return summary;
}

}  // namespace talus
