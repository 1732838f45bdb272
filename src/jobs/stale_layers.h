#pragma once

#include <filesystem>

#include "talus/core/summary.h"

namespace talus {

/// After a job has changed a terrain's ground: lists the layers that now need making again.
void list_stale_layers(const std::filesystem::path& terrain, Summary& summary);

}  // namespace talus
