#include "sources/mesh/side_files.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/side_files.h"
#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"
#include "sources/mesh/mesh_input.h"
#include "sources/mesh/readers/xml_file.h"
#include "sources/mesh/side_search.h"

namespace talus {
namespace {

/// The mesh whose place is sought.
struct SideQuery {
  const std::string& path;
  const std::string& encoding;
  bool is_from_odm = false;
  /// Its file's name without the extension.
  std::string stem;
};

/// Commas are decimal ones where something else lies between the numbers, and none has a point.
std::vector<double> side_numbers(std::string_view line, const std::string& path) {
  std::string text(without_outer_space(line));
  const auto has = [&text](const char* part) { return text.find(part) != std::string::npos; };
  if (has(".") || has(", ") || !(has(" ") || has("\t") || has(";")))
    std::ranges::replace(text, ',', ' ');
  std::ranges::replace(text, ';', ' ');
  std::vector<double> numbers;
  std::string_view rest = text;
  for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
    const std::optional<double> number = real_in(word);
    if (!number || !std::isfinite(*number)) {
      fail("{}: expected a number for the mesh's place, found {}", path,
           quoted_excerpt(checked_text(word, path)));
    }
    numbers.push_back(*number);
  }
  return numbers;
}

glm::dvec3 side_offset(std::string_view line, const std::string& path) {
  const std::vector<double> numbers = side_numbers(line, path);
  if (numbers.size() != 2 && numbers.size() != 3) {
    fail("{}: expected the mesh's offset as x, y and perhaps z, found {}", path,
         quoted_excerpt(line));
  }
  return {numbers[0], numbers[1], numbers.size() == 3 ? numbers[2] : 0};
}

/// The next line that is not empty or a comment. Empty at the end.
std::string_view next_side_line(LineCursor& lines) {
  while (lines.next()) {
    const std::string_view line = without_outer_space(lines.line());
    if (!line.empty() && !line.starts_with('#')) return line;
  }
  return {};
}

SidePlace place_in_prj(const std::string& path) {
  SidePlace place{.files = {path}, .crs = crs_in_file(path).value_or("")};
  if (place.crs.empty())
    place.warning = path + ": holds no CRS that talus can read. Name one with --source-crs.";
  return place;
}

/// "WGS84 UTM 33N", and the offset on the next line.
std::optional<SidePlace> opendronemap_place(const SideQuery& mesh) {
  if (!mesh.is_from_odm && !lower_case(mesh.stem).ends_with("_geo")) return std::nullopt;
  std::optional<std::string> path;
  for (const std::string name : {"odm_georeferencing_model_geo.txt", "coords.txt"}) {
    if (!path) path = find_near_mesh(mesh.path, name);
    if (!path) path = find_near_mesh(mesh.path, "odm_georeferencing/" + name, 2);
  }
  if (!path) return std::nullopt;
  MeshInput input(*path, mesh.encoding);
  LineCursor lines(*path, input.text());
  SidePlace place{.files = {*path}, .crs = std::string(next_side_line(lines)), .is_z_up = true};
  place.offset = side_offset(next_side_line(lines), *path);

  const std::string name = lower_case(place.crs);
  std::string_view words = name;
  if (take_word(words) != "wgs84" || take_word(words) != "utm") return place;
  const std::string_view zone = without_outer_space(words);
  const int64_t number =
      integer_in(without_outer_space(zone.substr(0, zone.size() - 1))).value_or(0);
  if (number >= 1 && number <= 60 && (zone.ends_with('n') || zone.ends_with('s')))
    place.crs = fmt::format("EPSG:{}", (zone.ends_with('n') ? 32600 : 32700) + number);
  return place;
}

/// PROJECT_offset.xyz and PROJECT_wkt.prj, where the mesh's name starts with the project's.
std::optional<SidePlace> pix4d_place(const SideQuery& mesh) {
  const auto find = [&mesh](const std::string& name) {
    const std::optional<std::string> beside = find_near_mesh(mesh.path, name);
    return beside ? beside : find_near_mesh(mesh.path, "1_initial/params/" + name, 3);
  };
  std::optional<std::string> offset;
  std::optional<std::string> crs;
  for (size_t end = mesh.stem.size(); end != 0 && end != std::string::npos;
       end = mesh.stem.find_last_of("_-", end - 1)) {
    if (!offset) offset = find(mesh.stem.substr(0, end) + "_offset.xyz");
    if (!crs) crs = find(mesh.stem.substr(0, end) + "_wkt.prj");
  }
  if (!offset && !crs) return std::nullopt;
  if (!crs) crs = find_near_mesh(mesh.path, mesh.stem + ".prj");
  SidePlace place = crs ? place_in_prj(*crs) : SidePlace{};
  if (offset) {
    place.files.push_back(*offset);
    MeshInput input(*offset, mesh.encoding);
    LineCursor lines(*offset, input.text());
    place.offset = side_offset(next_side_line(lines), *offset);
  } else {
    place.doubt = "the _offset.xyz file that goes with it is missing";
    place.may_be_whole = true;
  }
  return place;
}

/// RealityCapture writes a long attribute as an element.
std::string_view rc_setting(pugi::xml_node model, const char* name) {
  const pugi::xml_attribute attribute = model.attribute(name);
  return without_outer_space(attribute.empty() ? model.child_value(name) : attribute.value());
}

/// Whether the export dialogue was set to turn or scale the mesh.
bool rc_was_transformed(pugi::xml_node settings, const std::string& path) {
  const auto differs_from = [&](double plain, const char* name) {
    return std::ranges::any_of(side_numbers(rc_setting(settings, name), path),
                               [plain](double number) { return number != plain; });
  };
  return differs_from(0, "settingsRotation") || differs_from(1, "settingsScale") ||
         differs_from(1, "settingsScalex") || differs_from(1, "settingsScaley") ||
         differs_from(1, "settingsScalez");
}

/// MESH.obj.rcInfo, which is MESH.obj.rsInfo since the program became RealityScan.
std::optional<SidePlace> realitycapture_place(const SideQuery& mesh) {
  std::optional<std::string> path;
  for (const char* ending : {".rsInfo", ".rcInfo"}) {
    if (!path) path = find_near_mesh(mesh.path, file_name_of(mesh.path) + ending);
  }
  if (!path) return std::nullopt;
  MeshInput input(*path, mesh.encoding);
  const XmlFile file(input);
  const pugi::xml_node model = file.root().parent().child("Model");
  // As in "epsg:32633 - WGS 84 / UTM zone 33N", or "local:1 - Euclidean".
  std::string_view name = rc_setting(model, "globalCoordinateSystemName");
  const std::string code = lower_case(take_word(name));
  if (code.starts_with("local") || code == "none") return std::nullopt;
  SidePlace place{.files = {*path}, .crs = code.starts_with("epsg:") ? code : ""};
  for (const char* key : {"globalCoordinateSystemWkt", "globalCoordinateSystem"}) {
    if (place.crs.empty()) place.crs = rc_setting(model, key);
  }
  if (place.crs.empty()) return std::nullopt;

  std::vector<double> rows = side_numbers(rc_setting(model, "transformToModel"), *path);
  if (rows.empty()) rows = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  if (rows.size() != 16) file.fail_at(model, "expected 16 numbers in transformToModel");
  glm::dmat3 turn(1);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const double number = rows[4 * row + column];
      if (std::abs(number - turn[column][row]) > 1e-9) turn[column][row] = number;
    }
  }
  if (turn != glm::dmat3(1)) {
    place.turn = turn;
  } else if (rc_was_transformed(file.root().parent().child("ModelExport"), *path)) {
    place.turn = turn;
    place.doubt = std::string(turned_mesh_doubt);
  }
  place.is_z_up = !place.turn;
  place.offset = {rows[3], rows[7], rows[11]};
  constexpr std::string_view grid_plane = "0";
  constexpr std::string_view same_as_xmp = "3";
  const std::string_view system = rc_setting(model, "exportCoordinateSystemType");
  if (system == same_as_xmp) place.crs = "EPSG:4978";
  if (system == grid_plane && place.offset == glm::dvec3(0)) {
    place.doubt = "the mesh was exported in the grid plane";
    place.may_be_whole = true;
  }
  return place;
}

