#include "sources/raster/mosaic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

#include <filesystem>
#include "core/globe.h"
#include "core/option_text.h"
#include "inputs/crs/crs.h"
#include "sources/raster_set/raster_set.h"
#include "sources/source_settings.h"

namespace talus {
namespace {

struct GridOffset {
  glm::dvec2 whole;
  glm::dvec2 phase;
};

/// `origin` in pixels from the CRS's own origin, to 2^-20 of one.
GridOffset offset_on(const glm::dmat2& steps, glm::dvec2 origin) {
  constexpr double fineness = 1 << 20;
  const glm::dvec2 pixels = glm::round(glm::inverse(steps) * origin * fineness) / fineness;
  return {glm::floor(pixels), pixels - glm::floor(pixels)};
}

glm::dvec2 metres_of_pixel(const PixelGrid& grid) {
  const CrsInfo crs = describe_crs(grid.crs);
  const glm::dvec2 middle = grid.to_crs(glm::dvec2(grid.width - 1, grid.height - 1) / 2.0);
  std::array points{middle, middle + grid.steps[0], middle + grid.steps[1]};
  if (crs.geographic) {
    const glm::dvec2 scale =
        globe::degree_size(std::clamp(middle.y * crs.unit, -89.0, 89.0)) * crs.unit;
    return {glm::length(grid.steps[0] * scale), glm::length(grid.steps[1] * scale)};
  }
  const glm::dvec2 nominal =
      glm::dvec2(glm::length(grid.steps[0]), glm::length(grid.steps[1])) * crs.unit;
  // Only Mercator's units are far from ground metres.
  if (crs.name.find("Mercator") == std::string::npos ||
      crs.name.find("Transverse") != std::string::npos)
    return nominal;
  Reprojection(grid.crs, wgs84_crs).apply(points);
  const auto metres_to = [&points](size_t i) {
    return globe::chord(LonLat(points[0]), LonLat(points[i]));
  };
  return std::isnan(metres_to(1) + metres_to(2)) ? nominal : glm::dvec2(metres_to(1), metres_to(2));
}

/// Members gathered so far, placed relative to the first.
struct Gathering {
  /// Where `grid` would lie, if its pixels line up with the first member's.
  [[nodiscard]] std::optional<Window> place(const PixelGrid& grid) const {
    const PixelGrid& first = members.front().file->grid();
    for (int axis = 0; axis < 2; ++axis) {
      const double drift =
          glm::distance(grid.steps[axis], first.steps[axis]) * std::max(grid.width, grid.height);
      if (drift > 1e-7 * glm::length(first.steps[axis])) return std::nullopt;
    }
    const GridOffset own = offset_on(first.steps, grid.origin);
    const GridOffset base = offset_on(first.steps, first.origin);
    const glm::dvec2 apart = own.whole - base.whole;
    if (own.phase != base.phase || glm::length(apart) > 1 << 28 || !same_crs(grid.crs, first.crs) ||
        describe_crs(grid.crs).vertical_name != describe_crs(first.crs).vertical_name) {
      return std::nullopt;
    }
    return Window{static_cast<int>(apart.x), static_cast<int>(apart.y), grid.width, grid.height};
  }

  [[nodiscard]] Mosaic to_mosaic() && {
    Box2 bounds;
    for (const Mosaic::Member& member : members) {
      const Window& w = member.window;
      bounds.add(Box2{{w.x, w.y}, {w.x + w.width, w.y + w.height}});
    }
    PixelGrid grid = members.front().file->grid();
    grid.origin = grid.to_crs(bounds.low);
    grid.width = static_cast<int>(bounds.size().x);
    grid.height = static_cast<int>(bounds.size().y);
    for (Mosaic::Member& member : members) {
      member.window.x -= static_cast<int>(bounds.low.x);
      member.window.y -= static_cast<int>(bounds.low.y);
    }
    return {std::move(grid), std::move(members)};
  }

