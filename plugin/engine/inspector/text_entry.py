"""The one box that is being typed in, and the reason why its last value was refused."""

from collections.abc import Callable

import pygame

from ...psr import ShardkitError
from .painter import ACCENT, BAD, HIGHLIGHT, TEXT, WELL, Painter


class TextEntry:
    """Takes the keys for one box at a time. Boxes are told apart by their names."""

    def __init__(self, painter: Painter) -> None:
        self._painter = painter
        self._name = ""
        self._accept: Callable[[str], object] | None = None
        self._text = ""
        self._is_selected = False
        self._refusals: dict[str, str] = {}

    @property
    def is_typing(self) -> bool:
        """Whether a box is being typed in."""
        return self._accept is not None

    def start(self, name: str, text: str, accept: Callable[[str], object]) -> None:
        """Starts typing over a text. Enter passes it to `accept`, which may refuse it."""
        self._name = name
        self._accept = accept
        self._text = text
        self._is_selected = True

    def stop(self) -> None:
        """Leaves the box that is being typed in, and forgets any refusal."""
        self._accept = None
        self._refusals = {}

    def _enter(self) -> None:
        if (accept := self._accept) is not None:
            self.attempt(self._name, lambda: accept(self._text))

    def commit(self) -> bool:
        """Enters what has been typed and leaves the box. Returns false if that is newly refused."""
        if self.is_typing and not self._is_selected and not self._refusals:
            self._enter()
            return not self.is_typing
        self.stop()
        return True

    def refusal_of(self, name: str) -> str:
        """Returns why a widget's last value was refused, or no text if it was not."""
        return self._refusals.get(name, "")

    def attempt(self, name: str, action: Callable[[], object]) -> None:
        """Runs a widget's action and stops typing, or else notes the `ShardkitError` it raised."""
        try:
            action()
        except ShardkitError as error:
            self._refusals = {name: str(error).rpartition(f"{name}: ")[2]}
        else:
            self.stop()

    def draw(self, name: str, cell: pygame.Rect, text: str) -> None:
        """Draws a box with its text, or with what has been typed into it."""
        painter = self._painter
        if self.is_typing and self._name == name:
            painter.fill(BAD if name in self._refusals else ACCENT, cell)
            painter.fill(HIGHLIGHT if self._is_selected else WELL, cell.inflate(-2, -2))
            painter.text(self._text + "|", cell, TEXT, tail=True)
        else:
            painter.fill(WELL, cell)
            painter.text(text, cell)

    def type(self, event: pygame.event.Event) -> None:
        """Handles a key that went down while a box is being typed in."""
        character = getattr(event, "unicode", "")
        if event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            self._enter()
        elif event.key == pygame.K_ESCAPE:
            self.stop()
        elif event.key == pygame.K_BACKSPACE:
            self._text = "" if self._is_selected else self._text[:-1]
            self._is_selected = False
        elif event.key in (pygame.K_RIGHT, pygame.K_END):
            self._is_selected = False
        elif character and character.isprintable():
            self._text = character if self._is_selected else self._text + character
            self._is_selected = False
