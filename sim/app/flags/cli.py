"""The command line's flags."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from sim import __version__
from sim.app.settings import NAMED_TERRAINS
from sim.errors import InputError
from sim.rally.stage import LAST_STAGE, MOST_RIVALS
from sim.render.camera import CAMERAS
from sim.render.camera.chase import ChaseCamera
from sim.render.camera.trackside import TracksideCamera
from sim.render.daylight import TIMES
from sim.render.quality import QUALITIES
from sim.terrain.formats import options
from sim.terrain.formats.export.engines import ENGINES
from sim.terrain.formats.saves.contents import SUFFIX as SAVE_SUFFIX
from sim.terrain.scenery.biomes import SCENERIES
from sim.vehicles.contact.settle import CONTACTS
from sim.vehicles.spec.files import BUILT_IN

DEFAULT_SIZE = 1280, 720
LARGEST_SIZE = 8192  # pixels a side
_FURTHEST = 1e9  # m; well inside the reach of sculpting and saves

_EXAMPLES = """examples:
  python main.py --lesson
  python main.py --terrain dunes --vehicle tank --camera side --explain
  python main.py --place "Ordino, Andorra"
  python main.py --terrain my_valley.tif --features my_country.osm.pbf
  python main.py --headless --drive "W:3 W+A:2 V 7 :1" --screenshot end.png
  python main.py --terrain mountains --export ground.png

In the window, H lists the keys."""

_MAP_CHOICES = {
    "raw_type": options.RAW_TYPES,
    "byte_order": options.BYTE_ORDERS,
    "first_row": options.FIRST_ROWS,
    "encoding": options.ENCODINGS,
    "height_unit": options.HEIGHT_UNITS,
    "layout": options.LAYOUTS,
    "decimal": options.DECIMALS,
}
_MAP_KEYWORDS = ("spacing", "relief", "nodata", "raw_size", "crs", "pick", *_MAP_CHOICES)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (--help lists the flags)")


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    arguments = _parser().parse_args(_with_negatives_attached(words))
    *earlier, arguments.terrain = arguments.terrain or [None]
    # Several maps are tiles of one. Any other ground replaces, and is replaced, as with every flag.
    arguments.tiles = list(filter(_is_map, earlier)) if earlier and _is_map(arguments.terrain) else []
    return arguments


def _is_map(name: str) -> bool:
    return name.lower() not in NAMED_TERRAINS and not name.lower().endswith(SAVE_SUFFIX)


def map_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given for reading a map, as keywords of `load_terrain`."""
    return {name: getattr(arguments, name) for name in _MAP_KEYWORDS if getattr(arguments, name) is not None}


def _parser() -> _Parser:
    parser = _Parser(
        prog="hilldrive",
        usage="python main.py [flags]",
        description="Drive a trike, a car or a tank over endless hills or a real height map.",
        epilog=_EXAMPLES,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=30),
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"Hilldrive {__version__}")

    add = parser.add_argument_group("what to drive").add_argument
    add(
        "--terrain",
        action="append",
        metavar="NAME|FILE",
        help="countryside, lakeland, hills, dunes, mountains, course, a save or a map; repeat it for tiles",
    )
    add("--place", metavar="TEXT", help="download a place, by its name or its latitude and longitude")
    add("--place-size", type=float, metavar="M", help="the side of its square; 6000 unless given")
    add("--features", action="append", metavar="FILE", help="roads, buildings and water for a map; repeat it")
    add("--seed", type=_integer, metavar="N", help="any integer; each gives other ground")
    add("--vehicle", type=_vehicle, metavar="NAME|FILE", help="car, trike, tank or a .toml file")
    add("--at", type=_place, metavar="X,Y[,YAW]", help="metres east and north, degrees left of north")
    add("--lonlat", type=_lonlat, metavar="LON,LAT[,YAW]", help="degrees, on a map that knows where it is")
    _add_choice(add, "--scenery", SCENERIES, help="the look, and what is solid")
    add("--water", type=_water, metavar="M", help="the height of the sea, or none")
    _add_choice(add, "--contact", CONTACTS, default="sprung", help="how the wheels meet the ground")

    add = parser.add_argument_group("the picture").add_argument
    _add_choice(
        add, "--camera", [*(camera.name for camera in CAMERAS), TracksideCamera.name], default="chase"
    )
    add("--orbit", type=_orbit, metavar="YAW,PITCH[,ZOOM]", help="the chase camera's angle, in degrees")
    _add_choice(add, "--time", list(TIMES), help="where the sun stands")
    add("--wireframe", action="store_true", help="show the cells' triangles")
    add("--explain", action="store_true", help="show the live numbers of the pose")
    add("--lesson", action="store_true", help="open the lesson on how it all works")
    add("--no-hud", action="store_true", help="a bare picture, with no instruments")
    add("--size", type=_size, metavar="WxH", help="1280x720 unless given, or as fits the desktop")
    _add_choice(add, "--quality", list(QUALITIES), help="fast in a window with no GPU, else high")

    add = parser.add_argument_group("routes, rally and runs").add_argument
    add("--goto", type=_point, metavar="X,Y", help="plan a route to there, and let the autopilot drive it")
    add("--route", metavar="FILE", help="write that route as .gpx, .geojson or .csv")
    add("--rally", type=_whole(1, LAST_STAGE), metavar="N", help="start stage N")
    add(
        "--track",
        metavar="FILE",
        help="race a line from a GPX, GeoJSON, KML or CSV file; with --info, check it",
    )
    add("--challenge", metavar="FILE.hillrun", help="race a run's stage against its ghost")
    add("--rivals", type=_whole(0, MOST_RIVALS), metavar="N", help=f"0 to {MOST_RIVALS}; 3 unless given")
    add("--autopilot", action="store_true", help="it drives your vehicle in the rally too")
    add("--record", metavar="FILE", help="write the run as .hillrun, .gif, .webp, .mp4 or .glb")
    add("--replay", metavar="FILE.hillrun", help="watch a run")

    add = parser.add_argument_group("without hands").add_argument
    add("--drive", metavar="SCRIPT", help="play keys and quit: KEYS:seconds holds, KEY taps")
    add("--headless", action="store_true", help="no window; run as fast as possible")
    add("--screenshot", metavar="FILE.png", help="save the last frame")
    add("--trace", metavar="FILE.csv", help="write a row for each tick")
    add("--benchmark", action="store_true", help="play uncapped; print frame times as JSON")
    add("--info", action="store_true", help="print the terrain's facts as JSON and quit")
    add("--export", metavar="FILE", help="write the ground as .png, .tif, .r16, .npy or .obj")
    add("--export-size", type=float, metavar="M", help="only a square of this side, around --at")
    _add_choice(add, "--export-for", ENGINES, help="in a size that the engine accepts")

    add = parser.add_argument_group("reading a map, where a printed guess is wrong").add_argument
    add("--spacing", type=_spacing, metavar="M[,M]", help="metres between samples")
    add("--relief", type=float, metavar="M", help="metres from lowest to highest")
    add("--nodata", type=float, metavar="VALUE", help="the number that marks a void")
    add("--raw-size", type=_grid_size, metavar="WxH", help="a RAW file's columns and rows")
    add("--crs", metavar="EPSG:N", help="the system of the file's coordinates")
    add("--pick", metavar="PATTERN", help="which of several maps or layers to open")
    for name, choices in _MAP_CHOICES.items():
        _add_choice(add, "--" + name.replace("_", "-"), choices)
    return parser


