#include "world/meshes/road_meshes.h"

#include "runtime/terrain/read_tile.h"
#include "store/tile_store.h"

namespace talus {
namespace {

constexpr double parapet_height = 1;
constexpr double parapet_width = 0.3;
constexpr double longest_bay = 32;
/// Metres of concrete round a tunnel's mouth.
constexpr double portal_rim = 1.2;

/// A point of a cross-section: -1 or 1 for an edge of the way or 0 for its middle, then metres to
/// the right of that and above it. Seen along the way, a profile's front is to its left.
struct ProfilePoint {
  double edge;
  double right;
  double above;

  [[nodiscard]] glm::dvec3 on(const Section& section) const {
    return section.at(edge * section.half + right, above);
  }
};
using Profile = std::vector<ProfilePoint>;

/// A profile that is the same on both sides, from its right half.
Profile mirrored(const Profile& right_half) {
  Profile whole = right_half;
  for (size_t i = right_half.size(); i-- > 0;)
    whole.push_back({-right_half[i].edge, -right_half[i].right, right_half[i].above});
  return whole;
}

Profile deck_profile(const Way& way) {
  const double verge = way.kind->traffic == Traffic::foot ? parapet_width : verge_width;
  const double inner = verge - parapet_width;
  const double depth = way.kind->traffic == Traffic::foot ? 0.4 : deck_thickness;
  return mirrored({{1, 0, 0},
                   {1, inner, 0},
                   {1, inner, parapet_height},
                   {1, verge, parapet_height},
                   {1, verge, -depth}});
}

Profile tube_profile(const Way& way) {
  return mirrored({{1, 0, 0},
                   {1, verge_width, 0},
                   {1, verge_width, way.headroom() - verge_width},
                   {1, 0, way.headroom()}});
}

class RoadMesher {
 public:
  RoadMesher(const WorldPlan& plan, const Terrain& ground, WorldChunks& chunks)
      : plan_(plan), ground_(ground), chunks_(chunks) {}

  void add() {
    const Pavement paths(paths_off_the_ground());
    const auto has_structure = [](const Pavement::Line& line) {
      return !line.way->is_open() || line.way->kind->traffic == Traffic::rail;
    };
    if (!paths.lines().empty() || std::ranges::any_of(plan_.pavement.lines(), has_structure))
      clearways_ = clearways(plan_.pavement, 1);
    for (const Pavement::Piece& piece : plan_.pavement.pieces()) add_surface(piece, piece.facet);
    for (const Pavement::Piece& piece : paths.pieces()) {
      for (const Facet& part : plan_.pavement.surface().outside(piece.facet))
        add_surface(piece, part);
    }
    for (const Pavement::Line& line : plan_.pavement.lines()) {
      if (line.way->kind->traffic == Traffic::rail) add_rails(line);
      if (line.way->tags.span == SpanKind::bridge) add_bridge(line);
      if (line.way->tags.span == SpanKind::tunnel) add_tunnel(line);
    }
    for (const Pavement::Line& line : paths.lines()) add_bridge(line);
    add_ground_at_portals();
  }

 private:
  /// Footbridges, and the ramps that lead up to them. Other paths are only painted.
  [[nodiscard]] std::vector<CentreLine> paths_off_the_ground() const {
    constexpr double off_the_ground = 0.4;
    const auto is_raised = [&](const glm::dvec3& point) {
      return point.z - ground_.height(point).value_or(INFINITY) > off_the_ground;
    };
    std::vector<CentreLine> raised;
    for (CentreLine& line : centre_lines(plan_.roads, SolveStage::other_paths)) {
      const Way& way = *line.way;
      if (!way.is_built || way.stage != SolveStage::other_paths) continue;
      if (way.is_open()) {
        const auto first = std::ranges::find_if(line.points, is_raised);
        if (first == line.points.end()) continue;
        const auto last = std::find_if(line.points.rbegin(), line.points.rend(), is_raised).base();
        line.points = {first - (first == line.points.begin() ? 0 : 1),
                       last + (last == line.points.end() ? 0 : 1)};
      }
      raised.push_back(std::move(line));
    }
    return raised;
  }

  void add_surface(const Pavement::Piece& piece, Facet facet) {
    const std::string_view material = piece.way->kind->material;
    chunks_.add(piece.is_junction && material != "track" ? "junction" : material, facet);
    if (!piece.is_junction || piece.is_open || piece.way->tags.span != SpanKind::bridge) return;
    std::ranges::reverse(facet);
    for (FacetCorner& corner : facet) corner.at.z -= deck_thickness - 0.05;
    add_clear("concrete", std::move(facet));
  }

  /// Leaves out whatever would stand in the way of traffic.
  void add_clear(std::string_view material, Facet facet) {
    for (const Facet& part : clearways_.outside(std::move(facet))) chunks_.add(material, part);
  }

