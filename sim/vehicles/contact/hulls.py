"""The working state of many copies of one vehicle on their way to rest. `sprung` holds the method."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from sim.arrays import Bools, Floats, which
from sim.terrain.ground import Terrain
from sim.vehicles.contact.chassis import Chassis, chassis_of
from sim.vehicles.contact.local_ground import LocalGround
from sim.vehicles.contact.pose import Pose, SparseLoads, body_axes
from sim.vehicles.spec.definition import Vehicle


@dataclass(eq=False)
class Hulls:
    """Hulls run along the last axis of every array. Lengths are metres, and angles radians."""

    chassis: Chassis
    gravity: str
    ground: LocalGround
    x: Floats  # in the world
    y: Floats
    z: Floats  # above the origin of the local ground
    yaw: Floats
    pitch: Floats
    roll: Floats
    travel: Floats  # (wheels, hulls)
    sines: Floats  # (wheels, hulls): where each rim touches, as in `rims`
    loads: Floats  # (wheels, hulls) as shares of the weight
    skid_loads: Floats | None  # (skids, hulls); None while only the wheels are in play
    clearance: Floats
    restless: Bools  # not yet at rest
    last_move: Floats  # (3, hulls): the lift, pitch and roll that the last pass found
    last_size: Floats  # how far that would move a wheel
    step_scale: Floats  # the share of its move that a pass makes

    @staticmethod
    def level(terrain: Terrain, vehicle: Vehicle, x: Floats, y: Floats, yaw: Floats, gravity: str) -> "Hulls":
        """Upright at x, y and yaw of shape (hulls,), and at no particular height."""
        chassis, ground = chassis_of(vehicle), LocalGround.around(terrain, x, y, vehicle.reach)
        z, pitch, roll, clearance, last_size, step_scale = np.zeros((6, len(x)))
        travel, sines, loads = np.zeros((3, len(vehicle.wheels), len(x)))
        restless, last_move = np.ones(len(x), bool), np.zeros((3, len(x)))
        yaw = np.arctan2(np.sin(yaw), np.cos(yaw))  # within ±π, where float32 still has its digits
        state = travel, sines, loads, None, clearance, restless, last_move, last_size, step_scale
        x, y = x.copy(), y.copy()  # `repeat` writes to every array, and the caller's may be read-only
        return Hulls(chassis, gravity, ground, x, y, z, yaw, pitch, roll, *state)

    def frame(self) -> Floats:
        """The bodies' axes and origins, as `Chassis` takes them."""
        axes = body_axes(*np.array([self.yaw, self.pitch, self.roll], np.float32))
        origin = np.array([self.x - self.ground.origin[0], self.y - self.ground.origin[1], self.z])
        return np.concatenate([axes, origin[:, None]], axis=1, dtype=np.float32)

    def repeat(self, step: Callable[["Hulls"], None], times: int) -> None:
        """Run `step` on the restless hulls, up to that many times. It says which are restless after it."""
        self.last_size[:], self.step_scale[:] = np.inf, 1.0
        self._repeat(step, times)

    def _repeat(self, step: Callable[["Hulls"], None], times: int) -> None:
        while times and self.restless.all():
            step(self)
            times -= 1
        if not times or not self.restless.any():
            return
        chosen = which(self.restless)
        arrays = {name: getattr(self, name) for name in _CHANGING if getattr(self, name) is not None}
        some = replace(self, ground=self.ground[chosen], **{k: v.take(chosen, -1) for k, v in arrays.items()})
        some._repeat(step, times)
        for name in _CHANGING:
            if (array := getattr(some, name)) is not None:
                if name not in arrays:
                    setattr(self, name, np.zeros((len(array), len(self.x))))
                getattr(self, name)[..., chosen] = array

    def pose(self) -> Pose:
        position = np.array([self.x, self.y, self.ground.origin[2] + self.z])
        axes, travel = body_axes(self.yaw, self.pitch, self.roll), self.chassis.within_limits(self.travel)
        centres, contacts = self.chassis.wheel_points(position, axes, travel, self.sines)
        skid_loads = SparseLoads.none(len(self.chassis.skids))
        if self.skid_loads is not None:
            scraping = which(self.skid_loads.max(axis=0) > 0)
            skid_loads = SparseLoads.of_some(scraping, self.skid_loads[:, scraping].T)
        return Pose(
            position=position.T,
            rotation=axes.transpose(2, 0, 1),
            wheel_centers=centres.T,
            contact_points=contacts.T,
            travel=travel.T,
            loads=self.loads.T,
            clearance=self.clearance,
            _skid_loads=skid_loads,
            _vehicle=self.chassis.vehicle,
        )


_CHANGING = [field.name for field in fields(Hulls) if field.name not in ("chassis", "gravity", "ground")]
