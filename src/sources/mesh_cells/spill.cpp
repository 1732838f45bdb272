#include "sources/mesh_cells/spill.h"

#include <cerrno>
#include <cmath>
#include <system_error>

#include "core/fail.h"
#include "geometry/mesh/buckets.h"

namespace talus {
namespace {

constexpr size_t usual_chunk_triangles = 4096;
/// So that 16 bits can number a chunk's vertices.
constexpr size_t most_chunk_triangles = 16384;

/// The batch's triangles, grouped by a grid of roughly square cells.
Buckets<uint32_t> group_by_place(const TriangleBatch& batch) {
  Box2 bounds;
  for (const glm::dvec3& position : batch.positions) bounds.add(glm::dvec2(position));
  const glm::dvec2 size = bounds.size() + 1e-3;
  const double groups =
      std::ceil(static_cast<double>(batch.triangles.size()) / usual_chunk_triangles);
  const double columns = std::clamp(std::round(std::sqrt(groups * size.x / size.y)), 1.0, groups);
  const double rows = std::ceil(groups / columns);
  const glm::dvec2 scale = glm::dvec2(columns, rows) / size;

  std::vector<uint32_t> group_of_vertex(batch.positions.size());
  std::ranges::transform(batch.positions, group_of_vertex.begin(), [&](const glm::dvec3& position) {
    const glm::ivec2 cell((glm::dvec2(position) - bounds.low) * scale);
    return static_cast<uint32_t>(cell.y * static_cast<int>(columns) + cell.x);
  });
  return {batch.triangles.size(), static_cast<size_t>(columns * rows),
          [&](size_t i) { return group_of_vertex[batch.triangles[i].x]; },
          [](size_t i) { return static_cast<uint32_t>(i); }};
}

/// Makes the chunks of one batch.
class ChunkMaker {
 public:
  ChunkMaker(const TriangleBatch& batch, const LatticeMesh& frame)
      : batch_(batch), frame_(frame), seen_(batch.positions.size()) {}

  const Chunk& make(std::span<const uint32_t> triangles) {
    ++chunk_number_;
    chunk_.vertices.clear();
    chunk_.is_first.clear();
    chunk_.triangles.resize(triangles.size());
    chunk_.facings.resize(triangles.size());
    for (size_t i = 0; i < triangles.size(); ++i) {
      glm::uvec3 corners = batch_.triangles[triangles[i]];
      const auto& at = batch_.positions;
      chunk_.facings[i] = facing_of(at[corners.x], at[corners.y], at[corners.z]);
      if (chunk_.facings[i] == Facing::down) std::swap(corners.y, corners.z);
      chunk_.triangles[i] = {{number(corners.x), number(corners.y), number(corners.z)},
                             batch_.materials[triangles[i]]};
    }
    return chunk_;
  }

 private:
  struct Seen {
    uint16_t chunk = 0;
    uint16_t number = 0;
  };

  uint16_t number(uint32_t vertex) {
    Seen& seen = seen_[vertex];
    if (seen.chunk != chunk_number_) {
      chunk_.is_first.push_back(seen.chunk == 0 ? 1 : 0);
      seen = {chunk_number_, static_cast<uint16_t>(chunk_.vertices.size())};
      chunk_.vertices.push_back(frame_.nearest(batch_.positions[vertex]));
    }
    return seen.number;
  }

  const TriangleBatch& batch_;
  const LatticeMesh& frame_;
  std::vector<Seen> seen_;
  uint16_t chunk_number_ = 0;
  Chunk chunk_;
};

template <class T>
void write_chunk_part(std::ofstream& stream, const std::vector<T>& values) {
  stream.write(reinterpret_cast<const char*>(values.data()),
               static_cast<std::streamsize>(values.size() * sizeof(T)));
}

template <class T>
void read_chunk_part(std::ifstream& stream, size_t count, std::vector<T>& values) {
  values.resize(count);
  stream.read(reinterpret_cast<char*>(values.data()),
              static_cast<std::streamsize>(count * sizeof(T)));
}

Spill::Entry write_chunk(std::ofstream& stream, const Chunk& chunk) {
  Spill::Entry entry{{chunk.vertices[0], chunk.vertices[0]},
                     static_cast<uint64_t>(stream.tellp()),
                     static_cast<uint32_t>(chunk.vertices.size()),
                     static_cast<uint32_t>(chunk.triangles.size())};
  for (const glm::ivec3& vertex : chunk.vertices) {
    entry.bounds = {glm::min(entry.bounds.low, glm::ivec2(vertex)),
                    glm::max(entry.bounds.high, glm::ivec2(vertex))};
  }
  write_chunk_part(stream, chunk.vertices);
  write_chunk_part(stream, chunk.is_first);
  write_chunk_part(stream, chunk.triangles);
  write_chunk_part(stream, chunk.facings);
  return entry;
}

}  // namespace

Spill::Spill(const MeshSource& source, size_t file, const LatticeMesh& frame,
             std::filesystem::path path, bool finds_undersides)
    : path_(std::move(path)) {
  std::ofstream stream(path_, std::ios::binary);
  const auto check = [&] {
    if (stream) return;
    fail("{}: cannot write this temporary file: {}. Make room, then run the same command again.",
         path_.string(), std::generic_category().message(errno));
  };
  source.read(file, [&](const TriangleBatch& batch) {
    if (batch.triangles.empty()) return;
    const Buckets<uint32_t> groups = group_by_place(batch);
    ChunkMaker maker(batch, frame);
    for (size_t group = 0; group < groups.size(); ++group) {
      for (std::span<const uint32_t> rest = groups[group]; !rest.empty();) {
        const size_t count = std::min(rest.size(), most_chunk_triangles);
        const Chunk& chunk = maker.make(rest.first(count));
        entries_.push_back(write_chunk(stream, chunk));
        if (finds_undersides) finder_.add(chunk, entries_.back().bounds);
        check();
        rest = rest.subspan(count);
      }
    }
  });
  stream.close();
  check();
}

void Spill::find_undersides(const UndersideFinder::VisitFloors& floors, double steps_per_metre) {
  std::ifstream written;
  UndersideFinder::Flags undersides =
      finder_.find([&](size_t number, Chunk& chunk) { read(entries_[number], written, chunk); },
                   floors, steps_per_metre);
  for (size_t i = 0; i < undersides.size(); ++i) entries_[i].undersides = std::move(undersides[i]);
}

Spill::~Spill() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

void Spill::read(const Entry& entry, std::ifstream& stream, Chunk& chunk) const {
  if (!stream.is_open()) stream.open(path_, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(entry.offset));
  read_chunk_part(stream, entry.vertices, chunk.vertices);
  read_chunk_part(stream, entry.vertices, chunk.is_first);
  read_chunk_part(stream, entry.triangles, chunk.triangles);
  read_chunk_part(stream, entry.triangles, chunk.facings);
  if (!stream) {
    fail("{}: cannot read this temporary file. Run the same command again.", path_.string());
  }
}

}  // namespace talus
