#include <algorithm>
#include <cstring>

#include "core/hash.h"
#include "talus/core/error.h"
#include "talus/runtime/edits.h"

// The input is tried as it is, and then as the records of saved edits whose start and checksum fit.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const talus::Terrain terrain = talus::Terrain::from_heights(
      std::vector<float>(size_t{300} * 20, 1), {300, 20}, {1, 1}, {{"grass"}, {"mud"}});
  static const talus::Bytes no_edits = talus::TerrainEditor(terrain).save();
  talus::Bytes sealed(no_edits.begin(), no_edits.end() - sizeof(uint64_t));
  sealed.insert(sealed.end(), data, data + size);
  const auto checksum = std::bit_cast<std::array<uint8_t, 8>>(talus::hash_bytes(sealed));
  sealed.insert(sealed.end(), checksum.begin(), checksum.end());
  for (const talus::ByteView saved : {talus::ByteView(data, size), talus::ByteView(sealed)}) {
    try {
      talus::TerrainEditor(terrain).load(saved);
    } catch (const talus::Error&) {
      continue;
    }
  }
  return 0;
}
