#include "sources/survey/joined_surveys.h"

#include <algorithm>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/text/word_lists.h"
#include "sources/source_settings.h"
#include "sources/survey/column_order.h"
#include "sources/survey/line_roles.h"
#include "sources/survey/missing_heights.h"
#include "sources/survey/survey_ground.h"
#include "sources/survey/survey_readers.h"

namespace talus {
namespace {

using SurveyGroup = std::vector<SurveyFile*>;

/// Whether GDAL's polygons, which were taken for faces, are only a small part of a survey.
bool has_incidental_faces(const SurveyedMesh& mesh) {
  return mesh.findings.summary.number("other_geometries_skipped") >
         static_cast<double>(mesh.file.triangles);
}

/// Whether it is a map whose polygons have a Z, but only zeros in it.
bool is_flat_map(const SurveyedMesh& mesh) {
  const Box3& box = mesh.file.bounds;
  return box.low.z == mesh.options.z_offset && box.high.z == box.low.z &&
         !has_mesh_name(mesh.file.source.path) && mesh.file.format != "LandXML";
}

/// Whether a file's faces count, although its points and lines were read too.
bool keeps_faces(const SurveyedMesh& mesh, const SurveyFile& file, bool any_has_heights) {
  if (mesh.file.triangles == 0) return false;
  if (is_flat_map(mesh)) return !any_has_heights;
  if (mesh.options.survey.retriangulate) return !file.has_heights();
  int64_t others = 0;
  for (const SurveyLayer& layer : file.layers) {
    others += std::ranges::count_if(layer.points, has_height);
    others += std::ranges::count_if(layer.lines, [](const DrawnLine& line) {
      return line.has_heights() && (!line.is_closed || line.points.size() > 4);
    });
  }
  return others <= mesh.file.triangles;
}

bool may_be_survey(const SurveyedMesh& mesh) {
  if (mesh.file.triangles == 0) return mesh.findings.dropped.without_position == 0;
  return mesh.options.survey.retriangulate || has_incidental_faces(mesh) || is_flat_map(mesh);
}

std::vector<SurveyFile> read_survey_files(std::span<const SurveyedMesh> meshes,
                                          std::span<const size_t> which, const MeshView& view) {
  uint64_t memory = 0;
  for (const size_t i : which) memory = std::max(memory, meshes[i].file.read_memory);
  std::vector<SurveyFile> files(which.size());
  // The first file's error is reported, whichever thread meets one first.
  std::vector<std::string> errors(which.size());
  const auto task = [&](size_t i) {
    try {
      files[i] = read_survey_file(meshes[which[i]].file.source, meshes[which[i]].options);
    } catch (const Error& error) {
      errors[i] = error.what();
    }
  };
  view.for_each(which.size(), task, memory);
  for (const std::string& error : errors) {
    if (!error.empty()) throw Error(error);
  }
  return files;
}

std::string own_survey_crs(SurveyFile& file) {
  if (file.layers.empty()) return "";
  // A table's columns may still be the wrong way round.
  if (file.source.is_table)
    return file.options.crs.empty() ? file.findings.declared.crs : file.options.crs;
  const Summary before = file.findings.summary;
  std::string crs = place_survey_file(file, "").crs;
  file.findings.summary = before;
  return crs;
}

/// For the files that declare none. Those are seldom in degrees, so a projected one comes first.
std::string crs_to_share(std::span<SurveyFile> files, std::span<const SurveyedMesh> meshes) {
  std::vector<std::string> declared;
  for (SurveyFile& file : files) declared.push_back(own_survey_crs(file));
  for (const SurveyedMesh& mesh : meshes) {
    if (mesh.placement) declared.push_back(mesh.placement->crs);
  }
  std::erase(declared, "");
  const auto projected =
      std::ranges::find_if(declared, [](const auto& crs) { return !describe_crs(crs).geographic; });
  if (projected != declared.end()) return *projected;
  return declared.empty() ? "" : declared.front();
}

bool has_part_in_survey(const SurveyFile& file) {
  return file.has_heights() || file.has_lines(LineRole::boundary) ||
         file.has_lines(LineRole::hole) || file.has_lines(LineRole::breakline);
}

/// A file that was named, and holds nothing but one ring, can only be meant as the boundary.
void take_lone_ring_as_boundary(SurveyFile& file, std::span<const SurveyFile> files) {
  const auto shares_argument = [&](const SurveyFile& other) {
    return other.source.argument == file.source.argument;
  };
  if (has_part_in_survey(file) || file.layers.size() != 1 || !file.layers[0].points.empty() ||
      std::ranges::count_if(files, shares_argument) > 1)
    return;
  std::vector<DrawnLine>& lines = file.layers[0].lines;
  if (std::ranges::count(lines, false, &DrawnLine::is_inner) != 1 || !lines[0].is_closed) return;
  const auto is_ringed = [&](const SurveyFile& other) {
    return other.has_heights() && encloses_most_of(lines[0].points, other);
  };
  if (std::ranges::none_of(files, is_ringed)) return;
  for (DrawnLine& line : lines) line.role = line.is_inner ? LineRole::hole : LineRole::boundary;
  file.findings.summary.note(file.source.path +
                             ": its one ring was taken as the survey's boundary; see --lines-are.");
}

void report_skipped(SurveyFile& file) {
  Summary& summary = file.findings.summary;
  std::set<std::string> flat;
  for (const SurveyLayer& layer : file.layers) {
    const auto points = std::ranges::count_if(layer.points, std::not_fn(has_height));
    const auto lines = std::ranges::count_if(layer.lines, [](auto& line) { return !line.role; });
    summary.count("points_without_height_skipped", points);
    summary.count("lines_without_height_skipped", lines);
    if (points == std::ssize(layer.points) && lines == std::ssize(layer.lines))
      flat.insert(json_quoted(layer.name));
  }
  if (flat.empty()) return;
  summary.note(fmt::format(
      "{}: layers without heights were left out: {}. --height-field names a field of heights, and "
      "--lines-are makes lines a boundary or holes.",
      file.source.path, first_few(std::vector(flat.begin(), flat.end()))));
}

std::string survey_key(const SurveyFile& file) {
  const bool is_in_order = file.options.priority == Priority::order;
  return joining_key(file.source) + (is_in_order ? std::to_string(file.source.argument) : "");
}

/// Files join if their settings let them. Those with only breaklines, boundaries or holes always
/// join some points or contours: the last that were named before them, or else the first.
std::vector<SurveyGroup> survey_groups(std::span<SurveyFile> files) {
  std::vector<SurveyGroup> groups;
  std::map<std::string, size_t> by_key;
  const auto add = [&](SurveyFile& file) {
    const auto [entry, is_new] = by_key.try_emplace(survey_key(file), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&file);
  };
  const bool has_body = std::ranges::any_of(files, &SurveyFile::is_body);
  const auto founds_group = [has_body](const SurveyFile& file) {
    return has_body ? file.is_body() : file.has_heights();
  };
  for (SurveyFile& file : files) {
    if (founds_group(file)) add(file);
  }
  for (SurveyFile& file : files) {
    if (groups.empty() || founds_group(file) || !has_part_in_survey(file)) continue;
    if (by_key.contains(survey_key(file))) {
      add(file);
      continue;
    }
    SurveyGroup& nearest = *std::ranges::min_element(groups, {}, [&](const SurveyGroup& group) {
      const int before = file.source.argument - group.front()->source.argument;
      return std::pair(before < 0, std::abs(before));
    });
    nearest.push_back(&file);
    file.findings.summary.note(
        fmt::format("{}: it has only lines, so it was joined with {} and shares its settings.",
                    file.source.path, nearest.front()->source.path));
  }
  return groups;
}

/// The file's faces, if it had any, give way to its points and lines.
void keep_findings(const SurveyFile& file, SurveyedMesh& mesh) {
  MeshFindings findings = file.findings;
  for (const std::string& text : mesh.findings.summary.warnings()) findings.summary.warn(text);
  findings.names.merge(mesh.findings.names);
  mesh = {.file = {.source = mesh.file.source},
          .options = mesh.options,
          .findings = std::move(findings)};
}

/// For files of which none has heights.
void refuse_or_warn(std::span<SurveyFile> files) {
  for (SurveyFile& file : files) {
    if (has_part_in_survey(file)) {
      file.findings.summary.warn(
          file.source.path +
          ": its lines were left out, since no points or contours go with them.");
    }
    const bool is_chosen_away = file.layers.empty() && file.findings.dropped.excluded > 0;
    if (!file.why_no_heights.empty() && !is_chosen_away)
      fail("{}: {}", file.source.path, file.why_no_heights);
  }
}

}  // namespace

size_t join_surveys(std::vector<SurveyedMesh>& meshes, bool has_other_ground,
                    const MeshView& view) {
  std::vector<size_t> which;
  for (size_t i = 0; i < meshes.size(); ++i) {
    if (may_be_survey(meshes[i])) which.push_back(i);
  }
  if (which.empty()) return 0;
  std::vector<SurveyFile> files = read_survey_files(meshes, which, view);
  clear_missing_heights(files);
  const bool any_has_heights = std::ranges::any_of(files, &SurveyFile::has_heights);
  for (size_t i = 0; i < files.size(); ++i) {
    if (keeps_faces(meshes[which[i]], files[i], any_has_heights)) files[i] = {};
    give_line_roles(files[i]);
  }
  const std::string shared_crs = crs_to_share(files, meshes);
  settle_column_orders(files, shared_crs.empty() ? view.neighbours_crs : shared_crs);
  for (SurveyFile& file : files) {
    take_lone_ring_as_boundary(file, files);
    report_skipped(file);
  }
  const std::vector<SurveyGroup> groups = survey_groups(files);
  if (groups.empty()) refuse_or_warn(files);

  has_other_ground = has_other_ground || which.size() < meshes.size();
  std::vector<SurveyedMesh> surfaces;
  size_t members = 0;
  for (const SurveyGroup& group : groups) {
    if (has_other_ground && !group.front()->is_body()) {
      group.front()->findings.summary.warn(
          group.front()->source.path +
          ": it has only breaklines, which became a surface of their own that spans between them. "
          "`talus drape` lays lines on other ground.");
    }
    surfaces.push_back(ground_of_survey(group, shared_crs));
    members += group.size();
  }
  for (size_t i = 0; i < files.size(); ++i) {
    SurveyedMesh& mesh = meshes[which[i]];
    if (files[i].source.path.empty()) continue;
    if (!groups.empty() || !files[i].findings.names.empty()) keep_findings(files[i], mesh);
  }
  std::ranges::move(surfaces, std::back_inserter(meshes));
  std::ranges::stable_sort(meshes, {},
                           [](const SurveyedMesh& mesh) { return mesh.file.source.path; });
  return members;
}

std::string declared_survey_crs(const SurveyedMesh& mesh) {
  if (mesh.file.source.is_table) return declared_table_crs(mesh.file.source.path, mesh.options);
  SurveyFile file = read_survey_file(mesh.file.source, mesh.options);
  return own_survey_crs(file);
}

}  // namespace talus
