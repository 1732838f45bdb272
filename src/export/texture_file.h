#pragma once

#include <filesystem>

#include "inputs/files/recording.h"

namespace talus {

/// Finds a material's texture file: at the path it had when `terrain` was made, or else beside the
/// terrain, which may have been moved. The file is recorded as an input.
[[nodiscard]] inline std::filesystem::path find_texture(const std::filesystem::path& texture,
                                                        const std::filesystem::path& terrain) {
  const std::filesystem::path beside = terrain.parent_path() / texture.filename();
  for (const std::filesystem::path& place : {texture, beside}) {
    // As an absolute path, so that a name from a terrain cannot be taken for a URL.
    const std::string whole = std::filesystem::absolute(place).string();
    if (!whole.starts_with("/vsi")) record_file(whole);
    if (std::error_code absent; std::filesystem::exists(place, absent)) return place;
  }
  return texture;
}

}  // namespace talus
