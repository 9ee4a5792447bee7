"""The real program, which also writes what its session holds to a file after each frame.

Usage: python tests/watched.py STATE.json [flags]
"""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from sim.app import main
from sim.app.loop import MainLoop

STATE = Path(sys.argv[1])
frame = MainLoop.frame


def frame_and_report(app, *arguments):
    frame(app, *arguments)
    session, screen, drive = app.session, app._screen, app.session.drive
    world, sculptor, view = drive.free.world, drive.sculptor, screen.compositor.view
    state = {
        **{flag: getattr(drive.playback, flag) for flag in ("paused", "slow")},
        **{flag: getattr(drive.view, flag) for flag in ("wireframe", "explain", "muted", "all_keys")},
        "seed": session.document.seed,
        "vehicle": world.vehicle.name,
        "terrain": world.terrain.name,
        "contact": world.contact,
        "camera": drive.view.camera.name,
        "speed": world.speed,
        "ticks": world.state.ticks,
        "controls": [
            drive.playback.controls.throttle,
            drive.playback.controls.steer,
            drive.playback.controls.brake,
        ],
        "help": drive.view.help_seconds > 0,
        "notice": "".join(notice.text for notice in session.notices.showing[-1:]),
        "sculpting": sculptor.active,
        "painting": sculptor.painting,
        "radius": sculptor.radius,
        "spot": sculptor.spot,
        "raised": sum(float(tile.sum()) for tile in world.terrain.edits.tiles.values()),
        "typed": getattr(drive.panels.current, "typed", None),
        "eye": view.eye.tolist(),
        "size": list(view.size),
        "labels": screen.window.labels,
        "quality": screen.quality,
    }
    STATE.with_suffix(".new").write_text(json.dumps(state))
    STATE.with_suffix(".new").replace(STATE)


MainLoop.frame = frame_and_report
sys.exit(main(sys.argv[2:]))
