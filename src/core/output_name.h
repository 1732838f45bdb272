#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace talus {

/// What an output's name promises that it is. No job writes anything else under that name.
enum class NameKind : uint8_t {
  /// No extension that means a format, as in "out", "v1.2" or "a.zip/". It suits any output.
  plain,
  archive,
  /// PMTiles or MBTiles.
  web_tiles,
  gltf,
  obj,
  dxf,
  landxml,
  geotiff,
  maszyna,
  cloud,
  /// Any other well-known kind of file.
  other,
};

[[nodiscard]] NameKind kind_named(const std::filesystem::path& output);

/// Throws an Error unless the name is plain or of one of these kinds. `writes` says what the job
/// can write, as in "bake writes a .talus archive".
void require_fitting_name(const std::filesystem::path& output,
                          std::initializer_list<NameKind> kinds, std::string_view writes);

}  // namespace talus
