#include "export/maszyna/maszyna_export.h"

#include <cpl_conv.h>
#include <cpl_string.h>

#include <algorithm>

#include "core/fail.h"
#include "core/output_name.h"
#include "core/text.h"
#include "export/in_order.h"
#include "export/maszyna/maszyna_tile.h"
#include "export/output_stream.h"
#include "export/targets.h"
#include "export/tile_files.h"
#include "store/packing.h"

namespace talus {
namespace {

/// The simulator refuses a terrain with other versions than these.
constexpr uint32_t maszyna_rules_version = 3;
constexpr uint32_t maszyna_archive_version = 2;
/// Its world ends this many metres from zero, along x and along z.
constexpr double maszyna_reach = 250'000;

glm::dvec2 maszyna_origin(const MeshPyramid& pyramid, const std::optional<glm::dvec2>& given) {
  const TileStore& store = pyramid.store();
  const Box2& extent = pyramid.table().extent;
  const auto fits = [&extent](const glm::dvec2& origin) {
    const glm::dvec2 reach = glm::max(extent.high - origin, origin - extent.low);
    return std::max(reach.x, reach.y) <= maszyna_reach;
  };
  const glm::dvec2 middle = extent.centre();
  if (!fits(middle)) {
    fail("{}: is {:.0f} km wide, and MaSzyna's world is {:.0f} km. Cook a part with --bounds.",
         store.name(), std::max(extent.size().x, extent.size().y) / 1000, 2 * maszyna_reach / 1000);
  }
  if (given && !fits(*given)) {
    fail(
        "{}: from this --origin it reaches beyond MaSzyna's world, which ends {:.0f} km away. Its "
        "middle is at {:.0f},{:.0f}.",
        store.name(), maszyna_reach / 1000, middle.x, middle.y);
  }
  if (given) return *given;
  // A scenery that is in the world already has tracks on it, and must not move.
  if (fits(glm::dvec2(0))) return glm::dvec2(0);
  const glm::dvec2 rounded = glm::round(middle / 1000.0) * 1000.0 + 0.0;
  return fits(rounded) ? rounded : middle;
}

/// The simulator finds a texture by the bytes of its name, so a scenery's names go back to the
/// encoding that they were read in.
std::string scenery_encoding(const LayerInfo& layer) {
  constexpr std::string_view key = "encoding=";
  std::string encoding = CPL_ENC_UTF8;
  for (const SourceRecord& source : layer.sources) {
    const std::string path = lower_case(source.path);
    if (!path.ends_with(".scn") && !path.ends_with(".scm") && !path.ends_with(".inc")) continue;
    for (const auto* settings : {&layer.source_settings, &source.settings}) {
      for (const std::string& setting : *settings) {
        if (setting.starts_with(key)) encoding = setting.substr(key.size());
      }
    }
  }
  return encoding;
}

/// The reader takes all of a line up to its last space for the name.
std::string maszyna_material_name(std::string name, const std::string& encoding) {
  std::ranges::replace_if(name, [](uint8_t c) { return c < ' '; }, '_');
  if (name.empty()) return "none";
  const std::unique_ptr<char, decltype(&VSIFree)> recoded(
      CPLRecode(name.c_str(), CPL_ENC_UTF8, encoding.c_str()), VSIFree);
  return recoded.get();
}

/// How far rounding can move a tile's ground, roughly.
double rounding_error(const MaszynaTree& tree, int level) {
  return std::max(tree.position_step(level), tree.height_step(level)) / 2;
}

std::string maszyna_table(const MaszynaTree& tree, const glm::dvec2& origin) {
  const TerrainTable& table = tree.pyramid().table();
  const LayerInfo& layer = table.layers.at(Layer::mesh);
  std::string text =
      fmt::format("eu07-terrain 1\nrules {}\nsquare {} {} {}\nheight {} {}\nlevels {}\n",
                  maszyna_rules_version, layer.root.low.x - origin.x, origin.y - layer.root.high.y,
                  layer.root.size().x, table.lowest, table.highest, tree.deepest() + 1);
  for (int level = 0; level <= tree.deepest(); ++level) {
    const LevelInfo& info = layer.levels.at(std::min(level, tree.pyramid().depth()));
    text += fmt::format("error {0} {1:.6f}\nedge {0} {2:.6f}\n", level,
                        std::max(info.error, rounding_error(tree, level)), info.edge);
  }
  const std::string encoding = scenery_encoding(layer);
  for (const Material& material :
       table.materials.empty() ? std::vector<Material>(1) : table.materials) {
    text += fmt::format("material {} {:.6f}\n", maszyna_material_name(material.name, encoding),
                        material.texture_repeat);
  }
  // The reader skips lines that it does not know.
  return text + fmt::format("talus-origin {} {}\n", origin.x, origin.y);
}

/// Rows count along z, which is southwards.
TileKey maszyna_key(TileKey key) { return {key.level, key.x, (1 << key.level) - 1 - key.y}; }

void write_loose_tiles(const MaszynaTree& tree, const glm::dvec2& origin,
                       const std::filesystem::path& output, const RunOptions& run,
                       Summary& summary) {
  StagedFolder folder(output, export_job(ExportTarget::maszyna), run.force);
  const auto write_branch = [&](size_t branch) {
    std::vector<int64_t> sizes;
    tree.visit(branch, [&](const MaszynaTree::Tile& tile) {
      const Bytes bytes = encode_maszyna_tile(tree, tile, origin);
      folder.write(to_string(maszyna_key(tile.key)) + ".terrain", bytes);
      sizes.push_back(std::ssize(bytes));
    });
    return sizes;
  };
  make_in_order(tree.branch_count(), run, write_branch,
                [&](size_t /*branch*/, const std::vector<int64_t>& sizes) {
                  summary.count("tiles", std::ssize(sizes));
                  summary.count("files", std::ssize(sizes));
                  for (const int64_t size : sizes) summary.count("size_bytes", size);
                });
  const std::string table = maszyna_table(tree, origin);
  folder.write("terrain.table", bytes_of(table));
  summary.count("files");
  summary.count("size_bytes", std::ssize(table));
  folder.publish();
}

/// A row of the archive's index, as it is stored.
struct MaszynaEntry {
  int64_t key = 0;
  uint64_t offset = 0;
  uint32_t stored_size = 0;
  uint32_t plain_size = 0;
  float error = 0;
  float edge = 0;
};
static_assert(sizeof(MaszynaEntry) == 32);

struct MaszynaRecord {
  MaszynaEntry entry;
  Bytes body;
};

/// Equal sizes tell the reader that a body is not compressed.
MaszynaRecord maszyna_record(Bytes plain) {
  MaszynaRecord record{.entry = {.plain_size = static_cast<uint32_t>(plain.size())},
                       .body = pack_tile(Packing::zstd, Layer::mesh, {}, plain).body};
  if (record.body.size() >= plain.size()) record.body = std::move(plain);
  record.entry.stored_size = static_cast<uint32_t>(record.body.size());
  return record;
}

Bytes maszyna_header(uint64_t tiles, uint64_t index_offset, const MaszynaEntry& table) {
  ByteWriter header;
  header.put_array(bytes_of({"EU07TAR\0", 8}));
  header.put(maszyna_archive_version);
  header.put(maszyna_rules_version);
  header.put(tiles);
  header.put(index_offset);
  header.put(table.offset);
  header.put(table.stored_size);
  header.put(table.plain_size);
  return header.take();
}

void write_packed_tiles(const MaszynaTree& tree, const glm::dvec2& origin,
                        const std::filesystem::path& output, const RunOptions& run,
                        Summary& summary) {
  StagedFile staged(output, export_job(ExportTarget::maszyna), run.force);
  OutputStream file(staged.path(), output);
  uint64_t size = 0;
  const auto append = [&](ByteView bytes) {
    file.write(bytes);
    return std::exchange(size, size + bytes.size());
  };
  append(maszyna_header(0, 0, {}));
  MaszynaRecord table = maszyna_record(bytes_from(maszyna_table(tree, origin)));
  table.entry.offset = append(table.body);

  const auto pack_branch = [&](size_t branch) {
    std::vector<MaszynaRecord> records;
    tree.visit(branch, [&](const MaszynaTree::Tile& tile) {
      MaszynaEntry& entry =
          records.emplace_back(maszyna_record(encode_maszyna_tile(tree, tile, origin))).entry;
      entry.key = maszyna_key(tile.key).packed();
      // Where the children have the same triangles, only their finer rounding is worth loading.
      entry.error = static_cast<float>(rounding_error(tree, tile.key.level));
      if (tile.simplified == nullptr) return;
      entry.error = std::max(entry.error, tile.simplified->error);
      entry.edge = tile.simplified->edge;
    });
    return records;
  };
  std::vector<MaszynaEntry> index;
  make_in_order(tree.branch_count(), run, pack_branch,
                [&](size_t /*branch*/, const std::vector<MaszynaRecord>& records) {
                  for (const MaszynaRecord& record : records)
                    index.emplace_back(record.entry).offset = append(record.body);
                });
  std::ranges::sort(index, {}, &MaszynaEntry::key);
  ByteWriter rows;
  rows.put_array(index);
  const uint64_t index_offset = append(rows.take());
  file.rewind();
  file.write(maszyna_header(index.size(), index_offset, table.entry));
  file.close();
  staged.publish();
  summary.set("tiles", index.size());
  summary.set("size_bytes", size);
}

void advise_on_scenery(const std::filesystem::path& output, const glm::dvec2& origin,
                       Summary& summary) {
  if (origin != glm::dvec2(0)) {
    summary.note(fmt::format(
        "The scenery's x is the easting less {0}, and its z is {1} less the northing. Give "
        "--origin={0},{1} to other exports for the same scenery.",
        origin.x, origin.y));
  }
  // The simulator reads the name in lower case, and opens it from its own folder.
  const std::string path = "scenery/" + lower_case(output.filename().string());
  if (path.ends_with(".ehf")) {
    summary.note(
        fmt::format("Put it in the simulator's folder as {0}, and write `terrain {1}{0}{1} "
                    "endterrain` before the scenery's first triangles.",
                    path, path.find_first_of(" ;") != std::string::npos ? "\"" : ""));
  } else {
    summary.note(
        "A scenery can name a terrain only if that name ends in .ehf, as in -o hills.ehf.");
  }
  summary.note(
      "A named terrain replaces all of a scenery's triangles that no `origin` or `rotate` moves. "
      "To keep some, such as trees, put them between `origin 0 0.001 0` and `endorigin`.");
}

}  // namespace

void write_maszyna(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
                   const TileExportOptions& options, const RunOptions& run, Summary& summary) {
  if (store->table().frame != Frame::local) {
    fail("{}: is on the globe, and MaSzyna needs metres. Cook it again with --frame local.",
         store->name());
  }
  const MeshPyramid pyramid = MeshPyramid::north_up(std::move(store), summary);
  const glm::dvec2 origin = maszyna_origin(pyramid, options.origin);
  const MaszynaTree tree(pyramid, run);
  summary.set("origin_m", std::vector{origin.x, origin.y});
  summary.set("levels", tree.deepest() + 1);
  summary.set("position_step_m", tree.position_step(tree.deepest()));
  summary.set("height_step_m", tree.height_step(tree.deepest()));
  if (kind_named(output) == NameKind::maszyna) {
    write_packed_tiles(tree, origin, output, run, summary);
  } else {
    write_loose_tiles(tree, origin, output, run, summary);
  }
  advise_on_scenery(output, origin, summary);
}

}  // namespace talus
