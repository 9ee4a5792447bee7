"""What the main loop sees of pygame and OpenGL: a window, or a hidden picture when headless."""

import time
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sim.app.clips.filming import Filming
from sim.app.drive.playback import Playback
from sim.app.input.inputs import Inputs
from sim.app.platform.context import open_context
from sim.app.platform.speaker import Speaker
from sim.app.platform.window import Window
from sim.app.sdl import pygame
from sim.app.ui.shot import Shot
from sim.errors import InputError
from sim.jobs import Job, Jobs
from sim.render.quality import QUALITIES

_T = TypeVar("_T")
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_SOFTWARE_RATE, _GPU_RATE = 60, 250  # frames a second at most, for when nothing waits for vsync
_SETTLING = 1.5  # s after the last input in which a paused picture may still move
_DOZE = 0.2  # s between looks at a still or minimised window


class Screen:
    def __init__(
        self,
        size: tuple[int, int],
        quality: str,
        headless: bool,
        vsync: bool = True,
        fit: bool = False,
        jobs: Jobs | None = None,
    ) -> None:
        """With `fit`, the size is adapted to the desktop. With `jobs`, a window does not wait for tiles."""
        self._display = open_context(size, headless, vsync, fit)
        from sim.render.gpu import gl

        self._gl, self._size, self._jobs = gl, size, None if headless else jobs
        self.window = None if headless else Window(self._display)
        self.renderer, largest = gl.renderer_name(), gl.largest_picture()
        if max(size) > largest:
            raise InputError(f"--size: this graphics driver draws at most {largest} pixels a side")
        self._software = any(name in self.renderer.lower() for name in _SOFTWARE_RENDERERS)
        self.pixel_ratio = self._display.pixel_ratio
        self.quality = ""
        self._unshown = False  # a frame has been drawn, and is not yet in the window
        self.set_quality(quality)
        self._speaker: Speaker | None = None
        self._last_input = time.perf_counter()
        self._dozing = False

    def __enter__(self) -> "Screen":
        return self

    def __exit__(self, *_: object) -> None:
        pygame.quit()

    @property
    def size(self) -> tuple[int, int]:
        """In pixels."""
        width, height = self.window.size if self.window else self._size
        return round(width * self.pixel_ratio), round(height * self.pixel_ratio)

    def set_quality(self, quality: str) -> None:
        """A name in `QUALITIES`, or "auto"."""
        from sim.app.ui.compositor import Compositor

        if quality == "auto":
            quality = "fast" if self._software and self.window else "high"
        if quality != self.quality:
            self.quality = quality
            self._gl.release_all()
            self.compositor = Compositor(QUALITIES[quality], offscreen=not self.window, jobs=self._jobs)

    def facts(self) -> dict[str, Any]:
        return {"renderer": self.renderer, "quality": self.quality, "size": list(self.size)}

    def start_devices(self) -> None:
        self._swap()
        self._speaker = Speaker()
        if self.window:
            self.window.gamepads.start()

    def listen(self, inputs: Inputs) -> None:
        if self.window and self.window.listen(inputs):
            self._last_input, self._dozing = time.perf_counter(), False
        self.pixel_ratio = self._display.pixel_ratio

    @property
    def awake(self) -> bool:
        """Whether a frame would be seen, and might show something new."""
        return not (self._dozing or (self.window and self.window.minimised))

    def play(self, playback: Playback, volume: float) -> None:
        if self._speaker:
            self._speaker.play(playback, 0.0 if self.window and self.window.minimised else volume)

    def show(self, shot: Shot, filming: Filming | None = None) -> None:
        self._draw(shot, offscreen=bool(filming and filming.due))
        if filming and filming.due:
            filming.take(self.compositor.renderer.target.pixels())
        if filming and filming.active and self.window:
            self.compositor.draw_recording_mark(filming.progress, self.size)
        if not self.window:
            self.finish()
            return
        self.compositor.renderer.target.show()
        self._unshown = True
        if self._software:  # its threads fill in the frame while the next is prepared
            self._gl.flush()
        else:
            self._swap()

    def finish(self) -> None:
        """Wait until the frame is really drawn."""
        self._swap()
        self._gl.finish()

    def picture(self, shot: Shot) -> NDArray[np.uint8]:
        """RGB rows from the top."""
        self._draw(shot, offscreen=True)
        return self.compositor.renderer.target.pixels()

    def rest(self, frame_began: float, still: bool) -> bool:
        """Sleep until the next frame is due. If it would show nothing new, doze, and return True."""
        assert self.window
        now = time.perf_counter()
        if not still or self.compositor.renderer.tiles.busy:
            self._last_input = now
        self._dozing = now - self._last_input > _SETTLING
        if self._dozing or self.window.minimised:
            self._swap()
            self.window.wait_for_event(_DOZE)
        else:
            time.sleep(max(frame_began + 1 / (_SOFTWARE_RATE if self._software else _GPU_RATE) - now, 0.0))
        return self._dozing

    def show_loading(self, loading: Job[_T]) -> _T | None:
        """Keep a progress bar up until the job is done. None if the user closes the window first."""
        assert self.window
        while not self.window.asked_to_close():
            if loading.done:
                return loading.result()
            self.compositor.draw_loading(loading, self.size)
            self.compositor.renderer.target.show()
            self._display.flip()
            loading.wait(0.08)
        return None

    def _draw(self, shot: Shot, offscreen: bool) -> None:
        self.compositor.renderer.target.offscreen = offscreen or not self.window
        self.compositor.hud.gamepad = bool(self.window and self.window.gamepads.connected)
        self.compositor.draw(shot, when_prepared=self._swap)

    def _swap(self) -> None:
        if self._unshown:
            self._unshown = False
            self._display.flip()
