"""From the command line to a finished run."""

import io
import json
import os
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from sim.app import loop
from sim.app.document.destinations import (
    NAMED_TERRAINS,
    Destination,
    Loading,
    named_terrain,
    open_file,
    open_run,
    title_of,
)
from sim.app.document.dressing import dress, flood
from sim.app.flags.checks import check_flags, check_outputs, records_clip
from sim.app.flags.cli import DEFAULT_SIZE, map_options, parse_arguments
from sim.app.flags.errands import start_errand
from sim.app.flags.start import flagged_start
from sim.app.input.script import Step, parse_script
from sim.app.runs.exporting import exporting_drive
from sim.app.runs.recording import recording_run
from sim.app.session.job import Job, Progress
from sim.app.session.notices import Notices, complain, say
from sim.app.session.session import Session
from sim.app.session.trace import Trace
from sim.app.settings.settings import Settings
from sim.errors import InputError
from sim.files import as_path
from sim.terrain.formats import describe, export_terrain, saves
from sim.terrain.ground import Terrain
from sim.vehicles.spec.files import load_vehicle
from sim.world import TICK

if TYPE_CHECKING:
    from sim.app.platform.screen import Screen

_QUICK_LOAD = 0.25  # s; a file that takes longer gets a window with a progress bar
_BENCHMARK_DRIVE, _HANDS_OFF = "W:10", ":10"


