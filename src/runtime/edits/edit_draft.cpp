#include "runtime/edits/edit_draft.h"

#include "runtime/edits/edit_levels.h"
#include "runtime/edits/edit_normals.h"

namespace talus {
namespace {

/// Bounds the memory that a large edit takes while it is made.
template <class Visit>
void visit_parts(const GridSpan& span, const Visit& visit) {
  if (span.empty()) return;
  constexpr int side = 512;
  GridSpan{{0, 0}, (span.size() - 1) / side}.each([&](glm::ivec2 place) {
    const glm::ivec2 first = span.first + place * side;
    visit(GridSpan{first, first + (side - 1)}.within(span));
  });
}

/// The blocks that hold any of the samples. Neighbours share their borders.
GridSpan blocks_holding(const GridSpan& samples) {
  return {glm::max(samples.first - 1, 0) / height_block_quads, samples.last / height_block_quads};
}

/// The used texels of a tile that are copies of any of the finest samples.
GridSpan texels_copying(const HeightfieldLayout& layout, TileKey key, const GridSpan& samples) {
  const int stride = layout.stride(key.level);
  const auto rounded_up = [&](glm::ivec2 sample) { return (sample + (stride - 1)) / stride; };
  GridSpan texels{rounded_up(samples.first), samples.last / stride};
  for (const int axis : {0, 1}) {
    if (samples.last[axis] == layout.size[axis] - 1)
      texels.last[axis] = rounded_up(samples.last)[axis];
  }
  return texels.moved(-corner_of(key)).within(used_texels(layout, key));
}

/// Measures a finest tile's blocks again where they hold `changed`. `samples` covers those blocks.
void measure_edited_blocks(const Heightfield& field, TileKey key, const GridSpan& changed,
                           const SpanGrid<EditedSample>& samples, EditNode& node) {
  const GridSpan touched = blocks_holding(changed);
  const HeightWords words = field.words();
  const auto base = node.blocks ? nullptr : field.unedited_tile(key);
  const BlockRanges& before = base ? base->ranges : *node.blocks;
  auto blocks = std::make_shared<BlockRanges>();
  blocks->fill([&](glm::ivec2 block) {
    const glm::ivec2 first = corner_of(key) + block * height_block_quads;
    HeightRange range;
    if (first.x >= field.quads().x || first.y >= field.quads().y) return range;
    if (!touched.holds(first / height_block_quads))
      return before.around(block * height_block_quads, height_block_quads);
    GridSpan{first, first + height_block_quads}.within(samples.span).each([&](glm::ivec2 at) {
      if (!samples[at].is_hole) range.add(words.metres(samples[at].now));
    });
    return range;
  });
  node.blocks = std::move(blocks);
}

}  // namespace

EditDraft::EditDraft(const Heightfield& field)
    : field_(field),
      lock_(field.turn_to_edit()),
      before_(field.now()),
      state_(std::make_shared<detail::EditState>()) {
  if (before_.is_edited()) *state_ = *before_.state();
  ++state_->version;
}

void EditDraft::reshape(const GridSpan& span, const Change<EditedSample>& change) {
  visit_parts(span, [&](const GridSpan& part) { reshape_part(part, change); });
}

void EditDraft::repaint(const GridSpan& span, const Change<PaintWeights>& change) {
  visit_parts(span, [&](const GridSpan& part) { repaint_part(part, change); });
}

void EditDraft::reshape_part(const GridSpan& part, const Change<EditedSample>& change) {
  const HeightfieldLayout& layout = field_.tiles().layout;
  const uint64_t version = state_->version;
  // Ranges need whole blocks, and the normals next to the part need one more sample.
  const GridSpan blocks = blocks_holding(part);
  GridSpan window{blocks.first * height_block_quads, (blocks.last + 1) * height_block_quads};
  window.add(part.grown(2));
  SpanGrid<EditedSample> samples = so_far().samples(window.within(field_.all_samples()));

  SpanGrid<EditedSample> old(part);
  part.each([&](glm::ivec2 at) { old[at] = samples[at]; });
  change(part, samples);
  GridSpan changed;
  part.each([&](glm::ivec2 at) {
    if (samples[at] == old[at]) return;
    samples[at].was_written = true;
    changed.add(at);
  });
  if (changed.empty()) return;
  changed_.add(changed);

  const GridSpan turned = changed.grown(field_.has_normal_map() ? 1 : 0);
  change_nodes(turned.within(field_.all_samples()), [&](TileKey key, EditNode& node) {
    const bool is_finest = key.level == field_.tiles().depth;
    if (field_.has_normal_map() && is_finest) {
      set_finest_normals(layout, key, turned, samples, version, node);
    } else if (field_.has_normal_map()) {
      average_normal_shifts(layout, key, turned, version, node);
    }
    if (samples_under(layout, key).within(changed).empty()) return;

    const int stride = layout.stride(key.level);
    node.heights.write(texels_copying(layout, key, changed), version,
                       [&](glm::ivec2 texel, EditedSample& copy) {
                         const EditedSample& sample =
                             samples[glm::min((corner_of(key) + texel) * stride, field_.quads())];
                         if (sample.was_written) copy = sample;
                       });
    if (is_finest) measure_edited_blocks(field_, key, changed, samples, node);
    gather_ranges(field_.tiles(), key, node);
    node.ground_version = version;
    field_.reshaped_[field_.tiles().slot(key)].store(true, std::memory_order_release);
  });
}

void EditDraft::repaint_part(const GridSpan& part, const Change<PaintWeights>& change) {
  const HeightfieldLayout& layout = field_.tiles().layout;
  const uint64_t version = state_->version;
  const SpanGrid<PaintWeights> old = so_far().weights(part);
  SpanGrid<PaintWeights> weights = old;
  change(part, weights);
  GridSpan changed;
  part.each([&](glm::ivec2 at) {
    if (weights[at] != old[at]) changed.add(at);
  });
  if (changed.empty()) return;
  changed_.add(changed);

  change_nodes(changed, [&](TileKey key, EditNode& node) {
    if (key.level < field_.tiles().depth)
      return average_paint_shifts(layout, key, changed, version, node);
    const glm::ivec2 corner = corner_of(key);
    const GridSpan texels = texels_copying(layout, key, changed);
    node.paint.write(texels, version, [&](glm::ivec2 texel, PaintWeights& value) {
      if (weights[corner + texel] != old[corner + texel]) value = weights[corner + texel];
    });
    node.paint_shifts.write(texels, version, [&](glm::ivec2 texel, PaintShift& shift) {
      const PaintWeights& to = weights[corner + texel];
      const PaintWeights& from = old[corner + texel];
      for (size_t i = 0; i < shift.size(); ++i)
        shift[i] = static_cast<int16_t>(shift[i] + (to[i] - from[i]) * shift_parts);
    });
  });
}

void EditDraft::change_nodes(const GridSpan& samples, const NodeChange& change) {
  const HeightfieldLayout& layout = field_.tiles().layout;
  const auto replace = [&](const auto& self, TileKey key,
                           std::shared_ptr<const EditNode>& place) -> void {
    if (!layout.has_tile(key) || samples_under(layout, key).within(samples).empty()) return;
    auto node = place ? std::make_shared<EditNode>(*place) : std::make_shared<EditNode>();
    node->version = state_->version;
    for (int quadrant = 0; quadrant < 4; ++quadrant)
      self(self, key.child(quadrant), node->children[quadrant]);
    change(key, *node);
    place = std::move(node);
  };
  replace(replace, {}, state_->root);
}

void EditDraft::restore(const GroundSnapshot& earlier) {
  const uint64_t since = earlier.version();
  const auto restore_tile = [&](TileKey key, const EditNode& node) {
    const auto samples_of = [&](const GridSpan& texels) {
      return texels.moved(corner_of(key)).within(field_.all_samples());
    };
    reshape(samples_of(node.heights.changed_since(since)),
            [&](const GridSpan& part, SpanGrid<EditedSample>& samples) {
              const SpanGrid<EditedSample> wanted = earlier.samples(part);
              part.each([&](glm::ivec2 at) {
                samples[at].now = wanted[at].now;
                samples[at].is_hole = wanted[at].is_hole;
              });
            });
    repaint(samples_of(node.paint.changed_since(since)),
            [&](const GridSpan& part, SpanGrid<PaintWeights>& weights) {
              weights = earlier.weights(part);
            });
  };
  visit_edited_tiles(before_.edits({}), {}, field_.tiles().depth, since, restore_tile);
}

SampleBox EditDraft::commit() {
  if (changed_.empty()) return {};
  const std::scoped_lock lock(field_.state_mutex_);
  field_.state_ = state_;
  field_.version_.store(state_->version, std::memory_order_release);
  return to_sample_box(changed_);
}

}  // namespace talus
