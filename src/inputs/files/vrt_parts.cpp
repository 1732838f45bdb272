#include "inputs/files/vrt_parts.h"

#include <cpl_conv.h>
#include <cpl_minixml.h>
#include <cpl_string.h>

#include <algorithm>
#include <cmath>

#include <filesystem>
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

constexpr double farthest_pixel = 1 << 29;

/// Only a band's plain sources are known to keep within their rectangles.
Box2 pixels_of_source(const CPLXMLNode* source) {
  const std::string_view kind = source->pszValue;
  const bool is_plain = kind == "SimpleSource" || kind == "ComplexSource";
  const auto number = [&](const char* name, double otherwise) {
    const char* text = is_plain ? CPLGetXMLValue(source, name, nullptr) : nullptr;
    return std::fmin(std::fmax(text != nullptr ? CPLAtof(text) : otherwise, -farthest_pixel),
                     farthest_pixel);
  };
  const glm::dvec2 first(number("DstRect.xOff", 0), number("DstRect.yOff", 0));
  const glm::dvec2 size(number("DstRect.xSize", farthest_pixel),
                        number("DstRect.ySize", farthest_pixel));
  return {first, first + size};
}

/// In the name of one grid of a file, the file is whichever piece of it exists.
std::string name_from(const std::string& folder, std::string name) {
  const bool has_pieces = name.find(':') != std::string::npos;
  for (size_t begin = 0; has_pieces && begin < name.size();) {
    const size_t length = std::min(name.find_first_of(":\"", begin), name.size()) - begin;
    const std::string path =
        CPLProjectRelativeFilename(folder.c_str(), name.substr(begin, length).c_str());
    if (VSIStatBufL status{}; begin > 0 && length > 0 && VSIStatL(path.c_str(), &status) == 0 &&
                              !VSI_ISDIR(status.st_mode)) {
      return name.replace(begin, length, path);
    }
    begin += length + 1;
  }
  return CPLProjectRelativeFilename(folder.c_str(), name.c_str());
}

}  // namespace

std::vector<VrtPart> vrt_parts(const std::string& path) {
  const GdalSession quiet;
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  const CPLXMLNode* root = tree ? CPLGetXMLNode(tree.get(), "=VRTDataset") : nullptr;
  if (root == nullptr) return {};
  // GDAL follows a link to the file before it looks for the parts.
  std::error_code not_a_link;
  const std::string folder = CPLGetPath(std::filesystem::is_symlink(path, not_a_link)
                                            ? std::filesystem::canonical(path).c_str()
                                            : path.c_str());
  std::vector<VrtPart> parts;
  for (std::vector<const CPLXMLNode*> waiting{root}; !waiting.empty();) {
    const CPLXMLNode* parent = waiting.back();
    waiting.pop_back();
    for (const CPLXMLNode* node = parent->psChild; node != nullptr; node = node->psNext) {
      if (node->eType != CXT_Element) continue;
      if (!EQUAL(node->pszValue, "SourceFilename") && !EQUAL(node->pszValue, "SourceDataset")) {
        waiting.push_back(node);
        continue;
      }
      const std::string name = CPLGetXMLValue(node, "", "");
      // A raw band's file is relative unless it says otherwise.
      const char* usual = EQUAL(parent->pszValue, "VRTRasterBand") ? "1" : "0";
      const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", usual));
      parts.push_back({is_relative ? name_from(folder, name) : name, pixels_of_source(parent)});
    }
  }
  return parts;
}

}  // namespace talus
