#include "talus/recipe/built_in_rules.h"
#include "core/fail.h"
#include "core/nearest_name.h"
#include "recipe/rules/rules_file.h"

namespace talus {
namespace {

constexpr std::string_view built_in_layers = R"(
[[layer]]
name = "grass"
colour = "#7a9a4e"

[[layer]]
name = "forest"
colour = "#3b5f32"

[[layer]]
name = "field"
colour = "#bfae72"

[[layer]]
name = "rock"
colour = "#8f897f"
repeat = 12

[[layer]]
name = "snow"
colour = "#f2f5f8"

[[layer]]
name = "water"
colour = "#3f74a3"

[[kind]]
name = "conifer"
shape = "conifer"
height = 20
colour = "#2c4a2b"

[[kind]]
name = "broadleaf"
shape = "broadleaf"
height = 16
colour = "#4a7232"

[[kind]]
name = "bush"
shape = "bush"
height = 2.5
colour = "#5c7538"

[[kind]]
name = "boulder"
shape = "rock"
height = 1.5
colour = "#8a857c"

[[kind]]
name = "tuft"
shape = "grass"
height = 0.5
colour = "#88a050"
)";

constexpr std::string_view built_in_grass = R"(
# Grass dries in patches, and on high slopes that face south.
[[paint]]
layer = "field"
opacity = 0.25
patches = { size = 500, cover = 0.4, fade = 0.8 }

[[paint]]
layer = "field"
opacity = 0.4
height = { above = 1900, fade = 900 }
aspect = { facing = "south", within = 90, fade = 150 }
)";

constexpr std::string_view built_in_rock = R"(
# Rock shows on steep ground, on high ridges and on the summits.
[[paint]]
layer = "rock"
slope = { above = 42, fade = 10, noise = 5, noise_size = 200 }

[[paint]]
layer = "rock"
opacity = 0.8
height = { above = 2200, fade = 400, noise = 150, noise_size = 200 }
curvature = { above = 5, fade = 10, radius = 80 }

[[paint]]
layer = "rock"
height = { above = 2650, fade = 350, noise = 120, noise_size = 200 }

# Snow lies lower in the shade.
[[paint]]
layer = "snow"
height = { above = 2620, fade = 120, noise = 100, noise_size = 200 }
aspect = { facing = "north", within = 70, fade = 60 }
slope = { below = 38, fade = 10 }

[[paint]]
layer = "snow"
height = { above = 3000, fade = 120, noise = 100, noise_size = 200 }
slope = { below = 45, fade = 10 }
)";

constexpr std::string_view built_in_sea = R"(
# Elevation models give the sea as level ground at zero.
[[paint]]
layer = "water"
height = { above = -0.1, below = 0.1, fade = 0.1 }
slope = { below = 0.02, fade = 0.02 }
)";

constexpr std::string_view built_in_woods = R"(
# Woods cover some of the plains, and most of the slopes below the tree line.
[[paint]]
layer = "forest"
height = { below = 1900, fade = 160 }
patches = { size = 1100, cover = 0.2, fade = 0.06 }

[[paint]]
layer = "forest"
height = { below = 1950, fade = 160, noise = 140, noise_size = 200 }
slope = { above = 10, fade = 3, noise = 5, noise_size = 200, radius = 60 }
patches = { size = 1400, cover = 0.78, fade = 0.08 }
)";

constexpr std::string_view built_in_shape = R"(
# Where the lowest ground is level, it is a lake.
[[paint]]
layer = "water"
height = { below = 0.3, fade = 0.5, from_lowest = true }
slope = { below = 0.5, fade = 0.5 }

[[scatter]]
kind = { broadleaf = 4, conifer = 1 }
density = 90
layer = "forest"
height = { below = 1000, fade = 500 }
scale = [0.7, 1.25]

[[scatter]]
kind = "conifer"
density = 110
layer = "forest"
height = { above = 1000, fade = 500 }
scale = [0.6, 1.25]

