"""What a shape's attributes say that it is. The words are OpenStreetMap's, which most other data borrow."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from sim.terrain.features.feature import COVERS, HEIGHTS, PAVINGS
from sim.terrain.formats.grid import FOOT
from sim.terrain.labels import plain_text

Tags = dict[str, str]
POINT, LINE, POLYGON = range(3)


class Meaning(NamedTuple):
    kind: str
    """A feature's, or "river" or "sea" for the outline of one, "label", or "street name"."""
    surface: str = ""  # a feature's, or the kind of a label
    width: float = 0.0  # m
    height: float = 0.0  # m; 0 if it is not known
    name: str = ""
    bridge: bool = False


def _vocabulary(*entries: tuple[str, Meaning | None]) -> dict[str, Meaning | None]:
    return {word: meaning for words, meaning in entries for word in words.split()}


_ROADS = _vocabulary(
    ("motorway raceway", Meaning("road", "asphalt", 9.0)),
    ("trunk", Meaning("road", "asphalt", 8.0)),
    ("primary", Meaning("road", "asphalt", 7.5)),
    ("secondary", Meaning("road", "asphalt", 6.5)),
    ("tertiary", Meaning("road", "asphalt", 6.0)),
    ("unclassified residential minor road street busway", Meaning("road", "asphalt", 5.0)),
    ("living_street service pedestrian", Meaning("road", "asphalt", 4.0)),
    ("track", Meaning("road", "gravel", 3.4)),
    ("path footpath trail bridleway", Meaning("path", "dirt", 1.2)),
    ("footway cycleway steps", Meaning("path", "gravel", 1.5)),
    ("platform corridor sidewalk crossing ferry rail", None),
)
_STREAMS = _vocabulary(
    ("river canal", Meaning("stream", width=8.0)),
    ("stream waterway", Meaning("stream", width=2.5)),
    ("ditch drain", Meaning("stream", width=1.2)),
    ("dam weir riverbank", None),
)
_AREAS = _vocabulary(
    ("building house", Meaning("building")),
    ("water lake pond reservoir dock", Meaning("lake")),
    ("river riverbank canal", Meaning("river")),
    ("ocean sea", Meaning("sea")),
    ("swimming_pool fountain", None),
    *((cover, Meaning("area", cover)) for cover in COVERS),
    ("wood forest", Meaning("area", "woods")),
    ("farmland farm vineyard orchard cropland allotments", Meaning("area", "field")),
    ("bare_rock scree shingle quarry", Meaning("area", "rock")),
    ("beach dune", Meaning("area", "sand")),
    ("glacier ice ice_shelf", Meaning("area", "snow")),
    (
        "grass grassland meadow heath scrub fell tundra wetland park garden pitch golf_course cemetery "
        "recreation_ground village_green farmyard residential commercial industrial retail parking school",
        Meaning("area", "clearing"),
    ),
)
_LABELS = _vocabulary(
    *((kind, Meaning("label", kind)) for kind in ("city", "town", "village", "hamlet", "peak", "lake")),
    ("suburb", Meaning("label", "village")),
    ("volcano", Meaning("label", "peak")),
)
_VOCABULARIES = _LABELS, _ROADS | _STREAMS, _AREAS  # by dimension
_PAVING_OF = {
    word: paving
    for paving, words in zip(
        PAVINGS,
        (
            "dirt earth ground grass mud sand grade3 grade4 grade5",
            "gravel fine_gravel compacted unpaved pebblestone grade2",
            "asphalt paved concrete paving_stones sett cobblestone chipseal grade1",
        ),
        strict=True,
    )
    for word in words.split()
}
# The attributes that tell what a shape is, the most telling first. With none of them, its layer's name may.
_CLASSES = ("water", "waterway", "natural", "landuse", "leisure", "amenity", "place")
_ANY_CLASSES = ("subclass", "class", "fclass", "kind", "type")
_OTHER_CLASSES = ("highway", "building", "railway", "barrier", "boundary", "power", "aerialway", "man_made")
KEYS = {
    *(*_CLASSES, *_ANY_CLASSES, *_OTHER_CLASSES, "other_tags", "name", "name_latin", "ref", "footway"),
    *("surface", "tracktype", "width", "lanes", "oneway", "ramp", "bridge", "tunnel", "brunnel", "location"),
    *("height", "render_height", "building_levels", "levels", "num_floors", "hide_3d"),
}
_HSTORE = re.compile(r'"((?:[^"\\]|\\.)*)"=>"((?:[^"\\]|\\.)*)"')
_LENGTH = re.compile(r"\s*(\d{1,6}(?:[.,]\d+)?)\s*(ft|feet|')?")
_UNKNOWN_HEIGHTS = (3.66, 5.0)  # m that the makers of vector tiles give to a building with no height
_STOREY, _ROOF = 3.0, 2.5  # m
_WIDTHS = 2.5, 16.0  # m, of a road. More is likely to count its pavements, or to be a slip


