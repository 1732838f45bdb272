#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "archive/staged_output.h"
#include "core/bytes.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/core/tile_key.h"

namespace talus {

/// A terrain as the files that some client reads, each made when it is asked for. `export` writes
/// them all and `serve` answers with them, so the two cannot differ. Safe for several threads.
class TileFiles {
 public:
  TileFiles() = default;
  TileFiles(const TileFiles&) = delete;
  TileFiles& operator=(const TileFiles&) = delete;
  virtual ~TileFiles() = default;

  /// Relative paths, with forward slashes.
  [[nodiscard]] virtual std::vector<std::string> names() const = 0;
  /// Nothing for a name that `names` lacks. Throws Error if the terrain is damaged.
  [[nodiscard]] virtual std::optional<Bytes> read(std::string_view name) const = 0;
};

/// The files under a folder, but for hidden ones and links that lead out of it.
class FolderFiles final : public TileFiles {
 public:
  explicit FolderFiles(const std::filesystem::path& folder)
      : folder_(std::filesystem::canonical(folder)) {}

  [[nodiscard]] std::vector<std::string> names() const override;
  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override;
  [[nodiscard]] bool holds(std::string_view name) const;

 private:
  std::filesystem::path folder_;
};

/// Several sets of files as one, each under a prefix such as "" or "polygons/".
class JoinedFiles final : public TileFiles {
 public:
  void add(std::string prefix, std::unique_ptr<const TileFiles> files);

  [[nodiscard]] std::vector<std::string> names() const override;
  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override;

 private:
  std::vector<std::pair<std::string, std::unique_ptr<const TileFiles>>> parts_;
};

[[nodiscard]] inline Bytes bytes_from(std::string_view text) { return {text.begin(), text.end()}; }

/// Writes every file into `folder`, and counts "files" and "size_bytes". Those whose names end in
/// `gzip_suffix`, if it is not empty, are gzipped.
void write_tile_files(const TileFiles& files, const StagedFolder& folder, const RunOptions& run,
                      Summary& summary, std::string_view gzip_suffix = {});

}  // namespace talus
