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
    Destination,
    apply_scenery,
    flood,
    named_terrain,
    open_challenge,
    open_file,
    open_place,
    open_run,
    title_of,
)
from sim.app.drive import recording
from sim.app.drive.trace import Trace
from sim.app.flags import tasks
from sim.app.flags.checks import check_flags, check_outputs, records_clip
from sim.app.flags.cli import DEFAULT_SIZE, map_options, parse_arguments
from sim.app.flags.start import flagged_start
from sim.app.input.script import Step, parse_script
from sim.app.modes.replay import Replay
from sim.app.notices import complain, say
from sim.app.profile import Profile
from sim.app.session import Session
from sim.app.settings import NAMED_TERRAINS
from sim.errors import InputError
from sim.files import as_path
from sim.jobs import Job, Jobs
from sim.places.square import DEFAULT_SIZE as DEFAULT_PLACE_SIZE
from sim.progress import Progress
from sim.terrain.courses import added
from sim.terrain.formats.saves.contents import SUFFIX as SAVE_SUFFIX
from sim.terrain.ground import Terrain
from sim.terrain.labels import plain_text
from sim.vehicles.spec.definition import Vehicle
from sim.vehicles.spec.files import load_vehicle
from sim.world import TICK

if TYPE_CHECKING:
    from sim.app.platform.screen import Screen

_QUICK_LOAD = 0.25  # s; a file that takes longer gets a window with a progress bar
_BENCHMARK_DRIVE, _HANDS_OFF = "W:10", ":10"


def launch(words: Sequence[str] | None) -> int:
    started = time.perf_counter() - time.thread_time()  # Python and the imports were all computing
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a file name's letters
    try:
        arguments = parse_arguments(sys.argv[1:] if words is None else words)
        profile = _profile(arguments)
        check_flags(arguments)
        with profile.jobs:
            if arguments.info or arguments.export:
                _report(arguments, profile)
            else:
                _drive(arguments, profile, started)
    except InputError as error:
        complain(str(error))
        return 2
    except MemoryError:
        complain("there is not enough memory: close other programs, or choose a smaller --size or map")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _profile(arguments: Namespace) -> Profile:
    """The flags win over the user's settings, which fill in the terrain and the seed where none is given."""
    scripted = arguments.headless or arguments.benchmark or arguments.info or arguments.export
    profile = Profile.scripted() if scripted or arguments.drive is not None else Profile.interactive()
    settings = profile.settings
    if (
        arguments.terrain is None
        and not (arguments.replay or arguments.challenge)
        and arguments.place is None
    ):
        arguments.terrain = settings.landscape if arguments.seed is None and not arguments.at else "hills"
    given = {name: getattr(arguments, name) for name in ("seed", "scenery", "time", "quality", "rivals")}
    settings = replace(settings, **{name: value for name, value in given.items() if value is not None})
    arguments.seed = settings.seed
    return replace(profile, settings=settings)


def _report(arguments: Namespace, profile: Profile) -> None:
    from sim.terrain.formats.export.writing import export_terrain
    from sim.terrain.formats.loading import describe

    source = _terrain_source(arguments, profile.jobs)
    destination = source.result() if isinstance(source, Job) else source
    check_outputs(arguments, destination.terrain.source.files)
    _apply_flags(arguments, destination.terrain)
    terrain, facts = destination.terrain, describe(destination.terrain)
    if arguments.track is not None:
        vehicle = load_vehicle(arguments.vehicle) if arguments.vehicle else destination.vehicle
        facts["track"] = tasks.track_facts(
            terrain, vehicle or load_vehicle(profile.settings.vehicle), arguments.track
        )
    if arguments.export:
        x, y, _ = flagged_start(arguments, terrain) or destination.start or terrain.start()
        lines = export_terrain(
            terrain, arguments.export, centre=(x, y), size=arguments.export_size, engine=arguments.export_for
        )
        if not arguments.info:
            say("\n".join([*facts.get("guesses", ()), *lines]))
    if arguments.info:
        say(json.dumps(facts, indent=2))


