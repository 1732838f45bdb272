#pragma once

#include <filesystem>

#include "cook/cook_request.h"
#include "talus/core/summary.h"

namespace talus {

/// Cooks into the kind of output that its name and the frame call for. Returns whether that is a
/// terrain that can hold other layers, as a dry run and a folder of 3D Tiles are not.
bool cook_output(const CookRequest& request, const std::filesystem::path& output,
                 const RunOptions& run, Summary& summary);

}  // namespace talus
