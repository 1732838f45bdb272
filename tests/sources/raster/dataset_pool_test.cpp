#include "sources/raster/dataset_pool.h"

#include <gdal_priv.h>

#include <array>
#include <future>
#include <latch>
#include <thread>
#include <vector>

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

  /// A GeoTIFF whose every pixel holds the number of its row, and two VRTs of it.
  [[nodiscard]] std::array<std::string, 3> write_numbered_rows() const {
    const GdalSession session;
    const std::array paths{(folder_ / "rows.tif").string(), (folder_ / "a.vrt").string(),
                           (folder_ / "b.vrt").string()};
    GDALDatasetH tiff = GDALCreate(GDALGetDriverByName("GTiff"), paths[0].c_str(), side, side, 1,
                                   GDT_Int32, nullptr);
    for (int row = 0; row < side; ++row) {
      EXPECT_EQ(GDALDatasetRasterIO(tiff, GF_Write, 0, row, side, 1, &row, 1, 1, GDT_Int32, 1,
                                    nullptr, 0, 0, 0),
                CE_None);
    }
    for (const std::string& path : {paths[1], paths[2]}) {
      GDALClose(GDALCreateCopy(GDALGetDriverByName("VRT"), path.c_str(), tiff, FALSE, nullptr,
                               nullptr, nullptr));
    }
    GDALClose(tiff);
    return paths;
  }

  /// Reads from the file, not from GDAL's cache.
  static void expect_numbered_row(const void* owner, const std::string& path, int row) {
    const GdalSession session;
    const DatasetLease dataset(owner, path);
    std::vector<int> pixels(side, -1);
    EXPECT_EQ(GDALDatasetRasterIO(&*dataset, GF_Read, 0, row, side, 1, pixels.data(), side, 1,
                                  GDT_Int32, 1, nullptr, 0, 0, 0),
              CE_None);
    EXPECT_THAT(pixels, ::testing::Each(row));
    GDALFlushCache(&*dataset);
  }

  static void on_several_threads(const std::function<void(int thread)>& work) {
    std::latch started(threads);
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) {
      running.emplace_back([&, thread] {
        started.arrive_and_wait();
        work(thread);
      });
    }
  }

  static constexpr int side = 256;
  static constexpr int threads = 4;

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

TEST_F(DatasetPool, GivesEachThreadItsOwnPixelsFromFilesThatAllRead) {
  const std::array paths = write_numbered_rows();
  on_several_threads([&](int thread) {
    for (int i = 0; i < 300; ++i) {
      const std::string& path = paths[(i + thread) % paths.size()];
      expect_numbered_row(&path, path, (i * 37 + thread * 64) % side);
    }
  });
  for (const std::string& path : paths) DatasetLease::close_idle(&path);
}

TEST_F(DatasetPool, ClosesIdleRastersWhileOthersAreRead) {
  const std::array paths = write_numbered_rows();
  // More than the pool keeps open.
  const std::array<char, 150> owners{};
  on_several_threads([&](int thread) {
    for (int i = 0; i < std::ssize(owners); ++i) {
      const size_t owner = (i + thread * 40) % owners.size();
      expect_numbered_row(&owners[owner], paths[owner % paths.size()], i);
      if (i % 10 == 0) DatasetLease::close_idle(&owners[owner]);
    }
  });
  for (const char& owner : owners) DatasetLease::close_idle(&owner);
}

}  // namespace
}  // namespace talus
