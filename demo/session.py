"""A scene being played, with time controls, quick saves and the inspector."""

import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pygame

from shardkit import BeamEvent, Camera, Engine, RestoreEvent, ShardkitError

from .gif_recorder import GifRecorder
from .levels import data_folder
from .stage import draw_backdrop
from .widgets import GOLD, INK, PAPER, TEAL, Widgets

Plugins = Iterable[Callable[[Any], object]]
_SLOW = 0.25
"""The time scale of slow motion."""
_BUSY_SECONDS = 0.008
_REWIND_PAUSE = 0.09
"""A rewind shows each keyframe for this many seconds. They are half a second of play apart."""
_BEAM_TICKS = 16
"""A cutter's beam fades over this many ticks."""


class _Control(NamedTuple):
    """A button in the bottom row, with its key."""

    label: str
    key_name: str
    key: int
    act: Callable[[], object]


class _Beams:
    """Draws the beams of cutters, which fade after they have cut."""

    def __init__(self, engine: Engine, camera: Camera) -> None:
        self._engine = engine
        self._camera = camera
        self._beams: list[tuple[int, BeamEvent]] = []
        engine.on(BeamEvent, lambda event: self._beams.append((engine.tick, event)))
        engine.on(RestoreEvent, lambda _: self._beams.clear())

    def draw(self, surface: pygame.Surface) -> None:
        """Draws each recent beam, thinner the older it is."""
        now = self._engine.tick
        self._beams = [(tick, beam) for tick, beam in self._beams if 0 <= now - tick < _BEAM_TICKS]
        for tick, beam in self._beams:
            start = self._camera.to_screen(beam.start)
            end = self._camera.to_screen(beam.end)
            ticks_left = _BEAM_TICKS - (now - tick)
            width = 1 + 7 * ticks_left // _BEAM_TICKS
            pygame.draw.line(surface, TEAL, start, end, width)
            pygame.draw.line(surface, PAPER, start, end, max(width - 4, 1))


