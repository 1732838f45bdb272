#include "world/earthworks/water_beds.h"

#include "world/earthworks/side_slopes.h"

namespace talus {
namespace {

/// Rise over run of the ground as it passes through the surface.
constexpr double beach_slope = 0.4;
/// Metres above and below the surface.
constexpr double bank_height = 0.5;
constexpr double least_depth = 0.15;
constexpr double greatest_depth = 4;

/// The ground's height over the surface, so many metres from the shore. They are negative in water.
double shore_profile(double inland) {
  const double rise = beach_slope * inland;
  return inland > 0 ? std::min(rise, bank_height) : std::clamp(rise, -greatest_depth, -least_depth);
}

struct WaterClaim {
  /// The surface of an area of water, and the metres to its outline.
  float surface = INFINITY;
  float from_outline = INFINITY;
  /// The lowest bed that a river asks for.
  float bed = INFINITY;
  /// On a bank: the metres to the nearest water, and the height there.
  float away = INFINITY;
  float bank = 0;

  void offer_bank(double inland, double level) {
    if (inland >= away) return;
    away = static_cast<float>(inland);
    bank = static_cast<float>(level + shore_profile(inland));
  }
};

}  // namespace

WaterBeds::WaterBeds(Plan plan)
    : rivers_(std::move(plan.rivers)),
      faces_(std::move(plan.faces)),
      shores_(std::move(plan.shores)),
      aprons_(std::move(plan.aprons)) {}

uint64_t WaterBeds::fingerprint(const Box2& box, uint64_t seed) const {
  seed = faces_.fingerprint(box, rivers_.fingerprint(box, seed));
  return aprons_.fingerprint(box, shores_.fingerprint(box, seed));
}

void WaterBeds::apply(GroundPatch& patch) const {
  const SampleWindow& window = patch.window;
  const std::vector<const Strip*> rivers = rivers_.near(window.box());
  const std::vector<const GroundFace*> faces = faces_.near(window.box());
  const std::vector<const Strip*> shores = shores_.near(window.box());
  const std::vector<const Strip*> aprons = aprons_.near(window.box());
  if (rivers.empty() && faces.empty() && shores.empty() && aprons.empty()) return;

  Grid<WaterClaim> claims(window.size.x, window.size.y);
  for (const GroundFace* face : faces) {
    face->visit_samples(window, [&](int x, int y, double level) {
      claims(x, y).surface = std::min(claims(x, y).surface, static_cast<float>(level));
    });
  }
  for (const Strip* shore : shores) {
    const double reach = std::max(shore->shoulder, greatest_depth / beach_slope);
    shore->visit_samples(window, reach, [&](int x, int y, double away, double level) {
      WaterClaim& claim = claims(x, y);
      claim.from_outline = std::min(claim.from_outline, static_cast<float>(away));
      if (away <= shore->shoulder) claim.offer_bank(away, level);
    });
  }
  for (const Strip* river : rivers) {
    river->visit_samples(window, river->shoulder, [&](int x, int y, double away, double level) {
      WaterClaim& claim = claims(x, y);
      if (away > 0) return claim.offer_bank(away, level);
      claim.bed = std::min(claim.bed, static_cast<float>(level + shore_profile(away)));
    });
  }

  std::vector<const Strip*> banks = rivers;
  banks.insert(banks.end(), shores.begin(), shores.end());
  // The slopes start from the tops of the banks, which is as if the ground were that much lower.
  GroundPatch lowered = patch;
  for (float& height : lowered.heights.values()) height -= static_cast<float>(bank_height);
  const Grid<float> moves = side_slopes(lowered, banks);
  const Grid<float> fills =
      aprons.empty() ? Grid<float>() : side_slopes(lowered, aprons, SlopeWork::only_fill);
  for (size_t i = 0; i < moves.values().size(); ++i) {
    const WaterClaim& claim = claims.values()[i];
    float& height = patch.heights.values()[i];
    const float bed =
        std::min(claim.bed, claim.surface + static_cast<float>(shore_profile(-claim.from_outline)));
    if (bed < INFINITY) {
      // Away from the shore, ground that is deeper already is a surveyed bed.
      height = claim.surface < INFINITY && std::isinf(claim.away) ? std::min(height, bed) : bed;
      patch.held.values()[i] = 1;
    } else if (patch.held.values()[i] == 0) {
      const float fill = fills.empty() ? 0 : fills.values()[i];
      const float move = fill > 0 ? std::max(moves.values()[i], fill) : moves.values()[i];
      height = claim.away < INFINITY ? claim.bank : height + move;
    }
  }
}

}  // namespace talus
