#pragma once

#include <string>

#include "core/input_log.h"

namespace talus {

/// Whether GDAL reads `path` from another machine.
[[nodiscard]] bool is_remote_file(const std::string& path);

/// The file that holds `path`: the zip or gzip file round it, or else itself.
[[nodiscard]] std::string outermost_file(std::string path);

/// Looks at the input now. This reads no file's bytes, and asks a server only for headers. One
/// that gives no way to tell whether it has changed gets a stamp that never comes again.
[[nodiscard]] InputState state_of(const Input& input);

/// What of a reply's ETag, Last-Modified and Date headers tells its file's version, if anything.
[[nodiscard]] std::string version_in_headers(const std::string& etag, const std::string& modified,
                                             const std::string& date);

/// The checksum of a local file, or of the files in a folder.
[[nodiscard]] uint64_t checksum_of_input(const std::string& path);

/// Makes GDAL ask servers again, where it would answer from an earlier job of this process.
void forget_remote_files();

}  // namespace talus