class Session:
    """The base of the screens that play a scene: `Mission` and `Sandbox`.

    A subclass overrides `_aim_camera`, `_handle_unused` and `_draw_overlay`.
    """

    def __init__(
        self, path: Path, plugins: Plugins, leave: Callable[[], object], left_for: str = "menu"
    ) -> None:
        self.engine = engine = Engine.from_file(path, plugins=plugins)
        self.camera = Camera()
        self.widgets = Widgets()
        self.timeline = engine.keep_keyframes(every=max(round(engine.settings.tick_rate / 2), 1))
        self.inspector = engine.inspector(visible=False, timeline=self.timeline)
        self._path = path
        self.shows_stress = False
        self._beams = _Beams(engine, self.camera)
        self._gif = GifRecorder()
        self._dt = 0.0
        self._frame_began = 0.0
        self._rewind_key_is_down = False
        self._until_rewind = 0.0
        self._notice = ""
        self._notice_left = 0.0
        self._controls = [
            _Control("pause", "P", pygame.K_p, self._toggle_pause),
            _Control("step", "N", pygame.K_n, self._step),
            _Control("slow", "Tab", pygame.K_TAB, self._toggle_slow_motion),
            # Nothing happens at the press: `update` rewinds while this one is held.
            _Control("rewind", "hold Z", pygame.K_z, lambda: None),
            _Control("save", "F5", pygame.K_F5, self._save),
            _Control("load", "F9", pygame.K_F9, self._load),
            _Control("restart", "R", pygame.K_r, self.restart),
            _Control("stress", "V", pygame.K_v, self._toggle_stress),
            _Control("GIF", "G", pygame.K_g, self._save_gif),
            _Control("inspect", "F1", pygame.K_F1, self._toggle_inspector),
            _Control(left_for, "Esc", pygame.K_ESCAPE, leave),
        ]
        engine.hot_reload()
        engine.audio.prepare()  # since the first shot may come at once

    def close(self) -> None:
        """Closes the engine."""
        self.engine.close()

    def notify(self, text: str) -> None:
        """Shows the first line of a message for a few seconds, longer for a long one."""
        self._notice = text.split("\n")[0][-150:]
        self._notice_left = 2 + len(text) / 30

    def _toggle_pause(self) -> None:
        self.engine.paused = not self.engine.paused

    def _step(self) -> None:
        self.engine.paused = True
        self.engine.step()

    def _toggle_slow_motion(self) -> None:
        self.engine.time_scale = 1.0 if self.engine.time_scale == _SLOW else _SLOW

    def _toggle_stress(self) -> None:
        self.shows_stress = not self.shows_stress

    def _save_gif(self) -> None:
        self._gif.save(self._path.stem)
        self.notify("Writing the last ten seconds as a GIF")

    def _toggle_inspector(self) -> None:
        self.inspector.visible = not self.inspector.visible

    def restart(self) -> None:
        """Loads the scene again, and unpauses it."""
        self.engine.load_scene(self._path)
        self.engine.paused = False

    def _save_path(self) -> Path:
        """Returns the scene's quick save. Scenes of one name in two folders get different ones."""
        place = zlib.crc32(bytes(self._path.absolute()))
        return data_folder() / f"{self._path.stem}-{place:08x}.save"

    def _save(self) -> None:
        self.engine.save(self._save_path())
        self.notify("Saved")

    def _load(self) -> None:
        if self._save_path().exists():
            self.engine.restore(self._save_path())
            self.notify("Loaded")
        else:
            self.notify("Nothing is saved of this level yet. F5 saves.")

    def handle(self, event: pygame.event.Event) -> None:
        """Offers an event to the buttons, the scene, the controls and the subclass, in turn."""
        self._frame_began = self._frame_began or time.perf_counter()
        try:
            if self.widgets.handle(event) or self._offer_to_scene(event):
                return
            if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_z:
                self._rewind_key_is_down = event.type == pygame.KEYDOWN
            if event.type == pygame.KEYDOWN:
                for control in self._controls:
                    if event.key == control.key:
                        control.act()
            self._handle_unused(event)
        except (ShardkitError, OSError) as error:
            self.notify(str(error))

    def _offer_to_scene(self, event: pygame.event.Event) -> bool:
        """Passes an event to the engine, and returns whether it was used."""
        return self.engine.process_event(event)

    def _handle_unused(self, event: pygame.event.Event) -> None:
        """Handles an event that neither a button nor the scene has used."""

    @property
    def _is_frame_busy(self) -> bool:
        """Whether this frame has taken so long that optional work should wait for the next."""
        return time.perf_counter() - self._frame_began > _BUSY_SECONDS

    @property
    def _is_rewinding(self) -> bool:
        return self._rewind_key_is_down or self.widgets.pressed == "rewind"

    def _has_past(self) -> bool:
        """Returns whether there is a keyframe to rewind to."""
        ticks = self.timeline.ticks
        return bool(ticks) and ticks[0] != self.engine.tick

    def update(self, dt: float) -> None:
        """Advances the scene, or rewinds it. An error pauses the scene and is shown."""
        if message := self._gif.take_result():
            self.notify(message)
        self._dt = dt
        self._frame_began = self._frame_began or time.perf_counter()
        self._notice_left -= dt
        self._until_rewind -= dt
        try:
            if not self._is_rewinding:
                self.engine.update(dt)
            elif self._until_rewind <= 0 and self._has_past():
                self.timeline.rewind()
                self._until_rewind = _REWIND_PAUSE
        except ShardkitError as error:
            self.engine.paused = True
            self.notify(str(error))

    def draw(self, surface: pygame.Surface) -> None:
        """Draws the backdrop, the scene, the subclass's overlay and the controls."""
        area = self.inspector.uncovered(surface.get_rect())
        self._aim_camera(surface.get_rect(), area)
        draw_backdrop(surface)
        self.engine.draw(surface, self.camera, overlays=["stress"] if self.shows_stress else [])
        self.widgets.begin(surface)
        surface.set_clip(area)
        self._beams.draw(surface)
        self._gif.capture(surface, self._dt, self._is_frame_busy)
        self._draw_overlay(area)
        if self.engine.reload_error is None:  # an error's message lies where the controls do
            self._draw_controls(area)
        surface.set_clip(None)
        self._frame_began = 0.0

    def _aim_camera(self, window: pygame.Rect, area: pygame.Rect) -> None:
        """Points the camera before each draw. `area` is what the inspector leaves uncovered."""

    def _draw_overlay(self, area: pygame.Rect) -> None:
        """Draws what the subclass shows over the world."""

    def _draw_controls(self, area: pygame.Rect) -> None:
        widgets = self.widgets
        engine = self.engine
        lit = {
            "pause": engine.paused,
            "slow": engine.time_scale != 1,
            "rewind": self._is_rewinding,
            "stress": self.shows_stress,
            "inspect": self.inspector.visible,
        }
        strip = pygame.Rect(area.left, area.bottom - 32, area.width, 26)
        places = widgets.row(strip, len(self._controls), 116)
        for control, rect in zip(self._controls, places, strict=True):
            is_lit = lit.get(control.label, False)
            widgets.button(control.label, control.key_name, rect, control.act, is_lit)
        if self._notice_left > 0:
            center = area.centerx, area.top + 116
            # The text is drawn once to measure it, and again over its plate.
            rect = widgets.text(self._notice, 22, GOLD, center=center)
            widgets.plate(rect.inflate(24, 14), INK)
            widgets.text(self._notice, 22, GOLD, center=center)
