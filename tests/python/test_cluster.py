"""Cooking on a real Dask scheduler with two worker processes, on loopback."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
import talus
import talus.distributed
from distributed import Client, LocalCluster


def digest(archive, layer):
    return talus.Terrain(archive).table["layers"][layer]["digest"]


@pytest.fixture
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with LocalCluster(n_workers=0, protocol="tcp", **options) as cluster, Client(cluster) as client:
        yield client


@contextmanager
def workers(client, count, folder, **options):
    command = [
        sys.executable,
        "-m",
        "distributed.cli.dask_worker",
        client.scheduler.address,
        "--host",
        "127.0.0.1",
        "--nthreads",
        "1",
        "--no-nanny",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--local-directory",
        folder,
    ]
    processes = [
        subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) for _ in range(count)
    ]
    try:
        client.wait_for_workers(count, timeout=120)
        yield processes
    finally:
        for process in processes:
            process.kill()
            process.wait()
        while client.nthreads():
            time.sleep(0.05)


def test_a_lost_worker_costs_nothing_but_time(client, tmp_path):
    source, small = tmp_path / "hills.tif", tmp_path / "small.tif"
    talus.sample(small, size=32)
    talus.sample(source, size=1500)
    talus.cook(source, tmp_path / "one.talus", max_error=2)
    talus.bake(source, tmp_path / "one-baked.talus")
    with workers(client, 2, tmp_path) as processes:
        talus.distributed.cook(
            client,
            talus.Source(source, max_error=2),
            tmp_path / "many.talus",
            shards=8,
            progress=lambda stage, done: done > 0.2 and processes[0].kill(),
        )
        assert processes[0].wait() < 0 and len(client.nthreads()) == 1
        command = [
            "bake",
            source,
            "-o",
            tmp_path / "many-baked.talus",
            "--scheduler",
            client.scheduler.address,
            "--z-scale",
            "1",
        ]
        subprocess.run([sys.executable, "-m", "talus", *command], check=True)
        talus.distributed.cook(client, small, tmp_path / "many.glb", shards=2)
    talus.cook(small, tmp_path / "one.glb")
    assert (tmp_path / "many.glb").read_bytes() == (tmp_path / "one.glb").read_bytes()
    assert digest(tmp_path / "many.talus", "mesh") == digest(tmp_path / "one.talus", "mesh")
    assert digest(tmp_path / "many-baked.talus", "height") == digest(
        tmp_path / "one-baked.talus", "height"
    )
    assert not list(tmp_path.glob("*.talus-shards"))


def test_a_wrong_output_is_refused_before_any_worker_is_asked(client, tmp_path):
    source = tmp_path / "hills.tif"
    talus.sample(source, size=16)
    (tmp_path / "mine.glb").write_text("mine")
    cook, bake = talus.distributed.cook, talus.distributed.bake
    for job, name, options, cause in [
        (cook, "a.zip", {}, "is named as a .zip file"),
        (cook, "a.tif", {}, "Use bake"),
        (cook, "a.ehf", {"frame": "globe"}, "needs metres"),
        (cook, "mine.glb", {}, r"mine\.glb"),
        (bake, "a.glb", {}, "is named as a .glb file"),
        (bake, "hills.tif", {"force": True}, "is an input too"),
        (cook, "a.zip/", {}, "no workers"),
    ]:
        with pytest.raises(talus.Error, match=cause):
            job(client, source, f"{tmp_path}/{name}", **options)


def test_unfit_clusters_fail_early_with_the_reason(client, tmp_path):
    source, output = tmp_path / "hills.tif", tmp_path / "out.talus"
    talus.sample(source, size=16)
    with pytest.raises(talus.Error, match="no workers"):
        talus.distributed.cook(client, source, output)

    (tmp_path / "old").mkdir()
    (tmp_path / "old/talus.py").write_text('__version__ = "0.0.1"')
    with workers(client, 1, tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "old")}):
        with pytest.raises(talus.Error, match=r"has talus 0\.0\.1"):
            talus.distributed.cook(client, source, output)
        # Through /proc/self, a file that only this process can see.
        client.run(
            lambda version: setattr(sys.modules["talus"], "__version__", version), talus.__version__
        )
        with (
            open(source, "rb") as file,
            pytest.raises(talus.Error, match="cannot see /proc/self/fd/900"),
        ):
            talus.distributed.cook(client, f"/proc/self/fd/{os.dup2(file.fileno(), 900)}", output)
        os.close(900)

    address = client.scheduler.address
    client.cluster.close()
    command = [sys.executable, "-m", "talus", "cook", source, "-o", output, "--scheduler", address]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "no Dask scheduler answers" in done.stderr
