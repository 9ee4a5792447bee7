"""The blocks and vertices that `fast` chooses: none that can be seen is missing, and levels meet exactly."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from pixels import drawn_points, fast_only, scene_pixels
from support import flat, session_on

import sim
from sim.render.camera.view import View, looking, perspective

pytestmark = [pytest.mark.graphics, fast_only]


def test_an_answer_holds_what_a_step_to_a_cliffs_edge_uncovers_and_little_more(screen, monkeypatch):
    from sim.render.ground import visibility

    heights = np.zeros((400, 200))
    heights[:61] = 40  # its edge is at y = 60
    session = session_on(sim.HeightMap(heights), "trike", (100, 40, 0))
    origin, lens = session.world.pose.position, perspective(0.3, 5.0, 1.0)

    def missing(above, step):
        """Of the pixels whose rays clear the edge and meet the plain, how many do not show it."""
        first = View(origin, np.array([0, 13.95, above]), looking(0, 0.32), lens, (500, 100))
        later = replace(first, eye=first.eye + step)
        for view in replace(first, eye=np.array([0, 0, 5.0])), first, later:
            scene_pixels(screen, session, view, see_through=True)
        _, north, up = later.origin + later.eye
        ways = np.array([later.ray((250.5, row + 0.5))[1] for row in range(100)])
        falls = -ways[:, 2] / ways[:, 1]
        on_plain = falls < (up - 40) / (60 - north) - 0.002
        assert on_plain.sum() > 20
        error = drawn_points(screen, later)[:, 250, 1] - (north + up / falls)
        return np.count_nonzero(on_plain & ~(abs(error) < 1))

    # The step is as far as the eye may go before it chooses again. Blocks are large, so try several heights.
    assert not any(missing(above, np.array([0, 0.77, 0.19])) for above in np.linspace(1.2, 1.6, 9))
    monkeypatch.setattr(visibility, "_RISE", np.inf)
    monkeypatch.setattr(visibility, "_MOVE", 1.1)
    assert any(missing(above, np.array([0, 0, 1.0])) for above in np.linspace(1.2, 1.6, 9))


def test_the_chosen_triangles_leave_no_seam_between_levels(screen):
    """Seen from above, each edge belongs to two triangles, but for those round the outside of it all."""
    terrain = sim.HeightMap(np.random.default_rng(0).uniform(0, 6, (200, 200)), 3)  # rough, so much is kept
    session, renderer = session_on(terrain, "trike", (301.3, 297.8, 0)), screen.compositor.renderer
    scene_pixels(screen, session, session.look((320, 180)).view)
    ground, levels = renderer._ground, renderer.clipmap.levels
    triangles, _ = ground._simplifier.triangles(np.flatnonzero(ground._mesh.owned))

    # The vertices are the 1 m cells' centres, and then the corners of each level.
    j, i = np.mgrid[: levels[0].cells + 1, : levels[0].cells + 1]
    corners = [(each.west + i + 1j * (each.south + j)) * each.step for each in levels]
    places = np.ravel([corners[0] + 0.5 + 0.5j, *corners])[triangles]
    edges = Counter(zip(places.ravel().tolist(), np.roll(places, 1, axis=1).ravel().tolist(), strict=True))
    assert max(edges.values()) == 1
    lone = np.array([(start + end) / 2 for start, end in edges if (end, start) not in edges])
    outside = [np.isin(part(lone), [part(places).min(), part(places).max()]) for part in (np.real, np.imag)]
    assert len(lone) and np.logical_or(*outside).all()


def test_no_cloud_in_view_is_left_out(screen, monkeypatch):
    session, sky = session_on(flat(), start=(100, 100, 0)), screen.compositor.renderer._sky
    draw = sky._dome.draw_span
    for yaw in np.arange(9) * 0.7:
        axes, eye = looking(yaw, -0.3), np.array([0, 0, 9.0])
        view = View(session.world.pose.position, eye, axes, perspective(0.9, 1.8, 1), (180, 100))
        chosen = scene_pixels(screen, session, view)
        with monkeypatch.context() as patch:
            spans = iter([range(sky._sector_starts[-1]), range(0)])
            patch.setattr(sky._dome, "draw_span", lambda _, spans=spans: draw(next(spans)))
            assert abs(chosen - scene_pixels(screen, session, view)).max() <= 2
