"""The OpenGL context."""

import pytest

pytestmark = pytest.mark.graphics


def test_the_context_is_one_that_macos_gives_and_no_audio_was_started_for_it(screen):
    from OpenGL import GL

    from sim.app.platform.sdl import pygame

    assert GL.glGetIntegerv(GL.GL_CONTEXT_PROFILE_MASK) == GL.GL_CONTEXT_CORE_PROFILE_BIT
    assert GL.glGetIntegerv(GL.GL_CONTEXT_FLAGS) & GL.GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT
    assert pygame.mixer.get_init() is None