def main(words: Sequence[str] | None = None) -> int:
    """Run the program with these flags, by default the command line's. Returns the exit status."""
    started = time.perf_counter() - time.thread_time()  # Python and the imports were all computing
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a file name's letters
    try:
        arguments = parse_arguments(sys.argv[1:] if words is None else words)
        notices = Notices()
        settings = _settings(arguments, notices)
        check_flags(arguments)
        if arguments.info or arguments.export:
            _report(arguments)
        else:
            _drive(arguments, settings, notices, started)
    except InputError as error:
        complain(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _settings(arguments: Namespace, notices: Notices) -> Settings:
    """The flags win over the user's settings, which fill in the terrain and the seed where none is given."""
    scripted = arguments.headless or arguments.benchmark or arguments.info or arguments.export
    settings = Settings() if scripted or arguments.drive is not None else Settings.of_user(notices.warn)
    if arguments.terrain is None and not arguments.replay:
        arguments.terrain = settings.landscape if arguments.seed is None and not arguments.at else "hills"
    given = {name: getattr(arguments, name) for name in ("seed", "scenery", "time", "quality", "rivals")}
    settings = replace(settings, **{name: value for name, value in given.items() if value is not None})
    arguments.seed = settings.seed
    return settings


def _report(arguments: Namespace) -> None:
    source = _terrain_source(arguments)
    destination = source.wait() if isinstance(source, Job) else source
    check_outputs(arguments, destination.terrain.source.files)
    _dress(arguments, destination.terrain)
    terrain, facts = destination.terrain, describe(destination.terrain)
    if arguments.export:
        x, y, _ = flagged_start(arguments, terrain) or destination.start or terrain.start()
        lines = export_terrain(
            terrain, arguments.export, centre=(x, y), size=arguments.export_size, engine=arguments.export_for
        )
        if not arguments.info:
            say("\n".join([*facts.get("guesses", ()), *lines]))
    if arguments.info:
        say(json.dumps(facts, indent=2))


def _drive(arguments: Namespace, settings: Settings, notices: Notices, started: float) -> None:
    timed = _HANDS_OFF if arguments.goto or arguments.autopilot else _BENCHMARK_DRIVE
    text = timed if arguments.drive is None and arguments.benchmark else arguments.drive
    script = None if text is None else parse_script(text)
    vehicle = None if arguments.vehicle is None else load_vehicle(arguments.vehicle)
    source = _terrain_source(arguments)
    destination = source.result(_QUICK_LOAD) if isinstance(source, Job) else source

    with ExitStack() as cleanup:
        screen = _open_screen(arguments, settings, script, cleanup)
        if destination is None and isinstance(source, Job):
            destination = screen.show_loading(source) if screen and screen.window else source.wait()
        if destination is None:
            return
        check_outputs(arguments, destination.terrain.source.files)
        if not destination.run:
            _dress(arguments, destination.terrain)
        session = Session(
            replace(destination, start=flagged_start(arguments, destination.terrain) or destination.start),
            vehicle or destination.vehicle or load_vehicle(settings.vehicle),
            arguments.contact,
            settings,
            notices,
        )
        session.view.camera = session.view.cameras[arguments.camera]
        if arguments.orbit:
            session.view.hold_orbit(*arguments.orbit)
        session.view.wireframe, session.view.explain = arguments.wireframe, arguments.explain
        session.view.hud = not arguments.no_hud
        if arguments.trace:
            trace = cleanup.enter_context(Trace(as_path(arguments.trace), session.playback))
            session.playback.listeners.append(trace.write)

        drive = loop.MainLoop(session, screen, script)
        errand, timings = start_errand(drive, arguments), {}
        if arguments.lesson:
            drive.open_lesson()
        drive.filming.expected_seconds = (
            sum(step.beats for step in script) * TICK if script else errand.seconds
        )
        with loop.ending_safely(session), _recording(arguments, drive):
            if arguments.benchmark:
                timings = drive.run_timed(started)
            elif arguments.headless:
                drive.run_headless(errand.is_done)
            else:
                drive.run_in_real_time()
            if arguments.screenshot:
                drive.save_picture(as_path(arguments.screenshot))
        if figures := errand.result() | timings:
            say(json.dumps(figures))


@contextmanager
def _recording(arguments: Namespace, drive: loop.MainLoop) -> Iterator[None]:
    """Whatever `--record` asks for, and any clip that F9 has left running."""
    path = as_path(arguments.record) if arguments.record else None
    with ExitStack() as recordings:
        recordings.enter_context(drive.filming.to(path if records_clip(arguments) else None))
        if path and (keep := {".hillrun": recording_run, ".glb": exporting_drive}.get(path.suffix.lower())):
            recordings.enter_context(keep(drive.session, path))
        yield


def _dress(arguments: Namespace, terrain: Terrain) -> None:
    """These flags also win over what a save holds."""
    if arguments.water is not None:
        flood(terrain, None if arguments.water == "none" else arguments.water)
    dress(terrain, arguments.scenery or "auto", personal=False)


def _terrain_source(arguments: Namespace) -> Destination | Job[Destination]:
    name, options = arguments.terrain, map_options(arguments)
    if arguments.replay:
        return Job(title_of([arguments.replay]), partial(_open_replay, arguments), "Reading")
    is_named = name.lower() in NAMED_TERRAINS
    if options and (is_named or name.lower().endswith(saves.SUFFIX)):
        raise InputError(
            f"--{next(iter(options)).replace('_', '-')} is for a map file, and {name} is not one"
        )
    if is_named:
        return Destination(named_terrain(name.lower(), arguments.seed))
    if not as_path(name).suffix and not os.path.lexists(name):
        raise InputError(f"--terrain {name!r:.60} is neither a file nor one of {', '.join(NAMED_TERRAINS)}")
    return Loading(*arguments.tiles, name, **options)


def _open_replay(arguments: Namespace, progress: Progress) -> Destination:
    """--terrain says where the run's large map is now."""
    names = [*arguments.tiles, arguments.terrain]
    moved = open_file(*names, progress=progress, **map_options(arguments)) if arguments.terrain else None
    return open_run(as_path(arguments.replay), moved.terrain if moved else None)


def _open_screen(
    arguments: Namespace, settings: Settings, script: list[Step] | None, cleanup: ExitStack
) -> "Screen | None":
    keys = {key for step in script or () for key in step.keys}
    takes_pictures = arguments.screenshot or records_clip(arguments) or keys & {"F9", "F12"}
    if arguments.headless and not (takes_pictures or arguments.benchmark):
        return None
    from sim.app.platform.screen import Screen  # loads pygame and OpenGL, which other runs do without

    size, fit = arguments.size or DEFAULT_SIZE, settings.personal and not arguments.size
    return cleanup.enter_context(
        Screen(size, settings.quality, arguments.headless, vsync=not arguments.benchmark, fit=fit)
    )
