"""Cook, bake and the globe make the same ground of any stack, within their bounds."""

from dataclasses import dataclass

import numpy as np
import pytest
from stacks import UTM, dem, dem_in_degrees, heights, mesh

pytestmark = pytest.mark.usefixtures("_in_own_folder")

SIDE = 400
BOUND = 0.1
# What the straight lines between pixels and samples add on this gentle ground.
BETWEEN_SAMPLES = 0.08


@dataclass
class Layer:
    path: str
    settings: list
    corner: np.ndarray
    side: float
    pixel: float
    rise: float
    is_mesh: bool

    def depth_of(self, places):
        """How far inside its outline each place is."""
        return self.side / 2 - np.abs(places - self.corner - self.side / 2).max(axis=1)


def land(east, north):
    return 300 + east / 20 + 4 * np.sin(east / 150) * np.cos(north / 110)


def random_layer(random, number, is_base):
    kind = random.choice(["raster", "mesh", "degrees"] if is_base else ["raster", "mesh"])
    pixel = random.choice([7.0, 10.0] if is_base else [1.0, 2.5, 4.0, 10.0])
    count = int((SIDE if is_base else random.uniform(60, 160)) / pixel) + 1
    side = count * pixel
    corner = np.zeros(2) if is_base else random.uniform(10, SIDE - side - 10, 2).round(2)
    rise, scale, offset = random.uniform(-3, 3), random.choice([1, 0.3048]), random.choice([0, 20])
    settings = [f"z-scale={scale}", f"z-offset={offset}"]

    def stored(east, north):
        return (land(east, north) + rise - offset) / scale

    if kind == "mesh":
        path = mesh(f"{number}.obj", stored, corner, side, count)
    elif kind == "raster":
        path = dem(f"{number}.tif", stored, corner, count, pixel, random.choice([UTM, None]))
    else:
        path, pixel = dem_in_degrees(f"{number}.tif", stored, 120, 0.0001), 11.2
    if kind != "degrees":
        settings.append(f"crs={UTM}")
    return Layer(path, settings, corner, side, pixel, rise, kind == "mesh")


@pytest.mark.parametrize("seed", range(12))
def test_every_job_makes_the_same_ground(talus, seed):
    random = np.random.default_rng(seed)
    count = random.integers(2, 5)
    layers = [random_layer(random, number, number == count - 1) for number in range(count)]
    paths = [layer.path for layer in layers]
    stack = [*paths, "--priority", "order"]
    stack += [w for layer in layers for s in layer.settings for w in ("--for", layer.path, s)]

    places = random.uniform(15, SIDE - 15, (3000, 2))
    expected = np.full(len(places), np.nan)
    is_plain = np.ones(len(places), bool)
    # A join is drawn with other vertices in each job, and so is the wall where two meshes meet.
    joins = 2.5 * max(layer.pixel for layer in layers)
    near_rim = np.zeros(len(places), bool)
    for layer in reversed(layers):
        depth = layer.depth_of(places)
        expected[depth > 0] = land(*places[depth > 0].T) + layer.rise
        is_plain = (depth > layer.pixel + 2) | (is_plain & (depth < -joins))
        near_rim |= np.abs(depth) < layer.pixel + 2
    assert is_plain.sum() > 500

    found = {}
    for name, job in {
        "local": ["cook", "--frame", "local", "--crs", UTM, "--max-error", BOUND],
        "globe": ["cook", "--frame", "globe", "--geoid", "none", "--max-error", BOUND],
        "bake": ["bake", "--crs", UTM, "--spacing", 1],
    }.items():
        talus.run(*job, *stack, "-o", f"{name}.talus")
        talus.run("verify", f"{name}.talus", "--source", *paths[::-1])
        found[name] = heights(talus, f"{name}.talus", places)
        assert np.isfinite(found[name]).all(), name
        assert np.abs(found[name] - expected)[is_plain].max() <= BOUND + BETWEEN_SAMPLES, name
    for name in ("local", "globe"):
        apart = np.abs(found[name] - found["bake"])
        assert apart[is_plain].max() <= BOUND + BETWEEN_SAMPLES, name
        # In a join, to within a small share of the 6 m that the sources may differ by.
        assert apart[~near_rim].max() <= 1, name
