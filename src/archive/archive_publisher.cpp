#include "archive/publisher.h"
#include "core/credentials.h"
#include "core/fail.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

/// An archive carries its own checksums, and a job changes only its own layers in it.
fs::path replaceable_archive(const fs::path& output, bool force) {
  if (std::error_code absent; !fs::exists(output, absent) || looks_like_archive(output))
    return output;
  if (!fs::is_regular_file(output)) {
    fail("{}: is not a plain file, and an archive is one. Choose another name for the output.",
         output.string());
  }
  if (!force && !fs::is_empty(output)) {
    fail(
        "{}: exists, and is not a talus archive. Choose another name for the output, or pass "
        "--force.",
        output.string());
  }
  return output;
}

class ArchivePublisher final : public Publisher {
 public:
  ArchivePublisher(const fs::path& output, bool force)
      : output_(output),
        force_(force),
        workspace_(replaceable_archive(output, force)),
        identity_(platform::file_identity(database())) {}

  [[nodiscard]] const Workspace& workspace() const override { return workspace_; }
  [[nodiscard]] Packing packing() const override { return Packing::zstd; }
  [[nodiscard]] fs::path database() const override { return workspace_.target(); }

  void publish(std::unique_ptr<ArchiveFile> working_copy, const fs::path& path,
               const TerrainTable& table) override {
    const std::string identity = platform::file_identity(database());
    if (!force_ && !identity.empty() && identity != identity_) {
      fail("{}: another program changed it during this run. Run the same command again.",
           output_.string());
    }
    const sql::Database& tables = working_copy->database();
    const std::string earlier = working_copy->property("table");
    if (earlier != without_credentials(earlier)) {
      // Free pages may hold copies of the old table too, so the file is written afresh.
      working_copy->set_table(table);
      working_copy->set_property("draft_of", "nothing");
      tables.run("VACUUM");
    } else if (4 * tables.integer("PRAGMA freelist_count") > tables.integer("PRAGMA page_count")) {
      tables.run("VACUUM");
    }
    tables.run("PRAGMA journal_mode = DELETE");
    tables.transaction([&] {
      working_copy->set_table(table);
      working_copy->set_property("draft_of", "");
    });
    working_copy.reset();
    platform::flush_to_disk(path);
    platform::copy_access(database(), path);
    fs::rename(path, database());
    platform::flush_to_disk(database().parent_path());
    workspace_.clear();
  }

 private:
  fs::path output_;
  bool force_;
  Workspace workspace_;
  std::string identity_;
};

}  // namespace

std::unique_ptr<Publisher> archive_publisher(const fs::path& output, bool force) {
  return std::make_unique<ArchivePublisher>(output, force);
}

}  // namespace talus
