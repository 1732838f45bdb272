#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <glm/matrix.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/mesh/mesh_source.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// What a file says about its own coordinates.
struct MeshDeclaration {
  std::string format;
  /// As the file spells it. Empty for none.
  std::string crs;
  /// The name of its vertical datum, where that is not part of `crs`.
  std::string datum;
  /// Metres for each unit across the ground, and upwards where that differs.
  std::optional<double> unit;
  std::optional<double> height_unit;
  /// Nothing where the format has no convention.
  std::optional<UpAxis> up;
  /// The root's translation, which the vertices include already.
  std::optional<glm::dvec3> origin;
  /// Whether whole coordinates were stored in 32 bits.
  bool single_precision = false;
  /// What glTF's CESIUM_RTC adds to the vertices once z is up: an Earth-centred point, or else an
  /// offset on a map.
  std::optional<glm::dvec3> centre;
  bool is_centre_on_map = false;
};

/// What --include calls hidden faces that have no name of their own.
inline constexpr const char* invisible_name = "invisible";

/// The names of a run of faces, as a TextDecoder gives them. Any may be empty.
struct MeshPart {
  std::string material;
  std::string layer;
  /// The object, and those that it is inside.
  std::vector<std::string> objects;
  /// The innermost layer or object that hides the faces. They are ground only if --include names
  /// it.
  std::string hidden_by = {};

  bool operator==(const MeshPart&) const = default;
};

/// A MaSzyna node whose triangles were taken.
struct SceneryNode {
  std::string file;
  int64_t line = 0;
  /// The file and line of the include that led there, or empty.
  std::string included_from;
};

/// The triangles of a file that are not ground, by the reason.
struct DroppedFaces {
  /// By --include and --exclude.
  int64_t excluded = 0;
  /// By the file itself.
  int64_t hidden = 0;
  /// Inside a MaSzyna `origin`, `rotate` or `scale`.
  int64_t placed = 0;
  /// With a corner that is NaN, infinite or the nodata value.
  int64_t without_position = 0;
};

/// Everything found by reading a file, except its triangles.
struct MeshFindings {
  MeshDeclaration declared;
  /// The material names of the faces that were taken, numbered as in the batches.
  std::vector<std::string> material_names;
  /// Colours and textures, by name.
  std::map<std::string, Material> materials;
  std::map<std::pair<MeshName::Kind, std::string>, MeshName> names;
  std::vector<SceneryNode> nodes;
  DroppedFaces dropped;
  Summary summary;
};

/// What a reader writes to. It chooses faces by name, drops those with no position, and hands the
/// rest on in batches, in the file's own coordinates.
class MeshSink {
 public:
  struct Batch {
    const MeshDeclaration& declared;
    std::span<glm::dvec3> positions;
    std::span<const glm::uvec3> triangles;
    std::span<uint16_t> materials;
    /// Each triangle's area in texture space. Triangles past its end have none.
    std::span<const float> texture_areas;
  };
  using Receiver = std::function<void(const Batch&)>;

  static constexpr uint64_t max_vertices = (uint64_t{1} << 32) - 2;
  static constexpr size_t max_materials = 65535;
  static constexpr size_t max_polygon_corners = 100'000;

  /// `left_out` lists the triangles to drop, in rising order. Triangles are numbered across all
  /// batches, as if none were dropped. The arguments must outlive the sink.
  MeshSink(std::string path, const SourceOptions& options, Receiver receiver,
           std::span<const int64_t> left_out = {});

  [[nodiscard]] const MeshOptions& options() const { return options_.mesh; }
  [[nodiscard]] const SourceOptions& source_options() const { return options_; }
  /// Readers fill in `declared` before their first triangle.
  [[nodiscard]] MeshFindings& findings() { return findings_; }

  /// Gives the root translation of some faces. The file has an origin if all of these agree.
  void add_origin(const glm::dvec3& origin);

  /// Sets the names of the faces that follow, and returns whether the options select them. The
  /// reader should pass the faces on either way.
  bool select(const MeshPart& part);

  /// The vertices that faces refer to. Readers append to it.
  [[nodiscard]] std::vector<glm::dvec3>& vertices() { return vertices_; }
  /// Says that no later face uses the vertices so far. Returns the number that the next will have.
  uint32_t release_vertices();

  /// Says what has moved the vertices of the faces that follow. A mirror reverses their winding,
  /// and that is undone.
  void placed_by(const glm::dmat4& matrix) { is_mirrored_ = glm::determinant(matrix) < 0; }

  void triangle(const glm::uvec3& corners) {
    ++part_triangles_;
    if (!taken_) return;
    triangles_.push_back(is_mirrored_ ? glm::uvec3(corners.x, corners.z, corners.y) : corners);
    materials_.push_back(material_);
    if (triangles_.size() == TriangleBatch::capacity) flush();
  }
  void triangle(const glm::uvec3& corners, const std::array<glm::dvec2, 3>& uv);
  /// A face of any shape. `uv` is empty or has one for each corner. `hole_starts` are the places in
  /// `corners` at which inner rings begin.
  void polygon(std::span<const uint32_t> corners, std::span<const glm::dvec2> uv = {},
               std::span<const uint32_t> hole_starts = {});
  /// A face with vertices of its own. Rings may repeat their first point.
  void polygon(std::span<const std::vector<glm::dvec3>> rings);

  /// Whether an exception in flight came from the receiver. Readers must let such an exception pass
  /// unchanged.
  [[nodiscard]] bool is_receiving() const { return is_receiving_; }
  /// Hands on what is left.
  MeshFindings finish();

 private:
  void close_part();
  void check_names_in_use();
  void report_hidden();
  void flush();
  [[nodiscard]] bool is_usable(const glm::dvec3& vertex) const;
  void drop_unusable();
  [[nodiscard]] bool gather_vertices();

  std::string path_;
  const SourceOptions& options_;
  Receiver receiver_;
  bool is_receiving_ = false;
  std::span<const int64_t> left_out_;
  MeshFindings findings_;
  bool origins_differ_ = false;

  MeshPart part_;
  bool taken_ = true;
  bool is_mirrored_ = false;
  /// Whether the part is left out only because it is hidden.
  bool is_hidden_ = false;
  std::set<std::string> hiding_names_;
  uint16_t material_ = 0;
  int64_t part_triangles_ = 0;
  std::map<std::string, uint16_t> material_numbers_;

  std::vector<glm::dvec3> vertices_;
  std::vector<glm::uvec3> triangles_;
  std::vector<uint16_t> materials_;
  std::vector<float> texture_areas_;
  int64_t triangles_seen_ = 0;

  /// For each vertex, its number in the batch plus one, or zero.
  std::vector<uint32_t> slots_;
  std::vector<uint32_t> gathered_;
  std::vector<glm::dvec3> positions_;
};

/// Whether `name` fits `pattern`, where * is any text and ? any character. ASCII case is ignored.
[[nodiscard]] bool name_matches(std::string_view pattern, std::string_view name);

/// Turns a y-up position to z up: x stays east, and -z becomes north.
[[nodiscard]] inline glm::dvec3 z_up_from_y_up(const glm::dvec3& p) { return {p.x, 0 - p.z, p.y}; }

}  // namespace talus
