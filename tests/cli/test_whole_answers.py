"""A server's features all arrive, or the run fails and keeps none of them."""

import io
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from feature_hosts import Arcgis, OgcApi, Wfs, geojson, hosting
from osgeo import ogr
from rasters import write
from web_files import serving

pytestmark = pytest.mark.usefixtures("_in_own_folder")

ITEMS = "collections/a.b/items"
QUERY = "FeatureServer/0/query?where=1%3D1&f="


def copies():
    cache = Path(os.environ["TALUS_CACHE"])
    return [file for file in cache.glob("features/*/*") if not file.name.startswith(".")]


def whole(**cases):
    return pytest.mark.parametrize(("answer", "path"), cases.values(), ids=cases.keys())


@whole(
    short_page=(Wfs(short_at=100), "wfs"),
    unknown_count=(Wfs(counts="never", short_at=100, has_ids=False), "ows?service=WFS"),
    capped_count=(Wfs(version="1.1.0", counts="capped", crs_name=""), "wfs"),
    short_crs=(Wfs(version="1.1.0", crs_name="EPSG:4326"), "wfs"),
    old_version=(Wfs(version="1.0.0", pages=False, cap=999), "ows?request=GetCapabilities"),
    all_at_once=(Wfs(pages=False, cap=999), "wfs?count=50"),
    smaller_page=(Wfs(largest=60), "wfs"),
    links=(OgcApi(counts="never", largest=100), "collections/a.b"),
    no_links=(OgcApi(has_links=False), "collections"),
    any_address=(OgcApi(), "api/plots.json?key=1"),
    layer=(Arcgis(largest=60), "FeatureServer/0"),
    service=(Arcgis(counts="never"), "rest/services/land/MapServer"),
    by_ids=(Arcgis(pages=False, cap=70), QUERY + "geojson"),
    proxy=(Arcgis(), "proxy/query?f=geojson"),
)
def test_every_feature_arrives_in_its_place(talus, answer, path):
    with hosting(answer) as server:
        summary = talus.json("polygons", server.url + path, "-o", "tiles")
    assert (summary["features"], summary["warnings"]) == (250, [])
    (copy,) = copies()
    dataset = ogr.Open(str(copy))
    assert dataset[0].GetExtent() == pytest.approx((7, 7.2495, 46, 46.001))
    assert sorted(int(feature["n"]) for feature in dataset[0]) == list(range(250))


@whole(
    repeats=(Wfs(pages=False, has_ids=False), "wfs"),
    hits=(Wfs(version="1.1.0", pages=False, counts="asked", cap=70), "wfs"),
    round_number=(Wfs(version="1.0.0", pages=False, counts="never"), "wfs"),
    report=(Wfs(counts="never", cap=70, error_at=70), "wfs"),
    capped_count=(Wfs(counts="capped", error_at=100), "wfs"),
    lost=(OgcApi(lost=120), ITEMS),
    same_link=(OgcApi(pages=False, counts="never"), ITEMS),
    error=(OgcApi(counts="never", error_at=200), ITEMS),
    esri_error=(Arcgis(counts="never", error_at=100, has_ids=False), QUERY + "json"),
    unflagged=(Arcgis(pages=False, has_ids=False, has_links=False, cap=77), QUERY + "json"),
    login=(lambda *_: (200, "<!DOCTYPE html><title>Log in</title>"), "download?id=1"),
)
def test_a_part_is_an_error_and_is_not_kept(talus, answer, path):
    with hosting(answer) as server:
        message = talus.error("polygons", server.url + path, "-o", "tiles")
    assert server.url in message
    assert ("busy" in message) == (getattr(answer, "error_at", -1) >= 0)
    assert copies() == []


def test_what_cannot_be_checked_is_said(talus):
    with hosting(Wfs(version="1.0.0", total=37, pages=False, counts="never")) as server:
        summary = talus.json("polygons", server.url + "wfs", "-o", "tiles")
    assert summary["features"] == 37
    assert "cannot check" in str(summary["warnings"])


def test_a_recipe_reads_every_page_and_sends_its_token_with_each(talus):
    write(Path("a.tif"), np.ones((9, 9)), (7.22, 0.001, 0, 46.005, 0, -0.001), "EPSG:4326")
    with hosting(OgcApi()) as server:
        Path("r.toml").write_text(
            f'[ground]\nsources = "a.tif"\n[[polygons]]\nsource = "{server.url}api?token=SECRET"\n'
        )
        done = talus.run("build", "r.toml", "--json")
    assert server.asked[-1]["offset"] == "200"
    assert {asked["token"] for asked in server.asked} == {"SECRET"}
    assert "SECRET" not in done.stdout + done.stderr


def test_a_script_may_send_a_zip_which_is_kept_for_offline_runs(talus):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for n in range(2):
            archive.writestr(f"{n}.geojson", json.dumps(geojson(n)))
    with hosting(lambda *_: (200, packed.getvalue())) as server:
        command = ["polygons", server.url + "get.php?id=7", "-o", "tiles"]
        assert talus.json(*command)["features"] == 2
    assert talus.json(*command, "--offline")["features"] == 2


@pytest.mark.parametrize("name", ["plots.geojson", "plots.json", "2024/plots.json"])
def test_a_file_under_collections_is_a_file(talus, tmp_path, name):
    file = tmp_path / "collections" / name
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"type": "FeatureCollection", "features": [geojson(0)]}))
    with serving(tmp_path) as server:
        url = f"http://{server.address}/collections/{name}"
        assert talus.json("polygons", url, "-o", "tiles")["features"] == 1
