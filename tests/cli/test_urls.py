"""Terrains that query, info and render open by URL, from servers that the tests start."""

import base64
import gzip
import json
import shutil
import socket
import ssl
import struct
import subprocess

import pytest
import web_files
from test_viewer_window import Viewer, screen  # noqa: F401
from web_files import serving

pytestmark = pytest.mark.usefixtures("_in_own_folder")


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def made(talus, tmp_path_factory):
    """A painted heightfield, local mesh tiles and a globe, each also as the runtime's files."""
    folder = tmp_path_factory.mktemp("private-folder")
    talus.run("sample", "dem.tif", "--size", 300, cwd=folder)
    talus.run("bake", folder / "dem.tif", "-o", "hills.talus", cwd=folder)
    talus.run("render", "hills.talus", "-o", "rock.png", "--size", "16x16", cwd=folder)
    (folder / "rules.toml").write_text('[[layer]]\nname = "rock"\ntexture = "rock.png"\n')
    talus.run("paint", "hills.talus", "rules.toml", cwd=folder)
    cook = ["cook", folder / "dem.tif", "--max-error", 10, "-o"]
    talus.run(*cook, "mesh.talus", "--frame", "local", cwd=folder)
    talus.run(*cook, "globe", cwd=folder)
    for terrain in ("hills.talus", "mesh.talus", "globe"):
        files = terrain.removesuffix(".talus") + "-files"
        talus.run("export", terrain, "--to", "runtime", "-o", files, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def points(talus, made):
    """Across the terrain, and beyond each end."""
    west, south, east, north = talus.json("info", made / "hills.talus")["lon_lat_extent_deg"]
    shares = [-0.5, *(i / 11 for i in range(1, 11)), 1.5]
    rows = (f"{west + t * (east - west)},{south + t * (north - south)}\n" for t in shares)
    return "lon,lat\n" + "".join(rows)


@pytest.fixture
def answers(talus, points):
    def query(terrain):
        rows = talus.run("query", terrain, "--normal", input=points).stdout
        assert sum(row.split(",")[2] != "" for row in rows.splitlines()[1:]) == 10
        return rows

    return query


@pytest.fixture
def host(made):
    with serving(made) as server:
        server.url = f"http://{server.address}"
        yield server


def change_answers(monkeypatch, change):
    """`change` takes a path, a status, headers and a body, and returns the last three."""
    answer = web_files.Files.answer
    monkeypatch.setattr(
        web_files.Files,
        "answer",
        lambda self, status, headers=None, body=b"": answer(
            self, *change(self.path, status, headers or {}, body)
        ),
    )


@pytest.mark.parametrize(
    ("path", "terrain"),
    [
        ("hills-files", "hills.talus"),
        ("hills-files/terrain.bin", "hills.talus"),
        ("mesh-files/", "mesh.talus"),
        ("globe-files/?token=1", "globe"),
        ("globe", "globe"),
        ("globe/layer.json", "globe"),
        ("hills.talus", "hills.talus"),
        ("mesh.talus?token=1", "mesh.talus"),
    ],
)
def test_a_static_host_gives_the_answers_of_the_terrain(made, host, answers, path, terrain):
    assert answers(f"{host.url}/{path}") == answers(made / terrain)
    assert all(("?token=1" in asked) == ("?" in path) for _, asked, _ in host.asked)


@pytest.mark.parametrize("terrain", ["hills.talus", "mesh.talus", "globe"])
def test_so_does_the_address_that_serve_prints(talus, made, answers, terrain):
    command = [talus.path, "serve", made / terrain, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert answers(server.stdout.readline().strip()) == answers(made / terrain)
        finally:
            server.terminate()


@pytest.mark.parametrize("header", [{}, {"Content-Encoding": "gzip"}, None])
def test_cesium_tiles_may_be_gzipped_or_not(made, host, answers, monkeypatch, header):
    def change(path, status, headers, body):
        if status != 200:
            return 403, {}, b"as a bucket answers for what it lacks"
        plain = gzip.decompress(body) if body.startswith(b"\x1f\x8b") else body
        return (200, {}, plain) if header is None else (200, header, gzip.compress(plain))

    change_answers(monkeypatch, change)
    assert answers(f"{host.url}/globe/") == answers(made / "globe")


def test_a_cesium_folder_may_list_its_tiles_in_its_roots(made, answers, tmp_path):
    folder = shutil.copytree(made / "globe", tmp_path / "globe")
    layer = json.loads((folder / "layer.json").read_text())
    listed = json.dumps({"available": layer.pop("available")[1:]}).encode()
    (folder / "layer.json").write_text(json.dumps(layer | {"metadataAvailability": 20}))
    for root in folder.glob("0/*/0.terrain"):
        tile = root.read_bytes()
        tile = gzip.decompress(tile) if tile.startswith(b"\x1f\x8b") else tile
        root.write_bytes(tile + struct.pack("<BII", 4, len(listed) + 4, len(listed)) + listed)
    with serving(folder) as server:
        assert answers(f"http://{server.address}") == answers(made / "globe")


@pytest.mark.parametrize("path", ["mesh-files", "mesh.talus"])
def test_render_draws_the_same_picture(talus, made, host, tmp_path, path):
    for terrain, picture in [(f"{host.url}/{path}", "far.png"), (made / "mesh.talus", "near.png")]:
        talus.run("render", terrain, "-o", picture, "--size", "64x48")
    assert (tmp_path / "far.png").read_bytes() == (tmp_path / "near.png").read_bytes()


def test_info_describes_a_terrain_or_a_raster(talus, made, host):
    wanted = talus.json("info", made / "hills.talus")
    for terrain in (f"{host.url}/hills-files", f"{host.url}/hills.talus", made / "hills-files"):
        given = talus.json("info", terrain)
        assert (given["layers"], given["levels"]) == (wanted["layers"], wanted["levels"])
    assert "layers" not in talus.json("info", f"{host.url}/dem.tif")


def table_of(folder):
    return json.loads(gzip.decompress((folder / "terrain.bin").read_bytes()[12:]))


def test_the_files_name_no_folder_and_are_as_the_manual_says(made):
    for files in ("hills-files", "mesh-files", "globe-files"):
        table = table_of(made / files)
        assert "private-folder" not in json.dumps(table)
        for layer, info in table["layers"].items():
            file = (made / files / layer / "index.bin").read_bytes()
            assert file[:12] == b"TALUSIDX\1\0\0\0"
            index = gzip.decompress(file[12:])
            digest, _, count = struct.unpack_from("<QII", index)
            sizes = {
                f"{key >> 58}/{key >> 29 & 2**29 - 1}/{key & 2**29 - 1}.bin": size
                for key, *_, size, _ in struct.iter_unpack("<q4fIIQ", index[16:])
            }
            assert (digest, count) == (int(info["digest"], 16), len(sizes))
            tiles = (made / files / layer).glob("*/*/*.bin")
            assert sizes == {"/".join(tile.parts[-3:]): tile.stat().st_size for tile in tiles}
    assert '"rock.png"' in json.dumps(table_of(made / "hills-files"))


def test_a_server_cannot_name_a_file_of_this_machine(talus, made, tmp_path):
    folder = shutil.copytree(made / "hills-files", tmp_path / "files")
    table = table_of(folder)

    def publish():
        packed = gzip.compress(json.dumps(table).encode())
        (folder / "terrain.bin").write_bytes(b"TALUSTAB\1\0\0\0" + packed)

    (tmp_path / "mine.txt").write_text("EPSG:32632")
    table["layers"]["splat"]["details"]["layers"][0]["texture"] = str(tmp_path / "mine.txt")
    table["layers"]["height"]["sources"][0] = {"path": "mine.txt", "fingerprint": "1"}
    publish()
    with serving(folder) as server:
        url = f"http://{server.address}/"
        assert "mine.txt" not in talus.run("render", url, "-o", "a.png", "--size", "16x16").stderr
        assert "stale" not in talus.run("info", url).stderr
        table["crs"] = str(tmp_path / "mine.txt")
        publish()
        assert "its CRS is not WKT" in talus.error("info", url)


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("nothing/", None, "no terrain is there"),
        ("nothing.talus", None, "answers 404: it has no such file"),
        ("hills.talus", 200, "does not serve ranges"),
        ("hills.talus", 401, "access is refused"),
        ("hills-files", 403, "access is refused"),
        ("hills-files", 503, "answers 503"),
    ],
)
def test_a_refusal_is_explained_without_credentials(talus, host, monkeypatch, path, status, words):
    if status:
        change_answers(monkeypatch, lambda *_: (status, {}, b"secret"))
    error = talus.error("query", f"http://me:secret@{host.address}/{path}?key=secret", input="")
    assert f"{host.url}/{path}: " in error
    assert words in error
    assert "secret" not in error


