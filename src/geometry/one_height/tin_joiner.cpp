#include "geometry/one_height/tin_joiner.h"

#include <algorithm>
#include <bit>

namespace talus {

TinJoiner::TinJoiner(const TinJoinerOptions& options, Output output)
    : options_(options), output_(std::move(output)) {}

// Morton's order. It rises to the east and to the north, so of the tiles that touch a place, the
// one to its north-east is the last.
bool TinJoiner::comes_before(glm::i64vec2 a, glm::i64vec2 b) {
  const auto width = [](int64_t bits) { return std::bit_width(static_cast<uint64_t>(bits)); };
  return width(a.x ^ b.x) > width(a.y ^ b.y) ? a.x < b.x : a.y < b.y;
}

void TinJoiner::add(glm::i64vec2 first_cell, const OpenTin& tile) {
  if (tin_.faces.size() >= options_.batch + 2 * held_faces_) settle(first_cell);
  std::vector<uint32_t> numbers;
  numbers.reserve(tile.places.size());
  for (const TinPlace& place : tile.places) {
    const auto [entry, is_new] = place_at_.try_emplace(place.key, tin_.places.size());
    if (is_new) tin_.places.push_back(place);
    numbers.push_back(entry->second);
  }
  for (TinFace face : tile.faces) {
    for (size_t i = 0; i < 3; ++i) {
      face.places[i] = numbers[face.places[i]];
      if (options_.closes_gaps) face.heights[i] = tin_.places[face.places[i]].height;
    }
    tin_.faces.push_back(face);
  }
}

void TinJoiner::finish() { settle(std::nullopt); }

void TinJoiner::settle(std::optional<glm::i64vec2> next_cell) {
  for (TinPlace& place : tin_.places)
    place.is_complete = !next_cell || comes_before(place.key / options_.cell, *next_cell);
  stitch_borders(tin_, options_.cell, options_.closes_gaps);
  if (options_.closes_gaps) unfold_slivers(tin_);
  moved_points_ += lean_walls(tin_);

  std::vector<bool> waits = stacked_places(tin_);
  const auto is_folded = [&](const TinFace& face) {
    return options_.closes_gaps && !is_face_up(tin_, face);
  };
  if (!next_cell) std::erase_if(tin_.faces, is_folded);
  for (const TinFace& face : tin_.faces) {
    const bool folded = is_folded(face);
    for (const uint32_t place : face.places) {
      if (folded || !tin_.places[place].is_complete) waits[place] = true;
    }
  }
  std::vector<TinFace> held;
  for (const TinFace& face : tin_.faces) {
    if (std::ranges::any_of(face.places, [&](uint32_t place) -> bool { return waits[place]; })) {
      held.push_back(face);
    } else {
      pass_on(face);
    }
  }
  tin_.faces = std::move(held);
  held_faces_ = tin_.faces.size();
  forget_unused_places();
}

void TinJoiner::pass_on(const TinFace& face) {
  JoinedFace joined{.material = face.material};
  for (size_t i = 0; i < 3; ++i) {
    TinPlace& place = tin_.places[face.places[i]];
    if (place.id == 0) place.id = ++last_id_;
    joined.corners[i] = {place.at, face.heights[i] * parts_per_step};
    joined.ids[i] = place.id;
  }
  output_(joined);
}

void TinJoiner::forget_unused_places() {
  std::vector<uint32_t> numbers(tin_.places.size(), UINT32_MAX);
  std::vector<TinPlace> used;
  place_at_.clear();
  for (TinFace& face : tin_.faces) {
    for (uint32_t& place : face.places) {
      if (numbers[place] == UINT32_MAX) {
        numbers[place] = static_cast<uint32_t>(used.size());
        used.push_back(tin_.places[place]);
        if (!used.back().is_moved) place_at_.emplace(used.back().key, numbers[place]);
      }
      place = numbers[place];
    }
  }
  tin_.places = std::move(used);
}

}  // namespace talus
