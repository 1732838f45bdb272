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

const Box2 all_pixels{{0, 0}, {farthest_pixel, farthest_pixel}};

/// `name` is SrcRect or DstRect.
Box2 rectangle_of(const CPLXMLNode* source, const char* name) {
  const CPLXMLNode* rectangle = CPLGetXMLNode(source, name);
  const auto number = [&](const char* key, double otherwise) {
    const char* text = rectangle != nullptr ? CPLGetXMLValue(rectangle, key, nullptr) : nullptr;
    return std::fmin(std::fmax(text != nullptr ? CPLAtof(text) : otherwise, -farthest_pixel),
                     farthest_pixel);
  };
  const glm::dvec2 first(number("xOff", 0), number("yOff", 0));
  return {first,
          first + glm::dvec2(number("xSize", farthest_pixel), number("ySize", farthest_pixel))};
}

/// Only a band's plain sources are known to keep within their rectangles.
Box2 pixels_of_source(const CPLXMLNode* source) {
  const std::string_view kind = source->pszValue;
  const bool is_plain = kind == "SimpleSource" || kind == "ComplexSource";
  return is_plain ? rectangle_of(source, "DstRect") : all_pixels;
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

std::string folder_of_parts(const std::string& path) {
  // GDAL follows a link to the file before it looks for the parts.
  std::error_code not_a_link;
  return CPLGetPath(std::filesystem::is_symlink(path, not_a_link)
                        ? std::filesystem::canonical(path).c_str()
                        : path.c_str());
}

std::string name_of_part(const std::string& folder, const CPLXMLNode* parent,
                         const CPLXMLNode* node) {
  const std::string name = CPLGetXMLValue(node, "", "");
  // A raw band's file is relative unless it says otherwise.
  const char* usual = EQUAL(parent->pszValue, "VRTRasterBand") ? "1" : "0";
  return CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", usual)) ? name_from(folder, name) : name;
}

/// The pixels of a source that is no virtual raster.
Box2 size_of_source(const CPLXMLNode* source) {
  const glm::dvec2 size(CPLAtof(CPLGetXMLValue(source, "SourceProperties.RasterXSize", "0")),
                        CPLAtof(CPLGetXMLValue(source, "SourceProperties.RasterYSize", "0")));
  return size.x > 0 && size.y > 0 ? all_pixels.intersection({{0, 0}, size}) : all_pixels;
}

/// Virtual rasters may refer to each other without end, so `budget` counts down the sources that
/// may still be looked into.
std::vector<Box2> coverage_of(const std::string& path, int depth, int& budget) {
  constexpr int deepest = 8;
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  const CPLXMLNode* band = tree ? CPLGetXMLNode(tree.get(), "=VRTDataset.VRTRasterBand") : nullptr;
  if (band == nullptr ||
      !EQUAL(CPLGetXMLValue(band, "subClass", "VRTSourcedRasterBand"), "VRTSourcedRasterBand")) {
    return {all_pixels};
  }
  const std::string folder = folder_of_parts(path);
  std::vector<Box2> covered;
  for (const CPLXMLNode* source = band->psChild; source != nullptr; source = source->psNext) {
    const CPLXMLNode* file = CPLGetXMLNode(source, "SourceFilename");
    if (file == nullptr) continue;
    const bool looks_inside = --budget > 0 && depth < deepest &&
                              EQUAL(CPLGetExtension(CPLGetXMLValue(file, "", "")), "vrt");
    const Box2 from = rectangle_of(source, "SrcRect");
    const Box2 to = rectangle_of(source, "DstRect");
    if ((from == all_pixels) != (to == all_pixels) || !(from.size().x * from.size().y > 0)) {
      covered.push_back(all_pixels.intersection(to));
      continue;
    }
    const glm::dvec2 scale = to.size() / from.size();
    for (const Box2& inner :
         looks_inside ? coverage_of(name_of_part(folder, source, file), depth + 1, budget)
                      : std::vector{size_of_source(source)}) {
      const Box2 taken = inner.intersection(from);
      if (taken.empty()) continue;
      covered.push_back(all_pixels.intersection(
          {to.low + (taken.low - from.low) * scale, to.low + (taken.high - from.low) * scale}));
    }
  }
  std::erase_if(covered, [](const Box2& box) { return box.empty(); });
  return covered;
}

}  // namespace

std::vector<Box2> vrt_coverage(const std::string& path) {
  const GdalSession quiet;
  int budget = 200'000;
  return coverage_of(path, 0, budget);
}

std::vector<VrtPart> vrt_parts(const std::string& path) {
  const GdalSession quiet;
  const CPLXMLTreeCloser tree(CPLParseXMLFile(path.c_str()));
  const CPLXMLNode* root = tree ? CPLGetXMLNode(tree.get(), "=VRTDataset") : nullptr;
  if (root == nullptr) return {};
  const std::string folder = folder_of_parts(path);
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
      parts.push_back({name_of_part(folder, parent, node), pixels_of_source(parent)});
    }
  }
  return parts;
}

}  // namespace talus
