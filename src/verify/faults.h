#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "talus/core/summary.h"
#include "talus/core/tile_key.h"

namespace talus::checks {

/// What a check found wrong, by kind. Safe to use from several threads, and the report does not
/// depend on their timing.
class Faults {
 public:
  /// A fault of the terrain as a whole.
  void add(std::string_view kind, const std::string& detail = {});
  void add(std::string_view kind, TileKey key, std::string_view detail = {}, int64_t count = 1);
  /// Adds the fault unless `holds`.
  void expect(bool holds, std::string_view kind, TileKey key) {
    if (!holds) add(kind, key);
  }

  [[nodiscard]] bool empty() const;
  /// A row for each kind: its count, and its first case in the order of keys.
  [[nodiscard]] Summary::Table table() const;

 private:
  struct Cases {
    int64_t count = 0;
    std::pair<TileKey, std::string> first;
  };

  void record(std::string_view kind, Cases cases);

  mutable std::mutex mutex_;
  std::map<std::string, Cases> kinds_;
};

}  // namespace talus::checks
