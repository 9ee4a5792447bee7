"""The real program, which also writes what its session holds to a file after each frame.

Usage: python tests/watched.py STATE.json [flags]
"""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from sim.app import main
from sim.app.platform.screen import Screen

STATE = Path(sys.argv[1])
show = Screen.show


def show_and_report(screen, session, *timing):
    show(screen, session, *timing)
    world, sculptor, view = session.world, session.sculptor, screen.frame_renderer.view
    state = {
        **{flag: getattr(session.playback, flag) for flag in ("paused", "slow")},
        **{flag: getattr(session.view, flag) for flag in ("wireframe", "explain", "muted", "all_keys")},
        "seed": session.document.seed,
        "vehicle": world.vehicle.name,
        "terrain": world.terrain.name,
        "contact": world.contact,
        "camera": session.view.camera.name,
        "speed": world.speed,
        "ticks": world.state.ticks,
        "controls": [
            session.playback.controls.throttle,
            session.playback.controls.steer,
            session.playback.controls.brake,
        ],
        "help": session.view.help_seconds > 0,
        "notice": "".join(notice.text for notice in session.notices.showing[-1:]),
        "sculpting": sculptor.active,
        "painting": sculptor.painting,
        "radius": sculptor.radius,
        "spot": sculptor.spot,
        "raised": sum(float(tile.sum()) for tile in world.terrain.edits.tiles.values()),
        "eye": view.eye.tolist(),
        "size": list(view.size),
        "labels": screen.window.labels,
        "quality": screen.quality,
    }
    STATE.with_suffix(".new").write_text(json.dumps(state))
    STATE.with_suffix(".new").replace(STATE)


Screen.show = show_and_report
sys.exit(main(sys.argv[2:]))
