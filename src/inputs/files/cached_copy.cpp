#include "inputs/files/cached_copy.h"

#include <fmt/core.h>

#include "core/files.h"
#include "core/hash.h"
#include "core/platform.h"

namespace talus {

namespace fs = std::filesystem;

bool update_copy(const std::string& source, const fs::path& copy, Asking asking,
                 const std::function<bool(const fs::path&)>& fetch, Summary& summary) {
  std::error_code ignored;
  const bool has_copy = fs::exists(copy, ignored);
  if (has_copy && asking == Asking::copy_first) {
    summary.note(source + " was not asked (--offline), and its copy in the cache was used.");
    return false;
  }
  // Each run writes its own temporary file, since several may want the same data at once.
  const fs::path part = unique_part_name(copy);
  bool changed = false;
  try {
    // The same bytes again must not look like a new file.
    changed = fetch(part) && (!has_copy || hash_file(part) != hash_file(copy));
    if (changed) {
      platform::flush_to_disk(part);
      fs::rename(part, copy);
    }
  } catch (const ServerFault& fault) {
    fs::remove(part, ignored);
    if (!has_copy || asking == Asking::server_only) throw;
    summary.warn(
        fmt::format("{} Its copy in the cache was used, and may be out of date.", fault.what()));
  } catch (...) {
    fs::remove(part, ignored);
    throw;
  }
  fs::remove(part, ignored);
  return changed;
}

}  // namespace talus
