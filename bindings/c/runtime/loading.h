#pragma once

#include "lists.h"
#include "talus/runtime/streaming.h"

/// What every kind of stream shares.
namespace talus::c {

/// Empty for the zero handle.
[[nodiscard]] Executor executor_of(talus_executor executor);

/// From the settings of any kind of stream.
template <class Settings>
RetryOptions retry_options(const Settings& settings) {
  RetryOptions retry;
  retry.first_delay = or_default(settings.first_retry_delay, retry.first_delay);
  retry.longest_delay =
      or_default(settings.longest_retry_delay, std::max(retry.longest_delay, retry.first_delay));
  retry.most_tries = static_cast<int>(std::clamp<int64_t>(settings.most_tries, -1, INT32_MAX));
  return retry;
}

void add_failures(std::span<const LoadFailure> failures, Items<talus_failure>& items);

/// Replaces `packed`, keeping its memory.
void pack_keys(std::span<const TileKey> keys, std::vector<talus_tile_key>& packed);

}  // namespace talus::c
