"""The map as the user handles it: panning, zooming and picking, by mouse, keys or gamepad."""

import math
import weakref
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim.app.drive.drive import Drive
from sim.app.guidance.navigator import NEAR_ENOUGH, Navigator
from sim.app.guidance.questions import Questions
from sim.app.panels import Panel
from sim.app.rally.editor import CourseEditor
from sim.app.ui.map.viewport import Viewport
from sim.app.ui.menu.dialogs import ask_name
from sim.app.ui.units import unit_for
from sim.arrays import Points
from sim.terrain.courses import CoursePlan
from sim.terrain.features.feature import rows_of
from sim.terrain.features.lines import resampled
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
    "times": Command("driving times", "", "R", "PadBack"),
    "clear": Command("forget the route", "", "Backspace", "PadDown"),
    "centre": Command("back to the vehicle", "", "C", ""),
    "build": Command("build a course", "", "B", ""),
}
BUILDING = {
    "add": Command("add a gate; drag one to move it", "Click", "Enter", "PadA"),
    "delete": Command("delete a gate", "Right click", "Backspace", "PadX"),
    "laps": Command("close the loop; more laps", "", "L", "PadDown"),
    "name": Command("name it", "", "N", ""),
    "race": Command("race it", "", "G", "PadUp"),
    "tint": COMMANDS["tint"]._replace(button=""),
    "build": Command("stop building", "", "B", "PadBack"),
}
_BUTTONS = {"Click": "LeftButton", "Right click": "RightButton"}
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
_AIM, _GRAB = 4, 12  # pixels by which a click may miss a place or a leg, and a gate


