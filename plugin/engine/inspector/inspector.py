"""The inspector's layout, and what it makes of each event."""

import functools
import itertools
from collections.abc import Callable
from pathlib import Path

import pygame

from ...ecs import App, Timeline
from ...psr import ShardkitError
from ...psr.files import replacing
from ...systems.render import Camera, Overlay
from .edits import Edits
from .handles import Handles
from .painter import ACCENT, BAD, DIM, PANEL, ROW, TEXT, WELL, Painter, Region, Spot
from .sheet import Sheet
from .tree import Tree

_WIDTH = 350
_STRIP = 34


class Inspector:
    """From `Engine.inspector`. `process_event` and `draw` serve it from then on."""

    def __init__(self, app: App, key: int | None, visible: bool, timeline: Timeline | None) -> None:
        self.key = key
        """Shows and hides it."""
        self.visible = visible
        self.selected: int | None = None
        self.overlays: set[Overlay] = set()
        self.timeline = timeline or app.keep_keyframes()
        self.export_path = Path("tuned.yaml")
        """A number is added to a name that is taken."""
        self._app = app
        self._painter = Painter()
        self._edits = Edits(app)
        self._sheet = Sheet(app, self._painter, self._edits)
        self._tree = Tree(app, self._painter, self.select)
        self._handles = Handles(app, self._edits)
        self._shows_debug = self._is_timing = False
        self._dragged: Region | None = None
        self._message = ("", DIM)

    def select(self, entity: int | None) -> None:
        """None is the world, with its settings and repositories."""
        self._tree.reveal(entity)
        self._sheet.stop_typing()
        self.selected, self._sheet.scroller.first = entity, 0

    def undo(self) -> None:
        """Takes the last edit back, if there is one."""
        self._attempt(self._edits.undo)

    def redo(self) -> None:
        """Makes the last edit that was undone again, if there is one."""
        self._attempt(self._edits.redo)

    def tuned(self) -> str:
        """What has been edited and not undone, as YAML to merge into the scene."""
        return self._edits.as_yaml()

    def export(self) -> Path:
        """Writes `tuned` to a new file. Raises `ShardkitError`."""
        wanted = Path(self.export_path)
        others = (wanted.with_stem(f"{wanted.stem}-{n}") for n in itertools.count(2))
        path = next(each for each in itertools.chain([wanted], others) if not each.exists())
        try:
            with replacing(path) as file:
                file.write(self.tuned().encode())
        except OSError as error:
            raise ShardkitError(f"{path}: cannot write the file: {error.strerror}") from None
        self._message = f"Wrote {path.absolute()}", ACCENT
        return path

    def uncovered(self, area: pygame.Rect) -> pygame.Rect:
        """What it leaves of the window, for a HUD or a camera that makes way."""
        taken = (_WIDTH, _STRIP) if self.visible else (0, 0)
        return pygame.Rect(
            area.topleft, (max(area.width - taken[0], 1), max(area.height - taken[1], 1))
        )

    def widget(self, name: str) -> pygame.Rect | None:
        """Where a button or a field's path was last drawn, for a test to click on."""
        return next((own.rect for own in self._painter.regions if own.name == name), None)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except ShardkitError as error:
            self._message = str(error), BAD
            self._handles.release()

    def process_event(self, event: pygame.event.Event) -> bool:
        """True if it used the event. It never keeps a release from the game."""
        if event.type == pygame.KEYDOWN and event.key == self.key:
            self.visible = not self.visible
            self._sheet.stop_typing()
            self._let_go()
            return True
        if not self.visible:
            return False
        if event.type == pygame.KEYDOWN:
            return self._press_key(event)
        if event.type == pygame.MOUSEWHEEL:
            for scroller in (self._tree.scroller, self._sheet.scroller):
                scroller.first -= 3 * event.y * scroller.rect.collidepoint(self._painter.pointer)
            return self._painter.at(self._painter.pointer) is not None
        if event.type == pygame.MOUSEMOTION:
            self._painter.pointer = event.pos
            self._attempt(lambda: self._drag(event.pos))
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._let_go()
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._attempt(lambda: self._click(event.pos))
            return True
        return event.type == pygame.MOUSEBUTTONDOWN and self._painter.at(event.pos) is not None

    def _press_key(self, event: pygame.event.Event) -> bool:
        modifiers = getattr(event, "mod", 0)
        if self._sheet.is_typing:
            self._sheet.type(event)
        elif modifiers & (pygame.KMOD_CTRL | pygame.KMOD_META) and event.key in (
            pygame.K_z,
            pygame.K_y,
        ):
            (self.redo if event.key == pygame.K_y or modifiers & pygame.KMOD_SHIFT else self.undo)()
        else:
            return False
        return True

    def _click(self, spot: Spot) -> None:
        self._sheet.stop_typing()
        self._edits.finish()
        self._message, region = ("", DIM), self._painter.at(spot)
        if region is None:
            self.select(self._handles.pick(spot))
            if self.selected is not None:
                self._handles.grab(self.selected, spot)
        elif region.press is not None:
            self._dragged = region if region.drags else None
            region.press(spot)

    def _drag(self, spot: Spot) -> None:
        if self._dragged is not None and self._dragged.press is not None:
            self._dragged.press(spot)
        self._handles.move(spot)

    def _let_go(self) -> None:
        self._dragged = None
        self._handles.release()
        self._edits.finish()

    def draw(self, surface: pygame.Surface, camera: Camera) -> None:
        """`Engine.draw` calls it, unless that is given `layers`."""
        self._painter.begin(surface)
        if not self.visible:
            if self._is_timing:  # only once, since the host may start timing for itself
                self._app.time_systems(False)
                self._is_timing = False
            return
        if self.selected is not None and not self._app.exists(self.selected):
            self.select(None)
        self._handles.camera = camera
        self._attempt(self._handles.hold)
        self._handles.draw(surface, self.selected)
        width, height = surface.get_size()
        panel = pygame.Rect(width - _WIDTH, 0, _WIDTH, height)
        strip = pygame.Rect(0, height - _STRIP, max(panel.left, 0), _STRIP)
        for rect in (panel, strip):
            self._painter.fill(PANEL, rect)
            self._painter.region("", rect)
        self._draw_timeline(strip.inflate(-16, -12))
        self._draw_panel(panel.inflate(-12, -12))

    def _buttons(
        self, area: pygame.Rect, top: int, *buttons: tuple[str, Callable[[], object], bool]
    ) -> None:
        width = (area.width + 4) // len(buttons)
        for index, (label, act, lit) in enumerate(buttons):
            self._painter.button(
                label, pygame.Rect(area.left + index * width, top, width - 4, 22), act, lit
            )

    def _draw_panel(self, area: pygame.Rect) -> None:
        app, painter = self._app, self._painter
        self._buttons(
            area,
            area.top,
            ("pause", lambda: setattr(app, "paused", not app.paused), app.paused),
            ("step", self._step, False),
            ("undo", self.undo, False),
            ("redo", self.redo, False),
            ("export", self.export, False),
        )
        self._buttons(
            area,
            area.top + 26,
            ("entities", lambda: setattr(self, "_shows_debug", False), not self._shows_debug),
            ("overlays and times", lambda: setattr(self, "_shows_debug", True), self._shows_debug),
        )
        body = pygame.Rect(area.left, area.top + 54, area.width, max(area.height - 54 - 3 * 16, 0))
        if self._shows_debug:
            self._draw_debug(body)
        else:
            upper = pygame.Rect(*body.topleft, body.width, body.height // 4 // ROW * ROW)
            painter.fill(WELL, upper)
            self._tree.draw(upper, self.selected)
            lower = pygame.Rect(
                body.left, upper.bottom + 6, body.width, body.height - upper.height - 6
            )
            self._sheet.draw(lower, self.selected)
        hovered = painter.at(painter.pointer)
        text, color = self._message if self._message[0] or not hovered else (hovered.hint, DIM)
        for index, line in enumerate(painter.wrapped(text, area.width)[:3]):
            painter.text(
                line, pygame.Rect(area.left, body.bottom + index * 16, area.width, 16), color
            )

    def _step(self) -> None:
        self._app.paused = True
        self._app.step()

    def _draw_debug(self, area: pygame.Rect) -> None:
        painter, row = self._painter, pygame.Rect(*area.topleft, area.width, ROW)
        for overlay in Overlay:
            painter.checkbox(row, overlay in self.overlays)
            painter.text(overlay.value, row.move(20, 0))
            toggle = functools.partial(self.overlays.symmetric_difference_update, {overlay})
            painter.region(overlay.value, row, lambda _, toggle=toggle: toggle())  # type: ignore[misc]
            row = row.move(0, ROW)
        times, self._is_timing = self._app.time_systems(), True
        painter.text(f"{sum(times.values()):.2f} ms a tick in systems", row.move(0, 8), ACCENT)
        row = row.move(0, ROW + 10)
        for name, took in list(times.items())[: max((area.bottom - row.top) // ROW, 0)]:
            painter.text(name, pygame.Rect(*row.topleft, 150, ROW))
            painter.bar(
                pygame.Rect(row.left + 150, row.top + 5, 130, 10), took / max(times.values())
            )
            painter.text(f"{took:.3f}", pygame.Rect(row.left + 284, row.top, 56, ROW), DIM)
            row = row.move(0, ROW)

    def _draw_timeline(self, area: pygame.Rect) -> None:
        app, painter, ticks = self._app, self._painter, self.timeline.ticks
        painter.text(f"tick {app.tick}", pygame.Rect(*area.topleft, 90, area.height), TEXT)
        track = pygame.Rect(area.left + 90, area.top, area.width - 90, area.height)
        if not ticks or track.width < 20:
            return
        first, span = ticks[0], max(ticks[-1], app.tick) - ticks[0] or 1

        def seek(spot: Spot) -> None:
            app.paused = True
            wanted = first + span * (spot[0] - track.left) / (track.width - 3)
            if (nearest := min(ticks, key=lambda tick: abs(tick - wanted))) != app.tick:
                self.timeline.seek(nearest)

        painter.fill(WELL, track)
        for x in {
            (track.width - 3) * (tick - first) // span for tick in ticks[:: len(ticks) // 150 + 1]
        }:
            painter.fill(DIM, pygame.Rect(track.left + x + 1, track.top + 7, 1, track.height - 14))
        now = (track.width - 3) * (app.tick - first) // span
        painter.fill(ACCENT, pygame.Rect(track.left + now, track.top, 3, track.height))
        painter.region("timeline", track, seek, drags=True, hint="Drag to go to a keyframe.")
