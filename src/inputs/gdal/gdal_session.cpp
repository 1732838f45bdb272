#include "inputs/gdal/gdal_session.h"

#include <cpl_conv.h>
#include <cpl_error.h>
#include <gdal.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "core/platform.h"
#include "inputs/gdal/remote_files.h"
#include "inputs/gdal/watched_files.h"

namespace talus {
namespace {

/// Enough for the blocks that neighbouring cells share.
constexpr uint64_t usual_cache = 48 << 20;

std::atomic<uint64_t> cache_limit = 0;
std::atomic<uint64_t> cache_wanted = usual_cache;

void apply_cache_size() {
  if (CPLGetConfigOption("GDAL_CACHEMAX", nullptr) != nullptr) return;
  const uint64_t limit = cache_limit > 0 ? cache_limit.load() : platform::physical_memory() / 16;
  GDALSetCacheMax64(static_cast<GIntBig>(std::min(cache_wanted.load(), limit)));
}

void set_default(const char* key, const char* value) {
  if (CPLGetConfigOption(key, nullptr) == nullptr) CPLSetConfigOption(key, value);
}

void start_gdal() {
  GDALAllRegister();
  install_watched_files();
  install_remote_files();
  // GDAL otherwise hides the vertical CRS of GeoTIFF 1.0 files.
  set_default("GTIFF_REPORT_COMPD_CS", "YES");
  // Otherwise damaged JPEG data is only a warning, and gives made-up values.
  set_default("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE");
  set_default("GDAL_HTTP_MAX_RETRY", "3");
  set_default("GDAL_HTTP_RETRY_DELAY", "1");
  set_default("GDAL_HTTP_CONNECTTIMEOUT", "30");
  // Reading must not leave files beside the user's.
  set_default("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
  apply_cache_size();
}

void CPL_STDCALL keep_first_error(CPLErr level, CPLErrorNum /*number*/, const char* message) {
  auto& error = *static_cast<std::string*>(CPLGetErrorHandlerUserData());
  if (level >= CE_Failure && error.empty()) error = message;
}

}  // namespace

GdalSession::GdalSession() {
  static std::once_flag started;
  std::call_once(started, start_gdal);
  CPLPushErrorHandlerEx(keep_first_error, &error_);
  CPLSetCurrentErrorHandlerCatchDebug(FALSE);
}

GdalSession::~GdalSession() { CPLPopErrorHandler(); }

std::string GdalSession::error() const {
  return failed() ? error_.substr(0, error_.find_last_not_of(". \n") + 1) : "unknown cause";
}

void fit_gdal_cache(uint64_t memory_cap) {
  cache_limit = memory_cap / 8;
  apply_cache_size();
}

void widen_gdal_cache(uint64_t bytes) {
  if (bytes <= cache_wanted) return;
  cache_wanted = bytes;
  apply_cache_size();
}

}  // namespace talus
