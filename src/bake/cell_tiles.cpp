#include "bake/cell_tiles.h"

#include "core/fail.h"

namespace talus {
namespace {

void store_node(const HeightNode& node, CellOutput& output) {
  output.add_tile(Layer::height, node.entry, node.height_bytes());
  output.add_tile(Layer::normal, node.entry, node.normal_bytes());
}

/// The parent of the children that `child` gives for each quadrant that has a tile.
template <class Child>
HeightNode parent_of(const HeightfieldLayout& layout, TileKey key, Child child) {
  std::array<HeightNode, 4> nodes;
  std::array<const HeightNode*, 4> children{};
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (!layout.has_tile(key.child(quadrant))) continue;
    nodes[quadrant] = child(quadrant);
    children[quadrant] = &nodes[quadrant];
  }
  return make_parent_node(layout, key, children);
}

}  // namespace

Bytes HeightCellSummary::encode() const {
  ByteWriter writer;
  writer.put(entry);
  writer.put_counted(spans);
  writer.put(error);
  if (moves.cut.z > 0 || moves.fill.z > 0) writer.put(moves);
  return writer.take();
}

HeightCellSummary HeightCellSummary::decode(ByteView bytes) {
  constexpr std::string_view what = "a heightfield cell's summary";
  ByteReader reader(bytes);
  return {reader.get<TileEntry>(what), reader.get_counted<int32_t>(what),
          reader.get<SourceError>(what),
          reader.remaining() > 0 ? reader.get<GroundMoves>(what) : GroundMoves()};
}

HeightNode add_height_tiles(const HeightfieldLayout& layout, TileKey key,
                            const HeightWindow& window, CellOutput& output) {
  const auto child = [&](int quadrant) {
    return add_height_tiles(layout, key.child(quadrant), window, output);
  };
  HeightNode node = key.level == layout.depth() ? make_finest_node(layout, key, window)
                                                : parent_of(layout, key, child);
  store_node(node, output);
  return node;
}

void add_parent_height_tile(const WorkingCopy& working_copy, const HeightfieldLayout& layout,
                            TileKey key, const ChildSummaries& children, CellOutput& output) {
  SourceError error;
  GroundMoves moves;
  const HeightNode node = parent_of(layout, key, [&](int quadrant) {
    const std::optional<Bytes>& bytes = children[quadrant];
    if (!bytes) {
      fail("{}: the heightfield has no cell under tile {}. Bake it, or all of its shards, again.",
           working_copy.output().string(), to_string(key.child(quadrant)));
    }
    const HeightCellSummary child = HeightCellSummary::decode(*bytes);
    error.add(child.error);
    moves.add(child.moves);
    return read_height_node(working_copy, layout, child);
  });
  store_node(node, output);
  output.summary = HeightCellSummary{node.entry, node.spans, error, moves}.encode();
}

HeightNode read_height_node(const WorkingCopy& working_copy, const HeightfieldLayout& layout,
                            const HeightCellSummary& cell) {
  const TileKey key = cell.entry.key;
  const std::optional<Bytes> heights = working_copy.read(Layer::height, key);
  const std::optional<Bytes> normals = working_copy.read(Layer::normal, key);
  if (!heights || !normals || !layout.has_tile(key) ||
      cell.spans.size() !=
          std::bit_width(unsigned{height_tile_blocks} * layout.stride(key.level))) {
    fail("{}: height tile {} is missing or damaged. Remove the archive and bake it again.",
         working_copy.output().string(), to_string(key));
  }
  HeightNode node{
      .entry = cell.entry, .heights = decode_height_tile(*heights), .spans = cell.spans};
  node.normals = decode_normal_tile(*normals, node.heights, layout);
  return node;
}

}  // namespace talus
