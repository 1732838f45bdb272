#include "sources/stack/ground_fingerprints.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/cache.h"
#include "core/hash.h"
#include "core/option_table.h"
#include "sources/stack/boxes.h"
#include "talus/core/error.h"
#include "talus/core/version.h"

namespace talus {
namespace {

std::string place_of_member(const Mosaic& mosaic, const Mosaic::Member& member) {
  const glm::dvec2 place = mosaic.anchor() + glm::dvec2(member.window.x, member.window.y);
  return fmt::format("{} {} {} {} ", place.x, place.y, member.window.width, member.window.height);
}

std::string files_in(const Mosaic& mosaic, const Window& window, Reach reach) {
  std::string text;
  for (const Mosaic::Member& member : mosaic.members()) {
    if (!member.window.intersection(window).empty())
      text += place_of_member(mosaic, member) + member.fingerprint_in(window, reach) + '\n';
  }
  return text;
}

std::string local_fingerprint(const SampledSources& sources, Box2 box, bool with_surroundings) {
  std::string text;
  for (size_t rank = 0; rank < sources.all().size(); ++rank) {
    const SampledSource& source = sources.all()[rank];
    const PlacedMosaic& placed = *source.placed;
    const std::vector<SampledSources::Turn> turns = sources.turns_near(rank, box);
    if (!turns.empty() || std::isfinite(sources.distance_to(rank, box)))
      text += source.fingerprint + '\n';
    for (const SampledSources::Turn& turn : turns) {
      Window read = LoadedMosaic::always_read(placed, turn.window);
      if (with_surroundings)
        read = read.grown(std::max(placed.fill_distance(), source.rims ? small_gap_reach : 0));
      text += fmt::format(
          "{}\n{}", turn.shift,
          files_in(placed.mosaic(), read, with_surroundings ? Reach::near : Reach::own));
      for (const Footprint* footprint : turn.footprints)
        text += place_of_member(placed.mosaic(), placed.mosaic().members()[footprint->member]);
      if (!with_surroundings || !source.has_ground_beneath) continue;
      // The sources beneath are asked about all of that.
      const PixelGrid& grid = placed.mosaic().grid();
      if (const Window inside = read.intersection({0, 0, grid.width, grid.height}); !inside.empty())
        box.add(shifted_east(placed.box_of(inside), -turn.shift));
    }
  }
  return text;
}

/// All of a source's pixels that may count.
Window used_window(const SampledSource& source) {
  Box2 used;
  for (const Window& window : source.placed->wanted_windows(source.rim_margin))
    used.add(Box2{{window.x, window.y}, {window.x + window.width, window.y + window.height}});
  if (used.empty()) return {};
  const glm::ivec2 first(used.low);
  const glm::ivec2 size(used.size());
  return Window{first.x, first.y, size.x, size.y}.grown(2 * rim_piece_pixels);
}

/// Changes with the files' places and settings, but not with their contents.
uint64_t digest_of_layout(const SampledSources& sources) {
  const SourceStack& stack = sources.stack();
  uint64_t hash = hash_text(version() + stack.crs() + tile_choices_text(stack.options()));
  for (const SampledSource& source : sources.all()) {
    const Mosaic& mosaic = source.placed->mosaic();
    const Window used = used_window(source);
    hash = hash_text(
        fmt::format("{} {} {} {} {}", source.fingerprint, used.x, used.y, used.width, used.height),
        hash);
    for (const Mosaic::Member& member : mosaic.members()) {
      if (!member.window.intersection(used).empty())
        hash = hash_text(place_of_member(mosaic, member), hash);
    }
  }
  return hash;
}

uint64_t digest_of_all(const SampledSources& sources) {
  uint64_t hash = digest_of_layout(sources);
  for (const SampledSource& source : sources.all())
    hash = hash_text(files_in(source.placed->mosaic(), used_window(source), Reach::all), hash);
  return hash;
}

/// The outer edges of the sources, as they were last traced.
struct TracedEdges {
  /// What the tracing depended on. None stands for all of the sources.
  std::vector<Box2> boxes;
  uint64_t contents = 0;
  uint64_t digest = 0;

  [[nodiscard]] uint64_t contents_now(const SampledSources& sources) const {
    uint64_t hash = boxes.empty() ? digest_of_all(sources) : 0;
    for (const Box2& box : boxes) hash = hash_text(local_fingerprint(sources, box, true), hash);
    return hash;
  }
};

TracedEdges trace_edges(const SampledSources& sources) {
  TracedEdges edges;
  bool needs_all = false;
  for (const SampledSource& source : sources.all()) {
    if (!source.rims) continue;
    edges.digest = hash_number(source.rims->outside_digest(), edges.digest);
    const std::optional<std::vector<Window>> pieces = source.rims->outside_pieces();
    needs_all = needs_all || !pieces;
    const PixelGrid& grid = source.placed->mosaic().grid();
    for (const Window& piece : pieces.value_or(std::vector<Window>())) {
      const Window inside = piece.grown(1).intersection({0, 0, grid.width, grid.height});
      if (!inside.empty()) edges.boxes.push_back(source.placed->box_of(inside));
    }
  }
  std::erase_if(edges.boxes, [&](const Box2& box) { return needs_all || box.empty(); });
  edges.contents = edges.contents_now(sources);
  return edges;
}

std::optional<TracedEdges> recall_edges(uint64_t key) {
  constexpr std::string_view what = "a survey";
  const Bytes kept = cache::recall(cache::Kind::raster_surveys, key).value_or(Bytes());
  try {
    ByteReader reader(kept);
    return TracedEdges{reader.get_counted<Box2>(what), reader.get<uint64_t>(what),
                       reader.get<uint64_t>(what)};
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Tracing the edges reads along them, which a run that has nothing to do is spared.
uint64_t digest_of_edges(const SampledSources& sources) {
  const uint64_t key = digest_of_layout(sources);
  const std::optional<TracedEdges> kept = recall_edges(key);
  if (kept && kept->contents == kept->contents_now(sources)) return kept->digest;
  const TracedEdges edges = trace_edges(sources);
  ByteWriter writer;
  writer.put_counted(edges.boxes);
  writer.put(edges.contents);
  writer.put(edges.digest);
  cache::remember(cache::Kind::raster_surveys, key, writer.take());
  return edges.digest;
}

}  // namespace

std::string GroundFingerprints::of(const Box2& box, Reach reach) const {
  std::string text = local_fingerprint(sources_, box, reach != Reach::own);
  if (reach < Reach::edge) return text;
  const std::scoped_lock lock(mutex_);
  std::optional<uint64_t>& digest = reach == Reach::all ? of_all_ : of_edges_;
  if (!digest) digest = reach == Reach::all ? digest_of_all(sources_) : digest_of_edges(sources_);
  return text + std::to_string(*digest);
}

}  // namespace talus
