#pragma once

#include <memory>

#include "archive/runtime_files.h"
#include "export/tile_files.h"

namespace talus {

/// Every layer as the files that the runtime reads through a TileSource.
class RuntimeExport final : public TileFiles {
 public:
  explicit RuntimeExport(const std::shared_ptr<const TileStore>& store) : files_(store) {}

  [[nodiscard]] std::vector<std::string> names() const override { return files_.names(); }
  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    return files_.read(name);
  }

 private:
  RuntimeFiles files_;
};

}  // namespace talus
