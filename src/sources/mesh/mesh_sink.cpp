#include "sources/mesh/mesh_sink.h"

#include <algorithm>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"
#include "sources/mesh/face_split.h"

namespace talus {
namespace {

template <class Visit>
void for_each_name(const MeshPart& part, Visit visit) {
  if (!part.material.empty()) visit(MeshName::Kind::material, part.material);
  if (!part.layer.empty()) visit(MeshName::Kind::layer, part.layer);
  for (auto object = part.objects.begin(); object != part.objects.end(); ++object) {
    if (object->empty() || std::find(part.objects.begin(), object, *object) != object) continue;
    visit(MeshName::Kind::object, *object);
  }
  if (!part.hidden_by.empty() && part.hidden_by != part.layer &&
      std::ranges::count(part.objects, part.hidden_by) == 0) {
    visit(MeshName::Kind::layer, part.hidden_by);
  }
  if (part.material.empty() && part.layer.empty()) {
    visit(MeshName::Kind::material, std::string("default"));
  }
}

bool any_name_matches(const std::vector<std::string>& patterns, const MeshPart& part) {
  bool found = false;
  for (const std::string& pattern : patterns) {
    for_each_name(part, [&](MeshName::Kind, const std::string& name) {
      found = found || name_matches(pattern, name);
    });
  }
  return found;
}

bool fits_wildcards(std::string_view pattern, std::string_view name) {
  size_t p = 0;
  size_t n = 0;
  // Where to try again: just after the last star, one byte farther into the name.
  size_t retry_p = std::string_view::npos;
  size_t retry_n = 0;
  while (n < name.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      retry_p = ++p;
      retry_n = n;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == name[n])) {
      ++n;
      while (pattern[p] == '?' && n < name.size() && (name[n] & 0xc0) == 0x80) ++n;
      ++p;
    } else if (retry_p != std::string_view::npos) {
      p = retry_p;
      n = ++retry_n;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

}  // namespace

bool name_matches(std::string_view pattern, std::string_view name) {
  return fits_wildcards(lower_case(pattern), lower_case(name));
}

MeshSink::MeshSink(std::string path, const SourceOptions& options, Receiver receiver,
                   std::span<const int64_t> left_out)
    : path_(std::move(path)),
      options_(options),
      receiver_(std::move(receiver)),
      left_out_(left_out) {
  select({});
}

void MeshSink::add_origin(const glm::dvec3& origin) {
  std::optional<glm::dvec3>& own = findings_.declared.origin;
  origins_differ_ = origins_differ_ || (own && *own != origin);
  own = origins_differ_ ? std::nullopt : std::optional(origin);
}

bool MeshSink::select(const MeshPart& part) {
  if (part == part_ && part_triangles_ > 0) return taken_;
  close_part();
  part_ = part;
  const MeshOptions& mesh = options_.mesh;
  taken_ = (mesh.include.empty() || any_name_matches(mesh.include, part)) &&
           !any_name_matches(mesh.exclude, part);
  // A wildcard that picks the ground's layers must not bring back their frozen old versions.
  const auto names_it = [&](const std::string& pattern) {
    return lower_case(pattern) == lower_case(part.hidden_by);
  };
  is_hidden_ = taken_ && !part.hidden_by.empty() && std::ranges::none_of(mesh.include, names_it);
  taken_ = taken_ && !is_hidden_;
  if (!taken_) return false;

  const std::string& own = part.material.empty() ? part.layer : part.material;
  const auto [entry, is_new] = material_numbers_.try_emplace(
      own.empty() ? "default" : own, static_cast<uint16_t>(material_numbers_.size()));
  if (material_numbers_.size() > max_materials) {
    fail("{}: it has more than {} materials. Choose some with --include.", path_, max_materials);
  }
  if (is_new) findings_.material_names.push_back(entry->first);
  material_ = entry->second;
  return true;
}

/// Names are used when patterns are matched with them, and when they are stored as a material.
void MeshSink::check_names_in_use() {
  if (!options_.mesh.include.empty() || !options_.mesh.exclude.empty()) {
    for_each_name(part_,
                  [this](MeshName::Kind, const std::string& name) { checked_text(name, path_); });
  }
  if (!taken_) return;
  const std::string& material = findings_.material_names[material_];
  checked_text(material, path_);
  const auto look = findings_.materials.find(material);
  if (look != findings_.materials.end()) checked_text(look->second.texture, path_);
}

void MeshSink::close_part() {
  if (part_triangles_ == 0) return;
  check_names_in_use();
  for_each_name(part_, [this](MeshName::Kind kind, const std::string& own) {
    const std::string name = shown_text(own);
    MeshName& entry = findings_.names.try_emplace({kind, name}, MeshName{kind, name}).first->second;
    entry.triangles += part_triangles_;
    if (taken_) entry.taken += part_triangles_;
  });
  if (is_hidden_) {
    findings_.dropped.hidden += part_triangles_;
    hiding_names_.insert(part_.hidden_by);
  } else if (!taken_) {
    findings_.dropped.excluded += part_triangles_;
  }
  part_triangles_ = 0;
}

uint32_t MeshSink::release_vertices() {
  if (vertices_.size() >= TriangleBatch::capacity) {
    flush();
    vertices_.clear();
  }
  return static_cast<uint32_t>(vertices_.size());
}

void MeshSink::triangle(const glm::uvec3& corners, const std::array<glm::dvec2, 3>& uv) {
  const glm::dvec2 a = uv[1] - uv[0];
  const glm::dvec2 b = uv[2] - uv[0];
  const double area = std::abs(a.x * b.y - a.y * b.x) / 2;
  if (taken_ && area < 1e30) {
    texture_areas_.resize(triangles_.size());
    texture_areas_.push_back(static_cast<float>(area));
  }
  triangle(corners);
}

void MeshSink::polygon(std::span<const uint32_t> corners, std::span<const glm::dvec2> uv,
                       std::span<const uint32_t> hole_starts) {
  const auto add = [&](const glm::uvec3& at) {
    const glm::uvec3 own(corners[at.x], corners[at.y], corners[at.z]);
    if (uv.empty()) {
      triangle(own);
    } else {
      triangle(own, {uv[at.x], uv[at.y], uv[at.z]});
    }
  };
  if (corners.size() == 3) return add({0, 1, 2});
  if (corners.size() > max_polygon_corners) {
    fail("{}: a face has {} corners, and at most {} are read. Export it as triangles.", path_,
         corners.size(), max_polygon_corners);
  }
  std::vector<glm::dvec3> points;
  points.reserve(corners.size());
  for (const uint32_t corner : corners) points.push_back(vertices_.at(corner));
  const std::vector<glm::uvec3> parts = split_face(points, hole_starts);
  if (parts.empty() && taken_) findings_.summary.count("polygons_without_area");
  for (const glm::uvec3& part : parts) add(part);
}

void MeshSink::polygon(std::span<const std::vector<glm::dvec3>> rings) {
  release_vertices();
  std::vector<uint32_t> corners;
  std::vector<uint32_t> hole_starts;
  for (const std::vector<glm::dvec3>& ring : rings) {
    if (!corners.empty()) hole_starts.push_back(static_cast<uint32_t>(corners.size()));
    const bool closed = ring.size() > 3 && ring.front() == ring.back();
    for (size_t i = 0; i < ring.size() - (closed ? 1 : 0); ++i) {
      corners.push_back(static_cast<uint32_t>(vertices_.size()));
      vertices_.push_back(ring[i]);
    }
  }
  polygon(corners, {}, hole_starts);
}

bool MeshSink::is_usable(const glm::dvec3& vertex) const {
  // Beyond this a double no longer holds millimetres, and the value is a marker such as 3.4e38.
  constexpr double farthest = 1e12;
  if (!glm::all(glm::lessThan(glm::abs(vertex), glm::dvec3(farthest)))) return false;
  if (!options_.nodata) return true;
  const bool y_up = (options_.mesh.up ? options_.mesh.up : findings_.declared.up) == UpAxis::y;
  return (y_up ? vertex.y : vertex.z) != *options_.nodata;
}

void MeshSink::drop_unusable() {
  texture_areas_.resize(triangles_.size());
  size_t kept = 0;
  int64_t unusable = 0;
  for (size_t i = 0; i < triangles_.size(); ++i) {
    const glm::uvec3 t = triangles_[i];
    if (!is_usable(vertices_[t.x]) || !is_usable(vertices_[t.y]) || !is_usable(vertices_[t.z])) {
      ++unusable;
    } else if (!std::ranges::binary_search(left_out_, triangles_seen_++)) {
      triangles_[kept] = t;
      materials_[kept] = materials_[i];
      texture_areas_[kept++] = texture_areas_[i];
    }
  }
  triangles_.resize(kept);
  materials_.resize(kept);
  texture_areas_.resize(kept);
  findings_.dropped.without_position += unusable;
}

/// Lists the vertices that the batch uses, and returns whether all are usable.
bool MeshSink::gather_vertices() {
  for (const uint32_t vertex : gathered_) slots_[vertex] = 0;
  gathered_.clear();
  positions_.clear();
  slots_.resize(std::max(slots_.size(), vertices_.size()));
  const size_t count = vertices_.size();
  bool usable = true;
  for (const glm::uvec3& corners : triangles_) {
    for (const uint32_t vertex : {corners.x, corners.y, corners.z}) {
      if (vertex >= count) fail("{}: a face uses vertex {} of {}", path_, vertex, count);
      if (slots_[vertex] != 0) continue;
      gathered_.push_back(vertex);
      slots_[vertex] = static_cast<uint32_t>(gathered_.size());
      positions_.push_back(vertices_[vertex]);
      usable = usable && is_usable(vertices_[vertex]);
    }
  }
  return usable;
}

void MeshSink::flush() {
  if (vertices_.size() > max_vertices) {
    fail("{}: it has more than {} vertices. Split it into several files.", path_, max_vertices);
  }
  if (!gather_vertices() || !left_out_.empty()) {
    drop_unusable();
    std::ignore = gather_vertices();
  }
  for (glm::uvec3& t : triangles_) t = glm::uvec3(slots_[t.x], slots_[t.y], slots_[t.z]) - 1U;
  if (!triangles_.empty()) {
    is_receiving_ = true;
    receiver_({findings_.declared, positions_, triangles_, materials_, texture_areas_});
    is_receiving_ = false;
  }
  triangles_.clear();
  materials_.clear();
  texture_areas_.clear();
}

void MeshSink::report_hidden() {
  if (hiding_names_.empty()) return;
  std::vector<std::string> names;
  for (const std::string& name : hiding_names_) names.push_back(json_quoted(name));
  findings_.summary.count("hidden_faces_skipped", findings_.dropped.hidden);
  findings_.summary.note(fmt::format(
      "{}: faces that it hides were left out: {}. --include takes them by their whole names.",
      path_, first_few(names)));
}

MeshFindings MeshSink::finish() {
  flush();
  close_part();
  report_hidden();
  const DroppedFaces& dropped = findings_.dropped;
  findings_.summary.count("faces_excluded", dropped.excluded);
  findings_.summary.count("placed_triangles_skipped", dropped.placed);
  findings_.summary.count("faces_without_position", dropped.without_position);
  if (dropped.without_position > 0) {
    findings_.summary.warn(fmt::format(
        "{}: {} faces were dropped, since a corner is NaN, infinite or the nodata value", path_,
        dropped.without_position));
  }
  return std::move(findings_);
}

}  // namespace talus