def _drive(arguments: Namespace, profile: Profile, started: float) -> None:
    timed = _HANDS_OFF if arguments.goto or arguments.autopilot else _BENCHMARK_DRIVE
    text = timed if arguments.drive is None and arguments.benchmark else arguments.drive
    script = None if text is None else parse_script(text)
    vehicle = None if arguments.vehicle is None else load_vehicle(arguments.vehicle)
    source = _terrain_source(arguments, profile.jobs)
    destination = (
        (source.result() if source.wait(_QUICK_LOAD) else None) if isinstance(source, Job) else source
    )

    with ExitStack() as cleanup:
        screen = _open_screen(arguments, profile, script, cleanup)
        if destination is None and isinstance(source, Job):
            destination = loop.wait_for(source, screen)
        if destination is None:
            return
        session = _session(arguments, profile, destination, vehicle)
        session.stages.autopilot = arguments.autopilot and not arguments.goto
        if destination.challenge:
            session.stages.begin(destination.challenge.stage, destination.challenge)
        del source, destination  # or the first ground could never be freed
        playback = session.drive.playback
        if arguments.trace:
            trace = cleanup.enter_context(Trace(as_path(arguments.trace), len(playback.frame.vehicle.wheels)))
            playback.listeners.append(trace.write)

        main_loop = loop.MainLoop(session, screen, script)
        task, timings = _start_task(arguments, session, screen), {}
        if arguments.lesson:
            main_loop.commands.open_lesson()
        session.filming.expected_seconds = (
            sum(step.updates for step in script) * TICK if script else task.seconds
        )
        with loop.ending_safely(session), _recording(arguments, session):
            if arguments.benchmark:
                timings = main_loop.run_timed(started)
            elif arguments.headless:
                main_loop.run_headless(task.is_done)
            else:
                main_loop.run_in_real_time()
            if arguments.screenshot:
                main_loop.commands.save_picture(as_path(arguments.screenshot))
        if figures := task.result() | timings:
            say(json.dumps(figures))


def _session(
    arguments: Namespace, profile: Profile, destination: Destination, vehicle: Vehicle | None
) -> Session:
    check_outputs(arguments, destination.terrain.source.files)
    terrain = destination.terrain
    if not (destination.run or destination.challenge):
        _apply_flags(arguments, terrain)
    if arguments.track is not None:  # now, so that it does not count as unsaved work
        from sim.rally.importing import course_in_file

        terrain.courses = added(terrain.courses, course_in_file(terrain, arguments.track))
    session = Session(
        replace(destination, start=flagged_start(arguments, destination.terrain) or destination.start),
        vehicle or destination.vehicle or load_vehicle(profile.settings.vehicle),
        arguments.contact,
        profile,
    )
    view = session.drive.view
    view.camera = view.cameras[arguments.camera]
    if arguments.orbit:
        view.hold_orbit(*arguments.orbit)
    view.wireframe, view.explain, view.hud = arguments.wireframe, arguments.explain, not arguments.no_hud
    return session


def _start_task(arguments: Namespace, session: Session, screen: "Screen | None") -> tasks.Task:
    if isinstance(mode := session.drive.mode, Replay):
        return tasks.watch(mode)
    if arguments.rally:
        session.stages.start_at_once(arguments.rally, near=_starts_by_roads_or_flags(arguments, session))
    if arguments.track is not None:
        session.map.questions.show_track(arguments.track)
        plan = session.document.terrain.courses[-1]
        if found := loop.wait_for(session.jobs.start(plan.name, session.stages.course_search(plan)), screen):
            session.stages.begin_found(found, plan)
        session.running = found is not None
    if session.stages.race:
        return tasks.race(session.stages)
    if arguments.goto:
        world, file = session.drive.free.world, arguments.route
        search = session.jobs.start("Planning a route", tasks.route_search(world, arguments.goto, file))
        if (route := loop.wait_for(search, screen)) is not None:
            if file is not None:
                route.save(file)
                session.notices.tell(f"Saved {file}")
            return tasks.follow(session.navigator, world, route, arguments.goto)
        session.running = False
    return tasks.Task()


