"""Roads, buildings, water and woods from a service of vector tiles in the OpenMapTiles schema."""

import json
import re
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from urllib.parse import urljoin

from sim.places import cache
from sim.places.square import Square, Tile
from sim.places.web import Client, Service, ServiceError, not_what_was_asked
from sim.terrain.formats.vectors.reading import BEYOND

FEATURES = Service("the map service", "HILLDRIVE_FEATURES_URL", "https://tiles.openfreemap.org/planet")
CREDIT = "OpenFreeMap © OpenMapTiles, data from OpenStreetMap"
_FINEST = 14  # zoom
_MOST_TILES = 400  # a square that needs more gets a coarser zoom
_MOST_BYTES = 16 << 20
_LAYERS = (
    "transportation transportation_name building water waterway water_name landcover landuse "
    "place mountain_peak"
)
_FIELDS = "class subclass name name:latin ref brunnel surface oneway ramp render_height hide_3d"


def download(client: Client, square: Square, path: Path, report: Callable[[str], None]) -> bool:
    """Write the square's tiles as an MBTiles file, to be read as any other is. False if all are empty."""
    address = FEATURES.url
    template, zoom = _source(client, address)
    while len(tiles := square.tiles(zoom, BEYOND)) > _MOST_TILES:
        zoom -= 1

    def fetch(tile: Tile) -> bytes:
        # The template changes with each weekly build, so it is no part of the key.
        return cache.fetched(
            cache.path_of(cache.TILES, address, tile.url("{z}/{x}/{y}")),
            lambda: client.get(FEATURES, tile.url(template), _MOST_BYTES) or b"",
            _checked,
        )

    fields = dict.fromkeys(_FIELDS.split(), "String")
    layers = json.dumps({"vector_layers": [{"id": name, "fields": fields} for name in _LAYERS.split()]})
    facts = {"format": "pbf", "minzoom": zoom, "maxzoom": zoom, "json": layers, "attribution": CREDIT}
    with closing(sqlite3.connect(path)) as file, file:
        file.execute("CREATE TABLE metadata (name text, value text)")
        file.execute("CREATE TABLE tiles (zoom_level int, tile_column int, tile_row int, tile_data blob)")
        file.execute("CREATE UNIQUE INDEX tile_index ON tiles (zoom_level, tile_column, tile_row)")
        file.executemany("INSERT INTO metadata VALUES (?, ?)", facts.items())
        for number, (tile, body) in enumerate(zip(tiles, client.each(fetch, tiles), strict=True)):
            report(f"Roads and buildings: {number + 1} of {len(tiles)}")
            if body:
                row = zoom, tile.column % 2**zoom, 2**zoom - 1 - tile.row, zlib.compress(body, 1, wbits=31)
                file.execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", row)
        return bool(file.execute("SELECT 1 FROM tiles").fetchone())


def _source(client: Client, address: str) -> tuple[str, int]:
    """The template of the tiles' addresses and their finest zoom, from the service's TileJSON."""
    if "{z}" in address:
        return address, _FINEST
    (body,) = client.each(lambda url: client.get(FEATURES, url, 1 << 20), [address])
    if body is None:
        raise ServiceError(f"{FEATURES.name} is not at its address")
    try:
        facts = json.loads(body)
        return urljoin(address, facts["tiles"][0]), min(max(int(facts.get("maxzoom", _FINEST)), 0), _FINEST)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        raise not_what_was_asked(FEATURES, body, "a TileJSON") from None


def _checked(body: bytes) -> bytes:
    """GDAL passes over a damaged tile in silence. A whole one is a row of layers, each led by its length."""
    end = 0
    while head := re.compile(rb"\x1a([\x80-\xff]{0,4}[\0-\x7f])").match(body, end):
        end = head.end() + sum((byte & 127) << 7 * place for place, byte in enumerate(head[1]))
        if end >= len(body):
            break
    if end != len(body):
        raise not_what_was_asked(FEATURES, body, "a vector tile")
    return body