def test_a_port_that_nobody_listens_on_is_reported(talus):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}/"
        assert "connect to server" in talus.error("query", url, input="")


def test_redirects_are_followed_only_to_web_addresses(talus, made, host, answers, monkeypatch):
    def change(path, *answer):
        first, _, rest = path[1:].partition("/")
        to = {"moved": f"{host.url}/", "disk": f"file://{made}/", "loop": f"{host.url}/loop/"}
        return (302, {"Location": to[first] + rest}, b"moved") if first in to else answer

    change_answers(monkeypatch, change)
    for path in ("hills-files", "hills.talus"):
        assert answers(f"{host.url}/moved/{path}") == answers(made / "hills.talus")
        assert "not http(s)" in talus.error("query", f"{host.url}/disk/{path}", input="")
        assert "redirects" in talus.error("query", f"{host.url}/loop/{path}", input="")


def test_an_archive_that_is_replaced_while_it_is_read_says_so(talus, host, points, monkeypatch):
    def change(path, status, headers, body):
        return status, headers | ({"ETag": '"new"'} if len(host.asked) > 1 else {}), body

    change_answers(monkeypatch, change)
    assert "replaced since it was opened" in talus.error(
        "query", f"{host.url}/hills.talus", input=points
    )


def test_a_file_that_is_announced_as_too_large_is_not_fetched(talus, host, monkeypatch):
    def answer(self, *_):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 999999999999\r\n\r\nTALUSTAB")

    monkeypatch.setattr(web_files.Files, "answer", answer)
    assert "more than 268435456 bytes" in talus.error("query", f"{host.url}/hills-files", input="")


