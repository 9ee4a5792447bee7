"""The program around the library: command line, window, keys, HUD and main loop."""

from sim.app.launch import main

__all__ = ["main"]
