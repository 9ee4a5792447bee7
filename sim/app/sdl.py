"""pygame, imported quickly and quietly. The other modules take it from here."""

import os
import sys

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "Hilldrive")  # or the desktop calls it main.py
os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")  # or Windows stretches the picture

# pygame 2.6 tries pkg_resources, which takes 0.16 s and warns that it is obsolete. It works without.
_hide_pkg_resources = "pkg_resources" not in sys.modules
if _hide_pkg_resources:
    sys.modules["pkg_resources"] = None  # type: ignore[assignment]
try:
    import pygame
finally:
    if _hide_pkg_resources:
        del sys.modules["pkg_resources"]

__all__ = ["pygame"]
