#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace talus {

/// The hidden folder in which talus keeps its records of an output folder.
inline constexpr std::string_view records_folder = ".talus";
/// Ends the name of the hidden manifest beside an output file.
inline constexpr std::string_view manifest_suffix = ".talus-manifest";

/// The checksums of files, by their names relative to an output's folder, with forward slashes.
using Checksums = std::map<std::string, uint64_t>;

/// Records which job wrote an output, and the checksum of each file. talus treats a file as its own
/// only if a manifest lists it.
struct Manifest {
  /// As the user would type it: "cook", or "export --to unreal".
  std::string job;
  Checksums files;

  bool operator==(const Manifest&) const = default;
};

/// Whether a name can only mean something within the output's folder.
[[nodiscard]] bool stays_inside(const std::string& name);

/// Nothing if there is none. Lines that are damaged, or that lead out of the folder, are skipped.
[[nodiscard]] std::optional<Manifest> read_manifest(const std::filesystem::path& path);
/// Its job alone, without reading the rest.
[[nodiscard]] std::optional<std::string> read_manifest_job(const std::filesystem::path& path);
/// Writes the manifest atomically and durably, using `part` as the temporary file.
void write_manifest(const std::filesystem::path& path, const Manifest& manifest,
                    const std::filesystem::path& part);

/// Where an output's files and its manifest lie.
struct OutputPlace {
  /// A file, with any side files beside it.
  [[nodiscard]] static OutputPlace of_file(const std::filesystem::path& file);
  [[nodiscard]] static OutputPlace of_folder(const std::filesystem::path& folder);
  /// Whichever of the two is at `path`.
  [[nodiscard]] static OutputPlace of_existing(const std::filesystem::path& path);

  [[nodiscard]] bool is_folder() const { return main_file.empty(); }
  [[nodiscard]] std::filesystem::path manifest() const { return folder / manifest_name; }
  /// The path of the new manifest, which exists only while files are being moved into place.
  [[nodiscard]] std::filesystem::path next_manifest() const {
    return folder / (manifest_name + ".next");
  }

  std::filesystem::path folder;
  /// Empty for a folder.
  std::string main_file;
  std::string manifest_name;
};

}  // namespace talus
