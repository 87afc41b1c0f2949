"""The inspector's layout, and what it makes of each event."""

import functools
import itertools
from collections.abc import Callable
from pathlib import Path

import pygame

from ...ecs import App, Timeline
from ...psr import ShardkitError
from ...psr.files import replacing
from ...systems.control import key_of
from ...systems.render import Camera, Overlay
from .edits import Edits
from .handles import Handles
from .painter import ACCENT, BAD, DIM, PANEL, ROW, TEXT, WELL, Button, Painter, Region, Spot
from .sheet import Sheet
from .tree import Tree

_WIDTH = 350
"""The width of the panel at the right of the window."""
_STRIP = 34
"""The height of the timeline's strip at the bottom of the window."""
_MESSAGE_LINES = 3
_LINE_HEIGHT = 16
_MOST_KEYFRAME_MARKS = 150
_ROWS_PER_NOTCH = 3
"""One notch of the wheel scrolls this many rows."""


class Inspector:
    """A panel in which to look at a running world and tune it. `Engine.inspector` returns it.

    From then on, the engine's `process_event` and `draw` serve it.
    """

    def __init__(self, app: App, key: int | None, visible: bool, timeline: Timeline | None) -> None:
        self.key = key
        """The key that shows and hides the panel."""
        self.visible = visible
        self.selected: int | None = None
        self.overlays: set[Overlay] = set()
        self.timeline = timeline or app.keep_keyframes()
        self.export_path = Path("tuned.yaml")
        """The file that `export` writes. A number is added to a name that is taken."""
        self._app = app
        self._painter = Painter()
        self._edits = Edits(app)
        self._sheet = Sheet(app, self._painter, self._edits)
        self._tree = Tree(app, self._painter, self.select)
        self._handles = Handles(app, self._edits)
        self._shows_debug = False
        self._is_timing = False
        self._dragged: Region | None = None
        self._message = ("", DIM)

    def select(self, entity: int | None) -> None:
        """Shows an entity's fields. With None it shows the world's settings and repositories."""
        self._tree.reveal(entity)
        self._sheet.entry.stop()
        self.selected = entity
        self._sheet.scroller.first = 0

    def undo(self) -> None:
        """Takes the last edit back, if there is one."""
        self._attempt(self._edits.undo)

    def redo(self) -> None:
        """Makes the last edit that was undone again, if there is one."""
        self._attempt(self._edits.redo)

    def tuned(self) -> str:
        """Returns what has been edited and not undone, as YAML to merge into the scene."""
        return self._edits.tuning.as_yaml()

    def export(self) -> Path:
        """Writes `tuned` to a new file and returns its path.

        Raises `ShardkitError` if it cannot.
        """
        wanted = Path(self.export_path)
        numbers = itertools.count(2)
        path = wanted
        while path.exists():
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
        try:
            with replacing(path) as file:
                file.write(self.tuned().encode())
        except OSError as error:
            raise ShardkitError(f"{path}: cannot write the file: {error.strerror}") from None
        self._message = f"Wrote {path.absolute()}", ACCENT
        return path

    def save(self) -> list[Path]:
        """Writes the edits into the scene's own files, and returns the files that have changed.

        Only the text of the edited fields changes. Raises `ShardkitError`, and writes nothing, if
        the scene would not load, if no scene can hold an edit, or if a text editor has changed the
        same field meanwhile. After either of the last two, a second call saves all that it can.
        """
        paths = self._edits.tuning.save()
        names = ", ".join(path.name for path in paths)
        self._message = (f"Saved {names}" if paths else "There is nothing to save."), ACCENT
        return paths

    def uncovered(self, area: pygame.Rect) -> pygame.Rect:
        """Returns the part of the window that it leaves free, for a HUD or a camera."""
        width, height = area.size
        if self.visible:
            width -= _WIDTH
            height -= _STRIP
        return pygame.Rect(area.topleft, (max(width, 1), max(height, 1)))

    def widget(self, name: str) -> pygame.Rect | None:
        """Returns where a button or a field's path was last drawn, or None if it was not shown."""
        return next((region.rect for region in self._painter.regions if region.name == name), None)

    def _attempt(self, action: Callable[[], object]) -> None:
        """Runs an action, and shows its error in the panel instead of raising it."""
        try:
            action()
        except ShardkitError as error:
            self._message = str(error), BAD
            self._handles.release()

    def process_event(self, event: pygame.event.Event) -> bool:
        """Handles an event, and returns whether it was used.

        The release of a key or a button is never used, so that the game always sees it.
        """
        if event.type == pygame.KEYDOWN and key_of(event) == self.key:
            self.visible = not self.visible
            self._sheet.entry.stop()
            self._let_go()
            return True
        if not self.visible:
            return False
        if event.type == pygame.KEYDOWN:
            return self._press_key(event)
        if event.type == pygame.MOUSEWHEEL:
            for scroller in (self._tree.scroller, self._sheet.scroller):
                if scroller.rect.collidepoint(self._painter.pointer):
                    scroller.first -= _ROWS_PER_NOTCH * event.y
            return self._painter.region_at(self._painter.pointer) is not None
        if event.type == pygame.MOUSEMOTION:
            self._painter.pointer = event.pos
            self._attempt(lambda: self._drag(event.pos))
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._let_go()
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._attempt(lambda: self._click(event.pos))
            return True
        return (
            event.type == pygame.MOUSEBUTTONDOWN and self._painter.region_at(event.pos) is not None
        )

    def _press_key(self, event: pygame.event.Event) -> bool:
        """Types into a field, saves, undoes or redoes. Returns whether the key was used."""
        if self._sheet.entry.is_typing:
            self._sheet.entry.type(event)
            return True
        modifiers = getattr(event, "mod", 0)
        has_control = modifiers & (pygame.KMOD_CTRL | pygame.KMOD_META)
        if not has_control or key_of(event) not in (pygame.K_z, pygame.K_y, pygame.K_s):
            return False
        if key_of(event) == pygame.K_s:
            self._attempt(self.save)
        elif key_of(event) == pygame.K_y or modifiers & pygame.KMOD_SHIFT:
            self.redo()
        else:
            self.undo()
        return True

    def _click(self, spot: Spot) -> None:
        """Presses the widget at a spot, or else selects and grabs what is there in the world."""
        self._sheet.entry.stop()
        self._edits.finish()
        self._message = ("", DIM)
        region = self._painter.region_at(spot)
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
        """Draws the panel, if it is visible. `Engine.draw` calls this, unless given `layers`."""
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
            self._painter.add_region("", rect)
        self._draw_timeline(strip.inflate(-16, -12))
        self._draw_panel(panel.inflate(-12, -12))

    def _draw_panel(self, area: pygame.Rect) -> None:
        """Draws two rows of buttons, the chosen page, and a message under it."""
        self._painter.buttons(
            area,
            area.top,
            Button("pause", self._toggle_pause, self._app.paused),
            Button("step", self._step),
            Button("undo", self.undo),
            Button("redo", self.redo),
            Button("save", self.save),
            Button("export", self.export),
        )
        self._painter.buttons(
            area,
            area.top + 26,
            Button("entities", lambda: self._show_debug(False), not self._shows_debug),
            Button("overlays and times", lambda: self._show_debug(True), self._shows_debug),
        )
        buttons_height = 54
        page_height = max(area.height - buttons_height - _MESSAGE_LINES * _LINE_HEIGHT, 0)
        page = pygame.Rect(area.left, area.top + buttons_height, area.width, page_height)
        if self._shows_debug:
            self._draw_debug(page)
        else:
            self._draw_entities(page)
        self._draw_message(pygame.Rect(area.left, page.bottom, area.width, _LINE_HEIGHT))

    def _toggle_pause(self) -> None:
        self._app.paused = not self._app.paused

    def _step(self) -> None:
        self._app.paused = True
        self._app.step()

    def _show_debug(self, shows: bool) -> None:
        self._shows_debug = shows

    def _draw_entities(self, page: pygame.Rect) -> None:
        """Draws the tree of entities in the top quarter, and the selected one's fields below."""
        upper = pygame.Rect(*page.topleft, page.width, page.height // 4 // ROW * ROW)
        lower = pygame.Rect(page.left, upper.bottom + 6, page.width, page.height - upper.height - 6)
        self._painter.fill(WELL, upper)
        self._tree.draw(upper, self.selected)
        self._sheet.draw(lower, self.selected)

    def _draw_message(self, first_line: pygame.Rect) -> None:
        """Draws the last message, or else the hint of the widget under the pointer."""
        painter = self._painter
        if reason := self._edits.tuning.take_warning():
            self._message = f"This cannot be saved: {reason}.", BAD
        text, color = self._message
        hovered = painter.region_at(painter.pointer)
        if not text and hovered:
            text = hovered.hint
            color = DIM
        for index, line in enumerate(painter.wrapped(text, first_line.width)[:_MESSAGE_LINES]):
            painter.text(line, first_line.move(0, index * _LINE_HEIGHT), color)

    def _toggle_overlay(self, overlay: Overlay, _: Spot) -> None:
        self.overlays ^= {overlay}

    def _draw_debug(self, page: pygame.Rect) -> None:
        """Draws a checkbox for each overlay, and a bar for the time of each system."""
        painter = self._painter
        row = pygame.Rect(*page.topleft, page.width, ROW)
        for overlay in Overlay:
            painter.checkbox(row, overlay in self.overlays)
            painter.text(overlay.value, row.move(20, 0))
            painter.add_region(overlay.value, row, functools.partial(self._toggle_overlay, overlay))
            row = row.move(0, ROW)
        times = self._app.time_systems()
        self._is_timing = True
        painter.text(f"{sum(times.values()):.2f} ms a tick in systems", row.move(0, 8), ACCENT)
        row = row.move(0, ROW + 10)
        fitting = max((page.bottom - row.top) // ROW, 0)
        for name, milliseconds in list(times.items())[:fitting]:
            painter.text(name, pygame.Rect(*row.topleft, 150, ROW))
            share = milliseconds / max(times.values())
            painter.bar(pygame.Rect(row.left + 150, row.top + 5, 130, 10), share)
            painter.text(f"{milliseconds:.3f}", pygame.Rect(row.left + 284, row.top, 56, ROW), DIM)
            row = row.move(0, ROW)

    def _draw_timeline(self, area: pygame.Rect) -> None:
        """Draws a track with a mark for each keyframe, along which the present can be dragged."""
        app = self._app
        painter = self._painter
        ticks = self.timeline.ticks
        painter.text(f"tick {app.tick}", pygame.Rect(*area.topleft, 90, area.height), TEXT)
        track = pygame.Rect(area.left + 90, area.top, area.width - 90, area.height)
        if not ticks or track.width < 20:
            return
        first = ticks[0]
        span = max(max(ticks[-1], app.tick) - first, 1)
        cursor_width = 3
        travel = track.width - cursor_width

        def x_of(tick: int) -> int:
            return track.left + travel * (tick - first) // span

        def seek(spot: Spot) -> None:
            app.paused = True
            wanted = first + span * (spot[0] - track.left) / travel
            nearest = min(ticks, key=lambda tick: abs(tick - wanted))
            if nearest != app.tick:
                self.timeline.seek(nearest)

        painter.fill(WELL, track)
        marked_ticks = ticks[:: len(ticks) // _MOST_KEYFRAME_MARKS + 1]
        for x in set(map(x_of, marked_ticks)):
            painter.fill(DIM, pygame.Rect(x + 1, track.top + 7, 1, track.height - 14))
        painter.fill(ACCENT, pygame.Rect(x_of(app.tick), track.top, cursor_width, track.height))
        painter.add_region("timeline", track, seek, drags=True, hint="Drag to go to a keyframe.")