def _add_choice(add: Any, flag: str, choices: Sequence[str], **settings: str) -> None:
    add(flag, choices=choices, type=str.lower, metavar="|".join(choices), **settings)


def _with_negatives_attached(words: Sequence[str]) -> list[str]:
    """argparse would take the value in `--at -5,3` for a flag; it reads `--at=-5,3` rightly."""
    joined: list[str] = []
    for word in words:
        follows_flag = joined and re.fullmatch(r"--[a-z-]+", joined[-1])
        if follows_flag and (re.match(r"-[\d.]", word) or (joined[-1] == "--drive" and word[:2] != "--")):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _numbers(text: str, counts: tuple[int, ...], form: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in counts or not all(abs(number) <= _FURTHEST for number in numbers):
        raise argparse.ArgumentTypeError(f"{text!r:.40} is not {form}, with numbers within ±{_FURTHEST:g}")
    return numbers


def _place(text: str, form: str = "X,Y or X,Y,YAW, such as -5,3,90") -> tuple[float, float, float]:
    x, y, yaw = [*_numbers(text, (2, 3), form), 0.0][:3]
    return x, y, math.radians(yaw)


def _point(text: str) -> tuple[float, float]:
    x, y = _numbers(text, (2,), "X,Y, such as 300,-120")
    return x, y


def _lonlat(text: str) -> tuple[float, float, float]:
    return _place(text, "LON,LAT in decimal degrees, such as 7.658,45.976")


def _orbit(text: str) -> tuple[float, float, float]:
    yaw, pitch, zoom = [*_numbers(text, (2, 3), "YAW,PITCH or YAW,PITCH,ZOOM, such as 40,20,1.5"), 1.0][:3]
    most, least = (1 / distance for distance in ChaseCamera.zoom_range)
    if not (0 <= pitch <= 90 and least <= zoom <= most):
        raise argparse.ArgumentTypeError(f"PITCH must be from 0 to 90, and ZOOM from {least:g} to {most:g}")
    return math.radians(yaw), math.radians(pitch), zoom


def _water(text: str) -> float | str:
    return "none" if text.lower() == "none" else _numbers(text, (1,), "a height in metres, or none")[0]


def _spacing(text: str) -> tuple[float, float]:
    numbers = _numbers(text, (1, 2), "M or DX,DY, such as 30")
    return numbers[0], numbers[-1]


def _vehicle(text: str) -> str:
    return text.lower() if text.lower() in BUILT_IN else text


def _integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r:.40} is not an integer") from None


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not low <= (number := _integer(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text!r:.40} is not from {low} to {high}")
        return number

    return parse


def _grid_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text)  # noqa: RUF001
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r:.40} is not WxH, such as 1280x720")
    return int(match[1]), int(match[2])


def _size(text: str) -> tuple[int, int]:
    size = _grid_size(text)
    if not all(1 <= side <= LARGEST_SIZE for side in size):
        raise argparse.ArgumentTypeError(f"each side must be from 1 to {LARGEST_SIZE} pixels, not {text}")
    return size
