import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import PROGRAM, ROOT, TRUCK, environment, read_trace, run_program

import sim
from sim.app import main


def test_a_trace_has_a_row_a_tick_in_degrees():
    assert main(["--headless", "--at", "-5,3,90", "--drive", "W:1 V :0.5", "--trace", "t.csv"]) == 0
    rows = read_trace("t.csv")
    assert list(rows[0])[:9] == ["time", "vehicle", "x", "y", "z", "yaw", "pitch", "roll", "speed"]
    assert [row["vehicle"] for row in rows] == ["car"] * 60 + ["tank"] * 30
    assert [rows[0][name] for name in ("x", "y", "yaw")] == pytest.approx([-5, 3, 90], abs=0.01)
    assert rows[-1]["time"] == 1.5
    assert rows[-1]["x"] < -6


def test_a_vehicles_name_stays_text_in_the_trace():
    text = Path(TRUCK).read_text(encoding="utf-8").replace('name = "truck"', "name = '=1+1, \"big\"'")
    Path("v.toml").write_text(text, encoding="utf-8")
    main(["--headless", "--vehicle", "v.toml", "--drive", ":0.1", "--trace", "t.csv"])
    assert read_trace("t.csv")[0]["vehicle"] == '\'=1+1, "big"'


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--turbo", "--turbo"),
        ("--terrain moon", "hills, dunes, mountains, lakeland, countryside, course"),
        ("--terrain gone.png", "gone.png"),
        ("--vehicle boat", "trike, car, tank"),
        ("--camera under", "chase"),
        ("--orbit 30", "YAW,PITCH"),
        ("--orbit -30,95", "0 to 90"),
        ("--orbit 30,20,0", "0.1 to 2"),
        ("--seed 1.5", "integer"),
        ("--at 1", "X,Y"),
        ("--at nan,0", "X,Y"),
        ("--size 0x5", "8192"),
        ("--size big", "WxH"),
        ("--drive Q+Turbo:1", "Turbo"),
        ("--trace no/t.csv", "does not exist"),
        ("--trace .", "folder"),
        ("--screenshot a.gif", ".png"),
        ("--terrain map.npy --trace map.npy", "overwrite"),
        ("--terrain map.npy --export ./map.npy", "overwrite"),
        ("--terrain map.npy --spacing -1", "spacing"),
        ("--relief 5", "map file"),
        ("--terrain a.hilldrive --spacing 5", "map file"),
        ("--terrain map.npy --spacing 1 --at 9,2", "0,0 to 8,8"),
        ("--at 1e12,0", "1e+09"),
        ("--export-size 5", "--export"),
        ("--info --drive W:1", "--drive"),
    ],
)
def test_bad_input_gets_one_message_and_status_2_and_changes_no_file(flags, cause, capsys):
    np.save("map.npy", np.eye(9))
    Path("old.csv").write_text("time,vehicle,kept")
    assert main(["--headless", *([] if "--export" in flags else ["--trace", "old.csv"]), *flags.split()]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert Path("old.csv").read_text() == "time,vehicle,kept"
    assert np.array_equal(np.load("map.npy"), np.eye(9))


def test_info_is_json_and_flags_override_guesses(capsys):
    Image.fromarray(np.arange(600, dtype=np.uint16).reshape(20, 30) * 100).save("map.PNG")
    main(["--terrain", "map.PNG", "--info"])
    assert "--relief" in " ".join(json.loads(capsys.readouterr().out)["guesses"])
    main(["--terrain", "map.PNG", "--info", "--spacing", "2,3", "--relief", "50"])
    facts = json.loads(capsys.readouterr().out)
    assert facts["size_m"] == [58, 57]
    assert np.ptp(facts["height_range_m"]) == pytest.approx(50)


def test_export_writes_the_square_around_the_place():
    assert main(["--seed", "-3", "--at", "-100,40", "--export", "out.npy", "--export-size", "20"]) == 0
    assert sim.load_terrain("out.npy").height(10, 10) == pytest.approx(sim.PerlinTerrain(-3).height(-100, 40))


def test_flags_override_what_a_save_remembers():
    main(["--headless", "--vehicle", "TANK", "--at", "40,50", "--drive", "Ctrl+S"])
    for flags, expected in (([], ("tank", 40)), (["--vehicle", "trike", "--at", "7,7"], ("trike", 7))):
        main(["--headless", "--terrain", "hills.hilldrive", "--drive", ":0.1", "--trace", "t.csv", *flags])
        assert [(row["vehicle"], row["x"]) for row in read_trace("t.csv")][-1] == expected


def test_help_and_version():
    assert run_program("--version").stdout == f"Hilldrive {sim.__version__}\n"
    lines = run_program("--help").stdout.splitlines()
    assert "examples:" in lines
    assert len(lines) < 90  # about a line for each flag, of which there are some fifty


def test_the_library_and_a_headless_drive_load_neither_pygame_nor_opengl():
    code = "import sys, sim.app; sim.app.main(['--headless', '--drive', 'W:1']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "sim.world" in loaded
    assert not {"pygame", "OpenGL", "rasterio"} & set(loaded)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_an_interrupt_ends_the_drive_with_the_trace_whole(stop):
    command = [*PROGRAM, "--headless", "--drive", "W:9000", "--trace", "t.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment()) as process:
        while process.poll() is None and not (Path("t.csv").exists() and Path("t.csv").stat().st_size):
            time.sleep(0.02)
        process.send_signal(getattr(signal, stop))
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 0)
    rows = read_trace("t.csv")
    assert rows[-1]["time"] == pytest.approx(len(rows) / 60)
    assert Path("t.csv").read_bytes().endswith(b"\n")


@pytest.mark.graphics
def test_a_headless_screenshot_has_the_size_asked_and_f12_never_overwrites():
    result = run_program("--headless", "--size", "321x200", "--drive", "F12 F12 7", "--screenshot", "end.png")
    assert (result.returncode, result.stderr) == (0, "")
    pictures = [np.asarray(Image.open(path)) for path in sorted(Path().glob("*.png"))]
    assert [picture.shape for picture in pictures] == [(200, 321, 3)] * 3
    top, chase = (picture[5, 200].astype(int) for picture in pictures[:2])
    assert top[1] > top[2]  # grass
    assert chase[2] > chase[1]  # sky


@pytest.mark.graphics
@pytest.mark.parametrize(
    ("changes", "flags", "cause"),
    [
        ({}, [], "no display"),
        ({"WAYLAND_DISPLAY": "missing", "XDG_RUNTIME_DIR": "/nowhere"}, [], "no display"),
        ({"MESA_GL_VERSION_OVERRIDE": "2.1"}, ["--headless", "--screenshot", "a.png"], "OpenGL 3.3"),
    ],
)
def test_a_missing_display_or_opengl_gets_one_message(changes, flags, cause):
    result = run_program(*flags, **changes)
    assert result.returncode == 2
    (message,) = result.stderr.splitlines()
    assert cause in message
