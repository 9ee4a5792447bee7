"""`--record FILE.glb`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.app.runs.recording import following_ticks
from sim.app.session.notices import say
from sim.app.session.session import Session
from sim.meshes.gltf.drive import export_drive
from sim.terrain.ground import Terrain
from sim.world import TICK, FleetState

_MOST_WHEEL_TICKS = 2_000_000  # they are held in memory: two hours of a car, or 17 minutes of eight


@contextmanager
def exporting_drive(session: Session, path: Path) -> Iterator[None]:
    """Keep every tick that is shown, and write the file however the drive ends.

    A file has one ground. If the drive had several, it holds the one that was driven on for longest.
    """
    drives: dict[Terrain, list[FleetState]] = {}
    room = _MOST_WHEEL_TICKS

    def record(fleet: FleetState) -> None:
        nonlocal room
        if room > 0:
            drives.setdefault(session.world.terrain, []).append(fleet)
            room -= len(fleet) * len(fleet.vehicle.wheels)
            if room <= 0:
                session.notices.warn(f"{path} is as long as an export can be, so the rest is not recorded")

    try:
        with following_ticks(session, record):
            yield
    finally:
        terrain, states = max(drives.items(), key=lambda drive: len(drive[1]))
        if sum(len(each) > 1 for each in drives.values()) > 1:
            session.notices.warn(f"{path} can hold one ground, so it has only the drive on {terrain.name}")
        say(f"Writing {path}: {(len(states) - 1) * TICK:.1f} s")
        export_drive(terrain, states, path)
    session.notices.tell(f"Saved {path}")
