"""From what a person types to places on Earth: coordinates as map sites give them, or a name to look up."""

import json
import re
import unicodedata
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode

from sim.errors import InputError
from sim.places import cache
from sim.places.web import Client, Service, ServiceError, not_what_was_asked
from sim.progress import Progress, StagedProgress
from sim.terrain.labels import plain_text

SEARCH = Service("the search service", "HILLDRIVE_SEARCH_URL", "https://photon.komoot.io/api")
LONGEST_TEXT = 300
_MOST_MATCHES, _MOST_BYTES = 7, 1 << 20

_NUMBER = r"\d{1,3}(?:[.,]\d+)?"
_ANGLE = rf"""([-+]?{_NUMBER})\s*(?:[°º](?:\s*({_NUMBER})\s*['’](?:\s*({_NUMBER})\s*(?:["”]|''))?)?)?"""  # noqa: RUF001
_BETWEEN = r"(?:\s*[,;/]\s*|\s+)"
_PAIRS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_ANGLE}\s*([NSEW]?){_BETWEEN}{_ANGLE}\s*([NSEW]?)",
        rf"(?=(?:[NSEW]))(?P<first>[NSEW])\s*{_ANGLE}{_BETWEEN}(?P<second>[NSEW])\s*{_ANGLE}",
    )
]
_IN_A_LINK = re.compile(
    r"(?:^geo:|/@|#map=[\d.]+/|[?&](?:q|ll|query)=|mlat=)(-?[\d.]+)(?:[,/]|&mlon=)(-?[\d.]+)"
)


class Match(NamedTuple):
    name: str
    region: str  # its state and country, or ""
    lon: float
    lat: float

    @property
    def title(self) -> str:
        return f"{self.name}, {self.region}" if self.region else self.name


def degrees_text(lon: float, lat: float) -> str:
    return f"{abs(lat):.4f}° {'NS'[lat < 0]}, {abs(lon):.4f}° {'EW'[lon < 0]}"


def find_places(text: str, progress: Progress | None = None) -> list[Match]:
    """The best match first; there is at least one."""
    if not isinstance(text, str) or not (words := plain_text(text, LONGEST_TEXT + 1)):
        raise InputError(
            f'a place is a name, or latitude and longitude such as "42.556, 1.533", not {text!r:.40}'
        )
    if len(words) > LONGEST_TEXT:
        raise InputError(f"a place's name can have at most {LONGEST_TEXT} letters")
    if point := _coordinates(words):
        return [Match(degrees_text(*point), "", *point)]
    report = StagedProgress(progress)
    report.stage(0.0, 1.0, "Searching")
    url = SEARCH.url + "?&"["?" in SEARCH.url] + urlencode({"q": words, "limit": _MOST_MATCHES})

    def parse(body: bytes) -> list[Match]:
        if not (matches := _matches(body, words)):
            raise InputError(
                f"no place called {words!r} was found. Check the spelling, or give its latitude and longitude"
            )
        return matches

    with Client(report.advance) as client:

        def fetch() -> bytes:
            (body,) = client.each(lambda url: client.get(SEARCH, url, _MOST_BYTES), [url])
            if body is None:
                raise ServiceError(f"{SEARCH.name} is not at its address: check {SEARCH.variable}")
            return body

        key = unicodedata.normalize("NFC", words).casefold()
        return cache.fetched(cache.path_of(cache.SEARCHES, key), fetch, parse)


def _coordinates(text: str) -> tuple[float, float] | None:
    """Longitude and latitude. In the text the latitude comes first, unless letters say otherwise."""
    text = text.strip("()[] ").translate({0x2212: "-", 0x2032: "'", 0x2033: '"'})
    if link := _IN_A_LINK.search(unquote(text)):
        text = f"{link[1]} {link[2]}"
    if found := _PAIRS[0].fullmatch(text):
        angles = [(found.groups()[first : first + 3], found[first + 4]) for first in (0, 4)]
    elif found := _PAIRS[1].fullmatch(text):
        angles = [(found.groups()[first + 1 : first + 4], found[first + 1]) for first in (0, 4)]
    else:
        return None
    if not re.search(r"[.,;°ºNSEW]", text, re.IGNORECASE) and max(len(parts[0]) for parts, _ in angles) > 2:
        return None  # a postcode, such as 114 55
    values, letters = [], [letter.upper() for _, letter in angles]
    for (parts, _), letter in zip(angles, letters, strict=True):
        size = sum(abs(float(part.replace(",", "."))) / 60**k for k, part in enumerate(parts) if part)
        values.append(-size if parts[0].startswith("-") or letter in ("S", "W") else size)
    lat, lon = values[::-1] if letters[0] in ("E", "W") or letters[1] in ("N", "S") else values
    if (
        abs(lat) > 90
        or abs(lon) > 180
        or set(letters) in ({"N", "S"}, {"E", "W"})
        or letters[0] == letters[1] != ""
    ):
        raise InputError(
            f"{text!r} is nowhere: give the latitude, up to 90°, and then the longitude, up to 180°"
        )
    return lon, lat


def _matches(body: bytes, asked: str) -> list[Match]:
    try:
        entries = list(json.loads(body)["features"])
    except (ValueError, TypeError, KeyError, RecursionError):
        raise not_what_was_asked(SEARCH, body, "a list of places") from None
    return list(dict.fromkeys(filter(None, (_match(each, asked) for each in entries))))[:_MOST_MATCHES]


def _match(entry: Any, asked: str) -> Match | None:
    try:
        lon, lat = map(float, entry["geometry"]["coordinates"][:2])
        facts = entry.get("properties") or {}
        name, street, *region = (
            plain_text(str(facts.get(key) or ""), 60)
            for key in ("name", "street", "city", "state", "country")
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
        return None
    name = name or street or asked[:60]
    region = [each for each in dict.fromkeys(region) if each not in ("", name)]
    return Match(name, ", ".join(region), lon, lat) if abs(lon) <= 180 and abs(lat) <= 90 else None
