"""Draws widgets, and remembers what a press on each one does."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import pygame

PANEL, WELL, LINE = "#1f2233", "#151724", "#383d57"
TEXT, DIM, ACCENT, BAD = "#f0e8d8", "#9097b4", "#f2b84b", "#ff8273"
ROW = 20

Spot = tuple[int, int]


class Region(NamedTuple):
    name: str
    rect: pygame.Rect
    press: Callable[[Spot], object] | None
    drags: bool
    """Whether `press` is called again as the pointer moves."""
    hint: str


class Painter:
    def __init__(self) -> None:
        self.surface = pygame.Surface((1, 1))
        self.regions: list[Region] = []
        self.pointer: Spot = (-1, -1)
        self._font: pygame.font.Font | None = None
        """For one frame: a font that outlasts `pygame.quit` crashes the process."""
        self._label = functools.lru_cache(600)(self._render)

    def begin(self, surface: pygame.Surface) -> None:
        self.surface, self.regions, self._font = surface, [], None

    def _render(self, text: str, color: str) -> pygame.Surface:
        printable = "".join(c if c.isprintable() and ord(c) < 0x10000 else "?" for c in text[:200])
        if self._font is None:
            pygame.font.init()
            self._font = pygame.font.Font(None, 19)
        return self._font.render(printable or " ", True, color)

    def text(self, text: str, rect: pygame.Rect, color: str = TEXT, tail: bool = False) -> None:
        """Cut to the rectangle. With `tail`, it is the start that goes."""
        label, room = self._label(text, color), max(rect.width - 8, 0)
        skipped = max(label.get_width() - room, 0) if tail else 0
        place = rect.left + 4, rect.centery - label.get_height() // 2 + 1
        self.surface.blit(label, place, (skipped, 0, room, label.get_height()))

    def wrapped(self, text: str, width: int) -> list[str]:
        lines = [""]
        for word in text.replace("\0", " ").split():
            if lines[-1] and self._label(lines[-1] + word, DIM).get_width() > width - 8:
                lines.append("")
            lines[-1] += f"{word} "
        return lines

    def fill(self, color: object, rect: pygame.Rect) -> None:
        self.surface.fill(color, rect.clip(self.surface.get_clip()))  # type: ignore[arg-type]

    def region(
        self,
        name: str,
        rect: pygame.Rect,
        press: Callable[[Spot], object] | None = None,
        drags: bool = False,
        hint: str = "",
    ) -> None:
        self.regions.append(Region(name, rect.clip(self.surface.get_clip()), press, drags, hint))

    def at(self, spot: Spot) -> Region | None:
        return next((own for own in reversed(self.regions) if own.rect.collidepoint(spot)), None)

    def button(
        self, label: str, rect: pygame.Rect, act: Callable[[], object], lit: bool = False
    ) -> None:
        is_hovered = rect.collidepoint(self.pointer)
        self.fill(ACCENT if lit else "#4a5072" if is_hovered else LINE, rect)
        picture = self._label(label, WELL if lit else TEXT)
        self.surface.blit(picture, picture.get_rect(center=rect.center).move(0, 1))
        self.region(label, rect, lambda _: act())

    def checkbox(self, rect: pygame.Rect, is_on: bool, color: str = ACCENT) -> None:
        box = pygame.Rect(rect.left + 3, rect.centery - 6, 13, 13)
        self.fill(LINE, box)
        self.fill(color if is_on else WELL, box.inflate(-4, -4))

    def bar(self, rect: pygame.Rect, share: float, color: str = ACCENT) -> None:
        self.fill(WELL, rect)
        width = round(rect.width * max(0.0, min(share, 1.0)))
        self.fill(color, pygame.Rect(*rect.topleft, width, rect.height))


class Scroller:
    """Rows of one height, in a window that the wheel moves."""

    def __init__(self) -> None:
        self.first = 0
        self.rect = pygame.Rect(0, 0, 0, 0)

    def rows(
        self, painter: Painter, rect: pygame.Rect, count: int
    ) -> list[tuple[int, pygame.Rect]]:
        self.rect, fitting = rect, max(rect.height // ROW, 0)
        self.first = max(0, min(self.first, count - fitting))
        if count > fitting:
            top, height = (rect.height * each // count for each in (self.first, fitting))
            painter.fill(DIM, pygame.Rect(rect.right - 3, rect.top + top, 3, max(height, 6)))
        return [
            (self.first + n, pygame.Rect(rect.left, rect.top + n * ROW, rect.width - 6, ROW))
            for n in range(min(fitting, count))
        ]
