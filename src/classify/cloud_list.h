#pragma once

#include <span>
#include <string>
#include <vector>

#include "sources/catalogue.h"

namespace talus {

/// The clouds in the user's arguments, each once. Unlike `list_sources`, it takes those in a folder
/// whatever other ground lies beside them. Throws an Error that names an argument with none.
[[nodiscard]] std::vector<SourceFile> list_clouds(std::span<const std::string> arguments,
                                                  Summary& summary);

}  // namespace talus
