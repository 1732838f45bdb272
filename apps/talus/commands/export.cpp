#include "talus/jobs/export.h"

#include "export_flags.h"

namespace talus::cli {
namespace {

void define_export(Command& command) {
  auto& terrain = command.state<std::filesystem::path>();
  auto& output = command.state<std::filesystem::path>();
  auto& options = command.state<ExportOptions>();
  command.option("ARCHIVE", "", "The terrain to export", terrain, Command::Need::required);
  command.option("-o,--output", "OUT", "The file or folder to write", output,
                 Command::Need::required);
  command.choice<ExportTarget>("--to", "What to write",
                               {{"cesium", ExportTarget::cesium},
                                {"3dtiles", ExportTarget::tiles_3d},
                                {"unreal", ExportTarget::unreal},
                                {"unity", ExportTarget::unity},
                                {"godot", ExportTarget::godot},
                                {"geotiff", ExportTarget::geotiff},
                                {"terrain-rgb", ExportTarget::terrain_rgb},
                                {"gltf", ExportTarget::gltf},
                                {"obj", ExportTarget::obj},
                                {"maszyna", ExportTarget::maszyna}},
                               options.to, Command::Need::required);
  add_tile_export_flags(command, options.tiles);
  add_engine_export_flags(command, options.engine);
  command.on_job(
      [&](const RunOptions& run) { return export_terrain(terrain, output, options, run); });
}

const Registration export_command("export", "Write a terrain as another program's files",
                                  define_export);

}  // namespace
}  // namespace talus::cli
