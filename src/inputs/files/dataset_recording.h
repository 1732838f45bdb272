#pragma once

#include <gdal.h>

#include <set>
#include <string>

/// Records the files that GDAL opens, as recording.h does those that talus opens itself.
namespace talus {

/// Records as inputs all the files that GDAL says the dataset is made of, recursively, except those
/// in `left_out`. It also records the search for side files, since a later opening might find new
/// ones.
void record_dataset(GDALDatasetH dataset, const std::set<std::string>& left_out = {});
/// The same for a raster that is not open.
void record_raster(const std::string& path);

/// GDALOpenEx with GDAL_OF_VERBOSE_ERROR, and record_dataset. Null if it cannot be opened.
[[nodiscard]] GDALDatasetH open_recorded(const std::string& path, unsigned kind,
                                         const char* const* options = nullptr);

}  // namespace talus
