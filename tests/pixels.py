"""Ways to draw with real OpenGL, and to read back what was drawn."""

import numpy as np
import pytest

fast_only = pytest.mark.parametrize("hidden_screen", ["fast"], indirect=True)
"""For a test of something that both qualities draw with the same code."""


def picture(screen, session, camera="chase"):
    session.view.choose_camera(camera)
    return session.picture(screen).astype(int)


def drawn_points(screen, view):
    """The world point that each pixel of the last frame shows, from the depth buffer; NaN for sky."""
    from OpenGL import GL

    from sim.render.gpu.target import Target

    source, plain = screen.compositor.renderer.target, Target(1, offscreen=True)
    source.begin(view.size)
    drawn_in = int(GL.glGetIntegerv(GL.GL_FRAMEBUFFER_BINDING))
    plain.begin(view.size)
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, drawn_in)
    GL.glBlitFramebuffer(0, 0, *view.size, 0, 0, *view.size, GL.GL_DEPTH_BUFFER_BIT, GL.GL_NEAREST)
    plain.begin(view.size)
    depth = np.empty(view.size[::-1], np.float32)
    GL.glReadPixels(0, 0, *view.size, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT, depth)
    x, y = np.meshgrid(*((np.arange(side) + 0.5) / side * 2 - 1 for side in view.size))
    clip = np.dstack([x, y, np.where(depth < 1, depth.astype(float) * 2 - 1, np.nan), np.ones_like(x)])
    points = clip @ np.linalg.inv(view.matrix).T
    return (points[..., :3] / points[..., 3:] + view.origin)[::-1]


def render(screen, session, view):
    """The scene from any view, with the wireframe on so that no scatter stands on the ground."""
    from sim.render.scene import Scene

    screen.compositor.renderer.draw(
        Scene(session.world.terrain, session.playback.frame, session.playback.trail, view, True)
    )


def draw(screen, session, view):
    render(screen, session, view)
    return drawn_points(screen, view)


def from_above(session, reach, size=240, middle=(0, 0)):
    """A square view straight down, `reach` metres each way from a place relative to the vehicle."""
    from sim.render.camera.view import View, orthographic

    eye = np.array([*middle, 500.0])
    return View(session.world.pose.position, eye, np.eye(3), orthographic(reach, 1, 1000), (size, size))


def scene_pixels(screen, session, view, **contents):
    """The picture from any view, with further fields of `Scene`."""
    from sim.render.scene import Scene

    playback, renderer = session.playback, screen.compositor.renderer
    renderer.draw(Scene(session.world.terrain, playback.frame, playback.trail, view, **contents))
    return renderer.target.pixels().astype(int)


def at_noon(screen, session, view, **contents):
    """The same in white light, in which things can be told by their hue."""
    return scene_pixels(screen, session, view, time_of_day="noon", **contents)


def at_points(pixels, view, points):
    """The values of the pixels that show these world points."""
    columns, rows = np.moveaxis(view.to_pixels(np.asarray(points, float)).astype(int), -1, 0)
    return pixels[rows, columns]
