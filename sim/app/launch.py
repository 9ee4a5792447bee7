"""From the command line to a finished run."""

import io
import json
import os
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from sim.app import loop
from sim.app.cli import DEFAULT_SIZE, map_options, parse_arguments
from sim.app.input.script import Step, parse_script
from sim.app.output_flags import check_outputs
from sim.app.session.destinations import NAMED_TERRAINS, Destination, Loading, named_terrain
from sim.app.session.dressing import dress, flood
from sim.app.session.notices import Notices, complain, say
from sim.app.session.session import Session
from sim.app.session.trace import Trace
from sim.app.settings.settings import Settings
from sim.app.start_flags import flagged_start
from sim.errors import InputError
from sim.files import as_path
from sim.terrain.formats import describe, export_terrain, saves
from sim.terrain.ground import Terrain
from sim.vehicles.spec.files import BUILT_IN, load_vehicle

if TYPE_CHECKING:
    from sim.app.platform.screen import Screen

_QUICK_LOAD = 0.25  # s; a file that takes longer gets a window with a progress bar
_BENCHMARK_DRIVE = "W:10"


def main(words: Sequence[str] | None = None) -> int:
    """Run the program with these flags, by default the command line's. Returns the exit status."""
    started = time.perf_counter() - time.thread_time()  # Python and the imports were all computing
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a file name's letters
    try:
        arguments = parse_arguments(sys.argv[1:] if words is None else words)
        notices = Notices()
        settings = _settings(arguments, notices)
        _check_flags(arguments)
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
    if arguments.terrain is None:
        arguments.terrain = settings.landscape if arguments.seed is None and not arguments.at else "hills"
    given = {name: getattr(arguments, name) for name in ("seed", "scenery", "time", "quality")}
    settings = replace(settings, **{name: value for name, value in given.items() if value is not None})
    arguments.seed = settings.seed
    return settings


def _report(arguments: Namespace) -> None:
    source = _terrain_source(arguments)
    destination = source.wait() if isinstance(source, Loading) else source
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
    text = _BENCHMARK_DRIVE if arguments.drive is None and arguments.benchmark else arguments.drive
    script = None if text is None else parse_script(text)
    vehicle = None if arguments.vehicle is None else load_vehicle(arguments.vehicle)
    source = _terrain_source(arguments)
    destination = source.result(_QUICK_LOAD) if isinstance(source, Loading) else source

    with ExitStack() as cleanup:
        screen = _open_screen(arguments, settings, script, cleanup)
        if destination is None and isinstance(source, Loading):
            destination = screen.show_loading(source) if screen and screen.window else source.wait()
        if destination is None:
            return
        check_outputs(arguments, destination.terrain.source.files)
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
        if arguments.trace:
            session.playback.listeners.append(cleanup.enter_context(Trace(as_path(arguments.trace))).write)

        drive = loop.MainLoop(session, screen, script)
        timings = None
        with loop.ending_safely(session):
            if arguments.benchmark:
                timings = drive.run_timed(started)
            elif arguments.headless:
                drive.run_headless()
            else:
                drive.run_in_real_time()
            if arguments.screenshot:
                drive.save_picture(as_path(arguments.screenshot))
        if timings:
            say(json.dumps(timings))


def _dress(arguments: Namespace, terrain: Terrain) -> None:
    """These flags also win over what a save holds."""
    if arguments.water is not None:
        flood(terrain, None if arguments.water == "none" else arguments.water)
    dress(terrain, arguments.scenery or "auto", personal=False)


def _terrain_source(arguments: Namespace) -> Destination | Loading:
    name, options = arguments.terrain, map_options(arguments)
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


def _open_screen(
    arguments: Namespace, settings: Settings, script: list[Step] | None, cleanup: ExitStack
) -> "Screen | None":
    takes_pictures = arguments.screenshot or any("F12" in step.keys for step in script or ())
    if arguments.headless and not (takes_pictures or arguments.benchmark):
        return None
    from sim.app.platform.screen import Screen  # loads pygame and OpenGL, which other runs do without

    size, fit = arguments.size or DEFAULT_SIZE, settings.personal and not arguments.size
    return cleanup.enter_context(
        Screen(size, settings.quality, arguments.headless, vsync=not arguments.benchmark, fit=fit)
    )


def _check_flags(arguments: Namespace) -> None:
    """Refuse now what would fail, or do harm, only after a long drive."""
    if arguments.export_size is not None and not arguments.export:
        raise InputError("--export-size needs --export FILE")
    if arguments.export_for and not arguments.export:
        raise InputError("--export-for needs --export FILE")
    if arguments.at and arguments.lonlat:
        raise InputError("--at and --lonlat both say where to start: give one")
    if arguments.info or arguments.export:
        for flag in ("drive", "screenshot", "trace", "benchmark"):
            if getattr(arguments, flag):
                raise InputError(f"--info and --export quit without driving, so leave out --{flag}")
    if arguments.screenshot is not None and as_path(arguments.screenshot).suffix.lower() != ".png":
        raise InputError(f"--screenshot {arguments.screenshot}: the name must end in .png")

    names = arguments.terrain, arguments.vehicle
    check_outputs(arguments, [name for name in names if name and name not in (*NAMED_TERRAINS, *BUILT_IN)])
