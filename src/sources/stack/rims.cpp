#include "sources/stack/rims.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/hash.h"

namespace talus {
namespace {

/// Across a narrower opening, the rim on its far side hardly counts. Without this limit, the specks
/// of void in lidar would join every piece into one gap.
constexpr int wide_crossing = 32;

Rims::Piece beside(Rims::Piece piece, int side) {
  const int step = side < 2 ? -1 : 1;
  return {piece.first + (side % 2 == 0 ? step : 0), piece.second + (side % 2 == 1 ? step : 0)};
}

bool is_small_gap(const std::set<Rims::Piece>& pieces) {
  const auto [south, north] = std::ranges::minmax(pieces, {}, &Rims::Piece::second);
  return pieces.rbegin()->first - pieces.begin()->first < 2 && north.second - south.second < 2;
}

}  // namespace

Rims::Rims(std::vector<Window> windows, glm::dvec2 anchor, double reach, Survey survey)
    : windows_(std::move(windows)),
      anchor_(anchor),
      lead_(glm::mod(anchor, double{rim_piece_pixels})),
      reach_(reach),
      survey_(std::move(survey)) {}

Rims::Piece Rims::piece_of(glm::ivec2 pixel) const {
  constexpr int shift = std::countr_zero(unsigned{rim_piece_pixels});
  return {(pixel.x + lead_.x) >> shift, (pixel.y + lead_.y) >> shift};
}

Window Rims::window_of(Piece piece) const {
  return {piece.first * rim_piece_pixels - lead_.x, piece.second * rim_piece_pixels - lead_.y,
          rim_piece_pixels, rim_piece_pixels};
}

bool Rims::is_bare(Piece piece) const {
  const Window near = window_of(piece).grown(1);
  return std::ranges::all_of(
      windows_, [&](const Window& window) { return window.intersection(near).empty(); });
}

bool Rims::is_at_edge(Piece piece) const {
  return std::ranges::any_of(std::array{0, 1, 2, 3},
                             [&](int side) { return is_bare(beside(piece, side)); });
}

const PieceRim& Rims::surveyed(Piece piece, Memory& memory) const {
  auto found = memory.pieces.find(piece);
  if (found == memory.pieces.end())
    found = memory.pieces.emplace(piece, survey_(window_of(piece))).first;
  return found->second;
}

bool Rims::spread(std::set<Piece>& pieces, bool stop_at_edge, Memory& memory) const {
  // From the north, row by row, as rasters are stored.
  const auto comes_first = [](Piece a, Piece b) {
    return std::pair(-a.second, a.first) < std::pair(-b.second, b.first);
  };
  std::set<Piece, decltype(comes_first)> open(pieces.begin(), pieces.end(), comes_first);
  while (!open.empty()) {
    const Piece piece = open.extract(open.begin()).value();
    if (stop_at_edge && is_at_edge(piece)) return false;
    for (int side = 0; side < 4; ++side) {
      const Piece next = beside(piece, side);
      if (surveyed(piece, memory).crossings[side] >= wide_crossing && !pieces.contains(next) &&
          !is_bare(next)) {
        pieces.insert(next);
        open.insert(next);
      }
    }
  }
  return true;
}

Gap Rims::gap_of(std::set<Piece> pieces, Memory& memory) const {
  Reach reach = !pieces.empty() && is_small_gap(pieces) ? Reach::near : Reach::all;
  // A narrow void that leaves the gap needs the same rim on both sides of the crossing.
  for (int round = 0; round < 2; ++round) {
    for (const Piece& piece : std::set(pieces)) {
      for (int side = 0; side < 4; ++side) {
        if (surveyed(piece, memory).crossings[side] > 0 && !is_bare(beside(piece, side)))
          pieces.insert(beside(piece, side));
      }
    }
  }
  std::vector<RimPoint> points;
  for (const Piece& piece : pieces) {
    const PieceRim& rim = surveyed(piece, memory);
    points.insert(points.end(), rim.points.begin(), rim.points.end());
    widen(reach, rim.reach);
  }
  return {{std::move(points), reach_}, reach};
}

const Rims::Traced& Rims::traced_outside() const {
  if (has_outside_) return outside_;
  const std::scoped_lock lock(outside_mutex_);
  if (has_outside_) return outside_;
  std::set<Piece> pieces;
  for (const Window& window : windows_) {
    const Piece first = piece_of({window.x - 1, window.y - 1});
    const Piece last = piece_of({window.x + window.width, window.y + window.height});
    for (int y = first.second; y <= last.second; ++y) {
      const int step = y == first.second || y == last.second ? 1 : last.first - first.first;
      for (int x = first.first; x <= last.first; x += std::max(step, 1)) {
        if (is_at_edge({x, y})) pieces.insert({x, y});
      }
    }
  }
  Memory memory;
  spread(pieces, false, memory);
  Gap gap = gap_of(pieces, memory);
  gap.reach = Reach::edge;
  outside_ = {std::move(pieces), std::make_shared<const Gap>(std::move(gap)),
              std::vector<Window>()};
  for (const auto& [piece, rim] : memory.pieces) {
    if (rim.reach > Reach::near) outside_.surveyed.reset();
    if (outside_.surveyed) outside_.surveyed->push_back(window_of(piece));
  }
  has_outside_ = true;
  return outside_;
}

std::optional<std::vector<Window>> Rims::outside_pieces() const {
  return traced_outside().surveyed;
}

uint64_t Rims::outside_digest() const {
  const Traced& traced = traced_outside();
  uint64_t hash = 0;
  for (const Piece& piece : traced.pieces) {
    const Window window = window_of(piece);
    hash = hash_number(std::bit_cast<uint64_t>(glm::ivec2(window.x, window.y)), hash);
  }
  for (const RimPoint& point : traced.gap->rim.points()) {
    hash = hash_number(std::bit_cast<uint64_t>(point.pixel), hash);
    hash = hash_number(std::bit_cast<uint64_t>(std::array{point.height, point.lift}), hash);
  }
  return hash;
}

std::shared_ptr<const Gap> Rims::trace(Piece piece, Memory& memory) const {
  if (is_bare(piece) || (has_outside_ && outside_.pieces.contains(piece)))
    return traced_outside().gap;
  {
    const std::scoped_lock lock(large_mutex_);
    if (const auto found = large_gaps_.find(piece); found != large_gaps_.end())
      return found->second;
  }
  std::set<Piece> pieces{piece};
  if (!spread(pieces, true, memory)) return traced_outside().gap;
  auto gap = std::make_shared<const Gap>(gap_of(pieces, memory));
  const std::scoped_lock lock(large_mutex_);
  auto& known = is_small_gap(pieces) ? memory.gaps : large_gaps_;
  for (const Piece& own : pieces) known.emplace(own, gap);
  return gap;
}

const Gap& Rims::gap_at(glm::dvec2 grid, Memory& memory) const {
  const glm::dvec2 pixel = glm::floor(grid - anchor_ + 0.5);
  if (!(std::abs(pixel.x) < 1e9 && std::abs(pixel.y) < 1e9)) return outside();
  const Piece piece = piece_of(pixel);
  auto found = memory.gaps.find(piece);
  if (found == memory.gaps.end()) found = memory.gaps.emplace(piece, trace(piece, memory)).first;
  return *found->second;
}

}  // namespace talus
