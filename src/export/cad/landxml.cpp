#include "core/fail.h"
#include "export/cad/cad_crs.h"
#include "export/cad/cad_exports.h"
#include "export/cad/cad_faces.h"
#include "export/cad/spooled_text.h"
#include "export/targets.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

/// Nothing for an empty value. XML has no way to hold control characters.
std::string landxml_attribute(std::string_view name, std::string_view value) {
  if (value.empty()) return {};
  std::string text = fmt::format(" {}=\"", name);
  for (const char letter : shown_text(value)) {
    switch (letter) {
      case '&':
        text += "&amp;";
        break;
      case '<':
        text += "&lt;";
        break;
      case '>':
        text += "&gt;";
        break;
      case '"':
        text += "&quot;";
        break;
      default:
        text += static_cast<uint8_t>(letter) < ' ' ? ' ' : letter;
    }
  }
  return text + '"';
}

std::string landxml_crs(const CadTiles& tiles) {
  if (tiles.crs().empty() && tiles.datum().empty()) return {};
  const CadCrs crs = cad_crs(tiles.crs());
  return "  <CoordinateSystem" + landxml_attribute("desc", crs.name) +
         landxml_attribute("epsgCode", crs.epsg_code) + landxml_attribute("ogcWktCode", crs.wkt) +
         landxml_attribute("verticalDatum", tiles.datum()) + "/>\n";
}

// The schema requires a date and a time. They are fixed, so that a terrain gives the same bytes.
constexpr std::string_view landxml_start = R"(<?xml version="1.0" encoding="UTF-8"?>
<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.landxml.org/schema/LandXML-1.2 http://www.landxml.org/schema/LandXML-1.2/LandXML-1.2.xsd" version="1.2" date="2000-01-01" time="00:00:00" language="English" readOnly="false">
  <Units>
    <Metric areaUnit="squareMeter" linearUnit="meter" volumeUnit="cubicMeter" temperatureUnit="celsius" pressureUnit="milliBars" elevationUnit="meter"/>
  </Units>
{crs}  <Project{name}/>
  <Application name="{generator}"/>
  <Surfaces>
    <Surface{name}>
      <Definition surfType="TIN" area2DSurf="{plan:.3f}" area3DSurf="{slope:.3f}" elevMax="{highest}" elevMin="{lowest}">
        <Pnts>
)";
constexpr std::string_view landxml_middle = R"(        </Pnts>
        <Faces>
)";
constexpr std::string_view landxml_end = R"(        </Faces>
      </Definition>
    </Surface>
  </Surfaces>
</LandXML>
)";

}  // namespace

void write_landxml(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
                   const TileExportOptions& options, const RunOptions& run, Summary& summary) {
  const CadTiles tiles(std::move(store), options, summary);
  StagedFile staged(output, export_job(ExportTarget::landxml), run.force);
  SpooledText points(staged, ".points", output);
  SpooledText faces(staged, ".faces", output);
  uint64_t last_id = 0;
  const CadTotals totals =
      visit_cad_faces(tiles, CadShape::tin, run, summary, [&](const CadFace& face) {
        for (size_t i = 0; i < 3; ++i) {
          if (face.ids[i] <= last_id) continue;
          last_id = face.ids[i];
          const glm::dvec3& at = face.corners[i];
          points << "<P id=\"" << last_id << "\">" << at.y << " " << at.x << " " << at.z
                 << "</P>\n";
        }
        faces << "<F>" << face.ids[0] << " " << face.ids[1] << " " << face.ids[2] << "</F>\n";
      });
  summary.set("points", last_id);

  OutputStream file(staged.path(), output);
  file.write(bytes_of(
      fmt::format(landxml_start, fmt::arg("crs", landxml_crs(tiles)),
                  fmt::arg("name", landxml_attribute("name", output.stem().string())),
                  fmt::arg("generator", generator_name), fmt::arg("plan", totals.plan_area),
                  fmt::arg("slope", totals.slope_area), fmt::arg("highest", totals.extent.high.z),
                  fmt::arg("lowest", totals.extent.low.z))));
  points.move_to(file);
  file.write(bytes_of(landxml_middle));
  faces.move_to(file);
  file.write(bytes_of(landxml_end));
  file.close();
  summary.set("size_bytes", std::filesystem::file_size(staged.path()));
  staged.publish();
}

}  // namespace talus
