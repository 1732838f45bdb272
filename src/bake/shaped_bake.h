#pragma once

#include <filesystem>
#include <memory>

#include "core/input_log.h"
#include "talus/bake/bake_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "world/world_rules.h"

namespace talus {

struct WorldPlan;

/// A bake whose ground is shaped, and the world that is then built on it. Whichever is asked for
/// first solves the heights that both need.
class ShapedBake {
 public:
  /// Heights are solved on the plain ground, which is baked to the archive `unshaped` with a margin
  /// round it. Keeping that makes the next run faster.
  ShapedBake(std::vector<std::string> sources, BakeOptions options, WorldRules rules,
             std::filesystem::path unshaped);
  ShapedBake(const ShapedBake&) = delete;
  ShapedBake& operator=(const ShapedBake&) = delete;
  ~ShapedBake();

  Summary bake(const std::filesystem::path& archive, const RunOptions& run);
  /// Writes the world layer, and lets go of the solved heights.
  Summary build(const std::filesystem::path& archive, const RunOptions& run);

 private:
  /// Returns what there is to report, the first time.
  Summary plan(const RunOptions& run);

  std::vector<std::string> sources_;
  BakeOptions options_;
  WorldRules rules_;
  std::filesystem::path unshaped_;
  std::unique_ptr<WorldPlan> plan_;
  /// What the plan was made from.
  Inputs opened_;
};

}  // namespace talus
