import contextlib
import gzip
import http.client
import json
import shutil
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

TILE = "/0/1/0.terrain"
GZIP = {"Accept-Encoding": "gzip, deflate, br"}


@pytest.fixture(scope="module")
def globe(talus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    talus.run("sample", folder / "dem.tif", "--size", 128)
    talus.run("cook", folder / "dem.tif", "-o", folder / "globe.talus", "--max-error", 20)
    return folder / "globe.talus"


class Served:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        self.port = int(self.url.rstrip("/").rsplit(":", 1)[1])

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=20)

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=20)

    def get(self, path, headers=None, method="GET"):
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, path, headers=headers or {})
            response = connection.getresponse()
            response.body = response.read()
            return response


@pytest.fixture
def serve(talus):
    processes = []

    def start(terrain, *options):
        command = [talus.path, "serve", terrain, "--port", "0", *options]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return Served(processes[-1])

    yield start
    for process in processes:
        process.terminate()
        process.communicate(timeout=20)
        assert process.returncode == 0


def test_tiles_have_the_headers_that_cesium_needs(serve, globe):
    server = serve(globe)
    assert server.url.startswith("http://127.0.0.1:")
    plain = server.get(TILE + "?v=1&extensions=octvertexnormals")
    packed = server.get(TILE, GZIP)
    for response in plain, packed:
        assert response.status == 200
        assert response.headers["Content-Type"] == "application/vnd.quantized-mesh"
        assert response.headers["Vary"] == "Origin, Accept-Encoding"
    assert plain.headers["Content-Encoding"] is None
    assert packed.headers.get_all("Content-Encoding") == ["gzip"]
    assert gzip.decompress(packed.body) == plain.body
    assert server.get(TILE, {"Accept-Encoding": "gzip;q=0, br"}).body == plain.body
    assert json.loads(gzip.decompress(server.get("/layer.json", GZIP).body))["available"]

    head = server.get(TILE, method="HEAD")
    assert (head.body, int(head.headers["Content-Length"])) == (b"", len(plain.body))
    assert server.get(TILE, {"If-None-Match": plain.headers["ETag"]}).status == 304
    assert server.get(TILE, {"If-None-Match": packed.headers["ETag"]}).status == 200
    for ranges in "99999999-", "0-9", "0-1," * 2000 + "x":
        assert server.get(TILE, {"Range": "bytes=" + ranges}).body == plain.body
    assert server.get(TILE, method="OPTIONS").status == 204
    assert server.get(TILE, method="DELETE").status == 405


@pytest.mark.parametrize("options", [[], ["--gzip"]])
def test_an_archive_and_its_exported_folder_serve_the_exported_bytes(
    talus, serve, globe, tmp_path, options
):
    summary = talus.json("export", globe, "-o", tmp_path / "out", "--to", "cesium", *options)
    assert any("Content-Encoding" in note for note in summary["notes"]) == bool(options)
    tiles = list((tmp_path / "out").rglob("*.terrain"))
    assert len(tiles) == summary["files"] - 1 > 10
    for server in serve(globe), serve(tmp_path / "out"):
        assert server.get("/layer.json").body == (tmp_path / "out/layer.json").read_bytes()
        for tile in tiles:
            stored = gzip.decompress(tile.read_bytes()) if options else tile.read_bytes()
            assert server.get(f"/{tile.relative_to(tmp_path / 'out')}").body == stored


@pytest.mark.parametrize("target", ["cesium", "3dtiles"])
def test_no_path_leads_outside_the_terrain(talus, serve, globe, tmp_path, target):
    private = tmp_path / "private.json"
    private.write_text("private")
    talus.run("export", globe, "-o", tmp_path / "out", "--to", target)
    (tmp_path / "out/link.json").symlink_to(private)
    server = serve(tmp_path / "out")
    for path in [
        "/../private.json",
        "/%2e%2e/private.json",
        "/0/..%2f..%2fprivate.json",
        f"/{private}",
        "/link.json",
        f"/cesium/{private}",
        "/cesium/../../package.json",
        "/layer.json%00",
        "/40/0/0.terrain",
        "/3/0/0.terrain",
    ]:
        assert server.get(path).status == 404, path


def glb(**members):
    text = json.dumps(members).encode()
    return struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text


