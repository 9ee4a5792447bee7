"""`--record FILE.hillrun`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.app.rally.race import course_of
from sim.app.runs.recorder import Recorder
from sim.app.runs.writing import write_run
from sim.app.session.session import Session
from sim.world import FleetState, State
from sim.world.member import MemberState


@contextmanager
def following_ticks(session: Session, record: Callable[[FleetState], None]) -> Iterator[None]:
    """Pass on the state of all vehicles: at once, and then after each tick that is shown."""

    def listen(state: State) -> None:
        record(state.fleet if isinstance(state, MemberState) else state._fleet)

    listen(session.world.state)
    session.playback.listeners.append(listen)
    try:
        yield
    finally:
        session.playback.listeners.remove(listen)


@contextmanager
def recording_run(session: Session, path: Path) -> Iterator[None]:
    """Keep every tick that is shown, and write the file however the drive ends."""
    recorder = Recorder()

    def record(fleet: FleetState) -> None:
        if not recorder.full:
            recorder.record(session.world.terrain, fleet, course_of(session.world))
            if recorder.full:
                session.notices.warn(f"{path} is as long as a run can be, so the rest is not recorded")

    try:
        with following_ticks(session, record):
            yield
    finally:
        write_run(recorder, path)
    session.notices.tell(f"Saved {path}")
