#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "talus/core/option_fields.h"
#include "talus/sources/source_options.h"

namespace talus {

struct VerifyOptions {
  /// What the terrain was made from. With these, its true error is measured.
  std::vector<std::string> sources;
  /// How they are read, where that is not as the terrain records it.
  SourceOptions source;
  /// The bound, in metres, that the finest tiles must hold. By default the one it was cooked with.
  std::optional<double> max_error;
  /// Where to write a PNG of the error, if anywhere.
  std::filesystem::path error_map;
};
void add_fields(OptionTable& table, VerifyOptions& options);

}  // namespace talus