def test_only_the_files_that_a_tileset_leads_to_are_served(serve, tmp_path):
    def tileset(*tiles, **more):
        return json.dumps({"root": {"children": tiles}, **more}).encode()

    model = glb(images=[{"uri": "../shared/brick%20wall.png"}])
    implicit = {"subtrees": {"uri": "sub/{level}.{x}.{y}.subtree"}}
    subtree = json.dumps({"buffers": [{"uri": "bits.bin"}]}).encode()
    own = {
        "tileset.json": tileset(
            {"content": {"uri": "town/tileset.json?v=2"}},
            {"content": {"uri": "grid/{level}/{x}/{y}.glb"}, "implicitTiling": implicit},
            extras={"uri": "contract.txt"},
        ),
        "town/tileset.json": gzip.compress(tileset({"content": {"url": "a.b3dm"}})),
        "town/a.b3dm": struct.pack("<4s6I", b"b3dm", 1, 28 + len(model), 0, 0, 0, 0) + model,
        "shared/brick wall.png": b"bricks",
        "grid/2/1/3.glb": glb(buffers=[{"uri": "3.bin"}]),
        "grid/2/1/3.bin": b"vertices",
        "sub/0.0.0.subtree": struct.pack("<4sI2Q", b"subt", 1, len(subtree), 0) + subtree,
        "sub/bits.bin": b"bits",
    }
    others = ["contract.txt", "town/b.b3dm", "shared/passport.png", "grid/2/1/notes.glb", "a.json"]
    for name, data in (own | dict.fromkeys(others, b"private")).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    server = serve(tmp_path)
    for name in reversed(own):
        assert server.get("/" + name.replace(" ", "%20")).status == 200, name
    assert [server.get("/" + name).status for name in others] == [404] * len(others)


@pytest.mark.parametrize("words", ["cesium", "cesium --site", "3dtiles", "terrain-rgb --level 3"])
def test_a_file_that_lies_in_an_export_is_not_served(talus, serve, globe, tmp_path, words):
    talus.run("export", globe, "-o", tmp_path, "--to", *words.split())
    (tmp_path / "polygons").mkdir()
    (tmp_path / "polygons/tileset.json").write_text("{}")
    for name in "contract.txt", "polygons/contract.txt":
        (tmp_path / name).write_text("private")
    server = serve(tmp_path)
    for name in "contract.txt", "polygons/contract.txt", ".talus/manifest":
        assert server.get("/" + name).status == 404


def test_only_pages_from_this_machine_may_read_unless_others_are_allowed(talus, serve, globe):
    def may_read(server, origin, **headers):
        answers = [
            server.get(TILE, {"Origin": origin, **headers}, method) for method in ("GET", "OPTIONS")
        ]
        allowed = {answer.headers["Access-Control-Allow-Origin"] for answer in answers}
        assert (answers[0].status, allowed) in [(200, {origin}), (403, {None})]
        return allowed == {origin}

    near = ["http://localhost:5173", "https://127.0.0.1", "http://[::1]:80", "http://a.localhost"]
    far = [
        "https://maps.example.org",
        "null",
        "http://localhost.example.org",
        "http://127.0.0.1.example.org",
    ]
    server = serve(globe)
    assert all(may_read(server, origin) for origin in near)
    assert not any(may_read(server, origin) for origin in far)
    # A site that has pointed its own name at this machine sends no Origin.
    assert server.get(TILE, {"Host": f"maps.example.org:{server.port}"}).status == 403

    server = serve(globe, "--allow-origin", "HTTPS://Maps.example.org:443/", "--allow-origin=null")
    assert [may_read(server, origin) for origin in near + far] == [True] * 6 + [False] * 2
    assert may_read(server, far[0], Host="maps.example.org")
    assert not may_read(server, "http://maps.example.org")
    server = serve(globe, "--allow-origin", "*")
    assert all(may_read(server, origin) for origin in far)
    assert "https://" in talus.error("serve", globe, "--allow-origin", "example.org", timeout=20)


