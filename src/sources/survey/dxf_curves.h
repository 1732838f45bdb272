#pragma once

#include "sources/mesh/readers/dxf_records.h"
#include "sources/survey/survey_file.h"

namespace talus {

/// The current record as a line in world coordinates, if it is a LINE, a polyline, an ARC, a
/// CIRCLE, an ELLIPSE or a SPLINE; else a line with no points. Curves become chords that stray by
/// about `tolerance` at most. A POLYLINE's vertices are read too.
[[nodiscard]] DrawnLine read_dxf_curve(DxfRecords& records, double tolerance);

}  // namespace talus
