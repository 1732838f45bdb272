"""Vectors from an OGC API Features server: paging, the extent, retries and the cache."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

PAGE = 7


def parcel(n):
    west, east = 7 + n / 100, 7 + (n + 0.9) / 100
    ring = [[west, 46], [east, 46], [east, 46.01], [west, 46.01], [west, 46]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "id": n + 1, "properties": {"n": n}, "geometry": geometry}


class Features(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        self.server.requests.append(query)
        collection = {"id": "parcels", "links": []}
        if url.path.endswith("/items"):
            if "offset" in query and self.server.failures > 0:
                self.server.failures -= 1
                return self.send_error(503)
            return self.reply(self.page(query), "application/geo+json")
        is_list = url.path.endswith("/collections")
        return self.reply(
            {"collections": [collection]} if is_list else collection, "application/json"
        )

    def page(self, query):
        west, _, east, _ = map(float, query.get("bbox", "-180,0,180,0").split(","))
        found = [
            parcel(n)
            for n in range(self.server.count)
            if west <= 7 + (n + 0.9) / 100 and 7 + n / 100 <= east
        ]
        start = int(query.get("offset", 0))
        following = f"{self.server.url}/items?{urlencode({**query, 'offset': start + PAGE})}"
        link = {"rel": "next", "type": "application/geo+json", "href": following}
        links = [link] if start + PAGE < len(found) else []
        return {
            "type": "FeatureCollection",
            "features": found[start : start + PAGE],
            "links": links,
        }

    def reply(self, body, kind):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Features) as running:
        running.url = f"http://127.0.0.1:{running.server_port}/collections/parcels"
        running.requests, running.failures, running.count = [], 0, 100
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def test_only_the_extent_is_fetched_in_pages_and_cached_for_offline_runs(talus, server, tmp_path):
    command = ["polygons", server.url, "-o", tmp_path / "out", "--bounds", "7.195,45,7.495,47"]
    server.failures = 1
    assert talus.json(*command)["features"] == 31
    pages = [query for query in server.requests if "offset" in query]
    assert len(pages) == 5
    assert all(query["bbox"].startswith("7.19") for query in pages)

    server.requests.clear()
    again = talus.json(*command, "--offline")
    assert (again["features"], server.requests) == (31, [])
    assert "cache" in " ".join(again["notes"])


def test_a_server_is_asked_again_and_its_last_answer_stands_in_if_it_fails(talus, server, tmp_path):
    command = ["polygons", server.url, "-o", tmp_path / "out", "--bounds", "7,45,7.095,47"]
    assert talus.json(*command)["features"] == 10
    server.count = 4
    assert talus.json(*command)["features"] == 4
    server.count, server.failures = 100, 1000
    summary = talus.json(*command)
    assert summary["features"] == 4 and "may be out of date" in str(summary["warnings"])


def test_a_failing_server_leaves_no_half_of_anything(talus, server, tmp_path):
    out = tmp_path / "out"
    talus.run("polygons", server.url, "-o", out, "--bounds", "7,45,7.025,47")
    before = (out / "tileset.json").read_bytes()
    server.failures = 1000
    message = talus.error("polygons", server.url, "-o", out)
    assert server.url in message
    assert "503" in message
    assert (out / "tileset.json").read_bytes() == before
    server.failures = 0
    assert talus.json("polygons", server.url, "-o", out)["features"] == 100
