#include "sources/survey/survey_ground.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <set>

#include "core/fail.h"
#include "core/hash.h"
#include "core/with_origin.h"
#include "sources/survey/column_order.h"
#include "sources/survey/stray_points.h"

namespace talus {
namespace {

/// Applies the placement, to the file's own CRS, with heights in metres.
void place_layers(SurveyFile& file, const MeshPlacement& placement) {
  for (SurveyLayer& layer : file.layers) {
    MeshPlacement own = placement;
    if (layer.height_unit) own.scale.z = *layer.height_unit * file.options.z_scale;
    const auto place = [&](std::vector<glm::dvec3>& points) {
      for (glm::dvec3& point : points) {
        const bool is_flat = !has_height(point);
        if (is_flat) point.z = 0;
        own.apply({&point, 1}, file.source.path);
        if (is_flat) point.z = no_height;
      }
    };
    place(layer.points);
    for (DrawnLine& line : layer.lines) place(line.points);
  }
}

void reproject_survey(const Reprojection& way, std::span<glm::dvec3> positions,
                      const std::string& path) {
  if (!way.is_identity()) MeshPlacement{.reprojection = way}.apply(positions, path);
}

/// Moves the file's points, and its lines that have a role, into the survey.
void gather_file(SurveyFile& file, const Reprojection& way, Survey& survey) {
  const size_t first = survey.points.size();
  for (SurveyLayer& layer : file.layers) {
    std::ranges::copy_if(layer.points, std::back_inserter(survey.points), has_height);
    for (DrawnLine& line : layer.lines) {
      if (!line.role) continue;
      reproject_survey(way, line.points, file.source.path);
      survey.lines.push_back({*line.role, std::move(line.points), line.is_closed});
    }
  }
  file.layers.clear();
  reproject_survey(way, std::span(survey.points).subspan(first), file.source.path);
}

void count_survey(const Survey& survey, const std::string& name, Summary& summary) {
  constexpr std::array keys{"breaklines", "contours", "boundaries", "holes"};
  int64_t positions = std::ssize(survey.points);
  summary.count("survey_points", positions);
  for (const SurveyLine& line : survey.lines) {
    summary.count(std::string("survey_") + keys[static_cast<size_t>(line.role)]);
    positions += std::ssize(line.points);
  }
  if (positions > most_survey_positions) {
    fail("{}: the survey has {} points and vertices, and the most is {}. Take fewer of its files.",
         name, positions, most_survey_positions);
  }
}

Box3 box_of_heights(const Survey& survey) {
  Box3 box;
  for_each_position(survey, [&box](const glm::dvec3& position) {
    if (has_height(position)) box.add(position);
  });
  return box;
}

void check_are_no_degrees(const Box3& box, const std::string& name) {
  const double width = std::max(box.size().x, box.size().y);
  const Box2 globe{{-180, -90}, {360, 90}};
  if (width > 0 && width < 1 && box.size().z > 10 * width && globe.contains(glm::dvec2(box.low))) {
    fail(
        "{}: it has no CRS, and positions such as {}, {} seem to be degrees. Give --source-crs, as "
        "in EPSG:4326, and --columns YXZ if the latitude comes first.",
        name, box.low.x, box.low.y);
  }
}

[[noreturn]] void fail_without_area(const Survey& survey, const std::string& name) {
  const auto is_outline = [](const SurveyLine& line) { return is_outline_role(line.role); };
  if (std::ranges::any_of(survey.lines, is_outline)) {
    fail(
        "{}: the survey's boundaries and holes leave no ground. Check their CRS, or leave them out "
        "with --exclude.",
        name);
  }
  const bool is_one = glm::dvec2(box_of_heights(survey).size()) == glm::dvec2(0);
  fail(
      "{}: {}, so it covers no ground. Name the survey's other files with it, or use `talus drape` "
      "to lay it on other ground.",
      name, is_one ? "holds a single point" : "its points lie in one line");
}

std::string shared_survey_crs(std::span<const MeshPlacement> placements, const std::string& name,
                              Summary& summary) {
  std::string crs;
  std::optional<CrsInfo> datum;
  for (const MeshPlacement& placement : placements) {
    if (placement.crs.empty()) continue;
    if (crs.empty()) crs = placement.crs;
    const CrsInfo own = describe_crs(placement.crs);
    if (own.vertical_name.empty() || own.is_ellipsoidal()) continue;
    if (!datum) datum = own;
    if (own.vertical_name == datum->vertical_name) continue;
    summary.warn(fmt::format(
        "{}: the survey's files have heights above \"{}\" and \"{}\", which were not converted.",
        name, datum->vertical_name, own.vertical_name));
  }
  return datum && describe_crs(crs).vertical_name.empty() ? with_datum(crs, *datum) : crs;
}

/// A mesh of the surface, which is in `crs` already and takes nothing more from the options.
SurveyedMesh mesh_of_surface(SurveySurface surface, std::span<SurveyFile* const> files,
                             const std::string& crs) {
  const SurveyFile& first = *files.front();
  const CrsInfo info = crs.empty() ? CrsInfo{} : describe_crs(crs);
  const glm::dvec2 metres = metres_per_unit(info, surface.positions.front().y);
  SurveyedMesh mesh{
      .file = {.source = first.source, .read_memory = 64 * surface.triangles.size()},
      .options = {.mesh = {.up = UpAxis::z,
                           .snap_origins = first.options.mesh.snap_origins,
                           .offsets = first.options.mesh.offsets},
                  .encoding = first.options.encoding},
      .placement = MeshPlacement{
          .crs = crs, .geographic = info.geographic, .crs_metres = metres, .metres = metres}};
  std::set<std::string> formats;
  for (const SurveyFile* file : files) {
    formats.insert(file->findings.declared.format);
    if (file != &first) mesh.file.companions.push_back(file->source);
  }
  for (const std::string& format : formats)
    mesh.file.format += (mesh.file.format.empty() ? "" : " and ") + format;
  mesh.files_fingerprint = fmt::format(
      "{:016x}", hash_array(surface.positions, hash_array(surface.triangles, hash_text(crs))));
  mesh.surface = std::make_shared<const SurveySurface>(std::move(surface));
  return mesh;
}

}  // namespace

MeshPlacement place_survey_file(SurveyFile& file, const std::string& shared_crs) {
  MeshDeclaration declared = file.findings.declared;
  const auto has_unit = [](const SurveyLayer& layer) {
    return layer.height_unit || !layer.has_heights();
  };
  if (std::ranges::all_of(file.layers, has_unit)) declared.height_unit = 1;
  const std::array middle{middle_of(file)};
  return place_mesh(file.source.path, declared, middle, file.options, shared_crs,
                    file.findings.summary);
}

SurveyedMesh ground_of_survey(std::span<SurveyFile* const> files, const std::string& shared_crs) {
  const std::string name = files.front()->source.path +
                           (files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "");
  Summary remarks;
  std::vector<MeshPlacement> placements;
  for (SurveyFile* file : files) {
    placements.push_back(place_survey_file(*file, shared_crs));
    place_layers(*file, placements.back());
  }
  const std::string crs = shared_survey_crs(placements, name, remarks);
  const glm::dvec2 middle =
      Reprojection(placements.front().crs, crs).apply(glm::dvec2(middle_of(*files.front())));
  const std::string in_metres = metric_crs(crs, {middle, middle});

  Survey survey;
  for (size_t i = 0; i < files.size(); ++i) {
    if (!files[i]->options.mesh.keep_strays) drop_strays(*files[i], placements[i].crs_metres);
    const std::string& own = placements[i].crs.empty() ? crs : placements[i].crs;
    gather_file(*files[i], Reprojection(own, in_metres), survey);
  }
  if (!files.front()->options.mesh.keep_strays) drop_strays(survey, name, remarks);
  if (crs.empty()) check_are_no_degrees(box_of_heights(survey), name);
  count_survey(survey, name, remarks);
  SurveySurface surface = with_origin(name, [&] { return survey_surface(survey, remarks); });
  if (surface.triangles.empty()) fail_without_area(survey, name);

  // From here it is moved and reprojected like any mesh in the CRS that its files declare.
  reproject_survey(Reprojection(in_metres, crs), surface.positions, name);
  SurveyedMesh mesh = mesh_of_surface(std::move(surface), files, crs);
  mesh.remarks = std::move(remarks);
  survey_mesh(mesh);
  return mesh;
}

}  // namespace talus
