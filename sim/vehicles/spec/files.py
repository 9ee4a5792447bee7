"""Reading vehicles from TOML files. The format is described in docs/vehicles.md."""

import codecs
import copyreg
import math
import os
import re
import tomllib
import zlib
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from sim.errors import InputError
from sim.files import ASSETS
from sim.vehicles.spec.bodywork import read_bodywork, read_colour
from sim.vehicles.spec.definition import Handling, Hull, Pulley, Tracks, Vehicle, Wheel
from sim.vehicles.spec.toml_table import Table, is_number

BUILT_IN = ("trike", "car", "tank")
FORMAT = 1
ENGINES = ("buzz", "hum", "rumble")
MAX_WHEELS = 64
MAX_BYTES = 1_000_000
MAX_OFFSET = 20.0  # m from the origin, for any part
MIN_MARGIN = 0.01  # m that the centre of mass must lie inside the wheels

_TABLES = ("drive", "suspension", "hull", "tracks", "wheel", "body")
_KEYS = ("format", "name", "colour", "engine", "mass_height", *_TABLES)
_WHEEL_KEYS = ("x", "y", "radius", "width", "steers", "mirror")

# Lowest, highest, unit and default. Files rely on the defaults, so they never change within a format.
_DRIVE = {
    "top_speed": (0.05, 40.0, "m/s", 15.0),
    "reverse_speed": (0.05, 40.0, "m/s", 5.0),
    "acceleration": (0.05, 15.0, "m/s²", 4.0),
    "braking": (0.05, 20.0, "m/s²", 8.0),
    "coasting": (0.01, 10.0, "m/s²", 1.2),
    "climb": (10.0, 54.0, "degrees", 42.0),
    "cornering": (0.005, 30.0, "m/s²", 9.0),
    "drift": (0.0, 1.0, "s", 0.08),
    "steer_lock": (5.0, 60.0, "degrees", 33.0),
    "turn_rate": (5.0, 720.0, "degrees/s", 55.0),
    "steer_time": (0.02, 3.0, "s", 0.3),
}
_SUSPENSION = {
    "droop": (0.001, 1.0, "m", 0.18),
    "bump": (0.001, 1.0, "m", 0.18),
    "damping": (0.1, 2.0, "", 0.45),
    "sway": (0.0, 2.0, "m", 0.25),
}

# By name and text. A file that is loaded many times gives one vehicle, whose constants are derived once.
_IN_USE: WeakValueDictionary[tuple[str, str], Vehicle] = WeakValueDictionary()


def load_vehicle(name_or_path: str | os.PathLike[str]) -> Vehicle:
    """A built-in vehicle ("trike", "car" or "tank"), or the one in a TOML file."""
    choices = f"choose from {', '.join(BUILT_IN)}, or give the path of a TOML file"
    if not isinstance(name_or_path, str | os.PathLike):
        raise InputError(f"unknown vehicle {name_or_path!r:.60}: {choices}")
    path = ASSETS / "vehicles" / f"{name_or_path}.toml" if name_or_path in BUILT_IN else Path(name_or_path)
    try:
        if not path.is_file():
            raise InputError(f"no vehicle or file is named {os.fspath(name_or_path)!r}: {choices}")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: is over {MAX_BYTES:,} bytes, too large for a vehicle file")
    return parse_vehicle(_decode(data), str(path))


def parse_vehicle(text: str, label: str = "vehicle") -> Vehicle:
    """The vehicle that a file's text describes. `label` names the file in messages."""
    text = re.sub(r"\r+\n?", "\n", text.removeprefix("\ufeff"))
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{label}: is not valid TOML: {error}") from None
    version = values.get("format", 1)
    if is_number(version, FORMAT + 1, math.inf):  # before the keys are checked, since it may have new ones
        raise InputError(f"{label}: format is newer than {FORMAT}, the latest known here; update Hilldrive")
    top = Table(values, _KEYS, label)
    if not is_number(version, FORMAT, FORMAT):
        top.refuse("format", str(FORMAT))

    name = values.get("name", Path(label).stem[:40] or "vehicle")
    if "name" in values and not (isinstance(name, str) and 0 < len(name) <= 40 and name.isprintable()):
        top.refuse("name", "1 to 40 printable characters in quotes")
    settings = _settings(top, "drive", _DRIVE) | _settings(top, "suspension", _SUSPENSION)
    wheels = _wheels(top, droop=settings.pop("droop"), bump=settings.pop("bump"))
    vehicle = Vehicle(
        name=name,
        wheels=wheels,
        mass_height=top.number("mass_height", 0.01, 10.0, "m", 2 * max(wheel.radius for wheel in wheels)),
        hull=_hull(top, wheels),
        tracks=_tracks(top, wheels) if "tracks" in values else None,
        handling=Handling(**settings),
        engine=top.choice("engine", ENGINES, "hum"),
        colour=read_colour(top, "#d9822b"),
        body=read_bodywork(top),
        source=text,
    )
    return _IN_USE.setdefault((name, text), vehicle)


def _pickled(vehicle: Vehicle) -> tuple[Any, ...]:
    """A vehicle is pickled as its file's text, unless a program has made it from parts."""
    if _IN_USE.get((vehicle.name, vehicle.source)) is vehicle:
        return _unpickled, (vehicle.name, zlib.compress(vehicle.source.encode()))
    return Vehicle, tuple(getattr(vehicle, field.name) for field in fields(Vehicle) if field.init)


