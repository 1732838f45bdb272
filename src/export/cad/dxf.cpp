#include "export/cad/cad_crs.h"
#include "export/cad/cad_exports.h"
#include "export/cad/cad_faces.h"
#include "export/cad/drawing_prj.h"
#include "export/cad/dxf_writer.h"
#include "export/targets.h"

namespace talus {

void write_dxf(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
               const TileExportOptions& options, const RunOptions& run, Summary& summary) {
  const CadTiles tiles(std::move(store), options, summary);
  StagedFile staged(output, export_job(ExportTarget::dxf), run.force);
  if (!tiles.crs().empty()) {
    summary.set("crs", drawing_crs_name(tiles.crs(), options.dxf_unit));
    write_drawing_prj(staged, output, prj_text(tiles.crs(), tiles.datum(), options.dxf_unit),
                      LonePrj::replaced_by_force, summary);
  }

  DxfWriter writer(staged, output, options.dxf_unit);
  std::vector<DxfLabel> layers;
  for (const Material& material : tiles.pyramid().table().materials)
    layers.push_back({writer.add_layer(material)});
  if (layers.empty()) layers.push_back({writer.add_layer({.name = "ground"})});
  visit_cad_faces(tiles, CadShape::whole, run, summary, [&](const CadFace& face) {
    writer.add_face(layers[face.material], face.corners);
  });
  writer.finish();
  summary.set("unit", cad_unit(options.dxf_unit).name);
  summary.set("size_bytes", std::filesystem::file_size(staged.path()));
  staged.publish();
}

}  // namespace talus
