"""The brush in the user's hand: its tool, size and place, and the stroke under way."""

import math

from sim.render.camera.picking import pick
from sim.render.camera.view import View
from sim.terrain.brushes import TOOLS
from sim.terrain.edits import EDIT_REACH
from sim.terrain.ground import Terrain
from sim.vehicles.contact.pose import Pose
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK

RADII = (1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0)  # m
STRENGTHS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
_RISE = 0.8  # radii a second at full strength, so that every size makes the same shape
_BLEND = 12.0  # share a second of smooth's and flatten's full effect


class Sculptor:
    def __init__(self, terrain: Terrain) -> None:
        self.active = False
        self.tool = TOOLS[0]
        self._size, self._strength = float(RADII.index(4.0)), float(STRENGTHS.index(0.5))
        self.spot: tuple[float, float] | None = None  # under the brush; None on the sky
        self._terrain = terrain
        self._pointer: tuple[float, float] | None = None
        self._view: View | None = None
        self._aimed_from: object = None
        self._held = self._painting = self._dabbed = False
        self._level: float | None = None  # flatten's goal: the height where the stroke began

    @property
    def radius(self) -> float:
        return RADII[round(self._size)]

    @property
    def strength(self) -> float:
        return STRENGTHS[round(self._strength)]

    @property
    def painting(self) -> bool:
        return self._painting

    def toggle(self) -> None:
        self.end_stroke()
        self.active, self._pointer = not self.active, None

    def next_tool(self) -> None:
        self.end_stroke()
        self.tool = TOOLS[(TOOLS.index(self.tool) + 1) % len(TOOLS)]

    def resize(self, notches: float) -> None:
        self._size = min(max(self._size + notches, 0), len(RADII) - 1)

    def strengthen(self, notches: float) -> None:
        self._strength = min(max(self._strength + notches, 0), len(STRENGTHS) - 1)

    def move_to(self, terrain: Terrain) -> None:
        self.end_stroke()
        self._terrain, self.spot, self._view = terrain, None, None

    def point(self, at: tuple[float, float]) -> None:
        """The mouse, in shares of the window."""
        if self.active:
            self._pointer = at

    def aim(self, view: View) -> None:
        """Put the brush on the ground under the mouse."""
        self._view = view
        if not self.active or self._pointer is None:
            return
        # Rising ground would creep along the line of sight, so a still hand keeps its spot.
        aimed_from = self._pointer, tuple(view.origin[:2])
        if self._painting and self.spot and aimed_from == self._aimed_from:
            return
        self._aimed_from = aimed_from
        pixel = self._pointer[0] * view.size[0], self._pointer[1] * view.size[1]
        hit = pick(self._terrain, *view.ray(pixel))
        self.spot = None if hit is None else tuple(view.before_back(hit)[:2].tolist())

    def lead(self, vehicle: Vehicle, pose: Pose) -> None:
        """Until the mouse is used, the brush goes just ahead of the vehicle."""
        if self.active and self._pointer is None:
            ahead, yaw = 2 * vehicle.reach + self.radius, float(pose.yaw)
            x, y, _ = pose.position.tolist()
            self.spot = x - ahead * math.sin(yaw), y + ahead * math.cos(yaw)

    def hold(self, held: bool) -> None:
        """Whether the button that paints is down. One press is one stroke."""
        if held and not self._held and self.active:
            if self._view:  # the pointer may have jumped since the last frame, as on a touch screen
                self.aim(self._view)
            self._terrain.edits.begin_stroke()
            self._painting, self._dabbed, self._level = True, False, None
        elif not held and self._painting:
            if not self._dabbed:  # a click too quick for any beat still leaves a mark
                self.paint()
            self.end_stroke()
        self._held = held

    def end_stroke(self) -> None:
        if self._painting:
            self._painting = False
            self._terrain.edits.end_stroke()

    def paint(self) -> None:
        """One beat's worth, if a stroke is under way."""
        if not self._painting or self.spot is None or max(map(abs, self.spot)) > EDIT_REACH:
            return
        if self._level is None:
            self._level = float(self._terrain.height(*self.spot))
        rate = _RISE * self.radius if self.tool in ("raise", "lower") else _BLEND
        self._terrain.sculpt(self.tool, *self.spot, self.radius, rate * self.strength * TICK, self._level)
        self._dabbed = True
