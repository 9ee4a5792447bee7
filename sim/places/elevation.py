"""Heights from tiles in the Terrarium encoding, at the finest zoom that each part of a square has."""

import io
import math
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.Image import Resampling

from sim.arrays import Floats
from sim.places import cache
from sim.places.square import Square, Tile
from sim.places.web import Client, Service, not_what_was_asked
from sim.terrain.backdrop import REACH, Backdrop
from sim.terrain.formats.grid import ON_EARTH

_NAME, _VARIABLE = "the elevation service", "HILLDRIVE_ELEVATION_URL"
ELEVATION = Service(_NAME, _VARIABLE, "https://tiles.mapterhorn.com/{z}/{x}/{y}.webp")
SPARE = Service(_NAME, _VARIABLE, "https://s3.amazonaws.com/elevation-tiles-prod/terrarium/{z}/{x}/{y}.png")
MOST_SAMPLES = 6144  # a side; a larger square gets a coarser zoom
_EVERYWHERE, _FINEST = 12, 17  # zooms
_COARSE = 30.0  # m between the samples of the data that reach everywhere
_PIXELS = 512  # a side of a tile, unless it has fewer
_MOST_BYTES = 4 << 20
_ABSENT = b"404"  # in the cache
_MARGIN = 4  # pixels round the square, which resampling needs
_BACKDROPS = (2500.0, 45.0), (REACH, 180.0)  # m beyond the edge, and between samples


class Elevation:
    def __init__(self, client: Client, service: Service, report: Callable[[str], None]) -> None:
        self._client, self._service, self._report = client, service, report
        self._absent: list[Path] = []  # in the cache
        self._surveyed: set[Tile] = set()  # those that are finer than the data for everywhere

    def of_square(self, square: Square) -> tuple[Floats, float] | None:
        """The heights, with row 0 at the south, and their spacing. None if no zoom has a tile there."""
        finest = _zoom_for(square, max(1.0, square.size / MOST_SAMPLES))
        first = min(finest, _EVERYWHERE)
        mosaic = self._mosaic(square, first)
        while mosaic.zoom < finest:
            wanted = [each for each in _tiles(square, mosaic.zoom + 1) if each.parent in mosaic.found]
            finer = _Mosaic(square, mosaic.zoom + 1, mosaic)
            for tile, heights in self._images(wanted):
                finer.paste(tile, heights)
            if not finer.found:
                break
            mosaic = finer
            if self._service is not SPARE:  # which has every zoom, whatever its data
                self._surveyed |= finer.found
        if mosaic.finest == math.inf:  # a broken service answers so too, and that must not be remembered
            for path in self._absent:
                path.unlink(missing_ok=True)
            return None
        count = max(round(square.size / max(mosaic.finest, 1.0)), 8)
        return mosaic.sampled(count), square.size / count

    def resolution(self, square: Square, x: Floats, y: Floats) -> Floats:
        """Metres between the samples of the data at each point. LiDAR may cover only a part of the square."""
        metres = np.full(x.shape, _COARSE)
        for zoom in range(_EVERYWHERE + 1, _FINEST + 1):
            column, row = np.floor(square.in_tiles(zoom, x, y))
            found = [complex(each.column, each.row) for each in self._surveyed if each.zoom == zoom]
            metres[np.isin(column + 1j * row, found)] = square.tile_size(zoom) / _PIXELS
        return metres

    def backdrop(self, square: Square) -> tuple[Backdrop, ...]:
        grids = []
        for beyond, spacing in _BACKDROPS:
            wider = square._replace(size=square.size + 2 * beyond)
            count = round(wider.size / spacing)
            heights = self._mosaic(wider, min(_zoom_for(wider, spacing), _EVERYWHERE)).sampled(count)
            grids.append(Backdrop(heights, -beyond, -beyond, wider.size / count))
        return tuple(grids)

    def _mosaic(self, square: Square, zoom: int) -> "_Mosaic":
        """Where a tile is absent, its parent shows through."""
        mosaics, wanted = [], _tiles(square, zoom)
        while wanted and zoom >= 0:
            mosaics.append((zoom, images := dict(self._images(wanted))))
            wanted, zoom = sorted({each.parent for each in wanted if each not in images}), zoom - 1
        mosaic = None
        for zoom, images in reversed(mosaics):
            mosaic = _Mosaic(square, zoom, mosaic)
            for tile, image in images.items():
                mosaic.paste(tile, image)
        assert mosaic
        return mosaic

    def _images(self, tiles: list[Tile]) -> Iterator[tuple[Tile, Floats]]:
        for number, (tile, heights) in enumerate(
            zip(tiles, self._client.each(self._tile, tiles), strict=True)
        ):
            self._report(f"Heights at zoom {tile.zoom}: {number + 1} of {len(tiles)}")
            if heights is not None:
                yield tile, heights

    def _tile(self, tile: Tile) -> Floats | None:
        url = tile.url(self._service.url)
        path = cache.path_of(cache.TILES, url)

        def fetch() -> bytes:
            body = self._client.get(self._service, url, _MOST_BYTES)
            return _ABSENT if body is None else body

        if (heights := cache.fetched(path, fetch, self._decoded)) is None and path.is_file():
            self._absent.append(path)
        return heights

    def _decoded(self, body: bytes) -> Floats | None:
        if body == _ABSENT:
            return None
        try:
            with Image.open(io.BytesIO(body), formats=("WEBP", "PNG")) as image:
                if not 16 <= image.width == image.height <= 2 * _PIXELS:
                    raise ValueError
                pixels = np.asarray(image.convert("RGB"))
        except Exception:  # Pillow's decoders raise all manner of errors
            raise not_what_was_asked(self._service, body, "a tile of heights") from None
        return pixels @ np.array([256, 1, 1 / 256], np.float32) - 32768


