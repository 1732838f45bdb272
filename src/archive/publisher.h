#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "archive/archive_file.h"
#include "archive/working_copy.h"
#include "archive/workspace.h"
#include "store/packing.h"

namespace talus {

/// Turns a working copy into one form of finished terrain, an archive or a folder. It also locks
/// the output against other runs.
class Publisher {
 public:
  Publisher() = default;
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  virtual ~Publisher() = default;

  [[nodiscard]] virtual const Workspace& workspace() const = 0;
  [[nodiscard]] virtual Packing packing() const = 0;
  /// As the database's "packing" property has it.
  [[nodiscard]] std::string_view packing_name() const {
    return packing() == Packing::gzip ? "gzip" : "";
  }
  /// The output's database, which is copied to start a working copy. It may not exist yet.
  [[nodiscard]] virtual std::filesystem::path database() const = 0;
  /// False if the output needs publishing even though its database is up to date.
  [[nodiscard]] virtual bool is_complete() const { return true; }

  /// For a tile whose body is not in the database: whether the output has it, and its bytes.
  [[nodiscard]] virtual bool holds_body(const PackedTile& /*tile*/) const { return false; }
  [[nodiscard]] virtual Bytes read_body(const PackedTile& /*tile*/) const { return {}; }

  /// As much of the table as this form may hold.
  [[nodiscard]] virtual TerrainTable to_store(const TerrainTable& table) const { return table; }
  /// Makes the working copy, whose file is `path`, the output. If this fails before its last steps,
  /// a later run can resume from the working copy.
  virtual void publish(std::unique_ptr<ArchiveFile> working_copy, const std::filesystem::path& path,
                       const TerrainTable& table) = 0;
  /// Called once the output is up to date, whether or not that needed `publish`.
  virtual void note_published(const TerrainTable& /*table*/) {}
};

[[nodiscard]] std::unique_ptr<Publisher> archive_publisher(const std::filesystem::path& output,
                                                           bool force);
[[nodiscard]] std::unique_ptr<Publisher> folder_publisher(const std::filesystem::path& output,
                                                          const WorkingCopyOptions& options);

}  // namespace talus
