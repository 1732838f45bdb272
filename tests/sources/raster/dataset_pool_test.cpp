#include "sources/raster/dataset_pool.h"

#include <gdal_priv.h>

#include <future>

#include "inputs/gdal/gdal_session.h"
#include "support/fixtures.h"

namespace talus {
namespace {

class DatasetPool : public ::testing::Test {
 protected:
  ~DatasetPool() override { DatasetLease::close_idle(this); }

  [[nodiscard]] std::string write_raster(const char* driver, const char* name) const {
    const GdalSession session;
    const std::string path = (folder_ / name).string();
    GDALClose(GDALCreate(GDALGetDriverByName(driver), path.c_str(), 4, 4, 1, GDT_Float32, nullptr));
    return path;
  }

  [[nodiscard]] const GDALDataset* leased_here(const std::string& path) const {
    return &*DatasetLease(this, path);
  }
  [[nodiscard]] const GDALDataset* leased_on_another_thread(const std::string& path) const {
    return std::async(std::launch::async, [&] { return leased_here(path); }).get();
  }

 private:
  testing::TempFolder folder_;
};

TEST_F(DatasetPool, KeepsAVirtualRasterOnTheThreadThatOpenedIt) {
  const std::string path = write_raster("VRT", "a.vrt");
  const GDALDataset* opened_here = leased_here(path);
  EXPECT_NE(leased_on_another_thread(path), opened_here);
  EXPECT_EQ(leased_here(path), opened_here);
}

TEST_F(DatasetPool, PassesAGeoTiffBetweenThreads) {
  const std::string path = write_raster("GTiff", "a.tif");
  const GDALDataset* opened_here = leased_here(path);
  EXPECT_EQ(leased_on_another_thread(path), opened_here);
}

}  // namespace
}  // namespace talus
