"""What reading meshes costs beside hashing their bytes, and verifying beside cooking."""

import os
import tempfile
from pathlib import Path

import numpy as np
from measure import DATA, TALUS, measure, report

SIDE = 1001


def write_hills(folder: Path) -> list[Path]:
    """Two million triangles in map coordinates, as binary PLY and as OBJ."""
    north, east = np.mgrid[0:SIDE, 0:SIDE].reshape(2, -1) * 4.0
    heights = 20 * np.sin(east / 90) * np.cos(north / 70)
    vertices = np.column_stack([east + 500000, north + 5200000, heights]).round(3)
    first = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    faces = (first + np.array([0, 1, SIDE + 1, 0, SIDE + 1, SIDE])).reshape(-1, 3)

    records = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    records["count"], records["corners"] = 3, faces
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property double x\nproperty double y\nproperty double z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    (folder / "hills.ply").write_bytes(header.encode() + vertices.tobytes() + records.tobytes())
    with (folder / "hills.obj").open("w") as obj:
        np.savetxt(obj, vertices, "v %.3f %.3f %.3f")
        np.savetxt(obj, faces + 1, "f %d %d %d")
    return [folder / "hills.ply", folder / "hills.obj"]


def compare_reading(mesh: Path) -> None:
    first, again = (measure(TALUS, "info", mesh, "--quiet") for _ in range(2))
    hashing = measure("md5sum", mesh)
    report(
        f"first reading of {mesh.name}, beside md5sum",
        f"{first.cpu / hashing.cpu:.1f} times",
        f"{first.cpu:.2f} s, {first.peak_mb:.0f} MB; {again.cpu:.2f} s once surveyed",
    )


def compare_verifying(source: Path, max_error: float, terrain: Path) -> None:
    one_thread = ("--threads", 1, "--quiet")
    cook = measure(TALUS, "cook", source, "-o", terrain, "--max-error", max_error, *one_thread)
    alone = measure(TALUS, "verify", terrain, *one_thread)
    whole = measure(TALUS, "verify", terrain, "--source", source, *one_thread)
    report(
        f"verify --source {source.name}, beside its cook",
        f"{whole.cpu / cook.cpu:.1f} times",
        f"{whole.cpu:.1f} s, {whole.peak_mb:.0f} MB; {alone.cpu:.2f} s without the source",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["TALUS_CACHE"] = str(folder / "cache")
        meshes = write_hills(folder)
        for mesh in meshes:
            compare_reading(mesh)
        compare_verifying(meshes[0], 0.05, folder / "hills.talus")
        compare_verifying(DATA / "dem/benchmark.tif", 20, folder / "benchmark.talus")


if __name__ == "__main__":
    main()
