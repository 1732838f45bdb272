"""Polygon tiles: many parcels beside ogr2ogr's vector tiles, and one huge ring beside a smaller."""

import argparse
import json
import struct
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from measure import TALUS, Usage, measure, report, size_of
from osgeo import ogr, osr

USES = ["residential", "farmland", "forest", "meadow", "industrial", "garden"]


def write_rings(path: Path, rings: Iterable[bytes]) -> Path:
    """A GeoPackage in degrees with a polygon for each closed ring of packed doubles."""
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(4326)
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = dataset.CreateLayer("parcels", crs, ogr.wkbPolygon, ["SPATIAL_INDEX=NO"])
    for name, kind in (("parcel", ogr.OFTInteger), ("use", ogr.OFTString), ("value", ogr.OFTReal)):
        layer.CreateField(ogr.FieldDefn(name, kind))
    feature = ogr.Feature(layer.GetLayerDefn())
    layer.StartTransaction()
    for number, ring in enumerate(rings):
        header = struct.pack("<BIII", 1, ogr.wkbPolygon, 1, len(ring) // 16)
        feature.SetFID(-1)
        feature.SetGeometryDirectly(ogr.CreateGeometryFromWkb(header + ring))
        feature.SetFieldInteger64(0, number)
        feature.SetFieldString(1, USES[number * 7919 % 61 % len(USES)])
        feature.SetField(2, number * 7919 % 10007 / 4)
        layer.CreateFeature(feature)
    layer.CommitTransaction()
    return path


def parcels(count: int) -> Iterator[bytes]:
    """Six-cornered parcels about 25 m wide that share their edges."""
    side = int(np.ceil(np.sqrt(count)))
    lattice = np.stack(np.meshgrid(np.arange(2 * side + 1) / 2, np.arange(side + 1)), axis=-1)
    jitter = np.random.default_rng(1).uniform(-0.2, 0.2, lattice.shape)
    corners = (lattice + jitter) * (0.00032, 0.00022) + (7.1, 46.1)
    rows, columns = np.array([0, 0, 0, 1, 1, 1, 0]), np.array([0, 1, 2, 2, 1, 0, 0])
    for number in range(count):
        yield corners[rows + number // side, columns + 2 * (number % side)].tobytes()


def coast(vertices: int, degrees: float) -> bytes:
    """An island of about this radius, with bays at every scale down to a few vertices."""
    random = np.random.default_rng(2)
    waves = np.arange(1, vertices // 8)
    spectrum = np.r_[0, np.exp(2j * np.pi * random.random(len(waves))) / waves**1.4]
    radius = degrees * np.exp(0.1 * vertices * np.fft.irfft(spectrum, vertices))
    angle = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    ring = np.c_[radius * np.cos(angle) + 19, radius * np.sin(angle) + 19]
    return bytes(np.r_[ring, ring[:1]].tobytes())


def tile(source: Path, *options: object) -> Usage:
    """Tiles into a folder beside the source."""
    return measure(
        TALUS, "polygons", source, "-o", source.with_suffix(""), "--json", "--quiet", *options
    )


def compare_parcels(folder: Path, count: int, with_peer: bool) -> None:
    """Web Mercator's tiles are as wide as those of the same level."""
    source = write_rings(folder / "parcels.gpkg", parcels(count))
    ours = tile(source)
    summary = json.loads(ours.output)
    first, last = summary["coarsest_level"], summary["deepest_level"]
    size = summary["size_bytes"] / 1e6
    detail = f"{ours.peak_mb:.0f} MB peak, {summary['tiles']} tiles, {size:.0f} MB"
    report(
        f"talus polygons, {count:,} parcels, levels {first}-{last}", f"{ours.cpu:.2f} s CPU", detail
    )
    if not with_peer:
        return
    settings = [
        f"MINZOOM={first}",
        f"MAXZOOM={last}",
        "COMPRESS=NO",
        "MAX_SIZE=1000000000",
        "MAX_FEATURES=100000000",
    ]
    flags: list[str] = [word for setting in settings for word in ("-dsco", setting)]
    peer = measure(
        "ogr2ogr", "--config", "GDAL_NUM_THREADS", 1, "-f", "MVT", folder / "mvt", source, *flags
    )
    detail = f"{peer.peak_mb:.0f} MB peak, {size_of(folder / 'mvt') / 1e6:.0f} MB"
    report(f"ogr2ogr -f MVT, zooms {first}-{last}", f"{peer.cpu:.2f} s CPU", detail)
    report("  talus / ogr2ogr", f"{ours.cpu / peer.cpu:.3f}", "target: at most 0.5, under 1000 MB")


def compare_rings(folder: Path) -> None:
    """As users tile it, and then in one tile, where the triangulator meets it whole."""
    sizes = (100, 100_000, 1_000_000)
    ways: list[tuple[str, float, list[str]]] = [
        ("tiled", 0.2, []),
        ("whole", 8, ["--layout", "draft", "--max-level", "4"]),
    ]
    for name, degrees, options in ways:
        sources = [write_rings(folder / f"{name}{n}.gpkg", [coast(n, degrees)]) for n in sizes]
        start, small, large = (
            min((tile(source, *options) for _ in range(3)), key=lambda run: run.cpu)
            for source in sources
        )
        report(f"one ring, {name}: 100,000 vertices", f"{small.cpu:.2f} s CPU")
        report(
            f"one ring, {name}: 1,000,000 vertices",
            f"{large.cpu:.2f} s CPU",
            f"{large.peak_mb:.0f} MB peak",
        )
        net = (large.cpu - start.cpu) / (small.cpu - start.cpu)
        report(
            "  ratio",
            f"{large.cpu / small.cpu:.1f}",
            f"{net:.1f} less start-up; target: at most 15",
        )


def main() -> None:
    """Runs both comparisons."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parcels", type=int, default=500_000)
    parser.add_argument("--no-peer", action="store_true", help="leave out ogr2ogr, which is slow")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_parcels(Path(folder), arguments.parcels, not arguments.no_peer)
        compare_rings(Path(folder))


if __name__ == "__main__":
    main()
