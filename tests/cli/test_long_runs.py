"""Resume, update, shards and merge: each must give the very tiles of one fresh run."""

import functools
import glob
import http.server
import random
import re
import shutil
import signal
import subprocess
import threading
import time

import numpy as np
import pytest
from rasters import centres, checksums, translate, write
from workbench import disk_of

RASTER_JOBS = {
    "cook": ["cook", "--max-error", 2],
    "local": ["cook", "--max-error", 2, "--frame", "local"],
    "bake": ["bake"],
}
MESH_JOBS = {
    "mesh globe": ["cook", "--max-error", 0.2, "--frame", "globe", "--source-crs", "EPSG:32633"],
    "mesh local": ["cook", "--max-error", 0.2],
    "mesh bake": ["bake", "--spacing", 0.5],
}
JOBS = RASTER_JOBS | MESH_JOBS
every_job = pytest.mark.parametrize("job", JOBS, indirect=True)
raster_jobs = pytest.mark.parametrize("job", RASTER_JOBS, indirect=True)


def is_in_a_workspace(folder, name):
    # Unlike Path.glob, this passes over a folder that the running job removes meanwhile.
    return bool(glob.glob(f"*/*/{name}", root_dir=folder, include_hidden=True))


def hills(path, column, row, lift=0):
    """One sheet of a map, 700 pixels square."""
    grid = (500000 + 7000 * column, 10, 0, 5200000 - 7000 * row, 0, -10)
    east, north = centres(grid, (700, 700))
    return write(path, 900 + lift + 200 * np.sin(east / 700) * np.cos(north / 500), grid)


def embankment(path, column, lift=0):
    """One stretch of a long survey, 200 by 8 squares of 2 m."""
    places = [(500000 + 2 * (x + 200 * column), 5200000 + 2 * y) for y, x in np.ndindex(9, 201)]
    corners = [201 * y + x + 1 for y, x in np.ndindex(8, 200)]
    lines = [f"v {x} {y} {lift + 3 * np.sin(x / 9) * np.cos(y / 5):.3f}" for x, y in places]
    path.write_text("\n".join(lines + [f"f {i} {i + 1} {i + 202} {i + 201}" for i in corners]))


class Job:
    def __init__(self, talus, name, sheets):
        self.talus, self.name, self.sheets = talus, name, sheets
        self.fresh = checksums(self.run(sheets.parent / f"{name}.talus"))

    def command(self, output, *options, sheets=None):
        return [
            *JOBS[self.name],
            sheets or self.sheets,
            "-o",
            output,
            "--fill-distance",
            32,
            *options,
        ]

    def run(self, output, *options, sheets=None):
        self.summary = self.talus.json(*self.command(output, *options, sheets=sheets))
        return output

    def start(self, output):
        command = [self.talus.path, *map(str, self.command(output, "--quiet"))]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


@pytest.fixture(scope="module")
def jobs(talus, tmp_path_factory):
    sheets, survey = (
        tmp_path_factory.mktemp("map") / "sheets",
        tmp_path_factory.mktemp("line") / "survey",
    )
    survey.mkdir()
    for column in range(6):
        embankment(survey / f"{column}.obj", column)
    for column in range(3):
        for row in range(2):
            hills(sheets / f"{column}_{row}.tif", column, row)
    return functools.cache(lambda name: Job(talus, name, survey if name in MESH_JOBS else sheets))


@pytest.fixture
def job(request, jobs):
    return jobs(request.param)


@every_job
def test_threads_do_not_change_the_tiles(job, tmp_path):
    for threads in (1, 8):
        assert checksums(job.run(tmp_path / f"{threads}.talus", "--threads", threads)) == job.fresh


@every_job
def test_kills_at_random_moments_lose_nothing(job, talus, tmp_path):
    """102 kills on rasters and 30 on meshes, over an earlier output and over none."""
    output = tmp_path / "out.talus"
    start = time.monotonic()
    earlier = checksums(job.run(output, "--z-offset", 1))
    longest = time.monotonic() - start
    shutil.copy(output, tmp_path / "earlier.talus")
    chance = random.Random(1)
    kills = 0
    while kills < (10 if job.name in MESH_JOBS else 34):
        process = job.start(output)
        time.sleep(chance.uniform(0, min(0.6 * longest, 0.8)))
        process.kill()
        process.communicate()
        kills += process.returncode == -signal.SIGKILL
        assert process.returncode in (0, -signal.SIGKILL)
        found = checksums(output) if output.exists() else earlier
        assert found in (earlier, job.fresh)
        if found == job.fresh:
            output.unlink()
            if chance.random() < 0.5:
                shutil.copy(tmp_path / "earlier.talus", output)
    assert checksums(job.run(output)) == job.fresh
    talus.run("verify", output)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["earlier.talus", "out.talus"]


