#pragma once

#include <string>

#include "formats/vctr/vctr.h"

/// The parts of the vctr codec.
namespace talus::vctr {

inline constexpr std::string_view magic = "vctr";
inline constexpr size_t cesium_header_size = 44;

/// The decoders take a whole tile whose magic, version and length have been checked.
[[nodiscard]] Bytes encode_cesium(const VctrTile& tile);
[[nodiscard]] VctrTile decode_cesium(ByteView bytes, Frame frame);
[[nodiscard]] Bytes encode_draft(const VctrTile& tile);
[[nodiscard]] VctrTile decode_draft(ByteView bytes, Frame frame);

/// Starts a tile; `finish_tile` fills in its length.
[[nodiscard]] ByteWriter start_tile();
[[nodiscard]] Bytes finish_tile(ByteWriter& out);

/// The JSON of a batch table that holds the given rows of the columns.
[[nodiscard]] std::string encode_batch_table(std::span<const PropertyColumn> columns,
                                             std::span<const uint32_t> rows);

/// Columns of one length. Those in `binary` have `binary_rows`. Nested values become JSON text.
[[nodiscard]] std::vector<PropertyColumn> decode_batch_table(ByteView json, ByteView binary,
                                                             size_t binary_rows);

/// Throws an Error unless the shape's triangles are whole and its heights finite and in order.
void check_shape(const PolygonShape& shape, size_t number);

}  // namespace talus::vctr
