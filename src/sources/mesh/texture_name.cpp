#include "sources/mesh/texture_name.h"

#include <charconv>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "core/with_origin.h"
#include "sources/mesh/readers/gltf_data.h"

namespace talus {
namespace {

constexpr std::string_view image_mark = "#image=";

}  // namespace

TextureName TextureName::parse(const std::string& text) {
  const size_t mark = text.rfind(image_mark);
  if (mark == std::string::npos) return {text, {}};
  int image = 0;
  const char* end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data() + mark + image_mark.size(), end, image);
  if (fault != std::errc() || stop != end) return {text, {}};
  return {text.substr(0, mark), image};
}

std::string TextureName::text() const {
  return image ? fmt::format("{}{}{}", file, image_mark, *image) : file;
}

Bytes read_texture_bytes(const std::string& texture, uint64_t limit) {
  const TextureName name = TextureName::parse(texture);
  if (!name.image) return read_file(texture, limit);
  // A name from a terrain must not lead to a server.
  if (std::error_code absent; !std::filesystem::is_regular_file(name.file, absent))
    fail("{}: no such file.", name.file);
  MeshInput input(std::filesystem::absolute(name.file).string(), "");
  Bytes picture = with_origin(name.file, [&] { return GltfData(input).inner_image(*name.image); });
  if (picture.size() > limit) fail("{}: is larger than {}.", texture, size_in_words(limit));
  return picture;
}

}  // namespace talus
