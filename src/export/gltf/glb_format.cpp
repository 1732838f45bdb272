#include "export/gltf/glb_format.h"

#include <limits>

#include "core/fail.h"
#include "core/text.h"

namespace talus {

Bytes glb_file_head(std::string json, std::optional<uint64_t> buffer_size, size_t alignment) {
  // The 20 bytes before the text count too.
  while ((20 + json.size()) % alignment != 0) json += ' ';
  const uint64_t total = 20 + json.size() + (buffer_size ? 8 + *buffer_size : 0);
  if (total > std::numeric_limits<uint32_t>::max()) {
    fail("the scene takes {}, and a .glb file holds 4 GiB at most", size_in_words(total));
  }
  ByteWriter head;
  head.put_array(bytes_of("glTF"));
  head.put(uint32_t{2});
  head.put(static_cast<uint32_t>(total));
  head.put(static_cast<uint32_t>(json.size()));
  head.put_array(bytes_of("JSON"));
  head.put_array(bytes_of(json));
  if (buffer_size) {
    head.put(static_cast<uint32_t>(*buffer_size));
    head.put_array(bytes_of({"BIN\0", 4}));
  }
  return head.take();
}

}  // namespace talus