class _Mosaic:
    """One zoom's pixels round a square, with row 0 at the north. It begins as the coarser one, enlarged."""

    def __init__(self, square: Square, zoom: int, coarser: "_Mosaic | None") -> None:
        self.zoom, self.found, self._square, self._coarser = zoom, set[Tile](), square, coarser
        self.finest: float = coarser.finest if coarser else math.inf  # m between the pixels of its best tile
        west, north, east, south = self._box(0.0)
        self._first = math.floor(west) - _MARGIN, math.floor(north) - _MARGIN
        self._size = math.ceil(east) + _MARGIN - self._first[0], math.ceil(south) + _MARGIN - self._first[1]

    @cached_property
    def _heights(self) -> Floats:
        coarser, self._coarser = self._coarser, None
        if coarser is None:
            return np.zeros(self._size[::-1], np.float32)
        return coarser._resized(np.append(self._first, np.add(self._first, self._size)) / 2, self._size)

    def paste(self, tile: Tile, heights: Floats) -> None:
        """A pixel that is no height on Earth is a void."""
        self.found.add(tile)
        self.finest = self._square.tile_size(self.zoom) / min(len(heights), _PIXELS)
        sound = (heights > ON_EARTH[0]) & (heights < ON_EARTH[1])
        if len(heights) != _PIXELS:
            heights = np.asarray(
                _picture(np.where(sound, heights, np.nan)).resize((_PIXELS, _PIXELS), Resampling.BILINEAR)
            )
            sound = np.isfinite(heights)
        left, top = tile.column * _PIXELS - self._first[0], tile.row * _PIXELS - self._first[1]
        part = self._heights[max(top, 0) : max(top + _PIXELS, 0), max(left, 0) : max(left + _PIXELS, 0)]
        own = np.s_[
            max(-top, 0) : max(-top, 0) + part.shape[0], max(-left, 0) : max(-left, 0) + part.shape[1]
        ]
        np.copyto(part, heights[own], where=sound[own])

    def sampled(self, steps: int) -> Floats:
        """At the corners of a grid of so many steps a side, from the south."""
        return self._resized(self._box(self._square.size / steps / 2), (steps + 1, steps + 1))[::-1].copy()

    def _box(self, margin: float) -> Floats:
        """The square's left, top, right and bottom, in the pixels of the whole world."""
        edges = np.array([-margin, self._square.size + margin])
        (west, east), (south, north) = self._square.in_tiles(self.zoom, edges, edges)
        return _PIXELS * np.array([west, north, east, south])

    def _resized(self, box: Floats, size: tuple[int, int]) -> Floats:
        within = (box - np.tile(self._first, 2)).clip(0, np.tile(self._size, 2))
        return np.array(_picture(self._heights).resize(size, Resampling.BILINEAR, tuple(within.tolist())))


def _picture(heights: Floats) -> Image.Image:
    return Image.fromarray(heights.astype(np.float32, copy=False))


def _tiles(square: Square, zoom: int) -> list[Tile]:
    return square.tiles(zoom, (_MARGIN + 1) * square.tile_size(zoom) / _PIXELS)


def _zoom_for(square: Square, spacing: float) -> int:
    """The coarsest whose pixels are about that fine."""
    return min(max(math.ceil(math.log2(square.tile_size(0) / _PIXELS / spacing) - 0.35), 0), _FINEST)
