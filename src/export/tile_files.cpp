#include "export/tile_files.h"

#include <algorithm>
#include <atomic>

#include "core/files.h"
#include "core/progress.h"
#include "formats/gzip.h"
#include "schedule/parallel.h"
#include "store/tile_store.h"

namespace talus {

bool FolderFiles::holds(std::string_view name) const {
  using namespace std::string_view_literals;
  if (name.empty() || name.find_first_of("\\:\0"sv) != std::string_view::npos ||
      name.find("/.") != std::string_view::npos || name.front() == '.' || name.front() == '/') {
    return false;
  }
  std::error_code error;
  const std::filesystem::path file = std::filesystem::canonical(folder_ / name, error);
  return !error && std::ranges::mismatch(folder_, file).in1 == folder_.end() &&
         std::filesystem::is_regular_file(file, error);
}

std::vector<std::string> FolderFiles::names() const {
  std::vector<std::string> all;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_)) {
    std::string name = entry.path().lexically_relative(folder_).generic_string();
    if (holds(name)) all.push_back(std::move(name));
  }
  return all;
}

std::optional<Bytes> FolderFiles::read(std::string_view name) const {
  if (!holds(name)) return std::nullopt;
  return read_file(folder_ / name, max_tile_bytes);
}

void JoinedFiles::add(std::string prefix, std::unique_ptr<const TileFiles> files) {
  parts_.emplace_back(std::move(prefix), std::move(files));
}

std::vector<std::string> JoinedFiles::names() const {
  std::vector<std::string> all;
  for (const auto& [prefix, files] : parts_) {
    for (const std::string& name : files->names()) all.push_back(prefix + name);
  }
  return all;
}

std::optional<Bytes> JoinedFiles::read(std::string_view name) const {
  for (const auto& [prefix, files] : parts_) {
    if (!name.starts_with(prefix)) continue;
    if (auto bytes = files->read(name.substr(prefix.size()))) return bytes;
  }
  return std::nullopt;
}

void write_tile_files(const TileFiles& files, const StagedFolder& folder, const RunOptions& run,
                      Summary& summary, std::string_view gzip_suffix) {
  constexpr uint64_t memory_for_a_file = 32 << 20;
  const std::vector<std::string> names = files.names();
  folder.owned().require_free(names);
  Progress progress(run, "Writing", static_cast<double>(names.size()));
  std::atomic<int64_t> count = 0;
  std::atomic<int64_t> size = 0;
  const auto write = [&](size_t i) {
    if (std::optional<Bytes> bytes = files.read(names[i])) {
      if (!gzip_suffix.empty() && names[i].ends_with(gzip_suffix)) bytes = gzip(*bytes);
      folder.write(names[i], *bytes);
      ++count;
      size += std::ssize(*bytes);
    }
    progress.advance();
  };
  parallel_for(names.size(), run, write, memory_for_a_file);
  summary.count("files", count);
  summary.count("size_bytes", size);
}

}  // namespace talus
