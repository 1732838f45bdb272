#include "archive/manifest.h"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "core/files.h"
#include "core/platform.h"

namespace talus {

namespace fs = std::filesystem;

bool stays_inside(const std::string& name) {
  const std::string steps = "/" + name + "/";
  return steps.find("//") == std::string::npos && steps.find("/../") == std::string::npos &&
         steps.find("/./") == std::string::npos;
}

std::optional<Manifest> read_manifest(const fs::path& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return std::nullopt;
  std::ifstream text(path);
  Manifest manifest;
  for (std::string key, name; text >> key >> std::quoted(name);) {
    uint64_t checksum = 0;
    const char* end = key.data() + key.size();
    if (key == "job") {
      manifest.job = name;
    } else if (std::from_chars(key.data(), end, checksum, 16).ptr == end && stays_inside(name)) {
      manifest.files.emplace_hint(manifest.files.end(), name, checksum);
    }
  }
  return manifest.job.empty() ? std::nullopt : std::optional(std::move(manifest));
}

std::optional<std::string> read_manifest_job(const fs::path& path) {
  std::string key;
  std::string job;
  std::ifstream(path) >> key >> std::quoted(job);
  return key == "job" ? std::optional(job) : std::nullopt;
}

void write_manifest(const fs::path& path, const Manifest& manifest, const fs::path& part) {
  std::ostringstream text;
  text << "job " << std::quoted(manifest.job) << '\n';
  for (const auto& [name, checksum] : manifest.files)
    text << fmt::format("{:016x} ", checksum) << std::quoted(name) << '\n';
  write_file(part, bytes_of(text.view()));
  platform::flush_to_disk(part);
  fs::create_directories(path.parent_path());
  fs::rename(part, path);
  platform::flush_to_disk(path.parent_path());
}

OutputPlace OutputPlace::of_file(const fs::path& file) {
  const std::string name = file.filename().string();
  return {file.has_parent_path() ? file.parent_path() : ".", name,
          fmt::format(".{}{}", name, manifest_suffix)};
}

OutputPlace OutputPlace::of_existing(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent) ? of_folder(path) : of_file(path);
}

OutputPlace OutputPlace::of_folder(const fs::path& folder) {
  return {folder, "", fmt::format("{}/manifest", records_folder)};
}

}  // namespace talus
