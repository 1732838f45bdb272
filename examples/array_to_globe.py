"""From a NumPy array to Cesium terrain, with a plot of what came out.

Run it in an empty folder, then look at the terrain with `talus serve volcano.talus`.
"""

import matplotlib.pyplot as plt
import numpy as np
import talus

x, y = np.meshgrid(np.linspace(-1, 1, 600), np.linspace(1, -1, 600))
radius, bearing = np.hypot(x, y), np.arctan2(y, x)
gullies = 1 + 0.15 * radius * np.abs(np.sin(9 * bearing + 6 * radius))
heights = 2400 * np.exp(-3.5 * radius) * gullies - 900 * np.exp(-((radius / 0.07) ** 2))
volcano = talus.Raster(heights, bounds=(14.9, 37.65, 15.1, 37.85), crs="EPSG:4326")

talus.cook(volcano, "volcano.talus", max_error=2)
print("largest error:", talus.verify("volcano.talus", volcano)["max_error_m"], "m")

terrain = talus.Terrain("volcano.talus")
figure, (plan, profile) = plt.subplots(1, 2, figsize=(12, 5), layout="constrained")
index = terrain.index
for entry in index[index["level"] == index["level"].max()]:
    tile = terrain.tile(entry["level"], entry["x"], entry["y"])
    assert isinstance(tile, talus.MeshTile)
    lon, lat, height = tile.positions.T
    plan.tripcolor(
        lon,
        lat,
        tile.triangles,
        height,
        vmin=0,
        vmax=2000,
        cmap="terrain",
        edgecolors="k",
        linewidth=0.05,
    )
plan.set(title="The finest tiles", xlim=(14.9, 15.1), ylim=(37.65, 37.85))

lon = np.linspace(14.9, 15.1, 2000)
profile.plot(lon, terrain.heights(np.column_stack([lon, np.full_like(lon, 37.75)])))
profile.set(title="West to east through the crater", xlabel="longitude", ylabel="metres")
figure.savefig("volcano.png")
