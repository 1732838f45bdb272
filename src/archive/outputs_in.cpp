#include "archive/outputs_in.h"

#include "archive/manifest.h"
#include "archive/remembered_checksum.h"

namespace talus {

namespace fs = std::filesystem;

OutputsIn::OutputsIn(fs::path folder) : folder_(std::move(folder)) {
  std::error_code not_a_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, not_a_folder)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with('.') || name.find(manifest_suffix) == std::string::npos) continue;
    const Manifest manifest = read_manifest(entry).value_or(Manifest());
    for (const auto& [file, checksum] : manifest.files)
      files_.emplace(file, Written{manifest.job, checksum});
  }
}

std::optional<std::string> OutputsIn::job_of(const std::string& name) const {
  for (auto [found, end] = files_.equal_range(name); found != end; ++found) {
    if (remembered_checksum(folder_ / name) == found->second.checksum) return found->second.job;
  }
  return read_manifest_job(OutputPlace::of_folder(folder_ / name).manifest());
}

}  // namespace talus
