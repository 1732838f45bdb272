// The floor of a cook: reading its source, and compressing its tiles as it does.
// Usage: bench_floor SOURCE TERRAIN. SOURCE is a raster, or a folder of files that are only read.
// Prints one JSON object of CPU seconds.

#include <fmt/core.h>
#include <gdal_priv.h>

#include "archive/open_store.h"
#include "common/timing.h"
#include "core/fail.h"
#include "core/files.h"
#include "store/packing.h"

namespace {

void read_raster(const std::filesystem::path& path) {
  const GDALDatasetUniquePtr raster(GDALDataset::Open(path.c_str(), GDAL_OF_RASTER));
  if (!raster) talus::fail("{}: is not a raster", path.string());
  constexpr int rows = 256;
  const int width = raster->GetRasterXSize();
  std::vector<float> heights(size_t{rows} * width);
  for (int y = 0; y < raster->GetRasterYSize(); y += rows) {
    const int count = std::min(rows, raster->GetRasterYSize() - y);
    if (raster->GetRasterBand(1)->RasterIO(GF_Read, 0, y, width, count, heights.data(), width,
                                           count, GDT_Float32, 0, 0) != CE_None)
      talus::fail("{}: cannot be read", path.string());
  }
}

void read_source(const std::filesystem::path& path) {
  if (!is_directory(path)) {
    read_raster(path);
    return;
  }
  for (const auto& entry : std::filesystem::directory_iterator(path))
    benchmark::DoNotOptimize(talus::read_file(entry));
}

double packing_seconds(const std::filesystem::path& terrain) {
  using talus::Layer;
  const auto store = talus::open_store(terrain);
  const auto packing = is_directory(terrain) ? talus::Packing::gzip : talus::Packing::zstd;
  double seconds = 0;
  for (const talus::TileEntry& entry : store->index(Layer::mesh)) {
    const talus::Bytes bytes = store->read(Layer::mesh, entry.key).value_or(talus::Bytes());
    seconds += talus::bench::least_seconds(
        1, [&] { benchmark::DoNotOptimize(pack_tile(packing, Layer::mesh, entry, bytes)); });
  }
  return seconds;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  GDALAllRegister();
  const double reading = talus::bench::least_seconds(3, [&] { read_source(argv[1]); });
  fmt::print("{{\"reading\":{},\"packing\":{}}}\n", reading, packing_seconds(argv[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
