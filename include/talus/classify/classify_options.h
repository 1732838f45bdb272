#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "talus/core/option_fields.h"

namespace talus {

enum class CloudFormat : uint8_t { las, laz };

/// The filter itself has no settings. It works in metres, so most of these say what the units are.
/// None changes the coordinates or the CRS that are written.
struct ClassifyOptions {
  /// The CRS of the clouds that declare none. If all of them declare one, it overrules them.
  std::string crs;
  /// Metres for each unit of a cloud that has no CRS. The default is 1.
  std::optional<double> unit;
  /// Multiplies heights, after declared units.
  double z_scale = 1;
  /// The format of the files in an output folder. By default each keeps its own.
  std::optional<CloudFormat> format;
};
void add_fields(OptionTable& table, ClassifyOptions& options);

}  // namespace talus
