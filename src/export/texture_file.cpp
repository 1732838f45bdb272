#include "export/texture_file.h"

#include "core/fail.h"
#include "inputs/files/recording.h"
#include "sources/mesh/texture_name.h"

namespace talus {

std::filesystem::path find_texture(const std::filesystem::path& texture,
                                   const std::filesystem::path& terrain) {
  TextureName name = TextureName::parse(texture.string());
  const std::filesystem::path file = name.file;
  for (const std::filesystem::path& place : {file, terrain.parent_path() / file.filename()}) {
    // As an absolute path, so that a name from a terrain cannot be taken for a URL.
    const std::string whole = std::filesystem::absolute(place).string();
    if (!whole.starts_with("/vsi")) record_file(whole);
    name.file = place.string();
    if (std::error_code absent; std::filesystem::exists(place, absent)) return name.text();
  }
  return texture;
}

Bytes read_texture_file(const std::filesystem::path& file) {
  return read_texture_bytes(file.string(), 256 << 20);
}

Picture read_texture(const std::filesystem::path& file) {
  constexpr int longest_side = 16384;
  const Bytes bytes = read_texture_file(file);
  try {
    return decode_picture(bytes, longest_side);
  } catch (const Error& error) {
    fail("{}: {}.", file.string(), error.what());
  }
}

}  // namespace talus