def test_oversized_and_malformed_requests_are_refused(serve, globe):
    server = serve(globe)
    for request in [
        b"nonsense\r\n\r\n",
        b"GET /" + b"a" * 20000 + b" HTTP/1.1\r\n\r\n",
        b"GET / HTTP/1.1\r\n" + b"X-Filler: 0123456789\r\n" * 5000 + b"\r\n",
        b"GET / HTTP/1.1\r\nRange: bytes=" + b"0-1," * 2000 + b"x\r\n\r\n",
        b"POST / HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n",
        # Naming no host is cause enough, so these name one.
        b"GET / HTTP/1.1\r\nHost: localhost\r\n" + b"X-Filler: 0123456789\r\n" * 5000 + b"\r\n",
        b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n",
    ]:
        with server.socket() as client, contextlib.suppress(ConnectionError):
            client.sendall(request)
            assert client.recv(10) in (b"HTTP/1.1 4", b"")
        assert server.get(TILE).status == 200
    # Ranges are ignored, so from a client that names a host, a malformed one does no harm.
    malformed = {"Range": "bytes=" + "0-1," * 2000 + "x"}
    assert server.get(TILE, malformed).body == server.get(TILE).body


def test_200_connections_are_served_beside_slow_clients(serve, globe):
    server = serve(globe)
    expected = server.get(TILE).body
    with contextlib.ExitStack() as stack:
        # More than the server holds: some never finish asking, and some never read their answer.
        for i in range(540):
            slow = stack.enter_context(server.socket())
            rest = b"t: localhost\r\n\r\n" if i % 60 == 0 else b""
            slow.sendall(b"GET /cesium/Cesium.js HTTP/1.1\r\nHos" + rest)
        connections = [
            stack.enter_context(contextlib.closing(server.connect())) for _ in range(200)
        ]

        def ask(connection):
            connection.request("GET", TILE)
            return connection.getresponse().read(), connection.sock

        with ThreadPoolExecutor(8) as pool:
            rounds = [list(pool.map(ask, connections)) for _ in range(3)]
        assert rounds[0] == rounds[1] == rounds[2]
        assert all(body == expected and kept_open for body, kept_open in rounds[0])


def test_a_new_cook_is_picked_up_and_a_broken_one_is_not(talus, serve, globe, tmp_path):
    archive = shutil.copy(globe, tmp_path)
    server = serve(archive)
    tile = "/6/69/48.terrain"
    old = server.get("/layer.json").body, server.get(tile).body
    talus.run(
        "cook", globe.with_name("dem.tif"), "-o", archive, "--max-error", 20, "--z-offset", 900
    )
    new = server.get("/layer.json").body, server.get(tile).body
    assert new[0] != old[0] and new[1] != old[1]

    (tmp_path / "half").write_bytes(globe.read_bytes()[:5000])
    (tmp_path / "half").replace(archive)
    assert (server.get("/layer.json").body, server.get(tile).body) == new
    assert server.get("/0/0/0.terrain").status == 200


def test_a_damaged_tile_is_an_error_for_that_tile_alone(talus, serve, globe, tmp_path):
    talus.run("export", globe, "-o", tmp_path / "out", "--to", "cesium", "--gzip")
    tile = tmp_path / "out/1/2/1.terrain"
    server = serve(tmp_path / "out")
    tile.write_bytes(tile.read_bytes()[:40])
    assert server.get("/1/2/1.terrain").status == 500
    assert server.get(TILE).status == 200


def test_errors_name_the_cause(talus, serve, globe, tmp_path):
    taken = talus.error("serve", globe, "--port", serve(globe).port, timeout=20)
    assert "--port" in taken and "already in use" in taken
    assert "absent.talus" in talus.error("serve", tmp_path / "absent.talus", timeout=20)
    assert "{z}" in talus.error("serve", globe, "--imagery", "tiles/", timeout=20)
    (tmp_path / "bad.pmtiles").write_text("not tiles")
    assert "bad.pmtiles" in talus.error("serve", tmp_path / "bad.pmtiles", timeout=20)


def test_a_site_needs_cesiumjs(talus, globe, tmp_path, monkeypatch):
    monkeypatch.setenv("TALUS_CESIUM", str(tmp_path))
    assert "scripts/setup" in talus.error(
        "export", globe, "-o", tmp_path / "out", "--to", "cesium", "--site"
    )
    assert not (tmp_path / "out").exists()
