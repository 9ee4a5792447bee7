"""`Autopilot`: a driver that follows routes. Like the keys, it only gives `Controls`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim.arrays import finite_arrays
from sim.errors import InputError
from sim.navigation.piloting.controller import ControllerState
from sim.navigation.piloting.crowds import Crowds
from sim.navigation.piloting.traffic import Traffic
from sim.navigation.piloting.unsticking import Unsticking
from sim.navigation.route import Route
from sim.vehicles.dynamics.controls import Controls
from sim.world import Fleet, World

_PACES = 0.05, 1.5
_MEMORIES = Crowds, Traffic, Unsticking  # the parts of a controller that driving writes to


class Autopilot:
    """Drives a `World`, or every vehicle of a `Fleet`, along one route or along one each.

    `pace` scales the route's speeds, and `overtake` lets a vehicle pass a slower one. Where `active` is
    false someone else drives: the vehicle is watched, and its controls are zero. Each of the three is one
    value, or one for each vehicle. So are `arrived`, `stuck` and `progress`, as of the last `controls`.
    Without `keep_distance` each vehicle drives as if it were alone. On a route with laps, `near` tells
    about how many metres along it each vehicle is at first.
    """

    def __init__(
        self,
        route: Route | Sequence[Route],
        *,
        pace: ArrayLike = 1.0,
        overtake: ArrayLike = False,
        active: ArrayLike = True,
        keep_distance: bool = True,
        near: ArrayLike = 0.0,
    ) -> None:
        routes = list(route) if isinstance(route, list | tuple) else [route]
        if not routes or not all(isinstance(each, Route) for each in routes):
            raise InputError(
                f"an autopilot needs a route from plan_route, or a list of them, not {route!r:.60}"
            )
        self.route, self._keep_distance = route, keep_distance
        self._routes: list[Any] = routes
        self._options = finite_arrays(pace=pace, overtake=overtake, active=active, near=near)
        if self._options[0].ndim > 1 or not ((pace := self._options[0]) == pace.clip(*_PACES)).all():
            raise InputError(f"pace must be a number or a flat array, from {_PACES[0]:g} to {_PACES[1]:g}")
        self._controller: ControllerState | None = None
        self._single = False

    def __copy__(self) -> "Autopilot":
        """One with the same memory, which goes on without changing this one's."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _controller=self._controller and _forked(self._controller))
        return twin

    @property
    def arrived(self) -> Any:
        """At rest at the goal, or in the queue behind a vehicle that is."""
        return self._report("arrived", np.False_)

    @property
    def stuck(self) -> Any:
        """It has tried in vain to free itself, and its owner should recover it."""
        return self._report("stuck", np.False_)

    @property
    def progress(self) -> Any:
        """Metres along the route, up to its `length`."""
        return self._report("progress", np.float64(0))

    def controls(self, world: World | Fleet) -> Controls:
        """For the next tick. The vehicles may have been rewound, placed or recovered since the last."""
        if not isinstance(world, World | Fleet):
            raise InputError(f"controls needs a World or a Fleet, not {world!r:.60}")
        self._single, count = isinstance(world, World), np.size(world.speed)
        if (
            not self._controller
            or self._controller.vehicle is not world.vehicle
            or len(self._controller.arrived) != count
        ):
            self._controller = ControllerState(world.vehicle, self._keep_distance, *self._for_each(count))
        throttle, steer, brake = self._controller.drive(world.terrain, world.pose, world.speed, world.time)
        if self._single:
            return Controls(throttle.item(), steer.item(), brake.item())
        return Controls(throttle, steer, brake)

    def _for_each(self, count: int) -> list[Any]:
        if len(self._routes) not in (1, count):
            vehicles = f"{count} vehicle{'s' * (count > 1)}"
            raise InputError(f"there are {len(self._routes)} routes for {vehicles}: give one, or one each")
        if self._options[0].size not in (1, count):
            raise InputError(f"pace, overtake and active need one value, or one for each vehicle ({count})")
        pace, overtake, active, near = (np.broadcast_to(each, count) for each in self._options)
        return [self._routes * (count // len(self._routes)), pace, overtake != 0, active != 0, near]

    def _report(self, name: str, at_first: Any) -> Any:
        if self._controller is None:
            return at_first if isinstance(self.route, Route) else np.full(len(self._routes), at_first)
        values = getattr(self._controller, name)
        return values.item() if self._single else values.copy()


def _forked(memory: Any) -> Any:
    """A copy of all that driving writes to. Vehicles and routes never change, so they are shared."""
    twin = object.__new__(type(memory))
    parts = vars(twin)
    for name, part in vars(memory).items():
        if isinstance(part, np.ndarray):
            parts[name] = part.copy()
        else:
            parts[name] = _forked(part) if isinstance(part, _MEMORIES) else part
    return twin
