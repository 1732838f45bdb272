#include "bake/edited_heights.h"

#include "bake/bake_heightfield.h"
#include "bake/cell_tiles.h"
#include "core/progress.h"
#include "runtime/edits/edit_levels.h"
#include "runtime/heightfield/heightfield.h"
#include "schedule/parallel.h"

namespace talus {
namespace {

constexpr uint64_t edited_cell_memory = uint64_t{64} << 20;

/// Calls `visit(key, texels)` for each finest tile that holds any of the samples.
template <class Visit>
void visit_finest_tiles(const Heightfield& field, const GridSpan& samples, const Visit& visit) {
  const glm::ivec2 last_quad = field.quads() - 1;
  GridSpan{glm::min(samples.first, last_quad) / height_tile_quads,
           glm::min(samples.last, last_quad) / height_tile_quads}
      .each([&](glm::ivec2 place) {
        const TileKey key{field.tiles().depth, place.x, place.y};
        visit(key, samples.moved(-corner_of(key)).within(all_texels));
      });
}

/// Calls `visit(sample, edited)` for each sample that differs from the stored one.
template <class Visit>
void visit_edited_samples(const GroundSnapshot& ground, const GridSpan& samples,
                          const Visit& visit) {
  visit_finest_tiles(ground.field(), samples, [&](TileKey key, const GridSpan& texels) {
    const EditNode* node = ground.edits(key);
    if (node == nullptr) return;
    node->heights.visit(texels, 0, [&](glm::ivec2 texel, const EditedSample& sample) {
      if (sample.differs()) visit(corner_of(key) + texel, sample);
    });
  });
}

/// The stored tiles also have the heights under holes, and know which ground was invented.
HeightWindow edited_window(const TileStore& store, const GroundSnapshot& ground,
                           const GridSpan& span) {
  SpanGrid<int32_t> codes(span);
  SpanGrid<uint8_t> holes(span);
  SpanGrid<uint8_t> invented(span);
  visit_finest_tiles(ground.field(), span, [&](TileKey key, const GridSpan& texels) {
    const HeightTile tile = read_height_tile(store, key);
    texels.each([&](glm::ivec2 texel) {
      const glm::ivec2 at = corner_of(key) + texel;
      codes[at] = tile.codes(texel.x, texel.y);
      holes[at] = tile.is_hole(texel.x, texel.y) ? 1 : 0;
      invented[at] = tile.invented.empty() ? 0 : tile.invented(texel.x, texel.y);
    });
  });
  visit_edited_samples(ground, span, [&](glm::ivec2 at, const EditedSample& sample) {
    if (sample.now != HeightWords::unknown) codes[at] = sample.now;
    holes[at] = sample.is_hole ? 1 : 0;
    invented[at] = 0;
  });
  return {span.first, std::move(codes.values), std::move(holes.values), std::move(invented.values)};
}

}  // namespace

void write_edited_heights(WorkingCopy& working_copy, const TileStore& store,
                          const GroundSnapshot& ground, const RunOptions& run) {
  const Heightfield& field = ground.field();
  const HeightfieldLayout& layout = field.tiles().layout;
  // A cell's normals need one sample beyond it.
  const auto samples_of = [&](const CellRecord& cell) {
    return samples_under(layout, cell.key).grown(1).within(field.all_samples());
  };
  std::vector<CellRecord> cells = working_copy.cells();
  std::erase_if(cells, [&](const CellRecord& cell) {
    if (cell.is_parent) return true;
    bool is_edited = false;
    visit_edited_samples(ground, samples_of(cell), [&](auto&&...) { is_edited = true; });
    return !is_edited;
  });
  if (cells.empty()) return;

  Progress progress(run, "writing heights", static_cast<double>(cells.size()));
  const auto remake = [&](size_t i) {
    CellRecord& cell = cells[i];
    CellOutput output(working_copy);
    const HeightNode top =
        add_height_tiles(layout, cell.key, edited_window(store, ground, samples_of(cell)), output);
    HeightCellSummary summary = HeightCellSummary::decode(working_copy.summary(cell.key));
    summary.entry = top.entry;
    summary.spans = top.spans;
    cell.mark_edited();
    working_copy.put_cell(cell, summary.encode(), output.tiles);
    progress.advance();
  };
  parallel_for(cells.size(), run, remake, edited_cell_memory);
  working_copy.remove_parents_of_edited_cells();
  Summary of_the_bake;
  finish_heightfield(working_copy, run, of_the_bake);
}

}  // namespace talus
