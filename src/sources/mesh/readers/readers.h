#pragma once

#include "sources/mesh/mesh_input.h"
#include "sources/mesh/mesh_sink.h"

/// One function for each format. Each throws an Error that names the file and the line or element.
namespace talus {

class XmlFile;

/// How deep nodes, blocks, records and includes may nest.
inline constexpr size_t max_mesh_nesting = 200;
/// How many faces a drawing's blocks, or a glTF file's instances, may expand to.
inline constexpr double max_repeated_faces = 2e8;

void read_obj(MeshInput& input, MeshSink& sink);
void read_ply(MeshInput& input, MeshSink& sink);
void read_stl(MeshInput& input, MeshSink& sink);
void read_gltf(MeshInput& input, MeshSink& sink);
void read_fbx(MeshInput& input, MeshSink& sink);
void read_dxf(MeshInput& input, MeshSink& sink);
/// As read_dxf, for what LibreDWG made of a DWG file.
void read_converted_dxf(MeshInput& input, MeshSink& sink);
/// Runs LibreDWG's converter.
void read_dwg(MeshInput& input, MeshSink& sink);
/// Calls `read` with what that converter makes of the file.
void with_dwg_as_dxf(MeshInput& input, Summary& summary,
                     const std::function<void(MeshInput&)>& read);
void read_cityjson(MeshInput& input, MeshSink& sink);
void read_cityjson_lines(MeshInput& input, MeshSink& sink);
/// MaSzyna's .scn, .scm and .inc.
void read_scenery(MeshInput& input, MeshSink& sink);
/// Only its units and its CRS.
void declare_landxml(const XmlFile& file, MeshSink& sink);
void read_landxml(const XmlFile& file, const std::string& path, MeshSink& sink);
/// False, having read nothing, if the file has no TINRelief.
[[nodiscard]] bool read_citygml_relief(const XmlFile& file, MeshSink& sink);
/// TINs and polygons with heights, in any vector format that GDAL reads.
void read_ogr_surfaces(const std::string& path, MeshSink& sink);

/// Chooses among the above by the file's name.
void read_mesh_file(const std::string& path, MeshSink& sink);

/// About how many bytes reading the file holds at once.
[[nodiscard]] uint64_t mesh_read_memory(const std::string& path);

}  // namespace talus
