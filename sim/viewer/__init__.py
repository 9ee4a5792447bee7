"""Hilldrive's renderer for other programs: a `Viewer` for a game's window, and `picture` for an array."""

from sim.viewer.viewer import Viewer, picture

__all__ = ["Viewer", "picture"]
