#include "archive/cesium_folder.h"
#include "archive/publisher.h"
#include "archive/staged_output.h"
#include "core/files.h"
#include "formats/layer_json.h"
#include "formats/layer_kinds.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

/// Writes the mesh layer as Cesium's files, and the rest of the working copy as the folder's
/// records.
class FolderPublisher final : public Publisher {
 public:
  FolderPublisher(const fs::path& output, const WorkingCopyOptions& options)
      : output_(output),
        packing_(options.gzip ? Packing::gzip : Packing::plain),
        staged_(output, std::string(kind_of(options.job).command), options.force) {}

  [[nodiscard]] const Workspace& workspace() const override { return staged_.workspace(); }
  [[nodiscard]] Packing packing() const override { return packing_; }
  [[nodiscard]] fs::path database() const override {
    return workspace().target() / folder_records_name;
  }
  [[nodiscard]] bool is_complete() const override { return staged_.owned().is_complete(); }

  [[nodiscard]] bool holds_body(const PackedTile& tile) const override {
    return staged_.owned().checksum(tile_file_name(tile.entry.key)) == tile.checksum;
  }
  [[nodiscard]] Bytes read_body(const PackedTile& tile) const override {
    return read_file(workspace().target() / tile_file_name(tile.entry.key));
  }

  [[nodiscard]] TerrainTable to_store(const TerrainTable& table) const override {
    return without_private_paths(table);
  }

  void publish(std::unique_ptr<ArchiveFile> working_copy, const fs::path& /*path*/,
               const TerrainTable& table) override {
    working_copy->for_each_tile(Layer::mesh, [&](const PackedTile& tile, TileKey /*cell*/) {
      if (tile.body.empty()) {
        staged_.keep(tile_file_name(tile.entry.key));
      } else {
        staged_.write(tile_file_name(tile.entry.key), tile.body);
      }
    });
    staged_.write(
        "layer.json",
        bytes_of(encode_layer_json(describe_layer(table, working_copy->index(Layer::mesh)))));
    write_records(*working_copy, to_store(table));
    // The working copy is about to be deleted, so its log need not be merged. If publishing fails,
    // the next run recovers the log as it would after a crash.
    working_copy->database().leave_log_on_close();
    working_copy.reset();
    staged_.publish();
  }

  void note_published(const TerrainTable& table) override {
    remember_private_paths(workspace().target(), table);
  }

 private:
  /// Copies the working copy without its bodies.
  void write_records(const ArchiveFile& working_copy, const TerrainTable& table) const {
    const fs::path path = staged_.path() / folder_records_name;
    fs::create_directories(path.parent_path());
    {
      ArchiveFile records(path, sql::Database::Mode::write, output_.string());
      records.set_property("packing", packing_name());
      records.set_table(table);
      records.database().run("PRAGMA journal_mode = DELETE");
    }
    working_copy.database().run("ATTACH ? AS records", std::string_view(path.string()));
    working_copy.database().script(
        "BEGIN; INSERT INTO records.tiles SELECT * FROM main.tiles;"
        "UPDATE records.tiles SET body = NULL;"
        "INSERT INTO records.cells SELECT * FROM main.cells; COMMIT; DETACH records");
  }

  fs::path output_;
  Packing packing_;
  StagedFolder staged_;
};

}  // namespace

std::unique_ptr<Publisher> folder_publisher(const fs::path& output,
                                            const WorkingCopyOptions& options) {
  return std::make_unique<FolderPublisher>(output, options);
}

}  // namespace talus
