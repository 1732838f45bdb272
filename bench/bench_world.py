"""A world of 200 km² at 2 m, from one recipe to Unreal's files, beside GDAL's tools.

The same world is then built with roads, water and buildings. An argument gives another area in km².
"""

import json
import math
import random
import sys
import tempfile
from pathlib import Path

from measure import TALUS, measure, report, size_of
from osgeo import ogr, osr

SPACING = 2
WEST, SOUTH = 503000, 5183000
AREA_CLASSES = {"forest": 0.3, "field": 0.45, "built": 0.2, "water": 0.05}
ROAD_WIDTH = 7
CAP = ("--memory", "400M")

RULES = """
[[layer]]
name = "grass"
[[layer]]
name = "rock"
[[layer]]
name = "snow"
[[layer]]
name = "road"

[[paint]]
layer = "rock"
slope = { above = 35, fade = 10 }

[[paint]]
layer = "snow"
height = { above = 1500, fade = 200 }
"""

SCATTER = """
[[kind]]
name = "tree"

[[scatter]]
kind = "tree"
density = 580
layer = "forest"
slope = { below = 45 }
avoid = { source = "map.gpkg", layer = "roads", distance = 6 }
"""

TABLES = """
[roads]
source = "map.gpkg"
layer = "roads"
width = 7

[water]
source = "map.gpkg"
layer = "water"

[buildings]
source = "map.gpkg"
layer = "houses"
"""


def write_map(path: Path, side: float, road_km: float = 5) -> None:
    """For each km², 60 areas of 40 corners, and so many km of road with 10 houses along each. GDAL
    gets the roads as areas too."""
    dice = random.Random(1)
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(32633)
    file = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    names = [*AREA_CLASSES, "roads", "road", "houses"]
    layers = {name: file.CreateLayer(name, crs) for name in names}

    def add(layer: str, geometry: ogr.Geometry) -> None:
        feature = ogr.Feature(layers[layer].GetLayerDefn())
        feature.SetGeometry(geometry)
        layers[layer].CreateFeature(feature)

    file.StartTransaction()
    for _ in range(round(60 * side**2 / 1e6)):
        x, y = WEST + dice.uniform(0, side), SOUTH + dice.uniform(0, side)
        radius = dice.uniform(20, 110)
        ring = []
        for corner in range(40):
            angle, reach = corner * math.tau / 40, radius * dice.uniform(0.9, 1.1)
            ring.append(f"{x + reach * math.cos(angle)} {y + reach * math.sin(angle)}")
        (name,) = dice.choices(list(AREA_CLASSES), list(AREA_CLASSES.values()))
        add(name, ogr.CreateGeometryFromWkt(f"POLYGON(({','.join([*ring, ring[0]])}))"))
    for _ in range(round(road_km * side**2 / 1e6)):
        x, y = WEST + dice.uniform(0, side), SOUTH + dice.uniform(0, side)
        heading = dice.uniform(0, math.tau)
        line = ogr.Geometry(ogr.wkbLineString)
        for vertex in range(41):
            line.AddPoint_2D(x, y)
            if vertex % 4 == 1:
                house = ogr.Geometry(ogr.wkbPoint)
                house.AddPoint_2D(x + 16 * math.sin(heading), y - 16 * math.cos(heading))
                add("houses", house.Buffer(7, 1))
            heading += dice.gauss(0, 0.15)
            x, y = x + 25 * math.cos(heading), y + 25 * math.sin(heading)
        add("roads", line)
        add("road", line.Buffer(ROAD_WIDTH / 2, 4))
    file.CommitTransaction()


def write_recipe(folder: Path, side: int, more: str = "") -> Path:
    """Makes a recipe in a new folder beside the data."""
    folder.mkdir()
    text = f"""
ground.sources = "../ground.tif"
area.bounds = [{WEST}, {SOUTH}, {WEST + side}, {SOUTH + side}]
bake.spacing = {SPACING}
data."map.gpkg" = "../map.gpkg"
export = {{ to = "unreal", output = "unreal" }}
{RULES}"""
    for name in AREA_CLASSES:
        text += f'[[layer]]\nname = "{name}"\n[[paint]]\nlayer = "{name}"\n'
        text += f'areas = {{ source = "map.gpkg", layer = "{name}" }}\n'
    text += '[[paint]]\nlayer = "road"\n'
    text += f'lines = {{ source = "map.gpkg", layer = "roads", width = {ROAD_WIDTH} }}\n'
    (folder / "world.toml").write_text(text + more)
    return folder / "world.toml"


