#include "runtime/edits/edit_draft.h"
#include "runtime/edits/placed_samples.h"
#include "talus/runtime/edits.h"

namespace talus {
namespace {

/// Throws Error unless the box is on the terrain, and the array has `per_sample` items for each.
GridSpan checked_span(const Terrain& terrain, const SampleBox& box, size_t items,
                      size_t per_sample) {
  const glm::ivec2 size = terrain.data().heightfield->tiles().layout.size;
  if (std::min({box.first.x, box.first.y, box.size.x, box.size.y}) < 0 ||
      box.size.x > size.x - box.first.x || box.size.y > size.y - box.first.y) {
    fail("{}: a box of {} x {} samples from ({}, {}) is not within its {} x {}.",
         terrain.data().name, box.size.x, box.size.y, box.first.x, box.first.y, size.x, size.y);
  }
  if (items != box.count() * per_sample) {
    fail("{}: a box of {} x {} samples needs an array of {} items, not {}.", terrain.data().name,
         box.size.x, box.size.y, box.count() * per_sample, items);
  }
  return {box.first, box.first + box.size - 1};
}

size_t item_of(const SampleBox& box, glm::ivec2 sample) {
  return static_cast<size_t>(sample.y - box.first.y) * box.size.x + (sample.x - box.first.x);
}

/// Calls `visit(rows)` for strips of a span, so that reading a large one takes little memory.
template <class Visit>
void visit_strips(const GridSpan& span, const Visit& visit) {
  for (int y = span.first.y; y <= span.last.y; y += height_tile_quads) {
    visit(span.within({{span.first.x, y}, {span.last.x, y + height_tile_quads - 1}}));
  }
}

}  // namespace

TerrainEditor::TerrainEditor(Terrain terrain) : terrain_(std::move(terrain)) {
  if (!terrain_.data().heightfield) {
    fail("{}: this is mesh tiles, and only a heightfield can be edited. Run `talus bake`.",
         terrain_.data().name);
  }
}

SampleBox TerrainEditor::samples() const {
  return to_sample_box(terrain_.data().heightfield->all_samples());
}

SampleBox TerrainEditor::samples_in(const Box2& area) const {
  return to_sample_box(PlacedSamples(terrain_).samples_in(area));
}

glm::dvec2 TerrainEditor::position(glm::ivec2 sample) const {
  return PlacedSamples(terrain_).position(sample);
}

void TerrainEditor::read_heights(const SampleBox& box, std::span<double> heights) const {
  const PlacedSamples placed(terrain_);
  const GroundSnapshot ground = placed.field().now();
  visit_strips(checked_span(terrain_, box, heights.size(), 1), [&](const GridSpan& strip) {
    const SpanGrid<EditedSample> samples = ground.samples(strip);
    strip.each([&](glm::ivec2 at) { heights[item_of(box, at)] = placed.height(samples[at]); });
  });
}

SampleBox TerrainEditor::write_heights(const SampleBox& box, std::span<const double> heights) {
  const PlacedSamples placed(terrain_);
  EditDraft draft(placed.field());
  draft.reshape(checked_span(terrain_, box, heights.size(), 1),
                [&](const GridSpan& part, SpanGrid<EditedSample>& samples) {
                  part.each([&](glm::ivec2 at) {
                    placed.set_height(samples[at], heights[item_of(box, at)]);
                  });
                });
  return draft.commit();
}

void TerrainEditor::read_paint(const SampleBox& box, std::span<uint8_t> weights) const {
  const PlacedSamples placed(terrain_);
  const size_t layers = placed.need_paint();
  const GroundSnapshot ground = placed.field().now();
  visit_strips(checked_span(terrain_, box, weights.size(), layers), [&](const GridSpan& strip) {
    const SpanGrid<PaintWeights> found = ground.weights(strip);
    strip.each([&](glm::ivec2 at) {
      std::copy_n(found[at].begin(), layers, &weights[item_of(box, at) * layers]);
    });
  });
}

SampleBox TerrainEditor::write_paint(const SampleBox& box, std::span<const uint8_t> weights) {
  const PlacedSamples placed(terrain_);
  const size_t layers = placed.need_paint();
  EditDraft draft(placed.field());
  draft.repaint(checked_span(terrain_, box, weights.size(), layers),
                [&](const GridSpan& part, SpanGrid<PaintWeights>& values) {
                  part.each([&](glm::ivec2 at) {
                    std::array<int, max_splat_layers> amounts{};
                    std::copy_n(&weights[item_of(box, at) * layers], layers, amounts.begin());
                    const PaintWeights given = normalised_weights(amounts);
                    if (given != PaintWeights{}) values[at] = given;
                  });
                });
  return draft.commit();
}

uint64_t TerrainEditor::version() const { return terrain_.data().heightfield->version(); }

EditChanges TerrainEditor::changes_since(uint64_t version) const {
  if (version == this->version()) return {version, {}};
  const PlacedSamples placed(terrain_);
  const Heightfield& field = placed.field();
  const GroundSnapshot ground = field.now();
  EditChanges changes{ground.version(), {}};
  const auto add_area = [&](TileKey key, const EditNode& node) {
    const GridSpan reshaped = node.heights.changed_since(version);
    const GridSpan repainted = node.paint.changed_since(version);
    GridSpan samples = reshaped;
    samples.add(repainted);
    if (samples.empty()) return;
    samples = samples.moved(corner_of(key)).within(field.all_samples());
    const GridSpan corners = samples.grown(1).within(field.all_samples());
    changes.areas.push_back({to_sample_box(samples),
                             {placed.position(corners.first), placed.position(corners.last)},
                             !reshaped.empty(),
                             !repainted.empty()});
  };
  visit_edited_tiles(ground.edits({}), {}, field.tiles().depth, version, add_area);
  return changes;
}

EditCheckpoint TerrainEditor::checkpoint() const {
  EditCheckpoint checkpoint;
  checkpoint.terrain_ = terrain_.data().heightfield->identity();
  checkpoint.state_ = terrain_.data().heightfield->now().state();
  return checkpoint;
}

SampleBox TerrainEditor::restore(const EditCheckpoint& checkpoint) {
  const Heightfield& field = *terrain_.data().heightfield;
  if (checkpoint.terrain_ != field.identity())
    fail("{}: this checkpoint was not taken of it.", terrain_.data().name);
  EditDraft draft(field);
  draft.restore(GroundSnapshot(field, checkpoint.state_));
  return draft.commit();
}

SampleBox TerrainEditor::revert() {
  const Heightfield& field = *terrain_.data().heightfield;
  EditDraft draft(field);
  draft.restore(GroundSnapshot(field));
  return draft.commit();
}

}  // namespace talus
