"""The wireframe, as real OpenGL draws it."""

import numpy as np
import pytest
from pixels import at_points, from_above, scene_pixels
from support import flat, session_on

pytestmark = pytest.mark.graphics


def brightness(pixels):
    return pixels @ (0.3, 0.6, 0.1)


@pytest.mark.parametrize("camera", ["chase", "side", "top"])
@pytest.mark.parametrize(
    ("hidden_screen", "speed"),
    [("fast", 0), ("fast", 22), ("high", 22)],  # at speed the cells are smallest
    indirect=["hidden_screen"],
    scope="module",
)
def test_the_diagonals_and_the_centre_stand_out_more_than_the_borders(screen, camera, speed):
    session = session_on(flat(), "trike", (100, 100, 0))
    world, eye = session.world, session.view.cameras[camera]
    eye.on_cells = True
    eye.follow(world.terrain, world.vehicle, world.pose, speed, 0.0)
    view = eye.view(world.terrain, world.vehicle, world.pose, (1280, 720))
    pixels = scene_pixels(screen, session, view, wireframe=True)

    def at(*places):
        """The mean colour at these places in some cells that the trike does not hide."""
        cells = [(97, 98), (98, 98), (98, 97)] if camera == "chase" else [(98, 102), (99, 102), (99, 103)]
        points = [(x + u, y + v, 0) for x, y in cells for u, v in places]
        return at_points(pixels, view, points).mean(axis=0)

    ground = brightness(at((0.2, 0.5), (0.8, 0.5), (0.5, 0.2), (0.5, 0.8)))
    diagonal, border = brightness(at((0.28, 0.28), (0.72, 0.28))), brightness(at((0, 0.5), (1, 0.5)))
    assert diagonal - ground > 1.3 * (ground - border) > 25
    assert at((0.5, 0.5)) == pytest.approx((255, 51, 31), abs=45)


@pytest.mark.parametrize("scenery", ["plain", "desert"])
def test_each_triangle_has_its_own_shade_and_corners_are_marked_on_grass_and_on_sand(screen, scenery):
    terrain = flat()
    terrain.scenery = scenery
    session = session_on(terrain, "trike", (100, 100, 0))
    view = from_above(session, 3, middle=(-6, 0))
    pixels = brightness(scene_pixels(screen, session, view, wireframe=True))
    places = [(0.2, 0.5), (0.8, 0.5), (0.5, 0.2), (0.5, 0.8), (0.3, 0.3), (0, 0)]
    points = [[(x + u, y + v, 0) for x in range(92, 96) for y in range(98, 102)] for u, v in places]
    *shades, diagonal, corner = np.median(at_points(pixels, view, points), axis=1)
    assert np.diff(sorted(shades)).min() > 6
    assert min(diagonal, corner) > max(shades) + 80
