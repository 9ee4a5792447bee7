"""A virtual screen of the tests' own. Without Xvfb, this fails."""

import os
import subprocess
from contextlib import contextmanager


@contextmanager
def virtual_screen(size):
    """Gives the environment for a program on that screen, and the server's process."""
    reader, writer = os.pipe()
    command = f"Xvfb -displayfd {writer} -screen 0 {size}x24 -noreset -nolisten tcp".split()
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        try:
            os.close(writer)
            with os.fdopen(reader) as told:
                number = told.readline().strip()
            assert number, "Xvfb did not start"
            yield {"DISPLAY": f":{number}", "SDL_VIDEODRIVER": "x11"}, server
        finally:
            server.terminate()