def test_info_knows_a_folder_without_its_last_slash(talus, made, tmp_path):
    folder = shutil.copytree(made / "hills-files", tmp_path / "hills-1.2")
    with serving(tmp_path) as server:
        url = f"http://{server.address}/hills-1.2"
        assert talus.json("info", url)["kind"] == "published terrain"
        (folder / "terrain.bin").write_bytes(b"TALUSTAB\2\0\0\0")
        assert "use a newer talus" in talus.error("info", url)


@pytest.fixture
def secure_host(made, tmp_path, monkeypatch):
    """It is its own authority, whose file is `server.authority`."""
    key, authority = tmp_path / "key.pem", tmp_path / "authority.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", key, "-out", authority]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(authority, key)
    for variable in ("CURL_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.delenv(variable, raising=False)
    with serving(made) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.url, server.authority = f"https://{server.address}", str(authority)
        yield server


@pytest.mark.parametrize(
    ("variable", "path"), [("CURL_CA_BUNDLE", "hills-files"), ("SSL_CERT_FILE", "hills.talus")]
)
def test_https_needs_a_trusted_authority(
    talus, made, secure_host, answers, monkeypatch, variable, path
):
    url = f"{secure_host.url}/{path}"
    assert "certificate is not trusted" in talus.error("query", url, input="")
    monkeypatch.setenv(variable, "absent.pem")
    assert "trusted certificates cannot be read" in talus.error("query", url, input="")
    assert not secure_host.asked
    monkeypatch.setenv(variable, secure_host.authority)
    assert answers(url) == answers(made / "hills.talus")


def test_https_is_not_redirected_to_http(talus, host, secure_host, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", secure_host.authority)
    change_answers(monkeypatch, lambda path, *_: (302, {"Location": host.url + path}, b""))
    assert "from https to http" in talus.error("query", f"{secure_host.url}/hills-files", input="")
    assert not host.asked


@pytest.mark.parametrize("path", ["hills-files", "hills.talus"])
def test_a_login_goes_with_each_request_to_its_own_server_only(
    made, host, answers, monkeypatch, path
):
    serve = web_files.Files.do_GET
    logins = set()

    def redirect(self):
        logins.add((self.server.address, self.headers["Authorization"]))
        if self.server is host:
            return serve(self)
        # First within the server, and then to the other.
        inner = self.path.startswith("/inner")
        to = host.url + self.path.removeprefix("/inner") if inner else "/inner" + self.path
        return self.answer(307, {"Location": to})

    monkeypatch.setattr(web_files.Files, "do_GET", redirect)
    with serving(made) as first:
        assert answers(f"http://me:p%40ss@{first.address}/{path}") == answers(made / "hills.talus")
    login = "Basic " + base64.b64encode(b"me:p@ss").decode()
    assert logins == {(first.address, login), (host.address, None)}


def test_a_proxy_is_used(made, host, answers, monkeypatch):
    serve = web_files.Files.do_GET

    def forward(self):
        assert self.path.startswith(origin)
        self.path = self.path.removeprefix(origin)
        serve(self)

    monkeypatch.setattr(web_files.Files, "do_GET", forward)
    with serving(made) as behind:
        origin = f"http://{behind.address}"
        monkeypatch.setenv("http_proxy", host.url)
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        assert answers(f"{origin}/hills-files") == answers(made / "hills.talus")
        assert not behind.asked


def test_view_walks_on_a_terrain_at_a_url(talus, made, host, screen, tmp_path):  # noqa: F811
    command = [talus.path, "view", f"{host.url}/hills-files/", "--size", "160x120", "--json"]
    west, south, east, north = table_of(made / "hills-files")["extent"]
    x, y = (west + east) / 2, (south + north) / 2
    start = ["--eye", f"{x},{y},3000", "--look", f"{x},{y + 100},2900"]
    with subprocess.Popen([*command, *start], env=screen, stdout=subprocess.PIPE) as process:
        try:
            viewer = Viewer(process, screen, tmp_path)
            viewer.wait_for(lambda: any("/height/1/" in path for _, path, _ in host.asked))
            viewer.travel("walk")
            viewer.travel("fly")
            eye = viewer.close()["eye"]
        finally:
            process.kill()
    row = talus.run("query", made / "hills.talus", input=f"x,y\n{eye[0]},{eye[1]}\n").stdout
    assert eye[2] == pytest.approx(float(row.split(",")[-1]) + 1.7, abs=0.05)
