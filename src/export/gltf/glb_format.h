#pragma once

#include <optional>
#include <string>

#include "core/bytes.h"

namespace talus {

inline constexpr int gltf_byte = 5120;
inline constexpr int gltf_unsigned_byte = 5121;
inline constexpr int gltf_unsigned_short = 5123;
inline constexpr int gltf_unsigned_int = 5125;
inline constexpr int gltf_float = 5126;
inline constexpr int gltf_array_buffer = 34962;
inline constexpr int gltf_element_array_buffer = 34963;
inline constexpr int gltf_linear = 9729;
inline constexpr int gltf_linear_mipmap_linear = 9987;

inline constexpr const char* meshopt_extension = "EXT_meshopt_compression";
inline constexpr const char* quantization_extension = "KHR_mesh_quantization";

/// All of a .glb file before its buffer's bytes, if it has a buffer. The JSON is padded so that
/// they start at a multiple of `alignment`, which is 4 or 8. Throws Error past the format's 4 GiB.
[[nodiscard]] Bytes glb_file_head(std::string json, std::optional<uint64_t> buffer_size,
                                  size_t alignment);

}  // namespace talus
