#include "core/bytes.h"

#include "core/fail.h"

namespace talus {

void ByteReader::fail_short(uint64_t count, size_t item_size, std::string_view what) const {
  fail("the data is cut short: {:.0f} bytes are needed for {} at offset {}, and {} remain",
       static_cast<double>(count) * static_cast<double>(item_size), what, offset_, remaining());
}

}  // namespace talus
