import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings
from xvfb import virtual_screen

# The tests already fill every core, so BLAS's spinning threads would only take turns from them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Each test has a cache folder of its own, but need not compile the shaders again.
os.environ.setdefault(
    "MESA_SHADER_CACHE_DIR", os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
)
# No test may reach the real services. These are no addresses at all, until a test starts its own.
os.environ.update({f"HILLDRIVE_{name}_URL": "none" for name in ("ELEVATION", "FEATURES", "SEARCH")})
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Saves, screenshots and recovery files land in the test's own folder."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_CACHE_HOME", f"{tmp_path}-cache")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def serve(monkeypatch):
    """Starts the web services on loopback, with the arguments of `Services`, and points Hilldrive at them."""
    from services import Services

    with ExitStack() as running:

        def start(*arguments, **keywords):
            services = running.enter_context(Services(*arguments, **keywords))
            for name, url in (services.variables | {"no_proxy": "127.0.0.1"}).items():
                monkeypatch.setenv(name, url)
            return services

        monkeypatch.setattr("sim.places.web.PAUSES", (0.02, 0.04, 0.08))
        yield start


@pytest.fixture(scope="session")
def x_display():
    with virtual_screen("1024x768") as (display, _):
        yield display


@pytest.fixture(scope="module", params=["fast", "high"])
def hidden_screen(request):
    from sim.app.platform.screen import Screen

    with Screen((480, 300), request.param, headless=True) as screen:
        yield screen


@pytest.fixture
def screen(hidden_screen):
    """Real OpenGL with no display, in each quality. It draws the bare scene, and must raise no error."""
    from OpenGL import GL

    hidden_screen.compositor.overlays = False
    yield hidden_screen
    assert GL.glGetError() == GL.GL_NO_ERROR
