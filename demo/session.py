"""A scene being played: time controls, quick saves and the inspector. Missions and the sandbox
build on it."""

import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pygame

from shardkit import Camera, Engine, ShardkitError

from .beams import Beams
from .film import Film
from .levels import data_folder
from .palette import GOLD, INK
from .stage import draw_backdrop
from .widgets import Widgets

Plugins = Iterable[Callable[[Any], object]]
_SLOW = 0.25
_BUSY = 0.009
_REWIND_PAUSE = 0.09
"""Seconds between two keyframes, which are half a second apart, while rewinding."""


class Session:
    def __init__(self, path: Path, plugins: Plugins, leave: Callable[[], object]) -> None:
        self.engine = engine = Engine.from_file(path, plugins=plugins)
        self.camera = Camera()
        self.widgets = Widgets()
        self.timeline = engine.keep_keyframes(every=max(round(engine.settings.tick_rate / 2), 1))
        self.inspector = engine.inspector(visible=False, timeline=self.timeline)
        self._path = path
        self.shows_stress = False
        self._beams = Beams(engine, self.camera)
        self._film, self._dt, self._frame_began = Film(), 0.0, 0.0
        self._rewind_key_is_down = False
        self._until_rewind = 0.0
        self._notice, self._notice_left = "", 0.0
        self._controls: list[tuple[str, str, int, Callable[[], object]]] = [
            ("pause", "P", pygame.K_p, self._pause),
            ("step", "N", pygame.K_n, self._step),
            ("slow", "Tab", pygame.K_TAB, self._slow),
            ("rewind", "hold Z", pygame.K_z, lambda: None),
            ("save", "F5", pygame.K_F5, self._save),
            ("load", "F9", pygame.K_F9, self._load),
            ("restart", "R", pygame.K_r, self.restart),
            ("stress", "V", pygame.K_v, self._show_stress),
            ("GIF", "G", pygame.K_g, self._save_film),
            ("inspect", "F1", pygame.K_F1, self._inspect),
            ("menu", "Esc", pygame.K_ESCAPE, leave),
        ]
        engine.hot_reload()
        engine.audio.prepare()  # since the first shot may come at once

    def close(self) -> None:
        self.engine.close()

    def notify(self, text: str) -> None:
        self._notice, self._notice_left = text.split("\n")[0][-150:], 2 + len(text) / 30

    def _pause(self) -> None:
        self.engine.paused = not self.engine.paused

    def _step(self) -> None:
        self.engine.paused = True
        self.engine.step()

    def _slow(self) -> None:
        self.engine.time_scale = 1.0 if self.engine.time_scale == _SLOW else _SLOW

    def _show_stress(self) -> None:
        self.shows_stress = not self.shows_stress

    def _save_film(self) -> None:
        self._film.save(self._path.stem)
        self.notify("Writing the last ten seconds as a GIF")

    def _inspect(self) -> None:
        self.inspector.visible = not self.inspector.visible

    def restart(self) -> None:
        self.engine.load_scene(self._path)
        self.engine.paused = False

    def _slot(self) -> Path:
        place = zlib.crc32(bytes(self._path.absolute()))
        return data_folder() / f"{self._path.stem}-{place:08x}.save"

    def _save(self) -> None:
        self.engine.save(self._slot())
        self.notify("Saved")

    def _load(self) -> None:
        if self._slot().exists():
            self.engine.restore(self._slot())
            self.notify("Loaded")
        else:
            self.notify("Nothing is saved of this level yet. F5 saves.")

    def handle(self, event: pygame.event.Event) -> None:
        try:
            if self.widgets.handle(event) or self._is_taken(event):
                return
            if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_z:
                self._rewind_key_is_down = event.type == pygame.KEYDOWN
            for _, _, key, act in self._controls if event.type == pygame.KEYDOWN else ():
                if event.key == key:
                    act()
            self._handle_own(event)
        except (ShardkitError, OSError) as error:
            self.notify(str(error))

    def _is_taken(self, event: pygame.event.Event) -> bool:
        return self.engine.process_event(event)

    def _handle_own(self, event: pygame.event.Event) -> None:
        """For what neither the engine nor the controls used."""

    @property
    def _is_frame_busy(self) -> bool:
        """Then what only adorns it waits for the next one."""
        return time.perf_counter() - self._frame_began > _BUSY

    @property
    def _is_rewinding(self) -> bool:
        return self._rewind_key_is_down or self.widgets.pressed == "rewind"

    def update(self, dt: float) -> None:
        if news := self._film.news():
            self.notify(news)
        self._dt, self._frame_began = dt, time.perf_counter()
        self._notice_left -= dt
        self._until_rewind -= dt
        try:
            if not self._is_rewinding:
                self.engine.update(dt)
            elif self._until_rewind <= 0 and self.timeline.ticks[:1] not in (
                [],
                [self.engine.tick],
            ):
                self.timeline.rewind()
                self._until_rewind = _REWIND_PAUSE
        except ShardkitError as error:
            self.engine.paused = True
            self.notify(str(error))

    def draw(self, surface: pygame.Surface) -> None:
        area = self.inspector.uncovered(surface.get_rect())
        self._aim_camera(surface.get_rect(), area)
        draw_backdrop(surface)
        self.engine.draw(surface, self.camera, overlays=["stress"] * self.shows_stress)
        self.widgets.begin(surface)
        surface.set_clip(area)
        self._beams.draw(surface)
        self._film.take(surface, self._dt, self._is_frame_busy)
        self._draw_own(area)
        if self.engine.reload_error is None:  # whose message lies there
            self._draw_controls(area)
        surface.set_clip(None)

    def _aim_camera(self, window: pygame.Rect, area: pygame.Rect) -> None:
        """Before each draw."""

    def _draw_own(self, area: pygame.Rect) -> None:
        """Over the world."""

    def _draw_controls(self, area: pygame.Rect) -> None:
        widgets, engine = self.widgets, self.engine
        lit = {
            "pause": engine.paused,
            "slow": engine.time_scale != 1,
            "rewind": self._is_rewinding,
            "stress": self.shows_stress,
            "inspect": self.inspector.visible,
        }
        strip = pygame.Rect(area.left, area.bottom - 32, area.width, 26)
        places = widgets.row(strip, len(self._controls), 116)
        for (label, key, _, act), rect in zip(self._controls, places, strict=True):
            widgets.button(label, key, rect, act, lit.get(label, False))
        if self._notice_left > 0:
            place = {"center": (area.centerx, area.top + 116)}
            widgets.plate(widgets.text(self._notice, 22, GOLD, **place).inflate(24, 14), INK)
            widgets.text(self._notice, 22, GOLD, **place)
