#include <algorithm>
#include <array>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/credentials.h"
#include "core/fail.h"
#include "core/platform.h"
#include "core/text.h"
#include "export/cesium/cesium_files.h"
#include "formats/ordered_json.h"
#include "inputs/files/recording.h"

namespace talus {
namespace {

std::optional<std::filesystem::path> find_cesium() {
  std::vector<std::filesystem::path> places;
  if (const char* chosen = std::getenv("TALUS_CESIUM")) {
    places.emplace_back(chosen);
  } else {
    places.push_back(platform::executable_path().parent_path() / "../share/talus/cesium");
    for (const std::string_view folder : built_in_cesium_folders()) places.emplace_back(folder);
  }
  for (const std::filesystem::path& place : places) {
    std::error_code ignored;
    record_file((place / "Cesium.js").string());
    if (std::filesystem::exists(place / "Cesium.js", ignored)) return place;
  }
  return std::nullopt;
}

/// CesiumJS without its other bundles, and with the licence from the top of its npm package.
class CesiumLibrary final : public TileFiles {
 public:
  explicit CesiumLibrary(const std::filesystem::path& folder)
      : files_(folder), package_(folder / "../..") {}

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all = files_.names();
    std::erase_if(
        all, [](const std::string& name) { return name.starts_with("index.") || name == licence; });
    all.emplace_back(licence);
    return all;
  }
  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    std::optional<Bytes> bytes = files_.read(name);
    return !bytes && name == licence ? package_.read(name) : std::move(bytes);
  }

 private:
  static constexpr std::string_view licence = "LICENSE.md";

  FolderFiles files_;
  FolderFiles package_;
};

OrderedJson imagery_json(const std::string& address) {
  if (address.empty()) return nullptr;
  if (has_login(address))
    fail("--imagery {}: every visitor could read this login. Leave it out.", address);
  const std::string lower = lower_case(address);
  const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  const bool is_xyz = has("{z}") && has("{x}") && (has("{y}") || has("{-y}") || has("{reversey}"));
  if (!is_xyz && !has("?layers=") && !has("&layers=")) {
    fail(
        "--imagery \"{}\": expected an XYZ address with {{z}}, {{x}} and {{y}}, or a WMS address "
        "with LAYERS=NAME.",
        address);
  }
  return {{"kind", is_xyz ? "xyz" : "wms"}, {"url", address}};
}

std::string site_json(const Scene& scene, const PageOptions& options) {
  constexpr std::array grounds{"none", "terrain", "tileset", "terrain-rgb"};
  std::filesystem::path source = std::filesystem::absolute(scene.source).lexically_normal();
  if (!source.has_filename()) source = source.parent_path();
  const Box2& box = scene.extent;
  OrderedJson site{{"title", source.stem().string()},
                   {"ground", grounds.at(static_cast<size_t>(scene.ground))},
                   {"polygons", scene.has_polygons},
                   {"extent", nullptr},
                   {"heights", nullptr},
                   {"anchor", nullptr},
                   {"imagery", imagery_json(options.imagery)},
                   {"attribution", options.attribution}};
  if (!box.empty()) site["extent"] = {box.low.x, box.low.y, box.high.x, box.high.y};
  if (!scene.heights.empty()) site["heights"] = {scene.heights.low, scene.heights.high};
  if (scene.anchor) site["anchor"] = {scene.anchor->x, scene.anchor->y, scene.anchor->z};
  return compact_text(site);
}

class PageFiles final : public TileFiles {
 public:
  explicit PageFiles(std::string site) : site_(std::move(site)) {}

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all{"site.json"};
    for (const EmbeddedFile& file : page_sources()) all.emplace_back(file.name);
    return all;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == "site.json") return bytes_from(site_);
    const auto found = std::ranges::find(page_sources(), name, &EmbeddedFile::name);
    if (found == page_sources().end()) return std::nullopt;
    return bytes_from(found->text);
  }

 private:
  std::string site_;
};

}  // namespace

void check_imagery(const std::string& address) { imagery_json(address); }

bool add_page(JoinedFiles& files, const Scene& scene, const PageOptions& options) {
  files.add("", std::make_unique<PageFiles>(site_json(scene, options)));
  const std::optional<std::filesystem::path> cesium = find_cesium();
  if (cesium) files.add("cesium/", std::make_unique<CesiumLibrary>(*cesium));
  return cesium.has_value();
}

}  // namespace talus
