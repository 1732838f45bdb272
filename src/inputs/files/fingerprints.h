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

/// A fingerprint that changes whenever a file among `inputs` is edited. Computing it may read the
/// files.
[[nodiscard]] std::string fingerprint_of(const Inputs& inputs);

/// The fingerprint of whatever `open` records.
template <class Open>
[[nodiscard]] std::string fingerprint_of_opening(const Open& open) {
  const InputLog log;
  open();
  return fingerprint_of(log.inputs());
}

/// Adds checksums to the log's files, so that a later run can tell a copied file from an edited
/// one. It is meant for jobs that have read their files whole anyway.
void take_checksums(const InputLog& log);

/// Sets the layer's `sources` to `paths`, and its `other_inputs` to the other files in the log.
void describe_inputs(std::span<const std::string> paths, const InputLog& log, LayerInfo& layer);

/// Whether a file is still where it was, but differs from its record. It asks no server, since
/// describing an archive must not go to addresses that its maker chose.
[[nodiscard]] bool has_changed(const SourceRecord& record);

/// Whether two records, perhaps from different machines, are of the same version of a file.
[[nodiscard]] bool is_same_version(const SourceRecord& a, const SourceRecord& b);
/// Whether the record has a checksum. A job takes none for a file that none of its cells read.
[[nodiscard]] bool has_checksum(const SourceRecord& record);

}  // namespace talus
