#pragma once

#include "sources/text_grid/grid_dataset.h"

/// Esri's and GRASS's ASCII grids: a header of keys and values, and then the heights, row by row.
namespace talus {

[[nodiscard]] bool is_ascii_grid(const TextHead& head);

/// Reads the header only. Throws an Error that names the file and the key.
[[nodiscard]] TextGrid open_ascii_grid(const GridSource& file, const TextHead& head);

}  // namespace talus
