#include "archive/hash.h"

#include <xxhash.h>

namespace talus {

uint64_t hash_bytes(ByteView bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace talus
