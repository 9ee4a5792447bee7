"""The program around the library: command line, window, keys, HUD and main loop."""

import gc
from collections.abc import Sequence

__all__ = ["main"]

COLLECT_AFTER = 200_000  # new objects. At Python's 700, looking for cycles takes a twelfth of the start


def main(words: Sequence[str] | None = None) -> int:
    """Run the program with these flags, by default the command line's. Returns the exit status."""
    usual = gc.get_threshold()
    gc.set_threshold(COLLECT_AFTER)
    try:
        from sim.app.launch import launch

        return launch(words)
    finally:
        gc.set_threshold(*usual)
