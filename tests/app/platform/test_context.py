"""The OpenGL context."""

import pytest

pytestmark = pytest.mark.graphics
COLOURS = "RED", "GREEN", "BLUE"


def test_the_context_is_one_that_macos_gives_and_no_audio_was_started_for_it(screen):
    from OpenGL import GL

    from sim.app.sdl import pygame

    assert GL.glGetIntegerv(GL.GL_CONTEXT_PROFILE_MASK) == GL.GL_CONTEXT_CORE_PROFILE_BIT
    assert GL.glGetIntegerv(GL.GL_CONTEXT_FLAGS) & GL.GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT
    assert min(pygame.display.gl_get_attribute(getattr(pygame, f"GL_{each}_SIZE")) for each in COLOURS) >= 8
    assert pygame.mixer.get_init() is None
