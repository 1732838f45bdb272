#include "talus/jobs/edit.h"

#include "archive/open_store.h"
#include "archive/workspace.h"
#include "bake/edited_heights.h"
#include "core/fail.h"
#include "core/option_table.h"
#include "jobs/stale_layers.h"
#include "paint/edited_paint.h"
#include "runtime/edits/edits_file.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {
namespace {

/// Publishes `target`, which is the archive or a copy of it, with the edits in its tiles.
void write_edits(const std::filesystem::path& archive, const std::filesystem::path& edits,
                 const std::filesystem::path& target, const RunOptions& run, Summary& summary) {
  WorkingCopy working_copy(target, {.job = Layer::height, .writes_edits = true});
  {
    // The terrain is closed before its file is replaced, as Windows requires.
    const Terrain terrain = Terrain::open(archive);
    if (terrain.table() != working_copy.table())
      fail("{}: another program changed it during this run. Run the same command again.",
           archive.string());
    // A run that was stopped after it had published is finished by the same command.
    load_edits_file(terrain, edits, WrittenEdits::pass_over);
    const GroundSnapshot ground = terrain.data().heightfield->now();
    const std::vector<EditedArea> areas = TerrainEditor(terrain).changes_since(0).areas;
    write_edited_heights(working_copy, *terrain.store(), ground, run);
    if (ground.field().is_painted()) {
      working_copy.go_on_to(Layer::splat);
      painting::write_edited_paint(working_copy, ground, run, summary);
    }
    summary.set("tiles_reshaped", std::ranges::count_if(areas, &EditedArea::ground));
    summary.set("tiles_repainted", std::ranges::count_if(areas, &EditedArea::paint));
  }
  summary.set("changed", working_copy.publish());
}

void write_edited_copy(const std::filesystem::path& archive, const std::filesystem::path& edits,
                       const std::filesystem::path& output, const RunOptions& run,
                       Summary& summary) {
  namespace fs = std::filesystem;
  if (!is_archive_path(output))
    fail("{}: an edited terrain is an archive. End its name in .talus.", output.string());
  const Workspace workspace(output);
  if (fs::exists(workspace.target()) && !(run.force && fs::is_regular_file(workspace.target())))
    fail("{}: exists. Choose another name with -o, or pass --force to replace a file.",
         output.string());
  const fs::path copy = workspace.stage() / workspace.target().filename();
  try {
    workspace.clear();
    fs::create_directories(workspace.stage());
    if (!platform::clone_file(archive, copy)) fs::copy_file(archive, copy);
    fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
    write_edits(archive, edits, copy, run, summary);
    fs::rename(copy, workspace.target());
    platform::flush_to_disk(workspace.target().parent_path());
  } catch (...) {
    workspace.clear();
    throw;
  }
  workspace.clear();
}

}  // namespace

void add_fields(OptionTable& table, EditOptions& options) {
  table.add("output", options.output, "OUT", "A new archive to write (default: change ARCHIVE)",
            {.tiles = Tiles::unaffected, .letter = 'o', .in_recipes = false});
}

Summary edit(const std::filesystem::path& archive, const std::filesystem::path& edits,
             const EditOptions& options, const RunOptions& run) {
  // Refuses what is no heightfield before a copy of it is made.
  static_cast<void>(TerrainEditor(Terrain::open(archive)));
  if (!is_archive_path(archive) || !std::filesystem::is_regular_file(archive)) {
    fail(
        "{}: edits can be written only into an archive, whose name ends in .talus. Edit the "
        "archive that this came from, and export it again.",
        archive.string());
  }
  std::error_code absent;
  const bool in_place =
      options.output.empty() || std::filesystem::equivalent(archive, options.output, absent);
  const std::filesystem::path& output = in_place ? archive : options.output;
  Summary summary;
  summary.set("output", output.string());
  if (in_place) {
    write_edits(archive, edits, archive, run, summary);
  } else {
    write_edited_copy(archive, edits, output, run, summary);
  }
  follow_new_ground(output, run, summary);
  return summary;
}

}  // namespace talus
