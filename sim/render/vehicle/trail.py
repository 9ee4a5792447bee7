"""Where the wheels have been. Marks and dust are drawn from this record, so they rewind with it."""

import math

import numpy as np

from sim.arrays import Floats
from sim.render.vehicle.interpolation import LEAP
from sim.terrain.ground import Terrain
from sim.vehicles.spec.definition import Vehicle
from sim.world import State

STRIDE = 0.45  # m between prints
PRINTS = 220
_MOST_LANES = 6

X, Y, Z, PRESSED = range(4)


class Trail:
    """Prints, oldest first. Each has the two edges of every lane: one lane a wheel, or one a track."""

    def __init__(self, vehicle: Vehicle) -> None:
        self.vehicle = vehicle
        rearmost = np.argsort(vehicle.hubs[:, 1], kind="stable")
        self._lanes = rearmost[: 2 if vehicle.tracks else _MOST_LANES]
        widths = [vehicle.tracks.width if vehicle.tracks else vehicle.wheels[n].width for n in self._lanes]
        self._half_widths = np.outer(widths, (-0.5, 0.5))[..., None]
        self.edges = np.zeros((0, len(self._lanes), 2, 4))
        self.times = self.speeds = self.numbers = np.zeros(0)
        self._revision = -1

    def record(self, state: State) -> None:
        """Call after every tick, forwards or backwards."""
        time = state.time
        if len(self.times) and self.times[-1] > time:
            self._keep(slice(int(np.searchsorted(self.times, time, side="right"))))
        contacts = state.pose.contact_points[self._lanes]
        moved = LEAP
        if len(self.times):
            (left, right), (x, y, _) = self.edges[-1, 0, :, :2].tolist(), contacts[0].tolist()
            moved = math.hypot((left[0] + right[0]) / 2 - x, (left[1] + right[1]) / 2 - y)
        if moved >= LEAP:
            self._keep(slice(0))
        if moved < STRIDE:
            return
        self._keep(slice(1 - PRINTS, None))
        edges = np.full((1, *self.edges.shape[1:]), np.nan)
        edges[..., :Z] = contacts[:, None, :2] + self._half_widths * state.pose.rotation[:2, 0]
        loads = state.pose.loads
        edges[..., PRESSED] = loads.any() if self.vehicle.tracks else (loads[self._lanes] > 0)[:, None]
        self.edges = np.concatenate([self.edges, edges])
        self.times, self.speeds = np.append(self.times, time), np.append(self.speeds, abs(state.speed))
        self.numbers = np.append(self.numbers, self.numbers[-1] + 1 if len(self.numbers) else 0)

    def lay_on(self, terrain: Terrain) -> Floats:
        """The edges with their heights, which are looked up only when drawn, and again after an edit."""
        if terrain.edits.revision != self._revision:
            self._revision = terrain.edits.revision
            self.edges[..., Z] = np.nan
        new = self.edges[len(self.edges) - np.isnan(self.edges[:, 0, 0, Z]).sum() :]
        if len(new):
            new[..., Z] = terrain.height(new[..., X], new[..., Y])
        return self.edges

    def _keep(self, kept: slice) -> None:
        self.edges, self.times = self.edges[kept], self.times[kept]
        self.speeds, self.numbers = self.speeds[kept], self.numbers[kept]
