#include "formats/instance_tile.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fail.h"

namespace talus {
namespace {

constexpr uint32_t instance_version = 1;
constexpr double instance_steps_per_metre = 1000;
constexpr double instance_steps_per_radian = 65536 / (2 * std::numbers::pi);
constexpr double instance_steps_per_scale = 1024;

int64_t instance_millimetres(double metres) {
  return std::llround(metres * instance_steps_per_metre);
}

/// Writes the low bytes of all values, then their next bytes and so on, which compresses well.
template <class Value>
void put_byte_planes(ByteWriter& writer, std::span<const Instance> instances, size_t width,
                     Value value_of) {
  Bytes planes(instances.size() * width);
  for (size_t i = 0; i < instances.size(); ++i) {
    const auto value = static_cast<uint64_t>(value_of(instances[i]));
    for (size_t byte = 0; byte < width; ++byte) {
      planes[byte * instances.size() + i] = static_cast<uint8_t>(value >> (8 * byte));
    }
  }
  writer.put_array(planes);
}

template <class Store>
void get_byte_planes(ByteReader& reader, std::span<Instance> instances, size_t width, Store store) {
  const ByteView planes = reader.view(instances.size(), "the instances", width);
  for (size_t i = 0; i < instances.size(); ++i) {
    uint32_t value = 0;
    for (size_t byte = 0; byte < width; ++byte) {
      value |= uint32_t{planes[byte * instances.size() + i]} << (8 * byte);
    }
    store(instances[i], value);
  }
}

}  // namespace

std::string_view to_string(InstanceShape shape) {
  constexpr std::array<std::string_view, instance_shapes.size()> names{"conifer", "broadleaf",
                                                                       "bush", "rock", "grass"};
  return names.at(static_cast<size_t>(shape));
}

Bytes encode_instance_tile(std::span<const Instance> instances) {
  ByteWriter writer;
  writer.put(instance_version);
  writer.put(static_cast<uint32_t>(instances.size()));
  for (int axis = 0; axis < 3; ++axis) {
    double least = instances.empty() ? 0 : instances[0].position[axis];
    for (const Instance& instance : instances) least = std::min(least, instance.position[axis]);
    const int64_t origin = instance_millimetres(least);
    writer.put(origin);
    put_byte_planes(writer, instances, 4, [&](const Instance& instance) {
      const int64_t offset = instance_millimetres(instance.position[axis]) - origin;
      if (offset > UINT32_MAX) fail("instances more than 4294 km apart cannot share a tile");
      return offset;
    });
  }
  put_byte_planes(writer, instances, 2, [](const Instance& instance) {
    return std::llround(instance.turn * instance_steps_per_radian);
  });
  put_byte_planes(writer, instances, 2, [](const Instance& instance) {
    return std::clamp(std::llround(instance.scale * instance_steps_per_scale), 1LL, 65535LL);
  });
  put_byte_planes(writer, instances, 2, [](const Instance& instance) { return instance.kind; });
  return writer.take();
}

std::vector<Instance> decode_instance_tile(ByteView bytes, size_t kind_count) {
  ByteReader reader(bytes);
  const auto version = reader.get<uint32_t>("the instance tile's version");
  if (version != instance_version) fail("instance tile version {} needs a newer talus", version);
  const auto count = reader.get<uint32_t>("the number of instances");
  const uint64_t expected = 3 * sizeof(int64_t) + uint64_t{count} * (3 * 4 + 3 * 2);
  if (reader.remaining() != expected) {
    fail("{} instances take {} bytes, but {} are left", count, expected, reader.remaining());
  }

  std::vector<Instance> instances(count);
  for (int axis = 0; axis < 3; ++axis) {
    const auto origin = static_cast<double>(reader.get<int64_t>("the instances' origin"));
    get_byte_planes(reader, instances, 4, [&](Instance& instance, uint32_t offset) {
      instance.position[axis] = (origin + offset) / instance_steps_per_metre;
    });
  }
  get_byte_planes(reader, instances, 2, [](Instance& instance, uint32_t steps) {
    instance.turn = static_cast<float>(steps / instance_steps_per_radian);
  });
  get_byte_planes(reader, instances, 2, [](Instance& instance, uint32_t steps) {
    instance.scale = static_cast<float>(steps / instance_steps_per_scale);
  });
  get_byte_planes(reader, instances, 2, [&](Instance& instance, uint32_t kind) {
    if (kind >= kind_count) fail("an instance is of kind {}, but there are {}", kind, kind_count);
    instance.kind = static_cast<uint16_t>(kind);
  });
  return instances;
}

}  // namespace talus
