#pragma once

#include <filesystem>
#include <vector>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/runtime/terrain.h"
#include "talus/viewer/viewer_options.h"

/// Draws terrains, where they are placed, with their paint, vegetation and polygons. They must
/// share a frame. A missing texture or a damaged tile is a warning in the summary.
///
/// Both jobs need OpenGL 4.5, and throw an Error that says so without it, or for an option out of
/// range. Both replace the calling thread's current OpenGL context.
namespace talus {

/// Writes a PNG, or a JPEG if `output` is named so, with no display. With a path, writes a folder
/// of frame_00001.png and so on.
Summary render(const std::vector<Terrain>& terrains, const std::filesystem::path& output,
               const RenderOptions& options = {}, const RunOptions& run = {});

/// Opens a window, and returns its last camera and settings when it is closed. Call it from the
/// main thread.
Summary view(const std::vector<Terrain>& terrains, const ViewerOptions& options = {},
             const RunOptions& run = {});

}  // namespace talus
