#include "sources/survey/missing_heights.h"

#include <algorithm>
#include <array>

#include "sources/survey/survey_names.h"

namespace talus {
namespace {

bool is_height_marker(double height) {
  constexpr std::array markers{999.0,    999.9,   999.99,  999.999, 9999.0,   9999.9,   9999.99,
                               9999.999, 32767.0, 32768.0, 99999.0, 99999.99, 999999.0, 9999999.0};
  return std::ranges::count(markers, std::abs(height)) > 0 && (height < 0 || height >= 9999);
}

/// The heights that cannot stand for none.
class SureHeights {
 public:
  explicit SureHeights(std::span<const SurveyFile> files) {
    for (const SurveyFile& file : files) {
      for (const SurveyLayer& layer : file.layers) {
        for_each_position(layer, [this](const glm::dvec3& p) {
          if (is_sure(p.z) && (values_.empty() || values_.back() != p.z)) values_.push_back(p.z);
        });
      }
    }
    std::ranges::sort(values_);
    values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
    // The outermost may be blunders, and must not make every height seem near.
    const size_t margin = values_.size() / 20;
    for (size_t i = margin + 1; i + margin < values_.size(); ++i)
      widest_step_ = std::max(widest_step_, values_[i] - values_[i - 1]);
  }

  [[nodiscard]] static bool is_sure(double height) {
    return std::abs(height) > 0 && !is_height_marker(height);
  }
  [[nodiscard]] size_t count() const { return values_.size(); }

  /// Whether `height` lies among them, or at most so many of their steps beyond.
  [[nodiscard]] bool reach(double height, double steps) const {
    constexpr double least_reach = 1;
    const double margin = std::max(steps * widest_step_, least_reach);
    return !values_.empty() && height >= values_.front() - margin &&
           height <= values_.back() + margin;
  }

 private:
  std::vector<double> values_;
  double widest_step_ = 0;
};

/// Heights that were sampled at random thin out towards their ends; those of contours do not.
constexpr double steps_to_a_point = 8;
constexpr double steps_to_a_contour = 1.5;

bool lies_at_zero(const DrawnLine& line) {
  return std::ranges::all_of(line.points, [](const glm::dvec3& point) { return point.z == 0; });
}

bool is_frame(const DrawnLine& line) { return line.is_closed && line.points.size() == 4; }

void clear_zeros(SurveyLayer& layer, const std::string& file_name, const SureHeights& sure) {
  int64_t zeros = 0;
  int64_t others = 0;
  for_each_position(layer, [&](const glm::dvec3& position) {
    zeros += int{position.z == 0};
    others += int{SureHeights::is_sure(position.z)};
  });
  if (zeros == 0) return;
  const bool is_named =
      names_ground_lines(layer.name) || (others == 0 && names_ground_lines(file_name));
  const bool is_flat = layer.zero_may_be_flat && others == 0 && !is_named;
  // A zero that was written on purpose counts unless it is the exception, and so does one beside
  // too few other heights to judge by.
  const bool is_trusted = (!layer.zero_may_be_flat && 4 * zeros > others) ||
                          (!is_flat && sure.count() > 0 && sure.count() < 3);
  const bool keeps_points = is_trusted || (!is_flat && sure.reach(0, steps_to_a_point));
  const bool keeps_lines = is_trusted || (!is_flat && sure.reach(0, steps_to_a_contour));
  const bool has_raised_frames = std::ranges::any_of(
      layer.lines, [](const DrawnLine& line) { return is_frame(line) && !lies_at_zero(line); });
  const auto clear = [](std::vector<glm::dvec3>& points) {
    for (glm::dvec3& point : points) point.z = point.z == 0 ? no_height : point.z;
  };
  if (!keeps_points) clear(layer.points);
  for (DrawnLine& line : layer.lines) {
    // Formats that name a boundary write zeros for one that is only drawn in plan.
    const bool is_outline = is_outline_role(line.role);
    const bool is_drawn_round =
        is_outline || (is_frame(line) && layer.zero_may_be_flat && !has_raised_frames && !is_named);
    const bool is_kept = lies_at_zero(line) ? keeps_lines && !is_drawn_round : keeps_points;
    if (!is_kept) clear(line.points);
  }
}

}  // namespace

void clear_missing_heights(std::span<SurveyFile> files) {
  const SureHeights sure(files);
  for (SurveyFile& file : files) {
    for (SurveyLayer& layer : file.layers) {
      for_each_position(layer, [&sure](glm::dvec3& position) {
        if (is_height_marker(position.z) && !sure.reach(position.z, steps_to_a_point))
          position.z = no_height;
      });
      clear_zeros(layer, bare_file_name(file.source.path), sure);
    }
  }
}

}  // namespace talus
