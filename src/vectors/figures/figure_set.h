#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "geometry/coverage/figure.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "vectors/figures/chosen_features.h"

namespace talus {

/// The features that one choice takes, in the terrain's coordinates.
class FigureSet {
 public:
  explicit FigureSet(std::vector<Figure> figures);

  [[nodiscard]] const std::vector<Figure>& figures() const { return figures_; }
  /// Those whose bounds touch `box`, in the source's order.
  [[nodiscard]] std::vector<const Figure*> near(const Box2& box) const;
  /// Changes when they do.
  [[nodiscard]] uint64_t fingerprint(const Box2& box) const;

 private:
  std::vector<Figure> figures_;
  std::vector<uint64_t> hashes_;
  BoxIndex index_;
};

using FigureSets = std::map<const FeatureChoice*, std::shared_ptr<const FigureSet>>;

/// Changes with what the choice asks for, but not with the data.
[[nodiscard]] uint64_t fingerprint(const FeatureChoice& choice, uint64_t seed = 0);

/// Reads each source once, for all of the choices that name it, near `extent` of `crs`. What
/// is out of sight is left out.
[[nodiscard]] FigureSets read_figures(std::span<const FeatureChoice* const> choices,
                                      const std::string& crs, const Box2& extent, Summary& summary,
                                      const RunOptions& run);

}  // namespace talus
