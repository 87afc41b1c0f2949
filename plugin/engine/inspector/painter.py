"""Draws widgets, and remembers what a press on each one does."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import pygame

PANEL = "#1f2233"
WELL = "#151724"
"""The colour behind what can be typed in or scrolled."""
LINE = "#383d57"
HIGHLIGHT = "#4a5072"
TEXT = "#f0e8d8"
DIM = "#9097b4"
ACCENT = "#f2b84b"
BAD = "#ff8273"
ROW = 20
"""The height of a row, in pixels."""

Spot = tuple[int, int]
"""A position on the screen."""


class Region(NamedTuple):
    """A rectangle of the panel that takes the pointer, with what a press there does."""

    name: str
    rect: pygame.Rect
    press: Callable[[Spot], object] | None
    drags: bool
    """If this is true, `press` is called again each time that the pointer moves."""
    hint: str


class Button(NamedTuple):
    """One of a row of buttons."""

    label: str
    act: Callable[[], object]
    is_lit: bool = False
    hint: str = ""


class Painter:
    """Draws the inspector's widgets, and keeps the regions of the last frame for its events."""

    def __init__(self) -> None:
        self.surface = pygame.Surface((1, 1))
        self.regions: list[Region] = []
        self.pointer: Spot = (-1, -1)
        self._font: pygame.font.Font | None = None
        """The font is kept for one frame only: one that outlasts `pygame.quit` crashes Python."""
        self._label = functools.lru_cache(600)(self._render)

    def begin(self, surface: pygame.Surface) -> None:
        """Starts a frame on the surface, and forgets the last frame's regions."""
        self.surface = surface
        self.regions = []
        self._font = None

    def _render(self, text: str, color: str) -> pygame.Surface:
        printable = "".join(c if c.isprintable() and ord(c) < 0x10000 else "?" for c in text[:200])
        if self._font is None:
            pygame.font.init()
            self._font = pygame.font.Font(None, 19)
        return self._font.render(printable or " ", True, color)

    def text(self, text: str, rect: pygame.Rect, color: str = TEXT, tail: bool = False) -> None:
        """Draws a line of text, cut to the rectangle. With `tail`, its end is what is kept."""
        label = self._label(text, color)
        room = max(rect.width - 8, 0)
        skipped = max(label.get_width() - room, 0) if tail else 0
        place = rect.left + 4, rect.centery - label.get_height() // 2 + 1
        self.surface.blit(label, place, (skipped, 0, room, label.get_height()))

    def wrapped(self, text: str, width: int) -> list[str]:
        """Returns the text broken into lines that fit a width in pixels."""
        lines = [""]
        for word in text.replace("\0", " ").split():
            if lines[-1] and self._label(lines[-1] + word, DIM).get_width() > width - 8:
                lines.append("")
            lines[-1] += f"{word} "
        return lines

    def fill(self, color: object, rect: pygame.Rect) -> None:
        """Fills a rectangle with a colour."""
        self.surface.fill(color, rect.clip(self.surface.get_clip()))  # type: ignore[arg-type]

    def add_region(
        self,
        name: str,
        rect: pygame.Rect,
        press: Callable[[Spot], object] | None = None,
        drags: bool = False,
        hint: str = "",
    ) -> None:
        """Makes a rectangle take the pointer until the next frame. See `Region`."""
        self.regions.append(Region(name, rect.clip(self.surface.get_clip()), press, drags, hint))

    def region_at(self, spot: Spot) -> Region | None:
        """Returns the topmost region at a spot, or None if the spot is outside the inspector."""
        for region in reversed(self.regions):
            if region.rect.collidepoint(spot):
                return region
        return None

    def buttons(self, area: pygame.Rect, top: int, *buttons: Button, height: int = 22) -> None:
        """Draws buttons side by side, across the whole area."""
        width = (area.width + 4) // len(buttons)
        for index, button in enumerate(buttons):
            self._button(button, pygame.Rect(area.left + index * width, top, width - 4, height))

    def _button(self, button: Button, rect: pygame.Rect) -> None:
        label, act, lit, hint = button
        if lit:
            self.fill(ACCENT, rect)
        else:
            self.fill(HIGHLIGHT if rect.collidepoint(self.pointer) else LINE, rect)
        picture = self._label(label, WELL if lit else TEXT)
        self.surface.blit(picture, picture.get_rect(center=rect.center).move(0, 1))
        self.add_region(label, rect, lambda _: act(), hint=hint)

    def checkbox(self, rect: pygame.Rect, is_on: bool, color: str = ACCENT) -> None:
        """Draws a checkbox at the left of the rectangle."""
        box = pygame.Rect(rect.left + 3, rect.centery - 6, 13, 13)
        self.fill(LINE, box)
        self.fill(color if is_on else WELL, box.inflate(-4, -4))

    def bar(self, rect: pygame.Rect, share: float, color: str = ACCENT) -> None:
        """Draws a bar that is filled to a share of its width."""
        self.fill(WELL, rect)
        width = round(rect.width * max(0.0, min(share, 1.0)))
        self.fill(color, pygame.Rect(*rect.topleft, width, rect.height))


class Scroller:
    """Lays out rows of one height in a rectangle. `first` is the index of the top row."""

    def __init__(self) -> None:
        self.first = 0
        self.rect = pygame.Rect(0, 0, 0, 0)

    def rows(
        self, painter: Painter, rect: pygame.Rect, count: int
    ) -> list[tuple[int, pygame.Rect]]:
        """Returns the index and place of each visible row, and draws a scroll bar if needed."""
        self.rect = rect
        fitting = max(rect.height // ROW, 0)
        self.first = max(0, min(self.first, count - fitting))
        if count > fitting:
            top = rect.height * self.first // count
            height = rect.height * fitting // count
            painter.fill(DIM, pygame.Rect(rect.right - 3, rect.top + top, 3, max(height, 6)))
        return [
            (self.first + n, pygame.Rect(rect.left, rect.top + n * ROW, rect.width - 6, ROW))
            for n in range(min(fitting, count))
        ]
