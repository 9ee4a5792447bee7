"""`--record FILE.hillrun`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.app.rally.race import course_of
from sim.app.runs.recorder import Recorder
from sim.app.runs.writing import write_run
from sim.app.session.session import Session
from sim.world import State
from sim.world.member import MemberState


@contextmanager
def recording_run(session: Session, path: Path) -> Iterator[None]:
    """Keep every tick that is shown, and write the file however the drive ends."""
    recorder = Recorder()

    def record(state: State) -> None:
        if not recorder.full:
            fleet = state.fleet if isinstance(state, MemberState) else state._fleet
            recorder.record(session.world.terrain, fleet, course_of(session.world))
            if recorder.full:
                session.notices.warn(f"{path} is as long as a run can be, so the rest is not recorded")

    record(session.world.state)
    session.playback.listeners.append(record)
    try:
        yield
    finally:
        session.playback.listeners.remove(record)
        write_run(recorder, path)
    session.notices.tell(f"Saved {path}")
