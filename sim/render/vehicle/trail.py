"""Where the wheels have been. Marks and dust are drawn from this record, so they rewind with it."""

import math

import numpy as np

from sim.arrays import Floats, Ints
from sim.terrain.ground import Terrain
from sim.terrain.scenery.surfaces import GRASS, SAND
from sim.terrain.watch import GroundWatch
from sim.vehicles.spec.definition import Vehicle
from sim.world.frame import LEAP, Frame

STRIDE = 0.45  # m between prints
PRINTS = 220
_MOST_LANES = 6
_SLIDING = (0.25, 0.5)  # the shares of a wheel's travel that are slip, at which a slide starts and is full

X, Y, Z, PRESSED, SURFACE = range(5)  # the fields of an edge
TIME, NUMBER, SPEED, SLIDE, EAST, NORTH = range(6)  # and of a print; the last two are its unit direction


class Trail:
    """Prints, oldest first. Each has the two edges of every lane: one lane a wheel, or one a track."""

    def __init__(self, vehicle: Vehicle) -> None:
        self.vehicle = vehicle
        rearmost = np.argsort(vehicle.hubs[:, 1], kind="stable")
        self._lanes = rearmost[: 2 if vehicle.tracks else _MOST_LANES]
        widths = [vehicle.tracks.width if vehicle.tracks else vehicle.wheels[n].width for n in self._lanes]
        self._half_widths = np.outer(widths, (-0.5, 0.5))[..., None]
        self.edges = np.zeros((0, len(self._lanes), 2, 5))
        self.prints = np.zeros((0, 6))
        self._spin: float | None = None  # of the rearmost wheel, at the last print
        self._watch = GroundWatch()

    def record(self, frame: Frame) -> None:
        """Call after every tick, forwards or backwards."""
        time, pose = frame.time, frame.pose
        if len(self.prints) and self.prints[-1, TIME] > time:
            self._keep(slice(int(np.searchsorted(self.prints[:, TIME], time, side="right"))))
            self._spin = None
        contacts = pose.contact_points[self._lanes]
        east, north = LEAP, 0.0
        if len(self.prints):
            (left, right), (x, y, _) = self.edges[-1, 0, :, :2].tolist(), contacts[0].tolist()
            east, north = x - (left[0] + right[0]) / 2, y - (left[1] + right[1]) / 2
        moved = math.hypot(east, north)
        if moved < STRIDE:
            return
        self._keep(slice(0) if moved >= LEAP else slice(1 - PRINTS, None))
        east, north, across = east / moved, north / moved, pose.rotation[:2, 0]
        slide = self._slide(frame, moved, float(across @ (east, north))) if len(self.prints) else 0.0
        self._spin = frame.wheel_spin[self._lanes[0]]
        if slide:  # a tyre that slides sideways still leaves a mark of its full width
            across = np.array([north, -east]) * math.copysign(1.0, across @ (north, -east))

        edges = np.full((1, *self.edges.shape[1:]), np.nan)
        edges[..., :Z] = contacts[:, None, :2] + self._half_widths * across
        edges[..., PRESSED] = (
            pose.loads.any() if self.vehicle.tracks else (pose.loads[self._lanes] > 0)[:, None]
        )
        number = self.prints[-1, NUMBER] + 1 if len(self.prints) else 0
        self.edges = np.concatenate([self.edges, edges])
        self.prints = np.concatenate([self.prints, [(time, number, abs(frame.speed), slide, east, north)]])

    def lay_on(self, terrain: Terrain) -> Floats:
        """The edges with their heights and surfaces, which are looked up when drawn and after an edit."""
        if self._watch.catch_up(terrain):
            self.edges[..., Z] = np.nan
        if len(self.edges) and math.isnan(self.edges[-1, 0, 0, Z]):
            new = self.edges[np.isnan(self.edges[:, 0, 0, Z]).argmax() :]
            heights = terrain.height(new[..., X], new[..., Y])
            new[..., SURFACE] = _surfaces(terrain, new[..., :1, X], new[..., :1, Y], heights[..., :1])
            level = terrain.land.water_levels(new[..., X], new[..., Y])
            new[..., Z] = np.maximum(heights, level)  # a wake lies on the water
        return self.edges

    def _slide(self, frame: Frame, moved: float, sideways: float) -> float:
        """From 0 to 1: how much the rearmost wheel has slid since the last print, sideways or locked."""
        if self.vehicle.tracks or self._spin is None:  # tracks slip sideways in every turn
            return 0.0
        wheel = self._lanes[0]
        rolled = abs(frame.wheel_spin[wheel] - self._spin) * self.vehicle.wheels[wheel].radius
        slip, (start, full) = max(abs(sideways), 0.8 - rolled / moved), _SLIDING
        return min(max((slip - start) / (full - start), 0.0), 1.0)

    def _keep(self, kept: slice) -> None:
        self.edges, self.prints = self.edges[kept], self.prints[kept]


def _surfaces(terrain: Terrain, x: Floats, y: Floats, heights: Floats) -> Ints:
    land = terrain.land
    return (
        np.full(x.shape, SAND if land.biome.sandy else GRASS) if land.plain else land.surfaces(x, y, heights)
    )
