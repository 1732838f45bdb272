// Version 1 of the attribute stream is decoded here, as appendix A of KHR_meshopt_compression
// describes it, because Debian 12's meshoptimizer reads only version 0.

#include "sources/mesh/readers/gltf_meshopt.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/fail.h"

namespace talus {
namespace {

constexpr uint8_t meshopt_version_1 = 0xa1;
constexpr size_t meshopt_group_size = 16;
constexpr size_t largest_meshopt_block = 256;

[[noreturn]] void fail_meshopt() {
  fail("a buffer view that is compressed with meshopt is damaged");
}

ByteView take_meshopt_bytes(ByteView& stream, size_t count) {
  if (count > stream.size()) fail_meshopt();
  const ByteView taken = stream.first(count);
  stream = stream.subspan(count);
  return taken;
}

unsigned two_bits_at(ByteView bytes, size_t index) {
  return bytes[index / 4] >> (index % 4 * 2) & 3U;
}

/// A delta with all its bits set stands for a whole byte, which follows the group.
void read_meshopt_group(ByteView& stream, unsigned bits, uint8_t* deltas) {
  if (bits == 0) return;
  const ByteView packed = take_meshopt_bytes(stream, meshopt_group_size * bits / 8);
  const unsigned all_set = (1U << bits) - 1;
  for (size_t i = 0; i < meshopt_group_size; ++i) {
    const size_t shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
    const auto delta = static_cast<uint8_t>(packed[i * bits / 8] >> shift & all_set);
    deltas[i] = bits < 8 && delta == all_set ? take_meshopt_bytes(stream, 1)[0] : delta;
  }
}

/// The deltas of one byte of each of a block's `count` elements.
std::array<uint8_t, largest_meshopt_block> read_meshopt_deltas(ByteView& stream, unsigned control,
                                                               size_t count) {
  constexpr std::array<unsigned, 5> widths{0, 1, 2, 4, 8};
  constexpr unsigned all_zero = 2;
  constexpr unsigned verbatim = 3;
  std::array<uint8_t, largest_meshopt_block> deltas{};
  if (control == verbatim) {
    std::ranges::copy(take_meshopt_bytes(stream, count), deltas.begin());
  } else if (control != all_zero) {
    const size_t groups = (count + meshopt_group_size - 1) / meshopt_group_size;
    const ByteView header = take_meshopt_bytes(stream, (groups + 3) / 4);
    for (size_t i = 0; i < groups; ++i)
      read_meshopt_group(stream, widths[control + two_bits_at(header, i)],
                         &deltas[i * meshopt_group_size]);
  }
  return deltas;
}

/// Four bytes of an element, from their deltas and the same bytes of the element before.
uint32_t meshopt_channel_value(uint32_t deltas, uint32_t before, uint8_t mode) {
  if ((mode & 15) == 2) return before ^ std::rotr(deltas, mode >> 4);
  if (mode > 1) fail_meshopt();
  const unsigned bits = mode == 0 ? 8 : 16;
  const uint32_t mask = (1U << bits) - 1;
  uint32_t value = 0;
  for (unsigned shift = 0; shift < 32; shift += bits) {
    const uint32_t zigzag = deltas >> shift & mask;
    const uint32_t step = (zigzag & 1) != 0 ? ~(zigzag >> 1) : zigzag >> 1;
    value |= (((before >> shift) + step) & mask) << shift;
  }
  return value;
}

void decode_meshopt_version_1(ByteView packed, size_t stride, std::span<uint8_t> elements) {
  const size_t channels = stride / 4;
  const size_t tail_size = std::max<size_t>(stride + channels, 24);
  if (packed.size() <= tail_size) fail_meshopt();
  ByteView stream = packed.subspan(1, packed.size() - 1 - tail_size);
  const ByteView modes = packed.last(channels);
  const uint8_t* before = packed.last(stride + channels).data();
  const size_t block_size = std::min(8192 / stride & ~size_t{15}, largest_meshopt_block);
  while (!elements.empty()) {
    const size_t count = std::min(elements.size() / stride, block_size);
    const ByteView controls = take_meshopt_bytes(stream, channels);
    for (size_t byte = 0; byte < stride; ++byte) {
      const auto deltas = read_meshopt_deltas(stream, two_bits_at(controls, byte), count);
      for (size_t i = 0; i < count; ++i) elements[i * stride + byte] = deltas[i];
    }
    for (size_t i = 0; i < count; ++i, elements = elements.subspan(stride)) {
      for (size_t channel = 0; channel < channels; ++channel) {
        uint32_t value = 0;
        uint32_t earlier = 0;
        std::memcpy(&value, &elements[4 * channel], 4);
        std::memcpy(&earlier, before + 4 * channel, 4);
        value = meshopt_channel_value(value, earlier, modes[channel]);
        std::memcpy(&elements[4 * channel], &value, 4);
      }
      before = elements.data();
    }
  }
  if (!stream.empty()) fail_meshopt();
}

}  // namespace

Bytes meshopt_decoded(const MeshoptView& view, ByteView packed) {
  const auto& [count, stride, mode, filter] = view;
  const bool is_vertices = mode == "ATTRIBUTES";
  const bool fits = is_vertices
                        ? stride > 0 && stride % 4 == 0 && stride <= 256
                        : (stride == 2 || stride == 4) && (mode != "TRIANGLES" || count % 3 == 0);
  // The codec packs no better than 1024 to 1.
  if (!fits || packed.empty() || count * stride > 1024 * packed.size()) fail_meshopt();
  Bytes bytes(count * stride);
  int (*decode)(void*, size_t, size_t, const unsigned char*, size_t) = meshopt_decodeIndexSequence;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (is_vertices) decode = meshopt_decodeVertexBuffer;
  if (is_vertices && packed[0] == meshopt_version_1) {
    decode_meshopt_version_1(packed, stride, bytes);
  } else if (decode(bytes.data(), count, stride, packed.data(), packed.size()) != 0) {
    fail_meshopt();
  }
  // The one other filter is for colours, which are not read.
  if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8))
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL" && is_vertices) meshopt_decodeFilterExp(bytes.data(), count, stride);
  if (filter == "QUATERNION" && stride == 8) meshopt_decodeFilterQuat(bytes.data(), count, stride);
  return bytes;
}

}  // namespace talus
