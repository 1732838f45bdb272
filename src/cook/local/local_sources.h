#pragma once

#include <span>

#include "cook/local/local_plan.h"
#include "cook/local/painted_materials.h"
#include "sources/stack/ground_triangles.h"
#include "talus/cook/cook_options.h"

namespace talus {

/// A local cook's stack of sources, with the plan that suits it, tile by tile. Safe to use from
/// several threads.
class LocalSources {
 public:
  /// Opens the sources and settles the plan. Only `load` and `may_have_ground` write to `scratch`.
  LocalSources(std::span<const SourceFile> files, const CookOptions& options,
               const LocalSizes& sizes, const std::filesystem::path& scratch, const RunOptions& run,
               Summary& summary);
  LocalSources(const LocalSources&) = delete;
  LocalSources& operator=(const LocalSources&) = delete;
  ~LocalSources() = default;

  [[nodiscard]] const SourceStack& stack() const { return stack_; }
  [[nodiscard]] const LocalPlan& plan() const { return plan_; }
  [[nodiscard]] const std::vector<Material>& materials() const {
    return paint_ ? paint_->materials() : ground_.materials();
  }
  void take_materials_from(const std::filesystem::path& painted, const RunOptions& run) {
    paint_.emplace(painted, run);
  }

  /// These work like the GroundTriangles functions of the same names, on the part of a tile that is
  /// kept.
  [[nodiscard]] double triangles_in(TileKey key) const;
  [[nodiscard]] bool may_have_ground(TileKey key) const;
  [[nodiscard]] std::string fingerprint(TileKey key, Reach reach) const;
  /// In the plan's coordinates.
  [[nodiscard]] RepairedMesh load(TileKey key, Reach& reach) const;

 private:
  [[nodiscard]] Box2 kept_box(TileKey key) const;

  SourceStack stack_;
  LocalPlan plan_;
  GroundTriangles ground_;
  std::optional<PaintedMaterials> paint_;
};

}  // namespace talus
