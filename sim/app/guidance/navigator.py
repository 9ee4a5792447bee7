"""The navigator keeps a route to the goal up to date, and stands between the user's hands and the vehicle."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sim.app.drive.drive import Drive
from sim.app.guidance import tour
from sim.app.guidance.leg import Leg
from sim.app.guidance.searches import Point, place_of, route_from
from sim.app.notices import Notices
from sim.arrays import Place
from sim.errors import InputError
from sim.jobs import Job, Jobs
from sim.navigation.route import Route
from sim.terrain.ground import working_copy
from sim.vehicles.places import landing_near, start_for
from sim.world import Controls, World

NEAR_ENOUGH = 15.0  # m from a goal where the vehicle cannot stand
_FAR_OFF = 40.0  # m from the route, beyond which it is planned again
_OFF = 7.0  # m; the same, at the moment when the autopilot is switched on
_THERE = 6.0  # m left, at which a person has arrived
_GRACE = 45  # updates in which to let go of the keys, after switching it on
_LONGEST_STOP = 300  # updates
_MOST_SETBACKS = 4  # in a row
_HEADWAY = 25.0  # m between two setbacks that are not in a row
_REMEMBERED = 40  # places


@dataclass
class Journey:
    """To one goal, or with None a tour."""

    goal: Point | None
    within: float = NEAR_ENOUGH
    finished_at: float | None = None  # s on the world's clock
    recoveries: int = 0
    legs: int = 0  # of a tour, planned so far
    visited: deque[complex] = field(default_factory=lambda: deque(maxlen=_REMEMBERED))  # where they began
    _setbacks: int = 0
    _setback_at: Point = (math.inf, math.inf)

    def note_setback(self, at: Point) -> int:
        """The vehicle is stuck there. Returns how many tries are left, counting the next."""
        in_a_row = math.dist(at, self._setback_at) < _HEADWAY
        self._setbacks, self._setback_at = self._setbacks * in_a_row + 1, at
        return _MOST_SETBACKS + 1 - self._setbacks


class Navigator:
    def __init__(self, drive: Drive, jobs: Jobs, notices: Notices) -> None:
        self._drive, self._jobs, self._notices = drive, jobs, notices
        self.journey: Journey | None = None
        self.leg: Leg | None = None
        self.search: Job[Any] | None = None
        self.driving = False  # the autopilot, in free driving
        self._next_leg: Job[Route] | None = None
        self._grace = self._braked = 0
        self._hands_on = False
        self._outdated = False  # the route must be planned again
        self._mode, self._planned_for, self._planned_at = drive.mode, self._conditions(), (0.0, 0.0)

    @property
    def autopilot(self) -> bool:
        return self.driving or self._drive.mode.autopilot

    @property
    def waiting(self) -> bool:
        """For a search, with no route to use meanwhile."""
        return self.search is not None and self.leg is None

    @property
    def _world(self) -> World:
        return self._drive.free.world

    def go_to(self, goal: Point, within: float = NEAR_ENOUGH) -> None:
        self._begin(Journey(goal, within))
        self._plan()

    def drive(self, route: Route) -> Journey:
        """Let the autopilot drive a route that is already planned."""
        self._begin(journey := Journey((float(route.x[-1]), float(route.y[-1]))))
        self.driving = True
        self._take(route)
        return journey

    def jump_to(self, point: Point) -> None:
        self._begin(self.journey)
        work = partial(landing_near, (*point, place_of(self._world)[2]))
        self._await(self._start("Finding a place", work), self._land, self._stay)

    def toggle_autopilot(self) -> None:
        self._follow_mode()
        self._grace = _GRACE * self._hands_on
        if self.autopilot:
            self._hand_over()
        elif not self._drive.is_free:
            self._drive.mode.autopilot = True
        else:
            self.driving = True
            if self.journey is None:
                self._begin(Journey(None))
                self._plan()
            elif self.leg:
                self.leg.restart()
                self._outdated |= self.leg.astray > _OFF

    def clear(self) -> None:
        """Forget the goal, and stop any search."""
        self._drop_route()
        self.journey, self.driving = None, False

    def update(self, rewinding: bool) -> None:
        """Before each update of the drive, also while it stands still."""
        self._follow_mode()
        if self.leg:
            self.leg.watch(self._world, by_hand=rewinding or not self.driving)
        if rewinding and self.leg:
            self.leg.restart()
        if self.journey and not (rewinding or self._drive.sculptor.painting):
            self._review(self.journey)

    def controls(self, wanted: Controls) -> Controls:
        """The user's, or else the autopilot's. Behind a panel, the sticks are busy with that."""
        self._hands_on = (
            bool(wanted.throttle or wanted.steer or wanted.brake) and not self._drive.panels.current
        )
        self._grace = max(self._grace - 1, 0) * self._hands_on
        if self.autopilot and self._hands_on and not self._grace:
            self._hand_over()
        if not self.driving:
            return wanted
        ready = not (self._outdated or self._drive.playback.rewinding)
        return self.leg.controls(self._world) if self.leg and ready else Controls(brake=1.0)

    def _review(self, journey: Journey) -> None:
        leg, world = self.leg, self._world
        strayed = leg and leg.astray > _FAR_OFF
        self._outdated |= self._conditions() != self._planned_for or bool(strayed and self.driving)
        if self._outdated:  # the autopilot stops first, so that the new route begins where it stands
            self._braked += 1
            rolling = self.driving and abs(world.speed) > 0.5 and self._braked < _LONGEST_STOP
            if self._drive.halted or not rolling:
                self._drop_route()
                self._plan()
        elif leg is None:
            return
        elif leg.arrived if self.driving else leg.left < _THERE < leg.route.length:
            self._arrive(journey)
        elif self.driving and leg.stuck:
            self._recover(InputError("the autopilot is stuck, and has given up"))
        elif strayed and not self.search and math.dist(place_of(world)[:2], self._planned_at) > _FAR_OFF:
            self._plan()

    def _plan(self) -> None:
        assert self.journey
        world, goal = self._world, self.journey.goal
        start = place_of(world)
        self._planned_for, self._planned_at, self._outdated = self._conditions(), start[:2], False
        if goal is None:
            self._await(self._tour_from(start), self._take, self._recover)
        else:
            work = partial(route_from, start, goal, self.journey.within)
            self._await(self._start("Planning a route", work), self._take, self._refuse)

    def _tour_from(self, start: Place) -> Job[Route]:
        assert self.journey
        self.journey.visited.append(complex(*start[:2]))
        work = partial(tour.next_leg, start, tuple(self.journey.visited), self.journey.legs)
        self.journey.legs += 1
        return self._start("Choosing where to go", work)

    def _start(self, name: str, work: Callable[..., Any]) -> Job[Any]:
        """`work` gets a copy of the terrain, the vehicle and a function for its progress."""
        return self._jobs.start(name, partial(work, working_copy(self._world.terrain), self._world.vehicle))

    def _await(
        self, job: Job[Any], found: Callable[[Any], None], failed: Callable[[InputError], None]
    ) -> None:
        def end(tell: Callable[[Any], None], outcome: object) -> None:
            self._follow_mode()
            if self.search is job and self._drive.panels.hiding:  # nothing may move the vehicle meanwhile
                self._await(job, found, failed)
            elif self.search is job:
                self.search = None
                tell(outcome)

        self.search = job
        self._jobs.when_done(job, partial(end, found), partial(end, failed))

    def _take(self, route: Route) -> None:
        self.leg = Leg(route, self._world)
        for note in route.notes:
            self._notices.tell(note)
        if self.journey and self.journey.goal is None:
            self._next_leg = self._tour_from(self.leg.end)

    def _refuse(self, error: InputError) -> None:
        """Someone who has strayed to where no route begins keeps the old one."""
        if self.leg is None:
            self.clear()
            self._notices.warn(error)

    def _arrive(self, journey: Journey) -> None:
        if following := self._next_leg:
            self.leg = self._next_leg = None
            self._await(following, self._take, self._recover)
        else:
            journey.finished_at = self._world.time
            self.clear()
            self._notices.flash("Arrived")

    def _recover(self, error: InputError) -> None:
        """A tour that keeps failing in one place starts afresh from the terrain's start."""
        assert self.journey
        journey, world = self.journey, self._world
        tries = journey.note_setback(place_of(world)[:2])
        self._drop_route()
        if not tries:
            self._refuse(error)
            return
        if journey.goal is None and tries == 1:
            self._drive.put(start_for(world.terrain, world.vehicle))
        else:
            self._drive.recover()
        journey.recoveries, self._outdated = journey.recoveries + 1, True

    def _land(self, place: Place) -> None:
        self._drive.panels.close()
        self._drive.put(place)
        self._outdated = self.journey is not None

    def _stay(self, error: InputError) -> None:
        self._notices.warn(error)
        self._outdated = self.journey is not None

    def _hand_over(self) -> None:
        self._drive.mode.autopilot = False
        if self.journey and self.journey.goal is None:
            self.clear()
        self.driving = False
        self._notices.flash("Autopilot off")

    def _begin(self, journey: Journey | None) -> None:
        self._drive.drive_freely()
        self._follow_mode()
        self._drop_route()
        self.journey, self._planned_for = journey, self._conditions()

    def _follow_mode(self) -> None:
        """Other ground, a race or a replay ends the journey."""
        if self._mode is not self._drive.mode:
            self._mode = self._drive.mode
            self.clear()

    def _drop_route(self) -> None:
        for search in filter(None, (self.search, self._next_leg)):
            search.cancel()
        self.leg = self.search = self._next_leg = None
        self._outdated, self._braked = False, 0

    def _conditions(self) -> object:
        """All that a route depends on, besides its ends."""
        return self._world.vehicle, self._world.terrain.revision
