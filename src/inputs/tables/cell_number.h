#pragma once

#include <optional>
#include <string_view>

namespace talus {

/// The finite number in a spreadsheet's cell, where `decimal_mark` is '.' or ','. Digits may be
/// grouped in threes by the other mark, a space or an apostrophe.
[[nodiscard]] std::optional<double> cell_number(std::string_view text, char decimal_mark);

}  // namespace talus