@every_job
def test_a_full_disk_is_a_clear_error_and_the_run_goes_on(job, talus, tmp_path):
    limit = (job.sheets.parent / f"{job.name}.talus").stat().st_size * 3 // 4
    output = tmp_path / "out.talus"
    message = talus.error(*job.command(output), preexec_fn=disk_of(limit))
    assert "out.talus" in message and "run the same command again" in message
    assert "unfinished" in talus.run("verify", output, status=1).stderr
    assert checksums(job.run(output)) == job.fresh
    assert job.summary["cells_kept"] > 0


@raster_jobs
def test_ctrl_c_stops_cleanly_and_a_second_run_is_turned_away(job, talus, tmp_path):
    output = tmp_path / "out.talus"
    process = job.start(output)
    while not is_in_a_workspace(tmp_path, "draft.db"):
        assert process.poll() is None
    process.send_signal(signal.SIGSTOP)
    assert "another talus is writing it" in talus.error(*job.command(output))
    process.send_signal(signal.SIGINT)
    process.send_signal(signal.SIGCONT)
    assert "run the same command again" in process.communicate()[1]
    assert process.returncode == 130
    assert checksums(job.run(output)) == job.fresh


@pytest.mark.parametrize("job", ["cook"], indirect=True)
def test_a_second_run_from_inside_the_folder_is_turned_away(job, talus, tmp_path):
    output = tmp_path / "out"
    output.mkdir()
    process = job.start(output)
    while not is_in_a_workspace(tmp_path, "draft.db"):
        assert process.poll() is None
    process.send_signal(signal.SIGSTOP)
    try:
        assert "another talus is writing it" in talus.error(*job.command("."), cwd=output)
        assert not (output / ".talus/draft").exists()
    finally:
        process.send_signal(signal.SIGCONT)
    process.communicate()
    talus.run("verify", output)


@raster_jobs
def test_an_update_redoes_only_what_it_touches(job, tmp_path):
    sheets = shutil.copytree(job.sheets, tmp_path / "sheets")
    output = shutil.copy(job.sheets.parent / f"{job.name}.talus", tmp_path / "out.talus")
    job.run(output, sheets=sheets)
    assert job.summary["cells_made"] == 0

    patch = sheets / "0-survey.tif"
    changes = [
        lambda: hills(sheets / "0_0.tif", 0, 0, lift=3),
        lambda: write(patch, np.full((90, 90), 905), (518000, 10, 0, 5188000, 0, -10)),
        patch.unlink,
    ]
    for number, change in enumerate(changes):
        change()
        updated = checksums(job.run(output, sheets=sheets))
        assert job.summary["cells_made"] > 0 and job.summary["cells_kept"] > 0
        assert updated == checksums(job.run(tmp_path / f"fresh{number}.talus", sheets=sheets))


@pytest.mark.parametrize("job", MESH_JOBS, indirect=True)
def test_an_update_of_meshes_equals_a_fresh_run(job, tmp_path):
    survey = shutil.copytree(job.sheets, tmp_path / "survey")
    output = shutil.copy(job.sheets.parent / f"{job.name}.talus", tmp_path / "out.talus")
    embankment(survey / "1.obj", 1, lift=0.5)
    updated = checksums(job.run(output, sheets=survey))
    assert job.summary["cells_made"] > 0 and job.summary["cells_kept"] > 0
    assert job.fresh != updated == checksums(job.run(tmp_path / "fresh.talus", sheets=survey))


@pytest.mark.parametrize("job", ["cook"], indirect=True)
def test_a_folder_is_the_old_one_or_the_new_one_after_any_kill(job, tmp_path):
    def tiles(folder):
        files = [*folder.glob("*/*/*.terrain"), folder / "layer.json"]
        return {file.relative_to(folder): file.read_bytes() for file in files}

    fresh, output = tiles(job.run(tmp_path / "fresh")), tmp_path / "out"
    start = time.monotonic()
    earlier = tiles(job.run(output, "--z-offset", 1))
    longest = time.monotonic() - start
    chance = random.Random(1)
    for _ in range(8):
        process = job.start(output)
        time.sleep(chance.uniform(0, 0.4 * longest))
        process.kill()
        process.communicate()
        assert tiles(output) in (earlier, fresh)
    assert tiles(job.run(output)) == fresh != earlier


