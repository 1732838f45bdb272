#pragma once

#include "vectors/text/text_file.h"

namespace talus {

/// Whether GDAL reads this OpenStreetMap XML rightly as it is: UTF-8, with nodes, ways and
/// relations in that order, positive ids that rise, nothing deleted, and none of Overpass's
/// additions. It takes a small part of the time of parsing, and may say no to an odd plain file.
[[nodiscard]] bool is_plain_extract(const TextFile& file);

}  // namespace talus
