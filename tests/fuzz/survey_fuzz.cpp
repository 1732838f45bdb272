#include <cpl_vsi.h>

#include "sources/mesh/readers/xml_file.h"
#include "sources/survey/column_order.h"
#include "sources/survey/line_roles.h"
#include "sources/survey/missing_heights.h"
#include "sources/survey/survey_readers.h"
#include "talus/core/error.h"

/// The points and lines of LandXML, a drawing or a table, as far as the roles of the lines.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  using namespace talus;
  const std::string path = "/vsimem/fuzz/survey.txt";
  MeshInput input(path, {data, size}, "");
  SurveySink sink({path}, {});
  if (input.text().starts_with('<')) {
    read_landxml_survey(XmlFile(input), sink);
  } else if (input.text().find("SECTION") != std::string_view::npos) {
    read_dxf_survey(input, sink);
  } else {
    VSILFILE* text = VSIFOpenL(path.c_str(), "wb");
    if (size > 0) VSIFWriteL(data, 1, size, text);
    VSIFCloseL(text);
    read_table_survey(sink);
  }
  SurveyFile file = sink.finish();
  clear_missing_heights({&file, 1});
  give_line_roles(file);
  settle_column_orders({&file, 1}, "");
  return 0;
} catch (const talus::Error&) {
  return 0;
}
