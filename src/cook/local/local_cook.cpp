#include "cook/local/local_cook.h"

#include "core/fail.h"

namespace talus {

void cook_local(std::span<const SourceFile> /*files*/, const std::filesystem::path& archive,
                const CookOptions& /*options*/, const RunOptions& /*run*/, Summary& /*summary*/) {
  fail("{}: this build has no local frame.", archive.string());
}

void finish_local(TerrainWriter& writer, const RunOptions& /*run*/, Summary& /*summary*/) {
  fail("{}: this build has no local frame.", writer.output().string());
}

}  // namespace talus