  template <class Add>
  static void sweep(const Ribbon& ribbon, const Profile& profile, Add add) {
    double around = 0;
    for (size_t k = 1; k < profile.size(); ++k) {
      const double next =
          around + glm::distance(profile[k - 1].on(ribbon[0]), profile[k].on(ribbon[0]));
      for (size_t i = 1; i < ribbon.size() && next > around; ++i) {
        const auto corner = [&](size_t section, size_t point) {
          return FacetCorner{profile[point].on(ribbon[section]),
                             {point == k ? next : around, ribbon[section].along}};
        };
        add(Facet{corner(i - 1, k - 1), corner(i - 1, k), corner(i, k), corner(i, k - 1)});
      }
      around = next;
    }
  }
  void sweep_clear(std::string_view material, const Ribbon& ribbon, const Profile& profile) {
    sweep(ribbon, profile, [&](Facet facet) { add_clear(material, std::move(facet)); });
  }

  void add_rails(const Pavement::Line& line) {
    constexpr double half_gauge = 1.435 / 2;
    constexpr double head = 0.07;
    constexpr double height = 0.15;
    for (const double left : {-half_gauge - head, half_gauge}) {
      const Profile rail{
          {0, left, 0}, {0, left, height}, {0, left + head, height}, {0, left + head, 0}};
      // Only a road's space cuts a rail, which lets it into the surface at a level crossing.
      sweep(line.ribbon, rail, [&](Facet facet) {
        for (const Facet& part : over_roads().outside(std::move(facet))) chunks_.add("steel", part);
      });
    }
  }

  const Prisms& over_roads() {
    if (over_roads_) return *over_roads_;
    std::vector<Prism> prisms;
    for (const Pavement::Line& line : plan_.pavement.lines()) {
      if (line.way->kind->traffic != Traffic::road) continue;
      for (const Facet& triangle : ribbon_triangles(line.ribbon))
        prisms.push_back({corners_of(triangle), 0.01, 1});
    }
    return over_roads_.emplace(std::move(prisms));
  }

  void add_bridge(const Pavement::Line& line) {
    sweep_clear("concrete", line.ribbon, deck_profile(*line.way));
    const double length = line.ribbon.back().along;
    const int bays = static_cast<int>(std::ceil(length / longest_bay));
    for (int bay = 0; bay <= bays; ++bay) {
      // Of two decks that meet, the one that starts there has the pier.
      if (bay == bays && !line.meets_open[1]) break;
      // A pier steps aside from a road beneath.
      for (const double aside : {0, 4, -4, 8, -8, 12, -12}) {
        const double along = std::clamp(length * bay / bays + aside, 0.0, length);
        if (add_pier(section_at(line.ribbon, along), *line.way)) break;
      }
    }
  }

  /// False if it would stand in the way.
  bool add_pier(const Section& section, const Way& way) {
    const double top = section.centre.z + deck_profile(way)[4].above;
    const glm::dvec2 across = glm::normalize(section.right) * std::max(0.6 * section.half, 0.4);
    const glm::dvec2 along = section.ahead() * (way.kind->traffic == Traffic::foot ? 0.25 : 0.7);
    const glm::dvec2 middle = section.centre;
    const std::array<glm::dvec2, 4> corners{{middle - across - along, middle + across - along,
                                             middle + across + along, middle - across + along}};
    double foot = INFINITY;
    for (const glm::dvec2 corner : corners)
      foot = std::min(foot, ground_.height(corner).value_or(INFINITY));
    if (foot > top - 0.3) return true;
    std::vector<Facet> sides;
    for (size_t i = 0; i < corners.size(); ++i) {
      const glm::dvec2 a = corners[i];
      const glm::dvec2 b = corners[(i + 1) % corners.size()];
      const glm::dvec2 size(glm::distance(a, b), top - foot + 1);
      sides.push_back({{{a, foot - 1}, {0, 0}},
                       {{b, foot - 1}, {size.x, 0}},
                       {{b, top}, size},
                       {{a, top}, {0, size.y}}});
      if (clearways_.meets(sides.back())) return false;
    }
    for (const Facet& side : sides) chunks_.add("concrete", side);
    return true;
  }

  void add_tunnel(const Pavement::Line& line) {
    const Profile tube = tube_profile(*line.way);
    sweep_clear("tunnel", line.ribbon, tube);
    for (const size_t end : {0, 1}) {
      if (line.meets_open.at(end)) add_portal(line, end, tube);
    }
  }

