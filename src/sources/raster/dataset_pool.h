#pragma once

#include <functional>
#include <string>

class GDALDataset;

namespace talus {

/// Makes a new dataset of a file that talus parses itself. Any thread may go on to use it.
using DatasetMaker = std::function<GDALDataset*()>;

/// Exclusive, temporary use of an open GDAL raster. Idle rasters stay open with their cached
/// blocks, up to a limit, since a job may have more files than a process can hold open. A lease
/// must stay on its thread.
class DatasetLease {
 public:
  /// `owner` tells apart openings of one path, whose file may have changed in between.
  /// Without `make`, GDAL opens the file. Throws an Error that names the file.
  DatasetLease(const void* owner, const std::string& path, const DatasetMaker& make = {});
  DatasetLease(const DatasetLease&) = delete;
  DatasetLease& operator=(const DatasetLease&) = delete;
  ~DatasetLease();

  [[nodiscard]] GDALDataset* operator->() const { return dataset_; }
  [[nodiscard]] GDALDataset& operator*() const { return *dataset_; }

  static void close_idle(const void* owner);

 private:
  const void* owner_;
  bool is_made_;
  GDALDataset* dataset_ = nullptr;
};

}  // namespace talus
