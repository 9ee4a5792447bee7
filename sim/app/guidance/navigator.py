"""The navigator keeps a route to the goal up to date, and stands between the user's hands and the vehicle."""

import math
from functools import partial
from typing import TYPE_CHECKING

from sim.app.guidance import tour
from sim.app.guidance.journey import NEAR_ENOUGH, Journey
from sim.app.guidance.leg import Leg
from sim.app.guidance.searches import Point, Search, place_of, route_from
from sim.app.rally.race import Race
from sim.app.session.playback import Driver
from sim.arrays import Place
from sim.errors import InputError
from sim.navigation.route import Route
from sim.vehicles.places import landing_near, start_for
from sim.world import Controls, World

if TYPE_CHECKING:
    from sim.app.session.session import Session

_FAR_OFF = 40.0  # m from the route, beyond which it is planned again
_OFF = 7.0  # m; the same, at the moment when the autopilot is switched on
_THERE = 6.0  # m left, at which a person has arrived
_GRACE = 45  # beats in which to let go of the keys, after switching it on
_LONGEST_STOP = 300  # beats
_YIELDED = 0.008  # s of a beat that go to a search which the user is waiting for


class Navigator:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.journey: Journey | None = None
        self.leg: Leg | None = None
        self.search: Search | None = None
        self.driving = False  # the autopilot, outside a race
        self._next_leg: Search | None = None
        self._grace = self._braked = 0
        self._hands_on = False
        self._outdated = False  # the route must be planned again
        self._world, self._planned_for, self._planned_at = session.world, self._conditions(), (0.0, 0.0)

    @property
    def autopilot(self) -> bool:
        world = self._session.world
        return world.autopilot if isinstance(world, Race) else self.driving

    @property
    def waiting(self) -> bool:
        """For a search, with no route to use meanwhile."""
        return self.search is not None and self.leg is None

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
        self._ask(Search(self._world, "Finding a place", work, self._land, self._stay))

    def toggle_autopilot(self) -> None:
        session, world = self._session, self._session.world
        self._grace = _GRACE * self._hands_on
        if session.watching:
            session.notices.flash("A replay drives itself; Esc leaves it")
        elif self.autopilot:
            self._hand_over()
        elif isinstance(world, Race):
            world.autopilot = True
        else:
            self._follow_world()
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

    def beat(self, rewinding: bool) -> None:
        """Before each beat of the drive, also while it stands still."""
        session = self._session
        self._follow_world()
        if self.leg:
            self.leg.watch(self._world, by_hand=rewinding or not self.driving)
        if rewinding and self.leg:
            self.leg.restart()
        if self.journey and not (rewinding or session.sculptor.painting):
            self._review(self.journey)
        if search := self.search:
            search.gentle = not (session.halted or self.driving)
            if search.job.ended(0.0 if search.gentle else _YIELDED):
                self.search = None
                search.finish()

    def driver(self, user: Driver) -> Driver:
        """Who drives in this beat. Behind a panel, the sticks are busy with that."""
        wanted = user.controls(self._session.world)
        self._hands_on = bool(wanted.throttle or wanted.steer or wanted.brake) and not self._session.panel
        self._grace = max(self._grace - 1, 0) * self._hands_on
        if self.autopilot and self._hands_on and not self._grace:
            self._hand_over()
        return self if self.driving else user

    def controls(self, world: World) -> Controls:
        ready = self.leg and not (self._outdated or self._session.playback.rewinding)
        return self.leg.controls(world) if self.leg and ready else Controls(brake=1.0)

    def _review(self, journey: Journey) -> None:
        leg, world = self.leg, self._world
        strayed = leg and leg.astray > _FAR_OFF
        self._outdated |= self._conditions() != self._planned_for or bool(strayed and self.driving)
        if self._outdated:  # the autopilot stops first, so that the new route begins where it stands
            self._braked += 1
            rolling = self.driving and abs(world.speed) > 0.5 and self._braked < _LONGEST_STOP
            if self._session.halted or not rolling:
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
            self._ask(self._tour_from(start, gentle=False))
        else:
            work = partial(route_from, start, goal, self.journey.within)
            self._ask(Search(world, "Planning a route", work, self._take, self._refuse))

    def _tour_from(self, start: Place, gentle: bool) -> Search:
        assert self.journey
        self.journey.visited.append(complex(*start[:2]))
        work = partial(tour.next_leg, start, tuple(self.journey.visited), self.journey.legs)
        self.journey.legs += 1
        return Search(self._world, "Choosing where to go", work, self._take, self._recover, gentle)

    def _ask(self, search: Search) -> None:
        """A script waits for the answer, so that it repeats exactly."""
        if self._session.settings.personal:
            self.search = search
        else:
            search.finish()

    def _take(self, route: Route) -> None:
        self.leg = Leg(route, self._world)
        if self.journey and self.journey.goal is None:
            self._next_leg = self._tour_from(self.leg.end, gentle=True)

    def _refuse(self, error: InputError) -> None:
        """Someone who has strayed to where no route begins keeps the old one."""
        if self.leg is None:
            self.clear()
            self._session.notices.warn(str(error))

    def _arrive(self, journey: Journey) -> None:
        if following := self._next_leg:
            self.leg = self._next_leg = None
            self._ask(following)
        else:
            journey.finished_at = self._world.time
            self.clear()
            self._session.notices.flash("Arrived")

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
            self._place(start_for(world.terrain, world.vehicle))
        else:
            self._session.recover()
        journey.recoveries, self._outdated = journey.recoveries + 1, True

    def _land(self, place: Place) -> None:
        self._session.close_panel()
        self._place(place)
        self._outdated = self.journey is not None

    def _stay(self, error: InputError) -> None:
        self._session.notices.warn(str(error))
        self._outdated = self.journey is not None

    def _place(self, place: Place) -> None:
        self._world.place(*place)
        self._session.playback.branch()
        self._session.view.camera.snap()

    def _hand_over(self) -> None:
        if isinstance(world := self._session.world, Race):
            world.autopilot = False
        elif self.journey and self.journey.goal is None:
            self.clear()
        self.driving = False
        self._session.notices.flash("Autopilot off")

    def _begin(self, journey: Journey | None) -> None:
        self._session.drive_freely()
        self._follow_world()
        self._drop_route()
        self.journey, self._planned_for = journey, self._conditions()

    def _follow_world(self) -> None:
        """Other ground, a race or a replay ends the journey."""
        if self._world is not self._session.world:
            self._world = self._session.world
            self.clear()

    def _drop_route(self) -> None:
        for search in filter(None, (self.search, self._next_leg)):
            search.job.cancel()
        self.leg = self.search = self._next_leg = None
        self._outdated, self._braked = False, 0

    def _conditions(self) -> object:
        """All that a route depends on, besides its ends."""
        return self._session.world.vehicle, self._session.world.terrain.revision
