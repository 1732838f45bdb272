#pragma once

#include "sources/mesh/mesh_input.h"
#include "sources/survey/survey_file.h"

/// One function for each format's points and lines. Each throws an Error that names the file and
/// the line or element.
namespace talus {

class XmlFile;

void read_table_survey(SurveySink& sink);
/// `is_converted` is for what LibreDWG made of a DWG file.
void read_dxf_survey(MeshInput& input, SurveySink& sink, bool is_converted = false);
void read_landxml_survey(const XmlFile& file, SurveySink& sink);
/// Any vector format that GDAL reads.
void read_ogr_survey(SurveySink& sink);

/// For a layer whose heights are called depths.
void turn_depths_over(SurveyLayer& layer, SurveySink& sink);

/// Chooses among the readers. A format that has only faces gives no layers.
[[nodiscard]] SurveyFile read_survey_file(const SourceFile& source, const SourceOptions& options);

/// The CRS that a table's .prj file or its header gives, or empty. It reads only the start.
[[nodiscard]] std::string declared_table_crs(const std::string& path, const SourceOptions& options);

/// Whether the file is a drawing or LandXML with no faces. False if it cannot be read.
[[nodiscard]] bool is_drawing_without_faces(const std::string& path);

}  // namespace talus
