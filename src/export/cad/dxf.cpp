#include <algorithm>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "export/cad/cad_crs.h"
#include "export/cad/cad_exports.h"
#include "export/cad/cad_faces.h"
#include "export/cad/dxf_frame.h"
#include "export/cad/spooled_text.h"
#include "export/targets.h"

namespace talus {
namespace {

void put_3dface(const DxfFrame& frame, int64_t number, const CadFace& face, SpooledText& text) {
  text << "  0\n3DFACE\n"
       << frame.entity_start(number) << "  8\n"
       << frame.layer(face.material) << "\n100\nAcDbFace\n";
  // A triangle repeats its third corner.
  for (uint64_t corner = 0; corner < 4; ++corner) {
    const glm::dvec3& at = face.corners[std::min<uint64_t>(corner, 2)];
    text << " 1" << corner << "\n" << at.x << "\n 2" << corner << "\n" << at.y;
    text << "\n 3" << corner << "\n" << at.z << "\n";
  }
}

}  // namespace

void write_dxf(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
               const TileExportOptions& options, const RunOptions& run, Summary& summary) {
  const CadTiles tiles(std::move(store), options, summary);
  if (lower_case(output.extension().string()) == ".prj")
    fail("{}: is the name of the file for the CRS. End it in .dxf.", output.string());
  StagedFile staged(output, export_job(ExportTarget::dxf), run.force);
  if (!tiles.crs().empty()) {
    write_file(staged.side_file(output.stem().string() + ".prj"),
               bytes_of(prj_text(tiles.crs(), tiles.datum())));
  }

  const DxfFrame frame(tiles.pyramid().table().materials);
  SpooledText entities(staged, ".faces", output);
  int64_t number = 0;
  const CadTotals totals =
      visit_cad_faces(tiles, CadShape::whole, run, summary,
                      [&](const CadFace& face) { put_3dface(frame, number++, face, entities); });

  OutputStream file(staged.path(), output);
  file.write(bytes_of(frame.before_entities(totals.extent, totals.faces)));
  entities.move_to(file);
  file.write(bytes_of(DxfFrame::after_entities()));
  file.close();
  summary.set("size_bytes", std::filesystem::file_size(staged.path()));
  staged.publish();
}

}  // namespace talus
