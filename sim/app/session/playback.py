"""The world in the user's time: running, paused, slowed or going backwards.

A beat is a sixtieth of a second of the user's time. It is usually one tick forward, but it is one back
while rewinding, a part of one in slow motion, and none in a pause.
"""

from collections.abc import Callable
from typing import Protocol

from sim.app.runs.replay import Replay, ReplayTimeline
from sim.app.session.breadcrumbs import Breadcrumbs
from sim.app.session.jumps import JumpMeter
from sim.app.session.timeline import Timeline
from sim.render.vehicle.interpolation import Snapshot, interpolate
from sim.render.vehicle.trail import Trail
from sim.world import Controls, State, World
from sim.world.member import MemberState

SLOW_MOTION = 5  # beats a tick
_SEEKING = 8  # frames of a replay that a beat of full steering moves by


class Driver(Protocol):
    """Whatever drives: the keys, a script or an autopilot. It is asked on every beat, also in a pause."""

    def controls(self, world: World) -> Controls: ...


class Playback:
    def __init__(self, world: World) -> None:
        self.paused = self.slow = self.rewinding = False
        self.controls = Controls()  # of the last beat
        self.listeners: list[Callable[[State], None]] = []  # called after each tick, forwards or backwards
        self.start(world)

    def start(self, world: World) -> None:
        """Go on in another world, with no history."""
        self.world = world
        self.timeline = ReplayTimeline(world) if isinstance(world, Replay) else Timeline(world)
        self.trail, self.breadcrumbs, self.jumps = Trail(world.vehicle), Breadcrumbs(), JumpMeter()
        self._before, self._beats_into_tick = world.state, 0

    def beat(self, driver: Driver, rewinding: bool) -> None:
        self.controls, self.rewinding = driver.controls(self.world), rewinding
        if isinstance(self.world, Replay) and self.controls.steer:
            self.seek(self.world.frame - round(_SEEKING * self.controls.steer))
        elif self.paused and not rewinding:
            self.follow_ground()
        elif self.slow and self._beats_into_tick < SLOW_MOTION - 1:
            self._beats_into_tick += 1
        elif rewinding:
            self._tick_back()
        else:
            self._tick_forward()

    def snapshot(self, share: float) -> Snapshot:
        """The vehicle as it is this far, from 0 to 1, into the present beat."""
        return interpolate(self._before, self.world.state, self._share_of_tick(share))

    def rivals(self, share: float) -> Snapshot | None:
        """The other vehicles at that moment, if there are any."""
        before, after = self._before, self.world.state
        if isinstance(before, MemberState) and isinstance(after, MemberState) and len(after.fleet) > 1:
            return interpolate(before.fleet, after.fleet, self._share_of_tick(share))[1:]
        return None

    def seek(self, frame: int) -> None:
        """Jump to that frame of a replay."""
        if isinstance(self.world, Replay):
            self.world.seek(frame)
            self.hold_still()

    def toggle_pause(self) -> None:
        self.paused = not self.paused
        self.hold_still()

    def toggle_slow_motion(self) -> None:
        self.slow = not self.slow
        self.hold_still()

    def step_back(self) -> None:
        self.paused = True
        self._tick_back()
        self.hold_still()

    def step_forward(self) -> None:
        """A tick that was undone comes again exactly. Past those, the controls that are held drive."""
        self.paused = True
        if self.timeline.replay():
            self._ticked()
        else:
            self._tick_forward()
        self.hold_still()

    def follow_ground(self) -> None:
        """Take up an edit of the ground, with no time passing."""
        self.world.follow_ground()
        self.hold_still()

    def branch(self) -> None:
        """Call after changing the world by hand: the ticks that were undone do not follow from it."""
        self.timeline.branch()
        self.hold_still()

    def hold_still(self) -> None:
        """Draw the present state, with nothing left of the last one."""
        self._before = self.world.state
        self._match_trail()

    def _share_of_tick(self, share: float) -> float:
        return (self._beats_into_tick + share) / SLOW_MOTION if self.slow else share

    def _tick_forward(self) -> None:
        self._before = self.world.state
        if self.timeline.forward(self.controls):
            self._ticked()

    def _tick_back(self) -> None:
        self._before = self.world.state
        if self.timeline.back():
            self._ticked()

    def _ticked(self) -> None:
        self._beats_into_tick = 0
        self._match_trail()
        for listener in (self.trail.record, self.breadcrumbs.record, self.jumps.record, *self.listeners):
            listener(self.world.state)

    def _match_trail(self) -> None:
        if self.trail.vehicle is not self.world.vehicle:
            self.trail = Trail(self.world.vehicle)