  std::vector<Mosaic::Member> members;
};

/// For ranking only. It ignores a grid's place, so that equal grids keep their order.
double pixel_rank(const Mosaic& mosaic) {
  const CrsInfo crs = describe_crs(mosaic.grid().crs);
  const glm::dvec2 metres = mosaic.pixel_metres();
  const double side =
      crs.geographic ? glm::length(mosaic.grid().steps[1]) * crs.unit * globe::metres_per_degree
                     : std::sqrt(metres.x * metres.y);
  return std::round(std::log(side) * 1000);
}

}  // namespace

Mosaic::Mosaic(PixelGrid grid, std::vector<Member> members)
    : grid_(std::move(grid)), members_(std::move(members)), pixel_metres_(metres_of_pixel(grid_)) {
  const Member& first = members_.at(0);
  const GridOffset offset = offset_on(grid_.steps, first.file->grid().origin);
  anchor_ = offset.whole - glm::dvec2(first.window.x, first.window.y);
  phase_ = offset.phase;
}

std::string Mosaic::Member::fingerprint_in(const Window& part, Reach reach) const {
  // The name tells apart the rasters of one file or zip.
  std::string text = std::filesystem::path(source.path).filename().string();
  for (const std::string& setting : source.settings) text += ' ' + without_folder(setting);
  const RasterFingerprint& own =
      reach != Reach::own && wide_fingerprint ? *wide_fingerprint : *fingerprint;
  return text + own.of({part.x - window.x, part.y - window.y, part.width, part.height});
}

Box2 Mosaic::extent() const {
  Box2 box;
  for (const int y : {0, grid_.height - 1}) {
    for (const int x : {0, grid_.width - 1}) box.add(grid_.to_crs({x, y}));
  }
  return box;
}

double Mosaic::misalignment(const Window& window) const {
  const glm::dmat2 per_step = glm::inverse(grid_.steps);
  // Two steps only, so that rounding noise in the files' origins cannot change any tile.
  constexpr double when_aligned = 1e-8;
  constexpr double at_worst = 1e-6;
  for (const Member& member : members_) {
    if (member.window.intersection(window).empty()) continue;
    const glm::dvec2 first = anchor_ + phase_ + glm::dvec2(member.window.x, member.window.y);
    for (const glm::dvec2 corner :
         {glm::dvec2(0), glm::dvec2(member.window.width, member.window.height)}) {
      if (glm::distance(per_step * member.file->grid().to_crs(corner), first + corner) >
          when_aligned / 2)
        return at_worst;
    }
  }
  return when_aligned;
}

Grid<float> Mosaic::read(const Window& window) const {
  Reach ignored = Reach::own;
  return read(window, ignored);
}

Grid<float> Mosaic::read(const Window& window, Reach& reach) const {
  Grid<float> heights;
  for (const Member& member : members_) {
    const Window part = member.window.intersection(window);
    if (part.empty()) continue;
    Grid<float> own = member.file->read_reaching(
        {part.x - member.window.x, part.y - member.window.y, part.width, part.height}, reach);
    if (heights.empty() && part == window) {
      heights = std::move(own);
      continue;
    }
    if (heights.empty())
      heights = {window.width, window.height, std::numeric_limits<float>::quiet_NaN()};
    for (int y = 0; y < part.height; ++y) {
      float* row = &heights(part.x - window.x, part.y - window.y + y);
      const float* beneath = own.row(y).data();
      for (int x = 0; x < part.width; ++x) row[x] = std::isnan(row[x]) ? beneath[x] : row[x];
    }
  }
  if (heights.empty())
    return {window.width, window.height, std::numeric_limits<float>::quiet_NaN()};
  return heights;
}

std::vector<Mosaic> open_mosaics(std::span<const SourceFile> files, const SourceOptions& options,
                                 Summary& summary) {
  const std::vector<OpenedRaster> rasters = open_raster_set(files, options, summary);
  auto next_raster = rasters.begin();
  std::vector<Gathering> gatherings;
  // In the order given, a file may not join one that came before another grid, or before a mesh.
  size_t first_open = 0;
  for (const SourceFile& source : files) {
    if (source.kind != SourceKind::raster) {
      if (options_of(source, options).priority == Priority::order) first_open = gatherings.size();
      continue;
    }
    const auto& [_, file, fingerprint, in_order] = *next_raster++;
    const PixelGrid& grid = file->grid();
    bool joined = false;
    for (size_t i = in_order ? first_open : 0; i < gatherings.size() && !joined; ++i) {
      if (joining_key(gatherings[i].members.front().source) != joining_key(source)) continue;
      if (const std::optional<Window> window = gatherings[i].place(grid)) {
        gatherings[i].members.push_back({source, file, *window, fingerprint});
        joined = true;
      }
    }
    if (joined) continue;
    if (in_order) first_open = gatherings.size();
    gatherings.push_back({{{source, file, {0, 0, grid.width, grid.height}, fingerprint}}});
  }

  std::vector<Mosaic> mosaics;
  mosaics.reserve(gatherings.size());
  for (Gathering& gathering : gatherings) mosaics.push_back(std::move(gathering).to_mosaic());
  std::ranges::stable_sort(mosaics, {}, pixel_rank);
  return mosaics;
}

}  // namespace talus
