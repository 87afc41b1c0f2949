"""The first screen, with a siege going on behind it."""

import functools
from collections.abc import Callable
from pathlib import Path

import pygame

from shardkit import Camera, Engine, ShardkitError

from .joystick import is_confirming
from .levels import LEVELS, best_scores, copy_of, scene_of
from .stage import draw_backdrop, fit_stage
from .widgets import GOLD, INK, MIST, PAPER, Widgets

KEYS = dict(zip(LEVELS, "1234567890", strict=True)) | {"sandbox": "s"}
"""This key opens each entry."""


class Menu:
    """The screen on which the player chooses a level or the sandbox, to play it or to edit it."""

    def __init__(
        self, go_to: Callable[[str], object], edit: Callable[[Path], object] | None = None
    ) -> None:
        """`edit` runs an editor on a file, and returns when that is closed."""
        self._edit = edit
        self._notice = ""
        self.engine = Engine.from_file(scene_of("outpost"))
        self.engine.audio.volume = 0.25
        self.widgets = Widgets()
        self._camera = Camera()
        self._go_to = go_to
        self._scores = best_scores()
        self._entries = LEVELS | {"sandbox": "Sandbox", "quit": "Quit"}
        not_yet_won = (index for index, name in enumerate(LEVELS) if name not in self._scores)
        self._chosen = next(not_yet_won, 0)

    def close(self) -> None:
        """Closes the engine that runs behind the menu."""
        self.engine.close()

    def handle(self, event: pygame.event.Event) -> None:
        """Moves the choice, or opens an entry, as a click or a key asks."""
        names = list(self._entries)
        if self.widgets.handle(event):
            return
        if is_confirming(event):
            self._go_to(names[self._chosen])
        elif event.type != pygame.KEYDOWN:
            return
        elif event.key in (pygame.K_UP, pygame.K_DOWN):
            step = 1 if event.key == pygame.K_DOWN else -1
            self._chosen = (self._chosen + step) % len(names)
        elif event.key == pygame.K_SPACE:
            self._go_to(names[self._chosen])
        elif event.key == pygame.K_e and names[self._chosen] in KEYS:
            self._edit_copy(names[self._chosen])
        elif opened := [name for name, key in KEYS.items() if ord(key) == event.key]:
            self._go_to(opened[0])
        elif event.key == pygame.K_ESCAPE:
            self._go_to("quit")

    def _edit_copy(self, name: str) -> None:
        if self._edit is not None:
            try:
                path = copy_of(name)
                self._edit(path)
                self._notice = f"Your copy is {path}"
            except (OSError, ShardkitError) as error:
                self._notice = f"The level cannot be edited: {error}"

    def update(self, dt: float) -> None:
        """Advances the siege behind the menu."""
        self.engine.update(dt)

    def draw(self, surface: pygame.Surface) -> None:
        """Draws the siege, and the menu over it."""
        area = surface.get_rect()
        fit_stage(self._camera, area, area)
        draw_backdrop(surface)
        self.engine.draw(surface, self._camera)
        self.widgets.begin(surface)
        self._draw_card(area)
        self.widgets.text(self._notice, 20, PAPER, bottomright=area.move(-12, -8).bottomright)

    def _draw_card(self, area: pygame.Rect) -> None:
        """Draws the title, and a button and the best score for each entry."""
        widgets = self.widgets
        step = max(min((area.height - 150) // len(self._entries), 52), 20)
        card = pygame.Rect(area.width // 20, 0, 430, 140 + step * len(self._entries))
        card.top = max((area.height - card.height) // 3, 0)
        widgets.plate(card, INK, 235)
        widgets.text("shardkit", 76, PAPER, topleft=(card.left + 24, card.top + 24))
        widgets.text(
            "A small siege, in which things break.",
            22,
            MIST,
            topleft=(card.left + 26, card.top + 84),
        )
        for index, (name, title) in enumerate(self._entries.items()):
            rect = pygame.Rect(card.left + 24, card.top + 124 + index * step, 250, step - 8)
            key = KEYS[name].upper() if name in KEYS else "Esc"
            widgets.button(
                title, key, rect, functools.partial(self._go_to, name), lit=index == self._chosen
            )
            if name in KEYS and self._edit is not None:
                beside = pygame.Rect(rect.right + 6, rect.top + 4, 56, rect.height - 8)
                edit = functools.partial(self._edit_copy, name)
                widgets.button(
                    "edit", "E" * (index == self._chosen), beside, edit, name=f"edit {name}"
                )
            if name in self._scores:
                widgets.text(
                    f"{self._scores[name]:,}", 24, GOLD, midright=(card.right - 24, rect.centery)
                )
