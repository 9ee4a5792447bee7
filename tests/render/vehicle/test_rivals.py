"""Rivals and the ghost, as real OpenGL draws them."""

from dataclasses import replace

import numpy as np
import pytest
from pixels import at_points, drawn_points, fast_only, from_above, scene_pixels
from support import BUILT_IN, TRUCK, flat, session_on

import sim
from sim.meshes.model import rigged
from sim.meshes.simple_model import simple_models
from sim.render.camera.view import View, looking, orthographic
from sim.world.frame import Frame, interpolate

pytestmark = pytest.mark.graphics
fast_only = fast_only


def parked(world, x, y, yaw=0.0):
    """Vehicles of the world's kind: one, or an array of them."""
    return Frame.at_rest(world.vehicle, sim.settle(world.terrain, world.vehicle, x, y, yaw))


@pytest.mark.parametrize(
    ("hidden_screen", "reach"), [("fast", 20), ("fast", 70), ("high", 20)], indirect=["hidden_screen"]
)
def test_seven_rivals_stand_in_their_places_in_their_own_colours_with_shadows(screen, reach):
    from sim.render.vehicle.liveries import rival_colours

    session = session_on(flat(), "car", (100, 100, 0))
    x, y = 100 + np.array([-14, -7, 7, 14, -10, 0, 10.0]), 100 + np.array([0, 0, 0, 0, 9, 9, 9.0])
    view = from_above(session, reach, 720)
    bare = scene_pixels(screen, session, view)
    pixels = scene_pixels(screen, session, view, rivals=parked(session.world, x, y))

    def hue(colours):
        return colours / np.sum(colours, axis=-1, keepdims=True)

    bonnets = hue(at_points(pixels, view, np.column_stack([x + 0.55, y + 1.3, 0 * x])))
    paints = hue(np.array([*rival_colours(session.world.vehicle), session.world.vehicle.colour]))
    assert np.abs(bonnets[:, None] - paints).sum(axis=2).argmin(axis=1).tolist() == list(range(7))
    east = np.column_stack([x + 1.7, y, 0 * x])
    assert (at_points(pixels, view, east).sum(axis=1) < 0.8 * at_points(bare, view, east).sum(axis=1)).all()


@fast_only
@pytest.mark.parametrize("name", [*BUILT_IN, TRUCK], ids=[*BUILT_IN, "truck"])
def test_a_rival_has_the_outline_of_the_drivers_vehicle_with_far_fewer_triangles(screen, name):
    session = session_on(flat(), name, (100, 100, 0))
    world, reach = session.world, session.world.vehicle.reach * 1.4

    def depths(north, **contents):
        eye = np.array([10, north, reach / 2 + 0.02])
        view = View(
            world.pose.position, eye, looking(np.pi / 2, 0), orthographic(reach / 2, 2, 12), (300, 150)
        )
        scene_pixels(screen, session, view, wireframe=True, **contents)
        return np.isfinite(drawn_points(screen, view)[..., 0])

    own, rival = depths(0), depths(15, rivals=parked(world, [100], [115]))
    assert (own & rival).sum() > 0.94 * (own | rival).sum()
    near, far = (len(model.triangles) for model in simple_models(world.vehicle))
    assert far < 0.75 * near < 0.45 * len(rigged(world.vehicle)[1].triangles)


@fast_only
def test_a_rivals_belt_stays_put_on_the_ground_as_it_drives(screen):
    session = session_on(flat(), "tank", (100, 100, 0))
    eye = np.array([10, 15, 0.03])
    view = View(
        session.world.pose.position, eye, looking(np.pi / 2, 0), orthographic(0.02, 40, 12), (400, 10)
    )

    def lower_run(moved, driven):
        rival = replace(parked(session.world, [100], [115 + moved]), track_travel=np.full((1, 2), driven))
        return scene_pixels(screen, session, view, rivals=rival, wireframe=True)[5].sum(axis=1)

    assert np.corrcoef(lower_run(0, 0), lower_run(0.05, 0.05))[0, 1] > 0.9
    assert np.corrcoef(lower_run(0, 0), lower_run(0.05, 0))[0, 1] < 0.5


def test_the_ground_shows_through_a_ghost(screen):
    session = session_on(flat(), "car", (100, 100, 0))
    view, ghost = from_above(session, 3, 120, middle=(10, 0)), parked(session.world, 110, 100)
    roof = np.s_[60:75, 50:70]
    bare, haunted = (scene_pixels(screen, session, view, ghosts=each)[roof] for each in ({}, {"": ghost}))
    assert np.median(haunted[..., 2] - bare[..., 2]) > 25
    session.world.terrain.water_level = 0.1
    assert np.abs(scene_pixels(screen, session, view, ghosts={"": ghost})[roof] - haunted).max() > 5


def test_between_two_ticks_each_vehicle_of_a_fleet_is_between_its_places_unless_it_was_moved():
    world = session_on(flat()).world
    before, after = parked(world, [50, 60, 70], 50), parked(world, [50.4, 60, 90], [50, 50.8, 50])
    between = interpolate(before, replace(after, speed=np.array([4.0, 8, 0])), 0.25)
    assert between.pose.position[:, :2] == pytest.approx(np.array([(50.1, 50), (60, 50.2), (90, 50)]))
    assert between[1:].speed.tolist() == [2, 0]
    assert between[1].pose.wheel_centers.mean(axis=0)[:2] == pytest.approx((60, 50.2), abs=1e-3)


@fast_only
def test_a_rival_under_the_chase_camera_does_not_fill_the_picture(screen):
    session = session_on(flat(), "car", (100, 100, 0))
    view = session.look(screen.size).view
    bare = scene_pixels(screen, session, view)
    behind, beside = (
        (
            abs(scene_pixels(screen, session, view, rivals=parked(session.world, [x], [y])) - bare).max(
                axis=2
            )
            > 60
        ).mean()
        for x, y in ((100, 93.5), (103.3, 100))
    )
    assert behind < 0.005 < 0.03 < beside
