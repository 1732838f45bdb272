#pragma once

#include "talus/sources/source_options.h"

namespace talus {

/// The area that `options` asks for, in `crs`, or nothing if it asks for none.
[[nodiscard]] std::optional<Box2> requested_area(const SourceOptions& options,
                                                 const std::string& crs);

}  // namespace talus