/// The metadata.xml above the tiles of ContextCapture, iTwin Capture, DJI Terra and Metashape.
std::optional<SidePlace> model_metadata_place(const SideQuery& mesh) {
  const std::optional<std::string> path = find_near_mesh(mesh.path, "metadata.xml", 3);
  if (!path) return std::nullopt;
  // Many other things have that name, and their faults are no concern here.
  if (MeshInput(*path, mesh.encoding).text().find("<ModelMetadata") == std::string_view::npos)
    return std::nullopt;
  MeshInput input(*path, mesh.encoding);
  const XmlFile file(input);
  const pugi::xml_node system = child_named(file.root(), "SRS");
  const pugi::xml_node wkt = child_named(system, "WKT");
  SidePlace place{
      .files = {*path},
      .crs = std::string(without_outer_space((wkt.empty() ? system : wkt).text().get()))};
  const std::string_view origin =
      without_outer_space(child_named(file.root(), "SRSOrigin").text().get());
  if (!origin.empty()) place.offset = side_offset(origin, *path);
  if (lower_case(place.crs).starts_with("enu:")) {
    const glm::dvec3 point = side_offset(std::string_view(place.crs).substr(4), *path);
    if (std::abs(point.x) > 90 || std::abs(point.y) > 360)
      file.fail_at(system, "expected a latitude and then a longitude after \"ENU:\"");
    place.tangent_point = {point.y, point.x};
    place.offset.z += point.z;
    place.crs.clear();
  }
  return place;
}

