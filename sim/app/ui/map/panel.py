"""The map as the user handles it: panning, zooming and picking, by mouse, keys or gamepad."""

import math
import weakref
from typing import NamedTuple

from sim.app.drive.drive import Drive
from sim.app.guidance.navigator import NEAR_ENOUGH, Navigator
from sim.app.panels import Panel
from sim.app.ui.map.viewport import Viewport
from sim.terrain.ground import Terrain
from sim.world import TICK


class Command(NamedTuple):
    label: str
    mouse: str
    key: str
    button: str  # on a gamepad


COMMANDS = {
    "plan": Command("plan a route", "Click", "Enter", "PadA"),
    "jump": Command("jump there", "Right click", "J", "PadX"),
    "tint": Command("where it cannot go", "", "T", "PadUp"),
    "clear": Command("forget the route", "", "Backspace", "PadDown"),
    "centre": Command("back to the vehicle", "", "C", ""),
}
_BY_KEY = {key: name for name, each in COMMANDS.items() for key in (each.key, each.button)}
_BY_KEY |= {"RightButton": "jump", "PadB": "close"}
# Held keys and actions: right, down and closer.
_MOVES = {
    name: move
    for names, move in (
        ("left Left StickLeft", (-1, 0, 0)),
        ("right Right StickRight", (1, 0, 0)),
        ("forward Up StickUp", (0, -1, 0)),
        ("back Down StickDown", (0, 1, 0)),
        ("= PadRB", (0, 0, 1)),
        ("- PadLB", (0, 0, -1)),
    )
    for name in names.split()
}
_PASSED_ON = {"next vehicle", "undo", "redo", "save", "menu", "screenshot", "full screen", "mute", "clip"}
_PAN = 0.9  # heights of the picture a second
_SPEEDING_UP = 20  # updates, so that a tap moves only a little
_ZOOM, _NOTCH = 6.0, 1.3  # times a second, and for a notch of the wheel
_DRAG = 0.007  # of the picture's height, which the mouse may slip in a click
_AIM = 4  # pixels by which a click may miss


class Map(Panel):
    """One lasts through the session, so that it opens as it was left."""

    def __init__(self, drive: Drive, navigator: Navigator) -> None:
        self._drive, self._navigator, self.tinted = drive, navigator, False
        self._ground: weakref.ref[Terrain] | None = None  # that the viewport was made for
        self.viewport = Viewport(None, (0, 0), Panel.size)
        self.pointer: tuple[float, float] | None = None  # None while keys aim, with the middle
        self._pressed_at: tuple[float, float] | None = None  # where the left button went down
        self._dragged = False
        self._held: dict[str, tuple[int, int, int]] = {}
        self._updates_held = 0

    @property
    def size(self) -> tuple[int, int]:
        return self.viewport.size

    @size.setter
    def size(self, size: tuple[int, int]) -> None:
        self.viewport.size = size

    @property
    def pauses(self) -> bool:  # type: ignore[override]
        """The autopilot may be watched on the map."""
        return not self._navigator.driving or self._navigator.waiting

    @property
    def wants_escape(self) -> bool:  # type: ignore[override]
        return self._navigator.waiting

    @property
    def busy(self) -> bool:  # type: ignore[override]
        return bool(self._held)

    @property
    def aim(self) -> tuple[float, float]:
        """The ground under the pointer."""
        x, y = self.viewport.to_ground(self.pointer or self.viewport.middle).tolist()
        return x, y

    def toggle(self) -> None:
        if self._drive.panels.current is self:
            self._drive.panels.close()
            return
        self._drive.panels.open(self)
        self._follow_ground()
        if not self.viewport.shows_all:
            self._do("centre")

    def press(self, key: str, actions: list[str]) -> bool:
        if "autopilot" in actions and not self._navigator.autopilot:
            self._drive.panels.close()
        if {"map", "autopilot"} & set(actions):
            return False
        if key == "Esc":
            self._navigator.clear()
        elif key == "LeftButton":
            self._pressed_at, self._dragged = self.pointer or self.viewport.middle, False
        elif key in _BY_KEY:
            self._do(_BY_KEY[key])
        elif move := next((_MOVES[name] for name in (key, *actions) if name in _MOVES), None):
            self._held[key], self.pointer = move, self.pointer if move[2] else None
        else:
            return not _PASSED_ON & set(actions)
        return True

    def release(self, key: str) -> None:
        self._held.pop(key, None)
        if key == "LeftButton" and self._pressed_at:
            self._pressed_at = None
            if not self._dragged:
                self._do("plan")

    def point(self, at: tuple[float, float]) -> None:
        self.pointer, held = at, self._pressed_at
        if held and (self._dragged or math.dist(at, held) > _DRAG * self.size[1]):
            self.viewport.pan(held[0] - at[0], held[1] - at[1])
            self._pressed_at, self._dragged = at, True

    def scroll(self, notches: float) -> None:
        self.viewport.zoom(_NOTCH ** min(max(notches, -50), 50), self.pointer or self.viewport.middle)

    def update(self) -> None:
        self._follow_ground()
        self._updates_held = self._updates_held + 1 if self._held else 0
        if self._held:
            right, down, closer = map(sum, zip(*set(self._held.values()), strict=True))
            pixels = _PAN * TICK * self.size[1] * min(self._updates_held / _SPEEDING_UP, 1.0)
            self.viewport.pan(right * pixels, down * pixels)
            self.viewport.zoom(_ZOOM ** (closer * TICK), self.pointer or self.viewport.middle)

    def closed(self) -> None:
        self._held, self._pressed_at, self.pointer = {}, None, None

    def _follow_ground(self) -> None:
        terrain = self._drive.mode.terrain
        if self._ground is None or self._ground() is not terrain:
            self._ground = weakref.ref(terrain)
            self.viewport = Viewport(terrain.extent, self._drive.playback.frame.pose.position[:2], self.size)

    def _do(self, command: str) -> None:
        match command:
            case "plan":
                self._navigator.go_to(self.aim, min(max(_AIM * self.viewport.scale, NEAR_ENOUGH), 100.0))
            case "jump":
                self._navigator.jump_to(self.aim)
            case "tint":
                self.tinted = not self.tinted
            case "clear":
                self._navigator.clear()
            case "centre":
                self.viewport.look_at(self._drive.playback.frame.pose.position[:2])
            case "close":
                self._drive.panels.close()
