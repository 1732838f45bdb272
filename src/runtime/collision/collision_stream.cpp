#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/fail.h"
#include "runtime/collision/piece_grid.h"
#include "talus/runtime/edits.h"

namespace talus {
namespace {

void check_focus(const CollisionFocus& focus) {
  if (std::isfinite(focus.point.x + focus.point.y + focus.radius) && focus.radius >= 0) return;
  fail(
      "a collision focus needs a finite point and a radius that is not negative, not ({}, {}) and "
      "{}.",
      focus.point.x, focus.point.y, focus.radius);
}

/// A piece that is near enough to a focus to be kept.
struct NearPiece {
  /// Whether it is near enough to be loaded too.
  bool wanted = false;
  double distance = std::numeric_limits<double>::infinity();
};

uint64_t piece_bytes(const LoadedPiece& loaded) {
  return loaded.piece ? loaded.piece->heightfield.bytes() + loaded.piece->mesh.bytes() : 0;
}

}  // namespace

struct CollisionStream::State {
  using Near = std::map<TileKey, NearPiece>;

  State(Terrain terrain, const CollisionOptions& options)
      : grid(std::make_shared<const PieceGrid>(std::move(terrain), options)),
        loader([grid = grid](TileKey key) { return grid->load(key); },
               {options.executor, options.arrivals_per_update, options.retry}) {
    if (grid->terrain().surface() != Layer::height) return;
    version = editor.emplace(grid->terrain()).version();
  }

  [[nodiscard]] Near pieces_near(std::span<const CollisionFocus> foci) const {
    Near nearby;
    for (const CollisionFocus& focus : foci) {
      check_focus(focus);
      // The margin keeps a focus that wavers from loading the same piece again and again.
      grid->visit_near(focus.point, focus.radius + grid->side() / 2,
                       [&](TileKey key, double metres) {
                         NearPiece& piece = nearby[key];
                         piece.wanted |= metres <= focus.radius;
                         piece.distance = std::min(piece.distance, metres);
                       });
      if (std::ssize(nearby) > most_pieces) fail_too_many_pieces();
    }
    return nearby;
  }

  void drop_far_pieces(const Near& nearby) {
    std::erase_if(held, [&](const auto& item) {
      const auto& [key, loaded] = item;
      if (nearby.contains(key)) return false;
      if (loaded.piece) result.left.push_back(key);
      result.resident_bytes -= piece_bytes(loaded);
      return true;
    });
    std::erase_if(outdated,
                  [&](TileKey key) { return !held.contains(key) && !loading.contains(key); });
  }

  void note_edits() {
    if (!editor || editor->version() == version) return;
    const EditChanges changes = editor->changes_since(version);
    version = changes.version;
    const auto note = [&](TileKey key) {
      const Box2 area = grid->area(key);
      const auto touches = [&](const EditedArea& edit) {
        const SampleBox& box = edit.samples;
        const Box2 samples{editor->position(box.first), editor->position(box.first + box.size - 1)};
        return samples.intersects(area.grown(grid->side() * 1e-6));
      };
      if (std::ranges::any_of(changes.areas, touches)) outdated.insert(key);
    };
    for (const auto& item : held) note(item.first);
    // A load may have read its samples before the edit.
    std::ranges::for_each(loading, note);
  }

  void take(TileKey key, LoadedPiece loaded) {
    LoadedPiece& slot = held[key];
    if (loaded.piece) (slot.piece ? result.changed : result.arrived).push_back(loaded.piece);
    if (!loaded.piece && slot.piece) result.left.push_back(key);
    result.resident_bytes += piece_bytes(loaded) - piece_bytes(slot);
    slot = std::move(loaded);
  }

  void collect(const Near& nearby) {
    for (auto& [key, loaded, error] :
         loader.collect(TileLoader<LoadedPiece>::Report::every_failure)) {
      loading.erase(key);
      if (loaded) {
        if (nearby.contains(key)) take(key, std::move(*loaded));
        continue;
      }
      if (held.contains(key)) outdated.insert(key);
      if (loader.failures(key) == 1) unreported[key] = std::move(error);
    }
    std::erase_if(unreported, [&](const auto& item) {
      const auto& [key, message] = item;
      if (!nearby.contains(key)) return false;
      result.failed.push_back({key, message});
      return true;
    });
  }

  void request(const Near& nearby) {
    std::vector<std::pair<double, TileKey>> due;
    for (const auto& [key, piece] : nearby) {
      if (held.contains(key) ? outdated.contains(key) : piece.wanted)
        due.emplace_back(piece.distance, key);
    }
    std::ranges::sort(due);
    for (const auto& [distance, key] : due) {
      if (!loader.would_start(key)) continue;
      loader.request(key);
      loading.insert(key);
      outdated.erase(key);
    }
    result.settled = true;
    for (const auto& [distance, key] : due) {
      result.settled &= loader.failures(key) > 0;
      result.retrying += loader.will_retry(key) ? 1 : 0;
    }
    for (const TileKey key : loading) result.settled &= loader.failures(key) > 0;
  }

  // First, so that the terrain outlasts the tiles that are held from its caches.
  std::shared_ptr<const PieceGrid> grid;
  TileLoader<LoadedPiece> loader;
  /// Only for a heightfield.
  std::optional<TerrainEditor> editor;
  uint64_t version = 0;
  std::map<TileKey, LoadedPiece> held;
  std::set<TileKey> loading;
  /// Those held or loading that an edit has touched since their load began.
  std::set<TileKey> outdated;
  /// Why pieces failed after their focus had gone. Each is reported if one comes back.
  std::map<TileKey, std::string> unreported;
  CollisionUpdate result;
};

CollisionStream::CollisionStream(Terrain terrain, const CollisionOptions& options) {
  if (options.arrivals_per_update < 1) {
    fail("arrivals_per_update must be at least 1, not {}.", options.arrivals_per_update);
  }
  state_ = std::make_unique<State>(std::move(terrain), options);
}
CollisionStream::CollisionStream(CollisionStream&&) noexcept = default;
CollisionStream& CollisionStream::operator=(CollisionStream&&) noexcept = default;
CollisionStream::~CollisionStream() = default;

const CollisionUpdate& CollisionStream::update(std::span<const CollisionFocus> foci) {
  State& state = *state_;
  const State::Near nearby = state.pieces_near(foci);
  state.result = {.resident_bytes = state.result.resident_bytes};
  state.note_edits();
  state.drop_far_pieces(nearby);
  state.collect(nearby);
  state.request(nearby);
  return state.result;
}

bool CollisionStream::ready(const CollisionFocus& focus) const {
  check_focus(focus);
  bool all = true;
  state_->grid->visit_near(focus.point, focus.radius, [&](TileKey key, double /*metres*/) {
    all &= state_->held.contains(key);
  });
  return all;
}

const Terrain& CollisionStream::terrain() const { return state_->grid->terrain(); }

}  // namespace talus