def key_of(field: str) -> str:
    return field.lower().replace(":", "_")


def tags_of(keys: Iterable[str], values: Iterable[Any]) -> Tags:
    """Without the attributes that are empty or say no."""
    given = dict(zip(keys, values, strict=True))
    if isinstance(others := given.pop("other_tags", None), str):
        given = {key_of(key): value.replace("\\", "") for key, value in _HSTORE.findall(others)} | {
            key: value for key, value in given.items() if value is not None
        }
    texts = ((key, str(value).strip()) for key, value in given.items() if value is not None)
    return {
        key: text for key, text in texts if text.lower() not in ("", "nan", "no", "f", "false", "0", "0.0")
    }


def has_class(tags: Tags) -> bool:
    return any(key in tags for key in (*_CLASSES, *_OTHER_CLASSES, *_ANY_CLASSES[:3]))


def meaning_of(tags: Tags, dimension: int, layer: str) -> Meaning | None:
    """None for what has no place on the ground, such as a border or a tunnel."""
    name = plain_text(tags.get("name_latin") or tags.get("name") or "")
    if "tunnel" in tags or tags.get("brunnel") == "tunnel" or tags.get("location") == "underground":
        return None
    if layer == "transportation_name":
        return (
            Meaning("street name", name=name or plain_text(tags.get("ref", "")))
            if dimension == LINE
            else None
        )
    if layer == "water_name":
        return Meaning("label", "lake", name=name) if name and tags.get("class") == "lake" else None
    if not (meaning := _class_of(tags, dimension, layer)):
        return None
    if meaning.kind in ("road", "path"):
        return _road(meaning, tags)._replace(name=name or plain_text(tags.get("ref", "")))
    if meaning.kind == "stream":
        return meaning._replace(width=min(max(_metres(tags, "width") or meaning.width, 1.0), 30.0))
    if meaning.kind == "building":
        floating = tags.get("building") == "roof" or "hide_3d" in tags
        return None if floating else meaning._replace(height=_height(tags))
    return None if meaning.kind == "label" and not name else meaning._replace(name=name)


def _class_of(tags: Tags, dimension: int, layer: str) -> Meaning | None:
    named = [word.removesuffix("s") for word in re.findall("[a-z]+", layer.lower())]
    if dimension == POLYGON and ("building" in tags or "building" in named):
        return _AREAS["building"]
    if "highway" in tags:
        words = [tags.get("footway", ""), tags["highway"]]
        vocabulary = _ROADS if dimension == LINE else {}
    else:
        keys = (*(_CLASSES[1:2] if dimension == LINE else _CLASSES), *_ANY_CLASSES)
        words = [tags[key] for key in keys if key in tags]
        words += [] if any(key in tags for key in (*_CLASSES, *_OTHER_CLASSES)) else named
        vocabulary = _VOCABULARIES[dimension] if layer != "transportation" or dimension == LINE else {}
    plain = (re.sub(r"_(link|grade\d)$", "", word.lower()) for word in words)
    return next((vocabulary[word] for word in plain if word in vocabulary), None)


def _road(usual: Meaning, tags: Tags) -> Meaning:
    stated = (_PAVING_OF.get(tags.get(key, "").lower().partition(":")[0]) for key in ("surface", "tracktype"))
    surface, width = next(filter(None, stated), usual.surface), _metres(tags, "width")
    if usual.kind == "path":  # a paved one is pale, so that it is not taken for a street
        return usual._replace(surface="gravel" if surface == "asphalt" else surface)
    slip = "ramp" in tags or any(tags.get(key, "").endswith("_link") for key in ("highway", "fclass"))
    one_way = tags.get("oneway", "").lower() in ("yes", "true", "1", "1.0", "-1", "-1.0") and usual.width < 8
    if lanes := _metres(tags, "lanes"):
        width = width or min(3.0 * lanes + 1.0, usual.width + 3.0 * max(lanes - 2, 0))
    width = width or (min(usual.width, 5.0) if slip or one_way else usual.width)
    bridge = "bridge" in tags or tags.get("brunnel") == "bridge"
    return Meaning("road", surface, min(max(width, _WIDTHS[0]), _WIDTHS[1]), bridge=bridge)


def _height(tags: Tags) -> float:
    drawn = _metres(tags, "render_height")
    storeys = max(_metres(tags, key) for key in ("building_levels", "levels", "num_floors"))
    height = (
        _metres(tags, "height")
        or (storeys and storeys * _STOREY + _ROOF)
        or drawn * (not any(math.isclose(drawn, each, abs_tol=0.01) for each in _UNKNOWN_HEIGHTS))
    )
    return height and min(max(height, 2.0), HEIGHTS[1])


def _metres(tags: Tags, key: str) -> float:
    """0 if the tag is missing, or is no length."""
    match = _LENGTH.match(tags[key]) if key in tags else None
    return float(match[1].replace(",", ".")) * (FOOT if match[2] else 1.0) if match else 0.0