  /// A box that stands out of the hill round the mouth.
  void add_portal(const Pavement::Line& line, size_t end, const Profile& tube) {
    const Ribbon mouth = beyond_end(line.ribbon, end, plan_.portal_length());
    const double side = verge_width + portal_rim;
    const double top = line.way->headroom() + portal_rim;
    const double length = line.ribbon.back().along;
    const double inside = std::min(plan_.portal_length(), length);
    const Profile shell = mirrored({{-1, -side, -1}, {-1, -side, top}});
    sweep_clear("tunnel", mouth, tube);
    sweep_clear("concrete", mouth, shell);
    sweep_clear(
        "concrete",
        end == 0 ? part_of(line.ribbon, 0, inside) : part_of(line.ribbon, length - inside, length),
        shell);

    const Section& face = end == 0 ? mouth.front() : mouth.back();
    const auto add_face = [&](const Profile& outline, bool is_mirrored) {
      Facet facet;
      for (ProfilePoint point : outline) {
        if (is_mirrored) point = {-point.edge, -point.right, point.above};
        facet.push_back({point.on(face), {point.edge * face.half + point.right, point.above}});
      }
      if (is_mirrored == (end == 0)) std::ranges::reverse(facet);
      add_clear("concrete", std::move(facet));
    };
    for (const bool is_mirrored : {false, true}) {
      add_face({{1, verge_width, -1}, {1, side, -1}, {1, side, top}, tube[2]}, is_mirrored);
      add_face({tube[2], {1, side, top}, tube[3]}, is_mirrored);
    }
    add_face({tube[4], tube[3], {1, side, top}, {-1, -side, top}}, false);
  }

  /// A hole is whole triangles of the ground. Their parts outside the tunnel are put back.
  void add_ground_at_portals() {
    const Prisms bores = plan_.pavement.bores(-road_bed / 2, plan_.portal_length());
    const TileStore& store = *ground_.store();
    const HeightfieldLayout layout = heightfield_layout(store.table(), store.name());
    for (const TileEntry& entry : ground_.index()) {
      const glm::ivec2 used = layout.used_samples(entry.key);
      if (entry.key.level != layout.depth() || std::cmp_equal(entry.count, used.x * used.y) ||
          bores.near(tile_box(layout.root(), entry.key).grown(2 * plan_.spacing)).empty())
        continue;
      const HeightTile tile = read_tile(store, Layer::height, entry.key, decode_height_tile);
      const auto corner = [&](glm::ivec2 at) {
        return glm::dvec3(layout.position(layout.finest_sample(entry.key, at)),
                          tile.codes(at.x, at.y) * layout.step);
      };
      const auto put_back = [&](const std::array<glm::ivec2, 3>& at) {
        if (std::ranges::none_of(at, [&](glm::ivec2 p) { return tile.is_hole(p.x, p.y); })) return;
        const Facet triangle =
            facet_in_plan(std::array{corner(at[0]), corner(at[1]), corner(at[2])});
        const Box3 box = bounds_of(triangle);
        if (bores.near(Box2{box.low, box.high}.grown(2 * plan_.spacing)).empty()) return;
        for (Facet& part : bores.outside(triangle)) add_clear("concrete", std::move(part));
      };
      for (int y = 0; y + 1 < used.y; ++y) {
        for (int x = 0; x + 1 < used.x; ++x) {
          put_back({{{x, y}, {x + 1, y}, {x + 1, y + 1}}});
          put_back({{{x, y}, {x + 1, y + 1}, {x, y + 1}}});
        }
      }
    }
  }

  const WorldPlan& plan_;
  const Terrain& ground_;
  WorldChunks& chunks_;
  Prisms clearways_;
  std::optional<Prisms> over_roads_;
};

}  // namespace

void add_road_meshes(const WorldPlan& plan, const Terrain& ground, WorldChunks& chunks) {
  RoadMesher(plan, ground, chunks).add();
}

Prisms clearways(const Pavement& pavement, double share) {
  constexpr double least_half = 1.5;
  std::vector<Prism> prisms;
  const auto add = [&](const Facet& facet, const Way& way) {
    for (size_t i = 2; i < facet.size(); ++i)
      prisms.push_back({{facet[0].at, facet[i - 1].at, facet[i].at}, 0.02, way.headroom() - 0.3});
  };
  for (const Pavement::Line& line : pavement.lines()) {
    const double half = line.way->half_width();
    const double narrower = std::max(std::min(half - least_half, (1 - share) * half), 0.01);
    for (const Facet& triangle : ribbon_triangles(line.ribbon, -narrower)) add(triangle, *line.way);
    // A junction's arms end square, and would leave wedges between them.
    for (const size_t end : {0, 1}) {
      if (share == 1 || !line.forks.at(end)) continue;
      for (const Facet& triangle :
           ribbon_triangles(beyond_end(line.ribbon, end, least_half), -narrower))
        add(triangle, *line.way);
    }
  }
  for (const Pavement::Piece& piece : pavement.pieces()) {
    if (piece.is_junction && share == 1) add(piece.facet, *piece.way);
  }
  return Prisms(std::move(prisms));
}

}  // namespace talus
