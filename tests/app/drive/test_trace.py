"""The wheels' columns of a trace."""

import csv
from pathlib import Path

import numpy as np
import pytest
from support import play, read_trace, rising_north, session_on

from sim.app.drive.trace import COLUMNS, Trace


def traced(script, vehicle):
    session = session_on(rising_north(10), vehicle, (100, 120, 0))
    with Trace(Path("t.csv"), len(session.world.vehicle.wheels)) as trace:
        session.playback.listeners.append(trace.write)
        return play(session, script).world.pose


def test_each_wheel_has_its_ground_height_its_travel_and_its_load():
    pose, row = traced("W:0.3", "car"), read_trace("t.csv")[-1]
    assert list(row)[len(COLUMNS) :][:4] == ["ground_0", "travel_0", "load_0", "ground_1"]
    ground = (pose.contact_points[:, 1] - 100) * np.tan(np.radians(10))
    expected = np.column_stack([ground, pose.travel, pose.loads]).ravel()
    assert list(row.values())[len(COLUMNS) :] == pytest.approx(expected, abs=1e-5)


def test_it_stays_rectangular_as_the_number_of_wheels_changes():
    traced(":0.05 V :0.05 V :0.05 V :0.05", "trike")
    with Path("t.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert {len(row) for row in rows} == {len(header)} == {len(COLUMNS) + 3 * 12}
    filled = [sum(map(bool, row[len(COLUMNS) :])) // 3 for row in rows]
    assert filled == np.repeat([3, 4, 12, 3], 3).tolist()
    assert [path.name for path in Path().iterdir()] == ["t.csv"]
