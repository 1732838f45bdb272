#include "viewer/scene/camera_path.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <glm/common.hpp>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "talus/viewer/viewer.h"

namespace talus {
namespace viewer {
namespace {

constexpr std::string_view padding = " \t\"";

/// Removes the text up to the first of `ends`, and that end, and returns it.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return taken;
}

std::optional<double> parse_coordinate(std::string_view field) {
  std::string text(field.substr(std::min(field.find_first_not_of(" \t\"+"), field.size())));
  text.erase(text.find_last_not_of(padding) + 1);
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

/// Where semicolons or tabs separate the fields, a comma is a decimal mark.
std::optional<CameraPose> parse_pose(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t,;") + 1);
  const char* separators = line.find_first_of(";\t") != std::string_view::npos ? ";\t" : ",";
  std::array<double, 6> values{};
  for (double& value : values) {
    const std::optional<double> parsed = parse_coordinate(take_until(line, separators));
    if (!parsed) return {};
    value = *parsed;
  }
  if (!line.empty()) return {};
  return CameraPose{{values[0], values[1], values[2]}, {values[3], values[4], values[5]}};
}

/// A row with a number in it is a camera, however wrong its other fields.
bool is_heading(std::string_view line) {
  while (!line.empty()) {
    if (parse_coordinate(take_until(line, ",;\t"))) return false;
  }
  return true;
}

/// Whether a header of several columns starts with one that is plainly not the eye's x.
bool names_other_order(std::string_view line) {
  std::string first = lower_case(take_until(line, ",;\t"));
  std::erase(first, '"');
  const bool several = line.find_first_not_of(" ,;\t") != std::string_view::npos;
  return several && (first.starts_with("look") || first.starts_with("lat") ||
                     first.ends_with('y') || first.ends_with('z'));
}

}  // namespace

std::vector<CameraPose> parse_camera_path(std::string_view text, std::string_view name) {
  if (text.find('\0') != std::string_view::npos) {
    fail("{}: the file is UTF-16 or not text. Save it as UTF-8 CSV.", name);
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<CameraPose> path;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_until(text, "\r\n");
    const size_t first = line.find_first_not_of(" \t\",;\x1a");
    if (first == std::string_view::npos || line[first] == '#') continue;
    if (const std::optional<CameraPose> pose = parse_pose(line)) {
      path.push_back(*pose);
    } else if (path.empty() && is_heading(line)) {
      if (names_other_order(line)) {
        fail("{}:{}: the columns must be in the order eye x, y, z, then look x, y, z", name,
             number);
      }
    } else {
      fail("{}:{}: expected six numbers (eye x, y, z, then look x, y, z), found \"{}\"", name,
           number, line.substr(0, 80));
    }
  }
  if (path.empty()) fail("{}: no cameras. Each row is eye x, y, z, then look x, y, z.", name);
  return path;
}

CameraPose pose_along(std::span<const CameraPose> path, double share) {
  const auto last = static_cast<double>(path.size() - 1);
  const double whole = std::floor(share * last);
  const double t = share * last - whole;
  const std::array<double, 4> weights{t * ((2 - t) * t - 1), t * t * (3 * t - 5) + 2,
                                      t * ((4 - 3 * t) * t + 1), t * t * (t - 1)};
  CameraPose pose;
  for (int i = 0; i < 4; ++i) {
    const CameraPose& knot = path[static_cast<size_t>(std::clamp(whole + i - 1, 0.0, last))];
    pose.eye += 0.5 * weights.at(i) * knot.eye;
    pose.look += 0.5 * weights.at(i) * knot.look;
  }
  return pose;
}

}  // namespace viewer

std::vector<CameraPose> read_camera_path(const std::filesystem::path& file) {
  return viewer::parse_camera_path(text_of(read_file(file, 32 << 20)), file.string());
}

}  // namespace talus
