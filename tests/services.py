"""The three web services on loopback, and the made-up vector tiles that they serve."""

import gzip
import io
import json
import re
import sqlite3
import struct
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import numpy as np
import shapely
from PIL import Image
from shapely.affinity import affine_transform

TILE_UNITS, BUFFER = 4096, 64


class Services(ThreadingHTTPServer):
    """`heights(lon, lat)` is NaN at sea, `tiles(z, x, y)` gives a vector tile, and `towns` are Photon's."""

    def __init__(self, heights, tiles=lambda z, x, y: b"", towns=(), finest=12, pixels=512):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.heights, self.tiles, self.towns, self.finest, self.pixels = heights, tiles, towns, finest, pixels
        self.asked, self.agents, self.at_once, self.most_at_once = [], set(), 0, 0
        self.mischief = lambda handler: False  # True once it has answered in the service's place
        self.lock, self.url = threading.Lock(), f"http://127.0.0.1:{self.server_port}"
        self.variables = {
            "HILLDRIVE_ELEVATION_URL": self.url + "/heights/{z}/{x}/{y}",
            "HILLDRIVE_FEATURES_URL": self.url + "/planet",
            "HILLDRIVE_SEARCH_URL": self.url + "/search",
        }
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def paths(self, start):
        return [path for _, path in self.asked if path.startswith(start)]

    def height_tile(self, z, x, y):
        if (
            z > (self.finest(z, x, y) if callable(self.finest) else self.finest)
            or not 0 <= min(x, y) <= max(x, y) < 2**z
        ):
            return None
        east, south = np.meshgrid(
            *((n + (np.arange(self.pixels) + 0.5) / self.pixels) / 2**z for n in (x, y))
        )
        heights = self.heights(east * 360 - 180, np.degrees(np.arctan(np.sinh(np.pi * (1 - 2 * south)))))
        if np.isnan(heights).all():
            return None
        code, file = np.rint((np.nan_to_num(heights) + 32768) * 256).astype(">u4"), io.BytesIO()
        picture = Image.fromarray(code[..., None].view(np.uint8)[..., 1:].copy())
        picture.save(file, "WEBP" if self.pixels == 512 else "PNG", lossless=True, method=0, quality=0)
        return file.getvalue()

    def body_of(self, path):
        address = urlsplit(path)
        if tile := re.fullmatch(r"/(heights|week-1)/(\d+)/(\d+)/(\d+)", address.path):
            numbers = map(int, tile.groups()[1:])
            return self.height_tile(*numbers) if tile[1] == "heights" else self.tiles(*numbers)
        if address.path == "/planet":
            return json.dumps({"tiles": [self.url + "/week-1/{z}/{x}/{y}"], "maxzoom": 14}).encode()
        if address.path == "/search":
            (asked,) = parse_qs(address.query)["q"]
            found = [
                {"geometry": {"type": "Point", "coordinates": point}, "properties": facts}
                for point, facts in self.towns
                if facts.get("name", "")[:4].casefold() in asked.casefold()
            ]
            return json.dumps({"type": "FeatureCollection", "features": found}).encode()
        return None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        with server.lock:
            server.asked.append((time.monotonic(), self.path))
            server.agents.add(self.headers["User-Agent"])
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        with suppress(ConnectionError):  # the client may rightly hang up
            if not server.mischief(self):
                body = server.body_of(self.path)
                self.answer(404 if body is None else 200, body or b"")

    def answer(self, status, body=b"", **headers):
        with self.server.lock:
            self.server.at_once -= 1
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)
        return True

    def log_message(self, *_):
        pass


def tiles_in(mbtiles):
    def tiles(z, x, y):
        with closing(sqlite3.connect(f"{mbtiles.resolve().as_uri()}?immutable=1", uri=True)) as file:
            query = "SELECT tile_data FROM tiles WHERE (zoom_level, tile_column, tile_row) = (?, ?, ?)"
            return (file.execute(query, (z, x, 2**z - 1 - y)).fetchone() or [b""])[0]

    return tiles


def tiles_of(shapes):
    """Of rows of a layer, a geometry in degrees, and attributes. They overlap, and are rounded."""

    def in_world(points):
        lon, lat = points.T
        return np.column_stack([lon / 360 + 0.5, 0.5 - np.arcsinh(np.tan(np.radians(lat))) / (2 * np.pi)])

    tree = shapely.STRtree(shapely.transform([geometry for _, geometry, _ in shapes], in_world))

    def tiles(z, x, y):
        layers, edge = {}, BUFFER / TILE_UNITS
        for column in (x - 2**z, x, x + 2**z):  # a shape may run on past the date line
            box = shapely.box(*np.array([column - edge, y - edge, column + 1 + edge, y + 1 + edge]) / 2**z)
            for index in sorted(tree.query(box, "intersects")):
                inside = affine_transform(tree.geometries[index] & box, [2**z, 0, 0, 2**z, -column, -y])
                for part in shapely.get_parts(shapely.transform(inside, lambda at: np.rint(at * TILE_UNITS))):
                    layers.setdefault(shapes[index][0], []).append((part, shapes[index][2]))
        return (
            gzip.compress(b"".join(_field(3, _layer(*each)) for each in layers.items()), 1) if layers else b""
        )

    return tiles


def _layer(name, features):
    keys, values, encoded = {}, {}, []
    for geometry, facts in features:
        tags = [
            n
            for key, value in facts.items()
            for n in (keys.setdefault(key, len(keys)), values.setdefault(value, len(values)))
        ]
        kind = 1 + int(shapely.get_dimensions(geometry))
        encoded.append(
            _field(2, _field(2, _numbers(*tags)) + _numbers(24, kind) + _field(4, _commands(geometry)))
        )
    return b"".join(
        [
            _numbers(120, 2) + _field(1, name.encode()) + _numbers(40, TILE_UNITS),
            *encoded,
            *(_field(3, key.encode()) for key in keys),
            *(
                _field(
                    4,
                    _field(1, each.encode()) if isinstance(each, str) else b"\x19" + struct.pack("<d", each),
                )
                for each in values
            ),
        ]
    )


def _commands(geometry):
    closed = isinstance(geometry, shapely.Polygon)
    numbers, last = [], np.zeros((1, 2), int)
    for line in shapely.get_rings(shapely.orient_polygons(geometry)) if closed else [geometry]:
        points = shapely.get_coordinates(line).astype(int)[: -1 if closed else None]
        steps, last = np.diff(points, axis=0, prepend=last).ravel(), points[-1:]
        steps = (steps << 1 ^ steps >> 63).tolist()
        numbers += [
            9,
            *steps[:2],
            *([len(points) - 1 << 3 | 2, *steps[2:]] if len(points) > 1 else []),
            *[15] * closed,
        ]
    return _numbers(*numbers)


def _field(number, body):
    return _numbers(number << 3 | 2, len(body)) + body


def _numbers(*numbers):
    encoded = bytearray()
    for number in numbers:
        while number > 127:
            encoded.append(number & 127 | 128)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)
