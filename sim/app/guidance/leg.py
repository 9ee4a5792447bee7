"""A route in hand: how it is drawn, how much of it is left, and its autopilot."""

import numpy as np

from sim.arrays import Place
from sim.navigation.route import Route
from sim.render.props.items import Ribbon
from sim.world import TICK, Controls, World

_PATIENCE = round(30 / TICK)  # ticks without getting further, after which the autopilot is stuck
_LOOK_EVERY = 6  # ticks


class Leg:
    def __init__(self, route: Route, world: World) -> None:
        self.route, self.ribbon = route, Ribbon(np.column_stack([route.x, route.y]), "route")
        self._points, self._distance = route.x + 1j * route.y, route.distance
        self.left = route.length  # m
        self.astray = 0.0  # m from the vehicle to the route
        self.restart()
        self._look(world, by_hand=True)

    @property
    def end(self) -> Place:
        return float(self.route.x[-1]), float(self.route.y[-1]), float(self.route.yaw[-1])

    @property
    def arrived(self) -> bool:
        return bool(self._pilot.arrived)

    @property
    def stuck(self) -> bool:
        return bool(self._pilot.stuck) or self._idle > _PATIENCE

    def restart(self) -> None:
        """The autopilot forgets all that it has seen."""
        from sim.navigation.piloting.autopilot import Autopilot

        self._pilot, self._furthest, self._idle = Autopilot(self.route), 0.0, 0
        self._decided: tuple[int, Controls] | None = None

    def controls(self, world: World) -> Controls:
        """The autopilot is asked once for each tick, however long a pause or slow motion shows it."""
        if self._decided is None or self._decided[0] != world.state.ticks:
            self._decided = world.state.ticks, self._pilot.controls(world)
            progress = float(self._pilot.progress)
            self._idle = 0 if progress > self._furthest else self._idle + 1
            self._furthest, self.left = max(progress, self._furthest), float(self._distance[-1]) - progress
        return self._decided[1]

    def watch(self, world: World, by_hand: bool) -> None:
        if not world.state.ticks % _LOOK_EVERY:
            self._look(world, by_hand)

    def _look(self, world: World, by_hand: bool) -> None:
        apart = abs(self._points - complex(*world.pose.position[:2]))
        nearest = apart.argmin()
        self.astray = float(apart[nearest])
        if by_hand:
            self.left = float(self._distance[-1] - self._distance[nearest]) + self.astray
