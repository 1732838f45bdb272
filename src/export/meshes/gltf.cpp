#include "core/fail.h"
#include "core/files.h"
#include "core/globe.h"
#include "core/platform.h"
#include "core/text.h"
#include "export/in_order.h"
#include "export/meshes/ground_node.h"
#include "export/meshes/mesh_exports.h"
#include "export/output_stream.h"
#include "export/targets.h"
#include "export/texture_file.h"

namespace talus {
namespace {

/// Importers hold positions as floats, so map coordinates are moved to the terrain's middle.
SceneFrame gltf_frame(const MeshPyramid& pyramid, Summary& summary) {
  if (pyramid.on_globe()) return {pyramid.store(), "", summary};
  const glm::dvec2 middle = pyramid.table().extent.centre();
  const bool is_near = glm::length(middle) < 20'000;
  return SceneFrame(is_near ? glm::dvec3(0) : glm::dvec3(glm::round(middle), 0));
}

void join_glb(const Bytes& head, const std::filesystem::path& buffer, OutputStream file) {
  constexpr size_t piece = 16 << 20;
  const platform::MappedFile mapped(buffer);
  file.write(head);
  for (size_t done = 0; done < mapped.bytes().size(); done += piece) {
    file.write(mapped.bytes().subspan(done, std::min(piece, mapped.bytes().size() - done)));
    mapped.release_pages();
  }
  file.close();
}

}  // namespace

void write_gltf(std::shared_ptr<const TileStore> store, const std::filesystem::path& output,
                std::optional<int> level, const RunOptions& run, Summary& summary) {
  const MeshPyramid pyramid = MeshPyramid::north_up(std::move(store), summary);
  const TerrainTable& table = pyramid.table();
  const auto nodes = pyramid.cover(level);
  const SceneFrame frame = gltf_frame(pyramid, summary);
  const glm::dvec2 origin = pyramid.on_globe() ? table.extent.centre() : glm::dvec2(frame.origin());
  summary.set("level", level.value_or(pyramid.depth()));
  summary.set("tiles", nodes.size());
  summary.set(pyramid.on_globe() ? "origin_deg" : "origin_m", std::vector{origin.x, origin.y});

  StagedFile staged(output, export_job(ExportTarget::gltf), run.force);
  GlbWriter writer({.extras = {{"origin", {origin.x, origin.y, 0}},
                               {"crs", pyramid.on_globe() ? wgs84_crs : table.crs}}});
  const std::vector<TexturedMaterial> materials = ground_materials(pyramid.store(), summary);
  for (const TexturedMaterial& material : materials) {
    GlbMaterial look = material.for_gltf();
    if (!material.image_name.empty()) look.image = read_texture_file(material.texture);
    writer.add_material(look);
  }

  const bool as_text = lower_case(output.extension().string()) == ".gltf";
  const std::string buffer_name = (as_text ? output.stem() : output.filename()).string() + ".bin";
  const std::filesystem::path buffer_path =
      as_text ? staged.side_file(buffer_name) : staged.path().parent_path() / buffer_name;
  OutputStream buffer(buffer_path, output);
  make_in_order(
      nodes.size(), run,
      [&](size_t i) {
        return ground_node(nodes[i]->entry.key, pyramid.read_data(*nodes[i]), table, frame,
                           materials, GroundUvs::always);
      },
      [&](size_t /*i*/, const GlbNode& node) {
        writer.add_node(node);
        buffer.write(writer.take_buffer());
        for (const GlbPrimitive& part : node.primitives)
          summary.count("triangles", std::ssize(part.indices) / 3);
      });
  buffer.close();

  if (as_text) {
    write_file(staged.path(), bytes_of(writer.json(buffer_name)));
    summary.count("size_bytes", static_cast<int64_t>(std::filesystem::file_size(buffer_path)));
  } else {
    Bytes head;
    try {
      head = writer.glb_head();
    } catch (const Error& error) {
      fail("{}: {}. Choose a coarser --level, or a name that ends in .gltf.", output.string(),
           error.what());
    }
    join_glb(head, buffer_path, OutputStream(staged.path(), output));
    std::filesystem::remove(buffer_path);
  }
  summary.count("size_bytes", static_cast<int64_t>(std::filesystem::file_size(staged.path())));
  staged.publish();
}

}  // namespace talus
