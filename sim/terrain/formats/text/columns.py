"""What the header of a table of points says: which columns are x, y and z, and in what units."""

import re
from typing import NamedTuple

from sim.errors import InputError
from sim.terrain.formats.grid import metres_in

# Each axis's names, the plainest first. A table may have two pairs, such as x, y and lon, lat.
_X = ("x", "e|east(ings?)?|rechts(wert)?|ost(wert)?|este?", "lon(g|gitude)?|lng")
_Y = ("y", "n|north(ings?)?|hoch(wert)?|nord(wert)?|norte", "lat(itude)?")
_Z = (
    "z",
    "h|height|elev(ation)?|ele|el|alt(itude|ura)?|h(ö|o|oe)he|hoogte|cota|quota|rl|level|dem|dtm|dsm",
    "depth|tiefe",
    "value|grid.?code|rastervalu|band.?1",
)
_PREFIX, _SUFFIX = r"(?:(?:point|coord|pos|utm|map|grid|ground)[\W_]?)?", r"(?:[\W_]?coord(?:inate)?)?"
_NUMBERING = re.compile(r"|\w*id_?|index|no\.?|nr\.?|p|pt|point|name|desc\w*|code|unnamed: 0")


class Column(NamedTuple):
    number: int
    rank: int
    """Which of its axis's groups of names it has."""
    unit: str
    """What follows its name, such as "cm"; empty if nothing does."""

    @property
    def in_degrees(self) -> bool:
        """For an x or a y."""
        return self.rank == 2 or bool(re.fullmatch(r"deg(rees?)?|°", self.unit))


class AxisColumns(NamedTuple):
    x: Column
    y: Column
    z: Column

    @property
    def numbers(self) -> list[int]:
        return [column.number for column in self]

    @property
    def in_degrees(self) -> bool:
        return self.x.in_degrees

    @property
    def depths(self) -> bool:
        return self.z.rank == 2


def named_columns(names: list[str]) -> AxisColumns | None:
    """None unless the header, in lower case, names an x and a y."""
    if not (pair := x_and_y(names)):
        return None
    heights = _best(_matches(names, _Z))
    if not heights:
        taken = {column.number for column in (*_matches(names, _X), *_matches(names, _Y))}
        others = [k for k, name in enumerate(names) if k not in taken and not _NUMBERING.fullmatch(name)]
        heights = [Column(k, 0, _unit("".join(re.findall(r"[(\[].*|_.m$|_ft$", names[k])))) for k in others]
    if len(heights) != 1:
        raise InputError(
            f"its header names x and y, and {len(heights)} columns that could be heights: call one z"
        )
    return AxisColumns(*pair, heights[0])


def names_x_and_y(names: list[str]) -> bool:
    return x_and_y([name.strip().lower() for name in names]) is not None


def has_heights(names: list[str]) -> bool:
    return bool(_matches(names, _Z))


def x_and_y(names: list[str], degrees: bool = False) -> tuple[Column, Column] | None:
    """The pair with the plainest names, or with `degrees` the longitude and latitude."""
    if {"a", "b", "c", "d"} <= set(names):  # a spreadsheet's column letters
        return None
    x, y = (_best([c for c in _matches(names, axis) if c.in_degrees or not degrees]) for axis in (_X, _Y))
    return (x[0], y[0]) if len(x) == len(y) == 1 else None


def _matches(names: list[str], groups: tuple[str, ...]) -> list[Column]:
    return [
        Column(k, rank, _unit(match["rest"] or ""))
        for rank, group in enumerate(groups)
        for k, name in enumerate(names)
        if (match := re.fullmatch(rf"{_PREFIX}(?:{group}){_SUFFIX}(?P<rest>[\W_].*)?", name))
    ]


def _best(columns: list[Column]) -> list[Column]:
    """Those with the plainest name. So `z` is chosen before `z_error`."""

    def plainness(column: Column) -> tuple[bool, int]:
        return bool(column.unit) and not metres_in(column.unit), column.rank

    return [column for column in columns if plainness(column) == min(map(plainness, columns))]


def _unit(rest: str) -> str:
    """The unit in what follows a name, as in "(m above sea level)" or "in feet"; or else all of that."""
    rest = rest.strip(" _()[]/,.-:")
    words = re.sub(r"^in[\W_]+", "", rest)
    return next((word for word in (words, *re.split(r"[\W_]+", words)) if metres_in(word)), rest)
