#pragma once

#include <filesystem>

#include "core/fail.h"
#include "core/files.h"
#include "talus/runtime/edits.h"

namespace talus {

/// TerrainEditor::load from a file, which any Error names.
inline void load_edits_file(const Terrain& terrain, const std::filesystem::path& file) {
  const Bytes saved = read_file(file);
  try {
    TerrainEditor(terrain).load(saved);
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
}

}  // namespace talus
