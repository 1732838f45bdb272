#include "export/cad/cad_tiles.h"

#include <algorithm>
#include <unordered_map>

#include "core/fail.h"
#include "export/cad/cad_crs.h"
#include "geometry/mesh/editable_mesh.h"
#include "geometry/one_height/tin_joiner.h"
#include "inputs/crs/proj_database.h"

namespace talus {
namespace {

/// The side of a globe tile's lattice. It is finer than the tile's own, for the points of a cut.
constexpr int64_t globe_lattice_side = int64_t{tile_span} * 256;

/// The part of `extent` within `bounds`, in degrees. Either may cross the antimeridian.
Box2 globe_part(const Box2& extent, Box2 bounds) {
  if (bounds.high.x < bounds.low.x) bounds.high.x += 360;
  // Bounds that reach both ends of the extent give two parts, which lie side by side in this turn.
  const glm::dvec2 turn(360, 0);
  Box2 part;
  for (const double turns : {-1.0, 0.0, 1.0}) {
    const Box2 own = bounds.intersection({extent.low + turns * turn, extent.high + turns * turn});
    if (own.size().x > 0 && own.size().y > 0) part.add(own);
  }
  if (part.empty()) return part;
  const glm::dvec2 back = std::floor((part.low.x + 180) / 360) * turn;
  return {part.low - back, part.high - back};
}

}  // namespace

CadTiles::CadTiles(std::shared_ptr<const TileStore> store, const TileExportOptions& options,
                   Summary& summary)
    : pyramid_(std::move(store)),
      root_(pyramid_.box({})),
      crs_(pyramid_.table().crs),
      datum_(pyramid_.table().vertical_datum) {
  summary.set("level", options.level.value_or(pyramid_.depth()));
  if (pyramid_.on_globe()) {
    plan_globe(options, summary);
  } else {
    plan_local(options, summary);
  }
  summary.set("tiles", nodes_.size());
  summary.set("crs", crs_.empty() ? "none" : describe_crs(crs_).name);
  summary.set("vertical_datum", datum_.empty() ? "not declared" : datum_);
}

void CadTiles::plan_local(const TileExportOptions& options, Summary& summary) {
  const MeshTile first = pyramid_.store().read_mesh(pyramid_.nodes().back().entry.key);
  if (first.lattice) steps_per_metre_ = first.lattice->steps_per_metre;
  const double side = root_.size().x * steps_per_metre_;
  cell_ = side < lattice_reach + 0.5 ? std::llround(side) >> pyramid_.depth() : 0;
  if (cell_ < 1) {
    fail("{}: its tiles do not lie on one lattice. Cook it again from its sources.",
         pyramid_.store().name());
  }
  const Box2 wanted = options.bounds.value_or(root_);
  area_ = {glm::round(wanted.low * steps_per_metre_) / steps_per_metre_,
           glm::round(wanted.high * steps_per_metre_) / steps_per_metre_};
  choose_nodes(options.level);
  if (!options.geoid.empty())
    summary.warn("--geoid has no effect on this export, which keeps a local terrain's heights");
}

void CadTiles::plan_globe(const TileExportOptions& options, Summary& summary) {
  const std::string name = pyramid_.store().name();
  cell_ = globe_lattice_side;
  area_ = pyramid_.table().extent;
  if (options.bounds) area_ = globe_part(area_, *options.bounds);
  west_ = area_.low.x;
  choose_nodes(options.level);
  if (std::max(area_.size().x, area_.size().y) > widest_on_one_map) {
    fail(
        "{}: spans more than {} degrees, which no map in metres holds. Choose a part with "
        "--bounds.",
        name, widest_on_one_map);
  }
  crs_ = map_crs_for(area_);
  to_map_.emplace(wgs84_crs, crs_);
  summary.note(
      "a globe terrain is projected, and includes the ground that was filled in round its data; "
      "`talus cook --frame local` keeps the source's CRS, heights and outline");

  // Tiles of all levels are then cut along the very same lines.
  const auto is_coarser = [](const Node* a, const Node* b) { return a->entry.key < b->entry.key; };
  const glm::dvec2 step =
      box(*std::ranges::min(nodes_, is_coarser)).size() / double{globe_lattice_side};
  area_ = {root_.low + glm::round((area_.low - root_.low) / step) * step,
           root_.low + glm::round((area_.high - root_.low) / step) * step};

  if (datum_ == ellipsoid_datum) geoid_ = Geoid::find(options.geoid, {}, name);
  if (geoid_) {
    datum_ = geoid_->name();
  } else if (datum_ != ellipsoid_datum && !options.geoid.empty()) {
    summary.warn("--geoid has no effect, since the terrain's heights are those of its source");
  }
}

void CadTiles::choose_nodes(std::optional<int> level) {
  nodes_ = pyramid_.cover(level);
  std::erase_if(nodes_, [&](const Node* node) {
    const glm::dvec2 shared = box(*node).intersection(area_).size();
    return !(shared.x > 0 && shared.y > 0);
  });
  if (nodes_.empty()) fail_as_empty();
  std::ranges::sort(nodes_, TinJoiner::comes_before,
                    [&](const Node* node) { return first_cell(*node); });
}

void CadTiles::fail_as_empty() const {
  const Box2& extent = pyramid_.table().extent;
  fail("{}: has no ground to export there. Its extent is {},{},{},{}; give --bounds within that.",
       pyramid_.store().name(), extent.low.x, extent.low.y, extent.high.x, extent.high.y);
}

int CadTiles::turns(const Node& node) const {
  return pyramid_.box(node.entry.key).high.x <= west_ ? 1 : 0;
}

Box2 CadTiles::box(const Node& node) const {
  const Box2 own = pyramid_.box(node.entry.key);
  const glm::dvec2 shift(360 * turns(node), 0);
  return {own.low + shift, own.high + shift};
}

int64_t CadTiles::cells_in(const Node& node) const {
  return int64_t{1} << (pyramid_.depth() - node.entry.key.level);
}

glm::i64vec2 CadTiles::first_cell(const Node& node) const {
  const TileKey key = node.entry.key;
  return glm::i64vec2(key.x + (int64_t{2} << key.level) * turns(node), key.y) * cells_in(node);
}

std::vector<LooseFace> CadTiles::faces(size_t tile) const {
  const Node& node = *nodes_[tile];
  const Box2 own = box(node);
  TerrainMesh mesh = pyramid_.read(node);
  for (glm::dvec3& position : mesh.positions) position.x += 360 * turns(node);
  if (own.intersection(area_) != own) mesh = clip_mesh(mesh, area_);

  const auto on_lattice = [&](const glm::dvec3& position) {
    const glm::dvec3 steps = glm::round(position * steps_per_metre_);
    const glm::dvec2 plan =
        to_map_ ? (glm::dvec2(position) - own.low) / own.size() * double{globe_lattice_side}
                : glm::dvec2(steps) - own.low * steps_per_metre_;
    return glm::ivec3(glm::round(plan), steps.z);
  };
  std::vector<LooseFace> found(mesh.indices.size() / 3);
  for (size_t face = 0; face < found.size(); ++face) {
    found[face].material = static_cast<uint16_t>(mesh.material_of(face));
    for (size_t i = 0; i < 3; ++i)
      found[face].corners[i] = on_lattice(mesh.positions[mesh.indices[3 * face + i]]);
  }
  std::erase_if(found, [](const LooseFace& face) {
    const auto& [a, b, c] = face.corners;
    return a == b || b == c || c == a;
  });
  return found;
}

OpenTin CadTiles::place(size_t tile, std::span<const LooseFace> faces) const {
  const glm::i64vec2 first_key = first_cell(tile) * cell_;
  const int64_t keys_per_step = to_map_ ? cells_in(*nodes_[tile]) : 1;
  OpenTin tin;
  std::unordered_map<glm::ivec3, uint32_t, LatticePointHash> numbers(faces.size());
  for (const LooseFace& face : faces) {
    TinFace& placed = tin.faces.emplace_back(TinFace{.material = face.material});
    for (size_t i = 0; i < 3; ++i) {
      const glm::ivec3& corner = face.corners[i];
      const auto [entry, is_new] = numbers.try_emplace(corner, tin.places.size());
      const glm::i64vec2 key = first_key + glm::i64vec2(corner) * keys_per_step;
      if (is_new) tin.places.push_back({.key = key, .height = corner.z});
      placed.places[i] = entry->second;
    }
  }
  if (to_map_) {
    project(tin.places);
  } else {
    const glm::i64vec2 origin(glm::round(root_.low * steps_per_metre_));
    for (TinPlace& own : tin.places) own.at = (origin + own.key) * parts_per_step;
  }
  for (TinFace& face : tin.faces) {
    for (size_t i = 0; i < 3; ++i) face.heights[i] = tin.places[face.places[i]].height;
  }
  return tin;
}

void CadTiles::project(std::span<TinPlace> places) const {
  const glm::dvec2 step = root_.size() / static_cast<double>(cell_ << pyramid_.depth());
  std::vector<glm::dvec2> positions;
  for (const TinPlace& place : places) {
    const glm::dvec2 degrees = root_.low + glm::dvec2(place.key) * step;
    positions.emplace_back(std::remainder(degrees.x, 360.0), degrees.y);
  }
  std::vector<double> undulations(places.size());
  if (geoid_) undulations = geoid_->undulations(as_lon_lat(positions));
  to_map_->apply(positions);
  for (size_t i = 0; i < places.size(); ++i) {
    if (!std::isfinite(positions[i].x + positions[i].y)) {
      fail("{}: does not fit on one map. Choose a part with --bounds.", pyramid_.store().name());
    }
    places[i].at = glm::round(positions[i] * (steps_per_metre_ * parts_per_step));
    places[i].height -= static_cast<int>(std::lround(undulations[i] * steps_per_metre_));
  }
}

}  // namespace talus
