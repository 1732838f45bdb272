"""A web server for a folder's files, on loopback, with ranges and the validators asked for."""

import contextlib
import email.utils
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        file = self.server.folder / self.path.split("?")[0].lstrip("/")
        if not file.is_file():
            return self.answer(404)
        body, headers = file.read_bytes(), {"Accept-Ranges": "bytes"}
        if self.server.validator == "ETag":
            headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()}"'
        elif self.server.validator == "Last-Modified":
            headers["Last-Modified"] = email.utils.formatdate(file.stat().st_mtime, usegmt=True)
        held = self.headers["If-None-Match"] or self.headers["If-Modified-Since"]
        if held and held == headers.get(self.server.validator):
            return self.answer(304, headers)
        if not self.headers["Range"]:
            return self.answer(200, headers, body)
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        part = body[first : last + 1]
        headers["Content-Range"] = f"bytes {first}-{first + len(part) - 1}/{len(body)}"
        return self.answer(206, headers, part)

    do_HEAD = do_GET

    def answer(self, status, headers=None, body=b""):
        self.server.asked.append((self.command, self.path, status))
        self.send_response(status)
        for key, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(key, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving(folder, validator="ETag"):
    """The server has its `address`, and what it was `asked` as method, path and status."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.folder, server.validator, server.asked = folder, validator, []
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
