#pragma once

#include "command.h"
#include "talus/sources/source_options.h"

namespace talus::cli {

/// Adds the options that say how ground is read, which are the same for every command.
void add_source_flags(Command& command, SourceOptions& options);

/// The parts of add_source_flags.
void add_mesh_flags(Command& command, MeshOptions& options);
void add_heightmap_flags(Command& command, HeightmapOptions& options);

}  // namespace talus::cli
