#include "runtime/heightfield/ground_snapshot.h"

#include <algorithm>
#include <cmath>

#include "runtime/heightfield/heightfield.h"

namespace talus {
namespace {

/// A tile with its edits. It holds the tile that it was made from, which so stays in its cache.
template <class Tile>
struct EditedCopy {
  std::shared_ptr<const Tile> base;
  Tile tile;

  explicit EditedCopy(std::shared_ptr<const Tile> from) : base(std::move(from)), tile(*base) {}
};

/// Calls `visit(key, texels)` for as few finest tiles as hold a span of samples.
template <class Visit>
void visit_tiles_of(const Heightfield& field, const GridSpan& span, const Visit& visit) {
  if (span.empty()) return;
  const glm::ivec2 first = glm::min(span.first, field.quads() - 1);
  const GridSpan quads{first, glm::max(span.last - 1, first)};
  GridSpan{quads.first >> height_tile_shift, quads.last >> height_tile_shift}.each(
      [&](glm::ivec2 place) {
        const TileKey key{field.tiles().depth, place.x, place.y};
        visit(key, span.moved(-corner_of(key)).within(all_texels));
      });
}

TileKey tile_of_sample(const Heightfield& field, glm::ivec2 sample) {
  return field.tiles().tile_over(glm::min(sample, field.quads() - 1), field.tiles().depth);
}

}  // namespace

const EditNode* GroundSnapshot::edits(TileKey key) const {
  const EditNode* node = state_ ? state_->root.get() : nullptr;
  for (int level = 1; node != nullptr && level <= key.level; ++level) {
    node = node->children[key.ancestor(level).quadrant()].get();
  }
  return node;
}

const EditNode* GroundSnapshot::ground_edits(TileKey key) const {
  const EditNode* node = edits(key);
  return node != nullptr && node->ground_version > 0 ? node : nullptr;
}

HeightRange GroundSnapshot::range(TileKey key) const {
  const EditNode* node = ground_edits(key);
  return node != nullptr ? node->range : field_->tiles().range(key);
}

double GroundSnapshot::span(size_t item) const {
  const auto item_of = [&](const std::vector<double>& spans) {
    return spans[std::min(item, spans.size() - 1)];
  };
  const double unedited = item_of(field_->tiles().layout.spans);
  const EditNode* root = ground_edits({});
  return root != nullptr ? std::max(unedited, item_of(root->spans)) : unedited;
}

void GroundSnapshot::update_ranges(TileKey key, BlockRanges& ranges) const {
  if (ground_edits(key) == nullptr) return;
  const HeightTiles& tiles = field_->tiles();
  const int quads = height_block_quads << (tiles.depth - key.level);
  const int level =
      std::min(key.level + std::countr_zero(unsigned{height_tile_blocks}), tiles.depth);
  const BlockRanges before = ranges;
  ranges.fill([&](glm::ivec2 block) {
    const glm::ivec2 first = (glm::ivec2(key.x, key.y) * height_tile_blocks + block) * quads;
    if (first.x >= field_->quads().x || first.y >= field_->quads().y) return HeightRange{};
    const EditNode* node = ground_edits(tiles.tile_over(first, level));
    if (node == nullptr) return before.around(block * height_block_quads, height_block_quads);
    return quads < height_tile_quads ? node->blocks->around(first % height_tile_quads, quads)
                                     : node->range;
  });
}

std::shared_ptr<const HeightSamples> GroundSnapshot::tile(TileKey key) const {
  const EditNode* node = state_ ? ground_edits(key) : nullptr;
  if (node == nullptr) return field_->unedited_tile(key);
  const HeightTiles& tiles = field_->tiles();
  return field_->edited_tiles().get(tiles.slot(key), node->ground_version, [&] {
    const auto copy = std::make_shared<EditedCopy<HeightSamples>>(field_->unedited_tile(key));
    HeightSamples& tile = copy->tile;
    const GridSpan used = used_texels(tiles.layout, key);
    const HeightWords words = field_->words();
    node->heights.visit(used, 0, [&](glm::ivec2 texel, const EditedSample& sample) {
      if (!sample.was_written) return;
      const auto value =
          static_cast<float>(sample.is_hole ? no_ground : words.steps(sample.now) - tile.base);
      with_repeats(texel, used).each([&](glm::ivec2 at) {
        tile.values[at.y * height_tile_samples + at.x] = value;
      });
    });
    update_ranges(key, tile.ranges);
    return std::shared_ptr<const HeightSamples>(copy, &tile);
  });
}

std::shared_ptr<const SplatTile> GroundSnapshot::paint(TileKey key) const {
  if (!field_->is_painted()) return nullptr;
  const EditNode* node = edits(key);
  if (node == nullptr || node->paint_shifts.empty()) return field_->unedited_paint(key);
  const auto copy = std::make_shared<EditedCopy<SplatTile>>(field_->unedited_paint(key));
  const GridSpan used = used_texels(field_->tiles().layout, key);
  node->paint_shifts.visit(used, 0, [&](glm::ivec2 texel, const PaintShift& shift) {
    if (shift == PaintShift{}) return;
    const PaintWeights weights = shifted_weights(weights_at(*copy->base, texel), shift);
    with_repeats(texel, used).each([&](glm::ivec2 at) { set_weights(copy->tile, at, weights); });
  });
  return {copy, &copy->tile};
}

PaintWeights GroundSnapshot::weights(glm::ivec2 sample) const {
  if (!field_->is_painted()) return {};
  const TileKey key = tile_of_sample(*field_, sample);
  const glm::ivec2 texel = sample - corner_of(key);
  const EditNode* node = edits(key);
  const PaintWeights edited = node != nullptr ? node->paint.at(texel) : PaintWeights{};
  return edited != PaintWeights{} ? edited : weights_at(*field_->unedited_paint(key), texel);
}

int GroundSnapshot::material_at(glm::dvec2 position) const {
  if (!field_->is_painted()) return -1;
  const glm::ivec2 sample(position + 0.5);
  const TileKey key = tile_of_sample(*field_, sample);
  const glm::ivec2 texel = sample - corner_of(key);
  if (const EditNode* node = edits(key)) {
    const PaintWeights edited = node->paint.at(texel);
    const auto strongest = std::ranges::max_element(edited);
    if (*strongest > 0) return static_cast<int>(strongest - edited.begin());
  }
  return field_->unedited_material(key, texel);
}

SpanGrid<EditedSample> GroundSnapshot::samples(const GridSpan& span) const {
  SpanGrid<EditedSample> samples(span);
  const bool are_floats = field_->words().are_floats;
  visit_tiles_of(*field_, span, [&](TileKey key, const GridSpan& texels) {
    const glm::ivec2 corner = corner_of(key);
    const auto tile = field_->unedited_tile(key);
    texels.each([&](glm::ivec2 texel) {
      const float value = tile->values[texel.y * height_tile_samples + texel.x];
      const bool is_hole = std::isnan(value);
      const int32_t word = is_hole      ? HeightWords::unknown
                           : are_floats ? HeightWords::of_float(value)
                                        : static_cast<int32_t>(tile->base + value);
      samples[corner + texel] = {word, word, is_hole};
    });
    const EditNode* node = edits(key);
    if (node == nullptr) return;
    node->heights.visit(texels, 0, [&](glm::ivec2 texel, const EditedSample& sample) {
      if (sample.was_written) samples[corner + texel] = sample;
    });
  });
  return samples;
}

SpanGrid<PaintWeights> GroundSnapshot::weights(const GridSpan& span) const {
  SpanGrid<PaintWeights> weights(span);
  visit_tiles_of(*field_, span, [&](TileKey key, const GridSpan& texels) {
    const glm::ivec2 corner = corner_of(key);
    const auto tile = field_->unedited_paint(key);
    texels.each([&](glm::ivec2 texel) { weights[corner + texel] = weights_at(*tile, texel); });
    const EditNode* node = edits(key);
    if (node == nullptr) return;
    node->paint.visit(texels, 0, [&](glm::ivec2 texel, const PaintWeights& edited) {
      if (edited != PaintWeights{}) weights[corner + texel] = edited;
    });
  });
  return weights;
}

void follow_edits(const GroundSnapshot& ground, std::vector<Instance>& instances) {
  if (ground.ground_edits({}) == nullptr) return;
  const Heightfield& field = ground.field();
  SampleReader reader(ground);
  for (Instance& instance : instances) {
    const glm::dvec2 position =
        glm::clamp(field.to_grid(instance.position), glm::dvec2(0), glm::dvec2(field.quads()));
    const glm::ivec2 quad = glm::min(glm::ivec2(position), field.quads() - 1);
    const TileKey key = tile_of_sample(field, quad);
    const EditNode* node = ground.ground_edits(key);
    if (node == nullptr) continue;
    bool has_moved = false;
    GridSpan{quad, quad + 1}.moved(-corner_of(key)).each([&](glm::ivec2 texel) {
      has_moved |= node->heights.at(texel).differs();
    });
    if (has_moved) instance.position.z = reader.height_at(position);
  }
  std::erase_if(instances, [](const Instance& one) { return std::isnan(one.position.z); });
}

}  // namespace talus
