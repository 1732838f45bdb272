#pragma once

#include <filesystem>
#include <string>

/// Names under which GDAL reaches local files through talus, which then sees what it does with
/// them.
namespace talus {

/// Called once, as GDAL starts: it does not guard its list of file systems against other threads.
void install_watched_files();

/// A name to give GDAL for a local file, so that the file is recorded as an input, along with any
/// other file that GDAL opens through that name.
[[nodiscard]] std::string name_that_records(const std::string& path);

/// A file that GDAL is to write, with any side files that start with its stem. Many of GDAL's
/// drivers ignore a write that fails.
class GdalOutput {
 public:
  /// Messages call the file `shown`.
  GdalOutput(const std::filesystem::path& path, std::string shown);
  GdalOutput(const GdalOutput&) = delete;
  GdalOutput& operator=(const GdalOutput&) = delete;
  ~GdalOutput();

  /// The name to give to GDAL.
  [[nodiscard]] const char* name() const { return name_.c_str(); }
  /// Throws an Error with the cause if any write has failed. Call it once the dataset is closed.
  void check() const;

 private:
  std::string stem_;
  std::string name_;
  std::string shown_;
};

}  // namespace talus
