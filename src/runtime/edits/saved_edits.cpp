// docs/reference/formats.md describes the bytes.

#include "runtime/edits/saved_edits.h"

#include <numeric>
#include <set>
#include <tuple>

#include "core/hash.h"
#include "formats/gzip.h"
#include "formats/number_plane.h"
#include "runtime/edits/edit_draft.h"
#include "runtime/edits/placed_samples.h"
#include "talus/runtime/edits.h"

namespace talus {
namespace {

constexpr std::array<char, 8> edits_magic{'T', 'A', 'L', 'U', 'S', 'E', 'D', 'T'};
constexpr uint32_t edits_format = 1;
/// More than the planes of any record can take.
constexpr size_t most_record_bytes = size_t{8} << 20;
/// A number plane holds 29 bits, so a difference of words is stored in two parts.
constexpr int low_bits = 24;
constexpr int32_t low_limit = 1 << (low_bits - 1);

enum class RecordKind : uint32_t { ground, paint };
enum SampleState : uint8_t { as_stored, with_ground, with_hole };

struct RecordHeader {
  RecordKind kind;
  glm::ivec2 first;
  glm::ivec2 size;
};

uint64_t grid_identity(const Heightfield& field) {
  const HeightfieldLayout& layout = field.tiles().layout;
  return hash_array(std::array<double, 8>{layout.south_west.x, layout.south_west.y,
                                          layout.spacing.x, layout.spacing.y, 1.0 * layout.size.x,
                                          1.0 * layout.size.y, field.words().step,
                                          field.words().are_floats ? 1.0 : 0.0});
}

/// Hashes of the words that a record's edited samples had, and of those that an archive has once
/// the record is written into it. The ground anywhere else may change.
struct GroundHashes {
  uint64_t before;
  uint64_t after;
};

template <class Word>
uint64_t hash_edited_words(const SpanGrid<int32_t>& states, const Word& word_at) {
  std::vector<int32_t> words;
  states.span.each([&](glm::ivec2 at) {
    if (states[at] != as_stored) words.push_back(word_at(at));
  });
  return hash_array(words);
}

/// Weights are saved whole, so they need only the same layers.
uint64_t layers_identity(const Terrain& terrain) {
  uint64_t hash = terrain.materials().size();
  for (const Material& layer : terrain.materials()) hash = hash_text(layer.name, hash);
  return hash;
}

void put_record(ByteWriter& writer, RecordKind kind, const GridSpan& samples, ByteWriter& planes) {
  writer.put(RecordHeader{kind, samples.first, samples.size()});
  writer.put_counted(gzip(planes.take()));
}

/// `own` is the tile's texels without the border that the next tile holds too.
void put_ground(ByteWriter& writer, TileKey key, const GridSpan& own, const EditNode& node) {
  GridSpan texels;
  node.heights.visit(own, 0, [&](glm::ivec2 texel, const EditedSample& sample) {
    if (sample.differs()) texels.add(texel);
  });
  if (texels.empty()) return;
  SpanGrid<int32_t> states(texels);
  SpanGrid<int32_t> lows(texels);
  SpanGrid<int32_t> highs(texels);
  node.heights.visit(texels, 0, [&](glm::ivec2 texel, const EditedSample& sample) {
    if (!sample.differs()) return;
    const uint32_t rise = static_cast<uint32_t>(sample.now) - static_cast<uint32_t>(sample.base);
    states[texel] = sample.is_hole ? with_hole : with_ground;
    highs[texel] = static_cast<int32_t>((rise + low_limit) >> low_bits);
    lows[texel] = static_cast<int32_t>(rise - (static_cast<uint32_t>(highs[texel]) << low_bits));
  });
  const auto before = [&](glm::ivec2 texel) { return node.heights.at(texel).base; };
  const auto after = [&](glm::ivec2 texel) {
    return states[texel] == with_hole ? HeightWords::unknown : node.heights.at(texel).now;
  };
  ByteWriter planes;
  planes.put(GroundHashes{hash_edited_words(states, before), hash_edited_words(states, after)});
  for (const auto* plane : {&states, &lows, &highs}) put_number_plane(planes, plane->values);
  put_record(writer, RecordKind::ground, texels.moved(corner_of(key)), planes);
}

void put_paint(ByteWriter& writer, TileKey key, const GridSpan& own, const EditNode& node,
               size_t layers) {
  GridSpan texels;
  node.paint_shifts.visit(own, 0, [&](glm::ivec2 texel, const PaintShift& shift) {
    if (shift != PaintShift{}) texels.add(texel);
  });
  if (texels.empty()) return;
  SpanGrid<PaintWeights> weights(texels);
  node.paint_shifts.visit(texels, 0, [&](glm::ivec2 texel, const PaintShift& shift) {
    if (shift != PaintShift{}) weights[texel] = node.paint.at(texel);
  });
  ByteWriter planes;
  SpanGrid<int32_t> plane(texels);
  for (size_t layer = 0; layer < layers; ++layer) {
    texels.each([&](glm::ivec2 texel) { plane[texel] = weights[texel][layer]; });
    put_number_plane(planes, plane.values);
  }
  put_record(writer, RecordKind::paint, texels.moved(corner_of(key)), planes);
}

SpanGrid<int32_t> get_plane(ByteReader& planes, const GridSpan& span, int32_t low, int32_t high) {
  SpanGrid<int32_t> plane(span);
  plane.values = get_number_plane(planes, span.size(), low, high, "an edited area");
  return plane;
}

void get_ground(ByteReader& planes, const GridSpan& span, WrittenEdits written, EditDraft& draft) {
  const auto hashes = planes.get<GroundHashes>("an edited area");
  const SpanGrid<int32_t> states = get_plane(planes, span, as_stored, with_hole);
  const SpanGrid<int32_t> lows = get_plane(planes, span, -low_limit, low_limit - 1);
  const SpanGrid<int32_t> highs = get_plane(planes, span, 0, 255);
  const SpanGrid<EditedSample> stored = GroundSnapshot(draft.before().field()).samples(span);
  const uint64_t found = hash_edited_words(states, [&](glm::ivec2 at) { return stored[at].base; });
  if (found != hashes.before) {
    if (found != hashes.after) {
      fail(
          "they were saved from other ground than it has near sample ({}, {}). Load them on the "
          "terrain that they were made on",
          span.first.x, span.first.y);
    }
    if (written == WrittenEdits::pass_over) return;
    fail("`talus edit` has written them into it already. It shows them without this file");
  }
  const HeightWords words = draft.before().field().words();
  draft.reshape(span, [&](const GridSpan& part, SpanGrid<EditedSample>& samples) {
    part.each([&](glm::ivec2 at) {
      if (states[at] == as_stored) return;
      EditedSample& sample = samples[at];
      sample.is_hole = states[at] == with_hole;
      sample.now = static_cast<int32_t>(static_cast<uint32_t>(sample.base) +
                                        static_cast<uint32_t>(lows[at]) +
                                        (static_cast<uint32_t>(highs[at]) << low_bits));
      if (sample.now == HeightWords::unknown ||
          !(std::abs(words.steps(sample.now)) <= words.most_steps()))
        fail("a height is out of range");
    });
  });
}

void get_paint(ByteReader& planes, const GridSpan& span, size_t layers, EditDraft& draft) {
  SpanGrid<PaintWeights> saved(span);
  for (size_t layer = 0; layer < layers; ++layer) {
    const SpanGrid<int32_t> plane = get_plane(planes, span, 0, 255);
    span.each([&](glm::ivec2 at) { saved[at][layer] = static_cast<uint8_t>(plane[at]); });
  }
  draft.repaint(span, [&](const GridSpan& part, SpanGrid<PaintWeights>& weights) {
    part.each([&](glm::ivec2 at) {
      const int sum = std::accumulate(saved[at].begin(), saved[at].end(), 0);
      if (sum != 0 && sum != 255) fail("some weights sum to {}", sum);
      if (sum != 0) weights[at] = saved[at];
    });
  });
}

RecordHeader get_record_header(ByteReader& reader, const Terrain& terrain) {
  const auto header = reader.get<RecordHeader>("an edited area");
  const glm::ivec2 all = terrain.data().heightfield->tiles().layout.size;
  for (const int axis : {0, 1}) {
    if (header.first[axis] < 0 || header.size[axis] < 1 ||
        header.size[axis] > height_tile_samples ||
        header.first[axis] > all[axis] - header.size[axis])
      fail("an edited area is not on the terrain");
  }
  return header;
}

void get_records(ByteReader& reader, const Terrain& terrain, bool has_same_layers,
                 WrittenEdits written, EditDraft& draft) {
  // A few bytes can fill a tile, so repeats would let a small file take any time.
  std::set<std::tuple<RecordKind, int, int>> tiles;
  while (reader.remaining() > 0) {
    const RecordHeader header = get_record_header(reader, terrain);
    const glm::ivec2 tile = header.first / height_tile_quads;
    if (!tiles.emplace(header.kind, tile.x, tile.y).second) fail("an edited area is given twice");
    const GridSpan span{header.first, header.first + header.size - 1};
    const Bytes bytes = gunzip(
        reader.view(reader.get<uint32_t>("an edited area"), "an edited area"), most_record_bytes);
    ByteReader planes(bytes);
    if (header.kind == RecordKind::ground) {
      get_ground(planes, span, written, draft);
    } else if (header.kind != RecordKind::paint) {
      fail("an edited area is of no known kind");
    } else if (has_same_layers) {
      get_paint(planes, span, terrain.materials().size(), draft);
    } else {
      fail("they were painted with other layers than it has. Paint it with the rules that it had");
    }
    if (planes.remaining() > 0) fail("{} bytes follow an edited area", planes.remaining());
  }
}

void get_edits(ByteView saved, const Terrain& terrain, WrittenEdits written, EditDraft& draft) {
  ByteReader head(saved);
  if (saved.size() < edits_magic.size() ||
      head.get<std::array<char, 8>>("the start") != edits_magic)
    fail("they are not talus's saved edits");
  if (const auto format = head.get<uint32_t>("the version"); format != edits_format)
    fail("they are of version {}, which needs a newer talus", format);
  const ByteView body = saved.first(saved.size() - sizeof(uint64_t));
  if (ByteReader(saved.last(sizeof(uint64_t))).get<uint64_t>("the checksum") != hash_bytes(body))
    fail("they are damaged or cut short");

  ByteReader reader(body);
  static_cast<void>(reader.view(head.offset(), "the start"));
  if (reader.get<uint64_t>("the grid's identity") != grid_identity(draft.before().field())) {
    fail(
        "they were saved from other ground, whose place, size, spacing or height step differs. "
        "Load them on the terrain that they were made on");
  }
  const bool has_same_layers =
      reader.get<uint64_t>("the layers' identity") == layers_identity(terrain) &&
      terrain.data().heightfield->is_painted();
  draft.restore(GroundSnapshot(*terrain.data().heightfield));
  get_records(reader, terrain, has_same_layers, written, draft);
}

}  // namespace

std::vector<uint8_t> TerrainEditor::save() const {
  const Heightfield& field = *terrain_.data().heightfield;
  const HeightfieldLayout& layout = field.tiles().layout;
  const GroundSnapshot ground = field.now();
  ByteWriter writer;
  writer.put(edits_magic);
  writer.put(edits_format);
  writer.put(grid_identity(field));
  writer.put(layers_identity(terrain_));
  const auto put_tile = [&](TileKey key, const EditNode& node) {
    GridSpan own = used_texels(layout, key);
    own.last -= glm::ivec2(glm::lessThan(corner_of(key) + own.last, field.quads()));
    put_ground(writer, key, own, node);
    put_paint(writer, key, own, node, terrain_.materials().size());
  };
  visit_edited_tiles(ground.edits({}), {}, field.tiles().depth, 0, put_tile);
  Bytes bytes = writer.take();
  ByteWriter checksum;
  checksum.put(hash_bytes(bytes));
  std::ranges::copy(checksum.take(), std::back_inserter(bytes));
  return bytes;
}

SampleBox load_saved_edits(const Terrain& terrain, ByteView saved, WrittenEdits written) {
  EditDraft draft(terrain.data().need_heightfield());
  try {
    get_edits(saved, terrain, written, draft);
  } catch (const Error& error) {
    std::string_view cause = error.what();
    if (cause.ends_with('.')) cause.remove_suffix(1);
    fail("{}: the edits cannot be loaded: {}.", terrain.data().name, cause);
  }
  return draft.commit();
}

SampleBox TerrainEditor::load(std::span<const uint8_t> saved) {
  return load_saved_edits(terrain_, saved, WrittenEdits::refuse);
}

}  // namespace talus
