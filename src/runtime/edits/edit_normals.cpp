#include "runtime/edits/edit_normals.h"

#include "formats/normal_tile.h"

namespace talus {
namespace {

/// As a bake would give it, from the codes `which`. Nothing where the terrain never had ground.
std::optional<OctNormal> normal_of_codes(const SpanGrid<EditedSample>& samples, glm::ivec2 at,
                                         int32_t EditedSample::* which, glm::vec2 slope_per_code) {
  const int32_t here = samples[at].*which;
  if (here == HeightWords::unknown) return std::nullopt;
  const auto code = [&](glm::ivec2 next) {
    return samples.span.holds(next) ? samples[next].*which : HeightWords::unknown;
  };
  const auto fall = [&](glm::ivec2 step) {
    const int32_t before = code(at - step);
    const int32_t after = code(at + step);
    if (before == HeightWords::unknown) return after == before ? 0 : 2 * (here - after);
    return after == HeightWords::unknown ? 2 * (before - here) : before - after;
  };
  return normal_of_falls(fall({1, 0}), fall({0, 1}), slope_per_code);
}

}  // namespace

void set_finest_normals(const HeightfieldLayout& layout, TileKey key, const GridSpan& turned,
                        const SpanGrid<EditedSample>& samples, uint64_t version, EditNode& node) {
  const glm::ivec2 corner = corner_of(key);
  const glm::vec2 slope = slope_per_code_of(layout);
  const GridSpan texels = turned.moved(-corner).within(used_texels(layout, key));
  const auto is_written = [&](glm::ivec2 at) {
    return samples.span.holds(at) && samples[at].was_written;
  };
  SpanGrid<NormalShift> shifts(texels);
  node.normals.write(texels, version, [&](glm::ivec2 texel, std::optional<OctNormal>& normal) {
    const glm::ivec2 at = corner + texel;
    if (!(is_written(at) || is_written({at.x - 1, at.y}) || is_written({at.x + 1, at.y}) ||
          is_written({at.x, at.y - 1}) || is_written({at.x, at.y + 1})))
      return;
    const auto now = normal_of_codes(samples, at, &EditedSample::now, slope);
    const auto base = normal_of_codes(samples, at, &EditedSample::base, slope);
    if (now) normal = now;
    if (!now || !base) return;
    shifts[texel] = {static_cast<int16_t>((now->x - base->x) * shift_parts),
                     static_cast<int16_t>((now->y - base->y) * shift_parts)};
  });
  node.normal_shifts.write(texels, version,
                           [&](glm::ivec2 texel, NormalShift& shift) { shift = shifts[texel]; });
}

}  // namespace talus
