#pragma once

#include "command.h"
#include "talus/export/tile_options.h"

namespace talus::cli {

/// The options that `serve` and `export` share.
inline void add_page_flags(Command& command, PageOptions& page, std::string& geoid) {
  command.option("--imagery", "URL", "Imagery for the page: an XYZ or WMS address", page.imagery);
  command.option("--attribution", "TEXT", "A credit to show with the map", page.attribution);
  command.option("--geoid", "egm96|FILE|none",
                 "What a local terrain's heights are above, to place it on the globe", geoid);
}

}  // namespace talus::cli
