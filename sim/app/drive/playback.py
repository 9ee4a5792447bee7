"""A mode in the user's time: running, paused, slowed or going backwards.

A fixed update is a sixtieth of a second of the user's time. It is usually one tick forward, but it is one
back while rewinding, a part of one in slow motion, and none in a pause.
"""

from collections.abc import Callable

from sim.app.drive.logbook import Breadcrumbs, JumpMeter
from sim.app.modes.mode import Mode
from sim.render.vehicle.trail import Trail
from sim.world import Controls
from sim.world.frame import Frame, interpolate

SLOW_MOTION = 5  # updates a tick


class Playback:
    def __init__(self, mode: Mode) -> None:
        self.paused = self.slow = self.rewinding = False
        self.controls = Controls()  # of the last update
        self.listeners: list[Callable[[Mode], None]] = []  # called after each tick, forwards or backwards
        self.start(mode)

    @property
    def frame(self) -> Frame:
        """The user's vehicle, as of the last tick."""
        return self.mode.frame.first

    def start(self, mode: Mode) -> None:
        self.mode = mode
        self.trail, self.breadcrumbs, self.jumps = Trail(mode.frame.vehicle), Breadcrumbs(), JumpMeter()
        self._before, self._updates_into_tick = mode.frame, 0

    def update(self, controls: Controls, rewinding: bool) -> None:
        self.controls, self.rewinding = controls, rewinding
        if self.mode.scrub(float(controls.steer), None):
            self.hold_still()
        elif self.paused and not rewinding:
            self.follow_ground()
        elif self.slow and self._updates_into_tick < SLOW_MOTION - 1:
            self._updates_into_tick += 1
        else:
            self._before = self.mode.frame
            self._tell(self.mode.go_back() if rewinding else self.mode.advance(controls, assisted=self.slow))

    def between(self, share: float) -> Frame:
        """The user's vehicle as it is this far, from 0 to 1, into the present update."""
        return interpolate(self._before.first, self.frame, self._share_of_tick(share))

    def rivals(self, share: float) -> Frame | None:
        """The other vehicles at that moment, if there are any."""
        after = self.mode.frame
        return interpolate(self._before, after, self._share_of_tick(share))[1:] if after.count > 1 else None

    def drag(self, pointer: tuple[float, float]) -> None:
        if self.mode.scrub(0.0, pointer):
            self.hold_still()

    def toggle_pause(self) -> None:
        self.paused = not self.paused
        self.hold_still()

    def toggle_slow_motion(self) -> None:
        self.slow = not self.slow
        self.hold_still()

    def step_back(self) -> None:
        self.paused = True
        self._tell(self.mode.go_back())
        self.hold_still()

    def step_forward(self) -> None:
        """A tick that was undone comes again exactly. Past those, the controls that are held drive."""
        self.paused = True
        self._tell(self.mode.redo() or self.mode.advance(self.controls, assisted=True))
        self.hold_still()

    def follow_ground(self) -> None:
        self.mode.follow_ground()
        self.hold_still()

    def hold_still(self) -> None:
        """Draw the present frame, with nothing left of the last one."""
        self._before = self.mode.frame
        self._match_trail()

    def _share_of_tick(self, share: float) -> float:
        return (self._updates_into_tick + share) / SLOW_MOTION if self.slow else share

    def _tell(self, ticked: bool) -> None:
        if ticked:
            self._updates_into_tick = 0
            self._match_trail()
            for log in (self.trail, self.breadcrumbs, self.jumps):
                log.record(self.frame)
            for listener in self.listeners:
                listener(self.mode)

    def _match_trail(self) -> None:
        if self.trail.vehicle is not self.mode.frame.vehicle:
            self.trail = Trail(self.mode.frame.vehicle)
