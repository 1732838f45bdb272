#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "sources/stack/sampled_sources.h"

namespace talus {

/// Tells when the ground in a box may have changed. Safe to use from several threads.
class GroundFingerprints {
 public:
  /// `sources` must outlive it.
  explicit GroundFingerprints(const SampledSources& sources) : sources_(sources) {}

  /// As GroundSamples::fingerprint.
  [[nodiscard]] std::string of(const Box2& box, Reach reach) const;

 private:
  const SampledSources& sources_;
  mutable std::mutex mutex_;
  mutable std::optional<uint64_t> of_all_;
  mutable std::optional<uint64_t> of_edges_;
};

}  // namespace talus