[[scatter]]
kind = "bush"
density = 8
layer = "grass"
height = { below = 2200, fade = 300 }
patches = { size = 200, cover = 0.15 }
scale = [0.5, 1.3]

[[scatter]]
kind = "boulder"
density = 4
layer = "rock"
slope = { below = 45 }
scale = [0.4, 2.5]

[[scatter]]
kind = "tuft"
density = 60
layer = "grass"
patches = { size = 60, cover = 0.06 }
)";

constexpr std::string_view built_in_osm = R"toml(
[[layer]]
name = "road"
colour = "#58585c"

[[layer]]
name = "built"
colour = "#b39c90"

[[layer]]
name = "track"
colour = "#9a8562"

[[layer]]
name = "rail"
colour = "#73655a"

[data]
osm_areas = { source = "osm", layer = "multipolygons" }
osm_lines = { source = "osm", layer = "lines", where = "NOT tunnel" }
osm_buildings = { source = "osm_areas", where = "building" }
osm_sea = { source = "osm", where = "natural = 'coastline'", side = "sea" }
osm_land = { source = "osm_sea", side = "land" }
osm_trees = { source = "osm", where = "natural IN ('tree', 'tree_row')" }

[data.osm_water]
source = "osm_areas"
where = """natural IN ('water', 'bay') OR landuse IN ('reservoir', 'basin') OR
  waterway IN ('riverbank', 'dock') OR leisure = 'swimming_pool'"""

[data.osm_streams]
source = "osm_lines"
where = "waterway IN ('river', 'canal', 'stream', 'ditch', 'drain')"
width = "mapped"
width_from = "waterway"

[data.osm_roads]
source = "osm"
layer = "lines"
where = """highway IN ('motorway', 'trunk', 'primary', 'secondary', 'tertiary', 'unclassified',
  'residential', 'living_street', 'pedestrian', 'service', 'road', 'cycleway') OR
  highway LIKE '%link' OR railway IN ('rail', 'light_rail', 'narrow_gauge')"""
network = true
width = "mapped"
width_from = "highway"

[data.osm_tracks]
source = "osm_lines"
where = "highway IN ('track', 'path', 'footway', 'bridleway', 'steps')"
width = "mapped"
width_from = "highway"

# Where there is a coastline, it counts over the heights.
[[paint]]
layer = "grass"
areas = "osm_land"
height = { above = -0.2, below = 0.2, fade = 0.1 }

[[paint]]
layer = "grass"
areas.source = "osm_areas"
areas.where = """landuse IN ('meadow', 'grass', 'village_green', 'recreation_ground') OR
  natural IN ('grassland', 'wetland')"""
slope = { below = 42, fade = 10 }

[[paint]]
layer = "forest"
areas.source = "osm_areas"
areas.where = "landuse = 'forest' OR natural = 'wood'"
areas.fade = 12
areas.ragged = 0.6
slope = { below = 55, fade = 12 }

[[paint]]
layer = "forest"
opacity = 0.35
areas.source = "osm_areas"
areas.where = "natural IN ('scrub', 'heath') OR landuse IN ('orchard', 'cemetery')"

[[paint]]
layer = "field"
areas.source = "osm_areas"
areas.where = """landuse IN ('farmland', 'farm', 'vineyard', 'allotments', 'construction') OR
  natural IN ('beach', 'sand', 'dune', 'mud')"""

[[paint]]
layer = "rock"
areas.source = "osm_areas"
areas.where = "natural IN ('bare_rock', 'rock', 'scree', 'shingle') OR landuse = 'quarry'"

[[paint]]
layer = "snow"
areas = { source = "osm_areas", where = "natural = 'glacier'" }

# Towns, with their gardens showing through.
[[paint]]
layer = "built"
opacity = 0.6
areas.source = "osm_areas"
areas.where = "landuse IN ('residential', 'industrial', 'commercial', 'retail', 'farmyard', 'railway')"

