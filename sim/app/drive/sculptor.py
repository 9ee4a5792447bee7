"""The tool in the user's hand: which it is, its size and place, and the brush's stroke under way."""

import math
from itertools import pairwise

import numpy as np

from sim.app.drive.builder import CLICK_TOOLS, Builder
from sim.app.notices import Notices
from sim.app.settings import next_in
from sim.arrays import Floats, Points
from sim.render.camera.view import View, pick
from sim.terrain.brushes import TOOLS
from sim.terrain.edits import EDIT_REACH
from sim.terrain.ground import Terrain
from sim.world import TICK
from sim.world.frame import Frame

RADII = (1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0)  # m
STRENGTHS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
_RISE = 0.8  # radii a second at full strength, so that every size makes the same shape
_BLEND = 12.0  # share a second of smooth's and flatten's full effect
_DAB_SPACING = 0.4  # radii between dabs along a stroke; further apart, its ridge would ripple
_LONGEST_LEAP = 200  # radii; the mouse has then crossed a skyline, and the ground between is left alone
_BENDS = 4  # of the mouse's places within one frame that a stroke passes through; each costs a ray
_RUN_UP = 40.0  # m before a ramp that the keys place

Point = tuple[float, float]


class Sculptor:
    def __init__(self, terrain: Terrain, notices: Notices) -> None:
        self.active, self._builder = False, Builder(notices)
        self._vehicle = 0j  # where it is
        self.tool = TOOLS[0]
        self._size, self._strength = float(RADII.index(8.0)), float(STRENGTHS.index(0.1))
        self.spot: Point | None = None  # under the brush; None on the sky
        self._terrain = terrain
        self._pointer: Point | None = None
        self._view: View | None = None
        self._aimed_from: object = None
        self._held = self._painting = self._dabbed = False
        self._level: float | None = None  # flatten's goal: the height where the stroke began
        self._passed: list[Point] = []  # where the mouse has been in this frame, in shares of the window
        self._path: list[Point] = []  # the ground that it has covered since the last dab, from that dab on
        self._updates_owed = 0  # that have passed since the last dab
        self._aimed = False  # since the last dab

    @property
    def radius(self) -> float:
        if self.tool in CLICK_TOOLS:
            return self._builder.width / 2 if self.tool == "road" else 1.0
        return RADII[round(self._size)]

    @property
    def description(self) -> str:
        if self.tool in CLICK_TOOLS:
            return self._builder.hint(self.tool, self._terrain)
        return f"{self.radius:g} m radius, {self.strength:.0%} strength"

    @property
    def preview(self) -> Points:
        """What a click would make or erase, as a line on the ground."""
        if self.spot is None or self.tool not in CLICK_TOOLS:
            return np.zeros(0, complex)
        return self._builder.preview(self.tool, self._terrain, complex(*self.spot), self._vehicle, self._eye)

    @property
    def _eye(self) -> Floats | None:
        """Where the line of sight through the mouse begins."""
        if self._view is None or self._pointer is None:
            return None
        (across, down), (width, height) = self._pointer, self._view.size
        return self._view.ray((across * width, down * height))[0]

    @property
    def strength(self) -> float:
        return STRENGTHS[round(self._strength)]

    @property
    def painting(self) -> bool:
        return self._painting

    def toggle(self) -> None:
        self.end_stroke()
        self._builder.end_road()
        self.active, self._pointer = not self.active, None

    def next_tool(self) -> None:
        self.end_stroke()
        self._builder.end_road()
        self.tool = next_in((*TOOLS, *CLICK_TOOLS), self.tool)

    def resize(self, notches: float) -> None:
        if self.tool == "road":
            self._builder.resize(notches)
        else:
            self._size = min(max(self._size + notches, 0), len(RADII) - 1)

    def strengthen(self, notches: float) -> None:
        if self.tool == "road":
            self._builder.resurface(notches)
        else:
            self._strength = min(max(self._strength + notches, 0), len(STRENGTHS) - 1)

    def move_to(self, terrain: Terrain) -> None:
        self.end_stroke()
        self._builder.end_road()
        self._terrain, self.spot, self._view = terrain, None, None

    def point(self, at: Point) -> None:
        """The mouse, in shares of the window."""
        if self.active:
            self._pointer = at
            if self._painting:
                self._passed.append(at)

    def aim(self, view: View) -> None:
        """Put the brush on the ground under the mouse."""
        self._view, self._aimed = view, True
        if not self.active or self._pointer is None:
            return
        # Rising ground would creep along the line of sight, so a still hand keeps its spot.
        aimed_from = self._pointer, tuple(view.origin[:2])
        if self._painting and self.spot and aimed_from == self._aimed_from:
            return
        self._aimed_from = aimed_from
        bends, self._passed = self._passed[:-1], []
        for pointer in (*bends[:: len(bends) // _BENDS + 1], self._pointer):
            hit = pick(self._terrain, *view.ray((pointer[0] * view.size[0], pointer[1] * view.size[1])))
            self.spot = None if hit is None else tuple(hit[:2].tolist())
            if self._painting:
                self._path = [*self._path, self.spot] if self.spot else []

    def lead(self, frame: Frame) -> None:
        """Until the mouse is used, the brush goes just ahead of the vehicle."""
        if not self.active:
            return
        x, y, _ = frame.pose.position.tolist()
        self._vehicle = complex(x, y)
        if self._pointer is None:
            ahead = 2 * frame.vehicle.reach + (_RUN_UP if self.tool == "ramp" else self.radius)
            yaw = float(frame.pose.yaw)
            self.spot = x - ahead * math.sin(yaw), y + ahead * math.cos(yaw)

    def hold(self, held: bool) -> None:
        """Whether the button that paints is down. One press is one stroke."""
        if held and not self._held and self.active:
            if self._view:  # the pointer may have jumped since the last frame, as on a touch screen
                self.aim(self._view)
            if self.tool not in CLICK_TOOLS:
                self._terrain.edits.begin_stroke()
                self._painting, self._dabbed, self._level = True, False, None
                self._passed, self._path, self._updates_owed = [], [self.spot] if self.spot else [], 0
            elif self.spot:
                self._builder.click(self.tool, self._terrain, complex(*self.spot), self._vehicle, self._eye)
        elif not held and self._painting:
            if self._view:
                self.aim(self._view)
            if not self._dabbed or len(self._path) > 1:  # a click or a flick too quick for any update
                self._updates_owed = max(self._updates_owed, 1)
            self.end_stroke()
        self._held = held

    def end_stroke(self) -> None:
        if self._painting:
            self._lay_paint()
            self._painting = False
            self._terrain.edits.end_stroke()

    def paint(self) -> None:
        """Add one update's worth, if a stroke is under way.

        The mouse's place is known only once a frame. So a slow frame's updates are saved up, and spread
        along the way that the mouse went meanwhile: laid one by one, they would leave a row of dots.
        """
        if self._painting:
            self._updates_owed += 1
            if self._aimed or self._view is None or self._pointer is None:
                self._lay_paint()

    def _lay_paint(self) -> None:
        updates, self._updates_owed, self._aimed = self._updates_owed, 0, False
        if not updates or self.spot is None or max(map(abs, self.spot)) > EDIT_REACH:
            return
        path, self._path = [*self._path, self.spot], [self.spot]
        if self._level is None:
            self._level = float(self._terrain.height(*path[0]))
        dabs = _dabs_along(path, self.radius)
        if self.tool in ("raise", "lower"):
            amount = _RISE * self.radius * self.strength * TICK * updates / len(dabs)
        else:  # each update takes a share of what the last one left
            amount = 1 - (1 - _BLEND * self.strength * TICK) ** (updates / len(dabs))
        for x, y in dabs:
            self._terrain.sculpt(self.tool, x, y, self.radius, amount, self._level)
        self._dabbed = True


def _dabs_along(path: list[Point], radius: float) -> list[Point]:
    """Evenly spaced places up to the path's end. Its start is left out, since the last dab was there."""
    along = np.cumsum([0.0, *(math.dist(*leg) for leg in pairwise(path))])
    if not _DAB_SPACING < along[-1] / radius < _LONGEST_LEAP:
        return path[-1:]
    places = np.linspace(0, along[-1], math.ceil(along[-1] / (_DAB_SPACING * radius)) + 1)[1:]
    x, y = (np.interp(places, along, each).tolist() for each in zip(*path, strict=True))
    return list(zip(x, y, strict=True))
