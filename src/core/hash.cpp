#include "core/hash.h"

#include <xxhash.h>
#include <fstream>
#include <memory>

namespace talus {

uint64_t hash_bytes(ByteView bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::optional<uint64_t> hash_file(const std::filesystem::path& path) {
  constexpr std::streamsize piece = 1 << 17;
  const auto buffer = std::make_unique_for_overwrite<char[]>(piece);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_64bits_reset(state.get());
  std::ifstream file(path, std::ios::binary);
  while (file) {
    file.read(buffer.get(), piece);
    XXH3_64bits_update(state.get(), buffer.get(), file.gcount());
  }
  return file.eof() && !file.bad() ? std::optional(XXH3_64bits_digest(state.get())) : std::nullopt;
}

}  // namespace talus
