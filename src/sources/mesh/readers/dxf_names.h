#pragma once

#include <map>
#include <string>
#include <string_view>

#include "sources/mesh/readers/dxf_records.h"

namespace talus {

struct DxfLayer {
  std::string name;
  /// Hides what is on it, and all of any block that is inserted on it.
  bool is_frozen = false;
  /// Hides only what is on it.
  bool is_off = false;
};

/// A drawing's layers, and the encoding of its names. Text that is passed in must outlive this.
class DxfNames {
 public:
  DxfNames(MeshInput& input, bool is_binary, bool is_converted)
      : input_(input),
        is_decoded_(!is_binary && input.has_known_encoding()),
        believes_off_(!is_converted) {}

  /// Each reads the current record.
  void read_header(const DxfRecords& records);
  void read_layer(const DxfRecords& records);

  [[nodiscard]] const std::string& name(std::string_view text);
  /// The layer that an entity names. One that the drawing does not define is visible.
  [[nodiscard]] const DxfLayer& layer(std::string_view text);

 private:
  const MeshInput& input_;
  bool is_decoded_;
  /// Some releases of LibreDWG write every layer as off, so its files must show one that is on.
  bool believes_off_;
  std::string code_page_;
  /// By their names without letter case.
  std::map<std::string, DxfLayer> defined_;
  /// By the file's own text, since every face asks.
  std::map<std::string_view, std::string> names_;
  std::map<std::string_view, DxfLayer> layers_;
};

}  // namespace talus
