#pragma once

#include <span>
#include <string>

#include "sources/catalogue.h"
#include "talus/sources/source_options.h"

/// Tells which of a job's files are surveys.
namespace talus {

/// Whether a file in a folder with no other ground may hold a survey's points or lines.
[[nodiscard]] bool may_hold_survey(const std::string& path);

/// Whether such a file has heights, under the default options.
[[nodiscard]] bool shows_heights(const std::string& path);
[[nodiscard]] bool has_breaklines_name(const std::string& path);

/// Makes meshes of the tables whose points lie on no grid, or have breaklines to be joined with.
/// The files must have their own settings already.
void settle_table_kinds(std::span<SourceFile> files, const SourceOptions& options);

}  // namespace talus
