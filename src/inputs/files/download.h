#pragma once

#include <map>
#include <string>

#include "core/cache.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// The last part of the URL's path as a safe name, since formats are told by their names.
[[nodiscard]] std::string download_name(const std::string& url);

/// Keeps a copy of each URL in the cache, and asks its server once whether there is a newer one.
/// The copies stay while this lives.
class Downloads {
 public:
  /// `refresh` fetches each URL afresh, or fails. `summary` and `run` must outlive this.
  Downloads(bool refresh, Summary& summary, const RunOptions& run)
      : refresh_(refresh), summary_(summary), run_(run) {}

  /// The path of the URL's copy.
  [[nodiscard]] std::string copy_of(const std::string& url);

  [[nodiscard]] bool refreshes() const { return refresh_; }
  /// Whether any copy so far is new.
  [[nodiscard]] bool fetched_any() const { return fetched_any_; }

 private:
  bool refresh_;
  Summary& summary_;
  const RunOptions& run_;
  std::map<std::string, cache::Entry> entries_;
  bool fetched_any_ = false;
};

}  // namespace talus
