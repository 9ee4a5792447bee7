"""Keeping a distance from the vehicle ahead, passing it where there is room, and waiting one's turn."""

import numpy as np

from sim.arrays import Bools, Floats, Ints, Points, toward, which
from sim.navigation.piloting.following import Aim, Observation
from sim.navigation.piloting.neighbours import Ahead, Roles, braking_of, lane_width, look_ahead
from sim.navigation.piloting.right_of_way import Turns, take_turns
from sim.navigation.piloting.route_table import RouteTable
from sim.terrain.ground import Terrain
from sim.vehicles.dynamics.steering import steering_of
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.traversability import assess, gap_to_solids

_LOOKING = 0.1  # s between looks at the others
_DECIDING = 0.4  # s between choices of lane
_PATIENCE = 2.0  # s behind a vehicle that stands still, before passing it
_MOST_PASSING = 32  # vehicles at once, which bounds the ground that is tried


class Traffic:
    """Each vehicle's `lane`, in metres to the left of its line, and its speed among the others."""

    def __init__(
        self, vehicle: Vehicle, crowd: Ints, overtake: Bools, active: Bools, watching: bool, one_route: bool
    ) -> None:
        """`crowd` is from `crowds_of`. Unless it is `watching`, each vehicle drives as if it were alone."""
        self._vehicle, self._overtake, self._active = vehicle, overtake, active
        self.lane: Floats = np.zeros(len(active))
        self._chosen, self._waited = np.zeros((2, len(active)))
        self._ahead: Ahead | None = None
        self._placed = np.zeros(len(active), bool)  # since the last look
        self._watching, self._time = watching, 0.0
        self._turns, self._one_route = Turns.none(len(active)), one_route
        self._held_back = np.zeros(len(active), bool)  # it gives way, or is in the queue behind one that does
        self._blocked = np.zeros(len(active))  # s, by another vehicle
        self._crowd = crowd

    @property
    def obstructed(self) -> Bools:
        """It has found no lane past a vehicle that stands still."""
        return self._waited > 4 * _PATIENCE

    def parked(self, observed: Observation, arrived: Bools) -> Bools:
        """Those that will not move out of the way, so that others must go round."""
        return (arrived | ~self._active) & (observed.speed == 0) & self._watching

    def forget(self, chosen: Bools) -> None:
        self.lane[chosen] = self._chosen[chosen] = self._waited[chosen] = 0.0
        self._ahead, self._placed = None, self._placed | chosen
        self._turns = self._turns._replace(stop=np.where(chosen, np.inf, self._turns.stop))

    def allow(
        self,
        terrain: Terrain,
        table: RouteTable,
        rows: Ints,
        observed: Observation,
        wanted: Aim,
        goals: Points,
        arrived: Bools,
        onward: Ints,
        time: float,
    ) -> tuple[Aim, Bools, Bools]:
        """`wanted` at a safe speed; who is waiting for another; and who is in the queue at their goal.

        `onward` is each one's row on its route: the same, or where its way back will join that.
        """
        if not self._watching:
            return wanted, np.zeros(len(rows), bool), np.zeros(len(rows), bool)
        vehicle, elapsed = self._vehicle, min(max(time - self._time, 0.0), 1.0)
        looking, deciding = (time // every != self._time // every for every in (_LOOKING, _DECIDING))
        if self._ahead is None:
            self._keep_lanes(table, rows, observed)
        if looking or self._ahead is None:
            parked = self.parked(observed, arrived)
            roles = Roles(self._turns.gives_way | arrived, parked, onward != rows, not self._one_route)
            self._ahead = look_ahead(vehicle, table, rows, observed, self.lane, roles)
        ahead, self._time, crawl = self._ahead, time, 0.05 * vehicle.top_speed
        if deciding and not self._one_route:
            stalled = self._blocked > _PATIENCE * np.where(self._held_back[ahead.who], 1, 10)
            driving = self._active & ~arrived
            self._turns = take_turns(terrain, vehicle, table, onward, observed, driving, stalled, self._turns)
        turns, held = self._turns, ahead.limit < wanted.speed
        to_go = np.maximum(turns.stop - table.progress[onward] - 0.3 * abs(observed.speed), 0.0)
        yielding, blocked = np.sqrt(2 * braking_of(vehicle, observed) * to_go), held & (ahead.limit < crawl)
        same_goal = abs(goals[ahead.who] - goals) < 2 * vehicle.reach
        # One whose own place is in a crowd first tries for a while to get there.
        crowded = (self._crowd[ahead.who] == self._crowd) & (arrived | (self._waited > 3 * _PATIENCE))
        queued = (ahead.limit < crawl * (1 + arrived)) & arrived[ahead.who] & (same_goal | crowded)

        # Behind a vehicle that is itself held up, it waits its turn. It passes any other that stands still.
        behind = held & self._held_back[ahead.who] & ~ahead.head_on & ~turns.has_way
        in_line = same_goal & (held | arrived)[ahead.who] & self._active[ahead.who] & ~ahead.head_on
        in_line = (in_line | behind) & ~_in_a_circle(blocked, ahead.who)
        self._held_back, self._blocked = (
            (yielding < wanted.speed) | behind,
            (self._blocked + elapsed) * blocked,
        )
        self._waited = np.where(held & (ahead.speed < crawl) & ~in_line, self._waited + elapsed, 0.0)
        slower = self._overtake & (ahead.speed < 0.96 * wanted.speed) & ~(arrived[ahead.who] & same_goal)
        if deciding:
            parked = (self._waited > _PATIENCE) | (~same_goal & arrived[ahead.who])
            oncoming = ahead.head_on & np.isfinite(ahead.limit) & (turns.lane[ahead.who] == 0)
            passing = ((held & (slower | parked)) | oncoming) & self._active & ~turns.gives_way
            self._choose_lanes(terrain, table, rows, observed, ahead, passing)
            self._chosen = np.where(turns.lane != 0, turns.lane, self._chosen)
        sidestep = 1.5 + (0.1 if self._one_route else 0.4) * abs(observed.speed)  # m/s
        self.lane = toward(self.lane, self._chosen, elapsed * sidestep)

        # It creeps out round a vehicle that stands still, and at last pushes past one that it cannot avoid.
        edging = (self._chosen != 0) & (abs(ahead.left - self._chosen) > 0.75 * lane_width(vehicle))
        edging |= (turns.lane != 0) & (wanted.astray > 1) & turns.gives_way[ahead.who]
        pushing = edging & (ahead.speed < crawl) & (ahead.next_limit > crawl) | (self._waited > 6 * _PATIENCE)
        limit = np.minimum(np.where(pushing, np.maximum(ahead.limit, 2 * crawl), ahead.limit), yielding)
        wanted = wanted._replace(
            speed=np.minimum(wanted.speed, limit * (limit > crawl / 2)),
            acceleration=np.minimum(wanted.acceleration, np.where(held | self._held_back, 0.0, np.inf)),
        )
        # It does not wait for one that is reversing towards it, and so soon backs away.
        blocked &= ~pushing & ~(ahead.head_on & (wanted.gear[ahead.who] < wanted.gear))
        return wanted, blocked | (yielding < crawl), queued

    def _keep_lanes(self, table: RouteTable, rows: Ints, observed: Observation) -> None:
        """A racer that is put down beside the line sets off in that lane, so a grid starts all at once."""
        left = ((observed.pivot - table.points[rows]) / table.direction[rows]).imag
        lanes = abs(left) / lane_width(self._vehicle)
        kept = self._placed & self._overtake & (lanes > 0.5) & (lanes < 1.6)
        self.lane[kept] = self._chosen[kept] = left[kept]
        self._placed[:] = False

    def _choose_lanes(
        self,
        terrain: Terrain,
        table: RouteTable,
        rows: Ints,
        observed: Observation,
        ahead: Ahead,
        passing: Bools,
    ) -> None:
        """Pull out on the side with more room, if it is open, and pull in again once past."""
        width = lane_width(self._vehicle)
        side = np.where(ahead.left < -0.3, 1.0, -1.0)
        staying = (self._chosen != 0) & ahead.beside
        pulling_out = passing & (self._chosen == 0)
        options = (
            ([staying, pulling_out], np.where(staying, self._chosen, ahead.left + side * width)),
            ([pulling_out], ahead.left - side * width),
        )
        self._chosen = np.zeros(len(rows))
        for groups, lanes in options:
            undecided = (self._chosen == 0) & (abs(lanes) < 1.6 * width)
            if len(k := np.concatenate([which(asking & undecided)[:_MOST_PASSING] for asking in groups])):
                self._chosen[k] = lanes[k] * lanes_open(
                    terrain, self._vehicle, table, rows[k], lanes[k], observed.speed[k]
                )


def _in_a_circle(waiting: Bools, who: Ints) -> Bools:
    """Whether each is one of some vehicles that all wait for each other."""
    circling = np.zeros(len(who), bool)
    if np.count_nonzero(waiting) > 1:
        front = np.where(waiting, who, np.arange(len(who)))
        for _ in range(len(who).bit_length()):
            front = front[front]
        circling[front] = waiting[front]
    return circling


def lanes_open(
    terrain: Terrain, vehicle: Vehicle, table: RouteTable, rows: Ints, lanes: Floats, speed: Floats
) -> Bools:
    """Whether the ground is easy for the next few seconds, `lanes` metres to the left of each line."""
    reach = 5 * vehicle.reach + 2.5 * abs(speed)
    looks = table.ahead(rows[:, None], reach[:, None] * np.linspace(0, 1, 32))
    line, direction = table.points[looks], table.direction[looks]
    origins = line + direction * (1j * lanes[:, None] - steering_of(vehicle).pivot)
    x, y, yaw = origins.real, origins.imag, np.angle(-1j * direction)
    easy = (
        (table.gear[looks] > 0) & (table.after[looks] > 0) & (table.curvature[looks] * lanes[:, None] < 0.3)
    )
    easy &= gap_to_solids(terrain, vehicle, x.ravel(), y.ravel(), yaw.reshape(-1, 1)).reshape(x.shape) > 0.6
    is_open = np.asarray(easy.all(axis=1))
    if len(k := which(is_open)):  # standing the vehicle there costs ten times as much as those tests
        found = assess(terrain, vehicle, x[k], y[k], yaw[k])
        easy = (found.hazards == 0) & (found.steepness < 0.75) & (found.depth < 0.3)
        # The top of a wall beside the line is easy ground too.
        rise = terrain.height(x[k], y[k]) - terrain.height(line[k].real, line[k].imag)
        is_open[k] = (easy & (abs(rise) < 0.6 * abs(origins - line)[k])).all(axis=1)
    return is_open
