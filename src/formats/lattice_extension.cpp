#include "formats/lattice_extension.h"

#include "core/fail.h"

namespace talus {
namespace {

/// The nearest lattice offset to a 15-bit coordinate.
int64_t predicted_offset(uint16_t code, uint32_t size) {
  return (int64_t{code} * size + tile_span / 2) / tile_span;
}

std::array<const std::vector<uint16_t>*, 3> axes_of(const MeshTile& tile) {
  return {&tile.u, &tile.v, &tile.h};
}

int64_t get_correction(ByteReader& in) {
  uint64_t code = 0;
  for (int shift = 0; shift < 35; shift += 7) {
    const auto byte = in.get<uint8_t>("the lattice corrections");
    code |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return static_cast<int64_t>(code >> 1) ^ -static_cast<int64_t>(code & 1);
  }
  fail("a lattice correction is longer than 5 bytes");
}

}  // namespace

Bytes encode_lattice(const Lattice& lattice, const MeshTile& tile) {
  ByteWriter header;
  header.put(lattice.steps_per_metre);
  header.put(lattice.origin);
  header.put(lattice.size);
  Bytes out = header.take();
  out.reserve(out.size() + 3 * tile.vertex_count());
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<uint16_t>& codes = *axes_of(tile)[axis];
    for (size_t i = 0; i < codes.size(); ++i) {
      const int64_t delta =
          lattice.offsets[i][axis] - predicted_offset(codes[i], lattice.size[axis]);
      uint64_t code = delta >= 0 ? 2 * delta : -2 * delta - 1;
      for (; code >= 0x80; code >>= 7) out.push_back(static_cast<uint8_t>(code | 0x80));
      out.push_back(static_cast<uint8_t>(code));
    }
  }
  return out;
}

Lattice decode_lattice(ByteReader& payload, const MeshTile& tile) {
  Lattice lattice;
  lattice.steps_per_metre = payload.get<double>("the lattice");
  lattice.origin = payload.get<glm::i64vec3>("the lattice");
  lattice.size = payload.get<glm::uvec3>("the lattice");
  if (!(lattice.steps_per_metre >= 1e-6 && lattice.steps_per_metre <= 1e12)) {
    fail("the lattice has {} steps to the metre", lattice.steps_per_metre);
  }
  lattice.offsets.resize(tile.vertex_count());
  for (int axis = 0; axis < 3; ++axis) {
    constexpr int64_t farthest = int64_t{1} << 52;
    if (lattice.origin[axis] > farthest || lattice.origin[axis] < -farthest) {
      fail("the lattice's origin is out of range");
    }
    const std::vector<uint16_t>& codes = *axes_of(tile)[axis];
    for (size_t i = 0; i < codes.size(); ++i) {
      const int64_t offset =
          predicted_offset(codes[i], lattice.size[axis]) + get_correction(payload);
      if (offset < 0 || offset > lattice.size[axis]) fail("vertex {} lies outside its tile", i);
      lattice.offsets[i][axis] = static_cast<uint32_t>(offset);
    }
  }
  return lattice;
}

}  // namespace talus
