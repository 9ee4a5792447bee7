"""Tiles and places on the command line."""

import json
from pathlib import Path

import numpy as np
import pytest
from mapfiles import asc, metres_per_degree
from support import read_trace

from sim.app import main


@pytest.fixture(autouse=True)
def tiles(own_folders):
    """Two level tiles, whose samples run from 7 to 7.019 degrees east and from 46 to 46.009 north."""
    Path("tiles").mkdir()
    for name, west in ("west", 6.9995), ("east", 7.0095):
        Path(f"tiles/{name}.asc").write_text(asc(np.full((10, 10), 500), (west, 45.9995), 0.001))


@pytest.mark.parametrize(
    "flags", ["tiles", "tiles/west.asc --terrain tiles/east.asc", "dunes --terrain tiles"]
)
def test_tiles_join_and_info_says_where_they_are(capsys, flags):
    assert main(["--info", "--terrain", *flags.split()]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["columns"], facts["crs"]) == (20, "EPSG:4326")
    assert facts["lonlat_bounds"] == [7, 46, 7.019, 46.009]


def test_lonlat_starts_there():
    flags = "--terrain tiles --lonlat 7.012,46.003,90 --headless --drive :0.1 --trace t.csv"
    assert main(flags.split()) == 0
    start = read_trace("t.csv")[0]
    assert [start["x"], start["y"]] == pytest.approx(metres_per_degree(46.0045) * (0.012, 0.003), abs=0.05)
    assert start["yaw"] == pytest.approx(90)


@pytest.mark.parametrize(
    "flags, told",
    [
        ("--terrain tiles --lonlat -7,46", "from 7.0000000,46.0000000 to 7.0190000,46.0090000"),
        ("--terrain tiles --lonlat 46.003,7.012", "Give the longitude first"),
        ("--terrain tiles --at 5000,0", "off the map, which runs from 0,0 to 1471"),
        (
            "--terrain metres.asc --at 500011,4100021",
            "to 500019,4100039. If those are map coordinates, give --at 10.0,20.0",
        ),
        ("--lonlat 7,46", "does not know where on Earth"),
        ("--terrain tiles --lonlat 7,46 --at 1,1", "give one"),
        ("--export-for unity", "needs --export"),
        ("--terrain tiles --pick north", "matches none of east.asc, west.asc"),
    ],
)
def test_a_start_off_the_map_and_other_bad_flags_get_a_message(capsys, flags, told):
    Path("metres.asc").write_text(asc(np.zeros((20, 10)), cellsize=2))
    assert main([*flags.split(), "--headless", "--drive", ":0.1"]) == 2
    assert told in capsys.readouterr().err


def test_export_for_an_engine(capsys):
    assert main(["--terrain", "tiles", "--export", "a.r16", "--export-for", "unreal"]) == 0
    assert Path("a.r16").stat().st_size == 2 * 127**2 and "Scale X" in capsys.readouterr().out
