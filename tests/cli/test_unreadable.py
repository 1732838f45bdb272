"""A file that cannot be read is called what it is, and a server is given several chances."""

import contextlib
import json
import os
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from feature_hosts import geojson, hosting
from rasters import translate, write

pytestmark = pytest.mark.usefixtures("_in_own_folder")


@pytest.mark.parametrize(
    ("command", "name", "contents", "words"),
    [
        ("bake", "a.tif", b"LASF" + bytes(400), "ends in .las or .laz"),
        ("bake", "a.e57", b"ASTM-E57" + bytes(400), "Convert it to LAS"),
        ("bake", "a.pmtiles", b"PMTiles\3" + bytes(200), "PMTiles archive"),
        ("bake", "a.tif", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("bake", "a.tif", b"\n<!DOCTYPE html><title>Log in</title>", "web page"),
        ("bake", "a.7z", b"7z\xbc\xaf\x27\x1c" + bytes(40), "Unpack it"),
        ("bake", "a.tif", b"Access denied\n", 'text that starts with "Access denied"'),
        ("polygons", "a.zip", b"<html>Not found</html>", "web page"),
        ("polygons", "a.gpkg", b"%PDF-1.4\n", "PDF"),
    ],
)
def test_a_sound_file_is_not_called_damaged(talus, command, name, contents, words):
    Path(name).write_bytes(contents)
    message = talus.error(command, name, "-o", "a.talus")
    assert words in message
    assert "damaged" not in message


def test_a_raster_is_not_vectors_and_is_damaged_only_when_it_is(talus):
    path = write(Path("a.tif"), np.ones((99, 99)))
    assert "it is a raster" in talus.error("polygons", path, "-o", "tiles")
    os.truncate(path, 5000)
    assert "damaged or cut short" in talus.error("bake", path, "-o", "a.talus")


class Flaky(BaseHTTPRequestHandler):
    """Serves files. The server's `answer` is the fate of each range, by its number and start."""

    def do_GET(self):
        file = Path(self.path[1:])
        if not file.is_file():
            self.send_error(404)
            return
        body, fate, headers = file.read_bytes(), "whole", {}
        if asked := self.headers["Range"]:
            first, last = map(int, asked.removeprefix("bytes=").split("-"))
            self.server.asked.append(first)
            fate = self.server.answer(len(self.server.asked), first)
        if isinstance(fate, int):
            self.send_error(fate)
            return
        if fate != "whole":
            last = min(last, len(body) - 1)
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            body = body[first : last + 1]
        self.send_response(200 if fate == "whole" else 206)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            with contextlib.suppress(ConnectionError):
                self.wfile.write(body[: len(body) // 2] if fate == "broken" else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def cog():
    noise = np.random.default_rng(1).uniform(500, 501, (300, 300))
    return translate(write(Path("a.tif"), noise), Path("cog.tif"), "-of COG -co BLOCKSIZE=128")


def breaks(number, _):
    return "broken" if number in (1, 4, 5) else "part"


@pytest.mark.parametrize("fate", [breaks, lambda *_: "whole"], ids=["breaks", "no_ranges"])
def test_a_raster_arrives_whole(talus, fate):
    cog()
    with hosting(fate, Flaky) as server:
        talus.run("bake", server.url + "cog.tif", "-o", "a.talus")
    assert talus.json("verify", "a.talus", "--source", "cog.tif")["passed"]


def test_lines_of_features_do_not_end_where_a_reply_broke_off(talus):
    Path("a.geojsonl").write_text("".join(json.dumps(geojson(n)) + "\n" for n in range(400)))
    with hosting(breaks, Flaky) as server:
        assert talus.json("polygons", server.url + "a.geojsonl", "-o", "tiles")["features"] == 400


def test_the_status_is_told(talus, monkeypatch):
    cog()
    monkeypatch.setenv("GDAL_HTTP_MAX_RETRY", "0")
    with hosting(lambda number, _: "part" if number == 1 else 503, Flaky) as server:
        assert "404" in talus.error("bake", server.url + "absent.tif", "-o", "a.talus")
        message = talus.error("bake", server.url + "cog.tif", "-o", "a.talus")
    assert "503" in message
    assert "damaged" not in message
