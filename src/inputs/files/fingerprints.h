#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/input_log.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// Inputs of up to so many bytes together are compared by their contents, so that a copy is the
/// same input. Larger ones are compared by their stamps, so that a job which needs a corner of one
/// does not read it all.
inline constexpr uint64_t most_compared_bytes = uint64_t{256} << 20;

/// Text that no edit of the files among `inputs` leaves the same. It may read them.
[[nodiscard]] std::string fingerprint_of(const Inputs& inputs);

/// The fingerprint of whatever `open` records.
template <class Open>
[[nodiscard]] std::string fingerprint_of_opening(const Open& open) {
  const InputLog log;
  open();
  return fingerprint_of(log.inputs());
}

/// For a job that has read its files whole anyway: lets their records tell a copy from an edit.
void take_checksums(const InputLog& log);

/// Sets the layer's `sources` to `paths`, and its `other_inputs` to the other files in the log.
void describe_inputs(std::span<const std::string> paths, const InputLog& log, LayerInfo& layer);

/// Whether a file is still where it was, but differs from its record. It asks no server, since
/// describing an archive must not go to addresses that its maker chose.
[[nodiscard]] bool has_changed(const SourceRecord& record);

/// Whether two records, perhaps from different machines, are of the same version of a file.
[[nodiscard]] bool is_same_version(const SourceRecord& a, const SourceRecord& b);
/// A job takes no checksum of a file that none of its cells reach.
[[nodiscard]] bool has_checksum(const SourceRecord& record);

}  // namespace talus