def _starts_by_roads_or_flags(arguments: Namespace, session: Session) -> bool:
    """Then a stage lies near the start. Otherwise it may be anywhere on a map, where release 1.1 laid it."""
    return bool(arguments.at or arguments.lonlat or session.document.terrain.edits.features)


@contextmanager
def _recording(arguments: Namespace, session: Session) -> Iterator[None]:
    """Whatever `--record` asks for, and any clip that F9 has left running."""
    path = as_path(arguments.record) if arguments.record else None
    with ExitStack() as recordings:
        recordings.enter_context(session.filming.to(path if records_clip(arguments) else None))
        if path and path.suffix.lower() in recording.SUFFIXES:
            recordings.enter_context(recording.recording(session.drive.playback, session.notices, path))
        yield


def _apply_flags(arguments: Namespace, terrain: Terrain) -> None:
    """These flags also win over what a save holds."""
    if arguments.water is not None:
        flood(terrain, None if arguments.water == "none" else arguments.water)
    apply_scenery(terrain, arguments.scenery or "auto", own=False)


def _terrain_source(arguments: Namespace, jobs: Jobs) -> Destination | Job[Destination]:
    name, options = arguments.terrain, map_options(arguments)
    if run := arguments.replay or arguments.challenge:
        return jobs.start(title_of([run]), partial(_open_run, arguments), "Reading")
    if arguments.place is not None:
        from sim.places.loading import checked_size

        size = checked_size(DEFAULT_PLACE_SIZE if arguments.place_size is None else arguments.place_size)
        work = partial(open_place, arguments.place, size, arguments.features or ())
        return jobs.start(plain_text(arguments.place), work, "Searching")
    is_named = name.lower() in NAMED_TERRAINS
    if options and (is_named or name.lower().endswith(SAVE_SUFFIX)):
        raise InputError(
            f"--{next(iter(options)).replace('_', '-')} is for a map file, and {name} is not one"
        )
    if is_named and arguments.features:
        raise InputError(
            f"--features needs a map that knows where it is, and {name} is nowhere: add --terrain FILE"
        )
    if is_named:
        return Destination(named_terrain(name.lower(), arguments.seed))
    if not as_path(name).suffix and not os.path.lexists(name):
        raise InputError(f"--terrain {name!r:.60} is neither a file nor one of {', '.join(NAMED_TERRAINS)}")
    names, options = [*arguments.tiles, name], options | {"features": arguments.features}
    return jobs.start(
        title_of(names), lambda progress: open_file(*names, progress=progress, **options), "Reading"
    )


def _open_run(arguments: Namespace, progress: Progress) -> Destination:
    """--terrain says where the run's large map is now."""
    names = [*arguments.tiles, arguments.terrain]
    moved = open_file(*names, progress=progress, **map_options(arguments)) if arguments.terrain else None
    read = open_run if arguments.replay else open_challenge
    return read(as_path(arguments.replay or arguments.challenge), moved.terrain if moved else None)


def _open_screen(
    arguments: Namespace, profile: Profile, script: list[Step] | None, cleanup: ExitStack
) -> "Screen | None":
    keys = {key for step in script or () for key in step.keys}
    takes_pictures = arguments.screenshot or records_clip(arguments) or keys & {"F9", "F12"}
    if arguments.headless and not (takes_pictures or arguments.benchmark):
        return None
    from sim.app.platform.screen import Screen  # loads pygame and OpenGL, which other runs do without

    size, fit = arguments.size or DEFAULT_SIZE, profile.fits_window and not arguments.size
    return cleanup.enter_context(
        Screen(
            size,
            profile.settings.quality,
            arguments.headless,
            vsync=not arguments.benchmark,
            fit=fit,
            jobs=profile.jobs,
        )
    )
