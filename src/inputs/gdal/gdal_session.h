#pragma once

#include <cstdint>
#include <string>

namespace talus {

/// Held around calls into GDAL. It registers the drivers once, and keeps this thread's GDAL
/// messages off stderr so that ours can quote them.
class GdalSession {
 public:
  GdalSession();
  GdalSession(const GdalSession&) = delete;
  GdalSession& operator=(const GdalSession&) = delete;
  ~GdalSession();

  /// GDAL's first error since the session began, without a full stop, or "unknown cause".
  [[nodiscard]] std::string error() const;
  [[nodiscard]] bool failed() const { return !error_.empty(); }

 private:
  std::string error_;
};

/// Sets GDAL's block cache to a share of a run's memory cap, where zero means no cap.
void fit_gdal_cache(uint64_t memory_cap);

/// Asks for a larger block cache, within that share, for a file whose blocks are very wide.
void widen_gdal_cache(uint64_t bytes);

}  // namespace talus
