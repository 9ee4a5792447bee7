"""The OpenGL wrappers and the shaders' shared functions."""

import re

import numpy as np
import pytest
from pixels import fast_only

from sim.files import ASSETS


@pytest.mark.graphics
@fast_only
def test_shared_functions_are_defined_for_any_input(screen, monkeypatch):
    from sim.render.gpu import gl, program

    probe = """
        uniform vec4 given;
        #ifdef VERTEX
        layout(location = 0) in vec2 corner;
        void main() { gl_Position = vec4(corner, 0.0, 1.0); }
        #else
        out vec4 colour;
        void main() {
            vec3 results[2] = vec3[](toScreen(given.xxx), unit(given.yyy));
            colour = vec4(results[0] == vec3(0.0), results[1] == vec3(0.0), 0.0, 1.0);
        }
        #endif"""
    source = program.shader_source("light") + probe
    monkeypatch.setattr(program, "shader_source", lambda _: source)
    renderer, mesh = screen.compositor.renderer, gl.VertexArray((2,))
    renderer.clear((4, 4))
    mesh.fill([(-1, -1), (3, -1), (-1, 3)])
    gl.Program("probe").use(given=(-0.5, 0, 0, 0))
    mesh.draw()
    assert renderer.target.pixels()[1, 1].tolist() == [255, 255, 0]


def test_shaders_avoid_what_drivers_disagree_about():
    for path in (ASSETS / "shaders").glob("*.glsl"):
        text = path.read_text(encoding="utf-8")
        assert not re.search(r"row_major|\bpow\(|normalize\(cross", text), path.name
        edges = re.findall(r"smoothstep\((-?[\d.]+), (-?[\d.]+),", text)
        assert all(float(low) < float(high) for low, high in edges), path.name


@pytest.mark.graphics
@fast_only
def test_a_change_of_quality_deletes_the_old_objects(screen):
    from OpenGL import GL

    def buffers():
        return sum(bool(GL.glIsBuffer(name)) for name in range(1, 2000))

    counts = []
    for quality in ("high", "fast", "high", "fast"):
        screen.set_quality(quality)
        counts.append(buffers())
    assert counts[1] == counts[3] > 0


@pytest.mark.graphics
@fast_only
def test_sprites_that_overflow_the_atlas_are_all_drawn_over_a_later_picture(screen):
    from sim.render.gpu.canvas import Canvas

    renderer, canvas, greys = screen.compositor.renderer, Canvas(), list(range(10, 210, 20))
    canvas.begin((10, 1))
    for x, grey in enumerate(greys):
        pixels = np.full((256, 1100, 4), (grey, grey, grey, 255), np.uint8)
        canvas.sprite(canvas.add_sprite(grey, pixels), x, 0, (1, 1, 1, 1))
    renderer.clear((10, 1))
    canvas.flush()
    assert renderer.target.pixels()[0, :, 0].tolist() == greys


@pytest.mark.graphics
@fast_only
def test_samples_are_resolved_in_our_own_framebuffer_and_are_given_up_if_there_is_no_room(screen):
    from OpenGL import GL

    from sim.render.gpu.target import Target

    for asked, got in ((4, 4), (4096, 0)):  # no driver has so many
        target = Target(4, offscreen=False)
        target._multisampled._samples = asked
        target.begin((8, 8))
        assert GL.glGetIntegerv(GL.GL_SAMPLES) == got
        GL.glClearColor(1, 0, 1, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
        target.resolve()
        assert GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING) != 0
        assert (target.pixels() == (255, 0, 255)).all()


@pytest.mark.graphics
@fast_only
def test_a_picture_that_the_driver_cannot_hold_is_an_error_and_not_black(screen):
    from sim.errors import InputError
    from sim.render.gpu.gl import largest_picture

    with pytest.raises(InputError, match="no memory for a picture of"):
        screen.compositor.renderer.clear((largest_picture() + 1, 8))
    screen.compositor.renderer.clear((8, 8))
    assert screen.compositor.renderer.target.pixels().all()
