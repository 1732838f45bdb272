#include "sources/cloud/point_classes.h"

#include <algorithm>
#include <string_view>

#include "core/fail.h"
#include "core/nearest_name.h"
#include "core/text.h"
#include "sources/mesh/mesh_input.h"

namespace talus {
namespace {

constexpr auto class_names = std::to_array<std::pair<std::string_view, uint8_t>>({
    {"never-classified", las_class::never_classified},
    {"unclassified", las_class::unclassified},
    {"ground", las_class::ground},
    {"ground", las_class::key_point},
    {"ground", las_class::road_surface},
    {"low-vegetation", 3},
    {"medium-vegetation", 4},
    {"high-vegetation", 5},
    {"building", 6},
    {"water", las_class::water},
    {"rail", 10},
    {"bridge", 17},
    {"seabed", 40},
});

std::vector<uint8_t> classes_named(const std::string& text) {
  if (const std::optional<int64_t> number = integer_in(text)) {
    if (*number < 0 || *number > 255)
      fail("--classes: a LAS class is from 0 to 255, not {}.", text);
    const auto classification = static_cast<uint8_t>(*number);
    if (is_noise(classification))
      fail("--classes: class {} is noise, which is never ground.", text);
    return {classification};
  }
  std::vector<uint8_t> classes;
  std::vector<std::string> names;
  for (const auto& [name, classification] : class_names) {
    if (name == lower_case(text)) classes.push_back(classification);
    names.emplace_back(name);
  }
  if (classes.empty()) {
    fail("--classes: no class is called \"{}\". Give its number, or did you mean {}?", text,
         nearest_name(text, names));
  }
  return classes;
}

PointUses all_but_noise(PointUse use) {
  PointUses uses{};
  uses.fill(use);
  uses[las_class::low_noise] = uses[las_class::high_noise] = PointUse::none;
  return uses;
}

/// Runs of points that are cheap to reach: they start where LAZ's chunks usually do.
std::vector<LasPart> sample_runs(const LasFile& file) {
  constexpr uint64_t chunk = 50'000;
  constexpr uint64_t runs = 12;
  constexpr uint64_t run_length = 5000;
  std::vector<LasPart> parts = file.parts();
  const uint64_t total = file.header().point_count;
  if (total <= runs * run_length) return parts;
  if (file.is_indexed()) {
    // The widest nodes hold an even sample of the whole.
    std::ranges::stable_sort(parts, std::greater(), [](const LasPart& part) {
      return part.bounds.size().x + part.bounds.size().y;
    });
    uint64_t count = 0;
    std::erase_if(parts, [&](const LasPart& part) {
      return std::exchange(count, count + part.count) >= runs * run_length;
    });
    return parts;
  }
  const uint64_t chunks = (total + chunk - 1) / chunk;
  const uint64_t used = std::min(runs, chunks);
  std::vector<LasPart> sample;
  for (uint64_t run = 0; run < used; ++run) {
    const uint64_t first = run * (chunks - 1) / (used - 1) * chunk;
    sample.push_back(
        {parts.front().bounds, first, std::min(runs * run_length / used, total - first)});
  }
  return sample;
}

}  // namespace

std::string_view name_of_class(uint8_t classification) {
  if (is_noise(classification)) return "noise";
  for (const auto& [name, number] : class_names) {
    if (number == classification) return name;
  }
  return {};
}

PointUses uses_for(const CloudOptions& options) {
  const bool is_top = options.surface == CloudSurface::top;
  if (is_top && !options.classes) return all_but_noise(PointUse::taken);
  PointUses uses = all_but_noise(PointUse::cover);
  const std::vector<std::string> names =
      options.classes.value_or(std::vector<std::string>{"ground", "water"});
  if (names.empty()) fail("--classes names no class.");
  for (const std::string& name : names) {
    for (const uint8_t classification : classes_named(name)) {
      uses[classification] =
          classification == las_class::water && !is_top ? PointUse::water : PointUse::taken;
    }
  }
  return uses;
}

PointUses uses_for_filtering() {
  PointUses uses = all_but_noise(PointUse::filtered);
  uses[las_class::water] = PointUse::water;
  return uses;
}

Classified how_classified(const LasFile& file) {
  // Even under a rain forest, more of the points than that reach the ground.
  constexpr uint64_t most_for_each_ground_point = 500;
  const PointUses uses = uses_for({});
  const std::vector<LasPart> runs = sample_runs(file);
  uint64_t sampled = 0;
  for (const LasPart& run : runs) sampled += run.count;
  uint64_t ground = 0;
  uint64_t other_classes = 0;
  const auto has_ground = [&] { return ground * most_for_each_ground_point > sampled; };
  for (const LasPart& run : runs) {
    file.read(run, [&](std::span<LasPoint> points) {
      for (const LasPoint& point : points) {
        const uint8_t own = point.classification;
        if (point.is_withheld || own <= las_class::unclassified || own == las_class::overlap ||
            is_noise(own))
          continue;
        ++(uses[own] == PointUse::taken ? ground : other_classes);
      }
      return !has_ground();
    });
    if (has_ground()) return Classified::with_ground;
  }
  return 10 * other_classes > sampled ? Classified::without_ground : Classified::hardly;
}

}  // namespace talus
