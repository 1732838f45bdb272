// The library with the tools opens terrains on web servers too.
#include "http/terrain_address.h"
#include "inputs/files/terrain_location.h"
#include "runtime/open_terrain.h"

talus::Terrain talus::c::open_location(const char* location, const TerrainOptions& options) {
  return is_web_address(location) ? Terrain::open(open_terrain_at(location), options)
                                  : Terrain::open(path_of(location), options);
}
