"""What the cameras keep in the picture as the vehicle moves. No OpenGL is needed for this."""

import math

import numpy as np
import pytest
from support import drive, flat, rising_north, world_on

import sim
from sim.render.camera.chase import ChaseCamera
from sim.render.camera.driver import DriverCamera
from sim.render.camera.side import SideCamera

SIZE = (1280, 720)


def views(camera, terrain, states):
    for state in states:
        camera.follow(terrain, state.vehicle, state.pose, state.speed, 1 / 60)
        yield state.pose, camera.view(terrain, state.vehicle, state.pose, SIZE)


def in_picture(view, points):
    pixels = view.to_pixels(np.asarray(points, float))
    return bool(((pixels >= 0) & (pixels <= SIZE)).all())


@pytest.fixture(
    scope="module",
    params=[("car", 306, 215, 0), ("car", 316, 215, 0), ("trike", 306, 285, math.pi)],
    ids=str,
)
def over_a_ramp(request):
    course = sim.proving_ground()
    return course, drive(world_on(course, *request.param), 6, throttle=1)


def test_the_chase_camera_keeps_the_vehicle_the_horizon_and_the_way_ahead_in_view(over_a_ramp):
    course, states = over_a_ramp
    before = None
    for pose, view in views(ChaseCamera(), course, states):
        eye, ahead = view.origin + view.eye, np.array([0, math.cos(pose.yaw), 0])
        assert in_picture(view, [*pose.contact_points, pose.position + 1.7 * pose.rotation[:, 2]])
        assert in_picture(view, eye + 1000 * ahead)
        x, y, _ = pose.position + 12 * ahead
        assert in_picture(view, (x, y, course.height(x, y))) or not pose.loads.any()
        assert eye[2] > course.height(*eye[:2]) + 0.3
        assert before is None or np.abs(view.axes - before.axes).max() < 0.04  # no jerk
        before = view


def test_the_side_camera_keeps_the_vehicle_and_the_ground_below_in_view(over_a_ramp):
    course, states = over_a_ramp
    for pose, view in views(SideCamera(), course, states):
        x, y, _ = pose.position
        assert in_picture(view, [pose.position + 1.7 * pose.rotation[:, 2], (x, y, course.height(x, y))])


@pytest.mark.parametrize("degrees", [-37, 38])
def test_the_horizon_stays_in_view_on_a_long_slope(degrees):
    slope = rising_north(degrees)
    for _, view in views(ChaseCamera(), slope, drive(world_on(slope, "car"), 1, throttle=1)):
        assert in_picture(view, view.origin + view.eye + (0, 1000, 0))


@pytest.mark.parametrize("camera", [ChaseCamera, DriverCamera])
def test_no_eye_goes_under_water(camera):
    lake = flat()
    states = drive(world_on(lake, "trike"), 0.1)
    lake.water_level = 4.0
    for _, view in views(camera(), lake, states):
        assert view.origin[2] + view.eye[2] > 4.2


def test_a_held_orbit_lasts_while_driving_and_a_dragged_one_returns():
    ground, held, dragged = flat(), ChaseCamera(), ChaseCamera()
    states = drive(world_on(ground, "car", 100, 20), 1, throttle=1)
    states += states[-1:] * 360
    held.hold(math.radians(90), math.radians(40), zoom=0.5)
    dragged.orbit(math.radians(90), 0.0)
    (*_, (_, from_side)), (*_, (_, from_behind)) = (views(each, ground, states) for each in (held, dragged))
    east, north, up = from_side.eye
    assert abs(north) < 0.01 < east
    assert math.degrees(math.atan2(up - 0.85, east)) == pytest.approx(40, abs=1)
    assert abs(from_behind.eye[0]) < 0.05 * -from_behind.eye[1]
    assert np.linalg.norm(from_side.eye) == pytest.approx(2 * np.linalg.norm(from_behind.eye), rel=0.05)
