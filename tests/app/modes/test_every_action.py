"""Every action in every mode, by a person's keys. Each changes what the table says, and nothing else."""

import shutil
from pathlib import Path

import pytest
from racing import downs, finish
from support import ROOT, Blind, finish_jobs, flat, person, session_on, tap

import sim
from sim.app.input.actions import ACTIONS
from sim.app.loop import MainLoop
from sim.files import user_data_folder

MODES = "free", "race", "finished", "replay"
# What differs from the same drive with no key pressed. An empty cell is as the one to its left.
# "full screen" and "orbit" need a window, and test_window.py tries them there.
TABLE = """
forward         | place                |                      | -                      |
back            | place                |                      | -                      |
left            | place                |                      | -                      | place ticks
right           | place                |                      | -                      | place ticks
brake           | place                |                      | -                      |
next vehicle    | vehicle place        | vehicle mode left    |                        |
recover         | place                |                      |                        | place ticks
chase camera    | -                    |                      |                        |
side camera     | camera               |                      |                        |
top camera      | camera               |                      |                        |
driver camera   | camera               |                      |                        |
next camera     | camera               |                      |                        |
orbit           | -                    |                      |                        |
wireframe       | wireframe            |                      |                        |
explain         | explain              |                      |                        |
next step       | Lesson still         |                      |                        |
previous step   | Lesson still         |                      |                        |
contact         | contact place        | contact mode left    |                        |
next landscape  | ground left          | ground mode left     |                        |
new seed        | -                    |                      |                        |
open recovered  | ground left          | ground mode left     |                        |
map             | Map still            |                      |                        |
autopilot       | autopilot place      | autopilot place practice | autopilot          | refused
rally           | mode stage left      | stage left           |                        | mode stage left
restart         | mode stage left      | left                 |                        | mode stage left
rewind          | still                | still practice       | still                  |
pause           | paused still         |                      |                        |
slow motion     | slow still           | slow still practice  | slow still             |
tick back       | paused still         | paused still practice | paused still          |
tick forward    | paused still         | paused still practice | paused still          |
sculpt          | sculpting            |                      |                        | refused
paint           | -                    |                      |                        |
next tool       | brush                |                      |                        |
smaller brush   | brush                |                      |                        |
larger brush    | brush                |                      |                        |
weaker brush    | brush                |                      |                        |
stronger brush  | brush                |                      |                        |
undo            | edits                | edits practice       | edits                  | refused
redo            | edits                | edits practice       | edits                  | refused
save            | Menu place ticks     |                      |                        |
menu            | Menu still           |                      |                        |
help            | keys                 |                      |                        |
hud             | hud                  |                      |                        |
mute            | muted                |                      |                        |
full screen     | -                    |                      |                        |
screenshot      | .png                 |                      |                        |
clip            | filming              |                      |                        |
quit            | quit still           | Menu still           | mode left              |
"""
SHORTHAND = {"still": "place ticks", "left": "place ticks"}


def expected(action, mode):
    (cells,) = (row[1:] for line in TABLE.splitlines() if (row := line.split("|"))[0].strip() == action)
    words = [cell for cell in cells[: MODES.index(mode) + 1] if cell.strip()][-1].replace("-", "").split()
    return {name for word in words for name in SHORTHAND.get(word, word).split()}


def under_way(mode):
    """With one stroke to undo and one to redo, far from the track, and an earlier run's edits on offer."""
    user_data_folder().mkdir(parents=True, exist_ok=True)
    sim.save_terrain(flat(20), user_data_folder() / "recovered-map-20260101-000000.hilldrive")
    terrain = downs()
    for _ in range(2):
        terrain.sculpt("raise", 3, 3, 2, 0.1)
    terrain.undo()
    session = session_on(terrain, start=(65, 65, 0), profile=person(scenery="plain", rivals=0))
    app = MainLoop(session, Blind())
    if mode == "replay":
        app.commands.open_files(str(ROOT / "tests" / "app" / "runs" / "v1.hillrun"))
        finish_jobs(session)
    elif mode != "free":
        tap(app, "G")
    if mode == "finished":
        finish(session.mode)
    for _ in range(10):
        session.update(sim.Controls(1))
    return app


def after(keys, mode):
    """All that an action might change, once its keys have been held for a moment."""
    app = under_way(mode)
    session, files = app.session, set(Path().glob("*.*"))
    for key in keys:
        app.user.press(key)
    for _ in range(6):
        finish_jobs(session)
        app.update()
    mode, frame, view, sculptor = session.mode, session.playback.frame, session.view, session.sculptor
    seen = {
        "mode": type(mode),
        "stage": session.stages.number,
        "practice": getattr(mode, "practice", False),
        "ground": session.document.terrain.extent,
        "edits": float(sum(tile.sum() for tile in session.document.terrain.edits.tiles.values())),
        "vehicle": session.world.vehicle.name,
        "contact": session.world.contact,
        "place": frame.pose.position.tolist(),
        "ticks": frame.ticks,
        "autopilot": session.navigator.autopilot,
        "camera": view.camera.name,
        "keys": view.all_keys,
        **{name: getattr(view, name) for name in ("wireframe", "explain", "hud", "muted")},
        **{name: getattr(session.playback, name) for name in ("paused", "slow")},
        "sculpting": sculptor.active,
        "brush": (sculptor.tool, sculptor.radius, sculptor.strength),
        "filming": session.filming.active,
        "refused": "A replay" in session.told,
        "quit": not session.running,
        **({type(session.panel).__name__: True} if session.panel else {}),
        **{path.suffix: True for path in set(Path().glob("*.*")) - files},
    }
    with session.filming.to(None):  # which ends any clip
        return seen


@pytest.fixture(scope="module")
def untouched():
    return {}


@pytest.mark.parametrize("action", ACTIONS)
@pytest.mark.parametrize("mode", MODES)
def test_an_action_changes_just_what_the_table_says(mode, action, untouched, quick_start):
    if mode not in untouched:
        untouched[mode] = after([], mode)
        shutil.rmtree(user_data_folder())  # or its record would be raced
    seen = after(ACTIONS[action].keys.split()[0].split("+"), mode)
    changed = {name for name, value in seen.items() if value != untouched[mode].get(name)}
    if "ground" in changed:
        changed -= {"edits", "stage"}  # they are that ground's
    assert changed == expected(action, mode)
