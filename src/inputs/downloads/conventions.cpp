#include "inputs/downloads/conventions.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>

#include "core/text.h"
#include "inputs/text/word_lists.h"

namespace talus {
namespace {

using Words = std::vector<std::string>;

constexpr auto height_words = std::to_array<std::pair<HeightKind, std::string_view>>({
    // In English, German, French, Spanish, Polish and Czech, and at OpenTopography and swisstopo.
    {HeightKind::bare_earth, "dtm bare bareearth dgm mnt mdt nmt dmr be swissalti"},
    {HeightKind::surface, "dsm dom bdom mns mds nmpt dmp hh swisssurface"},
    {HeightKind::elevation, "dem elevation elev height heights heightmap heightfield"},
    // MERIT Hydro's heights, and the means of GMTED and ALOS.
    {HeightKind::elevation, "elv mea ave"},
});

/// A road's design has a surface too, and a texture may be of terrain.
constexpr auto loose_height_words = std::to_array<std::pair<HeightKind, std::string_view>>({
    {HeightKind::surface, "surface"},
    {HeightKind::elevation, "terrain ground"},
});

constexpr auto suspect_words = std::to_array<std::pair<Suspicion, std::string_view>>({
    {Suspicion::strong, "mask masks msk datamask bitmask watermask matchtag auxfiles uncertainty"},
    {Suspicion::strong, "preview browse thumb thumbnail ql quicklook gsddsm euclideand"},
    {Suspicion::strong, "hillshade colorhillshade shade shaded"},
    {Suspicion::strong, "ortho orthophoto orthomosaic orthoimage dop ndvi"},
    // Heights above the ground.
    {Suspicion::strong, "ndsm ndom chm mnh"},
    {Suspicion::strong, "splat splatmap weightmap normalmap colormap albedo diffuse"},
    // Copernicus and TanDEM-X.
    {Suspicion::slight, "edm flm hem wbm amp am com cov lsm wam"},
    // ALOS, ASTER and NASADEM.
    {Suspicion::slight, "stk num att swb err"},
    // ArcticDEM and REMA.
    {Suspicion::slight, "count countmt mad mindate maxdate"},
    // GMTED, GEBCO, ETOPO, MERIT Hydro and RGE ALTI.
    {Suspicion::slight, "min max med std dsc bln tid sid geoid dir upa upg hnd wth src dst"},
    {Suspicion::slight, "error stddev sigma confidence quality qa density intensity source"},
    {Suspicion::slight, "slope aspect curvature roughness tpi tri hs relief color colour rgb"},
    {Suspicion::slight, "landcover landuse lulc canopy"},
    // Gaea and World Machine.
    {Suspicion::slight, "normal normals ao flow wear deposits weight texture water"},
});

constexpr std::string_view words_without_subject = "model mesh textured simplified map";
/// ContextCapture's, DJI Terra's and Metashape's parts of a model, and a heightmap's tiles.
constexpr std::string_view words_of_parts = "tile block chunk x y";

/// Files whose trail has `marker` and ends in `ending`. The first row that fits counts.
struct Layout {
  std::string_view marker;
  std::string_view ending;
  /// As ProjectMesh::rank. Nothing for a working file.
  std::optional<int> rank = std::nullopt;
};

constexpr auto layouts = std::to_array<Layout>({
    // OpenDroneMap.
    {"/submodels/submodel_", ""},
    {"/odm_texturing/", "_geo.obj", 0},
    {"/odm_texturing_25d/", "_geo.obj", 1},
    {"/odm_texturing/", "_geo.glb", 2},
    {"/odm_texturing", ".obj", 3},
    {"/odm_textured_model_geo.", "obj", 0},
    {"/odm_textured_model", ""},
    {"/odm_meshing/", ""},
    {"/odm_filterpoints/", ""},
    {"/odm_georeferencing/", ""},
    {"/odm_orthophoto/", ""},
    {"/odm_report/", ""},
    {"/opensfm/", ""},
    {"/dsm.", ".original.tif"},
    {"/dtm.", ".original.tif"},
    {"/dsm_tiles", "_tiles"},
    {"/dtm_tiles", "_tiles"},
    {"/orthophoto_tiles", "_tiles"},
    // Pix4Dmapper.
    {"/2_densification/3d_mesh/", ".obj", 0},
    {"/2_densification/3d_mesh/", ".ply", 1},
    {"/2_densification/3d_mesh/", ".fbx", 2},
    {"/2_densification/3d_mesh/", ".dxf", 3},
    {"_simplified_3d_mesh.", "obj", 0},
    {"_simplified_3d_mesh.", "ply", 1},
    {"_simplified_3d_mesh.", "fbx", 2},
    {"_simplified_3d_mesh.", "dxf", 3},
    {"/1_initial/", ""},
    {"/2_densification/", ""},
    {"/3_dsm_ortho/1_dsm/", ".xyz"},
    {"/3_dsm_ortho/2_mosaic/", ""},
    {"/3_dsm_ortho/extras/contours/", ""},
    {"/3_dsm_ortho/project_data/", ""},
    {"/4_index/", ""},
    {"_densified_point_cloud", ""},
    {"_offset.xyz", ""},
    // Metashape's own store of a project.
    {".files/", ""},
    // DJI Terra.
    {"/models/pc/0/terra_obj/", ".obj", 0},
    {"/models/pc/0/terra_ply/", ".ply", 1},
    {"/models/pc/", ""},
});

/// Runs of letters and runs of digits. Letters of other scripts are letters.
Words words_in(std::string_view text) {
  const auto sort_of = [](char byte) {
    if (byte >= '0' && byte <= '9') return 1;
    return (byte >= 'a' && byte <= 'z') || static_cast<uint8_t>(byte) >= 0x80 ? 2 : 0;
  };
  Words words;
  for (size_t i = 0; i < text.size(); ++i) {
    if (sort_of(text[i]) == 0) continue;
    if (i == 0 || sort_of(text[i]) != sort_of(text[i - 1])) words.emplace_back();
    words.back() += text[i];
  }
  return words;
}

template <class Meaning, size_t N>
std::map<std::string, Meaning> by_word(
    const std::array<std::pair<Meaning, std::string_view>, N>& table) {
  std::map<std::string, Meaning> meanings;
  for (const auto& [meaning, words] : table) {
    for (std::string& word : words_in(words)) meanings.emplace(std::move(word), meaning);
  }
  return meanings;
}

Suspicion suspicion_of_word(const std::string& word) {
  static const auto suspicions = by_word(suspect_words);
  const auto found = suspicions.find(word);
  return found == suspicions.end() ? Suspicion::none : found->second;
}

HeightKind kind_of_word(const std::string& word) {
  static const auto kinds = by_word(height_words);
  if (const auto found = kinds.find(word); found != kinds.end()) return found->second;
  // No ordinary word ends so, and "siteDTM" has lost its capitals.
  if (suspicion_of_word(word) != Suspicion::none) return HeightKind::unnamed;
  if (word.ends_with("dtm")) return HeightKind::bare_earth;
  return word.ends_with("dsm") ? HeightKind::surface : HeightKind::unnamed;
}

HeightKind loose_kind_of_word(const std::string& word) {
  static const auto kinds = by_word(loose_height_words);
  const auto found = kinds.find(word);
  return found == kinds.end() ? HeightKind::unnamed : found->second;
}

/// The last counts, as in Copernicus_DSM_N46_E015_DEM, but "DEM" does not undo a folder's "DTM".
HeightKind kind_of_words(const Words& words, HeightKind (*kind_of)(const std::string&)) {
  HeightKind result = HeightKind::unnamed;
  for (const std::string& word : words) {
    const HeightKind kind = kind_of(word);
    if (kind == HeightKind::surface || kind > result) result = kind;
  }
  return result;
}

/// The words of a file's name. Its extension counts only where it names a layer, as ".num" does.
Words name_words(std::string_view trail) {
  const std::string_view name = trail.substr(trail.rfind('/') + 1);
  Words words = words_in(name);
  const bool has_extension = name.find('.') != std::string_view::npos && !words.empty();
  if (!has_extension || suspicion_of_word(words.back()) != Suspicion::none) return words;
  words = words_in(name.substr(0, name.rfind('.')));
  const Words solid{"3", "d"};
  const auto found = std::ranges::search(words, solid);
  words.erase(found.begin(), found.end());
  // The Netherlands' AHN starts bare earth with M and the surface with R, before a sheet's number.
  const bool is_sheet = words.size() >= 4 && words.back().size() == 1 &&
                        words[words.size() - 2].size() == 2 && words[words.size() - 3].size() == 2;
  if (is_sheet && (words[0] == "m" || words[0] == "r")) words[0] = words[0] == "m" ? "dtm" : "dsm";
  return words;
}

std::string subject_of(const Words& words) {
  std::string subject;
  for (const std::string& word : words) {
    if (kind_of_word(word) == HeightKind::unnamed &&
        loose_kind_of_word(word) == HeightKind::unnamed &&
        suspicion_of_word(word) == Suspicion::none && !is_one_of(word, words_without_subject)) {
      subject += word + ' ';
    }
  }
  return subject;
}

/// How often each word is in every one of the names.
std::map<std::string, ptrdiff_t> shared_words(std::span<const Words> names) {
  std::map<std::string, ptrdiff_t> shared;
  for (const std::string& word : names.front()) ++shared[word];
  for (const Words& name : names) {
    for (auto& [word, count] : shared) count = std::min(count, std::ranges::count(name, word));
  }
  return shared;
}

/// A folder casts suspicion only if its whole name does, so "dsm_and_ortho" does not.
Suspicion suspicion_of_folders(std::string_view folders) {
  Suspicion suspicion = Suspicion::none;
  while (!folders.empty()) {
    const size_t slash = folders.rfind('/');
    const std::string name(folders.substr(slash + 1));
    suspicion = std::max(suspicion, suspicion_of_word(name));
    folders = folders.substr(0, slash == std::string_view::npos ? 0 : slash);
  }
  return suspicion;
}

void apply_layout(const std::string& trail, NameMeaning& meaning) {
  for (const Layout& layout : layouts) {
    const size_t at = trail.find(layout.marker);
    if (at == std::string::npos || !trail.ends_with(layout.ending)) continue;
    meaning.suspicion = layout.rank ? Suspicion::none : Suspicion::working_file;
    if (layout.rank) meaning.mesh = {trail.substr(0, trail.rfind('/', at) + 1), *layout.rank};
    return;
  }
}

}  // namespace

std::vector<NameMeaning> meanings_of(std::span<const std::string> trails) {
  if (trails.empty()) return {};
  std::vector<Words> names;
  for (const std::string& trail : trails) names.push_back(name_words(trail));
  std::map<std::string, ptrdiff_t> shared = shared_words(names);

  std::vector<NameMeaning> meanings;
  for (size_t i = 0; i < trails.size(); ++i) {
    const std::string_view folders =
        std::string_view(trails[i]).substr(0, trails[i].rfind('/') + 1);
    Words words = words_in(folders);
    NameMeaning meaning{.suspicion = suspicion_of_folders(folders),
                        .subject = subject_of(names[i]),
                        .folders = subject_of(words)};
    for (const std::string& word : names[i]) {
      meaning.says_heights = meaning.says_heights || kind_of_word(word) != HeightKind::unnamed;
      if (std::ranges::count(names[i], word) > shared[word])
        meaning.suspicion = std::max(meaning.suspicion, suspicion_of_word(word));
    }
    meaning.is_nameless = std::ranges::all_of(words_in(meaning.subject), [](const auto& word) {
      return (word[0] >= '0' && word[0] <= '9') || is_one_of(word, words_of_parts);
    });
    words.insert(words.end(), names[i].begin(), names[i].end());
    meaning.kind = kind_of_words(words, kind_of_word);
    meaning.is_loosely_named = meaning.kind == HeightKind::unnamed;
    if (meaning.is_loosely_named) meaning.kind = kind_of_words(words, loose_kind_of_word);
    apply_layout(trails[i], meaning);
    meanings.push_back(std::move(meaning));
  }
  return meanings;
}

}  // namespace talus
