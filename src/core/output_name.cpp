#include "core/output_name.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

/// Each extension has a space after it.
constexpr auto named_kinds = std::to_array<std::pair<NameKind, std::string_view>>({
    {NameKind::archive, ".talus "},
    {NameKind::web_tiles, ".pmtiles .mbtiles "},
    {NameKind::gltf, ".glb .gltf "},
    {NameKind::obj, ".obj "},
    {NameKind::dxf, ".dxf "},
    {NameKind::landxml, ".xml .landxml "},
    {NameKind::geotiff, ".tif .tiff "},
    {NameKind::maszyna, ".ehf .pak "},
    {NameKind::cloud, ".las .laz "},
    {NameKind::other,
     ".3ds .3mf .3tz .7z .asc .b3dm .bin .blend .bmp .bz2 .csv .dae .db .dwg .e57 .exr .fbx .fgb "
     ".geojson .gif .gml .gpkg .gz .hgt .htm .html .ifc .img .jp2 .jpeg .jpg .json .kml .kmz .mov "
     ".mp4 .mtl .mvt .nc .parquet .pbf .pdf .ply .png .prj .r16 .rar .raw .scn .shp .sqlite .stl "
     ".svg .tar .tga .tgz .toml .tres .tscn .txt .uasset .umap .unitypackage .usd .usda .usdc "
     ".usdz .vrt .webm .webp .xyz .xz .zip .zst "},
});

}  // namespace

NameKind kind_named(const std::filesystem::path& output) {
  const std::string extension = lower_case(output.extension().string());
  if (extension.size() < 2) return NameKind::plain;
  for (const auto& [kind, extensions] : named_kinds) {
    if (extensions.find(extension + ' ') == std::string_view::npos) continue;
    // A folder that is there already has the name that its owner gave it.
    std::error_code absent;
    const bool is_folder = kind == NameKind::other && std::filesystem::is_directory(output, absent);
    return is_folder ? NameKind::plain : kind;
  }
  return NameKind::plain;
}

void require_fitting_name(const std::filesystem::path& output,
                          std::initializer_list<NameKind> kinds, std::string_view writes) {
  const NameKind kind = kind_named(output);
  if (kind == NameKind::plain || std::ranges::count(kinds, kind) > 0) return;
  fail("{}: is named as a {} file, but {}. Choose another name.{}", output.string(),
       output.extension().string(), writes,
       writes.find("folder") != std::string_view::npos
           ? " For a folder of this name, end it with a slash."
           : "");
}

}  // namespace talus
