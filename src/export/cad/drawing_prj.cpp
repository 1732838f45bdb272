#include "export/cad/drawing_prj.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "core/files.h"

namespace talus {
namespace {

/// The name of a file beside `output` that has its stem and this extension, in either case.
std::optional<std::string> file_of_stem(const std::filesystem::path& output,
                                        const std::string& extension) {
  std::string capitals = extension;
  for (char& letter : capitals) letter = static_cast<char>(std::toupper(letter));
  for (const std::string& ending : {extension, capitals}) {
    std::string name = output.stem().string() + ending;
    std::error_code absent;
    if (name != output.filename() && std::filesystem::exists(output.parent_path() / name, absent))
      return name;
  }
  return std::nullopt;
}

/// A file that takes its CRS from the same .prj file.
std::optional<std::string> other_user_of_prj(const std::filesystem::path& output) {
  for (const char* extension : {".shp", ".csv", ".xyz", ".asc", ".dwg", ".hdr", ".bil", ".bip",
                                ".bsq", ".flt", ".sdat", ".grd", ".bt"}) {
    if (std::optional<std::string> name = file_of_stem(output, extension)) return name;
  }
  return std::nullopt;
}

}  // namespace

void write_drawing_prj(const StagedFile& staged, const std::filesystem::path& output,
                       const std::string& text, LonePrj lone, Summary& summary) {
  const std::string prj = output.stem().string() + ".prj";
  const bool is_ours = staged.owned().holds(prj);
  std::optional<std::string> obstacle = other_user_of_prj(output);
  if (!obstacle && !is_ours && lone == LonePrj::kept) obstacle = file_of_stem(output, ".prj");
  if (!obstacle) return write_file(staged.side_file(prj), bytes_of(text));
  if (is_ours) {
    // Publishing would remove it, but the other data may have come with the very same bytes.
    const Bytes kept = read_file(output.parent_path() / prj);
    write_file(staged.side_file(prj), kept);
    if (text_of(kept) == text) return;
  }
  summary.note(fmt::format(
      "the CRS was not written to {}, since {} is there; another name for the drawing gets one",
      prj, *obstacle));
}

}  // namespace talus
