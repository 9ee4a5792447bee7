"""The user's choices in the menu. docs/settings.md specifies their file."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from sim.files import user_data_folder
from sim.json_file import JsonFile, Values
from sim.places.square import SIZES
from sim.rally.stage import MOST_RIVALS
from sim.render.daylight import DEFAULT_TIME, TIMES
from sim.render.quality import QUALITIES
from sim.terrain.landscapes import LANDSCAPES
from sim.terrain.perlin import DEFAULT_SEED
from sim.terrain.scenery.biomes import SCENERIES
from sim.terrain.source import Source
from sim.vehicles.spec.files import BUILT_IN
from sim.vehicles.spec.toml_table import is_number

FORMAT = 1
UNITS = {"km/h": 3.6, "mph": 3600 / 1609.344}  # in one m/s
NAMED_TERRAINS = (*LANDSCAPES, "course")
_MOST_RECENT = 8
_T = TypeVar("_T")

CHOICES: dict[str, tuple[str, ...]] = {
    "vehicle": BUILT_IN,
    "landscape": NAMED_TERRAINS,
    "scenery": ("auto", *SCENERIES),
    "time": tuple(TIMES),
    "quality": ("auto", *QUALITIES),
    "units": tuple(UNITS),
    "clips": ("gif", "webp", "mp4"),
}


@dataclass
class Settings:
    """As made, they are those of a scripted run: the released defaults, kept in no file."""

    vehicle: str = "car"
    landscape: str = "hills"
    seed: int = DEFAULT_SEED
    scenery: str = "auto"  # each ground's own
    time: str = DEFAULT_TIME
    quality: str = "auto"  # fast with no GPU
    volume: float = 1.0
    units: str = "km/h"
    clips: str = "gif"  # the format of those that a key starts
    rivals: int = 3
    driver: str = ""  # the name on the last challenge that was saved
    keys: dict[str, list[str]] = field(default_factory=dict)  # of the actions that were bound anew
    recent: list[Values] = field(default_factory=list)  # each map's "files" and "options", newest first
    places: list[list[Any]] = field(default_factory=list)  # likewise: name, region, lon, lat and size
    used: list[str] = field(default_factory=list)  # the features that the key card need no longer show
    _file: JsonFile = field(default_factory=lambda: JsonFile(None, FORMAT, _is_valid, print))

    @staticmethod
    def of_user(warn: Callable[[str], None]) -> "Settings":
        file = JsonFile(settings_path(), FORMAT, _is_valid, warn)
        known = {name: value for name, value in file.read().items() if name in _CHECKS}
        return Settings(**{"landscape": "lakeland", **known}, _file=file)

    def change(self, **values: Any) -> None:
        vars(self).update(values)
        self._file.update(lambda _: values)

    def bind(self, action: str, keys: Sequence[str] | None) -> None:
        """None gives the action its standard keys again."""
        new = {} if keys is None else {action: list(keys)}
        self._amend("keys", lambda old: {name: each for name, each in old.items() if name != action} | new)

    def note_used(self, feature: str) -> None:
        if feature not in self.used:
            self._amend("used", lambda old: list(dict.fromkeys([*old, feature])))

    def remember(self, source: Source) -> None:
        """Put a map or a save first among the recent ones, with the options that it was read with."""
        new = {"files": [str(path) for path in source.paths], "options": dict(source.keywords)}
        self._amend(
            "recent",
            lambda old: [new, *(each for each in old if each["files"] != new["files"])][:_MOST_RECENT],
        )

    def remember_place(self, *place: str | float) -> None:
        new = list(place)
        self._amend("places", lambda old: [new, *(each for each in old if each != new)][:_MOST_RECENT])

    def _amend(self, name: str, change: Callable[[Any], Any]) -> None:
        """The file's value is changed apart from this one's, since another window may have added to it."""
        setattr(self, name, change(getattr(self, name)))
        self._file.update(lambda stored: {name: change(stored.get(name, getattr(Settings(), name)))})


def next_in(choices: Sequence[_T], chosen: object, step: int = 1) -> _T:
    """The choice `step` places on, wrapping round; or the first, if `chosen` is not among them."""
    return choices[(choices.index(chosen) + step) % len(choices)] if chosen in choices else choices[0]


def settings_path() -> Path:
    """macOS and Windows keep settings beside a program's data, and Linux keeps them apart."""
    chosen = Path(os.environ.get("XDG_CONFIG_HOME", ""))
    if chosen.is_absolute():
        return chosen / "hilldrive" / "settings.json"
    apart = sys.platform not in ("win32", "darwin")
    return (Path.home() / ".config" / "hilldrive" if apart else user_data_folder()) / "settings.json"


def _is_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) and "\0" not in word for word in value)


def _is_recent(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and _is_words(value.get("files") or 0)
        and isinstance(value.get("options"), dict)
    )


def _is_place(value: Any) -> bool:
    limits = (-180, 180), (-90, 90), SIZES
    return (
        isinstance(value, list)
        and len(value) == 5
        and _is_words(value[:2])
        and all(is_number(each, *limit) for each, limit in zip(value[2:], limits, strict=True))
    )


_CHECKS: dict[str, Callable[[Any], bool]] = {
    **{name: choices.__contains__ for name, choices in CHOICES.items()},
    "seed": lambda value: type(value) is int,
    "volume": lambda value: is_number(value, 0, 1),
    "rivals": lambda value: type(value) is int and 0 <= value <= MOST_RIVALS,
    "keys": lambda value: isinstance(value, dict) and all(map(_is_words, value.values())),
    "driver": lambda value: _is_words([value]),
    "used": _is_words,
    "places": lambda value: isinstance(value, list) and all(map(_is_place, value)),
    "recent": lambda value: isinstance(value, list) and all(map(_is_recent, value)),
}


def _is_valid(name: str, value: Any) -> bool:
    return name not in _CHECKS or _CHECKS[name](value)
