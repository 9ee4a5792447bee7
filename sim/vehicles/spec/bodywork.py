"""The `[body]` table of a vehicle file: parts that are drawn, and play no part in the pose."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.arrays import Colour, Floats
from sim.vehicles.spec.toml_table import Table, is_number

MAX_PARTS = 256
MAX_OUTLINE = 48  # points
_REACH = 25.0  # m from the origin


# Each material's colour, unless the part has its own; None stands for the vehicle's.
MATERIALS = {
    "paint": None,
    "matt": None,
    "trim": "#2b2d31",
    "metal": "#b4b8bd",
    "glass": "#243544",
    "lamp": "#fff3cf",
}
_SHAPE_KEYS = {
    "box": ("at", "top"),
    "ball": ("at",),
    "slab": ("width", "x"),
    "rod": ("radius", "sides"),
}
_COMMON_KEYS = ("material", "colour", "mirror", "steers")


@dataclass(frozen=True, eq=False)
class Part:
    shape: str  # "box", "ball", "slab" or "rod"
    dimensions: dict[str, Any]  # the arguments of the function in `meshes.shapes` of that name
    offset: Floats
    material: str
    colour: Colour | None
    mirror: bool
    steers: bool


@dataclass(frozen=True, eq=False)
class Bodywork:
    parts: tuple[Part, ...]
    steering_head: Floats | None  # y and z: parts that steer turn about it, and a fork hangs from it


def read_bodywork(top: Table) -> Bodywork:
    body = top.table("body", ("steering_head", "parts"))
    rows = body.rows("parts")
    if len(rows) > MAX_PARTS:
        body.fail("parts", f"must hold at most {MAX_PARTS} parts, not {len(rows)}")
    return Bodywork(
        parts=tuple(_part(body, row, number) for number, row in enumerate(rows, 1)),
        steering_head=_numbers(body, "steering_head", "y, z") if "steering_head" in body.values else None,
    )


def rgb(code: str) -> Colour:
    red, green, blue = bytes.fromhex(code.removeprefix("#"))
    return red / 255, green / 255, blue / 255


def read_colour(table: Table, default: str) -> Colour:
    text = table.values.get("colour", default)
    if not isinstance(text, str) or not re.fullmatch("#[0-9a-fA-F]{6}", text):
        table.refuse("colour", 'a colour written "#rrggbb"')
    return rgb(text)


def _part(body: Table, row: dict[str, Any], number: int) -> Part:
    shapes = [shape for shape in _SHAPE_KEYS if shape in row]
    if len(shapes) != 1:
        body.fail(f"parts[{number}]", f"must have exactly one of the keys {', '.join(_SHAPE_KEYS)}")
    (shape,) = shapes
    table = Table(row, (shape, *_SHAPE_KEYS[shape], *_COMMON_KEYS), body.label, f"body.parts[{number}].")
    if shape == "slab":
        dimensions, offset = _slab(table), np.array([table.number("x", -_REACH, _REACH, "m", 0.0), 0, 0])
    elif shape == "rod":
        dimensions, offset = _rod(table), np.zeros(3)
    else:
        dimensions = {"size": _numbers(table, shape, "width, length, height", lowest=0.001)}
        if "top" in row:
            dimensions["top"] = _numbers(table, "top", "width, length", lowest=0.0)
        offset = _numbers(table, "at", "x, y, z")
    material = table.choice("material", MATERIALS, "paint")
    usual = MATERIALS[material]
    colour = read_colour(table, usual or "") if usual or "colour" in row else None
    return Part(shape, dimensions, offset, material, colour, table.flag("mirror"), table.flag("steers"))


def _slab(table: Table) -> dict[str, Any]:
    points, width = table.values["slab"], table.number("width", 0.001, _REACH, "m")
    if not (
        isinstance(points, list)
        and 3 <= len(points) <= MAX_OUTLINE
        and all(_is_list(point, 2) or (_is_list(point, 3) and point[2] >= 0) for point in points)
    ):
        table.refuse("slab", f"3 to {MAX_OUTLINE} points, each [y, z] or [y, z, width], within ±{_REACH:g} m")
    rows = np.array([[*point, width][:3] for point in points], float)
    return {"profile": rows[:, :2], "width": rows[:, 2]}


def _rod(table: Table) -> dict[str, Any]:
    ends = table.values["rod"]
    if not (
        isinstance(ends, list)
        and len(ends) == 2
        and all(_is_list(end, 3) for end in ends)
        and np.linalg.norm(np.subtract(*ends)) >= 0.001
    ):
        table.refuse("rod", f"two different ends, each [x, y, z], within ±{_REACH:g} m")
    radius: Any = table.values.get("radius")
    if not is_number(radius, 0.001, _REACH) and not _is_list(radius, 2, lowest=0.001):
        table.refuse("radius", f"a number from 0.001 to {_REACH:g} m, or one for each end")
    sides = round(table.number("sides", 3, 32, "", 6))
    return {
        "start": np.array(ends[0], float),
        "end": np.array(ends[1], float),
        "radius": radius,
        "sides": sides,
    }


def _numbers(table: Table, key: str, names: str, lowest: float = -_REACH) -> Floats:
    if not _is_list(table.values.get(key), names.count(",") + 1, lowest):
        table.refuse(key, f"[{names}], each from {lowest:g} to {_REACH:g} m")
    return np.array(table.values[key], float)


def _is_list(value: object, length: int, lowest: float = -_REACH) -> bool:
    return (
        isinstance(value, list) and len(value) == length and all(is_number(n, lowest, _REACH) for n in value)
    )
