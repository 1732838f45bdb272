#pragma once

#include <cstdint>
#include <functional>
#include <glm/vec3.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "inputs/crs/geoid.h"
#include "sources/catalogue.h"
#include "talus/formats/terrain_table.h"
#include "talus/sources/source_options.h"

namespace talus {

/// Some of a file's triangles, valid only during the call that receives them. They are as the file
/// has them: not welded, wound either way, and perhaps repeated or without area.
struct TriangleBatch {
  /// The most triangles in one batch.
  static constexpr size_t capacity = size_t{1} << 17;

  /// Finite, x east, y north, z up in metres. Each is used by some triangle of the batch. A vertex
  /// that two batches share has the same bits in both.
  std::span<const glm::dvec3> positions;
  std::span<const glm::uvec3> triangles;
  /// For each triangle, its position in MeshSource::materials.
  std::span<const uint16_t> materials;
};

/// One file of a MeshSource, or one survey. Every measure is of the triangles that `read` gives.
struct MeshFile {
  SourceFile source;
  /// As in "PLY, binary".
  std::string format;
  Box3 bounds;
  int64_t triangles = 0;
  /// In square metres, on the slope.
  double area = 0;
  /// The mean of the triangles' edge lengths in metres, weighted by their areas. A survey's is at
  /// most twice what it would be if they were all of one size.
  double mean_edge = 0;
  /// In metres, on the slope.
  double longest_edge = 0;
  /// Changes whenever the positions that `read` gives may change: with the file, the files that it
  /// includes, its move, the CRS or the options. It does not cover material numbers, which are
  /// chosen for all files together.
  std::string fingerprint;
  /// About the most bytes that reading it holds at once.
  uint64_t read_memory = 0;
  /// As MeshSource has them, but for this file.
  std::string crs = {};
  std::string declared_crs = {};
  /// For a survey: its other files, which were triangulated with `source`.
  std::vector<SourceFile> companions = {};
};

/// A name that --include and --exclude can match.
struct MeshName {
  enum class Kind : uint8_t { material, layer, object };

  Kind kind = Kind::material;
  std::string name;
  int64_t triangles = 0;
  /// How many of them, or of a survey's points and lines, the options take.
  int64_t taken = 0;
  int64_t points_and_lines = 0;
};

/// Calls `task` for each number below `count`, on any threads; each call holds about `memory`
/// bytes.
using ForEach =
    std::function<void(size_t count, const std::function<void(size_t)>& task, uint64_t memory)>;

/// How a MeshSource is opened.
struct MeshView {
  /// The CRS of all positions, which may be in degrees. Empty takes the files' own, or a metric one
  /// near the data where theirs is not in metres.
  std::string crs;
  /// Empty runs the tasks in turn.
  ForEach for_each;
  /// Only warns if no triangle is taken, in order to list the names.
  bool allow_empty = false;
  /// Leaves files of different CRSs each in its own, to be taken apart by `select`.
  bool apart = false;
  /// The CRS of the job's other ground, which shows the order of the columns in a table with none.
  std::string neighbours_crs = {};
};

/// Some files of a MeshSource, which share a CRS, and what becomes of their triangles.
struct ChosenMeshes {
  /// Places in MeshSource::files.
  std::vector<size_t> files;
  /// The CRS of files that have none.
  std::string crs;
  /// Added to their heights, unless it is null.
  std::shared_ptr<const Geoid> geoid;
  /// What they are cut to.
  std::optional<Box2> area;
};

/// All of a job's meshes, in one CRS. No answer depends on the order in which the files were named.
/// Safe to use from several threads, and cheap to copy.
class MeshSource {
 public:
  using Visitor = std::function<void(const TriangleBatch&)>;

  /// Reads the meshes among `files` once, to settle what follows, and counts in `summary` all that
  /// was skipped, moved or assumed. Throws an Error that names the file and the line or element, or
  /// says that there is no ground.
  MeshSource(std::span<const SourceFile> files, const SourceOptions& options, const MeshView& view,
             Summary& summary);

  /// The horizontal CRS as WKT, or empty for none.
  [[nodiscard]] const std::string& crs() const;
  /// The CRS as the files or the options gave it, with its vertical part, for `describe_crs`.
  /// Empty for none.
  [[nodiscard]] const std::string& declared_crs() const;
  /// What heights are measured from, in words, or empty if unknown.
  [[nodiscard]] const std::string& vertical_datum() const;

  /// The bounds of every triangle, whatever `area` is.
  [[nodiscard]] const Box3& bounds() const;
  /// The area that the options ask for, in `crs`. Cutting to it is left to the caller.
  [[nodiscard]] const std::optional<Box2>& area() const;
  /// The plan of `bounds`, within `area`.
  [[nodiscard]] Box2 extent() const;
  [[nodiscard]] int64_t triangle_count() const;
  /// As MeshFile::mean_edge, over all files.
  [[nodiscard]] double mean_edge() const;
  /// sqrt(2 x area) of the median triangle that has an area, rounded down to a power of sqrt(2).
  [[nodiscard]] double fine_edge() const;

  /// Those that some taken triangle has, in name order. A face with no material has its layer's
  /// name, or else "default".
  [[nodiscard]] const std::vector<Material>& materials() const;
  /// Every name in the files, by kind and then name.
  [[nodiscard]] const std::vector<MeshName>& names() const;
  /// The files with at least one taken triangle, in the order of their paths.
  [[nodiscard]] const std::vector<MeshFile>& files() const;

  /// Reads `files()[file]` again and visits its taken triangles, in the file's own order. Throws an
  /// Error if the file has changed meanwhile.
  void read(size_t file, const Visitor& visit) const;

  /// Materials keep their numbers. Nothing if no file reaches into the selection's area.
  [[nodiscard]] std::optional<MeshSource> select(const ChosenMeshes& selection) const;

 private:
  struct State;
  explicit MeshSource(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// The CRS that a mesh or its side files give, or empty. It may have to read the mesh.
[[nodiscard]] std::string declared_mesh_crs(const SourceFile& file, const SourceOptions& options);

}  // namespace talus
