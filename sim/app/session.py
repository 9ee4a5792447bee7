"""The program's parts, wired together, and the order in which they run. None of them knows this whole."""

from sim.app.clips.filming import Filming
from sim.app.document.destinations import Destination
from sim.app.document.document import Document
from sim.app.document.travel import Travel
from sim.app.drive.drive import Drive
from sim.app.guidance.navigator import Navigator
from sim.app.guidance.questions import Questions
from sim.app.input.bindings import Bindings
from sim.app.modes.replay import Replay
from sim.app.profile import Profile
from sim.app.rally.editor import CourseEditor
from sim.app.rally.stages import Stages
from sim.app.ui.map.panel import Map
from sim.app.ui.race.choices import Finish
from sim.app.ui.shot import Shot
from sim.vehicles.spec.definition import Vehicle
from sim.world import TICK, Controls
from sim.world.frame import Frame


class Session:
    def __init__(self, destination: Destination, vehicle: Vehicle, contact: str, profile: Profile) -> None:
        self.running, self.profile = True, profile
        settings, notices, jobs = profile.settings, profile.notices, profile.jobs
        self.settings, self.notices, self.jobs = settings, notices, jobs
        self.bindings = Bindings(settings.keys)
        self.document = Document(destination, profile)
        self.drive = Drive(destination.terrain, vehicle, destination.start, contact, settings, notices, jobs)
        self.travel = Travel(self.document, self.drive, profile)
        self.navigator = Navigator(self.drive, jobs, notices)
        self.stages = Stages(self.drive, self.travel, profile)
        self.editor = CourseEditor(self.drive, self.stages, jobs, notices)
        self.map = Map(self.drive, self.navigator, self.editor, Questions(self.drive, jobs, notices))
        self.finish = Finish(self.drive, self.stages, settings, notices)
        self.filming = Filming(settings, notices, jobs)
        if destination.run:
            self.drive.enter(Replay(destination.run))
        self.travel.offer_recovered(self.bindings.label("open recovered"))

    @property
    def is_still(self) -> bool:
        """Whether, without input, the picture stays as it is."""
        drive, panel = self.drive, self.drive.panels.current
        moving = drive.playback.rewinding or drive.playback.controls.steer or drive.sculptor.painting
        busy = self.jobs.busy or (panel and panel.busy) or self.notices.showing or self.filming.active
        return drive.halted and not (moving or busy)

    def update(self, controls: Controls, rewinding: bool = False) -> None:
        """The fixed update: a sixtieth of a second of the user's time."""
        drive = self.drive
        self.notices.age(TICK)
        self.jobs.deliver()
        self.stages.update()
        self.finish.update()
        if self.document.recovery_due:
            self.document.keep_in_background(drive.place)
        if drive.panels.current:
            drive.panels.current.update()
        if not drive.panels.hiding:
            self.navigator.update(rewinding)
        if drive.panels.pausing:
            drive.playback.hold_still()
            return
        drive.sculptor.lead(drive.playback.frame)
        drive.sculptor.paint()
        drive.playback.update(self.navigator.controls(controls), rewinding)
        drive.view.update(driving=bool(drive.playback.controls.throttle))

    def move_camera(self, share: float, seconds: float) -> Frame:
        """Time has run `share` of the way into the present update, and `seconds` since the last call."""
        drive, frame = self.drive, self.drive.playback.between(share)
        seconds = 0.0 if drive.panels.hiding else seconds
        drive.view.camera.admiring = drive.mode.driven and drive.mode.finished
        if drive.view.camera is drive.view.trackside:
            drive.view.trackside.way = drive.mode.way_until_cut
        drive.view.camera.follow(drive.mode.terrain, frame.vehicle, frame.pose, float(frame.speed), seconds)
        return frame

    def look(self, size: tuple[int, int], share: float = 1.0, seconds: float = 0.0) -> Shot:
        """Move the camera and aim the brush, so that drawing has nothing left to change."""
        drive, panel, frame = self.drive, self.drive.panels.current, self.move_camera(share, seconds)
        view = drive.view.camera.view(drive.mode.terrain, frame.vehicle, frame.pose, size)
        drive.sculptor.aim(view)
        for each in filter(None, (panel, panel and panel.behind)):
            each.size = size
        parts = drive.playback, drive.view, drive.sculptor, self.navigator, self.bindings, self.settings
        return Shot(
            frame, drive.playback.rivals(share), view, panel, self.travel.loading, self.notices, *parts
        )
