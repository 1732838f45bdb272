#pragma once

#include <filesystem>
#include <string_view>

#include "talus/core/summary.h"

namespace talus {

inline constexpr std::string_view stale_layers_key = "stale_layers";

/// After a job has changed a terrain's ground: lists the layers that now need making again.
void list_stale_layers(const std::filesystem::path& terrain, Summary& summary);

}  // namespace talus