std::optional<SidePlace> plain_prj_place(const SideQuery& mesh) {
  std::optional<std::string> path = find_near_mesh(mesh.path, mesh.stem + ".prj");
  if (!path) path = find_near_mesh(mesh.path, file_name_of(mesh.path) + ".prj");
  if (!path) return std::nullopt;
  return place_in_prj(*path);
}

struct SideConvention {
  /// The extensions of the meshes that it is for, between spaces.
  std::string_view formats;
  std::optional<SidePlace> (*find)(const SideQuery&);
};

/// The first that finds its files counts.
constexpr auto side_conventions = std::to_array<SideConvention>({
    {".obj .ply .stl .fbx .dxf .glb .gltf", realitycapture_place},
    {".obj .ply .glb .gltf", opendronemap_place},
    {".obj .ply .fbx .dxf .glb .gltf", pix4d_place},
    {".obj .ply .stl .fbx .glb .gltf", model_metadata_place},
    {".obj .ply .stl .fbx .dxf .dwg .glb .gltf .xml .landxml .gml .json .jsonl .cityjson",
     plain_prj_place},
});

}  // namespace

std::optional<SidePlace> find_side_place(const std::string& mesh_path, const std::string& encoding,
                                         bool is_from_odm) {
  const std::string name = file_name_of(mesh_path);
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) return std::nullopt;
  const std::string format = lower_case(name.substr(dot));
  const SideQuery mesh{mesh_path, encoding, is_from_odm, name.substr(0, dot)};
  for (const SideConvention& convention : side_conventions) {
    if (!is_one_of(format, convention.formats)) continue;
    std::optional<SidePlace> place = convention.find(mesh);
    if (!place) continue;
    // As in LOCAL_CS[...] or ENGCRS[...]: a system with no place on the Earth.
    const std::string crs = lower_case(place->crs);
    if (crs.starts_with("local") || crs.starts_with("engcrs")) place->crs.clear();
    return place;
  }
  return std::nullopt;
}

}  // namespace talus
