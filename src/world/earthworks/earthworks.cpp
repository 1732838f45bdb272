#include "world/earthworks/earthworks.h"

#include "world/earthworks/side_slopes.h"

namespace talus {
namespace {

/// The nearest levelled thing that a sample lies on.
struct LevelClaim {
  /// Metres from its edge: infinite for none, and minus infinity for a face.
  float away = INFINITY;
  float level = 0;

  [[nodiscard]] bool is_taken() const { return away < INFINITY; }
};

void move_unclaimed(const Grid<float>& moves, const Grid<LevelClaim>& claims, bool spares_held,
                    GroundPatch& patch) {
  for (size_t i = 0; i < moves.values().size(); ++i) {
    const bool stays =
        claims.values()[i].is_taken() || (spares_held && patch.held.values()[i] != 0);
    patch.heights.values()[i] += stays ? 0 : moves.values()[i];
  }
}

}  // namespace

Earthworks::Earthworks(Plan plan)
    : strips_(std::move(plan.strips)),
      faces_(std::move(plan.faces)),
      decks_(std::move(plan.decks)),
      covers_(std::move(plan.covers)),
      holds_(plan.holds) {}

uint64_t Earthworks::fingerprint(const Box2& box, uint64_t seed) const {
  seed = faces_.fingerprint(box, strips_.fingerprint(box, seed));
  return covers_.fingerprint(box, decks_.fingerprint(box, seed));
}

void Earthworks::apply(GroundPatch& patch) const {
  const SampleWindow& window = patch.window;
  const std::vector<const Strip*> strips = strips_.near(window.box());
  const std::vector<const GroundFace*> faces = faces_.near(window.box());
  const std::vector<const Strip*> decks = decks_.near(window.box());
  const std::vector<const Strip*> covers = covers_.near(window.box());
  if (strips.empty() && faces.empty() && decks.empty() && covers.empty()) return;

  Grid<LevelClaim> claims(window.size.x, window.size.y);
  for (const Strip* strip : strips) {
    strip->visit_samples(window, strip->shoulder, [&](int x, int y, double away, double level) {
      if (away < claims(x, y).away)
        claims(x, y) = {static_cast<float>(away), static_cast<float>(level)};
    });
  }
  for (const GroundFace* face : faces) {
    face->visit_samples(window, [&](int x, int y, double level) {
      claims(x, y) = {-INFINITY, static_cast<float>(level)};
    });
  }
  // The round end of a road's last strip would reach on into its tunnel, or over its deck.
  for (const Strip* cover : covers) {
    cover->visit_samples(window, cover->shoulder, [&](int x, int y, double away, double level) {
      constexpr double under_the_cover = 3;
      LevelClaim& claim = claims(x, y);
      if (away < claim.away - 1e-3 && claim.level < level - under_the_cover) claim = {};
    });
  }
  for (const Strip* deck : decks) {
    deck->visit_samples(window, deck->shoulder, [&](int x, int y, double away, double level) {
      LevelClaim& claim = claims(x, y);
      if (away < claim.away) claim.level = std::min(claim.level, static_cast<float>(level));
    });
  }

  if (!strips.empty()) move_unclaimed(side_slopes(patch, strips), claims, true, patch);
  if (!covers.empty())
    move_unclaimed(side_slopes(patch, covers, SlopeWork::only_fill), claims, false, patch);
  if (!decks.empty())
    move_unclaimed(side_slopes(patch, decks, SlopeWork::only_cut), claims, false, patch);
  for (size_t i = 0; i < claims.values().size(); ++i) {
    if (!claims.values()[i].is_taken()) continue;
    patch.heights.values()[i] = claims.values()[i].level;
    patch.held.values()[i] = holds_ ? 1 : 0;
  }
}

}  // namespace talus
