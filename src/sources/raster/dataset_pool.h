#pragma once

#include <string>

class GDALDataset;

namespace talus {

/// Sole use of an open GDAL raster for a while. Idle ones stay open, with their cached blocks, but
/// only so many: a job may have more files than a process may hold open. A lease stays on its
/// thread.
class DatasetLease {
 public:
  /// `owner` tells apart openings of one path, whose file may have changed in between.
  /// Throws an Error that names the file.
  DatasetLease(const void* owner, const std::string& path);
  DatasetLease(const DatasetLease&) = delete;
  DatasetLease& operator=(const DatasetLease&) = delete;
  ~DatasetLease();

  [[nodiscard]] GDALDataset* operator->() const { return dataset_; }
  [[nodiscard]] GDALDataset& operator*() const { return *dataset_; }

  static void close_idle(const void* owner);

 private:
  const void* owner_;
  GDALDataset* dataset_ = nullptr;
};

}  // namespace talus
