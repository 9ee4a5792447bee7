"""Driving freely, in the user's own `World`."""

from sim.app.modes.mode import Mode
from sim.app.modes.timeline import Timeline, frame_of
from sim.terrain.ground import Terrain
from sim.world import Controls, World
from sim.world.frame import Frame


class FreeDrive(Mode):
    """After changing `world` by hand, call `timeline.branch`."""

    def __init__(self, world: World) -> None:
        self.world, self.timeline = world, Timeline(world)

    @property
    def terrain(self) -> Terrain:
        return self.world.terrain

    @property
    def frame(self) -> Frame:
        return frame_of(self.world.state)

    @property
    def seconds_back(self) -> float:
        return self.timeline.seconds

    def advance(self, controls: Controls, assisted: bool) -> bool:
        self.timeline.remember()
        self.world.step(controls)
        return True

    def go_back(self) -> bool:
        return self.timeline.back()

    def redo(self) -> bool:
        return self.timeline.redo()

    def recover(self) -> str:
        self.world.recover()
        self.timeline.branch()
        return "Back on safe ground"

    def follow_ground(self) -> None:
        self.world.follow_ground()
