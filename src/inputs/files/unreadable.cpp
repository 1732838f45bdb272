#include "inputs/files/unreadable.h"

#include <cpl_conv.h>
#include <cpl_vsi.h>
#include <gdal.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/file_signatures.h"
#include "inputs/files/input_state.h"
#include "inputs/files/web_request.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/remote_files.h"

namespace talus {
namespace {

constexpr size_t head_size = 4096;

/// Formats that only their ending gives away.
struct NamedFormat {
  std::string_view ending;
  std::string_view explanation;
};

constexpr std::string_view project_file =
    "it seems to be a GIS project or style, which only refers to its data. Name the data's own "
    "files";
constexpr std::string_view display_tiles =
    "it seems to be part of a set of tiles that was made for display. Name the data that it was "
    "made from";
constexpr std::array<NamedFormat, 9> named_formats{{
    {"ecw",
     "it seems to be an ECW image, for which this GDAL has no driver. Convert it to a GeoTIFF"},
    {"xlsx", "it seems to be an Excel workbook. Save its table as CSV"},
    {"qgz", project_file},
    {"qgs", project_file},
    {"qml", project_file},
    {"lyrx", project_file},
    {"aprx", project_file},
    {"zlas", "it seems to be a zLAS point cloud. Convert it to LAS, with ArcGIS or Esri's EzLAS"},
    {"terrain", display_tiles},
}};

constexpr std::string_view companion_file =
    "it seems to be a side file, which only goes with another. Name that one, or their folder";
/// The ends of paths that explain a file once no driver has taken it.
constexpr auto unclaimed_formats = std::to_array<NamedFormat>({
    {".aux.xml", companion_file},
    {".cpg", companion_file},
    {".jgw", companion_file},
    {".mtl", companion_file},
    {".pgw", companion_file},
    {".prj", companion_file},
    {".tfw", companion_file},
    {".b3dm", display_tiles},
    {".pnts", display_tiles},
    {".vctr", display_tiles},
    {"/layer.json", display_tiles},
    {"/tileset.json", display_tiles},
});

/// What a file was to be read as.
struct WantedData {
  bool is_raster;
  /// What to convert it to.
  std::string_view formats;
};

constexpr WantedData wanted_raster{true, "a GeoTIFF"};
constexpr WantedData wanted_vectors{false,
                                    "a GeoPackage or GeoJSON, or to a table that ends in .csv"};
constexpr WantedData wanted_surfaces{false, "a GeoTIFF, or to a mesh such as OBJ"};

constexpr std::string_view web_page_explanation =
    "it is a web page, perhaps one that asks for a login or reports an error. Download the file "
    "again, and check that the link leads to the file itself";

/// What GDAL's messages give away.
struct KnownCause {
  std::string_view words;
  std::string_view advice;
};

constexpr std::string_view damaged = "It is damaged or cut short";
constexpr std::array<KnownCause, 14> known_causes{{
    {"missing codec", "This GDAL lacks its compression, so save it again with DEFLATE"},
    {"support is not configured", "This GDAL lacks its compression, so save it again with DEFLATE"},
    {".shx", "A shapefile needs its .shx and .dbf files beside it"},
    {"no such file or directory", "A file that it refers to is missing"},
    {"permission denied", "A file that it refers to may not be read"},
    {"too many open files", "Raise the limit on open files"},
    {"cannot allocate", "There is too little memory for it"},
    {"file short", damaged},
    {"unterminated", damaged},
    {"end of file", damaged},
    {"end of input", damaged},
    {"no element found", damaged},
    {"unclosed token", damaged},
    {"decompression failed", damaged},
}};

/// The file's first bytes. Sets `error` to the system's number if it cannot be opened.
std::string head_of_file(const std::string& path, int& error) {
  errno = 0;
  VSILFILE* file = VSIFOpenL(path.c_str(), "rb");
  error = file != nullptr ? 0 : (errno != 0 ? errno : ENOENT);
  if (file == nullptr) return "";
  std::string head(head_size, '\0');
  head.resize(VSIFReadL(head.data(), 1, head.size(), file));
  VSIFCloseL(file);
  return head;
}

/// Why a server did not give the file. Empty if it did.
std::string server_fault_of(const std::string& path, int open_error) {
  constexpr std::string_view prefix = "/vsicurl/";
  const std::string outermost = outermost_file(path);
  if (std::string fault = remote_fault(outermost); !fault.empty()) return fault;
  if (open_error == 0 || !outermost.starts_with(prefix)) return "";
  return probe_server(outermost.substr(prefix.size())).fault;
}

bool seems_text(std::string_view head) {
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) return true;
  return std::ranges::none_of(head, [](uint8_t byte) { return byte < '\t'; });
}

bool opens_as(const std::string& path, unsigned kind) {
  GDALDatasetH dataset = GDALOpenEx(path.c_str(), kind, nullptr, nullptr, nullptr);
  if (dataset == nullptr) return false;
  const bool has_data = kind == GDAL_OF_RASTER ? GDALGetRasterCount(dataset) > 0
                                               : GDALDatasetGetLayerCount(dataset) > 0;
  GDALClose(dataset);
  return has_data;
}

/// What the file is, if it is a sound file of a kind that cannot serve. Else empty.
std::string other_kind_of(const std::string& path, std::string_view head, bool wants_raster) {
  const FileSignature* signature = signature_of(head);
  if (signature != nullptr && signature->use == FileSignature::Use::none)
    return fmt::format("it is {}. {}", signature->what, signature->advice);
  if (signature != nullptr && !signature->driver.empty() &&
      GDALGetDriverByName(std::string(signature->driver).c_str()) == nullptr) {
    return fmt::format("it is {}, and this GDAL lacks the {} driver. Convert it to a {}",
                       signature->what, signature->driver,
                       signature->use == FileSignature::Use::vectors ? "GeoPackage" : "GeoTIFF");
  }
  const std::string ending = lower_case(CPLGetExtension(path.c_str()));
  const auto* named = std::ranges::find(named_formats, ending, &NamedFormat::ending);
  if (named != named_formats.end()) return std::string(named->explanation);
  if (signature != nullptr && signature->driver.empty() &&
      GDALIdentifyDriver(path.c_str(), nullptr) == nullptr) {
    return fmt::format("it is {}. Unpack it, and name the files in it", signature->what);
  }
  const unsigned wanted = wants_raster ? GDAL_OF_RASTER : GDAL_OF_VECTOR;
  if (opens_as(path, wanted) || !opens_as(path, wants_raster ? GDAL_OF_VECTOR : GDAL_OF_RASTER))
    return "";
  return wants_raster ? "it holds features or a table, not a grid of values. Make a raster of it "
                        "first, as with gdal_grid or gdal_rasterize"
                      : "it is a raster, and points, lines or polygons are needed here";
}

/// For a file that no driver takes for its own.
std::string unknown_kind_of(const std::string& path, std::string_view head,
                            std::string_view formats) {
  if (std::ranges::all_of(head, [](char byte) { return byte == 0; }))
    return "it starts with nothing but zeros, as a download that did not finish does";
  for (const NamedFormat& format : unclaimed_formats) {
    if (lower_case("/" + path).ends_with(format.ending)) return std::string(format.explanation);
  }
  if (!seems_text(head))
    return fmt::format("it is in no format that talus knows. Convert it to {}", formats);
  const std::string_view text = from_first_word(head);
  return fmt::format(
      "it is text that starts with {}, in no format that talus knows. Convert it to {}",
      quoted_excerpt(text.substr(0, text.find_first_of("\r\n"))), formats);
}

/// What would keep any reader from the file. Else empty.
std::string obstacle_to(const std::string& path, std::string_view head, int error) {
  if (std::string fault = server_fault_of(path, error); !fault.empty()) return fault;
  if (error == EACCES) return "you have no permission to read it";
  return std::string(is_web_page(head) ? web_page_explanation : "");
}

/// For a file whose name is that of another kind.
std::string misnamed_kind(const FileSignature& signature) {
  return fmt::format(
      "it is {}. {}", signature.what,
      signature.use == FileSignature::Use::none ? signature.advice : "Give it the ending of one");
}

std::string why_no_pack(const std::string& path) {
  const GdalSession quiet;
  int error = 0;
  const std::string head = head_of_file(path, error);
  if (std::string obstacle = obstacle_to(path, head, error); !obstacle.empty()) return obstacle;
  if (head.empty() || head.starts_with("PK\x05\x06")) return "it is empty";
  const FileSignature* signature = signature_of(head);
  if (signature == nullptr)
    return "it is something else, whatever its name says. Download it again";
  const std::string name = lower_case(path);
  const bool is_pack = signature->use != FileSignature::Use::none && signature->driver.empty();
  if (is_pack && (name.ends_with(signature->ending) || name.ends_with(".tgz")))
    return "it is damaged or cut short";
  return misnamed_kind(*signature);
}

std::string why_unreadable(const std::string& path, const WantedData& wanted,
                           const std::string& cause) {
  const GdalSession quiet;
  const bool wants_raster = wanted.is_raster;
  int error = 0;
  const std::string head = head_of_file(path, error);
  if (std::string obstacle = obstacle_to(path, head, error); !obstacle.empty()) return obstacle;
  // A folder, a database or one grid of a file, of which only GDAL can tell.
  VSIStatBufL status{};
  if (error != 0 || (VSIStatL(path.c_str(), &status) == 0 && VSI_ISDIR(status.st_mode)))
    return cause;
  if (head.empty())
    return path.starts_with("/vsigzip/") ? "it is empty, or not gzip" : "it is empty";
  if (std::string kind = other_kind_of(path, head, wants_raster); !kind.empty()) return kind;
  const std::string words = lower_case(cause);
  for (const KnownCause& known : known_causes) {
    if (words.find(known.words) != std::string::npos)
      return fmt::format("{}. {}", cause, known.advice);
  }
  const FileSignature* signature = signature_of(head);
  if (signature != nullptr &&
      signature->use == (wants_raster ? FileSignature::Use::vectors : FileSignature::Use::raster)) {
    return fmt::format("it is {}", signature->what);
  }
  GDALDriverH driver = GDALIdentifyDriverEx(
      path.c_str(), wants_raster ? GDAL_OF_RASTER : GDAL_OF_VECTOR, nullptr, nullptr);
  const bool is_refused = words.find("not recognized as") != std::string::npos;
  if (signature == nullptr && (driver == nullptr || is_refused))
    return unknown_kind_of(path, head, wanted.formats);
  // Text may be whole and yet break its format's rules, and a virtual raster only passes faults on.
  const bool is_unsupported = words.find("support") != std::string::npos && !is_refused;
  if (is_unsupported || seems_text(head)) return cause;
  return fmt::format("{}. {}", cause, damaged);
}

}  // namespace

