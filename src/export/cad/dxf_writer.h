#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string>

#include "export/cad/dxf_frame.h"
#include "export/cad/spooled_text.h"
#include "talus/core/attribute.h"

namespace talus {

/// What an entity has beside its shape.
struct DxfLabel {
  /// From DxfWriter::add_layer.
  std::string layer;
  /// From `dxf_extended_data`.
  std::string data = {};
};

struct DxfExtendedData {
  std::string groups;
  /// The attributes that were cut short or left out, for want of room.
  int64_t cut = 0;
};

/// Each attribute as one string, "NAME=VALUE".
[[nodiscard]] DxfExtendedData dxf_extended_data(std::span<const Attribute> attributes);

/// Writes a DXF file of any size. Positions are given in metres east, north and up.
class DxfWriter {
 public:
  /// `staged` must outlive this. Messages call the file `shown`.
  DxfWriter(const StagedFile& staged, const std::filesystem::path& shown, DrawingUnit unit);

  /// As DxfFrame::add_layer.
  [[nodiscard]] std::string add_layer(const Material& material) {
    return frame_.add_layer(material);
  }

  void add_point(const DxfLabel& label, const glm::dvec3& point);
  /// A 3D polyline, which is closed if the line ends where it starts.
  void add_line(const DxfLabel& label, std::span<const glm::dvec3> line);
  void add_face(const DxfLabel& label, const std::array<glm::dvec3, 3>& corners);

  /// Puts the file together in the stage, which ends the writer's use.
  void finish();

 private:
  /// Returns the entity's handle.
  uint64_t start_entity(std::string_view type, std::string_view layer,
                        uint64_t owner = DxfFrame::model_space);
  void put_data(const DxfLabel& label);
  void put_position(const glm::dvec3& metres, uint64_t number = 0);

  const StagedFile& staged_;
  std::filesystem::path shown_;
  DrawingUnit unit_;
  DxfFrame frame_;
  SpooledText entities_;
  bool has_extended_data_ = false;
  /// In the drawing's unit.
  Box3 extent_;
};

}  // namespace talus
