"""Parts of the HUD are laid out only when they change."""

import numpy as np
import pytest
from pixels import fast_only
from support import person, play, session_on

import sim

pytestmark = pytest.mark.graphics


@fast_only
def test_a_hud_that_keeps_its_parts_looks_like_one_that_is_laid_out_afresh(screen, monkeypatch):
    session, compositor = session_on(sim.PerlinTerrain(), profile=person(scenery="plain")), screen.compositor
    renderer, compositor.overlays = compositor.renderer, True
    monkeypatch.setattr(renderer, "draw", lambda scene, lay_out: (renderer.clear(scene.view.size), lay_out()))
    session.picture(screen)
    steps = "W:3 W+A:1 W:0.2 W:0.2 W:0.2 W:0.2 V H H E Q ] E Backspace:1 F rebind"
    for step in steps.split():
        session.bindings.bind("rally", "Y") if step == "rebind" else play(session, step)
        kept = session.picture(screen)
        compositor._canvas._kept.clear()
        assert np.array_equal(kept, session.picture(screen)), step