[[paint]]
layer = "grass"
areas = { source = "osm_areas", where = "leisure IN ('park', 'garden', 'pitch', 'golf_course')" }

[[paint]]
layer = "water"
areas = ["osm_sea", "osm_water"]
lines = "osm_streams"

[[paint]]
layer = "track"
lines = "osm_tracks"

[[paint]]
layer = "rail"
lines.source = "osm_lines"
lines.where = """railway IN ('rail', 'preserved', 'light_rail', 'narrow_gauge', 'subway', 'tram',
  'funicular')"""
lines.width = "mapped"

[[paint]]
layer = "road"
areas.source = "osm_areas"
areas.where = """amenity = 'parking' OR aeroway IN ('apron', 'runway') OR place = 'square' OR
  highway IN ('pedestrian', 'footway', 'service', 'residential', 'platform') OR "area:highway\""""
lines = { source = "osm_roads", where = "highway" }

[[paint]]
layer = "built"
areas = "osm_buildings"

[[scatter]]
kind = { broadleaf = 3, conifer = 2 }
density = 110
layer = "forest"
height = { below = 1000, fade = 500 }
scale = [0.7, 1.25]
avoid = AVOIDED

[[scatter]]
kind = "conifer"
density = 120
layer = "forest"
height = { above = 1000, fade = 500 }
scale = [0.6, 1.25]
avoid = AVOIDED

[[scatter]]
kind = "bush"
density = 80
areas = { source = "osm_areas", where = "natural IN ('scrub', 'heath')" }
scale = [0.5, 1.3]
avoid = AVOIDED

[[scatter]]
kind = "boulder"
density = 4
layer = "rock"
slope = { below = 45 }
scale = [0.4, 2.5]
avoid = AVOIDED

[[scatter]]
kind = "tuft"
density = 60
layer = "grass"
patches = { size = 60, cover = 0.06 }
avoid = AVOIDED

# What is mapped one by one stands where it was mapped.
[[scatter]]
kind = "broadleaf"
points = { source = "osm_trees", where = "NOT leaf_type = 'needleleaved'" }
every = 8
height_from = "height"
scale = [0.5, 0.9]
avoid = "osm_roads"

[[scatter]]
kind = "conifer"
points = { source = "osm_trees", where = "leaf_type = 'needleleaved'" }
every = 8
height_from = "height"
scale = [0.5, 0.9]
avoid = "osm_roads"

[[scatter]]
kind = "bush"
points = { source = "osm", layer = "points", where = "natural = 'shrub'" }

[[scatter]]
kind = "boulder"
points = { source = "osm", layer = "points", where = "natural IN ('stone', 'rock')" }
)toml";

constexpr std::string_view built_in_avoided = R"([
  { source = "osm_roads", distance = 3 },
  { source = "osm_tracks", distance = 1 },
  { source = "osm_buildings", distance = 4 },
  { source = "osm_water", distance = 1 },
  "osm_streams",
])";

}  // namespace

const std::vector<std::string>& recipes::built_in_names() {
  static const std::vector<std::string> names{"shape", "osm"};
  return names;
}

std::string built_in_rules(std::string_view name) {
  std::string text(built_in_layers.substr(1));
  text.append(built_in_grass).append(name == "shape" ? built_in_woods : "");
  text.append(built_in_rock).append(built_in_sea);
  if (name == "shape") return text.append(built_in_shape);
  if (name != "osm") {
    fail(R"(there are no built-in rules "{}". Did you mean "{}"?)", name,
         nearest_name(name, recipes::built_in_names()));
  }
  text.append(built_in_osm);
  constexpr std::string_view mark = "AVOIDED";
  for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
    text.replace(at, mark.size(), built_in_avoided);
  }
  return text;
}

}  // namespace talus
