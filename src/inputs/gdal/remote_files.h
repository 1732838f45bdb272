#pragma once

#include <string>

/// Files that GDAL reads by range, under "/vsicurl/". GDAL takes a reply that breaks off for the
/// end of the file, and gives up on a server without ranges. So talus stands between it and the
/// drivers: it asks again for what is missing, or downloads the whole file into the cache.
namespace talus {

/// Called once, as GDAL starts.
void install_remote_files();

/// Why the server last failed to give part of the file at `path`, or empty if it has not.
[[nodiscard]] std::string remote_fault(const std::string& path);

/// The HTTP headers of the file at `path`, as a list for the caller to free.
[[nodiscard]] char** remote_headers(const std::string& path);

/// Makes GDAL ask servers again, where it would answer from an earlier job of this process.
void forget_remote_answers();

}  // namespace talus
