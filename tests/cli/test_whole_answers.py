"""A server's features all arrive, or the run fails and keeps none of them."""

import io
import json
import os
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from feature_hosts import Arcgis, OgcApi, Wfs, geojson, hosting
from osgeo import gdal, ogr
from rasters import write
from web_files import serving

pytestmark = pytest.mark.usefixtures("_in_own_folder")

ITEMS = "collections/a.b/items"
QUERY = "FeatureServer/0/query?where=1%3D1&f="


def copies():
    cache = Path(os.environ["TALUS_CACHE"])
    return [file for file in cache.glob("features/*/*") if not file.name.startswith(".")]


def linked(members):
    """Pages with no count. `members` says where the next one is, or is None for a header."""

    def answer(path, asked):
        number = int(asked.get("page", 0))
        features = list(map(geojson, range(250)[number * 100 :][:100]))
        page, link = (
            {"type": "FeatureCollection", "features": features},
            f"{path}?page={number + 1}",
        )
        if number == 2:
            return 200, page
        if members is None:
            return 200, page, ("Link", f'<{path}>; rel="first", <{link}>; rel="next"')
        return 200, page | members(link)

    return answer


def with_clock(layer):
    def answer(path, asked):
        status, page = layer(path, asked)
        for feature in page["features"]:
            feature["properties"]["time"] = time.time()
        return status, page

    return answer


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
    file_ending=(OgcApi(), "api/plots.geojson"),
    capped_at_64=(Wfs(counts="capped", cap=64), "wfs"),
    link_header=(linked(None), "api/plots"),
    link_object=(linked(lambda link: {"_links": {"next": {"href": link}}}), "api/plots"),
    odata=(linked(lambda link: {"@odata.nextLink": link}), "api/plots.json"),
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
    live_repeats=(with_clock(OgcApi(total=200, pages=False)), ITEMS),
    overpass=(lambda *_: (200, "<osm><remark>runtime error: timeout</remark></osm>"), "api?data=1"),
    login=(lambda *_: (200, "<!DOCTYPE html><title>Log in</title>"), "download?id=1"),
)
def test_a_part_is_an_error_and_is_not_kept(talus, answer, path):
    with hosting(answer) as server:
        message = talus.error("polygons", server.url + path, "-o", "tiles")
    assert server.url in message
    assert ("busy" in message) == (getattr(answer, "error_at", -1) >= 0)
    assert copies() == []


@pytest.mark.parametrize(
    ("answer", "count"),
    [
        (Wfs(version="1.0.0", total=37, pages=False, counts="never"), 37),
        (Wfs(version="1.1.0", pages=False, counts="capped"), 100),
        (Wfs(total=1200, cap=1000, pages=False, counts="capped"), 1000),
    ],
)
def test_what_cannot_be_checked_is_said(talus, answer, count):
    with hosting(answer) as server:
        summary = talus.json("polygons", server.url + "wfs", "-o", "tiles")
    assert summary["features"] == count
    assert "cannot check" in str(summary["warnings"])


def test_a_limit_that_does_not_shorten_the_result_is_noted(talus):
    with hosting(Wfs()) as server:
        summary = talus.json("polygons", server.url + "wfs?maxFeatures=50", "-o", "tiles")
    assert "limit of 50" in str(summary["notes"])


@pytest.mark.parametrize(("answer", "path"), [(OgcApi(), ITEMS), (Arcgis(), "0/query")])
def test_a_saved_page_gets_a_warning(talus, answer, path):
    page = answer(path, {"f": "geojson"})[1] | {"numberReturned": 100}
    Path("a.geojson").write_text(json.dumps(page, indent=1))
    assert "only one page" in str(talus.json("polygons", "a.geojson", "-o", "tiles")["warnings"])


@pytest.mark.parametrize("path", [ITEMS, "get"])
@pytest.mark.parametrize("form", [str, lambda words: {"error": {"message": words}}])
def test_a_token_that_the_server_quotes_is_hidden(talus, path, form):
    with hosting(lambda _, asked: (200, form("Bad token " + asked["token"]))) as server:
        url = f"{server.url}{path}?token={'SECRET%2F' * 60}"
        message = talus.error("polygons", url, "-o", "tiles")
    assert "Bad token ***" in message
    assert "SECRET" not in message
    assert copies() == []


def test_waiting_for_a_server_can_be_stopped(talus):
    with hosting(lambda *_: (503, "", ("Retry-After", 25))) as server:
        command = [talus.path, "polygons", server.url + ITEMS, "-o", "tiles"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
            while not server.asked and job.poll() is None:
                time.sleep(0.01)
            job.send_signal(signal.SIGINT)
            assert "stopped on request" in job.communicate(timeout=20)[1]


def test_a_signed_geopackage_is_read_by_range(talus, tmp_path):
    Path("a.geojson").write_text(json.dumps(geojson(0)))
    gdal.VectorTranslate("a.gpkg", "a.geojson")
    with serving(tmp_path) as server:
        url = f"http://{server.address}/a.gpkg?sig=1"
        assert talus.json("polygons", url, "-o", "tiles")["features"] == 1
    assert ("GET", "/a.gpkg?sig=1", 200) not in server.asked


def test_a_file_whose_features_have_a_next_is_a_file(talus, tmp_path):
    features = [geojson(n) | {"properties": {"next": "b", "size": float("nan")}} for n in range(2)]
    Path("a.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    with serving(tmp_path) as server:
        url = f"http://{server.address}/a.geojson"
        assert talus.json("polygons", url, "-o", "tiles")["features"] == 2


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


def test_a_recipe_reads_every_page_behind_a_files_ending(talus):
    write(Path("a.tif"), np.ones((9, 9)), (7.22, 0.001, 0, 46.005, 0, -0.001), "EPSG:4326")
    with hosting(OgcApi()) as server:
        Path("r.toml").write_text(
            f'[ground]\nsources = "a.tif"\n[[polygons]]\nsource = "{server.url}plots.json"\n'
        )
        talus.run("build", "r.toml")
    assert server.asked[-1]["offset"] == "200"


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
