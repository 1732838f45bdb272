// A library without curl opens only what is on disk.
#include "runtime/open_terrain.h"
#include "talus/core/error.h"

talus::Terrain talus::c::open_location(const char* location, const TerrainOptions& options) {
  const std::string_view text = location;
  if (text.starts_with("http://") || text.starts_with("https://")) {
    throw Error(std::string(text) +
                ": this library opens no URLs. Fetch the files with talus_source_from_callbacks, "
                "or link libtalus.");
  }
  return Terrain::open(path_of(location), options);
}