def _unpickled(name: str, packed: bytes) -> Vehicle:
    text = zlib.decompress(packed).decode()
    return _IN_USE.get((name, text)) or parse_vehicle(text, f"{name}.toml")


copyreg.pickle(Vehicle, _pickled)


def _decode(data: bytes) -> str:
    """UTF-8, or what Windows editors save as "Unicode" and "ANSI"."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _settings(top: Table, key: str, limits: dict[str, tuple[float, float, str, float]]) -> dict[str, float]:
    """A table of plain numbers, with degrees turned into radians."""
    table = top.table(key, limits)
    return {
        name: table.number(name, low, high, unit, default) * (math.pi / 180 if "degrees" in unit else 1)
        for name, (low, high, unit, default) in limits.items()
    }


def _wheels(top: Table, droop: float, bump: float) -> tuple[Wheel, ...]:
    wheels = []
    for number, row in enumerate(top.rows("wheel"), 1):
        table = Table(row, _WHEEL_KEYS, top.label, f"wheel[{number}].")
        x, y = (table.number(key, -MAX_OFFSET, MAX_OFFSET, "m") for key in "xy")
        radius = table.number("radius", 0.01, 2.0, "m")
        width = table.number("width", 0.005, 2.0, "m", 0.7 * radius)
        if table.flag("mirror") and x == 0:
            table.refuse("x", "other than 0 where mirror is true")
        for side in (-abs(x), abs(x)) if table.flag("mirror") else (x,):
            wheels.append(Wheel(side, y, radius, width, table.flag("steers"), droop, bump))
    if not 3 <= len(wheels) <= MAX_WHEELS:
        top.fail("wheel", f"must give 3 to {MAX_WHEELS} wheels, mirrored ones included, not {len(wheels)}")

    plan = np.array([(wheel.x, wheel.y) for wheel in wheels])
    if np.linalg.svd(plan - plan.mean(axis=0), compute_uv=False)[1] < MIN_MARGIN:
        top.fail("wheel", "x and y put all the wheels in one line; at least one must stand off it")
    # How far the wheels reach in each direction. The least of these is square to a side of their polygon.
    sides = (plan[:, None] - plan).reshape(-1, 2)
    angles = np.arctan2(sides[:, 0], -sides[:, 1])
    if (plan @ [np.cos(angles), np.sin(angles)]).max(axis=0).min() < MIN_MARGIN - 1e-9:
        top.fail(
            "wheel",
            "x and y leave the centre of mass outside the wheels; they are measured from it, "
            f"so (0, 0) must lie at least {MIN_MARGIN:g} m inside the wheels' polygon",
        )
    return tuple(wheels)


def _hull(top: Table, wheels: tuple[Wheel, ...]) -> Hull:
    """By default a flat plate between the wheels, at axle height."""
    table = top.table("hull", ("width", "underside"))
    between = max(max(min(0.1, 2 * abs(wheel.x)), 2 * abs(wheel.x) - wheel.width) for wheel in wheels)
    axles = max(wheel.radius for wheel in wheels)
    plate = [[end(wheel.y for wheel in wheels), axles] for end in (min, max)]
    points = table.values.get("underside", plate)
    if not (
        isinstance(points, list)
        and 2 <= len(points) <= 32
        and all(isinstance(point, list) and len(point) == 2 for point in points)
        and all(is_number(y, -MAX_OFFSET, MAX_OFFSET) and is_number(z, 0.005, 5.0) for y, z in points)
        and all(behind[0] < ahead[0] for behind, ahead in pairwise(points))
    ):
        table.refuse(
            "underside",
            f"2 to 32 [y, z] points from tail to nose, y rising within ±{MAX_OFFSET:g} m "
            "and z from 0.005 to 5 m",
        )
    underside = np.array(points, np.float64)
    underside.flags.writeable = False
    return Hull(table.number("width", 0.02, 2 * MAX_OFFSET, "m", between), underside)


def _tracks(top: Table, wheels: tuple[Wheel, ...]) -> Tracks:
    table = top.table("tracks", ("width", "thickness", "sprocket", "idler"))
    x = abs(wheels[0].x)
    left, right = (sorted(wheel.y for wheel in wheels if wheel.x == side) for side in (-x, x))
    if left != right or 2 * len(set(right)) != len(wheels) or any(wheel.steers for wheel in wheels):
        top.fail("tracks", "needs wheels in mirrored pairs, at one x and different y, that do not steer")

    def pulley(key: str, lowest_y: float, highest_y: float) -> Pulley:
        part = table.table(key, ("y", "z", "radius"))
        radius = part.number("radius", 0.01, 2.0, "m")
        return Pulley(
            part.number("y", lowest_y, highest_y, "m"), part.number("z", radius + 0.005, 5.0, "m"), radius
        )

    sprocket = pulley("sprocket", -MAX_OFFSET - 1, right[0] - 0.01)
    idler = pulley("idler", right[-1] + 0.01, MAX_OFFSET + 1)
    thickest = min(sprocket.radius, idler.radius, *(wheel.radius for wheel in wheels)) / 2
    return Tracks(
        x=x,
        width=table.number("width", 0.005, 3.0, "m", 1.2 * wheels[0].width),
        thickness=table.number("thickness", 0.001, thickest, "m", thickest / 3),
        sprocket=sprocket,
        idler=idler,
    )
