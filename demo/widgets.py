"""The game's colours, text, panels and buttons. `assets/scenes/kit.yaml` has the same colours."""

import functools
from collections.abc import Callable
from typing import Any

import pygame

INK = "#1f2233"
SLATE = "#383d57"
MIST = "#a9aec8"
PAPER = "#f6ecd9"
GOLD = "#f2b84b"
TEAL = "#5fd0c6"
RED = "#e8645a"
HOVERED = "#50567a"
SUN = "#fde9bd"
SKY = ("#2e3a62", "#6b5583", "#c9787a", "#f6c88f")
"""The sky's colours, from the top down."""
RIDGES = ("#b87f83", "#93697f", "#6f5573")
"""The colours of the hills, from the farthest to the nearest."""


@functools.lru_cache(maxsize=32)
def _plate(size: tuple[int, int], color: str, alpha: int) -> pygame.Surface:
    plate = pygame.Surface(size, pygame.SRCALPHA)
    pygame.draw.rect(plate, (*pygame.Color(color)[:3], alpha), plate.get_rect(), border_radius=6)
    return plate


class Widgets:
    """Draws text, plates and buttons.

    A button is declared by drawing it, and is pressed by the next frame's events.
    """

    def __init__(self) -> None:
        self.surface = pygame.Surface((1, 1))
        self.buttons: dict[str, tuple[pygame.Rect, Callable[[], object]]] = {}
        self.pressed: str | None = None
        """The label of the button that the mouse is holding down."""
        self.pointer = (-1, -1)
        self._font = functools.cache(lambda size: pygame.font.Font(None, size))
        self._label = functools.lru_cache(256)(self._render)

    def begin(self, surface: pygame.Surface) -> None:
        """Starts a frame on the surface, and forgets the last frame's buttons."""
        self.surface = surface
        self.buttons = {}

    def handle(self, event: pygame.event.Event) -> bool:
        """Follows the mouse, and returns whether the event pressed a button."""
        if event.type == pygame.MOUSEMOTION:
            self.pointer = event.pos
        elif event.type in (pygame.MOUSEBUTTONUP, pygame.WINDOWFOCUSLOST):
            self.pressed = None
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            for name, (rect, act) in reversed(self.buttons.items()):
                if rect.collidepoint(event.pos):
                    self.pressed = name
                    act()
                    return True
        return False

    def _render(self, text: str, size: int, color: str) -> pygame.Surface:
        label: pygame.Surface = self._font(size).render(text.replace("\0", "") or " ", True, color)
        return label

    def text(self, text: str, size: int = 22, color: str = PAPER, **place: Any) -> pygame.Rect:
        """Draws a line of text and returns its rectangle. `place` is as for `get_rect`."""
        label = self._label(text, size, color)
        rect: pygame.Rect = label.get_rect(**place)
        self.surface.blit(label, rect)
        return rect

    def plate(self, rect: pygame.Rect, color: str = INK, alpha: int = 255) -> None:
        """Draws a rectangle with rounded corners."""
        if alpha == 255:
            pygame.draw.rect(self.surface, color, rect, border_radius=6)
        else:
            self.surface.blit(_plate(rect.size, color, alpha), rect)

    def button(
        self,
        label: str,
        key: str,
        rect: pygame.Rect,
        act: Callable[[], object],
        lit: bool = False,
        name: str = "",
    ) -> None:
        """Draws a button that calls `act`. Its `key` is shown if there is room.

        It is known by its label, or by a `name` where several have the same one.
        """
        if lit:
            self.plate(rect, GOLD)
        else:
            self.plate(rect, HOVERED if rect.collidepoint(self.pointer) else SLATE)
        size = 26 if rect.height > 34 else 19
        while size > 9 and self._label(label, size, PAPER).get_width() > rect.width:
            size -= 2
        width = self._label(label, size, PAPER).get_width()
        key_width = self._label(key, size - 2, MIST).get_width() + 6
        shows_key = bool(key) and width + key_width + 6 < rect.width
        if shows_key:
            width += key_width
        y = rect.centery + 1
        left = rect.centerx - width // 2
        label_rect = self.text(label, size, INK if lit else PAPER, midleft=(left, y))
        if shows_key:
            self.text(key, size - 2, SLATE if lit else MIST, midleft=(label_rect.right + 6, y))
        self.buttons[name or label] = rect, act

    def row(self, area: pygame.Rect, count: int, widest: int) -> list[pygame.Rect]:
        """Returns the places for `count` buttons side by side, in the middle of an area."""
        step = min(area.width // count, widest)
        left = area.centerx - step * count // 2 + 3
        return [
            pygame.Rect(left + n * step, area.top, max(step - 6, 1), area.height)
            for n in range(count)
        ]
