"""How the drive is shown and heard. Nothing here changes the drive itself."""

import math

from sim.app.notices import Notices
from sim.app.settings import Settings, next_in
from sim.render.camera import CAMERAS
from sim.render.camera.chase import ChaseCamera
from sim.render.camera.trackside import TracksideCamera
from sim.world import TICK

_FIRST_HELP = 12.0  # s that the keys show at the start
_HELP_WHILE_DRIVING = 2.5  # s that they stay once the driver has set off


class ViewOptions:
    def __init__(self, notices: Notices, settings: Settings) -> None:
        self._notices, self._settings = notices, settings
        self.cameras = {camera.name: camera() for camera in CAMERAS}
        self.camera, self.trackside = self.cameras["chase"], TracksideCamera()
        self.cameras[self.trackside.name] = self.trackside
        self.wireframe = self.explain = self.muted = False
        self.hud = True
        self.help_seconds = _FIRST_HELP  # left before the card shrinks; infinite when they were asked for

    @property
    def explain(self) -> bool:
        """Whether the live numbers are shown. That brings the cameras closer."""
        return self.camera.close_up

    @explain.setter
    def explain(self, is_open: bool) -> None:
        for camera in self.cameras.values():
            camera.close_up = is_open

    @property
    def wireframe(self) -> bool:
        """It keeps the cameras near enough to show the cells."""
        return self.camera.on_cells

    @wireframe.setter
    def wireframe(self, is_on: bool) -> None:
        for camera in self.cameras.values():
            camera.on_cells = is_on

    @property
    def all_keys(self) -> bool:
        """Whether the whole list of keys is open."""
        return self.help_seconds == math.inf

    def has_used(self, feature: str) -> bool:
        """Until then its keys stay in view."""
        return feature in self._settings.used

    def update(self, driving: bool) -> None:
        if driving and self.help_seconds <= _FIRST_HELP:
            self.help_seconds = min(self.help_seconds, _HELP_WHILE_DRIVING)
        self.help_seconds -= TICK

    def choose_camera(self, name: str) -> None:
        if name != self.camera.name:
            self._settings.note_used("cameras")
        self.camera = self.cameras[name]
        self.camera.snap()
        self._notices.flash(f"{name.title()} camera")

    def next_camera(self, in_replay: bool) -> None:
        self.choose_camera(next_in(["chase", "side", "top", *["trackside"] * in_replay], self.camera.name))

    def hold_orbit(self, yaw: float, pitch: float, zoom: float) -> None:
        chase = self.cameras["chase"]
        assert isinstance(chase, ChaseCamera)
        chase.hold(yaw, pitch, zoom)

    def toggle_wireframe(self) -> None:
        self.wireframe = not self.wireframe
        self._settings.note_used("wireframe")
        self._notices.flash("Wireframe on" if self.wireframe else "Wireframe off")

    def toggle_explain(self) -> None:
        self.explain = not self.explain

    def toggle_hud(self) -> None:
        self.hud = not self.hud

    def toggle_sound(self) -> None:
        self.muted = not self.muted
        self._notices.flash("Sound off" if self.muted else "Sound on")

    def toggle_help(self) -> None:
        self.help_seconds = 0.0 if self.all_keys else math.inf

    def hide_help(self) -> None:
        self.help_seconds = 0.0
