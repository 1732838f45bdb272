#pragma once

#include <set>
#include <string>
#include <vector>

#include "talus/core/box.h"
#include "talus/formats/drawing_unit.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// All of a DXF file but its entities: the least that AutoCAD 2007 and later open.
class DxfFrame {
 public:
  /// What extended data are filed under.
  static constexpr std::string_view application = "TALUS";
  /// The handle of model space, which owns the entities.
  static constexpr uint64_t model_space = 0x1f;

  explicit DxfFrame(DrawingUnit unit);

  /// Adds a layer of this colour, and returns the name that it got: a legal one, and its own.
  [[nodiscard]] std::string add_layer(const Material& material);
  [[nodiscard]] uint64_t new_handle() { return next_handle_++; }

  /// Call it when all layers and handles have been given out.
  [[nodiscard]] std::string before_entities(const Box3& extent, bool has_extended_data) const;
  [[nodiscard]] static std::string after_entities();

 private:
  struct DxfLayer {
    std::string name;
    glm::dvec3 colour = Material().colour;
    uint64_t handle = 0;
  };

  [[nodiscard]] std::string layer_table() const;

  DrawingUnit unit_;
  uint64_t next_handle_;
  /// Every drawing has the layer 0, and has it first.
  std::vector<DxfLayer> layers_;
  /// The names that `add_layer` has given, with their case folded.
  std::set<std::string> taken_;
};

}  // namespace talus
