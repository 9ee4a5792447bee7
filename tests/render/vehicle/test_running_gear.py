"""Wheels and belts, measured in the pixels and depths that real OpenGL draws."""

import numpy as np
import pytest
from pixels import drawn_points, fast_only, render
from support import TRUCK, drive, flat, session_on

from sim.render.camera.view import View, looking, orthographic

pytestmark = [pytest.mark.graphics, fast_only]


def from_the_east(screen, session, centre, reach):
    """A level, close look at a world point: the view, each pixel's world point, and its brightness."""
    session.playback.hold_still()
    origin = session.world.pose.position
    eye = centre - origin + (5, 0, 0)
    view = View(origin, eye, looking(np.pi / 2, 0), orthographic(reach, 1, 10), (240, 240))
    render(screen, session, view)
    brightness = screen.compositor.renderer.target.pixels().sum(axis=2, dtype=float)
    return view, drawn_points(screen, view), brightness


def creep(world, metres):
    """Drive north or south by about so much, and return how far it was."""
    start = world.pose.position[1]
    while abs(world.pose.position[1] - start) < abs(metres):
        drive(world, 1 / 60, throttle=0.3 * np.sign(metres))
    return world.pose.position[1] - start


@pytest.mark.parametrize(("name", "holes", "ring"), [("car", 5, 0.4), ("tank", 3, 0.46)])
@pytest.mark.parametrize("metres", [0.1, -0.1])
def test_a_drawn_wheel_rolls_over_the_ground_without_slipping(screen, name, holes, ring, metres):
    session = session_on(flat(), name, (100, 100, 0))
    world = session.world
    number = int(world.vehicle.hubs[:, :2].sum(axis=1).argmax())  # the front right wheel
    radius = world.vehicle.wheels[number].radius

    def pattern():
        """Its phase is `holes` times the angle of the wheel's holes, from the top towards the nose."""
        hub = world.pose.wheel_centers[number]
        view, _, brightness = from_the_east(screen, session, hub, radius)
        angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
        circle = hub + ring * radius * np.column_stack([0 * angles, np.sin(angles), np.cos(angles)])
        columns, rows = view.to_pixels(circle).astype(int).T
        return (brightness[rows, columns] * np.exp(1j * holes * angles)).sum()

    before, rolled = pattern(), creep(world, metres)
    assert np.angle(pattern() / before) / holes == pytest.approx(rolled / radius, abs=0.05)


@pytest.mark.parametrize("name", ["trike", "car", TRUCK], ids=["trike", "car", "truck"])
@pytest.mark.parametrize("steer", [0.6, -0.6])
def test_a_drawn_wheel_points_the_way_that_the_vehicle_then_turns(screen, name, steer):
    session = session_on(flat(), name, (100, 100, 0))
    world = session.world
    number = int((world.vehicle.hubs[:, :2] @ (1, 9)).argmax())
    radius = world.vehicle.wheels[number].radius
    drive(world, 1, steer=steer)
    view, points, _ = from_the_east(screen, session, world.pose.wheel_centers[number], radius)

    # The line across the wheel's face, just under its hub, runs the way that the wheel points.
    row = view.size[1] * 6 // 10
    east, north, _ = points[row, 80:160].T
    drawn = -np.arctan(np.median(np.diff(east) / np.diff(north)))
    assert drawn == pytest.approx(world.state.steer_angles[number], abs=0.05)
    drive(world, 0.5, throttle=1, steer=steer)
    assert drawn * world.pose.yaw > 0


def test_a_belt_is_drawn_between_the_wheels_and_its_lower_run_stays_put_on_the_ground(screen):
    session = session_on(flat(), "tank", (100, 100, 0))
    world, tracks = session.world, session.world.vehicle.tracks

    def lower_run():
        view, points, brightness = from_the_east(screen, session, np.array([100, 100, 0.8]), 1.0)
        _, row = view.to_pixels(np.array([100, 100, 0.7 * tracks.thickness])).astype(int)
        return points[row, :, 0] - 100, brightness[row]

    across, before = lower_run()
    assert np.mean(abs(across - tracks.x - tracks.width / 2) < 0.01) > 0.8
    creep(world, 0.04)  # a quarter of a link, so a belt that ran backwards would be half a link out
    assert np.corrcoef(before, lower_run()[1])[0, 1] > 0.7
