#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace talus {

/// What a name says that a file's heights are of. A later one is nearer to the ground.
enum class HeightKind : uint8_t { unnamed, surface, elevation, bare_earth };

/// How strongly a name says that a file is not heights at all.
enum class Suspicion : uint8_t {
  none,
  /// It has a word such as "slope" or "num", which may also be part of a place's name.
  slight,
  /// It has a word such as "mask" or "hillshade".
  strong,
  /// It lies where a program keeps its own working files.
  working_file,
};

/// One of the forms in which a photogrammetry project holds its mesh.
struct ProjectMesh {
  /// The project's folder, as the start of a trail.
  std::string project;
  /// The lowest is the best.
  int rank = 0;
};

/// What publishers and programs mean by a file's name and folders.
struct NameMeaning {
  HeightKind kind = HeightKind::unnamed;
  /// Whether its own name, and not only a folder's, gives it a kind.
  bool says_heights = false;
  /// Whether its kind is only from an everyday word, such as "surface" or "terrain".
  bool is_loosely_named = false;
  /// Whether its name has only numbers and words that any model may have, as "Tile_+003_+001" does.
  bool is_nameless = false;
  Suspicion suspicion = Suspicion::none;
  /// The other words of its name, which are the same for the layers of one tile.
  std::string subject;
  /// Likewise, of its folders.
  std::string folders;
  std::optional<ProjectMesh> mesh;
};

/// A trail is a file's path from the top of its download, in lower case, as in "/dem/n46_dem.tif".
/// They are read together, since a word that all of them have is only the download's name.
[[nodiscard]] std::vector<NameMeaning> meanings_of(std::span<const std::string> trails);

}  // namespace talus
