"""Hilldrive as a library: terrain, vehicles, poses and driving. Loads neither pygame nor OpenGL."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.library import *  # noqa: F403

__version__ = "1.2.0"


def __getattr__(name: str) -> object:
    """The library is loaded when it is first asked for, since the program can start without half of it."""
    if name == "viewer":
        return import_module("sim.viewer")
    library = import_module("sim.library")
    globals().update({each: getattr(library, each) for each in ("__all__", *library.__all__)})
    if name not in globals():
        raise AttributeError(f"module 'sim' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    __getattr__("__all__")
    return list(globals())
