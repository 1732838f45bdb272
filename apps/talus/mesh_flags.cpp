#include "source_flags.h"

namespace talus::cli {

void add_mesh_flags(Command& command, MeshOptions& options) {
  command.group("Mesh options");
  command.choice<UpAxis>("--up", "The up axis (default: the format's own)",
                         {{"y", UpAxis::y}, {"z", UpAxis::z}}, options.up);
  command.option("--mesh-unit", "METRES", "The length of one unit (default: as declared, or 1)",
                 options.unit);
  command.list("--include", "NAME", "Take only this material, layer or object; * matches any text",
               options.include);
  command.list("--exclude", "NAME", "Leave out this material, layer or object", options.exclude);
  command.flag("--placed", "Take MaSzyna triangles inside origin, rotate or scale", options.placed);
  command.flag("--keep-strays", "Keep lone vertices kilometres from their neighbours",
               options.keep_strays);
  command.option("--weld", "METRES", "Join vertices and close gaps this near (default: 0.001)",
                 options.weld);
  command.option("--snap-origins", "METRES", "Move each file's origin to a grid of this size",
                 options.snap_origins);
  command.option("--mesh-offsets", "FILE.csv", "Move files by a table of file, x, y, z",
                 options.offsets);
}

}  // namespace talus::cli
