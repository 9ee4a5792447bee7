"""Refusing flags that do not go together, and outputs that would fail or do harm."""

from argparse import Namespace
from collections.abc import Iterable

from sim.app.clips import clip
from sim.app.flags.cli import map_options
from sim.app.settings import NAMED_TERRAINS
from sim.errors import InputError
from sim.files import PathLike, as_path
from sim.outputs import check_output
from sim.vehicles.spec.files import BUILT_IN

_RECORDINGS = (".hillrun", *clip.SUFFIXES, ".glb")
_TASKS = "goto", "rally", "track", "challenge"
_HELD_BY_A_RUN = ("vehicle", "at", "lonlat", "scenery", "water", "place", "features")
# Each output's kind of file, as `check_output` names it; None where the extension tells.
_KINDS = {"screenshot": "screenshot", "trace": "trace", "export": None, "record": None, "route": None}


def check_flags(arguments: Namespace) -> None:
    """Refuse now what would fail, or do harm, only after a long drive."""
    if arguments.export_size is not None and not arguments.export:
        raise InputError("--export-size needs --export FILE")
    if arguments.export_for and not arguments.export:
        raise InputError("--export-for needs --export FILE")
    if arguments.place_size is not None and arguments.place is None:
        raise InputError("--place-size needs --place TEXT")
    if arguments.place is not None and arguments.terrain is not None:
        raise InputError("--place and --terrain both say which ground to drive on: give one")
    if arguments.place is not None and (options := map_options(arguments)):
        raise InputError(f"--{next(iter(options)).replace('_', '-')} is for a map file, and not for --place")
    if arguments.at and arguments.lonlat:
        raise InputError("--at and --lonlat both say where to start: give one")
    if arguments.export and arguments.track is not None and not arguments.info:
        raise InputError("--export quits without driving, so leave out --track")
    if arguments.info or arguments.export:
        for flag in (
            "drive",
            "screenshot",
            "trace",
            "benchmark",
            "rally",
            "challenge",
            "record",
            "replay",
            "goto",
            "lesson",
            "autopilot",
        ):
            if getattr(arguments, flag):
                raise InputError(f"--info and --export quit without driving, so leave out --{flag}")
    if arguments.screenshot is not None and as_path(arguments.screenshot).suffix.lower() != ".png":
        raise InputError(f"--screenshot {arguments.screenshot}: the name must end in .png")

    if arguments.record is not None:
        _check_recording(arguments)
    if arguments.route is not None and not arguments.goto:
        raise InputError("--route needs --goto X,Y")
    if len(tasks := [flag for flag in _TASKS if getattr(arguments, flag) is not None]) > 1:
        raise InputError(f"--{tasks[0]} and --{tasks[1]} both say where to drive: give one")
    if arguments.autopilot and not tasks:
        raise InputError(
            '--autopilot needs --rally N, --track or --challenge; for a tour, press I or give --drive "I :60"'
        )
    if arguments.camera == "trackside" and not arguments.replay:
        raise InputError("--camera trackside needs --replay, since it must know where the vehicle will go")
    nobody_leaves = arguments.lesson and arguments.headless and arguments.drive is None
    if nobody_leaves and (arguments.goto or arguments.autopilot or arguments.replay):
        raise InputError("the drive would wait behind a headless --lesson for ever: leave that out")
    for flag in (*_TASKS, *_HELD_BY_A_RUN) if arguments.replay else ():
        if getattr(arguments, flag) is not None:
            raise InputError(f"--replay shows a run as it was driven, so leave out --{flag}")
    for flag in _HELD_BY_A_RUN if arguments.challenge else ():
        if getattr(arguments, flag) is not None:
            raise InputError(f"--challenge has its own ground and vehicle, so leave out --{flag}")

    names = [getattr(arguments, flag) for flag in ("terrain", "vehicle", "replay", "track", "challenge")]
    names += arguments.features or ()
    check_outputs(arguments, [name for name in names if name and name not in (*NAMED_TERRAINS, *BUILT_IN)])


def records_clip(arguments: Namespace) -> bool:
    return bool(arguments.record) and as_path(arguments.record).suffix.lower() in clip.SUFFIXES


def _check_recording(arguments: Namespace) -> None:
    suffix = as_path(arguments.record).suffix.lower()
    if suffix not in _RECORDINGS:
        raise InputError(f"--record {arguments.record}: the name must end in {', '.join(_RECORDINGS)}")
    clip.check_format(suffix)
    drives = any(getattr(arguments, flag) for flag in ("drive", "goto", "replay", "autopilot", "benchmark"))
    if records_clip(arguments) and arguments.headless and not drives:
        raise InputError('a headless clip needs something to show: give --drive "W:5", --goto or --replay')


def check_outputs(arguments: Namespace, inputs: Iterable[PathLike]) -> None:
    """No output may replace an input, another output, or a file of another kind."""
    taken = list(inputs)
    for flag, kind in _KINDS.items():
        if (name := getattr(arguments, flag)) is not None:
            is_table = flag == "route" and name.lower().endswith(".csv")
            check_output(f"--{flag}", name, taken, "route.csv" if is_table else kind)
            taken.append(name)
