#include "inputs/files/file_signatures.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/text.h"

namespace talus {
namespace {

using namespace std::string_view_literals;

constexpr FileSignature unread_kind(std::string_view what, std::string_view bytes,
                                    std::string_view advice, size_t offset = 0) {
  return {.what = what, .bytes = bytes, .offset = offset, .advice = advice};
}

constexpr FileSignature read_kind(std::string_view what, std::string_view bytes,
                                  FileSignature::Use use, std::string_view driver,
                                  std::string_view ending = "") {
  return {.what = what, .bytes = bytes, .use = use, .driver = driver, .ending = ending};
}

constexpr std::string_view convert_to_las = "Convert it to LAS or LAZ, with PDAL or CloudCompare";
constexpr std::string_view unpack_it = "Unpack it, and name the files in it";
constexpr std::string_view convert_to_geotiff =
    "Convert it to a GeoTIFF, in a program that can read it";
constexpr auto holds_raster = FileSignature::Use::raster;
constexpr auto holds_vectors = FileSignature::Use::vectors;
constexpr auto holds_either = FileSignature::Use::either;

constexpr std::array file_signatures{
    unread_kind("a LAS or LAZ point cloud", "LASF",
                "talus reads one as ground, if its name ends in .las or .laz"),
    unread_kind("an E57 point cloud", "ASTM-E57", convert_to_las),
    unread_kind("a PCD point cloud", "# .PCD", convert_to_las),
    unread_kind("a PMTiles archive", "PMTiles",
                "Name the data that it was made from, or unpack its tiles into a folder"),
    unread_kind("a 7z archive", "7z\xbc\xaf\x27\x1c", unpack_it),
    unread_kind("a RAR archive", "Rar!\x1a\x07", unpack_it),
    FileSignature{.what = "a tar archive",
                  .bytes = "ustar",
                  .offset = 257,
                  .use = holds_either,
                  .ending = ".tar"},
    unread_kind("compressed with bzip2", "1AY&SY", unpack_it, 4),
    unread_kind("compressed with xz", "\xfd\x37zXZ", unpack_it),
    unread_kind("compressed with Zstandard", "\x28\xb5\x2f\xfd", unpack_it),
    unread_kind("a Git LFS pointer, not the file itself", "version https://git-lfs",
                "Fetch the file with `git lfs pull`"),
    unread_kind("a PDF document", "%PDF-", "Name the data that it describes"),
    unread_kind("an Excel workbook or another Office document", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
                "Save its table as CSV"),
    unread_kind("an Excel workbook or another Office document", "[Content_Types].xml",
                "Save its table as CSV", 30),
    unread_kind("an OpenDocument workbook or text", "mimetypeapplication/vnd.oasis",
                "Save its table as CSV", 30),
    unread_kind("a Windows shortcut", "L\0\0\0\x01\x14\x02\0"sv, "Name the file that it leads to"),
    unread_kind("a Blender file", "BLENDER", "Export it as glTF"),
    unread_kind("a MrSID image", "msid", convert_to_geotiff),
    read_kind("a TIFF", "II*\0"sv, holds_raster, "GTiff"),
    read_kind("a TIFF", "MM\0*"sv, holds_raster, "GTiff"),
    read_kind("a TIFF", "II+\0"sv, holds_raster, "GTiff"),
    read_kind("a TIFF", "MM\0+"sv, holds_raster, "GTiff"),
    read_kind("a PNG image", "\x89PNG", holds_raster, "PNG"),
    read_kind("a JPEG image", "\xff\xd8\xff", holds_raster, "JPEG"),
    read_kind("a JPEG 2000 image", "\0\0\0\x0cjP  "sv, holds_raster, "JP2OpenJPEG"),
    read_kind("an Erdas Imagine raster", "EHFA_HEADER_TAG", holds_raster, "HFA"),
    read_kind("a netCDF file", "CDF\x01", holds_either, "netCDF"),
    read_kind("a netCDF file", "CDF\x02", holds_either, "netCDF"),
    read_kind("an HDF5 or netCDF file", "\x89HDF", holds_either, "HDF5"),
    read_kind("an HDF4 file", "\x0e\x03\x13\x01", holds_raster, "HDF4"),
    read_kind("a shapefile", "\0\0\x27\x0a"sv, holds_vectors, "ESRI Shapefile"),
    read_kind("a FlatGeobuf file", "fgb\x03", holds_vectors, "FlatGeobuf", ".fgb"),
    read_kind("a Parquet file", "PAR1", holds_vectors, "Parquet", ".parquet"),
    read_kind("an Arrow file", "ARROW1", holds_vectors, "Arrow", ".arrow"),
    read_kind("a GeoPackage or another SQLite file", "SQLite format 3", holds_either, "GPKG",
              ".gpkg"),
    read_kind("a zip file", "PK\x03\x04", holds_either, "", ".zip"),
    read_kind("a gzip file", "\x1f\x8b", holds_either, "", ".gz"),
};

}  // namespace

const FileSignature* signature_of(std::string_view head) {
  const auto* found = std::ranges::find_if(file_signatures, [&](const FileSignature& signature) {
    return head.substr(std::min(signature.offset, head.size())).starts_with(signature.bytes);
  });
  return found == file_signatures.end() ? nullptr : found;
}

std::string_view from_first_word(std::string_view head) {
  if (head.starts_with("\xef\xbb\xbf")) head.remove_prefix(3);
  return head.substr(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
}

bool is_web_page(std::string_view head) {
  const std::string start = lower_case(from_first_word(head).substr(0, 512));
  const size_t tag = std::min(start.find("<!doctype html"), start.find("<html"));
  // A KML file may hold HTML in its descriptions.
  return start.starts_with('<') && tag != std::string::npos && start.find("<kml") > tag;
}

}  // namespace talus
