#pragma once

#include <cstddef>
#include <cstdint>
#include <glm/vec2.hpp>
#include <memory>
#include <span>
#include <vector>

#include "talus/runtime/terrain.h"

/// Changing a heightfield's heights, paint and holes while it is queried and drawn.
namespace talus {

namespace detail {
struct EditState;
}

/// A rectangle of a heightfield's finest samples. Sample (0, 0) is the south-west one. An array for
/// a box has one item for each sample, row by row from the south.
struct SampleBox {
  glm::ivec2 first{0};
  glm::ivec2 size{0};

  [[nodiscard]] bool empty() const { return size.x <= 0 || size.y <= 0; }
  [[nodiscard]] size_t count() const {
    return empty() ? 0 : static_cast<size_t>(size.x) * static_cast<size_t>(size.y);
  }
  bool operator==(const SampleBox&) const = default;
};

/// A disc in world metres. Its weight is 1 out to `hardness` times the radius, and from there eases
/// to 0 at the radius. It may reach beyond the terrain.
struct Brush {
  glm::dvec2 centre{0};
  double radius = 1;
  /// From 0 to 1.
  double hardness = 0;
};

/// A bowl that is dug into the ground as it lies, in world metres.
struct Crater {
  glm::dvec2 centre{0};
  /// To the crest of the rim, which slopes away for half as far again.
  double radius = 10;
  /// How far the centre sinks.
  double depth = 3;
  /// How far the crest rises.
  double rim = 0.5;
};

/// Where the edits after some version lie.
struct EditedArea {
  /// Holds every sample that changed, and perhaps up to 15 more on each side.
  SampleBox samples;
  /// In the world. It is one quad wider all round, and so holds every triangle that changed.
  Box2 box;
  /// Whether heights or holes changed, and whether paint did.
  bool ground = false;
  bool paint = false;
};

struct EditChanges {
  /// Pass this to the next call.
  uint64_t version = 0;
  /// At most one for each finest tile.
  std::vector<EditedArea> areas;
};

/// A terrain's edits at one moment, to return to. It shares all that has not changed since.
class EditCheckpoint {
 private:
  friend class TerrainEditor;
  std::shared_ptr<const void> terrain_;
  std::shared_ptr<const detail::EditState> state_;
};

/// Edits a heightfield, whether it came from an archive, a tile source or an array. An editor is as
/// cheap as a Terrain and holds nothing else: the edits belong to the terrain, and all its copies
/// share them. They last in memory until the last copy goes, and no file is written.
///
/// Positions and heights are the world's, by the terrain's placement. A baked terrain rounds
/// heights to its height step, and an array to floats.
///
/// Safe to use from several threads, also while others query and stream. An edit happens whole, or
/// throws an Error and changes nothing. Each query sees all of it or none of it. An edit waits for
/// the finest tiles under it if no query has read them yet. Each returns the smallest box that
/// holds the samples it changed.
class TerrainEditor {
 public:
  /// Throws Error if the terrain's surface is mesh tiles.
  explicit TerrainEditor(Terrain terrain);

  [[nodiscard]] const Terrain& terrain() const { return terrain_; }

  /// All the samples, and those that lie in a box of the world.
  [[nodiscard]] SampleBox samples() const;
  [[nodiscard]] SampleBox samples_in(const Box2& area) const;
  /// Where a sample lies in the world.
  [[nodiscard]] glm::dvec2 position(glm::ivec2 sample) const;

  /// These four throw Error if `box` is not within `samples()`, or the array has another length.
  ///
  /// NaN is a hole, which takes away the triangles round its sample. Writing NaN cuts one, and
  /// writing a height fills it.
  void read_heights(const SampleBox& box, std::span<double> heights) const;
  SampleBox write_heights(const SampleBox& box, std::span<const double> heights);
  /// Each sample has one weight for each of Terrain::materials, side by side. Weights that are
  /// written are scaled to sum to 255, and a sample whose weights are all 0 is left as it is.
  /// Throws Error if the terrain has no paint.
  void read_paint(const SampleBox& box, std::span<uint8_t> weights) const;
  SampleBox write_paint(const SampleBox& box, std::span<const uint8_t> weights);

  /// The brushes leave holes as they are. Terrains that stand side by side still meet if each gets
  /// the same call. A `strength` is from 0 to 1, and multiplies the brush's weight.
  SampleBox dig(const Crater& crater);
  /// Lowers the ground if `metres` is negative.
  SampleBox raise(const Brush& brush, double metres);
  SampleBox flatten(const Brush& brush, double height, double strength = 1);
  /// Moves each sample towards the mean of those next to it.
  SampleBox smooth(const Brush& brush, double strength = 1);
  /// `layer` is a position in Terrain::materials.
  SampleBox paint(const Brush& brush, int layer, double strength = 1);
  /// These two take every sample within the radius. Filling brings back the height that was cut.
  /// Where the terrain never had ground, it spans the hole from the ground within the brush.
  SampleBox cut_hole(const Brush& brush);
  SampleBox fill_hole(const Brush& brush);

  /// 0 until the first edit. It rises with each one that changes anything.
  [[nodiscard]] uint64_t version() const;
  /// For refreshing what was made from the ground, such as collision shapes. Any version will do,
  /// however old.
  [[nodiscard]] EditChanges changes_since(uint64_t version) const;
  /// Terrain::index describes the stored tiles. This is the same list with the edits counted in.
  [[nodiscard]] std::vector<TileEntry> index() const;

  /// For undo and redo. Restoring is an edit like any other, so the version rises. Throws Error if
  /// the checkpoint is another terrain's.
  [[nodiscard]] EditCheckpoint checkpoint() const;
  SampleBox restore(const EditCheckpoint& checkpoint);
  /// Takes back every edit.
  SampleBox revert();

  /// All that differs from the unedited terrain, compressed, for a saved game. `talus edit` writes
  /// such bytes into an archive.
  [[nodiscard]] std::vector<uint8_t> save() const;
  /// Replaces the edits with saved ones. Throws Error if the bytes are damaged, or were saved from
  /// another grid, from other ground under the edited samples, or with other layers of paint.
  SampleBox load(std::span<const uint8_t> saved);

 private:
  Terrain terrain_;
};

}  // namespace talus
