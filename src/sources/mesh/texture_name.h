#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/bytes.h"

namespace talus {

/// What Material::texture says: a picture's file, or an image inside a glTF file, which is written
/// as in "level.glb#image=3".
struct TextureName {
  std::string file;
  std::optional<int> image;

  [[nodiscard]] static TextureName parse(const std::string& text);
  [[nodiscard]] std::string text() const;
};

/// The bytes of a texture's picture. Throws an Error that names the file if they cannot be read, or
/// are more than `limit`.
[[nodiscard]] Bytes read_texture_bytes(const std::string& texture, uint64_t limit);

}  // namespace talus
