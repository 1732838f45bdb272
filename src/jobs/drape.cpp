#include "talus/jobs/drape.h"

#include "core/fail.h"
#include "export/drapes/drape_output.h"
#include "world/drape/drape_features.h"

namespace talus {

Summary drape(const std::filesystem::path& terrain, const std::string& vector,
              const std::filesystem::path& output, const DrapeOptions& options,
              const RunOptions& run) {
  if (std::error_code absent; std::filesystem::equivalent(vector, output, absent))
    fail("{}: is the input too. Choose another name with -o.", output.string());
  // Neighbours are draped together, so a small cache will do.
  constexpr uint64_t usual_cache = 256 << 20;
  const TerrainOptions terrain_options{.cache_bytes =
                                           run.memory > 0 ? run.memory / 4 : usual_cache};
  const Terrain ground = Terrain::open(terrain, terrain_options);
  const Draping draping{.lift = options.lift,
                        .outlines = options.outlines,
                        .shard = options.shard,
                        .has_widths = options.width || !options.width_from.empty(),
                        .dxf_unit = options.dxf_unit};
  DrapeOutput file(output, draping, run);
  const DrapeReceiver receiver{
      .see_source = [&](const Feature& feature) { file.expect(feature); },
      .see_draped = [&](const DrapedFeature& feature) { file.check_room_for(feature); },
      .take = [&](DrapedFeature&& feature) { file.add(feature); },
      .scratch_folder = file.scratch_folder(),
      .converts_heights = file.is_drawing()};
  Summary summary = drape_features_into(ground, vector, options, receiver, run);
  file.publish(ground, summary);
  return summary;
}

}  // namespace talus
