"""`Shot`: all that one picture is drawn from. This module needs no OpenGL."""

from typing import Any, NamedTuple

from sim.app.drive.playback import Playback
from sim.app.drive.sculptor import Sculptor
from sim.app.drive.view_options import ViewOptions
from sim.app.guidance.navigator import Navigator
from sim.app.input.bindings import Bindings
from sim.app.notices import Notices
from sim.app.panels import Panel
from sim.app.settings import Settings
from sim.jobs import Job
from sim.render.camera.view import View
from sim.world.frame import Frame


class Shot(NamedTuple):
    """Drawing only reads these."""

    frame: Frame  # the user's vehicle, between two ticks
    rivals: Frame | None
    view: View
    panel: Panel | None
    loading: Job[Any] | None
    notices: Notices
    playback: Playback
    options: ViewOptions
    sculptor: Sculptor
    navigator: Navigator
    bindings: Bindings
    settings: Settings
