#include "cook/globe/water.h"

#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "inputs/crs/crs.h"
#include "vectors/vector_source.h"

namespace talus::globe {
namespace {

constexpr int mask_side = 256;
constexpr uint8_t water_texel = 255;

/// `mask` has its southern row first. A uniform one becomes a single byte.
std::vector<uint8_t> stored_mask(const Grid<uint8_t>& mask) {
  if (std::ranges::count(mask.values(), mask(0, 0)) == std::ssize(mask.values()))
    return {mask(0, 0)};
  std::vector<uint8_t> bytes;
  for (int y = mask_side - 1; y >= 0; --y)
    bytes.insert(bytes.end(), mask.row(y).begin(), mask.row(y).end());
  return bytes;
}

}  // namespace

std::vector<uint8_t> CellWater::mask(const Box2& tile) const {
  if (!wanted_) return {};
  Grid<uint8_t> mask(mask_side, mask_side);
  if (!shores_.empty()) mark_polygons(tile, mask);
  if (sea_level_) mark_sea(tile, mask);
  return stored_mask(mask);
}

// By winding number at the texels' centres, so that polygons may overlap.
void CellWater::mark_polygons(const Box2& tile, Grid<uint8_t>& mask) const {
  const auto texel_from = [](double at) {
    return static_cast<int>(std::ceil(std::clamp<double>(at, 0, mask_side)));
  };
  Grid<int> turns(mask_side + 1, mask_side);
  for (const Segment& shore : shores_) {
    const glm::dvec2 from = (shore[0] - tile.low) / tile.size() * double{mask_side} - 0.5;
    const glm::dvec2 to = (shore[1] - tile.low) / tile.size() * double{mask_side} - 0.5;
    for (int y = texel_from(std::min(from.y, to.y)); y < texel_from(std::max(from.y, to.y)); ++y) {
      turns(texel_from(from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y)), y) +=
          to.y < from.y ? 1 : -1;
    }
  }
  for (int y = 0; y < mask_side; ++y) {
    for (int x = 0, winding = 0; x < mask_side; ++x) {
      winding += turns(x, y);
      if (winding != 0) mask(x, y) = water_texel;
    }
  }
}

bool CellWater::is_sea(glm::dvec2 position, const HeightSample& sample) const {
  // No geoid is this high, and asking it takes time.
  constexpr double highest_geoid = 200;
  if (!sea_level_ || !sample.measured() || sample.height > *sea_level_ + highest_geoid)
    return false;
  const float undulation = ground_->undulation(position, sample.rank);
  // A geoid is interpolated twice over, which can leave a calm sea a little off its level.
  return sample.height <= *sea_level_ + undulation + (undulation == 0 ? 1e-4 : 0.02);
}

void CellWater::mark_sea(const Box2& tile, Grid<uint8_t>& mask) const {
  const glm::dvec2 texel = tile.size() / double{mask_side};
  const Grid<HeightSample> ground =
      ground_->resample(tile.low + texel / 2.0, texel, mask_side, mask_side);
  for (int y = 0; y < mask_side; ++y) {
    for (int x = 0; x < mask_side; ++x) {
      if (is_sea(tile.low + texel * (glm::dvec2(x, y) + 0.5), ground(x, y)))
        mask(x, y) = water_texel;
    }
  }
}

std::vector<glm::dvec3> CellWater::shore_in(const Box2& tile, std::span<const uint8_t> mask) const {
  if (mask.size() <= 1) return {};
  if (!flat_edges_) flat_edges_ = ground_->edges_of_flats();
  std::vector<glm::dvec3> shore;
  for (const glm::dvec3& point : *flat_edges_) {
    if (!tile.contains(point)) continue;
    const glm::ivec2 texel =
        glm::min(glm::ivec2((glm::dvec2(point) - tile.low) / tile.size() * double{mask_side}),
                 mask_side - 1);
    if (mask[(mask_side - 1 - texel.y) * mask_side + texel.x] != 0 ||
        is_sea(point, ground_->at(point))) {
      shore.push_back(point);
    }
  }
  return shore;
}

Water::Water(const CookOptions& options, const RunOptions& run, Summary& summary)
    : wanted_(!options.water.empty() || options.sea_level), sea_level_(options.sea_level) {
  if (sea_level_) fingerprint_ = fmt::format("sea level {} ", *sea_level_);
  if (options.water.empty()) return;
  VectorOptions choice{.encoding = options.source.encoding,
                       .used_fields = std::vector<std::string>(),
                       .target_crs = wgs84_crs,
                       .points = false,
                       .lines = false,
                       .asking = asking_for(false, run.offline),
                       .cancelled = run.cancelled};
  VectorSource source(options.water, choice);
  if (source.is_openstreetmap()) {
    // An OpenStreetMap extract's polygons also include woods, houses and whole countries, so only
    // water is selected.
    choice.filter =
        "natural IN ('water', 'bay') OR landuse IN ('reservoir', 'basin') OR waterway IN "
        "('riverbank', 'dock')";
    source = VectorSource(options.water, choice);
    summary.note("Only the areas that OpenStreetMap tags as water were marked as water.");
  }
  fingerprint_ += source.fingerprint();
  source.read(
      [this](const Feature& feature) {
        for (const Polygon& polygon : feature.polygons) {
          for (const Ring& ring : polygon.rings) {
            Shore& shore = shores_.emplace_back(Shore{{}, ring});
            for (const glm::dvec2 point : shore.points) shore.bounds.add(point);
          }
        }
      },
      summary, run);
}

CellWater Water::in(const Box2& cell, const LoadedGround& ground) const {
  CellWater water;
  water.wanted_ = wanted_;
  water.sea_level_ = sea_level_;
  water.ground_ = &ground;
  for (const glm::dvec2 shift : {glm::dvec2(-360, 0), glm::dvec2(0, 0), glm::dvec2(360, 0)}) {
    const Box2 box{cell.low + shift, cell.high + shift};
    for (const Shore& shore : shores_) {
      if (!shore.bounds.intersects(box)) continue;
      glm::dvec2 from = shore.points.back();
      for (const glm::dvec2 to : shore.points) {
        // Windings are counted from the west, so what lies east of the cell does not matter.
        const bool matters = std::max(from.y, to.y) >= box.low.y &&
                             std::min(from.y, to.y) <= box.high.y &&
                             std::min(from.x, to.x) <= box.high.x;
        if (matters) water.shores_.push_back({from - shift, to - shift});
        from = to;
      }
    }
  }
  return water;
}

std::vector<uint8_t> join_water_masks(const std::array<std::span<const uint8_t>, 4>& children) {
  if (children[0].empty()) return {};
  constexpr int half = mask_side / 2;
  Grid<uint8_t> mask(mask_side, mask_side);
  for (int y = 0; y < mask_side; ++y) {
    for (int x = 0; x < mask_side; ++x) {
      const std::span<const uint8_t> child = children[x / half + 2 * (y / half)];
      const size_t at = (mask_side - 2 - 2 * (y % half)) * mask_side + 2 * (x % half);
      mask(x, y) = child.size() == 1 ? child[0]
                                     : (child[at] + child[at + 1] + child[at + mask_side] +
                                        child[at + mask_side + 1] + 2) /
                                           4;
    }
  }
  return stored_mask(mask);
}

}  // namespace talus::globe
