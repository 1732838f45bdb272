#pragma once

#include <filesystem>

#include "core/fail.h"
#include "core/files.h"
#include "runtime/edits/saved_edits.h"

namespace talus {

/// TerrainEditor::load from a file, which any Error names.
inline void load_edits_file(const Terrain& terrain, const std::filesystem::path& file,
                            WrittenEdits written = WrittenEdits::refuse) {
  const Bytes saved = read_file(file);
  try {
    load_saved_edits(terrain, saved, written);
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }
}

}  // namespace talus
