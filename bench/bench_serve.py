"""`talus serve` beside nginx on the exported folder, under 200 connections on loopback."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from measure import TALUS, measure, report, size_of

CONNECTIONS = 200
SECONDS = 4

# As a careful operator would set it up for gzipped tiles.
NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
events {{ worker_connections 1024; }}
http {{
  access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000000;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{
    listen 127.0.0.1:{port}; root {folder}/tiles;
    default_type application/vnd.quantized-mesh;
    add_header Content-Encoding gzip; add_header Access-Control-Allow-Origin *;
  }}
}}
"""

WRK = """
local paths, requests, at = {{ {paths} }}, {{}}, 0
init = function()
  wrk.headers["Accept-Encoding"] = "gzip"
  for i, path in ipairs(paths) do requests[i] = wrk.format("GET", path) end
end
request = function() at = at % #requests + 1; return requests[at] end
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(port: int, *command: object) -> Iterator[int]:
    """Gives the server's process id once it listens."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(200):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield process.pid
        finally:
            process.terminate()


def usage_of(pid: int) -> tuple[float, float]:
    """CPU seconds so far, and megabytes held now."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    cpu = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return cpu, int(fields[21]) * os.sysconf("SC_PAGESIZE") / 1e6


def load(port: int, pid: int, script: Path, seconds: int = SECONDS) -> tuple[float, float, int]:
    """Requests a second, requests for each of the server's CPU seconds, and errors."""
    before = usage_of(pid)[0]
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "10s", "-s", script]
    output = measure("wrk", *options, f"http://127.0.0.1:{port}/").output
    requests = int(re.findall(r"(\d+) requests in", output)[0])
    faults = "".join(re.findall(r"(?:Socket errors|Non-2xx or 3xx responses):(.*)", output))
    errors = sum(map(int, re.findall(r"\d+", faults)))
    return requests / seconds, requests / (usage_of(pid)[0] - before), errors


def compare(folder: Path, nginx: str) -> None:
    archive, script, config = folder / "land.talus", folder / "tiles.lua", folder / "nginx.conf"
    measure(TALUS, "sample", folder / "land.tif", "--quiet")
    measure(TALUS, "cook", folder / "land.tif", "-o", archive, "--max-error", 5, "--quiet")
    measure(TALUS, "export", archive, "-o", folder / "tiles", "--to", "cesium", "--gzip", "--quiet")
    tiles = sorted((folder / "tiles").rglob("*.terrain"))
    script.write_text(
        WRK.format(paths=",".join(f'"/{t.relative_to(folder / "tiles")}"' for t in tiles))
    )
    report("tiles", f"{len(tiles)}", f"{size_of(folder / 'tiles') / len(tiles) / 1e3:.1f} kB each")

    port = free_port()
    config.write_text(NGINX.format(folder=folder, port=port))
    with running(port, nginx, "-e", "stderr", "-c", config) as pid:
        load(port, pid, script, 1)
        peer_rate, peer_per_cpu, peer_errors = load(port, pid, script)
    report(
        "nginx, one worker",
        f"{peer_rate:.0f} requests/s",
        f"{peer_per_cpu:.0f} a CPU second, {peer_errors} errors",
    )

    port = free_port()
    with (
        running(port, TALUS, "serve", archive, "--port", port, "--quiet") as pid,
        ExitStack() as slow,
    ):
        load(port, pid, script, 1)
        memory = [usage_of(pid)[1]]
        rate, per_cpu, errors = load(port, pid, script)
        memory.append(usage_of(pid)[1])
        for _ in range(200):
            slow.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(b"GET /lay")
        hindered_rate, _, hindered_errors = load(port, pid, script)
        memory.append(usage_of(pid)[1])
    report("talus serve", f"{rate:.0f} requests/s", f"{per_cpu:.0f} a CPU second, {errors} errors")
    report(
        "  against nginx (a third is wanted)",
        f"{rate / peer_rate:.2f}",
        f"{per_cpu / peer_per_cpu:.2f} by CPU time",
    )
    report(
        "  beside 200 stalled clients",
        f"{hindered_rate:.0f} requests/s",
        f"{hindered_errors} errors",
    )
    report("  memory after each load", ", ".join(f"{mb:.0f}" for mb in memory) + " MB")


def main() -> None:
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not nginx or not shutil.which("wrk"):
        report("serve", "skipped", "it needs nginx and wrk")
        return
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(folder), nginx)


if __name__ == "__main__":
    main()
