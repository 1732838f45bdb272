#pragma once

#include <filesystem>
#include <string>

#include "archive/staged_output.h"
#include "talus/core/summary.h"

namespace talus {

/// What to do about a .prj file that talus did not write, and that no other data goes with.
enum class LonePrj : bool { kept, replaced_by_force };

/// Stages `text` as the .prj file of the drawing `output`. A .prj file speaks for every file of its
/// stem, such as a shapefile, so beside one of those nothing changes, whatever --force allows.
void write_drawing_prj(const StagedFile& staged, const std::filesystem::path& output,
                       const std::string& text, LonePrj lone, Summary& summary);

}  // namespace talus
