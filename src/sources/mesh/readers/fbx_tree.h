#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sources/mesh/mesh_input.h"

namespace talus {

/// A number, in both forms, or text.
struct FbxValue {
  int64_t whole = 0;
  double real = 0;
  std::string text;
};

/// A record of an FBX file. Only the arrays that geometry needs are kept.
struct FbxNode {
  std::string name;
  std::vector<FbxValue> values;
  std::vector<double> array;
  std::vector<FbxNode> children;

  /// The first child of that name, or an empty node.
  [[nodiscard]] const FbxNode& child(std::string_view wanted) const;
  /// Zero and no text if there are too few.
  [[nodiscard]] const FbxValue& value(size_t index) const;
};

[[nodiscard]] bool is_binary_fbx(const MeshInput& input);

/// Parses binary or text FBX into a nameless root. Throws an Error that names the file.
[[nodiscard]] FbxNode parse_fbx(MeshInput& input);

}  // namespace talus
