"""What the flags set a run to do without hands. A headless run with no script ends when that is done."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sim.app.runs.replay import Replay

if TYPE_CHECKING:
    from sim.app.loop import MainLoop


@dataclass(frozen=True)
class Errand:
    is_done: Callable[[], bool] = lambda: True
    result: Callable[[], dict[str, Any]] = dict  # printed as the last line, in JSON, unless it is empty


def start_errand(app: "MainLoop", arguments: Namespace) -> Errand:
    world = app.session.world
    if isinstance(world, Replay):
        return Errand(lambda: world.frame == world.last_frame)
    if arguments.rally:
        return _rally(app, arguments.rally, arguments.autopilot)
    return Errand()


def _rally(app: "MainLoop", number: int, autopilot: bool) -> Errand:
    app.rally.autopilot = autopilot
    race = app.rally.start_at_once(number)
    return Errand(
        lambda: race.finished or race.overdue or not autopilot, lambda: (app.rally.attempt or race).result()
    )
