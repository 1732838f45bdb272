#include "inputs/crs/egm96.h"

#include <gdal_priv.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/fail.h"
#include "inputs/crs/proj_database.h"
#include "inputs/gdal/gdal_session.h"
#include "talus/core/grid.h"

namespace talus {
namespace {

constexpr const char* egm96_grid = "us_nga_egm96_15.tif";

class Egm96 final : public Geoid {
 public:
  /// Its nodes are a quarter of a degree apart, from the north pole and from longitude -180.
  static constexpr int columns = 1440;
  static constexpr int rows = 721;

  explicit Egm96(Grid<float> nodes) : nodes_(std::move(nodes)) {}

  [[nodiscard]] std::vector<double> undulations(std::span<const LonLat> places) const override {
    std::vector<double> metres(places.size());
    std::ranges::transform(places, metres.begin(), [&](LonLat at) { return undulation(at); });
    return metres;
  }

  [[nodiscard]] double undulation(const LonLat& place) const override {
    if (!std::isfinite(place.x + place.y)) return NAN;
    const double column = 4 * (place.x + 180 - 360 * std::floor((place.x + 180) / 360));
    const double row = 4 * (90 - std::clamp(place.y, -90.0, 90.0));
    const int west = std::min(static_cast<int>(column), columns - 1);
    const int north = std::min(static_cast<int>(row), rows - 2);
    const auto along = [&](int y) {
      return glm::mix<double>(nodes_(west, y), nodes_((west + 1) % columns, y), column - west);
    };
    return glm::mix(along(north), along(north + 1), row - north);
  }

  [[nodiscard]] std::string name() const override { return egm96_name; }

 private:
  Grid<float> nodes_;
};

std::shared_ptr<const Geoid> read_egm96(const std::string& file) {
  const GdalSession session;
  const GridFile grid = find_grid(egm96_grid);
  const GDALDatasetUniquePtr dataset(
      grid.path.empty() ? nullptr : GDALDataset::Open(grid.path.c_str(), GDAL_OF_RASTER));
  Grid<float> nodes(Egm96::columns, Egm96::rows);
  if (!dataset || dataset->GetRasterXSize() < nodes.width() ||
      dataset->GetRasterYSize() != nodes.height() ||
      dataset->GetRasterBand(1)->RasterIO(GF_Read, 0, 0, nodes.width(), nodes.height(),
                                          nodes.values().data(), nodes.width(), nodes.height(),
                                          GDT_Float32, 0, 0, nullptr) != CE_None) {
    fail("{}: its heights need the EGM96 geoid. {} Or keep the heights with --geoid none.", file,
         grid.how_to_install());
  }
  return std::make_shared<Egm96>(std::move(nodes));
}

}  // namespace

std::shared_ptr<const Geoid> egm96(const std::string& file) {
  static std::mutex mutex;
  static std::shared_ptr<const Geoid> geoid;
  const std::scoped_lock lock(mutex);
  if (!geoid) geoid = read_egm96(file);
  return geoid;
}

}  // namespace talus
