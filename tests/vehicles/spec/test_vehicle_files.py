import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, TRUCK, drive, flat, world_on

import sim
from sim.meshes.joints import Joints
from sim.meshes.model import build_model
from sim.vehicles.spec.files import parse_vehicle

TEXT = Path(TRUCK).read_text(encoding="utf-8")


def wheels(*places, extra=""):
    return "".join(f"[[wheel]]\nx = {x}\ny = {y}\nradius = 0.4\n{extra}\n" for x, y in places)


THREE = wheels((0, 1), (-1, -1), (1, -1))


def test_the_truck_has_six_wheels_and_drives():
    world = world_on(flat(), TRUCK)
    drive(world, 3, 1, 0.5)
    assert len(world.vehicle.wheels) == 6
    assert world.speed > 3
    assert world.pose.yaw > 0.3


@pytest.mark.parametrize(
    "text",
    [
        THREE,
        wheels((-1, 1), (1, 1)) + wheels((0, -2), extra="steers = true"),
        wheels((0, 2), (0, -2), (1.5, 0), (-0.6, 0.3)),
        wheels(*((x, y) for x in (-1, 1) for y in np.linspace(-15, 15, 32))),
    ],
    ids=["bare", "rear-steered", "lopsided", "64 wheels"],
)
def test_any_layout_rests_level_drives_and_turns_left(text):
    world = sim.World(flat(), parse_vehicle(text), 100, 100)
    assert world.pose.position[2] == pytest.approx(0, abs=1e-3)
    assert world.pose.rotation == pytest.approx(np.eye(3), abs=1e-3)
    drive(world, 1.5, 1, 1)
    assert world.speed > 1
    assert world.pose.yaw > 0.02
    assert np.isfinite(build_model(world.vehicle, Joints(world.vehicle)).vertices).all()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    Path("windows.toml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert sim.load_vehicle("windows.toml").source == sim.load_vehicle(TRUCK).source


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colur = 1\n" + THREE, "colur.*colour"),
        (wheels((0, 1), (0, 0), (0, -1)), "wheel.*one line"),
        (wheels((1, 1), (2, 1), (2, 3)), "wheel.*centre of mass"),
        (wheels(*((x, y / 4) for x in (-1, 1) for y in range(-16, 17))), "3 to 64 wheels"),
        (THREE.replace("0.4", "-0.4", 1), r"wheel\[1\].radius.*0.01 to 2"),
        (THREE.replace("0.4", "nan", 1), "radius"),
        (THREE + "[drive]\ntop_speed = true", "top_speed.*0.05 to 40"),
        (THREE + "[body]\nparts = [{ box = [1, 1], at = [0, 0, 0] }]", r"parts\[1\].box"),
        ("format = 2\n" + THREE, "newer"),
        ("[[wheel", "TOML"),
        ("", "wheel"),
    ],
    ids=lambda value: re.sub(r"\W+", " ", value)[:20],
)
def test_a_bad_file_is_named_with_its_key_and_what_is_allowed(text, cause):
    Path("bad.toml").write_text(text)
    with pytest.raises(sim.InputError, match=f"bad.toml.*{cause}"):
        sim.load_vehicle("bad.toml")


MANUAL = (ROOT / "docs" / "vehicles.md").read_text(encoding="utf-8")
RANGES = [
    (table, key, float(low), float(high))
    for table, text in re.findall(r"(?s)### `\[(drive|suspension)]`(.*?)(?=###)", MANUAL)
    for keys, low, high in re.findall(r"(?m)^\| (`.*?`) \|.*\| ([\d.]+)\u2013([\d.]+) \|", text)
    for key in re.findall(r"\w+", keys)
]


def test_the_ranges_in_the_manual_are_those_that_load_and_drive():
    assert len(RANGES) == 15
    for table, key, low, high in RANGES:
        for value in low, high:
            vehicle = parse_vehicle(f"{THREE}[{table}]\n{key} = {value}")
            assert np.isfinite(drive(sim.World(flat(60), vehicle, 30, 30), 0.2, 1, 1)[-1].pose.position).all()
        for value in low - 1e-6, high + 1e-6:
            with pytest.raises(sim.InputError, match=key):
                parse_vehicle(f"{THREE}[{table}]\n{key} = {value}")


def test_a_file_of_format_1_keeps_its_meaning():
    vehicle = parse_vehicle("format = 1\n" + THREE)
    assert (vehicle.top_speed, vehicle.wheels[0].width, vehicle.wheels[0].droop) == pytest.approx(
        (15, 0.28, 0.18)
    )


SOURCES = [TEXT, (ROOT / "assets" / "vehicles" / "tank.toml").read_text(encoding="utf-8")]
ODD_VALUES = [
    "0",
    "-1",
    "1e99",
    "inf",
    "nan",
    "true",
    '"x"',
    "[]",
    "[[]]",
    "{}",
    "1979-05-27",
    "0.051",
    "9" * 400,
]


@settings(max_examples=250)
@given(st.sampled_from(SOURCES), st.integers(0, 400), st.sampled_from(ODD_VALUES))
def test_any_changed_value_gives_a_vehicle_that_works_or_an_input_error(text, number, value):
    values = list(re.finditer(r'(?<=[=\[,]) ?(-?[\d.]+|"[^"]*"|true)', text))
    start, end = values[number % len(values)].span()
    try:
        vehicle = parse_vehicle(text[:start] + value + text[end:])
    except sim.InputError as error:
        assert str(error).startswith("vehicle: ")
    else:
        assert np.isfinite(drive(sim.World(flat(60), vehicle, 30, 30), 0.05, 1, 1)[-1].pose.position).all()
        assert np.isfinite(build_model(vehicle, Joints(vehicle)).vertices).all()
