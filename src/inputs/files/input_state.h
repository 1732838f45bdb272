#pragma once

#include <string>

#include "core/input_log.h"

namespace talus {

/// Whether GDAL reads `path` from another machine.
[[nodiscard]] bool is_remote_file(const std::string& path);

/// The file that holds `path`: the zip or gzip file round it, or else itself.
[[nodiscard]] std::string outermost_file(std::string path);

/// The input's present state. This reads no file's bytes, and asks a server only for headers. An
/// input that offers no way to detect changes gets a unique stamp, so it always counts as changed.
[[nodiscard]] InputState state_of(const Input& input);

/// Text that identifies a remote file's version, from a reply's ETag, Last-Modified and Date
/// headers. Empty if they do not identify it.
[[nodiscard]] std::string version_in_headers(const std::string& etag, const std::string& modified,
                                             const std::string& date);

/// The checksum of a local file, or of the files in a folder.
[[nodiscard]] uint64_t checksum_of_input(const std::string& path);

/// Makes GDAL ask servers again, where it would answer from an earlier job of this process.
void forget_remote_files();

}  // namespace talus
