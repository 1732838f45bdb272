#pragma once

#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "geometry/survey/survey_surface.h"
#include "sources/mesh/mesh_sink.h"

/// A survey is ground that is given as points and lines. Its files are read whole, and then
/// triangulated together. A SurveyedMesh is something else: any mesh, after its first reading.
namespace talus {

/// The height of a position that has none.
inline constexpr double no_height = std::numeric_limits<double>::quiet_NaN();
[[nodiscard]] inline bool has_height(const glm::dvec3& position) { return !std::isnan(position.z); }

/// The most points and vertices of lines in one survey.
inline constexpr int64_t most_survey_positions = 20'000'000;

struct DrawnLine {
  std::vector<glm::dvec3> points;
  bool is_closed = false;
  /// Set for the inner ring of a polygon.
  bool is_inner = false;
  /// Readers set it only where the format says.
  std::optional<LineRole> role = {};

  [[nodiscard]] bool has_heights() const;
  /// Whether it has heights, and they are all the same.
  [[nodiscard]] bool is_level() const;
};

struct SurveyLayer {
  std::string name;
  /// Whether --include and --exclude take it, and nothing hides it.
  bool is_taken = true;
  /// Whether its format writes zero for what has no height.
  bool zero_may_be_flat = false;
  /// Metres upwards for each unit of height, where a column's name says.
  std::optional<double> height_unit;
  std::vector<glm::dvec3> points;
  std::vector<DrawnLine> lines;

  [[nodiscard]] bool has_heights() const;
};

/// How sure it is that a file's positions have east first.
enum class PlanOrder : uint8_t {
  known,
  /// As in a table that calls its columns x, y and z.
  presumed,
  /// As in a table of three numbers that nothing names.
  usual,
  /// As in a table of numbered points with no header.
  open,
};

/// One file's points and lines, in its own coordinates.
struct SurveyFile {
  SourceFile source;
  SourceOptions options;
  MeshFindings findings;
  std::vector<SurveyLayer> layers;
  PlanOrder order = PlanOrder::known;
  /// What to say if it has no heights. Empty if it may just be a mesh without faces.
  std::string why_no_heights;

  [[nodiscard]] bool has_heights() const;
  [[nodiscard]] bool has_points() const;
  [[nodiscard]] bool has_lines(LineRole role) const;
  /// Whether it has points or contours, to which other files' lines may belong.
  [[nodiscard]] bool is_body() const { return has_points() || has_lines(LineRole::contour); }
};

/// Calls `visit` with each point of a layer, and each vertex of its lines.
template <class Layer, class Visit>
void for_each_position(Layer& layer, Visit visit) {
  for (auto& point : layer.points) visit(point);
  for (auto& line : layer.lines) {
    for (auto& point : line.points) visit(point);
  }
}

/// What a reader of points and lines writes to. It chooses layers as a MeshSink does.
class SurveySink {
 public:
  SurveySink(const SourceFile& source, const SourceOptions& options);
  SurveySink(const SurveySink&) = delete;
  SurveySink& operator=(const SurveySink&) = delete;
  ~SurveySink() = default;

  [[nodiscard]] const std::string& path() const { return file_.source.path; }
  [[nodiscard]] const SourceOptions& options() const { return file_.options; }
  [[nodiscard]] SurveyFile& file() { return file_; }
  /// For the code that readers share with those of faces. Its faces go nowhere.
  [[nodiscard]] MeshSink& faces() { return faces_; }
  [[nodiscard]] MeshDeclaration& declared() { return faces_.findings().declared; }
  [[nodiscard]] Summary& summary() { return faces_.findings().summary; }

  /// Sets the layer of what follows. The reference lasts until the next call.
  SurveyLayer& select(const MeshPart& part);
  /// These skip what has no place. A line that ends where it starts is closed.
  void point(const glm::dvec3& position);
  void line(DrawnLine line);
  /// Throws an Error once the file has more than `most_survey_positions`.
  void count_positions(size_t count);

  [[nodiscard]] SurveyFile finish();

 private:
  struct Tally {
    MeshPart part;
    int64_t items = 0;
  };

  [[nodiscard]] bool tidy(glm::dvec3& position);

  SurveyFile file_;
  MeshSink faces_;
  std::map<std::string, size_t> places_;
  /// One for each layer.
  std::vector<Tally> tallies_;
  size_t current_ = 0;
  int64_t positions_ = 0;
};

}  // namespace talus
