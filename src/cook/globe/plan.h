#pragma once

#include <vector>

#include "cook/globe/cell_cook.h"
#include "schedule/cells.h"

namespace talus::globe {

/// Cuts the whole globe into cells: small ones where the data is fine, and a few huge, empty ones
/// where there is none. They have no fingerprints yet.
[[nodiscard]] std::vector<Cell> plan_cells(const CellInputs& inputs);

/// Cooks a few of the cells without storing them, and scales up what they gave.
void estimate_cook(const CellInputs& inputs, const std::vector<Cell>& cells, bool compressed,
                   Summary& summary);

}  // namespace talus::globe
