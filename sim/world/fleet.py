"""`Fleet`: any number of vehicles of one kind, driven in one step."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import Floats, Ints, finite_arrays, gather, scatter
from sim.errors import InputError
from sim.terrain.field import FURTHEST
from sim.terrain.ground import Terrain, off_the_map
from sim.terrain.watch import GroundWatch
from sim.vehicles.contact.pose import Pose
from sim.vehicles.dynamics.controls import Controls
from sim.vehicles.dynamics.model import FleetModel
from sim.vehicles.dynamics.motion import Bodies, Motion
from sim.vehicles.dynamics.seating import follow_ground, seated
from sim.vehicles.dynamics.step import step
from sim.vehicles.places import recovery_places
from sim.vehicles.spec.definition import Vehicle
from sim.world.state import FleetState, State


class Fleet:
    """x, y and yaw are numbers or flat arrays that broadcast. A call that raises leaves the fleet as it was.

    Assigning to `terrain`, `vehicle`, `contact` or `gravity` seats the vehicles again at once.
    """

    def __init__(
        self,
        terrain: Terrain,
        vehicle: Vehicle,
        x: ArrayLike,
        y: ArrayLike,
        yaw: ArrayLike = 0.0,
        contact: str = "sprung",
        gravity: str = "body",
        collide: bool = False,
    ) -> None:
        if not isinstance(collide, bool | np.bool_):
            raise InputError(f"collide must be True or False, not {collide!r:.60}")
        motion = _standing_at(*finite_arrays(**_flat(x=x, y=y, yaw=yaw)))
        if not len(motion.yaw):
            raise InputError("x, y and yaw are empty: a fleet needs at least one vehicle")
        model = FleetModel(terrain, vehicle, len(motion.yaw), contact, gravity, bool(collide))
        self._adopt(model, 0, seated(model, model.everyone, motion))
        _warn_if_off_map(terrain, motion)

    def __len__(self) -> int:
        return len(self._state)

    @property
    def state(self) -> FleetState:
        return self._state

    @property
    def pose(self) -> Pose:
        return self._state.pose

    @property
    def speed(self) -> Floats:
        """In m/s along the ground; negative in reverse."""
        return self._state.speed

    @property
    def velocity(self) -> Floats:
        """In m/s east, north and up; shape (vehicles, 3)."""
        return self._state.velocity

    @property
    def time(self) -> float:
        """In seconds since the fleet was made."""
        return self._state.time

    @property
    def collide(self) -> bool:
        return self._model.collide

    @property
    def terrain(self) -> Terrain:
        return self._model.terrain

    @terrain.setter
    def terrain(self, terrain: Terrain) -> None:
        motion = self._state._bodies.motion
        model = FleetModel(terrain, self.vehicle, len(self), self.contact, self.gravity, self.collide)
        self._seat(model, model.everyone, Motion.at_rest(motion.place, motion.yaw))

    @property
    def vehicle(self) -> Vehicle:
        return self._state.vehicle

    @vehicle.setter
    def vehicle(self, vehicle: Vehicle) -> None:
        self._refit(vehicle, self.contact, self.gravity)

    @property
    def contact(self) -> str:
        return self._state.contact

    @contact.setter
    def contact(self, contact: str) -> None:
        self._refit(self.vehicle, contact, self.gravity)

    @property
    def gravity(self) -> str:
        return self._state.gravity

    @gravity.setter
    def gravity(self, gravity: str) -> None:
        self._refit(self.vehicle, self.contact, gravity)

    def step(self, controls: Controls) -> None:
        """Drive on for one tick."""
        if not isinstance(controls, Controls):
            raise InputError(f"step needs a Controls, not {controls!r:.60}")
        controls.check_length(len(self))
        self.follow_ground()
        self._show(self._state.ticks + 1, step(self._model, self._state._bodies, controls))

    def place(self, x: ArrayLike, y: ArrayLike, yaw: ArrayLike, which: ArrayLike | None = None) -> None:
        """Stand the vehicles of the mask `which` there, at rest. Arrays are for all, or for just those."""
        chosen, where = self._chosen(which), []
        for name, values in _flat(x=x, y=y, yaw=yaw).items():
            if len(values) not in (1, len(self), len(chosen)):
                counts = f"{len(self)}" if which is None else f"{len(self)}, or {len(chosen)} chosen"
                raise InputError(f"{name} must have one value for each vehicle ({counts}), not {len(values)}")
            where.append(values[chosen] if len(values) == len(self) else np.broadcast_to(values, len(chosen)))
        motion = _standing_at(*where)
        _warn_if_off_map(self.terrain, motion)
        self._seat(self._model, chosen, motion)

    def recover(self, which: ArrayLike | None = None) -> None:
        """Stand the vehicles of the mask `which` on the nearest ground that they can drive away from."""
        chosen, motion = self._chosen(which), self._state._bodies.motion
        others = np.delete(motion.place, chosen) if self.collide else None
        stuck = gather(motion, chosen)
        places, yaws = recovery_places(self.terrain, self.vehicle, stuck.place, stuck.yaw, others)
        self._seat(self._model, chosen, Motion.at_rest(places, yaws))

    def follow_ground(self) -> None:
        """Move the vehicles with any ground that has been sculpted. `step` does so by itself."""
        if self._watch.stale(self.terrain):
            self.restore(self._state)

    def restore(self, state: FleetState | State) -> None:
        """Go back to an earlier `state` exactly, with its vehicle, contact and gravity, on today's ground.

        Given one vehicle's state, every vehicle takes it.
        """
        if isinstance(state, State):
            state = state._fleet[[0] * len(self)]
        if not isinstance(state, FleetState):
            raise InputError(f"restore needs a fleet's state or a world's, not {state!r:.60}")
        if len(state) != len(self):
            vehicles = f"{len(state)} vehicle{'s' * (len(state) != 1)}"
            raise InputError(f"the state is of {vehicles}, and this fleet has {len(self)}")
        model = self._model
        if (state.vehicle, state.contact, state.gravity) != (model.vehicle, model.contact, model.gravity):
            model = FleetModel(
                self.terrain, state.vehicle, len(self), state.contact, state.gravity, self.collide
            )
        bodies = follow_ground(model, state._bodies)
        self._adopt(model, state.ticks, bodies)
        self._state = state if bodies is state._bodies else replace(state, _bodies=bodies)

    def _adopt(self, model: FleetModel, ticks: int, bodies: Bodies) -> None:
        self._model, self._watch = model, GroundWatch(model.terrain)
        self._show(ticks, bodies)

    def _show(self, ticks: int, bodies: Bodies) -> None:
        model = self._model
        self._state = FleetState(model.vehicle, model.contact, model.gravity, ticks, bodies)

    def _refit(self, vehicle: Vehicle, contact: str, gravity: str) -> None:
        model = FleetModel(self.terrain, vehicle, len(self), contact, gravity, self.collide)
        self._seat(model, model.everyone, self._state._bodies.motion)

    def _seat(self, model: FleetModel, chosen: Ints, motion: Motion) -> None:
        if not chosen.size:
            return
        bodies, before = seated(model, chosen, motion), self._state._bodies
        if model.vehicle is self.vehicle:  # the wheels stay as they have turned
            bodies = bodies._replace(rolled=before.rolled[chosen], turned=before.turned[chosen])
        if len(chosen) < len(self):
            bodies = follow_ground(model, scatter(before, chosen, bodies))
        self._adopt(model, self._state.ticks, bodies)

    def _chosen(self, which: ArrayLike | None) -> Ints:
        if which is None:
            return self._model.everyone
        try:
            mask = np.asarray(which)
        except ValueError:
            mask = np.zeros(0)
        if mask.dtype != bool or mask.shape != (len(self),) or np.ma.is_masked(which):
            bools = f"{len(self)} bool{'s' * (len(self) > 1)}"
            raise InputError(f"which must be {bools}, one for each vehicle, not {which!r:.60}")
        return np.flatnonzero(mask)


def _flat(**named: ArrayLike) -> dict[str, Floats]:
    arrays = {name: np.atleast_1d(finite_arrays(**{name: value})[0]) for name, value in named.items()}
    for name, array in arrays.items():
        if array.ndim > 1:
            raise InputError(f"{name} must be a number or a flat array, not an array of shape {array.shape}")
        if name != "yaw" and abs(array).max(initial=0) > FURTHEST:
            raise InputError(f"{name} must be within ±{FURTHEST:g} m")
    return arrays


def _standing_at(x: Floats, y: Floats, yaw: Floats) -> Motion:
    return Motion.at_rest(x + 1j * y, np.where(abs(yaw) > np.pi, np.arctan2(np.sin(yaw), np.cos(yaw)), yaw))


def _warn_if_off_map(terrain: Terrain, motion: Motion) -> None:
    if terrain.extent is None:
        return
    (width, depth), x, y = terrain.extent, motion.place.real, motion.place.imag
    if (off := np.flatnonzero((x < 0) | (x > width) | (y < 0) | (y > depth))).size:
        warnings.warn(off_the_map(terrain, x[off[0]], y[off[0]]), stacklevel=3)
