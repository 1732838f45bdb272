"""Terrains to ask about."""

import json
import os
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from talus import _core
from talus._arrays import crs_text, height_grid, north_up, numbers

Floats = NDArray[np.float64]

_INDEX = np.dtype(
    [(name, "i4") for name in ("level", "x", "y")]
    + [(name, "f4") for name in ("error", "edge", "lowest", "highest")]
    + [("count", "u4"), ("stored_size", "u4")]
)


@dataclass(frozen=True)
class Ground:
    """Arrays with an item for each point: NaN, or a material of -1, where there is none."""

    height: Floats
    smooth_normal: Floats
    sharp_normal: Floats
    material: NDArray[np.int32]


@dataclass(frozen=True)
class MeshTile:
    """Positions are as queries name them, and normals are x east, y north, z up."""

    positions: Floats
    triangles: NDArray[np.uint32]
    normals: Floats
    materials: NDArray[np.uint16]


@dataclass(frozen=True)
class HeightTile:
    """257 x 257 heights, southern row first. `heights[j, i]` is sample first + (i, j) * stride."""

    heights: NDArray[np.float32]
    first: tuple[int, int]
    stride: int


def _vectors(values: ArrayLike, length: int, name: str) -> Floats:
    array = numbers(values, name)
    if array.shape[-1:] != (length,):
        raise ValueError(f"{name} must have the shape (..., {length}), not {array.shape}")
    return np.require(array, np.float64, ["C", "A"])


class Terrain:
    """A terrain, by path or URL. Queries release the GIL, and are safe from several threads.

    Points are x and y in metres, or longitude and latitude on the globe, in an array of the shape
    (..., 2). Rays are in metres with z up, or in ECEF on the globe. No ground is NaN.
    With `crs`, points and places, but not directions, are in that CRS, east or longitude first.
    """

    def __init__(
        self, path: str | os.PathLike[str], surface: Literal["height", "mesh"] | None = None
    ) -> None:
        if surface not in (None, "height", "mesh"):
            raise ValueError('surface must be "height" or "mesh"')
        self._terrain = _core.Terrain.open(os.fsencode(path), surface and surface == "mesh")

    @classmethod
    def _of(cls, native: _core.Terrain) -> "Terrain":
        terrain = cls.__new__(cls)
        terrain._terrain = native
        return terrain

    @classmethod
    def from_heights(cls, heights: ArrayLike, spacing: float = 1) -> "Terrain":
        """A heightfield whose northern row comes first, with its south-west sample at (0, 0)."""
        grid = height_grid(north_up(heights))[::-1]
        rows, columns = grid.shape
        return cls._of(_core.Terrain.from_heights(grid.ravel(), columns, rows, spacing, spacing))

    def placed(
        self,
        offset: tuple[float, float, float] = (0, 0, 0),
        scale: tuple[float, float, float] = (1, 1, 1),
    ) -> "Terrain":
        """The same ground at offset + scale * its own coordinates."""
        return self._of(self._terrain.placed(offset, scale))

    @property
    def table(self) -> dict[str, Any]:
        """The terrain table: frame, CRS, extent, materials and layers."""
        table: dict[str, Any] = json.loads(self._terrain.table())
        return table

    @property
    def bounds(self) -> Floats:
        """The lowest and the highest corner, as two rows of x, y and height."""
        return np.frombuffer(self._terrain.bounds()).reshape(2, 3)

    @property
    def materials(self) -> list[str]:
        return self._terrain.materials()

    @property
    def index(self) -> NDArray[Any]:
        """A record for each tile: level, x, y, error, edge, lowest, highest, count, stored_size."""
        return np.frombuffer(self._terrain.index(), _INDEX)

    def _places(self, values: ArrayLike, length: int, name: str, crs: object) -> Floats:
        places = _vectors(values, length, name)
        if crs is None:
            return places
        plan = places[..., :2].copy()
        self._terrain.convert(plan.reshape(-1), crs_text(crs))
        if length == 2:
            return plan
        places = np.concatenate([plan, places[..., 2:]], axis=-1)
        self._terrain.to_ray_space(places.reshape(-1))
        return places

    def heights(self, points: ArrayLike, *, bilinear: bool = False, crs: object = None) -> Floats:
        """Heights on the finest triangles, or blended across a heightfield's quads."""
        places = self._places(points, 2, "points", crs)
        heights = np.empty(places.shape[:-1])
        self._terrain.heights(places.ravel(), heights.reshape(-1), bilinear)
        return heights

    def ground(self, points: ArrayLike, *, crs: object = None) -> Ground:
        """Heights with both normals, and materials as places in `materials`."""
        places = self._places(points, 2, "points", crs)
        rows = np.empty((*places.shape[:-1], 8))
        self._terrain.grounds(places.ravel(), rows.reshape(-1))
        return Ground(rows[..., 0], rows[..., 1:4], rows[..., 4:7], rows[..., 7].astype(np.int32))

    def ray_cast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        reach: float = np.inf,
        *,
        crs: object = None,
    ) -> Floats:
        """The metres along each ray to the ground."""
        start, along = np.broadcast_arrays(
            self._places(origins, 3, "origins", crs), _vectors(directions, 3, "directions")
        )
        distances = np.empty(start.shape[:-1])
        rays = np.concatenate([start, along, np.full((*distances.shape, 1), float(reach))], axis=-1)
        self._terrain.ray_casts(rays.ravel(), distances.reshape(-1))
        return distances

    def line_of_sight(
        self, start: ArrayLike, end: ArrayLike, *, crs: object = None
    ) -> NDArray[np.bool_]:
        """Whether no ground lies between each pair of places."""
        ends = np.concatenate(
            np.broadcast_arrays(
                self._places(start, 3, "start", crs), self._places(end, 3, "end", crs)
            ),
            axis=-1,
        )
        clear = np.empty(ends.shape[:-1])
        self._terrain.lines_of_sight(ends.ravel(), clear.reshape(-1))
        return clear.astype(np.bool_)

    def tile(self, level: int, x: int, y: int) -> MeshTile | HeightTile:
        """One of the tiles that `index` lists, as arrays."""
        index = self.index
        if not np.any((index["level"] == level) & (index["x"] == x) & (index["y"] == y)):
            raise KeyError(f"there is no tile {level}/{x}/{y}")
        if not self._terrain.is_mesh():
            heights, column, row, stride = self._terrain.height_tile((level, x, y))
            return HeightTile(
                np.frombuffer(heights, np.float32).reshape(257, 257), (column, row), stride
            )
        positions, triangles, normals, materials = self._terrain.mesh_tile((level, x, y))
        return MeshTile(
            np.frombuffer(positions).reshape(-1, 3),
            np.frombuffer(triangles, np.uint32).reshape(-1, 3),
            np.frombuffer(normals).reshape(-1, 3),
            np.frombuffer(materials, np.uint16),
        )
