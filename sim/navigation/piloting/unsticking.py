"""Noticing that a vehicle is getting nowhere, and backing it away to try again."""

import numpy as np

from sim.arrays import Bools, Floats, clamp
from sim.navigation.piloting.following import Aim, Observation
from sim.vehicles.spec.definition import Vehicle

_STANDING = 1.2  # s without moving or turning, after which it backs away
_CIRCLING = 7.0  # s without progress, likewise
_BACKING = 1.3  # s; each further try at one place is longer by half of this
_HOPELESS = 18.0  # s of trying at one place
_CLEAR = 10.0  # m of progress that leave a difficult place behind


class Unsticking:
    def __init__(self, vehicle: Vehicle, count: int) -> None:
        self._vehicle = vehicle
        self._step = min(0.4, 0.1 * vehicle.top_speed)  # m that count as a move
        self._place, self._facing, self._trouble = np.zeros((3, count), complex)
        self._standing, self._circling, self._backing, self._trying = np.zeros((4, count))  # s
        self._best, self._tries = np.full(count, -np.inf), np.zeros(count, np.int64)
        self.just_backed = np.zeros(count, bool)

    @property
    def hindered(self) -> Bools:
        """It has had to back away from something near here, and is going on again."""
        return (self._tries > 0) & (self._backing <= 0)

    @property
    def hopeless(self) -> Bools:
        return self._trying > _HOPELESS

    def restart(self, chosen: Bools) -> None:
        """Measure progress anew, along another line."""
        self._best[chosen], self._standing[chosen], self._circling[chosen] = -np.inf, 0.0, 0.0

    def forget(self, chosen: Bools) -> None:
        self.restart(chosen)
        self._backing[chosen], self._trying[chosen], self._tries[chosen] = 0.0, 0.0, 0

    def free(
        self, observed: Observation, wanted: Aim, progress: Floats, resting: Bools, elapsed: float
    ) -> Aim:
        """`wanted`, or its opposite for those that must back away. Those `resting` are still by choice."""
        moved = (
            resting
            | (abs(observed.origin - self._place) > self._step)
            | (abs(observed.facing - self._facing) > 0.2)
        )
        self._place, self._facing = np.where(
            moved, (observed.origin, observed.facing), (self._place, self._facing)
        )
        gained = resting | (progress - wanted.astray > self._best + self._step)
        self._best = np.where(gained, progress - wanted.astray, self._best)
        self._standing = np.where(moved, 0.0, self._standing + elapsed)
        self._circling = np.where(gained, 0.0, self._circling + elapsed)
        blocked = (self._standing > _STANDING) | (self._circling > _CIRCLING)
        if not np.count_nonzero(blocked | (self._tries > 0)):
            return wanted

        backing = self._backing > 0
        self._backing -= elapsed * backing
        self.just_backed = backing & (self._backing <= 0)
        self.restart(self.just_backed)
        blocked &= ~backing
        self._trouble = np.where(blocked & (self._tries == 0), observed.origin, self._trouble)
        self._tries += blocked
        self._backing = np.where(blocked, _BACKING * (1 + np.minimum(self._tries, 4)) / 2, self._backing)
        # The flag stays up for a second. After that the vehicle tries again, in case nobody recovers it.
        self._trying = (self._trying + elapsed * (self._tries > 0) * ~resting) % (_HOPELESS + 1)
        self.forget((abs(observed.origin - self._trouble) > _CLEAR) & gained & ~backing & (wanted.astray < 2))

        # Backing turns the nose towards the line. Later tries go straight, and then the other way.
        backing, side = self._backing > 0, np.array([-1.0, 1.0, 0.0])[self._tries % 3]
        turn = side * np.where(
            self._tries > 1, np.copysign(1.0, wanted.error), clamp(2 * wanted.error, -1, 1)
        )
        return wanted._replace(
            gear=np.where(backing, -wanted.gear, wanted.gear),
            curvature=np.where(backing, turn * 0.5 / self._vehicle.reach, wanted.curvature),
            speed=np.where(backing, 0.5 * self._vehicle.handling.reverse_speed, wanted.speed),
            acceleration=np.where(backing, 0.0, wanted.acceleration),
            error=np.where(backing, 0.0, wanted.error),
        )
