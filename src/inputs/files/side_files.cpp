#include "inputs/files/side_files.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <ogr_spatialref.h>

#include <filesystem>
#include <vector>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/crs/transformation_pool.h"
#include "inputs/files/recording.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/tables/cell_number.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

/// Names in a CRS are only labels, so bytes that do not decode do no harm.
std::string side_text(const std::string& path) {
  constexpr int64_t largest = 1 << 20;
  record_file(path);
  GByte* data = nullptr;
  vsi_l_offset size = 0;
  if (VSIIngestFile(nullptr, path.c_str(), &data, &size, largest) == 0)
    fail("{}: cannot be read, or is larger than {}.", path, size_in_words(largest));
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  VSIFree(data);
  std::string storage;
  return shown_text(without_outer_space(decoded(bytes, "", storage)));
}

std::optional<std::string> file_beside(const std::string& path,
                                       const std::vector<std::string>& extensions) {
  // A signed address leads to its one file, whatever is put after it.
  if (path.starts_with("/vsi") && path.find('?') != std::string::npos) return std::nullopt;
  const std::string stem = unpacked_path(path).replace_extension().string() + '.';
  for (const std::string& extension : extensions) {
    for (const std::string& side : {stem + extension, stem + CPLString(extension).toupper()}) {
      // An absent one counts too, so that an update notices when it comes.
      if (!side.starts_with("/vsi")) record_file(side);
      if (VSIStatBufL status{}; VSIStatL(side.c_str(), &status) == 0) return side;
    }
  }
  return std::nullopt;
}

std::optional<PrjFile> parse_prj(const std::string& text) {
  CPLStringList lines(CSLTokenizeString2(text.c_str(), "\r\n", 0));
  OGRSpatialReference crs;
  if (text.empty() ||
      (crs.importFromESRI(lines.List()) != OGRERR_NONE &&
       crs.SetFromUserInput(text.c_str(),
                            OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) !=
           OGRERR_NONE)) {
    return std::nullopt;
  }
  const CPLStringList words(CSLTokenizeString2(text.c_str(), " \t\r\n", 0));
  const int units = words.FindString("Units");
  const bool is_in_seconds = crs.IsGeographic() != 0 && units >= 0 && units + 1 < words.size() &&
                             EQUAL(words[units + 1], "DS");
  return PrjFile{wkt_of(crs), is_in_seconds ? 3600.0 : 1.0};
}

}  // namespace

std::filesystem::path unpacked_path(std::string_view path) {
  constexpr std::string_view gzip = "/vsigzip/";
  if (!path.starts_with(gzip)) return path;
  return std::filesystem::path(path.substr(gzip.size())).replace_extension();
}

std::optional<std::string> crs_in_file(const std::string& path) {
  const GdalSession quiet;
  const std::optional<PrjFile> prj = parse_prj(side_text(path));
  return prj ? std::optional(prj->crs) : std::nullopt;
}

std::optional<PrjFile> prj_beside(const std::string& path, Summary& summary) {
  const GdalSession quiet;
  const std::optional<std::string> side = file_beside(path, {"prj"});
  if (!side) return std::nullopt;
  std::optional<PrjFile> prj = parse_prj(side_text(*side));
  if (!prj) summary.warn(*side + ": holds no CRS that talus can read, and was left out.");
  return prj;
}

std::optional<std::array<double, 6>> geo_transform_of(GDALDatasetH raster,
                                                      const std::string& path) {
  const GdalSession quiet;
  constexpr std::array<double, 6> nowhere{0, 1, 0, 0, 0, 1};
  if (auto stored = nowhere;
      GDALGetGeoTransform(raster, stored.data()) == CE_None && stored != nowhere)
    return stored;
  const std::string own = lower_case(CPLGetExtension(path.c_str()));
  if (own.empty()) return std::nullopt;
  const std::optional<std::string> side =
      file_beside(path, {{own.front(), own.back(), 'w'}, own + 'w', "wld"});
  if (!side) return std::nullopt;
  const CPLStringList words(CSLTokenizeString2(side_text(*side).c_str(), " \t\r\n", 0));
  std::array<double, 6> n{};
  for (int i = 0; i < 6; ++i) {
    const std::string_view word = i < words.size() ? words[i] : "";
    const std::optional<double> number =
        cell_number(word, word.find('.') == std::string_view::npos ? ',' : '.');
    if (!number)
      fail("{}: a world file has six numbers, one on each line. Mend or remove it.", *side);
    n[i] = *number;
  }
  // It gives the first pixel's centre, and a geotransform its corner.
  return std::array{n[4] - (n[0] + n[2]) / 2, n[0], n[2], n[5] - (n[1] + n[3]) / 2, n[1], n[3]};
}

}  // namespace talus
