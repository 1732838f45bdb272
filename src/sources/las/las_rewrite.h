#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "sources/las/las_file.h"

namespace talus {

/// Copies a file to `to`, as LAZ if `compressed` and else as LAS, with new classes. `classify` gets
/// all points in order, up to 65,536 at a time, and the classes that it leaves are written. All
/// else is kept, except the index of a COPC file. Throws an Error if reading or writing fails.
void rewrite_classes(const LasFile& from, const std::filesystem::path& to, bool compressed,
                     const std::function<void(std::span<LasPoint>)>& classify);

}  // namespace talus
