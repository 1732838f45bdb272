#pragma once

#include "core/option_table.h"

namespace talus {

/// Where an option that takes a CRS names a file, puts the CRS that the file holds in its place.
void read_crs_files(const OptionTable& table);

/// `options` as a job uses them: checked against their ranges, and with their CRS files read.
template <class Options>
[[nodiscard]] Options settled(Options options) {
  const OptionTable table = table_of(options);
  table.check();
  read_crs_files(table);
  return options;
}

}  // namespace talus
