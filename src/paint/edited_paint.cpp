#include "paint/edited_paint.h"

#include <algorithm>
#include <atomic>

#include "core/progress.h"
#include "core/rounding.h"
#include "formats/instance_tile.h"
#include "paint/finish_paint.h"
#include "paint/splat_pyramid.h"
#include "runtime/heightfield/heightfield.h"
#include "schedule/parallel.h"

namespace talus::painting {
namespace {

constexpr uint64_t edited_paint_memory = uint64_t{64} << 20;

/// Makes one cell's tiles again, with the edits.
class EditedPaintCell {
 public:
  EditedPaintCell(WorkingCopy& working_copy, const GroundSnapshot& ground,
                  std::span<const TileEntry> instance_tiles, size_t kinds, CellRecord cell)
      : working_copy_(working_copy),
        ground_(ground),
        layout_(ground.field().tiles().layout),
        instance_tiles_(instance_tiles),
        kinds_(kinds),
        cell_(std::move(cell)),
        output_(working_copy) {}

  /// Returns the number of instances that fell into holes.
  int64_t write() {
    add_tree(cell_.key);
    if (!is_repainted_ && !has_moved_) return 0;
    if (is_repainted_) cell_.mark_edited();
    // No rules gave these instances, so the next run must not take the cell for up to date.
    if (has_moved_) cell_.spoil_fingerprint();
    working_copy_.put_cell(cell_, working_copy_.summary(cell_.key), output_.tiles);
    return removed_;
  }

 private:
  SplatTile add_tree(TileKey key) {
    SplatTile tile =
        key.level == layout_.depth()
            ? add_finest(key)
            : join_children(layout_, key, [&](TileKey child) { return add_tree(child); });
    add_splat_tile(layout_, key, tile, output_);
    return tile;
  }

  SplatTile add_finest(TileKey key) {
    SplatTile tile = *ground_.paint(key);
    finish_tile(layout_, key, tile);
    if (const EditNode* node = ground_.edits(key)) {
      node->paint_shifts.visit(all_texels, 0, [&](glm::ivec2 /*texel*/, const PaintShift& shift) {
        is_repainted_ |= shift != PaintShift{};
      });
    }
    if (const std::optional<Bytes> bytes = working_copy_.read(Layer::instances, key))
      add_instances(key, decode_instance_tile(*bytes, kinds_));
    return tile;
  }

  void add_instances(TileKey key, const std::vector<Instance>& stored) {
    std::vector<Instance> instances = stored;
    follow_edits(ground_, instances);
    TileEntry entry = *std::ranges::lower_bound(instance_tiles_, key, {}, &TileEntry::key);
    if (instances != stored) {
      has_moved_ = true;
      removed_ += std::ssize(stored) - std::ssize(instances);
      const auto tally = [&](const Instance& instance) -> int64_t& {
        return cell_.counts[rule_counter(RuleTally::instances_of_kind, instance.kind)];
      };
      for (const Instance& instance : stored) --tally(instance);
      for (const Instance& instance : instances) ++tally(instance);
      entry.count = static_cast<uint32_t>(instances.size());
      entry.lowest = std::min(entry.lowest, float_below(ground_.range(key).low));
      entry.highest = std::max(entry.highest, float_above(ground_.range(key).high));
    }
    if (!instances.empty())
      output_.add_tile(Layer::instances, entry, encode_instance_tile(instances));
  }

  WorkingCopy& working_copy_;
  const GroundSnapshot& ground_;
  const HeightfieldLayout& layout_;
  std::span<const TileEntry> instance_tiles_;
  size_t kinds_;
  CellRecord cell_;
  CellOutput output_;
  bool is_repainted_ = false;
  bool has_moved_ = false;
  int64_t removed_ = 0;
};

}  // namespace

void write_edited_paint(WorkingCopy& working_copy, const GroundSnapshot& ground,
                        const RunOptions& run, Summary& summary) {
  std::vector<CellRecord> cells = working_copy.cells();
  std::erase_if(cells, [&](const CellRecord& cell) {
    return cell.is_parent || ground.edits(cell.key) == nullptr;
  });
  if (cells.empty()) return;
  const std::vector<TileEntry> instance_tiles = working_copy.index(Layer::instances);
  const size_t kinds =
      instance_tiles.empty()
          ? 0
          : decode_instance_details(working_copy.layer(Layer::instances).details).size();
  std::atomic<int64_t> removed = 0;
  Progress progress(run, "writing paint", static_cast<double>(cells.size()));
  const auto remake = [&](size_t i) {
    removed += EditedPaintCell(working_copy, ground, instance_tiles, kinds, cells[i]).write();
    progress.advance();
  };
  parallel_for(cells.size(), run, remake, edited_paint_memory);
  working_copy.remove_parents_of_edited_cells();
  join_painted_cells(working_copy, run);
  if (removed > 0) summary.set("instances_in_holes", removed.load());
}

}  // namespace talus::painting
