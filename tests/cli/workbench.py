"""Small inputs in the current folder, and ways to look at what talus does there and to upset it."""

import csv
import io
import os
import resource
import signal
import subprocess
from pathlib import Path

from painted_world import SOUTH, WEST, square, write_features, write_ground
from rasters import translate

MIDDLE = (WEST + 100, SOUTH + 100)
UTM = ["--source-crs", "EPSG:32633"]
RENAMES = "rename,renameat,renameat2"


def dem(path="dem.tif", rise=0):
    """115 m high at MIDDLE, and then `rise` more."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_ground(path, lambda east, north: 100 + rise + east / 10 + north / 20)
    return str(path)


def with_header(source, header):
    """A copy as an ERS or ILWIS header with its data in another file."""
    translate(source, header, "-of ERS" if header.endswith(".ers") else "-of ILWIS")
    # Debian's GDAL lacks the table of names that ERS has for a CRS.
    Path(f"{header}.aux.xml").write_text("<PAMDataset><SRS>EPSG:32633</SRS></PAMDataset>")


def land(path="land.geojson", side=60):
    write_features(Path(path), [square(40, 40, side, use="wood")])
    return str(path)


def quad(path="quad.obj", height=5, library=""):
    """100 m square: grass in the north-west half, and road in the other."""
    corners = [(0, 0), (100, 0), (100, 100), (0, 100)]
    text = f"mtllib {library}\n" if library else ""
    text += "".join(f"v {WEST + x} {SOUTH + y} {height}\n" for x, y in corners)
    Path(path).write_text(text + "usemtl road\nf 1 2 3\nusemtl grass\nf 1 3 4\n")
    return str(path)


def ask(talus, terrain, point=MIDDLE, *options):
    table = "x,y\n{},{}\n".format(*point)
    answer = talus.run("query", terrain, "--crs", "EPSG:32633", *options, input=table)
    return next(csv.DictReader(io.StringIO(answer.stdout)))


def height(talus, terrain, point=MIDDLE):
    return float(ask(talus, terrain, point)["height"])


def files(path=".", hidden=True):
    """The bytes of each file under a folder, by its name there."""
    found = {str(file.relative_to(path)): file for file in Path(path).rglob("*") if file.is_file()}
    return {
        name: file.read_bytes() for name, file in found.items() if hidden or "/." not in f"/{name}"
    }


def edit_in_secret(path, change):
    """Changes a file's bytes in place, and keeps its size and its time."""
    before = os.stat(path)
    with open(path, "r+b") as file:
        changed = change(file.read())
        file.seek(0)
        file.write(changed)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert os.stat(path).st_size == before.st_size


def disk_of(size):
    """For `preexec_fn`: no file can grow past `size`."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return limit


def traced(talus, options, *arguments):
    """Runs talus under strace, whose log is the result's stderr."""
    command = ["strace", "-f", "-qq", *options, talus.path, *map(str, arguments), "--quiet"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def killed_at(talus, call, count, *arguments):
    """Kills talus as it is about to make that system call for the `count`th time. False if the run
    ended before that."""
    options = ["-o", os.devnull, "-e", f"trace={call}", "-e"]
    done = traced(talus, [*options, f"inject={call}:signal=KILL:when={count}"], *arguments)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode != 0
