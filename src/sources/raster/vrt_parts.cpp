#include "sources/raster/vrt_parts.h"

#include <cpl_conv.h>
#include <cpl_minixml.h>

#include <algorithm>
#include <cmath>

#include "sources/gdal_session.h"

namespace talus {
namespace {

Window placed_window(const CPLXMLNode* source) {
  constexpr double farthest = 1 << 29;
  const auto number = [source](const char* name, double otherwise) {
    const char* text = CPLGetXMLValue(source, name, nullptr);
    const double value = text != nullptr ? CPLAtof(text) : otherwise;
    return static_cast<int>(std::fmin(std::fmax(std::floor(value), -farthest), farthest));
  };
  // Rectangles may have fractions.
  return Window{number("DstRect.xOff", 0), number("DstRect.yOff", 0),
                number("DstRect.xSize", farthest), number("DstRect.ySize", farthest)}
      .grown(2);
}

/// One grid of a file is named as in NETCDF:"dem.nc":elevation.
std::string path_from(const std::string& folder, std::string name) {
  const size_t first = name.find(":\"");
  const size_t begin = first == std::string::npos ? 0 : first + 2;
  const size_t length = begin == 0 ? name.size() : name.find('"', begin) - begin;
  return name.replace(
      begin, length,
      CPLProjectRelativeFilename(folder.c_str(), name.substr(begin, length).c_str()));
}

/// A band's mask is a band within it.
void add_vrt_parts(const CPLXMLNode* parent, const std::string& folder, int depth,
                   std::vector<RasterPart>& parts) {
  for (const CPLXMLNode* node = parent->psChild; node != nullptr; node = node->psNext) {
    if (node->eType != CXT_Element) continue;
    const std::string_view name = node->pszValue;
    if ((name == "VRTRasterBand" || name == "MaskBand") && depth < 3) {
      add_vrt_parts(node, folder, depth + 1, parts);
    } else if (name == "SimpleSource" || name == "ComplexSource") {
      const char* file = CPLGetXMLValue(node, "SourceFilename", "");
      const bool is_relative =
          std::string_view(CPLGetXMLValue(node, "SourceFilename.relativeToVRT", "0")) == "1";
      parts.push_back({is_relative ? path_from(folder, file) : file, placed_window(node)});
    }
  }
}

}  // namespace

std::vector<RasterPart> vrt_parts(const std::string& path) {
  const GdalSession quiet;
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  const CPLXMLNode* root = tree ? CPLGetXMLNode(tree.get(), "=VRTDataset") : nullptr;
  std::vector<RasterPart> parts;
  if (root != nullptr) add_vrt_parts(root, CPLGetPath(path.c_str()), 0, parts);
  return parts;
}

}  // namespace talus