class Map(Panel):
    """One lasts through the session, so that it opens as it was left."""

    def __init__(
        self, drive: Drive, navigator: Navigator, editor: CourseEditor, questions: Questions
    ) -> None:
        self.questions = questions
        self._drive, self._navigator, self.editor, self.tinted = drive, navigator, editor, False
        self._ground: weakref.ref[Terrain] | None = None  # that the viewport was made for
        self.viewport = Viewport(None, (0, 0), Panel.size)
        self.pointer: tuple[float, float] | None = None  # None while keys aim, with the middle
        self._pressed_at: tuple[float, float] | None = None  # where the left button went down
        self._grabbed: int | None = None  # the gate that it went down on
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

    @property
    def commands(self) -> dict[str, Command]:
        return BUILDING if self.editor.plan else COMMANDS

    @property
    def gate_aimed_at(self) -> int | None:
        gaps = abs(np.array(self.editor.plan.gates if self.editor.plan else ()) - complex(*self.aim))
        reach = _GRAB * unit_for(self.size) * self.viewport.scale
        return int(gaps.argmin()) if (gaps < reach).any() else None

    @property
    def carried(self) -> int | None:
        """The gate that is being dragged."""
        return self._grabbed if self._dragged else None

    def leg_lines(self) -> list[Points]:
        """Of the course that is being built: straight, until the planner has found a way."""
        legs, ways = self.editor.plan.legs if self.editor.plan else [], self.editor.ways
        if self.editor.laid:
            points, gates = self.editor.laid.stage.points, self.editor.laid.stage.gate_points
            return [points[first : last + 1] for first, last in pairwise(gates[: len(legs) + 1])]
        return [ways[leg].points if leg in ways else np.array(leg) for leg in legs]

    def build(self, plan: CoursePlan | None) -> None:
        """Open the map on a course, or to begin a new one."""
        self.editor.open(plan)
        if self._drive.panels.current is not self:
            self.toggle()
        if plan and plan.gates:
            self.viewport.show(rows_of(np.array(plan.gates)))

    def toggle(self) -> None:
        if self._drive.panels.current is self:
            self._drive.panels.close()
            return
        self._drive.panels.open(self)
        self.update()
        if not (self.viewport.shows_all or self.editor.plan):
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
            self._grabbed = self.gate_aimed_at
        elif command := self._command_of(key, actions):
            self._grabbed = self._pressed_at = None
            self._do(command)
        elif move := next((_MOVES[name] for name in (key, *actions) if name in _MOVES), None):
            self._held[key], self.pointer = move, self.pointer if move[2] else None
        else:
            return not _PASSED_ON & set(actions)
        return True

    def release(self, key: str) -> None:
        self._held.pop(key, None)
        if key == "LeftButton" and self._pressed_at:
            carried, self._pressed_at, self._grabbed = self.carried, None, None
            if carried is not None:
                self.editor.move(carried, complex(*self.aim), self._slack)
            elif not self._dragged:
                self._do(self._command_of(key, []))

    def point(self, at: tuple[float, float]) -> None:
        self.pointer, held = at, self._pressed_at
        if held and (self._dragged or math.dist(at, held) > _DRAG * self.size[1]):
            if self._grabbed is None:
                self.viewport.pan(held[0] - at[0], held[1] - at[1])
            self._pressed_at, self._dragged = at, True

    def scroll(self, notches: float) -> None:
        self.viewport.zoom(_NOTCH ** min(max(notches, -50), 50), self.pointer or self.viewport.middle)

    def update(self) -> None:
        self._follow_ground()
        self.editor.update()
        self.questions.update(self.viewport.span)
        self._updates_held = self._updates_held + 1 if self._held else 0
        if self._held:
            right, down, closer = map(sum, zip(*set(self._held.values()), strict=True))
            pixels = _PAN * TICK * self.size[1] * min(self._updates_held / _SPEEDING_UP, 1.0)
            self.viewport.pan(right * pixels, down * pixels)
            self.viewport.zoom(_ZOOM ** (closer * TICK), self.pointer or self.viewport.middle)

    def closed(self) -> None:
        self._held, self._grabbed, self._pressed_at, self.pointer = {}, None, None, None

    def _follow_ground(self) -> None:
        terrain = self._drive.mode.terrain
        if self._ground is None or self._ground() is not terrain:
            self._ground = weakref.ref(terrain)
            self.viewport = Viewport(terrain.extent, self._drive.playback.frame.pose.position[:2], self.size)

    @property
    def _slack(self) -> float:
        """Metres by which a click may miss."""
        return min(_AIM * self.viewport.scale, 100.0)

    def _command_of(self, key: str, actions: list[str]) -> str:
        if self.editor.plan and (step := {"undo", "redo"} & set(actions)):
            return step.pop()
        found = (
            k for k, each in self.commands.items() if key in (each.key, each.button, _BUTTONS.get(each.mouse))
        )
        return next(found, "close" * (key == "PadB"))

    def _add_gate(self, plan: CoursePlan) -> None:
        """A click on a leg puts one in there, and one on the start closes the loop."""
        at, gate = complex(*self.aim), self.gate_aimed_at
        if gate is None:
            gaps = [abs(resampled(line, max(self._slack, 2.0)) - at).min() for line in self.leg_lines()]
            on_leg = gaps and min(gaps) < 1.5 * self._slack
            self.editor.add(at, self._slack, int(np.argmin(gaps)) + 1 if on_leg else None)
        elif gate == 0 and not plan.laps:
            self.editor.next_laps()

    def _do(self, command: str) -> None:
        editor, plan = self.editor, self.editor.plan
        match command:
            case "build":
                editor.close() if plan else self.build(None)
            case "add" if plan:
                self._add_gate(plan)
            case "delete" if plan and plan.gates:
                editor.remove(len(plan.gates) - 1 if self.gate_aimed_at is None else self.gate_aimed_at)
            case "name" if plan:
                ask_name(self._drive.panels, "Name the course", plan.name, editor.rename)
            case "laps":
                editor.next_laps()
            case "race":
                editor.race()
            case "undo":
                editor.undo()
            case "redo":
                editor.redo()
            case "plan":
                self._navigator.go_to(self.aim, max(self._slack, NEAR_ENOUGH))
            case "jump":
                self._navigator.jump_to(self.aim)
            case "tint":
                self.tinted = not self.tinted
                self.questions.show_times(False)
            case "times":
                self.tinted = False
                self.questions.show_times(not self.questions.shows_times)
            case "clear":
                self.questions.show_track(None)
                self._navigator.clear()
            case "centre":
                self.viewport.look_at(self._drive.playback.frame.pose.position[:2])
            case "close":
                self._drive.panels.close()
