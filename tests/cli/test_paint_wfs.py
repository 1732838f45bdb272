"""Painting from MapServer's WFS, run as a CGI program behind a host on loopback."""

import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from osgeo import gdal
from painted_world import SOUTH, WEST, Landscape, square, statuses, write_features, write_ground

PAGE = 10
MAPFILE = """MAP
  NAME "land"
  EXTENT 400000 5100000 600000 5300000
  PROJECTION "init=epsg:32633" END
  WEB METADATA
    "wfs_title" "land"
    "wfs_onlineresource" "{url}"
    "wfs_srs" "EPSG:32633"
    "wfs_enable_request" "*"
    "wfs_maxfeatures" "{page}"
  END END
  LAYER
    NAME "parcels"
    TYPE POLYGON
    CONNECTIONTYPE OGR
    CONNECTION "{data}"
    PROJECTION "init=epsg:32633" END
    METADATA
      "wfs_title" "parcels"
      "gml_featureid" "number"
      "gml_include_items" "all"
      "gml_types" "auto"
    END
  END
END
"""
RECIPE = """
ground.sources = "ground.tif"
layer = [{{ name = "grass" }}, {{ name = "wood" }}]
export = {{ to = "unreal", output = "unreal" }}

[[paint]]
layer = "wood"
areas = {{ source = "WFS:{url}", layer = "parcels", where = "use = 'wood'" }}
"""
# Six rows of six; every third is a meadow.
PARCELS = [(9 + 40 * (i % 6), 9 + 40 * (i // 6), "wood" if i % 3 else "meadow") for i in range(36)]


class CgiHost(BaseHTTPRequestHandler):
    def do_GET(self):
        query = self.path.partition("?")[2]
        asked = {key.upper(): value for key, value in parse_qsl(query)}
        if asked.get("REQUEST") == "GetFeature" and "RESULTTYPE" not in asked:
            self.server.pages.append(asked)
        if int(asked.get("STARTINDEX", 0)) >= PAGE and self.server.failures > 0:
            self.server.failures -= 1
            self.send_error(503)
            return
        variables = {**self.server.variables, "REQUEST_METHOD": "GET", "QUERY_STRING": query}
        answer = subprocess.run(["mapserv"], env=variables, capture_output=True, check=False).stdout
        head, _, body = answer.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send_response(int(headers.pop("Status", "200")[:3]))
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    if not shutil.which("mapserv"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("cgi-mapserver is not installed")
    parcels = [square(x, y, 22, use=use, number=i) for i, (x, y, use) in enumerate(PARCELS)]
    far = [square(50000 + 30 * i, 0, 22, use="wood", number=100 + i) for i in range(100)]
    write_features(tmp_path / "land.geojson", parcels + far)
    gdal.VectorTranslate(str(tmp_path / "land.shp"), str(tmp_path / "land.geojson"))
    write_ground(tmp_path / "ground.tif", lambda east, north: 100 + east / 10 + north / 20)
    with ThreadingHTTPServer(("127.0.0.1", 0), CgiHost) as host:
        url = f"http://127.0.0.1:{host.server_port}/wfs"
        (tmp_path / "land.map").write_text(
            MAPFILE.format(url=url, page=PAGE, data=tmp_path / "land.shp")
        )
        config = tmp_path / "mapserver.conf"
        config.write_text(f'CONFIG ENV MS_MAPFILE "{tmp_path}/land.map" MS_MAP_NO_PATH "1" END END')
        (tmp_path / "world.toml").write_text(RECIPE.format(url=url))
        host.variables = {"PATH": os.environ["PATH"], "MAPSERVER_CONFIG_FILE": str(config)}
        host.pages, host.failures = [], 0
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host
        host.shutdown()


def check_parcels(folder):
    world = Landscape(folder / "unreal")
    assert (world.about["west"], world.about["south"]) == (WEST, SOUTH)
    wood = world.weights()["wood"]
    for x, y, use in PARCELS:
        assert wood[(y + 11) // 2, (x + 11) // 2] == (255 if use == "wood" else 0)
    assert wood.sum() == 24 * 11 * 11 * 255


def test_pages_are_fetched_for_the_terrain_alone_and_cached(talus, server, tmp_path):
    server.failures = 1
    talus.run("build", tmp_path / "world.toml")
    check_parcels(tmp_path)
    assert server.failures == 0
    assert {int(page.get("STARTINDEX", 0)) for page in server.pages} == {0, 10, 20, 30}

    server.pages.clear()
    recipe = tmp_path / "world.toml"
    recipe.write_text(recipe.read_text().replace("'wood'", "'meadow'"))
    assert statuses(talus.json("build", recipe, "--offline"))["paint"] == "made"
    assert server.pages == []
    assert set(statuses(talus.json("build", recipe)).values()) == {"up to date"}
    assert server.pages != []


def test_a_failing_server_leaves_earlier_output_whole(talus, server, tmp_path):
    talus.run("build", tmp_path / "world.toml")
    archive = (tmp_path / "world.talus").read_bytes()
    server.failures = 1000
    message = talus.error("build", tmp_path / "world.toml", "--refresh")
    assert "world.toml:8: " in message
    assert f"127.0.0.1:{server.server_port}" in message
    assert (tmp_path / "world.talus").read_bytes() == archive
    check_parcels(tmp_path)
    assert set(statuses(talus.json("build", tmp_path / "world.toml")).values()) == {"up to date"}
