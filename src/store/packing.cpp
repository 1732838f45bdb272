#include "store/packing.h"

#include <zstd.h>

#include <memory>

#include "core/fail.h"
#include "core/hash.h"
#include "core/reused.h"
#include "formats/gzip.h"
#include "formats/layer_kinds.h"
#include "store/tile_store.h"

namespace talus {
namespace {

struct Packer {
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state{ZSTD_createCCtx(), ZSTD_freeCCtx};
};
struct Unpacker {
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

Bytes zstd_compress(ByteView bytes, int level, bool with_checksum) {
  Reused<Packer> packer;
  ZSTD_CCtx* const context = packer->state.get();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, static_cast<int>(with_checksum));
  Bytes out(ZSTD_compressBound(bytes.size()));
  const size_t size = ZSTD_compress2(context, out.data(), out.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) fail("zstd failed: {}", ZSTD_getErrorName(size));
  out.resize(size);
  out.shrink_to_fit();
  return out;
}

Bytes zstd_decompress(ByteView bytes, size_t limit) {
  // The values for "unknown" and "error" are huge, so this refuses them too.
  const uint64_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (size > limit) fail("its zstd frame has no size, or one above {} bytes", limit);
  Reused<Unpacker> unpacker;
  Bytes out(size);
  if (ZSTD_decompressDCtx(unpacker->state.get(), out.data(), size, bytes.data(), bytes.size()) !=
      size) {
    fail("its zstd frame does not unpack");
  }
  return out;
}

}  // namespace

PackedTile pack_tile(Packing packing, Layer layer, TileEntry entry, ByteView bytes) {
  if (bytes.size() > max_tile_bytes) {
    fail("{} tile {} would take {} bytes, and the limit is {}.", to_string(layer),
         to_string(entry.key), bytes.size(), max_tile_bytes);
  }
  PackedTile tile{layer, entry};
  switch (packing) {
    case Packing::zstd:
      tile.body = zstd_compress(bytes, kind_of(layer).compression, false);
      break;
    case Packing::gzip:
      tile.body = gzip(bytes);
      break;
    case Packing::plain:
      tile.body.assign(bytes.begin(), bytes.end());
      break;
  }
  tile.entry.stored_size = static_cast<uint32_t>(tile.body.size());
  tile.checksum = hash_bytes(tile.body);
  return tile;
}

bool is_intact(const PackedTile& tile) { return hash_bytes(tile.body) == tile.checksum; }

Bytes unpack_tile(const PackedTile& tile, bool from_folder, const std::string& terrain) {
  try {
    if (!is_intact(tile)) fail("it fails its checksum");
    if (!from_folder) return zstd_decompress(tile.body, max_tile_bytes);
    return is_gzip(tile.body) ? gunzip(tile.body, max_tile_bytes) : tile.body;
  } catch (const Error& error) {
    fail("{}: {} tile {}: {}. The terrain is damaged; make it again from its sources{}.", terrain,
         to_string(tile.layer), to_string(tile.entry.key), error.what(),
         from_folder ? ", with --force" : "");
  }
}

Bytes pack_summary(ByteView bytes) {
  return bytes.empty() ? Bytes() : zstd_compress(bytes, 1, true);
}

Bytes unpack_summary(ByteView bytes, const std::string& terrain) {
  try {
    return bytes.empty() ? Bytes() : zstd_decompress(bytes, 4 * max_tile_bytes);
  } catch (const Error& error) {
    fail("{}: a cell's summary is damaged: {}. Remove it and make it again from its sources.",
         terrain, error.what());
  }
}

}  // namespace talus
