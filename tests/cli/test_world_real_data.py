"""Squares of three real places, from empty tables, judged from outside and driven over."""

import json
import subprocess
import sys

import pytest
from road_graph import drive, is_for_cars, read_edges, routes_over

ANDORRA = ["N42E001"], "andorra.osm.pbf"
MONACO = ["N43E007"], "monaco.osm.gz"
BAYREUTH = ["N49E011", "N50E011"], "north-bayreuth.osm.gz"


@pytest.mark.parametrize(
    ("place", "middle"),
    [
        (ANDORRA, [1.53, 42.51]),
        (ANDORRA, [1.515, 42.55]),
        (MONACO, [7.42, 43.735]),
        (MONACO, [7.43, 43.745]),
        (BAYREUTH, [11.59, 50.03]),
        (BAYREUTH, [11.60, 49.99]),
    ],
)
def test_a_square_has_no_fault_and_its_spans_can_be_driven(talus, data, tmp_path, place, middle):
    tiles, extract = place
    head = f"ground.sources = {[f'{data}/dem/{tile}.hgt.zip' for tile in tiles]}\n"
    head += f"area = {{ around = {middle}, size = 4000 }}\nbake.spacing = 2\n"
    tables = f"data.osm = '{data}/vector/{extract}'\n[roads]\n[water]\n[buildings]\n"
    for name, more in ("plain", ""), ("world", tables):
        export = f'export = {{ to = "unreal", output = "{name}" }}\n'
        (tmp_path / f"{name}.toml").write_text(head + export + more)
        summary = talus.json("build", tmp_path / f"{name}.toml")
    judge = [sys.executable, "-B", data.parent / "tools/check_roads.py"]
    done = subprocess.run([*judge, "world", "plain"], cwd=tmp_path, capture_output=True, text=True)
    report = json.loads(done.stdout)
    assert report["faults"] == [] and report["km"] > 20 and report["overpasses"] > 0

    edges = read_edges(tmp_path / "world")
    routes = routes_over(edges, [e for e in edges if is_for_cars(e) and e.span != "none"])
    endings = drive(talus, tmp_path / "world", routes)
    assert len(endings) >= 8
    # Where the map leaves no room, the summary must have said so.
    west, south = summary["bake_south_west_m"]
    listed = [(row["x"] - west, row["y"] - south) for row in summary.get("bake_conflicts", [])]
    failed = [ending["at"] for ending in endings if ending["outcome"] != "arrived"]
    assert len(failed) <= (len(endings) / 8 if place is MONACO else 0)
    for x, y, _ in failed:
        assert any(abs(x - east) < 100 and abs(y - north) < 100 for east, north in listed)
