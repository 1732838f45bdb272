#pragma once

#include <string>
#include "core/input_log.h"

/// Readers call these functions as they open things, to record them in the thread's InputLog. Job
/// fingerprints and a recipe's "up to date" check rely on this record, so no list of inputs is kept
/// by hand.
namespace talus {

void record_input(const Input& input);
/// A file or a folder of files, which may be in a zip or at a URL, or may be absent.
void record_file(const std::string& path);
/// A search among the files whose paths start with `start`, in any letter case.
void record_search(const std::string& start);
/// Something that must be asked again to know whether it has changed.
void record_server(const std::string& name);

/// Resolves a CRS option. If `given` names a file, the result is the CRS in that file; otherwise it
/// is `given` itself.
[[nodiscard]] std::string read_crs_option(const std::string& given);

}  // namespace talus
