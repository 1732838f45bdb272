#include "common/city.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <unordered_map>

#include "core/files.h"

namespace talus::bench {
namespace {

constexpr int city_files = 211;
constexpr int quads_per_file = 237;
constexpr double city_spacing = 4.11;
constexpr int meshes_per_side = 8;

/// From 0 to 1, and the same on every machine.
double city_noise(glm::ivec2 place, uint64_t salt) {
  uint64_t bits =
      (uint64_t{static_cast<uint32_t>(place.x)} << 32 | static_cast<uint32_t>(place.y)) +
      salt * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

double city_hills(glm::dvec2 at, uint64_t salt) {
  const glm::ivec2 cell(glm::floor(at));
  const glm::dvec2 t = glm::smoothstep(0.0, 1.0, at - glm::floor(at));
  const auto row = [&](int y) {
    return glm::mix(city_noise(cell + glm::ivec2(0, y), salt),
                    city_noise(cell + glm::ivec2(1, y), salt), t.x);
  };
  return glm::mix(row(0), row(1), t.y);
}

glm::dvec3 city_vertex(glm::ivec2 node) {
  const glm::dvec2 jitter(city_noise(node, 1) - 0.5, city_noise(node, 2) - 0.5);
  const glm::dvec2 at = (glm::dvec2(node) + 0.45 * jitter) * city_spacing;
  return {at, 20 * city_hills(at / 1500.0, 3) + 5 * city_hills(at / 200.0, 4) +
                  1.5 * city_hills(at / 25.0, 5) + 0.54 * city_noise(node, 6)};
}

/// The south-west node of each file.
std::vector<glm::ivec2> city_file_corners(double fraction) {
  std::vector<glm::ivec2> files;
  for (int y = -10; y <= 10; ++y) {
    for (int x = -10; x <= 10; ++x) files.emplace_back(x, y);
  }
  std::ranges::stable_sort(files, {},
                           [](glm::ivec2 file) { return file.x * file.x + file.y * file.y; });
  files.resize(std::clamp<size_t>(std::lround(fraction * city_files), 1, city_files));
  for (glm::ivec2& file : files) file *= quads_per_file;
  return files;
}

/// Visits the triangles between the nodes `first` and `last` of a file, as nodes.
template <class Visit>
void visit_city_faces(glm::ivec2 file, glm::ivec2 first, glm::ivec2 last, const Visit& visit) {
  const glm::ivec2 hole =
      file + 20 + glm::ivec2(190 * city_noise(file, 7), 190 * city_noise(file, 8));
  for (int y = first.y; y < last.y; ++y) {
    for (int x = first.x; x < last.x; ++x) {
      if (std::abs(x - hole.x) < 6 && std::abs(y - hole.y) < 3) continue;
      const std::array<glm::ivec2, 4> quad{{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}}};
      const size_t turn = city_noise(quad[0], 9) < 0.5 ? 0 : 1;
      visit(std::array{quad[turn], quad[turn + 1], quad[turn + 2]});
      visit(std::array{quad[turn], quad[turn + 2], quad[(turn + 3) % 4]});
    }
  }
}

Bytes city_file(glm::ivec2 file) {
  // Each file's rim is off by its own fraction of a millimetre.
  const glm::dvec3 slip = 0.0007 * glm::dvec3(city_noise(file, 10), city_noise(file, 11), 0);
  std::vector<glm::dvec3> positions;
  ByteWriter faces;
  size_t face_count = 0;
  for (int mesh = 0; mesh < meshes_per_side * meshes_per_side; ++mesh) {
    const glm::ivec2 place(mesh % meshes_per_side, mesh / meshes_per_side);
    const glm::ivec2 first = file + place * quads_per_file / meshes_per_side;
    const glm::ivec2 last = file + (place + 1) * quads_per_file / meshes_per_side;
    const auto base = static_cast<int>(positions.size());
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) {
        const bool on_rim = x % quads_per_file == 0 || y % quads_per_file == 0;
        positions.push_back(city_origin + city_vertex({x, y}) + (on_rim ? slip : glm::dvec3(0)));
      }
    }
    const double flipped_share = city_noise(first, 12) < 0.1 ? 1 : 0.02;
    visit_city_faces(file, first, last, [&](std::array<glm::ivec2, 3> nodes) {
      const double luck = city_noise(nodes[0] + nodes[1] + nodes[2], 13);
      if (luck < flipped_share) std::swap(nodes[1], nodes[2]);
      for (int copies = luck > 0.995 ? 2 : 1; copies > 0; --copies, ++face_count) {
        faces.put(uint8_t{3});
        for (const glm::ivec2 node : nodes) {
          faces.put(base + (node.y - first.y) * (last.x - first.x + 1) + node.x - first.x);
        }
      }
    });
  }
  ByteWriter ply;
  ply.put_array(fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty double x\nproperty double "
      "y\nproperty double z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
      positions.size(), face_count));
  ply.put_array(positions);
  ply.put_array(faces.take());
  return ply.take();
}

}  // namespace

std::filesystem::path city_folder(double fraction) {
  const std::vector<glm::ivec2> files = city_file_corners(fraction);
  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / fmt::format("talus-city-{}", files.size());
  if (std::filesystem::exists(folder)) return folder;
  const std::filesystem::path working_copy = folder.string() + ".draft";
  for (const glm::ivec2 file : files) {
    const glm::ivec2 place = file / quads_per_file + 10;
    write_file(working_copy / fmt::format("city_{:02}_{:02}.ply", place.x, place.y),
               city_file(file));
  }
  std::filesystem::rename(working_copy, folder);
  return folder;
}

CleanCity clean_city(double fraction) {
  CleanCity city;
  std::unordered_map<int64_t, uint32_t> on_rims;
  for (const glm::ivec2 file : city_file_corners(fraction)) {
    std::vector<uint32_t> numbers(size_t{quads_per_file + 1} * (quads_per_file + 1), UINT32_MAX);
    visit_city_faces(
        file, file, file + quads_per_file, [&](const std::array<glm::ivec2, 3>& nodes) {
          for (const glm::ivec2 node : nodes) {
            uint32_t& number = numbers[(node.y - file.y) * (quads_per_file + 1) + node.x - file.x];
            if (number == UINT32_MAX) {
              number = static_cast<uint32_t>(city.positions.size());
              if (node.x % quads_per_file == 0 || node.y % quads_per_file == 0) {
                number =
                    on_rims.try_emplace(int64_t{node.x} * 65536 + node.y, number).first->second;
              }
              if (number == city.positions.size()) city.positions.emplace_back(city_vertex(node));
            }
            city.indices.push_back(number);
          }
        });
  }
  return city;
}

}  // namespace talus::bench
