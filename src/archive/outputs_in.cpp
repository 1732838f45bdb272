#include "archive/outputs_in.h"

#include "archive/manifest.h"
#include "archive/remembered_checksum.h"

namespace talus {

namespace fs = std::filesystem;

OutputsIn::OutputsIn(const fs::path& folder) : folder_(folder) {
  std::error_code not_a_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, not_a_folder)) {
    const std::string name = entry.path().filename().string();
    if (entry.is_directory(not_a_folder)) {
      if (const auto job = read_manifest_job(OutputPlace::of_folder(entry).manifest()))
        entries_.emplace(name, Written{*job});
    } else if (name.starts_with('.') && name.find(manifest_suffix) != std::string::npos) {
      const Manifest manifest = read_manifest(entry).value_or(Manifest());
      for (const auto& [file, checksum] : manifest.files)
        entries_.emplace(file, Written{manifest.job, checksum});
    }
  }
}

std::optional<OutputsIn::Output> OutputsIn::find(const std::string& name) const {
  std::optional<Output> output;
  for (auto [found, end] = entries_.equal_range(name); found != end; ++found) {
    const Written& written = found->second;
    if (!written.checksum || written.checksum == remembered_checksum(folder_ / name))
      return Output{written.job};
    output = {written.job, true};
  }
  return output;
}

}  // namespace talus