@every_job
def test_shards_merge_in_any_order_and_only_when_they_match(job, talus, tmp_path):
    shards = [job.run(tmp_path / f"{i}.talus", "--shard", f"{i}/3") for i in (3, 1, 2)]
    output = tmp_path / "out.talus"
    assert "first shard 2" in talus.error("merge", *shards[:2], "-o", output)
    assert "Give each once" in talus.error("merge", *shards, shards[0], "-o", output)
    assert "talus merge" in talus.run("verify", shards[0], status=1).stderr
    other = job.run(tmp_path / "other.talus", "--shard", "2/3", "--z-offset", 1)
    assert "its options" in talus.error("merge", *shards[:2], other, "-o", output)
    assert "is one of the shards" in talus.error("merge", *shards, "-o", shards[0])
    if job.name in MESH_JOBS:
        other = job.run(tmp_path / "other.talus", "--shard", "2/3", "--exclude", "bridges")
        assert "its options" in talus.error("merge", *shards[:2], other, "-o", output)
    talus.run("merge", *shards, "-o", output)
    assert checksums(output) == job.fresh
    talus.run("verify", output)


@pytest.mark.parametrize("job", ["bake"], indirect=True)
def test_a_merge_goes_on_after_a_full_disk_or_a_kill(job, talus, tmp_path):
    shards = [job.run(tmp_path / f"{i}.talus", "--shard", f"{i}/2") for i in (1, 2)]
    output = tmp_path / "out.talus"
    command = ["merge", *shards, "-o", output]
    room = sum(shard.stat().st_size for shard in shards) * 3 // 4
    assert "run the same command again" in talus.error(*command, preexec_fn=disk_of(room))
    talus.run(*command)
    assert checksums(output) == job.fresh

    for _ in range(5):
        output.unlink()
        process = subprocess.Popen([talus.path, *command, "--quiet"], stdout=subprocess.DEVNULL)
        while process.poll() is None and not is_in_a_workspace(tmp_path, "draft.db-journal"):
            pass
        process.kill()
        process.wait()
        talus.run(*command)
        assert checksums(output) == job.fresh


def test_a_changed_option_redoes_everything_and_says_why(talus, tmp_path):
    command = ["cook", write(tmp_path / "a.tif"), "-o", tmp_path / "out"]
    talus.run(*command, "--max-error", 1)
    assert "has changed: max_error" in talus.run(*command, "--max-error", 2).stderr
    next((tmp_path / "out").glob("5/*/*.terrain")).unlink()
    talus.run("verify", tmp_path / "out", status=1)
    talus.run(*command, "--max-error", 2)
    talus.run("verify", tmp_path / "out")


def test_an_update_sees_through_nested_virtual_rasters(talus, tmp_path):
    inner = translate(write(tmp_path / "a.tif"), tmp_path / "inner.vrt", "-of VRT")
    outer = tmp_path / "outer.vrt"
    outer.write_text(inner.read_text().replace("a.tif", "inner.vrt"))
    talus.run("cook", outer, "-o", tmp_path / "out.talus")
    write(tmp_path / "a.tif", np.ones((256, 256)))
    assert talus.json("cook", outer, "-o", tmp_path / "out.talus")["cells_made"] > 0


def test_a_cloud_optimised_geotiff_is_read_by_range(talus, tmp_path):
    noise = np.random.default_rng(1).uniform(500, 501, (2048, 2048))
    cog = translate(
        write(tmp_path / "a.tif", noise), tmp_path / "cog.tif", "-of COG -co BLOCKSIZE=256"
    )
    body = cog.read_bytes()
    sent = []

    class Ranges(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path == "/cog.tif" else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()

        def do_GET(self):
            asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
            if self.path != "/cog.tif" or not asked:
                self.send_error(404)
                return
            first = int(asked[1])
            part = body[first : int(asked[2]) + 1]
            sent.append(len(part))
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {first}-{first + len(part) - 1}/{len(body)}")
            self.send_header("Content-Length", str(len(part)))
            self.end_headers()
            self.wfile.write(part)

    options = ["--around", "15.016818,46.942009", "--size", 500, "--fill-distance", 16]
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Ranges) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        talus.run(
            "cook",
            f"http://127.0.0.1:{server.server_port}/cog.tif",
            "-o",
            tmp_path / "remote.talus",
            *options,
        )
        server.shutdown()
    talus.run("cook", cog, "-o", tmp_path / "local.talus", *options)
    assert checksums(tmp_path / "remote.talus") == checksums(tmp_path / "local.talus")
    assert 0 < sum(sent) < len(body) / 4
