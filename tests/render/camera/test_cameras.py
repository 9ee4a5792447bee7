"""What each camera shows."""

import numpy as np
import pytest
from pixels import picture
from support import session_on, shaped

import sim

pytestmark = pytest.mark.graphics


@pytest.mark.parametrize("camera", ["chase", "side", "top"])
def test_no_hill_hides_the_vehicle(screen, camera):
    pit = shaped(lambda x, y: np.clip(2.5 * (np.hypot(x, y) - 4), 0, 40))
    ledge = shaped(lambda x, y: np.clip(-4 * (y + 3), 0, 60) + np.clip(3 * (x - 2), 0, 60))
    steep = sim.PerlinTerrain(7, "mountains")
    random = np.random.default_rng(0)
    places = [(pit, (100, 100, 1)), (ledge, (100, 100, 0))] + [
        (steep, random.uniform(-900, 900, 3)) for _ in range(6)
    ]
    for terrain, start in places:
        session = session_on(terrain, "car", tuple(start))
        red, green, blue = picture(screen, session, camera).transpose(2, 0, 1)
        assert np.sum((red > 1.9 * green) & (red > 1.6 * blue)) > 150  # the car's paint
        eye = screen.frame_renderer.view.origin + screen.frame_renderer.view.eye
        assert camera == "side" or eye[2] > terrain.height(*eye[:2])
