#include "talus/jobs/camera_path.h"

#include <sstream>

#include "core/fail.h"
#include "core/files.h"
#include "inputs/tables/csv_reader.h"

namespace talus {
namespace {

/// Whether a header of several columns starts with one that is plainly not the eye's x.
bool names_other_order(std::span<const std::string> keys) {
  if (keys.size() < 2) return false;
  const std::string& first = keys.front();
  return first.starts_with("look") || first.starts_with("lat") || first.ends_with('y') ||
         first.ends_with('z');
}

}  // namespace

std::vector<CameraPose> parse_camera_path(std::string_view text, const std::string& name) {
  constexpr std::string_view order = "eye x, y, z, then look x, y, z";
  if (text.substr(0, 2).find('\0') != std::string_view::npos)
    fail("{}:1: is not UTF-8, and has no byte-order mark. Save it as UTF-8.", name);
  std::istringstream input{std::string(text)};
  CsvReader rows(input, name, {"eye x", "eye y", "eye z", "look x", "look y", "look z"});
  if (names_other_order(rows.keys())) fail("{}: the columns must be in the order {}", name, order);

  const auto number = [&](size_t column) {
    const std::optional<double> value = rows.number(column);
    if (!value) {
      fail("{}:{}: expected six numbers ({}), but {} is missing", name, rows.line(), order,
           rows.header()[column]);
    }
    return *value;
  };
  std::vector<CameraPose> path;
  while (rows.next()) {
    path.push_back({{number(0), number(1), number(2)}, {number(3), number(4), number(5)}});
  }
  if (path.empty()) fail("{}: no cameras. Each row is {}.", name, order);
  return path;
}

std::vector<CameraPose> read_camera_path(const std::filesystem::path& file) {
  return parse_camera_path(text_of(read_file(file, 32 << 20)), file.string());
}

}  // namespace talus
