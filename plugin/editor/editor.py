"""The editor's window: its layout, its keys, its questions and its loop."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path

import pygame

from ..demo.sandbox import Sandbox
from ..demo.stage import draw_backdrop, interesting_bounds, move_view
from ..demo.window import FullScreenKey
from ..ecs.app import core_of
from ..engine import Engine
from ..engine.inspector.painter import ACCENT, BAD, DIM, PANEL, ROW, WELL, Button, Painter, Region
from ..engine.inspector.tree import Tree
from ..psr import ShardkitError, Vec2
from ..systems.control import key_of
from . import chrome, palette
from .commands import ARROWS, Commands
from .disk import Disk, rescue
from .forecast import Forecast
from .level import Level, Plugins
from .panel import Panel
from .snapping import GRIDS, Snapping
from .viewport import Viewport

_PANEL_WIDTH = 340
_TOOLBAR = 34
_STATUS = 3 * ROW
_ROWS_PER_NOTCH = 3
_PLAY_KEY = pygame.K_F6
_CONTROL = pygame.KMOD_CTRL | pygame.KMOD_META
_CONTROL_KEYS = pygame.K_LCTRL, pygame.K_RCTRL, pygame.K_LMETA, pygame.K_RMETA


def edit(path: Path, plugins: Plugins = ()) -> None:
    """Edits a scene in the open window, until that is asked to close.

    Raises `ShardkitError` if the file is there but cannot be read as text.
    """
    editor = Editor(path, plugins)
    caption = pygame.display.get_caption()[0]
    clock = pygame.time.Clock()
    full_screen = FullScreenKey()
    try:
        while editor.is_open:
            for event in pygame.event.get():
                full_screen.handle(event)
                editor.handle(event)
            editor.update(min(clock.tick(60) / 1000, 0.05))
            editor.draw(pygame.display.get_surface())
            if pygame.display.get_caption()[0] != editor.title:
                pygame.display.set_caption(editor.title)
            pygame.display.flip()
    except BaseException:  # Ctrl+C in the terminal, or a fault in a plugin, must lose no work.
        for rescued in rescue(editor.level):
            print(f"the unsaved edits are in {rescued}", file=sys.stderr)
        raise
    finally:
        editor.close()
        pygame.display.set_caption(caption)


class Editor:
    """Takes events, time and a Surface, and edits a level or plays it."""

    def __init__(self, path: Path, plugins: Plugins = ()) -> None:
        self.is_open = True
        self.level = level = Level(path, plugins)
        self.sandbox: Sandbox | None = None
        """The level is being played in this."""
        self.message = "", DIM
        self.painter = Painter()
        self.snapping = Snapping()
        self.palette = palette.Palette(level, self.snapping)
        self.viewport = Viewport(level, self.snapping, self.palette)
        self.forecast = Forecast(level)
        self._disk = Disk(level)
        self._commands = Commands(level, self.snapping)
        self._panel = Panel(level, self.painter)
        self._tree = Tree(level.engine, self.painter, self._select_from_tree)
        self._is_closing = False
        self._is_framed = False
        self._drawn_version = level.version
        self._pressed: Region | None = None
        self._has_moved = False
        self._revealed: object = None
        self._world_area = pygame.Rect(0, 0, 1, 1)

    def close(self) -> None:
        """Closes all its engines."""
        self._stop_playing()
        self.palette.close()
        self.forecast.close()
        self.level.engine.close()

    @property
    def title(self) -> str:
        """This is the window's title, which has a star while there are unsaved edits."""
        return f"{'*' * bool(self.level.files.unsaved)}{self.level.files.path.name} - shardkit edit"

    def _attempt(self, action: Callable[[], object]) -> None:
        """Runs an action, and shows its error instead of raising it."""
        try:
            action()
        except ShardkitError as error:
            self.message = str(error), BAD
            self.viewport.cancel()

    # Saving, closing and playing.

    def _save(self) -> None:
        names = ", ".join(path.name for path in self._disk.save())
        self.message = (f"Saved {names}." if names else "There is nothing to save."), ACCENT

    def _ask_to_close(self) -> None:
        self._stop_playing()
        self._is_closing = bool(self.level.files.unsaved)
        self.is_open = self._is_closing

    def _end_closing(self, saves: bool = False, closes: bool = True) -> None:
        self._is_closing = False
        if saves:
            self._save()
        self.is_open = not closes

    @property
    def question(self) -> chrome.Question | None:
        """The user must answer this first, if there is one."""
        if self._disk.conflict:
            names = ", ".join(path.name for path in self._disk.conflict)
            return chrome.Question(
                f"{names} has been changed outside the editor, where you have unsaved edits too. "
                "If you keep those, the next save writes over the lines that clash. "
                "If you take the file, they are dropped, and undo brings them back.",
                [
                    Button("keep my edits", self._disk.keep_edits),
                    Button("take the file", self._disk.take_files),
                ],
            )
        if not self._is_closing:
            return None
        return chrome.Question(
            f"{self.level.files.path.name} has unsaved edits.",
            [
                Button("save and close", functools.partial(self._end_closing, saves=True), True),
                Button("close without saving", self._end_closing),
                Button("go on editing", functools.partial(self._end_closing, closes=False)),
            ],
        )

    def _play(self) -> None:
        level = self.level
        if level.problems:
            raise ShardkitError("the scene cannot be played while it has mistakes")

        def read_the_edits(engine: Engine) -> None:
            core_of(engine).catalog.unsaved_texts = dict(level.files.texts_to_load())

        self.palette.choose(None)
        plugins = [*level.plugins, read_the_edits]
        self.sandbox = Sandbox(level.files.path, plugins, self._stop_playing, self.viewport.camera)
        self.sandbox.notify(
            "F6 goes back to the level as it was. Nothing that happens here is kept."
        )

    def _stop_playing(self) -> None:
        if self.sandbox is not None:
            self.sandbox.close()
            self.sandbox = None

    # Events.

    def handle(self, event: pygame.event.Event) -> None:
        """Handles one event."""
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            event.key = key_of(event)
            is_down = event.type == pygame.KEYDOWN
            if event.key in (pygame.K_LSHIFT, pygame.K_RSHIFT):
                self.viewport.has_shift = is_down
            if event.key in _CONTROL_KEYS:
                self.snapping.is_suspended = is_down
        is_q = event.type == pygame.KEYDOWN and event.key == pygame.K_q
        if event.type == pygame.QUIT or (is_q and getattr(event, "mod", 0) & _CONTROL):
            self.viewport.cancel()
            self._ask_to_close()
        elif self.sandbox is None:
            self._attempt(lambda: self._handle_editing(event))
        elif event.type == pygame.KEYDOWN and event.key in (_PLAY_KEY, pygame.K_ESCAPE):
            self._stop_playing()
        else:
            self.sandbox.handle(event)

    def _handle_editing(self, event: pygame.event.Event) -> None:
        is_left = getattr(event, "button", None) == pygame.BUTTON_LEFT
        if event.type == pygame.MOUSEMOTION:
            self.painter.pointer = self.viewport.pointer = event.pos
            self._has_moved = True
            move_view(self.viewport.camera, event)
        elif event.type == pygame.MOUSEBUTTONDOWN and is_left:
            self._press(event.pos)
        elif event.type == pygame.MOUSEBUTTONUP and is_left:
            self._release(event.pos)
        elif self.question is not None:
            self._answer_by_key(event)
        elif event.type == pygame.KEYDOWN:
            self._press_key(event)
        elif event.type == pygame.MOUSEWHEEL:
            self._turn_wheel(event)
        elif event.type == pygame.DROPFILE:
            self.palette.take_image(Path(event.file))
            self.message = "Click to place it. It is in the palette from now on.", ACCENT

    def _answer_by_key(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN and not self._disk.conflict:
            if event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
                self._end_closing(saves=True)
            elif event.key == pygame.K_ESCAPE:
                self._end_closing(closes=False)

    def _press(self, spot: tuple[int, int]) -> None:
        self.message = "", DIM
        if not self._panel.entry.commit():  # What was typed is not lost by a click elsewhere.
            return
        if self._drawn_version != self.level.version:  # The widgets hold ids from before a load.
            self.draw(self.painter.surface)
        self._pressed = region = self.painter.region_at(spot)
        if region is None:
            self.viewport.press(spot)
        elif region.press is not None:
            region.press(spot)

    def _release(self, spot: tuple[int, int]) -> None:
        self.viewport.pointer = spot
        self._follow_pointer()
        pressed, self._pressed = self._pressed, None
        self._panel.fields.finish()
        is_from_the_palette = pressed is not None and pressed.name.startswith("place ")
        if is_from_the_palette and self.palette.chosen and self.painter.region_at(spot) is None:
            self.viewport.place()
        self.viewport.release()

    def _follow_pointer(self) -> None:
        """Goes on with a drag. That is done once a frame, however many events there were."""
        pressed = self._pressed
        if self._has_moved and pressed is not None and pressed.drags:
            # A slider's function names its field by a path, which outlasts a load.
            assert pressed.press is not None
            pressed.press(self.painter.pointer)
        elif self._has_moved:
            self.viewport.follow_pointer()
        self._has_moved = False

    def _turn_wheel(self, event: pygame.event.Event) -> None:
        pointer = self.painter.pointer
        if self._world_area.collidepoint(pointer):
            if not self.viewport.is_held:
                move_view(self.viewport.camera, event)
        elif pointer[0] < self._world_area.left:
            self.palette.scroll -= event.y
        for scroller in self._tree.scroller, self._panel.scroller:
            if scroller.rect.collidepoint(pointer):
                scroller.first -= _ROWS_PER_NOTCH * event.y

    def _press_key(self, event: pygame.event.Event) -> None:
        modifiers = getattr(event, "mod", 0)
        has_shift = bool(modifiers & pygame.KMOD_SHIFT)
        has_control = bool(modifiers & _CONTROL) and not modifiers & pygame.KMOD_ALT
        entry = self._panel.entry
        if entry.is_typing and not ((has_control and event.key == pygame.K_s) and entry.commit()):
            entry.type(event)
            return
        if self.viewport.is_held:
            if event.key == pygame.K_ESCAPE:
                self.viewport.cancel()
            return
        commands = self._commands
        with_control: dict[int, Callable[[], object]] = {
            pygame.K_s: self._save,
            pygame.K_z: self.level.redo if has_shift else self.level.undo,
            pygame.K_y: self.level.redo,
            pygame.K_d: commands.duplicate,
            pygame.K_a: commands.select_all,
        }
        alone: dict[int, Callable[[], object]] = {
            _PLAY_KEY: self._play,
            pygame.K_ESCAPE: self._let_go,
            pygame.K_DELETE: commands.delete,
            pygame.K_BACKSPACE: commands.delete,
            pygame.K_F2: self._panel.start_renaming,
            pygame.K_END: commands.drop,
            pygame.K_q: functools.partial(commands.turn, -15),
            pygame.K_e: functools.partial(commands.turn, 15),
            pygame.K_f: self._frame,
            pygame.K_g: self._next_grid,
        }
        alone |= {
            key: functools.partial(commands.nudge, way, has_shift) for key, way in ARROWS.items()
        }
        if action := (with_control if has_control else alone).get(event.key):
            self.message = "", DIM
            action()

    def _let_go(self) -> None:
        if self.palette.chosen is None:
            self.level.select([])
        self.palette.choose(None)

    def _next_grid(self) -> None:
        self.snapping.grid = GRIDS[(GRIDS.index(self.snapping.grid) + 1) % len(GRIDS)]

    def _toggle_ground(self) -> None:
        self.snapping.to_ground = not self.snapping.to_ground

    def _frame(self) -> None:
        self.viewport.frame(interesting_bounds(self.level.engine), self._world_area)

    def _select_from_tree(self, entity: int | None) -> None:
        kept = self.level.selected if self.viewport.has_shift else []
        self.level.select([] if entity is None else [*kept, entity])

    # Frames.

    def update(self, dt: float) -> None:
        """Advances the game, or else follows the pointer, the files and the forecast."""
        if self.sandbox is not None:
            self.sandbox.update(dt)
            return
        self._attempt(self._follow_pointer)
        is_idle = not (self.viewport.is_held or self._pressed or self._panel.entry.is_typing)
        if is_idle:
            self._disk.poll(dt)
        self.palette.follow_level()
        self.forecast.update(dt, is_idle)
        if self.level.warnings:
            self.message = f"Warning: {self.level.warnings[0]}", ACCENT
            self.level.warnings = []

    def draw(self, surface: pygame.Surface) -> None:
        """Draws the whole window."""
        if self.sandbox is not None:
            self.sandbox.draw(surface)
            return
        width, height = surface.get_size()
        painter = self.painter
        right = max(width - _PANEL_WIDTH, palette.WIDTH + 100)
        world_size = right - palette.WIDTH, max(height - _TOOLBAR - _STATUS, 100)
        self._world_area = world = pygame.Rect((palette.WIDTH, _TOOLBAR), world_size)
        self.viewport.camera.size = Vec2(width, height)
        if not self._is_framed:
            self._frame()
            self._is_framed = not self.level.problems
        self._drawn_version = self.level.version
        painter.begin(surface)
        surface.set_clip(world)
        draw_backdrop(surface)
        self.viewport.draw(surface, self.forecast.outlook)
        if self.level.problems:
            chrome.draw_problems(painter, self.level, world)
        surface.set_clip(None)
        left_side = pygame.Rect(0, 0, palette.WIDTH, height)
        right_side = pygame.Rect(right, 0, _PANEL_WIDTH, height)
        toolbar = pygame.Rect(world.left, 0, world.width, _TOOLBAR)
        status = pygame.Rect(world.left, world.bottom, world.width, _STATUS)
        for area in left_side, right_side, toolbar, status:
            painter.fill(PANEL, area)
            painter.add_region("", area)
        self.palette.draw(painter, left_side)
        self._draw_toolbar(toolbar)
        self._draw_entities(right_side.inflate(-12, -12))
        self._draw_status(status)
        if question := self.question:
            chrome.draw_question(painter, question)

    def _draw_toolbar(self, area: pygame.Rect) -> None:
        grid = self.snapping.grid
        self.painter.buttons(
            area,
            area.top + 6,
            Button("play  F6", self._play, hint="Plays the level, with the sandbox's tools."),
            Button("save", self._save, bool(self.level.files.unsaved), "Ctrl+S"),
            Button("undo", self.level.undo, hint="Ctrl+Z"),
            Button("redo", self.level.redo, hint="Ctrl+Y"),
            Button(f"grid {grid or 'off'}", self._next_grid, hint="G changes the grid."),
            Button(
                "ground", self._toggle_ground, self.snapping.to_ground, "Snaps onto the ground."
            ),
            Button("close", self._ask_to_close, hint="Ctrl+Q"),
        )

    def _draw_entities(self, area: pygame.Rect) -> None:
        selected = next(iter(self.level.selected), None)
        if selected != self._revealed:
            self._revealed = selected
            self._tree.reveal(selected)
        upper = pygame.Rect(*area.topleft, area.width, area.height // 5 // ROW * ROW)
        lower = pygame.Rect(area.left, upper.bottom + 6, area.width, area.height - upper.height - 6)
        self.painter.fill(WELL, upper)
        self._tree.draw(upper, selected)
        self._panel.draw(lower, selected)

    def _draw_status(self, area: pygame.Rect) -> None:
        """Draws the forecast's line, and under it the last message or else a hint."""
        painter = self.painter
        row = pygame.Rect(*area.topleft, area.width, ROW)
        text, color = chrome.forecast_line(self.level, self.forecast.outlook)
        painter.text(text, row, color)
        text, color = self.message
        if not text:
            region = painter.region_at(painter.pointer)
            grip = None if region or self.viewport.drag else self.viewport.grip_at(painter.pointer)
            hint = region.hint if region else grip and grip.look.value
            text = hint or chrome.general_hint(self.level)
        for index, line in enumerate(painter.wrapped(text, area.width)[:2], 1):
            painter.text(line, row.move(0, index * ROW - 3), color)
