"""`Profile`: all that differs between a person's run and a script's. It is chosen once, at launch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sim.app.notices import Notices
from sim.app.recovery import Recoverable, clear_old_files, recovery_files
from sim.app.settings import NAMED_TERRAINS, Settings, settings_path
from sim.files import clear_drafts, user_data_folder
from sim.jobs import Jobs
from sim.rally.records import Records


@dataclass(frozen=True)
class Profile:
    notices: Notices
    jobs: Jobs
    # Storage
    settings: Settings
    records: Records
    recovery_files: Callable[[], list[Recoverable]]  # of earlier runs
    # Defaults
    landscapes: tuple[str, ...]  # that T goes round
    own_scenery: bool  # each ground gets the scenery that suits it
    fits_window: bool  # to the desktop
    asks_names: bool  # of a first save

    @staticmethod
    def interactive() -> "Profile":
        notices, data = Notices(), user_data_folder()
        clear_old_files()
        for folder in (Path(), data, data / "ghosts", settings_path().parent):
            clear_drafts(folder)
        storage = Settings.of_user(notices.warn), Records(data, notices.warn), recovery_files
        return Profile(
            notices, Jobs(), *storage, NAMED_TERRAINS, own_scenery=True, fits_window=True, asks_names=True
        )

    @staticmethod
    def scripted() -> "Profile":
        """To repeat exactly, it uses nothing of the user's, and has the defaults of release 1.0."""
        notices, landscapes = Notices(), ("hills", "dunes", "mountains", "course")
        storage = Settings(), Records(None, notices.warn), list
        return Profile(
            notices,
            Jobs(inline=True),
            *storage,
            landscapes,
            own_scenery=False,
            fits_window=False,
            asks_names=False,
        )
