"""What the cameras keep in the picture as the vehicle moves. No OpenGL is needed for this."""

import math

import numpy as np
import pytest
from support import BUILT_IN, drive, flat, rising_north, world_on

import sim
from sim.meshes.model import rigged
from sim.render.camera.chase import ChaseCamera
from sim.render.camera.driver import DriverCamera
from sim.render.camera.side import SideCamera
from sim.render.camera.top import TopCamera

SIZE = (1280, 720)
# Left, top, right and bottom of the keys, a race's clock, the dashboard, the notices and the minimap.
PANELS = [
    (0, 0, 270, 170),
    (500, 0, 780, 120),
    (0, 580, 290, 720),
    (290, 630, 1110, 720),
    (1115, 470, 1280, 720),
]
leading = pytest.mark.parametrize("camera", [SideCamera, TopCamera])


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


def settled(camera, world, speed, size=SIZE):
    """The view after some seconds at this speed, from a standstill."""
    for now in [0.0] + [speed] * 20:
        camera.follow(world.terrain, world.vehicle, world.pose, now, 0.25)
    return camera.view(world.terrain, world.vehicle, world.pose, size)


def pixels_a_metre(view, pose):
    return math.dist(*view.to_pixels(pose.position + np.outer((0, 1), pose.rotation[:, 1])))


@leading
@pytest.mark.parametrize("vehicle", BUILT_IN)
@pytest.mark.parametrize("degrees", [0, 25])
def test_three_seconds_of_the_way_are_in_view_and_the_vehicle_is_clear_of_the_hud(camera, vehicle, degrees):
    slope = rising_north(degrees)
    for yaw in np.radians(np.arange(0, 360, 45)):
        world = world_on(slope, vehicle, yaw=yaw)
        pose, top = world.pose, world.vehicle.top_speed
        for speed in (top, 0.3 * top, 0.0, -0.45 * top):
            way = pose.position + 3 * speed * pose.rotation[:, 1]
            view = settled(camera(), world, speed)
            corners = pose.position + rigged(world.vehicle)[1].corners @ pose.rotation.T
            assert in_picture(view, [way, *corners])
            x, y = view.to_pixels(corners).T
            for left, upper, right, lower in PANELS:
                assert not ((x > left) & (x < right) & (y > upper) & (y < lower)).any(), (yaw, speed)
            tall = settled(camera(), world, speed, (600, 800)).to_pixels(way)
            assert ((tall > 0) & (tall < (600, 800))).all()


@pytest.fixture(scope="module")
def slalom():
    ground = flat(600)
    world = world_on(ground, "car", 300, 20)
    states = drive(world, 9, throttle=1)
    for steer in (1, -1, 1, -1):
        states += drive(world, 0.5, throttle=1, steer=0.4 * steer)
    states += drive(world, 7, throttle=-1)
    return ground, states


@leading
def test_the_picture_holds_its_scale_through_a_slalom_and_glides_into_reverse(camera, slalom):
    seen = [
        (*view.to_pixels(pose.position), pixels_a_metre(view, pose))
        for pose, view in views(camera(), *slalom)
    ]
    places, scales = np.array(seen)[:, :2], np.array(seen)[:, 2]
    assert np.ptp(scales[540:660]) < 0.06 * scales[540]
    assert np.ptp(places[540:660], axis=0).max() < 45
    assert np.abs(np.diff(places, axis=0)).max() < 9 and np.abs(np.diff(places, 2, axis=0)).max() < 1.5
    assert (places[540] - (640, 360)) @ (places[-1] - (640, 360)) < 0  # it has changed sides


@leading
def test_the_zoom_the_close_up_and_the_wireframe_all_work_at_speed(camera):
    world = world_on(flat(), "car")
    usual, nearer, further, close, on_cells = (camera() for _ in range(5))
    nearer.zoom(3)
    further.zoom(-3)
    close.close_up = on_cells.on_cells = True
    scale = pixels_a_metre(settled(usual, world, 22), world.pose)
    for each, factor in ((nearer, 0.82**-3), (further, 0.82**3)):
        assert pixels_a_metre(settled(each, world, 22), world.pose) == pytest.approx(factor * scale, rel=0.02)
    assert pixels_a_metre(settled(on_cells, world, 22), world.pose) > 22 > scale
    view = settled(close, world, 22)
    assert pixels_a_metre(view, world.pose) > 60
    assert view.to_pixels(world.pose.position + np.array([0, 0, 0.9])) == pytest.approx((640, 360), abs=40)
