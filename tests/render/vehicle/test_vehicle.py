"""Vehicles, as real OpenGL draws them."""

import numpy as np
import pytest
from pixels import picture
from support import BUILT_IN, flat, play, session_on

pytestmark = pytest.mark.graphics


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_shadow_lies_east_of_the_vehicle_and_marks_lie_behind_it(screen, name):
    session = play(session_on(flat(), name, (100, 100, 0)), "W:1.6 Space:1")
    pixels, (x, y, _) = picture(screen, session, "top"), session.world.pose.position
    wheel = session.world.vehicle.wheels[-1]

    def brightness(east, north):
        column, row = screen.compositor.view.to_pixels(np.array([x + east, y + north, 0.0])).astype(int)
        return np.median(pixels[row - 3 : row + 4, column].sum(axis=1))

    assert brightness(abs(wheel.x) + 0.9, -0.3) < 0.8 * brightness(-abs(wheel.x) - 0.9, -0.3)
    behind = -session.world.vehicle.reach - 0.5
    assert brightness(-abs(wheel.x), behind) < 0.96 * brightness(-abs(wheel.x) - 0.6, behind)
