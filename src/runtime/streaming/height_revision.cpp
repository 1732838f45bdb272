#include "runtime/streaming/height_revision.h"

#include <cmath>

#include "runtime/selection/placed_heightfield.h"
#include "runtime/terrain/terrain_data.h"

namespace talus {
namespace {

size_t texel_item(glm::ivec2 texel) { return texel.y * HeightBuffers::side + texel.x; }

/// Moves a packed normal by a shift of its two stored bytes.
glm::i8vec4 shifted_normal(const Terrain& terrain, const BufferOptions& options, glm::i8vec4 base,
                           const NormalShift& shift) {
  if (shift == NormalShift{}) return base;
  const glm::dvec3 own =
      (options.y_up ? glm::dvec3(base.x, -base.z, base.y) : glm::dvec3(base.x, base.y, base.z)) *
      terrain.placement().scale;
  const glm::dvec2 folded =
      glm::dvec2(own) / (std::abs(own.x) + std::abs(own.y) + std::abs(own.z)) +
      glm::dvec2(shift[0], shift[1]) / (127.5 * shift_parts);
  return packed_normal(terrain, options,
                       {folded, std::max(1 - std::abs(folded.x) - std::abs(folded.y), 0.0)});
}

class HeightRevision {
 public:
  /// `target` is `held` itself to change it in place, or null to copy it at the first change.
  HeightRevision(const Terrain& terrain, const BufferOptions& options, const GroundSnapshot& ground,
                 const HeldHeights& held, HeldHeights* target)
      : terrain_(terrain),
        options_(options),
        ground_(ground),
        field_(ground.field()),
        held_(held),
        edits_(held.edits),
        used_(used_texels(field_.tiles().layout, held.key)),
        target_(target) {}

  /// Returns the copy, if it made one.
  std::shared_ptr<HeldHeights> run() {
    const EditNode* node = ground_.edits(held_.key);
    if (node != nullptr && node->version > edits_.version) {
      revise_heights(*node);
      if (options_.normals && field_.has_normal_map()) revise_normal_map(*node);
      if (!held_.splat.layers.empty()) revise_paint(*node);
      if (node->ground_version > edits_.version) ground_.update_ranges(held_.key, edits_.ranges);
    }
    if (options_.normals && !field_.has_normal_map()) revise_normals_from_heights();
    edits_.version = ground_.version();
    if (copy_) {
      copy_->edits = edits_;
      copy_->changed_first = changed_.first;
      copy_->changed_size = changed_.size();
    }
    return copy_;
  }

 private:
  /// Calls `write(buffers, texel)` for a texel and its repeats.
  template <class Write>
  void change(glm::ivec2 texel, const Write& write) {
    if (target_ == nullptr) target_ = (copy_ = std::make_shared<HeldHeights>(held_)).get();
    const GridSpan texels = with_repeats(texel, used_);
    texels.each([&](glm::ivec2 at) { write(*target_, at); });
    changed_.add(texels);
  }
  void set_normal(glm::ivec2 texel, glm::i8vec4 normal) {
    if (held_.normals[texel_item(texel)] == normal) return;
    change(texel, [&](HeldHeights& to, glm::ivec2 at) { to.normals[texel_item(at)] = normal; });
  }
  void set_paint(glm::ivec2 texel, const PaintWeights& weights) {
    if (weights_at(held_.splat, texel) == weights) return;
    change(texel, [&](HeldHeights& to, glm::ivec2 at) { set_weights(to.splat, at, weights); });
  }
  [[nodiscard]] bool is_finest() const { return held_.key.level == field_.tiles().depth; }

  void revise_heights(const EditNode& node) {
    const HeightWords words = field_.words();
    node.heights.visit(used_, edits_.version, [&](glm::ivec2 texel, const EditedSample& sample) {
      if (!sample.was_written) return;
      const float height = buffered_height(terrain_.placement(),
                                           sample.is_hole ? no_ground : words.metres(sample.now));
      const float old = held_.heights[texel_item(texel)];
      if (old == height || (std::isnan(old) && std::isnan(height))) return;
      change(texel, [&](HeldHeights& to, glm::ivec2 at) { to.heights[texel_item(at)] = height; });
    });
  }

  void revise_normal_map(const EditNode& node) {
    if (is_finest()) {
      node.normals.visit(
          used_, edits_.version, [&](glm::ivec2 texel, const std::optional<OctNormal>& normal) {
            if (!normal) return;
            set_normal(texel, packed_normal(terrain_, options_, decode_normal(*normal)));
          });
      return;
    }
    node.normal_shifts.visit_blocks(
        used_, edits_.version, [&](const GridSpan& block, const auto& shift_at) {
          edits_.stored_normals.write(
              block, 1, [&](glm::ivec2 texel, std::optional<glm::i8vec4>& stored) {
                if (!stored) stored = held_.normals[texel_item(texel)];
                set_normal(texel, shifted_normal(terrain_, options_, *stored, shift_at(texel)));
              });
        });
  }

  void revise_paint(const EditNode& node) {
    if (is_finest()) {
      node.paint.visit(used_, edits_.version, [&](glm::ivec2 texel, const PaintWeights& weights) {
        if (weights != PaintWeights{}) set_paint(texel, weights);
      });
      return;
    }
    node.paint_shifts.visit_blocks(
        used_, edits_.version, [&](const GridSpan& block, const auto& shift_at) {
          edits_.stored_paint.write(block, 1, [&](glm::ivec2 texel, PaintWeights& stored) {
            if (stored == PaintWeights{}) stored = weights_at(held_.splat, texel);
            set_paint(texel, shifted_weights(stored, shift_at(texel)));
          });
        });
  }

  /// A normal on the border also depends on the tile next door.
  void revise_normals_from_heights() {
    const TileKey key = held_.key;
    SampleReader reader(ground_, key.level);
    for (const glm::ivec2 step : {glm::ivec2(0), {-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
      const TileKey other{key.level, key.x + step.x, key.y + step.y};
      const EditNode* node = field_.tiles().layout.has_tile(other) ? ground_.edits(other) : nullptr;
      if (node == nullptr || node->ground_version <= edits_.version) continue;
      node->heights.visit_blocks(
          all_texels, edits_.version, [&](const GridSpan& block, const auto&) {
            block.grown(1)
                .moved(step * height_tile_quads)
                .within(used_)
                .each([&](glm::ivec2 texel) {
                  set_normal(texel, normal_from_heights(terrain_, options_, reader, key, texel));
                });
          });
    }
  }

  const Terrain& terrain_;
  const BufferOptions& options_;
  const GroundSnapshot& ground_;
  const Heightfield& field_;
  const HeldHeights& held_;
  HeldEdits& edits_;
  GridSpan used_;
  HeldHeights* target_;
  std::shared_ptr<HeldHeights> copy_;
  GridSpan changed_;
};

}  // namespace

void add_edits(const Terrain& terrain, const BufferOptions& options, const GroundSnapshot& ground,
               HeldHeights& held) {
  if (ground.is_edited()) HeightRevision(terrain, options, ground, held, &held).run();
}

std::shared_ptr<HeldHeights> revised_heights(const Terrain& terrain, const BufferOptions& options,
                                             const GroundSnapshot& ground,
                                             const HeldHeights& held) {
  if (held.edits.version >= ground.version()) return nullptr;
  return HeightRevision(terrain, options, ground, held, nullptr).run();
}

}  // namespace talus
