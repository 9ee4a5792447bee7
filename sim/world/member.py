"""One vehicle of a fleet, made to look like a `World`, so that a player can drive among others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.errors import InputError
from sim.vehicles.dynamics.controls import CONTROLS, Controls
from sim.world.fleet import Fleet
from sim.world.state import FleetState, State
from sim.world.world import World, one_place


@dataclass(frozen=True, eq=False, repr=False)
class MemberState(State):
    """One vehicle's state that also holds the whole fleet's, so that restoring it rewinds them all."""

    fleet: FleetState

    def __reduce__(self) -> tuple[Any, ...]:
        return MemberState, (self._fleet, self.fleet)


class Member(World):
    """`step` drives the whole fleet: this vehicle by the controls given, and the rest by `others(fleet)`."""

    def __init__(self, fleet: Fleet, number: int, others: Callable[[Fleet], Controls]) -> None:
        self._fleet, self.number, self.others = fleet, range(len(fleet))[number], others
        self._mask = np.arange(len(fleet)) == self.number

    @property
    def fleet(self) -> Fleet:
        return self._fleet

    def step(self, controls: Controls) -> None:
        rest = self.others(self._fleet)
        rest.check_length(len(self._fleet))
        mixed = (np.where(self._mask, getattr(controls, name), getattr(rest, name)) for name in CONTROLS)
        self._fleet.step(Controls(*mixed))

    def place(self, x: float, y: float, yaw: float) -> None:
        self._fleet.place(*one_place(x, y, yaw), which=self._mask)

    def recover(self) -> None:
        self._fleet.recover(which=self._mask)

    def _own(self, whole: FleetState) -> State:
        return MemberState(whole[self.number]._fleet, whole)

    def _whole(self, state: State) -> FleetState:
        if not isinstance(state, MemberState):
            raise InputError("restore needs a state of this member, which holds the whole fleet's")
        return state.fleet
