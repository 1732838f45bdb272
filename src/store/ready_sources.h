#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/bytes.h"
#include "talus/runtime/tile_source.h"

namespace talus {

/// Gives nothing for a file that is absent. It is called from several threads at once.
using ReadSourceFile = std::function<std::optional<Bytes>(const std::string& file)>;

/// A source that answers at once with what `read` gives.
[[nodiscard]] std::shared_ptr<const TileSource> ready_source(std::string name, ReadSourceFile read);

}  // namespace talus
