#include "sources/survey/survey_readers.h"

#include <cpl_conv.h>

#include "core/text.h"
#include "inputs/text/word_lists.h"
#include "sources/mesh/readers/dxf_records.h"
#include "sources/mesh/readers/readers.h"
#include "sources/mesh/readers/xml_file.h"
#include "talus/core/error.h"

namespace talus {
namespace {

void read_ply_survey(MeshInput& input, SurveySink& sink) {
  read_ply(input, sink.faces());
  for (const glm::dvec3& vertex : sink.faces().vertices()) sink.point(vertex);
}

/// Returns false, having read nothing, if the file is for GDAL to read.
bool read_own_survey_format(const std::string& extension, SurveySink& sink) {
  if (!is_one_of(extension, "dxf dwg ply xml landxml gml json")) return has_mesh_name(sink.path());
  MeshInput input(sink.path(), sink.options().encoding);
  if (extension == "dxf") {
    read_dxf_survey(input, sink);
  } else if (extension == "dwg") {
    with_dwg_as_dxf(input, sink.summary(),
                    [&sink](MeshInput& drawing) { read_dxf_survey(drawing, sink, true); });
    sink.declared().format = "DWG";
  } else if (extension == "ply") {
    read_ply_survey(input, sink);
  } else if (extension == "json") {
    return input.text().find("\"CityObjects\"") != std::string_view::npos;
  } else {
    const XmlFile file(input);
    if (local_name(file.root()) != "LandXML") return local_name(file.root()) == "CityModel";
    read_landxml_survey(file, sink);
  }
  return true;
}

bool dxf_has_faces(MeshInput& input) {
  constexpr int mesh_flags = 16 | 64;
  for (DxfRecords records(input); records.next();) {
    const std::string_view type = records.type();
    if (type == "3DFACE" || type == "MESH") return true;
    if (type == "POLYLINE" && (records.integer(70) & mesh_flags) != 0) return true;
  }
  return false;
}

bool is_landxml_without_faces(std::string_view text) {
  const auto has = [text](std::string_view part) { return text.find(part) != std::string::npos; };
  return text.substr(0, 16384).find("LandXML") != std::string_view::npos && !has("</F>") &&
         !has(":F>");
}

}  // namespace

SurveyFile read_survey_file(const SourceFile& source, const SourceOptions& options) {
  SurveySink sink(source, options);
  const std::string extension = lower_case(CPLGetExtension(source.path.c_str()));
  if (source.is_table) {
    read_table_survey(sink);
  } else if (extension != "jsonl" && !read_own_survey_format(extension, sink)) {
    read_ogr_survey(sink);
  }
  return sink.finish();
}

bool is_drawing_without_faces(const std::string& path) {
  const std::string extension = lower_case(CPLGetExtension(path.c_str()));
  if (!is_one_of(extension, "dxf dwg xml landxml")) return false;
  try {
    MeshInput input(path, "");
    if (extension == "dxf") return !dxf_has_faces(input);
    if (extension != "dwg") return is_landxml_without_faces(input.text());
    bool has_faces = true;
    Summary said_when_read;
    with_dwg_as_dxf(input, said_when_read,
                    [&has_faces](MeshInput& drawing) { has_faces = dxf_has_faces(drawing); });
    return !has_faces;
  } catch (const Error&) {
    // Reading it as a mesh says what is wrong.
    return false;
  }
}

}  // namespace talus
