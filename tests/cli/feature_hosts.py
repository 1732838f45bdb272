"""Feature servers on loopback that hold a row of squares, and have the faults they are given."""

import contextlib
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

NAMES = (
    'xmlns:wfs="http://www.opengis.net/wfs" xmlns:ows="http://www.opengis.net/ows" '
    'xmlns:gml="http://www.opengis.net/gml" xmlns:t="urn:t"'
)
URN = "urn:ogc:def:crs:EPSG::4326"


def ring(n):
    west, east = 7 + n / 1000, 7 + (n + 0.5) / 1000
    return [[west, 46], [east, 46], [east, 46.001], [west, 46.001], [west, 46]]


def geojson(n):
    geometry = {"type": "Polygon", "coordinates": [ring(n)]}
    # The field's type shows only on the last page.
    return {"type": "Feature", "id": n + 1, "properties": {"n": n + (n > 240) / 2}} | {
        "geometry": geometry
    }


@dataclass
class Layer:
    total: int = 250
    cap: int = 100
    pages: bool = True
    # Where its count is told: in each "page", only when "asked", "capped" like a page, or "never".
    counts: str = "page"
    # The largest page that it does not refuse.
    largest: int = 10**9
    # It sends only 30 features from this offset, an error from that, and loses the one at the last.
    short_at: int = -1
    error_at: int = -1
    lost: int = -1
    has_ids: bool = True
    has_links: bool = True

    def count(self):
        return min(self.total, self.cap) if self.counts == "capped" else self.total

    def page(self, offset, size):
        """The first position and the features, or None for an error."""
        first = int(offset or 0) * self.pages
        if 0 <= self.error_at <= first:
            return first, None
        size = 30 if first == self.short_at else min(int(size or self.cap), self.cap)
        return first, [n for n in range(first, min(first + size, self.total)) if n != self.lost]

    def refuses(self, size):
        return int(size or self.cap) > self.largest


@dataclass
class Wfs(Layer):
    version: str = "2.0.0"
    crs_name: str = URN

    def __call__(self, _path, asked):
        if asked["request"] == "GetCapabilities":
            return 200, self.capabilities()
        size = asked.get("count") or asked.get("maxfeatures")
        _, numbers = self.page(asked.get("startindex"), size)
        if asked["request"] != "GetFeature" or numbers is None or self.refuses(size):
            text = "<ows:Exception><ows:ExceptionText>busy</ows:ExceptionText></ows:Exception>"
            report = f"<ows:ExceptionReport {NAMES}>{text}</ows:ExceptionReport>"
            return 400 if self.refuses(size) else 200, report
        hits = asked.get("resulttype") == "hits" and self.counts != "never"
        told = self.count() if hits or self.counts in ("page", "capped") else "unknown"
        numbers = [] if hits else numbers
        counts = {
            "1.0.0": f'numberOfFeatures="{told}"' * hits,
            "1.1.0": f'numberOfFeatures="{told if hits else len(numbers)}"',
            "2.0.0": f'numberMatched="{told}" numberReturned="{len(numbers)}"',
        }[self.version]
        members = "".join(map(self.member, numbers))
        return 200, f"<wfs:FeatureCollection {NAMES} {counts}>{members}</wfs:FeatureCollection>"

    def capabilities(self):
        paging = (
            '<ows:Constraint name="ImplementsResultPaging">'
            "<ows:DefaultValue>TRUE</ows:DefaultValue></ows:Constraint>"
        ) * (self.version == "2.0.0")
        crs = (
            "<SRS>EPSG:4326</SRS>" if self.version == "1.0.0" else f"<DefaultSRS>{URN}</DefaultSRS>"
        )
        return (
            f'<wfs:WFS_Capabilities version="{self.version}" {NAMES}>{paging}<FeatureTypeList>'
            f"<FeatureType><Name>t:p</Name>{crs}</FeatureType>"
            "</FeatureTypeList></wfs:WFS_Capabilities>"
        )

    def member(self, n):
        is_old = self.version == "1.0.0"
        places = " ".join(f"{x},{y}" if is_old else f"{y},{x}" for x, y in ring(n))
        crs = f'srsName="{"EPSG:4326" if is_old else self.crs_name}"' * bool(self.crs_name)
        name = f'{"fid" if is_old else "gml:id"}="p.{n}"' * self.has_ids
        return (
            f"<gml:featureMember><t:p {name}><t:n>{n}</t:n><t:g><gml:Polygon {crs}>"
            f"<gml:outerBoundaryIs><gml:LinearRing><gml:coordinates>{places}</gml:coordinates>"
            "</gml:LinearRing></gml:outerBoundaryIs></gml:Polygon></t:g></t:p></gml:featureMember>"
        )


class OgcApi(Layer):
    def __call__(self, path, asked):
        if path.endswith("/collections"):
            return 200, {"collections": [{"id": "a.b"}, {"id": "notes", "itemType": "record"}]}
        if path.endswith("/a.b"):
            return 200, {"id": "a.b", "links": []}
        first, numbers = self.page(asked.get("offset"), asked.get("limit"))
        if numbers is None or self.refuses(asked.get("limit")):
            return 400 if numbers else 200, {"code": "NoApplicableCode", "description": "busy"}
        page = {"type": "FeatureCollection", "features": list(map(geojson, numbers))}
        if self.counts != "never":
            page["numberMatched"] = self.count()
        if self.has_links and numbers and numbers[-1] + 1 < self.total:
            following = urlencode({"offset": first + len(numbers) + (first <= self.lost)})
            page["links"] = [{"rel": "next", "href": f"{path}?{following}"}]
        return 200, page


class Arcgis(Layer):
    def __call__(self, path, asked):
        if not path.endswith("/query"):
            return 200, {"name": "plots"} if path[-1] == "0" else {
                "layers": [{"id": 0, "name": "a"}]
            }
        if "returncountonly" in asked and self.counts != "never":
            return 200, {"count": self.total}
        if "returnidsonly" in asked and self.has_ids:
            return 200, {"objectIds": list(range(1, self.total + 1))}
        size = asked.get("resultrecordcount")
        _, numbers = self.page(asked.get("resultoffset"), size)
        if not self.pages and (size or "resultoffset" in asked):
            return 200, {"error": {"code": 400, "message": "Pagination is not supported."}}
        if numbers is None or self.refuses(size):
            return 200, {"error": {"code": 500, "message": "busy"}}
        is_cut = bool(numbers) and numbers[-1] + 1 < self.total
        more = {"exceededTransferLimit": True} if is_cut and self.has_links else {}
        if "objectids" in asked:
            wanted = [int(n) - 1 for n in asked["objectids"].split(",")]
            numbers, more = wanted[: self.cap], {"exceededTransferLimit": len(wanted) > self.cap}
        if asked["f"] == "geojson":
            features = list(map(geojson, numbers))
            return 200, {"type": "FeatureCollection", "features": features, "properties": more}
        return 200, more | {
            "geometryType": "esriGeometryPolygon",
            "spatialReference": {"wkid": 4326},
            "fields": [{"name": "n", "type": "esriFieldTypeOID"}],
            "features": [
                {"attributes": {"n": n}, "geometry": {"rings": [ring(n)[::-1]]}} for n in numbers
            ],
        }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        asked = {key.lower(): value for key, value in parse_qsl(url.query)}
        self.server.asked.append(asked)
        status, body, *headers = self.server.answer(url.path, asked)
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for key, value in [*headers, ("Content-Length", len(body))]:
            self.send_header(key, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hosting(answer, handler=Handler):
    """The server has its `url`, its `answer`, and the parameters that it was `asked` with."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.answer, server.asked = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
