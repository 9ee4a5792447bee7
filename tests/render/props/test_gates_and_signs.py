"""Gates, the goal's marker and the course's signs and lanes, as real OpenGL draws them."""

import numpy as np
import pytest
from pixels import at_noon, at_points, drawn_points, fast_only, from_above, picture, scene_pixels
from support import flat, session_on

import sim
from sim.render.camera.view import View, looking, orthographic
from sim.render.props.items import Gate, Ribbon
from sim.render.props.models import LABELS, label_span, label_texels
from sim.terrain.proving_ground import FIRST_ROW, ProvingGround

pytestmark = [pytest.mark.graphics, fast_only]


def facing_north(session, x, y, z, reach):
    """A level view of a place from 3 m south of it."""
    origin = session.world.pose.position
    return View(origin, (x, y - 3, z) - origin, looking(0, 0), orthographic(reach, 2, 6), (400, 200))


def lettering_match(pixels, view, x, y, foot, label):
    """How well the board in the picture agrees with a label's own lettering, up to 1."""
    top, bottom = label_span(label)
    texels = label_texels()[..., 0]
    wanted = texels[int(top * len(texels)) : int(bottom * len(texels))][4::8, 4::8]
    east, up = np.meshgrid(np.arange(0.5, 64) / 64 * 6 - 3, 1.5 - np.arange(0.5, 16) / 16 * 1.5)
    shown = at_points(pixels, view, np.dstack([x + east, y + 0 * east, foot + 5.6 + up]))[..., 0]
    return np.corrcoef(shown.ravel(), wanted.ravel())[0, 1]


def test_the_next_gate_stands_out_and_a_passed_one_fades(screen):
    session = session_on(flat(), start=(100, 90, 0))
    picture(screen, session)
    view, gates = screen.compositor.view, [Gate(-500, 0, 0), Gate(100, 112, 0)]
    bare = at_noon(screen, session, view)
    later, following, passed = (
        np.abs(at_noon(screen, session, view, gates=gates, next_gate=number) - bare).sum()
        for number in range(3)
    )
    assert following > 2 * later > 4 * passed > 0


def test_a_gates_posts_stand_its_width_apart_across_its_heading_and_follow_sculpting(screen):
    session = session_on(terrain := flat(), start=(100, 90, 0))
    view, gates = from_above(session, 8, middle=(0, 20)), [Gate(100, 110, np.pi / 6, width=8)]
    posts = np.array([100, 110, 0]) + np.outer((-4, 4), (np.cos(np.pi / 6), np.sin(np.pi / 6), 0))
    for raised in (0, 3):
        scene_pixels(screen, session, view, gates=gates)
        assert at_points(drawn_points(screen, view), view, posts)[:, 2] == pytest.approx(
            [4.8, 4.8 + raised], abs=0.1
        )
        terrain.sculpt("raise", *posts[1, :2], 7, 3)


@pytest.mark.parametrize(("kind", "yaw"), [("start", 0), ("finish", np.pi)])
def test_a_banner_reads_rightly_from_both_sides(screen, kind, yaw):
    session = session_on(flat(), start=(100, 90, 0))
    view = facing_north(session, 100, 110, 6, 2)
    pixels = scene_pixels(screen, session, view, gates=[Gate(100, 110, yaw, kind)])
    assert lettering_match(pixels, view, 100, 110, 0, kind) > 0.9


def test_a_pin_floats_over_the_end_of_a_route(screen):
    session = session_on(flat(), start=(100, 100, 0))
    view = from_above(session, 12)
    scene_pixels(screen, session, view, ribbons=[Ribbon(np.array([(93, 95), (107, 108)]), "route")])
    start, goal = at_points(drawn_points(screen, view), view, [(93, 95, 0), (107, 108, 0)])[:, 2]
    assert start < 0.5 < 4 < goal


def test_each_lane_of_the_course_has_its_own_sign_also_after_sculpting(screen):
    session = session_on(course := sim.proving_ground())
    course.sculpt("raise", 266, 238, 12, 2)
    assert {"crest", "jump", "ramp 35°"} < set(LABELS)
    for lane in ProvingGround.LANES:
        foot = course.height(lane.x, FIRST_ROW - 2)
        view = facing_north(session, lane.x, FIRST_ROW - 2, foot + 6, 2)
        assert (
            lettering_match(
                scene_pixels(screen, session, view), view, lane.x, FIRST_ROW - 2, foot, lane.label
            )
            > 0.9
        )
        end = course.height(lane.x + 1, FIRST_ROW + lane.length - np.arange(6))
        assert abs(end[0]) < 0.01 < abs(end).max()  # the lane ends where its obstacle does


def test_lanes_are_painted_on_the_course_and_its_save_but_not_on_a_map_of_that_name(screen):
    course = sim.proving_ground()
    sim.save_terrain(course, "mine.hilldrive")
    namesake = sim.HeightMap(course.heights, name="course", start=course.start())
    lines = [(lane.x + side, FIRST_ROW - 5, 0) for lane in ProvingGround.LANES[2:5] for side in (-2.5, 2.5)]
    for terrain, marked in ((course, True), (sim.load_terrain("mine.hilldrive"), True), (namesake, False)):
        session = session_on(terrain)
        view = from_above(session, 14, middle=(0, 20))
        assert (at_points(scene_pixels(screen, session, view), view, lines)[:, 2] > 140).tolist() == [
            marked
        ] * 6
