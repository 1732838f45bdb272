#pragma once

#include <memory>
#include <vector>

#include "sources/stack/sampled_sources.h"

namespace talus {

/// What one source has in and near a box.
struct LoadedLayer {
  const SampledSource* source = nullptr;
  int16_t rank = 0;
  /// Its pixels, for each turn of longitude. There are none if it only shapes the ground from afar.
  std::vector<LoadedMosaic> turns = {};
  mutable Rims::Memory traced = {};

  /// A position among the pixels. `pixels` is null if there are none near.
  struct Place {
    const LoadedMosaic* pixels = nullptr;
    glm::dvec2 grid{NAN};
    bool measured = false;
  };
  [[nodiscard]] Place place_of(glm::dvec2 position) const;
};

struct LoadedGround::State {
  const SampledSources* sources = nullptr;
  Box2 box;
  std::shared_ptr<Reach> reach;
  /// By rank.
  std::vector<LoadedLayer> layers = {};
};

/// The ground that the layers from `first` down make together, without the outside height.
[[nodiscard]] HeightSample composite_height(const LoadedGround::State& state, size_t first,
                                            glm::dvec2 position);
/// The gradient of the whole ground, for each unit of the stack's coordinates.
[[nodiscard]] glm::dvec2 composite_gradient(const LoadedGround::State& state, glm::dvec2 position);
/// Whether the first of those layers that has ground at a position gives way to one over it.
[[nodiscard]] bool is_joined_from_above(const LoadedGround::State& state, size_t first,
                                        glm::dvec2 position);

}  // namespace talus
