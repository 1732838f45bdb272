#include "describe/describe.h"
#include "archive/archive_file.h"
#include "archive/open_store.h"
#include "core/text.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/crs_options.h"
#include "inputs/files/terrain_location.h"

namespace talus {

void describe_place(const std::string& crs, const Box2& extent, Summary& summary) {
  const auto edges_of = [](const Box2& box) {
    return std::vector{box.low.x, box.low.y, box.high.x, box.high.y};
  };
  const std::optional<CrsInfo> known =
      crs.empty() ? std::nullopt : std::optional(describe_crs(crs));
  summary.set("crs", known ? known->name : "none");
  if (extent.empty()) return;
  summary.set("extent", edges_of(extent));
  if (!known || known->geographic) return;
  const Box2 degrees = Reprojection(crs, wgs84_crs).apply(extent);
  if (!degrees.empty()) summary.set("lon_lat_extent_deg", edges_of(degrees));
}

Summary describe_path(const std::string& path, const SourceOptions& options,
                      const RunOptions& run) {
  const std::filesystem::path file(path);
  if (const auto store = open_published_terrain(file)) return describe_terrain(*store);
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".terrain" || extension == ".vctr") return describe_tile(file);
  std::error_code absent;
  const bool is_terrain = is_archive_path(file) || file.filename() == "layer.json" ||
                          std::filesystem::exists(file / "layer.json", absent) ||
                          looks_like_archive(file);
  if (is_terrain) return describe_terrain(*open_store_or_shard(file));
  if (file.filename() == "tileset.json") return describe_tileset(file);
  if (std::filesystem::exists(file / "tileset.json", absent))
    return describe_tileset(file / "tileset.json");
  return describe_sources(path, settled(options), run);
}

}  // namespace talus
