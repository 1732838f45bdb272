#include "verify/map_reference.h"

#include <cmath>
#include <memory>

#include "archive/open_store.h"
#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/egm96.h"
#include "runtime/terrain/measured_ground.h"
#include "schedule/parallel.h"
#include "sources/stack/ground_samples.h"
#include "sources/stack/source_list.h"

namespace talus::checks {
namespace {

using OwnHeights = std::function<void(std::span<const glm::dvec2>, std::span<double>)>;

/// For ground that is asked in `crs`, and has heights above `datum`.
auto on_web_map(OwnHeights own, const std::string& name, Frame frame, const std::string& crs,
                const std::string& datum) {
  if (frame == Frame::local && crs.empty())
    fail("{}: has no CRS, so it has no place on a web map. Give it one with --source-crs.", name);
  const std::shared_ptr<const Geoid> sea =
      frame == Frame::globe && datum == ellipsoid_datum ? egm96(name) : nullptr;
  const Reprojection to_own(wgs84_crs, frame == Frame::globe ? "" : crs);
  return [own = std::move(own), sea, to_own](std::span<const glm::dvec2> degrees) {
    std::vector<glm::dvec2> points(degrees.begin(), degrees.end());
    to_own.apply(points);
    std::vector<double> heights(points.size());
    own(points, heights);
    for (size_t i = 0; i < heights.size() && sea; ++i)
      heights[i] -= sea->undulation(LonLat(degrees[i]));
    return heights;
  };
}

class StackHeights {
 public:
  StackHeights(const RecalledGround& given, Frame frame, const RunOptions& run, Summary& reading)
      : stack_(given.files, given.settings, {frame, "", in_parallel(run)}, reading),
        samples_(stack_, repair_meshes(stack_, {}, 1000), {.run = run}) {}

  [[nodiscard]] const SourceStack& stack() const { return stack_; }

  /// Loads the ground under as many points at a time as memory allows.
  void heights(std::span<const glm::dvec2> points, std::span<double> answers) const {
    Box2 box;
    for (const glm::dvec2 point : points) {
      if (stack_.extent().contains(point)) box.add(point);
    }
    std::ranges::fill(answers, NAN);
    if (box.empty()) return;
    if (points.size() > 1 && samples_.coverage(box).pixels > most_loaded_pixels) {
      const size_t half = points.size() / 2;
      heights(points.first(half), answers.first(half));
      heights(points.subspan(half), answers.subspan(half));
      return;
    }
    const LoadedGround ground = samples_.load(box);
    for (size_t i = 0; i < points.size(); ++i) {
      if (!box.contains(points[i])) continue;
      const HeightSample sample = ground.at(points[i]);
      if (sample.measured()) answers[i] = sample.height;
    }
  }

 private:
  SourceStack stack_;
  GroundSamples samples_;
};

bool names_terrain(const std::filesystem::path& path) {
  std::error_code ignored;
  return lower_case(path.extension().string()) == ".talus" ||
         std::filesystem::exists(path / "layer.json", ignored);
}

}  // namespace

MapReference map_reference(const VerifyOptions& options, Frame frame, const RunOptions& run,
                           Summary& summary) {
  const std::string& first = options.sources.front();
  if (options.sources.size() == 1 && names_terrain(first)) {
    const auto ground = std::make_shared<MeasuredGround>(
        open_store(first), run.memory > 0 ? run.memory / 4 : TerrainOptions().cache_bytes);
    const TerrainTable& table = ground->table();
    return {true,
            on_web_map([ground](auto points, auto answers) { ground->heights(points, answers); },
                       first, table.frame, table.crs, table.vertical_datum)};
  }
  // What reading counts and notes was reported when the terrain was made.
  Summary reading;
  const auto ground = std::make_shared<StackHeights>(
      recall_ground({}, options.sources, options.source, reading), frame, run, reading);
  for (const std::string& warning : reading.warnings()) summary.warn(warning);
  const SourceStack& stack = ground->stack();
  return {false,
          on_web_map([ground](auto points, auto answers) { ground->heights(points, answers); },
                     stack.name(), frame, stack.crs(), stack.vertical_datum())};
}

}  // namespace talus::checks
