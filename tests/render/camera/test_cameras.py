"""What each camera shows."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pixels import drawn_points, fast_only, picture
from support import BUILT_IN, TRUCK, flat, play, run_program, session_on, shaped

import sim

pytestmark = pytest.mark.graphics


def test_no_hill_hides_the_vehicle(screen):
    pit = shaped(lambda x, y: np.clip(2.5 * (np.hypot(x, y) - 4), 0, 40))
    ledge = shaped(lambda x, y: np.clip(-4 * (y + 3), 0, 60) + np.clip(3 * (x - 2), 0, 60))
    places = [(pit, (100, 100, 1)), (ledge, (100, 100, 0))]
    if screen.quality == "fast":  # the cameras know no quality
        steep = sim.PerlinTerrain(7, "mountains")
        places += [(steep, start) for start in np.random.default_rng(0).uniform(-900, 900, (6, 3))]
    for (terrain, start), camera in product(places, ["chase", "side", "top"]):
        session = session_on(terrain, "car", tuple(start))
        red, green, blue = picture(screen, session, camera).transpose(2, 0, 1)
        assert np.sum((red > 1.9 * green) & (red > 1.6 * blue)) > 150, (camera, start)  # the car's paint
        eye = screen.compositor.view.origin + screen.compositor.view.eye
        assert camera == "side" or eye[2] > terrain.height(*eye[:2])


@fast_only
def test_the_side_camera_shows_a_jump_with_a_gap_under_the_wheels_and_the_profile_under_that(screen):
    session = session_on(sim.proving_ground(), "car", (316, 160, 0))
    session.view.choose_camera("side")
    for script in ("W:7.2", "W:0.7"):
        play(session, script, screen).picture(screen)
        view, pose = screen.compositor.view, session.world.pose
        column, row = view.to_pixels(pose.wheel_centers[np.argmin(pose.wheel_centers[:, 2])]).astype(int)
        east = drawn_points(screen, view)[row:, column, 0]
        assert east[[0, -1]] == pytest.approx(316, abs=1.3)  # the wheel, and the cut
        assert np.sum(~(east > 314.5)) > 5  # the country behind


@fast_only
@pytest.mark.parametrize("body", [*BUILT_IN, "truck", "bare", "blind", "walled"])
def test_the_driver_sees_the_way_ahead_and_some_of_the_vehicle(screen, body, tmp_path):
    truck = Path(TRUCK).read_text(encoding="utf-8")
    texts = {
        "truck": truck,
        "bare": truck.split("[body]")[0],
        "blind": truck.replace(', material = "glass"', ""),
        "walled": truck.replace("parts = [", "parts = [{ box = [2, 0.1, 2], at = [0, 3.4, 2] },"),
    }
    if body in texts:
        (tmp_path / "own.toml").write_text(texts[body], encoding="utf-8")
    session = session_on(flat(), "own.toml" if body in texts else body, (100, 100, 0))
    picture(screen, session, "driver")
    view = screen.compositor.view
    points = drawn_points(screen, view)
    road = np.array([(100 + side, 100 + ahead, 0.0) for side in (-2, 0, 2) for ahead in (35, 50, 80)])
    columns, rows = view.to_pixels(road).astype(int).T
    assert (points[rows, columns, 1] > 115).all()
    assert 0.03 < np.mean(np.hypot(*(points[..., :2] - 100).T) + 9 * (points[..., 2].T < 0.3) < 5) < 0.55


def test_the_orbit_flag_looks_at_the_nose_even_after_driving():
    flags = (
        "--headless",
        "--terrain",
        "course",
        "--size",
        "640x360",
        "--quality",
        "fast",
        "--drive",
        "W:3",
    )
    assert (
        run_program(*flags, "--at", "200,200", "--orbit", "-180,5,1.5", "--screenshot", "a.png").returncode
        == 0
    )
    pixels = np.asarray(Image.open("a.png"))[100:, 220:420, :3].astype(int)
    assert np.sum(np.abs(pixels - (255, 217, 102)).max(axis=2) < 4) > 50  # the yellow lamps