void fail_unreadable(const std::string& path, const std::string& name, const std::string& wanted,
                     const std::string& cause) {
  const WantedData& data =
      wanted.find("vector") == std::string::npos ? wanted_raster : wanted_vectors;
  fail("{}: cannot be read as {}: {}.", name, wanted, why_unreadable(path, data, cause));
}

void fail_unreadable_mesh(const std::string& path, const std::string& cause) {
  fail("{}: cannot be read as ground: {}.", path, why_unreadable(path, wanted_surfaces, cause));
}

void check_is_no_other_kind(const std::string& path, std::string_view bytes) {
  const std::string_view head = bytes.substr(0, head_size);
  if (is_web_page(head)) fail("{}: cannot be read as ground: {}.", path, web_page_explanation);
  if (const FileSignature* signature = signature_of(head))
    fail("{}: cannot be read as ground: {}.", path, misnamed_kind(*signature));
}

void fail_unreadable_pack(const std::string& path, const std::string& name) {
  fail("{}: cannot be unpacked: {}.", name, why_no_pack(path));
}

void fail_unreachable(const std::string& url) {
  const std::string fault = probe_server(url).fault;
  fail("{}: {}.", url,
       fault.empty() ? "the server failed to say how long the file is. Try again, or download it"
                     : fault);
}

}  // namespace talus
