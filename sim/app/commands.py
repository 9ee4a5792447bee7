"""What each action does. `input/actions.py` has their names and keys."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sim.app.modes.replay import Replay
from sim.app.session import Session
from sim.app.ui.menu import pages
from sim.app.ui.menu.courses_page import CoursesPage
from sim.app.ui.menu.dialogs import ask_name, offer
from sim.app.ui.menu.menu import Menu, Page
from sim.errors import InputError
from sim.files import atomic_write, write_new
from sim.runs.run import SUFFIX as RUN_SUFFIX

if TYPE_CHECKING:
    from sim.app.platform.screen import Screen


class Commands:
    def __init__(self, session: Session, screen: "Screen | None") -> None:
        self._session, self._screen, self._drive = session, screen, session.drive
        drive, travel, stages = session.drive, session.travel, session.stages
        view, playback, sculptor = drive.view, drive.playback, drive.sculptor
        self._table: dict[str, Callable[[], object]] = {
            "next vehicle": drive.next_vehicle,
            "recover": drive.recover,
            **{f"{name} camera": partial(view.choose_camera, name) for name in view.cameras},
            "next camera": lambda: view.next_camera(in_replay=not drive.mode.driven),
            "wireframe": view.toggle_wireframe,
            "explain": view.toggle_explain,
            "next step": self.open_lesson,
            "previous step": partial(self.open_lesson, page=-1),
            "contact": drive.next_contact,
            "next landscape": travel.next_landscape,
            "new seed": travel.next_seed,
            "open recovered": travel.open_recovered,
            "map": session.map.toggle,
            "autopilot": session.navigator.toggle_autopilot,
            "rally": stages.next_stage,
            "restart": stages.restart,
            "pause": playback.toggle_pause,
            "slow motion": playback.toggle_slow_motion,
            "tick back": playback.step_back,
            "tick forward": playback.step_forward,
            "sculpt": drive.toggle_sculpting,
            "next tool": sculptor.next_tool,
            "smaller brush": partial(sculptor.resize, -1),
            "larger brush": partial(sculptor.resize, 1),
            "weaker brush": partial(sculptor.strengthen, -1),
            "stronger brush": partial(sculptor.strengthen, 1),
            "undo": drive.undo,
            "redo": drive.redo,
            "save": self._save,
            "menu": self._open_menu,
            "help": view.toggle_help,
            "hud": view.toggle_hud,
            "mute": view.toggle_sound,
            "full screen": self._toggle_full_screen,
            "screenshot": self._take_screenshot,
            "clip": session.filming.toggle,
            "quit": self._escape,
        }

    def run(self, action: str) -> None:
        if refusal := self._drive.mode.refusals.get(action):
            self._session.notices.flash(refusal)
        else:
            self._table[action]()

    def open_files(self, *names: str) -> None:
        from sim.terrain.formats.tracks import is_track_file

        session, path = self._session, Path(names[0])
        if len(names) == 1 and path.suffix.lower() == RUN_SUFFIX:
            session.travel.load_run(names[0], session.finish.offer_run)
        elif len(names) == 1 and is_track_file(path):
            session.map.questions.show_track(names[0])
            session.editor.open_track(names[0])
        else:
            session.travel.open_dropped(*names)

    def step_away(self) -> None:
        if self._drive.mode.timed and not (self._drive.mode.autopilot or self._drive.halted):
            self._pause_race()

    def quit(self) -> None:
        if self._session.document.may_close(self._drive.place):
            self._session.running = False

    def open_lesson(self, page: int = 0) -> None:
        """Pages count from 0, and -1 is the last."""
        from sim.app.ui.lesson.panel import Lesson  # here, to keep the start quick

        self._session.settings.note_used("lesson")
        self._drive.panels.open(Lesson(page, self._drive.panels.close))

    def save_picture(self, path: Path) -> None:
        from PIL import Image

        assert self._screen
        with atomic_write(path) as file:
            pixels = self._screen.picture(self._session.look(self._screen.size))
            Image.fromarray(pixels).save(file, "PNG", compress_level=3)

    def _escape(self) -> None:
        """Close what lies on top."""
        drive, navigator = self._drive, self._session.navigator
        if drive.panels.current:
            drive.panels.close()
        elif self._session.travel.loading:
            self._session.travel.cancel()
        elif navigator.waiting:
            navigator.clear()
        elif drive.view.all_keys:
            drive.view.hide_help()
        elif drive.sculptor.active:
            drive.toggle_sculpting()
        elif drive.mode.timed:
            self._pause_race()
        elif isinstance(drive.mode, Replay) and drive.mode.race:
            drive.enter(drive.mode.race)
        elif not drive.is_free:
            drive.drive_freely()
        else:
            self.quit()

    def _pause_race(self) -> None:
        drive, restart = self._drive, self._session.stages.restart
        choices = {"Go on": lambda: None, "Restart the stage": restart, "Leave the race": drive.drive_freely}
        offer(drive.panels, "The race is paused", choices).ends_with_mode = True

    def _save(self) -> None:
        def save(name: str = "") -> None:
            self._session.document.save(self._drive.place, name)

        if self._session.profile.asks_names and (suggested := self._session.document.name_to_suggest):
            ask_name(self._drive.panels, "Save the ground and its courses", suggested, save)
        else:
            save()

    def _open_menu(self) -> None:
        from sim.app.ui.menu.open_page import OpenPage
        from sim.app.ui.menu.rally_page import RallyPage

        session, drive, travel = self._session, self._drive, self._session.travel
        settings, profile = session.settings, session.profile
        tabs: dict[str, Page] = {
            "Drive": partial(pages.drive_page, drive, travel, settings, self.open_lesson, self.quit),
            "Rally": RallyPage(session.stages, drive, travel, profile.records, settings),
            "Courses": CoursesPage(drive, session.stages, session.editor, session.map.build),
            "Open": OpenPage(travel, profile),
            "Options": partial(pages.options_page, settings),
            "Keys": partial(pages.keys_page, session.bindings, settings),
        }
        drive.panels.open(Menu(tabs, drive.panels.close))

    def _toggle_full_screen(self) -> None:
        if self._screen and self._screen.window:
            self._screen.window.toggle_full_screen()

    def _take_screenshot(self) -> None:
        notices, stem = self._session.notices, time.strftime("hilldrive-%Y%m%d-%H%M%S")
        try:
            with notices.hidden():
                path = write_new(stem, ".png", self.save_picture, numbered=True)
        except InputError as error:
            notices.warn(error)
        else:
            notices.tell(f"Saved {path}")
