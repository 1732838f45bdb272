#pragma once

#include <string>
#include "core/input_log.h"

/// What readers call as they open things, so that the thread's InputLog learns of them. A job's
/// fingerprints and a recipe's "up to date" rest on this, and on no list kept by hand.
namespace talus {

void record_input(const Input& input);
/// A file or a folder of files, which may be in a zip or at a URL, or may be absent.
void record_file(const std::string& path);
/// A search among the files whose paths start with `start`, in any letter case.
void record_search(const std::string& start);
/// Something that must be asked again to know whether it has changed.
void record_server(const std::string& name);

/// A CRS as the user gave it, but a file's name becomes the CRS that is in the file now.
[[nodiscard]] std::string read_crs_option(const std::string& given);

}  // namespace talus
