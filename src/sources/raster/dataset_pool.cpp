#include "sources/raster/dataset_pool.h"

#include <gdal_priv.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "core/fail.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {
namespace {

constexpr size_t most_idle_datasets = 128;

struct IdleDataset {
  const void* owner;
  GDALDataset* dataset;
  /// The only thread that may use it, if not all may.
  std::optional<std::thread::id> thread;
};

/// Among the rasters that one thread opens, VRTs and some other formats share the files that they
/// refer to. Two threads that read through one such file get each other's pixels, with no error.
bool may_change_threads(GDALDataset& dataset) {
  const std::string_view driver = dataset.GetDriverName();
  return driver == "GTiff";
}

std::mutex idle_mutex;

/// The most recently used comes first.
std::deque<IdleDataset>& idle_datasets() {
  static std::deque<IdleDataset> idle;
  return idle;
}

template <class Predicate>
GDALDataset* take_idle(Predicate is_wanted) {
  const std::scoped_lock lock(idle_mutex);
  const auto found = std::ranges::find_if(idle_datasets(), is_wanted);
  if (found == idle_datasets().end()) return nullptr;
  GDALDataset* dataset = found->dataset;
  idle_datasets().erase(found);
  return dataset;
}

GDALDataset* open_dataset(const std::string& path) {
  const GdalSession session;
  // Looking for side files at a URL costs a request for each guess.
  const std::array<const char*, 2> only_itself{CPLGetFilename(path.c_str()), nullptr};
  const bool remote_tiff = path.starts_with("/vsicurl/") && path.find(".tif") != std::string::npos;
  GDALDataset* dataset =
      GDALDataset::Open(path.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr,
                        remote_tiff ? only_itself.data() : nullptr);
  if (dataset == nullptr) fail_unreadable(path, path, "a raster", session.error());
  return dataset;
}

}  // namespace

DatasetLease::DatasetLease(const void* owner, const std::string& path, const DatasetMaker& make)
    : owner_(owner), is_made_(make != nullptr) {
  dataset_ = take_idle([owner](const IdleDataset& idle) {
    return idle.owner == owner && (!idle.thread || idle.thread == std::this_thread::get_id());
  });
  if (dataset_ == nullptr) dataset_ = is_made_ ? make() : open_dataset(path);
}

DatasetLease::~DatasetLease() {
  IdleDataset idle{owner_, dataset_, std::nullopt};
  if (!is_made_ && !may_change_threads(*dataset_)) idle.thread = std::this_thread::get_id();
  std::unique_lock lock(idle_mutex);
  idle_datasets().push_front(idle);
  if (idle_datasets().size() <= most_idle_datasets) return;
  GDALDataset* oldest = idle_datasets().back().dataset;
  idle_datasets().pop_back();
  lock.unlock();
  GDALClose(oldest);
}

void DatasetLease::close_idle(const void* owner) {
  const auto is_owned = [owner](const IdleDataset& idle) { return idle.owner == owner; };
  while (GDALDataset* dataset = take_idle(is_owned)) GDALClose(dataset);
}

}  // namespace talus
