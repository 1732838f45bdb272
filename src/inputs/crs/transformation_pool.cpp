#include "inputs/crs/transformation_pool.h"

#include <array>
#include <cmath>

#include "core/fail.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {

OGRSpatialReference parse_crs(const std::string& crs) {
  const GdalSession session;
  OGRSpatialReference parsed;
  const std::array<const char*, 2> options{"ALLOW_NETWORK_ACCESS=NO", nullptr};
  if (parsed.SetFromUserInput(crs.c_str(), options.data()) != OGRERR_NONE) {
    fail(
        "\"{:.200}\" is not a CRS that PROJ knows. Give a code such as EPSG:32633, WKT or a .prj "
        "file.",
        crs);
  }
  parsed.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return parsed;
}

OGRSpatialReference compound_crs(const std::string& horizontal, const std::string& vertical) {
  const OGRSpatialReference across = parse_crs(horizontal);
  const OGRSpatialReference up = parse_crs(vertical);
  OGRSpatialReference compound;
  compound.SetCompoundCS("with heights", &across, &up);
  compound.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return compound;
}

std::string wkt_of(const OGRSpatialReference& crs) {
  const std::array<const char*, 2> options{"FORMAT=WKT2_2019", nullptr};
  char* text = nullptr;
  crs.exportToWkt(&text, options.data());
  std::string wkt = text != nullptr ? text : "";
  CPLFree(text);
  return wkt;
}

void TransformationPool::transform(std::span<glm::dvec2> positions, std::span<double> heights) {
  const GdalSession session;
  constexpr size_t batch = 1 << 14;
  for (size_t first = 0; first < positions.size(); first += batch) {
    const size_t count = std::min(batch, positions.size() - first);
    std::vector<double> x(count);
    std::vector<double> y(count);
    std::vector<int> done(count);
    for (size_t i = 0; i < count; ++i) {
      x[i] = positions[first + i].x;
      y[i] = positions[first + i].y;
    }
    borrow([&](OGRCoordinateTransformation& transformation) {
      return transformation.Transform(static_cast<int>(count), x.data(), y.data(),
                                      heights.empty() ? nullptr : &heights[first], done.data());
    });
    for (size_t i = 0; i < count; ++i) {
      const bool valid = done[i] != 0 && std::isfinite(x[i]) && std::isfinite(y[i]);
      positions[first + i] = valid ? glm::dvec2(x[i], y[i]) : glm::dvec2(std::nan(""));
    }
  }
}

}  // namespace talus
