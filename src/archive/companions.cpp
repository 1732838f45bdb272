#include "archive/companions.h"

#include <algorithm>
#include <array>

#include "core/files.h"

namespace talus {

namespace fs = std::filesystem;

std::vector<std::string> companions_of(const OutputPlace& place) {
  if (place.is_folder()) return {};
  const std::string& main = place.main_file;
  // SQLite's saved edits; GDAL's overviews, mask and notes; and a shapefile's spatial indexes.
  std::vector<std::string> names{main + "-wal", main + "-journal", main + ".ovr", main + ".msk",
                                 main + ".aux.xml"};
  if (fs::path(main).extension() == ".shp") {
    for (const char* extension : {".qix", ".sbn", ".sbx"})
      names.push_back(fs::path(main).replace_extension(extension).string());
  }
  std::erase_if(names, [&place](const std::string& name) {
    std::error_code absent;
    return fs::file_size(place.folder / name, absent) == 0 || absent;
  });
  return names;
}

bool holds_only_statistics(const fs::path& file) {
  constexpr std::array<std::string_view, 10> openings{
      "</",    "<PAMDataset>",  "<PAMRasterBand ",     "<Metadata>",    "<MDI key=\"STATISTICS_",
      "<Hist", "<BucketCount>", "<IncludeOutOfRange>", "<Approximate>", "<?xml"};
  if (!file.string().ends_with(".aux.xml")) return false;
  const Bytes bytes = read_file(file);
  const std::string_view text = text_of(bytes);
  for (size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<', at + 1)) {
    const auto is_here = [&](std::string_view opening) {
      return text.substr(at).starts_with(opening);
    };
    if (std::ranges::none_of(openings, is_here)) return false;
  }
  return text.starts_with('<');
}

}  // namespace talus
