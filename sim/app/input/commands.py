"""What the keys that act once do to a session."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from sim.app.session.destinations import NAMED_TERRAINS, Destination, named_terrain
from sim.app.session.session import Session
from sim.errors import InputError
from sim.terrain.ground import Terrain
from sim.terrain.perlin import PerlinTerrain
from sim.vehicles.contact.settle import CONTACTS

_T = TypeVar("_T")


def command_table(session: Session) -> dict[str, Callable[[], object]]:
    """By the names in `keys`. The main loop adds the two that need a screen."""
    sculptor = session.sculptor
    return {
        "next vehicle": partial(_next_vehicle, session),
        **{f"{name} camera": partial(choose_camera, session, name) for name in session.cameras},
        "next camera": lambda: choose_camera(session, _after(session.camera.name, list(session.cameras))),
        "next landscape": partial(_next_landscape, session),
        "new seed": partial(_new_seed, session),
        "recover": partial(_recover, session),
        "contact": partial(_next_contact, session),
        "wireframe": partial(_toggle_wireframe, session),
        "explain": partial(_toggle_explain, session),
        "pause": partial(_toggle_pause, session),
        "slow motion": partial(_toggle_slow_motion, session),
        "mute": partial(_toggle_sound, session),
        "tick back": partial(_single_tick, session, session.tick_back),
        "tick forward": partial(_single_tick, session, partial(session.tick_forward, replay=True)),
        "help": partial(_toggle_help, session),
        "sculpt": partial(_toggle_sculpting, session),
        "next tool": sculptor.next_tool,
        "smaller brush": partial(sculptor.resize, -1),
        "larger brush": partial(sculptor.resize, 1),
        "weaker brush": partial(sculptor.strengthen, -1),
        "stronger brush": partial(sculptor.strengthen, 1),
        "undo": partial(_revise, session, Terrain.undo, "Undone", "Nothing to undo"),
        "redo": partial(_revise, session, Terrain.redo, "Redone", "Nothing to redo"),
        "save": partial(_save, session),
        "quit": session.quit,
    }


def choose_camera(session: Session, name: str) -> None:
    session.camera = session.cameras[name]
    session.camera.snap()
    session.notices.flash(f"{name.title()} camera")


def _after(item: _T, items: Sequence[_T]) -> _T:
    """The next in a ring, or the first if the item is not in it."""
    return items[(items.index(item) + 1) % len(items)] if item in items else items[0]


def _toggle_wireframe(session: Session) -> None:
    session.wireframe = not session.wireframe
    session.notices.flash("Wireframe on" if session.wireframe else "Wireframe off")


def _toggle_explain(session: Session) -> None:
    session.explain = not session.explain
    session.notices.flash("Explaining the pose" if session.explain else "Explain off")


def _toggle_sound(session: Session) -> None:
    session.muted = not session.muted
    session.notices.flash("Sound off" if session.muted else "Sound on")


def _toggle_pause(session: Session) -> None:
    session.paused = not session.paused
    session.hold_still()
    session.notices.flash("Paused" if session.paused else "Driving")


def _toggle_slow_motion(session: Session) -> None:
    session.slow = not session.slow
    session.hold_still()
    session.notices.flash("Slow motion" if session.slow else "Full speed")


def _reseated(session: Session, note: str) -> None:
    session.timeline.branch()
    session.hold_still()
    session.notices.flash(note)


def _next_vehicle(session: Session) -> None:
    vehicle = session.world.vehicle = _after(session.world.vehicle, session.garage)
    _reseated(session, vehicle.name[:1].upper() + vehicle.name[1:])


def _next_contact(session: Session) -> None:
    contact = session.world.contact = _after(session.world.contact, list(CONTACTS))
    _reseated(session, f"{contact.title()} contact")


def _recover(session: Session) -> None:
    session.world.recover()
    session.camera.snap()
    _reseated(session, "Back on safe ground")


def _next_landscape(session: Session) -> None:
    terrain = session.world.terrain
    _visit(session, _after(terrain.name, NAMED_TERRAINS), session.seed)


def _new_seed(session: Session) -> None:
    """Each seed leads to the same next one, so that a script gives the same drive every time."""
    terrain = session.world.terrain
    if isinstance(terrain, PerlinTerrain):
        seed = (session.seed * 21 + 7_919) % 100_000  # passes all 100,000 before it repeats
        _visit(session, terrain.landscape, seed)
    else:
        session.notices.flash("A map has no seed; the next landscape is endless")


def _visit(session: Session, name: str, seed: int) -> None:
    terrain = named_terrain(name, seed)
    if session.travel(Destination(terrain)):
        endless = isinstance(terrain, PerlinTerrain)
        session.notices.flash(f"{name.title()}, seed {seed}" if endless else "Proving ground")


def _single_tick(session: Session, tick: Callable[[], None]) -> None:
    session.paused = True
    tick()
    session.hold_still()


def _toggle_help(session: Session) -> None:
    session.help_seconds = 0.0 if session.help_seconds > 0 else math.inf


def _toggle_sculpting(session: Session) -> None:
    session.sculptor.toggle()
    session.sculptor.lead(session.world.vehicle, session.world.pose)
    session.help_seconds = 0.0
    session.notices.flash("Sculpting" if session.sculptor.active else "Sculpting off")


def _revise(session: Session, change: Callable[[Terrain], bool], done: str, nothing: str) -> None:
    session.sculptor.end_stroke()
    session.notices.flash(done if change(session.world.terrain) else nothing)
    session.world.follow_ground()
    session.hold_still()


def _save(session: Session) -> None:
    try:
        session.notices.tell(f"Saved {session.edit_saver.save(session.place)}")
    except InputError as error:
        session.notices.warn(str(error))