def run_gdal(folder: Path, side: int) -> dict[str, float]:
    """The CPU time of each tool, and of gdal_translate at its "fastest" and "default" compression.

    These masks are neither antialiased nor made to sum to 255.
    """
    out = folder / "gdal"
    out.mkdir()
    cpu: dict[str, float] = {}

    def run(tool: str, *arguments: object) -> None:
        cpu[tool] = cpu.get(tool, 0) + measure(tool, *arguments, "-q").cpu

    def to_png(source: str, name: str, *options: object) -> None:
        for level, folder_name in ((1, "fastest"), (6, "default")):
            (out / folder_name).mkdir(exist_ok=True)
            files = (out / source, out / folder_name / f"{name}.png")
            settings = ("-q", "-a_nodata", "none", "-co", f"ZLEVEL={level}")
            taken = measure("gdal_translate", *settings, *options, *files).cpu
            cpu[folder_name] = cpu.get(folder_name, 0) + taken

    half = SPACING / 2
    edges = (WEST - half, SOUTH - half, WEST + side + half, SOUTH + side + half)
    grid = ("-te", *edges, "-tr", SPACING, SPACING)
    run("gdalwarp", *grid, "-r", "bilinear", folder / "ground.tif", out / "height.tif")
    run("gdaldem", "slope", "-compute_edges", out / "height.tif", out / "slope.tif")
    to_png("height.tif", "height", "-ot", "UInt16", "-scale", 300, 2100, 0, 65535)
    to_png("height.tif", "snow", "-ot", "Byte", "-scale", 1400, 1600, 0, 255)
    to_png("slope.tif", "rock", "-ot", "Byte", "-scale", 30, 40, 0, 255)
    to_png("slope.tif", "grass", "-ot", "Byte", "-scale", 30, 40, 255, 0)
    for name in [*AREA_CLASSES, "road"]:
        burn = ("-l", name, "-burn", 255, "-ot", "Byte")
        run("gdal_rasterize", *grid, *burn, folder / "map.gpkg", out / f"{name}.tif")
        to_png(f"{name}.tif", name)
    return cpu


def main() -> None:
    area = float(sys.argv[1]) if len(sys.argv) > 1 else 200
    side = SPACING * math.ceil(math.sqrt(area) * 1000 / SPACING)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure(TALUS, "sample", folder / "ground.tif", "--size", 2048, "--quiet")
        write_map(folder / "map.gpkg", side)

        def build(recipe: Path) -> tuple[float, float, int]:
            usage = measure(TALUS, "build", recipe, "--json", "--quiet")
            return usage.cpu, usage.peak_mb, json.loads(usage.output).get("paint_instances", 0)

        ours, _, _ = build(write_recipe(folder / "bare", side))
        tools = run_gdal(folder, side)
        recipe = write_recipe(folder / "planted", side, SCATTER)
        whole, peak, instances = build(recipe)
        again, _, _ = build(recipe)
        built, built_peak, _ = build(write_recipe(folder / "built", side, SCATTER + TABLES))
        capped = measure(
            TALUS, "build", write_recipe(folder / "capped", side, SCATTER + TABLES), *CAP, "--quiet"
        )
        roads = []
        for road_km in 1, 10:
            (folder / "map.gpkg").unlink()
            write_map(folder / "map.gpkg", side, road_km)
            roads.append(build(write_recipe(folder / f"roads{road_km}", side, TABLES))[0])

        written = size_of(folder / "bare", "*.png") / 1e6
        report(f"{area:g} km², heights and 8 layers: talus", f"{ours:.2f} s", f"{written:.0f} MB")
        translating = {level: tools.pop(level) for level in ("default", "fastest")}
        for tool, cpu in tools.items():
            report(tool, f"{cpu:.2f} s")
        for level, cpu in translating.items():
            written = size_of(folder / "gdal" / level, "*.png") / 1e6
            share = ours / (cpu + sum(tools.values()))
            report(f"gdal_translate, {level} compression", f"{cpu:.2f} s", f"{written:.0f} MB")
            report("  talus's share of the four tools' time", f"{share:.2f}", "target: 0.33")
        report(f"with {instances:,} instances", f"{whole:.2f} s", f"peak {peak:.0f} MB of 2000")
        report("the same recipe again", f"{again:.2f} s")
        report("with roads, water and buildings", f"{built:.2f} s", f"peak {built_peak:.0f} MB")
        report("  beside the recipe without them", f"{built / whole:.2f}", "target: 2")
        report(f"  with {' '.join(CAP)}", f"{capped.cpu:.2f} s", f"peak {capped.peak_mb:.0f} MB")
        report("  1 and 10 km of road a km²", *(f"{cpu:.2f} s" for cpu in roads))
        report("  ten times the roads", f"{roads[1] / roads[0]:.2f}", "target: 13")


if __name__ == "__main__":
    main()
