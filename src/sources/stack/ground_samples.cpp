#include "sources/stack/ground_samples.h"

#include <algorithm>

#include "sources/stack/ground_fingerprints.h"

namespace talus {

GroundSamples::GroundSamples(const SourceStack& stack, const RepairedSources& meshes,
                             const SampleView& view)
    : sources_(std::make_unique<SampledSources>(stack, meshes, view)),
      fingerprints_(std::make_unique<GroundFingerprints>(*sources_)) {}

GroundSamples::~GroundSamples() = default;

Coverage GroundSamples::coverage(const Box2& box) const { return sources_->coverage(box, 0); }

double GroundSamples::distance_to_data(const Box2& box) const {
  double nearest = INFINITY;
  for (size_t rank = 0; rank < sources_->all().size(); ++rank) {
    // Within the fill distance, it is the source's own pixels that count.
    const double least = sources_->all()[rank].apron_shelf() * 2;
    nearest = std::min(nearest, std::max(sources_->distance_to(rank, box), least));
  }
  return nearest;
}

std::string GroundSamples::fingerprint(const Box2& box, Reach reach) const {
  return fingerprints_->of(box, reach);
}

LoadedGround GroundSamples::load(const Box2& box) const {
  return sources_->load(box, 0, std::make_shared<Reach>(Reach::own));
}

Grid<float> GroundSamples::pixels(size_t rank, const Window& window, Reach& reach) const {
  const auto reached = std::make_shared<Reach>(reach);
  const LoadedMosaic loaded = sources_->load_pixels(rank, window, 0, reached);
  Grid<float> heights(window.width, window.height);
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x)
      heights(x, y) = loaded.height_of({window.x + x, window.y + y});
  }
  reach = *reached;
  return heights;
}

double GroundSamples::outside_height(Reach& reach) const {
  return sources_->outside_height({0, 0}, reach);
}

}  // namespace talus
