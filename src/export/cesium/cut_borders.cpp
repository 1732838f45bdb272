#include "export/cesium/cut_borders.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>

namespace talus {
namespace {

CutBorderPoint point_between(const CutBorderPoint& a, const CutBorderPoint& b, double share) {
  const glm::dvec3 normal =
      glm::mix(glm::dvec3(decode_normal(a.normal)), glm::dvec3(decode_normal(b.normal)), share);
  const bool keeps_normal = a.normal == b.normal || normal == glm::dvec3(0);
  return {std::lerp(a.along, b.along, share), std::lerp(a.height, b.height, share),
          keeps_normal ? a.normal : encode_normal(normal)};
}

/// The bends of the source's surface along the whole line that a side of `key` lies on.
CutProfile profile_along(const CutSource& source, TileKey key, Side side) {
  const MeshTile& tile = *source.tile;
  const CutPart part(source, key);
  const int axis = axis_across(side);
  const auto beyond = [&](uint32_t i) { return part.vertex(i)[axis] - steps_inside(side, 0); };
  const auto point = [&](uint32_t i) {
    const glm::dvec3 at = part.vertex(i);
    return CutBorderPoint{at[1 - axis], at.z, tile.normals.empty() ? OctNormal() : tile.normals[i]};
  };
  CutProfile profile;
  for (size_t i = 0; i < tile.indices.size(); ++i) {
    const uint32_t a = tile.indices[i];
    const uint32_t b = tile.indices[i % 3 == 2 ? i - 2 : i + 1];
    const double from = beyond(a);
    const double to = beyond(b);
    if (from == 0) profile.push_back(point(a));
    if (from * to < 0) {
      profile.push_back(from < 0 ? point_between(point(a), point(b), from / (from - to))
                                 : point_between(point(b), point(a), to / (to - from)));
    }
  }
  std::ranges::stable_sort(profile, {}, &CutBorderPoint::along);
  return profile;
}

struct CutNeighbour {
  TileKey key;
  CutSource source;
};

/// Of the tiles from `first` to `last`, those whose source is finest, in an order that does not
/// depend on who asks.
std::vector<CutNeighbour> finest_among(int level, glm::ivec2 first, glm::ivec2 last,
                                       const FindCutSource& find) {
  const int columns = 2 << level;
  std::vector<CutNeighbour> finest;
  for (int y = std::max(first.y, 0); y <= std::min(last.y, columns / 2 - 1); ++y) {
    for (int x = first.x; x <= last.x; ++x) {
      const TileKey key{level, x < 0 ? columns - 1 : x % columns, y};
      const std::optional<CutSource> source = find(key);
      if (!source) continue;
      const int best = finest.empty() ? -1 : finest.front().source.key.level;
      if (source->key.level > best) finest.clear();
      const auto has_it = [&](const CutNeighbour& one) { return one.source.key == source->key; };
      if (source->key.level >= best && std::ranges::none_of(finest, has_it))
        finest.push_back({key, *source});
    }
  }
  return finest;
}

/// At the south-west corner of the tile at `place`. Stored tiles each round the corner's height to
/// their own step, so it gets one that all of them could have rounded.
std::optional<CutBorderPoint> shared_corner(int level, glm::ivec2 place,
                                            const FindCutSource& find) {
  std::optional<CutBorderPoint> corner;
  double low = -INFINITY;
  double high = INFINITY;
  for (const auto& [key, source] : finest_among(level, place - 1, place, find)) {
    const CutProfile profile =
        profile_along(source, key, key.y == place.y ? Side::south : Side::north);
    if (profile.empty()) continue;
    const CutBorderPoint point =
        profile_at(profile, key.x == place.x % (2 << level) ? 0 : tile_span);
    if (!corner) corner = point;
    low = std::max(low, point.height - source.height_step() / 2);
    high = std::min(high, point.height + source.height_step() / 2);
  }
  if (corner) corner->height = (low + high) / 2;
  return corner;
}

}  // namespace

CutBorderPoint profile_at(const CutProfile& profile, double along) {
  const auto after = std::ranges::lower_bound(profile, along, {}, &CutBorderPoint::along);
  CutBorderPoint point = after == profile.end() ? profile.back() : *after;
  if (after != profile.begin() && point.along > along) {
    const CutBorderPoint& before = after[-1];
    point = point_between(before, point, (along - before.along) / (point.along - before.along));
  }
  point.along = along;
  return point;
}

CutBorder shared_border(TileKey key, Side side, const FindCutSource& find) {
  const glm::ivec2 ahead = axis_across(side) == 0 ? glm::ivec2(0, 1) : glm::ivec2(1, 0);
  const glm::ivec2 start(key.x + int{side == Side::east}, key.y + int{side == Side::north});
  const std::vector<CutNeighbour> owners =
      finest_among(key.level, start - (1 - ahead), start, find);
  if (owners.empty()) return {};
  const TileKey owner = owners.front().key;
  const CutSource& source = owners.front().source;
  const Side owners_side =
      owner == key ? side : all_sides[(static_cast<size_t>(side) + 2) % all_sides.size()];
  const CutProfile profile = profile_along(source, owner, owners_side);
  if (profile.empty()) return {};

  CutProfile border;
  const auto add = [&](double along) {
    if (along > border.back().along && along < tile_span)
      border.push_back(profile_at(profile, along));
  };
  const CutBorderPoint own_first = profile_at(profile, 0);
  const CutBorderPoint own_last = profile_at(profile, tile_span);
  const CutBorderPoint first = shared_corner(key.level, start, find).value_or(own_first);
  const CutBorderPoint last = shared_corner(key.level, start + ahead, find).value_or(own_last);
  // A corner from a finer tile must not tilt a long stretch of the border.
  const auto steps = [is_cut = source.key != owner](const CutBorderPoint& a,
                                                    const CutBorderPoint& b) {
    return is_cut && std::abs(a.height - b.height) > 1e-5;
  };
  border.push_back({0, first.height, first.normal});
  if (steps(first, own_first)) add(1);
  for (const CutBorderPoint& point : profile) add(std::round(point.along));
  if (steps(last, own_last)) add(tile_span - 1);
  border.push_back({tile_span, last.height, last.normal});
  return {std::move(border), source.key};
}

}  // namespace talus
