"""`--record`, as a .hillrun file or as glTF. Both are written from one recorded run."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sim.app.drive.playback import Playback
from sim.app.modes.mode import Mode
from sim.app.notices import Notices, say
from sim.runs.recorder import Recorder
from sim.runs.run import MOST_NUMBERS, SUFFIX, Run
from sim.world import TICK

SUFFIXES = SUFFIX, ".glb"
_MOST_EXPORTED = 24_000_000  # numbers, all in memory: two hours of a car, or 15 minutes of eight


@contextmanager
def recording(playback: Playback, notices: Notices, path: Path) -> Iterator[None]:
    """Keep every tick that is shown, and write the file however the drive ends."""
    from sim.runs.writing import write_run

    exports = path.suffix.lower() != SUFFIX
    recorder = Recorder(_MOST_EXPORTED if exports else MOST_NUMBERS)

    def record(mode: Mode) -> None:
        if not recorder.full:
            recorder.record(mode.terrain, mode.frame, mode.course)
            if recorder.full:
                kind = "an export" if exports else "a run"
                notices.warn(f"{path} is as long as {kind} can be, so the rest is not recorded")

    record(playback.mode)
    playback.listeners.append(record)
    try:
        yield
    finally:
        playback.listeners.remove(record)
        if exports:
            _export(recorder.run, path, notices)
        else:
            write_run(recorder.run, path)
    notices.tell(f"Saved {path}")


def _export(run: Run, path: Path, notices: Notices) -> None:
    """A glTF file has one ground. If the run has several, it is the one that was driven on for longest."""
    from sim.meshes.gltf.drive import export_drive

    lengths: Counter[int] = Counter()
    for segment in run.segments:
        lengths[segment.ground] += len(segment.rows)
    ((longest, length),) = lengths.most_common(1)
    ground = run.grounds[longest]
    ground.seek(lengths.total())
    if sum(each > 1 for each in lengths.values()) > 1:
        notices.warn(f"{path} can hold one ground, so it has only the drive on {ground.terrain.name}")
    say(f"Writing {path}: {(length - 1) * TICK:.1f} s")
    segments = (segment for segment in run.segments if segment.ground == longest)
    export_drive(ground.terrain, (each.frame(k) for each in segments for k in range(len(each.rows))), path)
