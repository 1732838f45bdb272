#pragma once

#include <string>

#include "talus/sources/source_options.h"

/// Options as text that differs whenever they do: for fingerprints, and for comparing shards.
namespace talus {

[[nodiscard]] std::string option_text(const HeightmapOptions& options);
/// The table of offsets counts by its name alone, so that a changed row redoes only its own file.
[[nodiscard]] std::string option_text(const MeshOptions& options);

}  // namespace talus
