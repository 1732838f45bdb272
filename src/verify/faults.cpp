#include "verify/faults.h"

#include <fmt/core.h>

namespace talus::checks {

void Faults::add(std::string_view kind, const std::string& detail) {
  record(kind, {1, {{}, detail}});
}

void Faults::add(std::string_view kind, TileKey key, std::string_view detail, int64_t count) {
  record(kind,
         {count,
          {key, fmt::format("tile {}{}{}", to_string(key), detail.empty() ? "" : ": ", detail)}});
}

void Faults::record(std::string_view kind, Cases cases) {
  const std::scoped_lock lock(mutex_);
  Cases& known = kinds_[std::string(kind)];
  if (known.count == 0 || cases.first < known.first) known.first = std::move(cases.first);
  known.count += cases.count;
}

bool Faults::empty() const {
  const std::scoped_lock lock(mutex_);
  return kinds_.empty();
}

Summary::Table Faults::table() const {
  const std::scoped_lock lock(mutex_);
  Summary::Table rows;
  for (const auto& [kind, cases] : kinds_) {
    Summary& row = rows.emplace_back();
    row.set("fault", kind);
    row.set("count", cases.count);
    row.set("first", cases.first.second);
  }
  return rows;
}

}  // namespace talus::checks
