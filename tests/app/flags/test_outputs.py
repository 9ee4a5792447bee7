"""An output never replaces an input, or a file of another kind."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import TRUCK, flat

import sim
from sim.app import main
from sim.outputs import check_output


@pytest.fixture(autouse=True)
def users_files():
    sim.save_terrain(flat(8), "mine.hilldrive")
    Image.fromarray(np.arange(64, dtype=np.uint16).reshape(8, 8)).save("map.png")
    Image.new("RGB", (8, 8)).save("photo.png")
    Path("grid.csv").write_text("1,2\n3,4\n")
    Path("map.asc").write_text("ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 9\n1 2\n3 4\n")
    Path("map.prj").touch()
    np.save("map.npy", np.eye(9))
    os.link("map.npy", "linked.npy")
    shutil.copy(TRUCK, "truck.toml")
    shutil.copy("mine.hilldrive", "save.raw")


@pytest.mark.parametrize(
    "flags",
    [
        "--trace mine.hilldrive",
        "--trace grid.csv",
        "--trace truck.toml",
        "--screenshot map.png",
        "--export photo.png",
        "--export save.raw",
        "--terrain map.asc --trace map.prj",
        "--terrain map.npy --export linked.npy",
        "--terrain photo.png --screenshot photo.png",
        "--screenshot new.png --trace ./new.png",
    ],
)
def test_the_file_is_left_as_it_was(flags, capsys):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["--headless", *flags.split()]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", ["out.png", "out.npy", "out.obj", "out.r16", "out.raw"])
def test_an_export_replaces_an_earlier_one(name):
    assert [main(["--export", name, "--export-size", size]) for size in ("8", "32")] == [0, 0]


def test_a_trace_replaces_a_trace_or_an_empty_file_and_a_screenshot_a_colour_picture():
    Path("t.txt").touch()
    for name in "t.txt", "t.txt", os.devnull:
        assert main(["--headless", "--drive", ":0.05", "--trace", name]) == 0
    assert len(Path("t.txt").read_text().splitlines()) == 4
    check_output("--screenshot", "photo.png", kind="screenshot")
