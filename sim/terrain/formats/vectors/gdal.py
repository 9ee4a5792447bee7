"""GDAL's vector drivers, through pyogrio, in a process of their own.

A country's extract takes minutes to read, and pyogrio holds Python's lock all that time. Apart, it leaves
the window running and can be cancelled. It can also be denied the network, and the drivers that follow links.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.terrain.formats.grid import UnreadableError

Gdal = Callable[..., Any]
"""Takes the name of a function in pyogrio, a path, and that function's keywords."""

_SETTINGS = {
    "GDAL_SKIP": "OGR_VRT,GDALG,GML,WFS,OAPIF,OGCAPI,HTTP,GPSBabel,PDS4,OGR_PDS,VICAR,JSONFG,ESRIJSON",
    "GDAL_HTTP_PROXY": "none://",  # no such scheme, so a request fails before it opens a socket
    "GDAL_HTTPS_PROXY": "none://",
    "NO_PROXY": "",
    "no_proxy": "",
    "LIBKML_EXTERNAL_STYLE": "NO",
    "OGR_SQLITE_ALLOW_EXTERNAL_ACCESS": "NO",
    "OGR_GEOMETRY_ACCEPT_UNCLOSED_RING": "YES",
    "SHAPE_RESTORE_SHX": "NO",
}


def require_pyogrio() -> None:
    if not find_spec("pyogrio"):
        raise InputError(
            'reading roads and buildings needs pyogrio, of the "geo" extra. '
            "Install it with: python -m pip install pyogrio"
        )


@contextmanager
def gdal_in(folder: Path, waiting: Callable[[], None]) -> Iterator[Gdal]:
    """Its scratch files go in the folder. `waiting` is called ten times a second, and may raise."""
    require_pyogrio()
    command = [sys.executable, "-P", str(Path(__file__).with_name("gdal_worker.py"))]
    paths = {"CPL_TMPDIR": str(folder), "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    pipes: dict[str, Any] = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
    }
    with (
        subprocess.Popen(command, cwd=folder, env=os.environ | _SETTINGS | paths, **pipes) as worker,
        ThreadPoolExecutor(1) as thread,
    ):

        def ask(call: tuple[str, str, dict[str, Any]]) -> tuple[bool, Any]:
            assert worker.stdin and worker.stdout
            try:
                os.write(worker.stdin.fileno(), pickle.dumps(call))
                return pickle.load(worker.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                return False, "pyogrio stopped without an answer"

        def gdal(name: str, path: Path, **keywords: Any) -> Any:
            answer = thread.submit(ask, (name, str(path), keywords))
            while wait([answer], 0.1).not_done:
                waiting()
            done, result = answer.result()
            if not done:
                cause = " ".join(result.replace(str(path), path.name).partition("; It might help")[0].split())
                raise UnreadableError(f"it is truncated or damaged ({cause:.160})")
            return result

        try:
            yield gdal
        finally:
            worker.kill()
