"""One level of the game: its briefing, its play, and its result."""

from collections.abc import Callable

import pygame

from shardkit import Match, MatchEvent

from . import hud
from .joystick import is_confirming
from .levels import LEVELS, note_score, scene_of
from .session import Plugins, Session
from .stage import fit_stage
from .widgets import GOLD, INK, MIST, PAPER, RED

_LOSSES = {
    "hero": "You are done for.",
    "time": "Time ran out.",
    "ammunition": "You are out of rounds.",
    "bridge": "They got through.",
    "ravine": "Not every lorry got across.",
    "dam": "The village was to be spared.",
    "chimney": "It must come down, and every house must stand.",
}
"""What to say after a defeat, by the referee's reason, or else by the level."""
_RESULT_DELAY = 1.6
"""The player watches things fall for this many seconds before the result covers them."""
_OLDEST_HUD = 5
"""Busy frames reuse the sights and the top bar, at most this many times in a row."""


class Mission(Session):
    """The screen that plays one level: a briefing, then the fight, and then the result."""

    def __init__(self, level: str, plugins: Plugins, go_to: Callable[[str], object]) -> None:
        super().__init__(scene_of(level), plugins, lambda: go_to("menu"))
        self.level = level
        self.is_briefing = True
        self._go_to = go_to
        self._seconds_since_result = 0.0
        self._sights: hud.Sights = {}
        self._top_bar = pygame.Surface((0, 0))
        self._hud_age = _OLDEST_HUD
        self.engine.on(MatchEvent, self._note_result)
        self.engine.step()  # so that the referee has counted the targets

    @property
    def match(self) -> Match:
        """The score and the outcome so far."""
        return self.engine.repository("match", Match)

    @property
    def tank(self) -> int | None:
        """The player's tank, or None if the level has none or it is gone."""
        hero: int | None = self.engine.get("rules/game/referee.hero")
        return hero

    def _note_result(self, event: MatchEvent) -> None:
        """Keeps a winning score, and takes the tank out of the player's hands."""
        try:
            if event.won:
                note_score(self.level, event.score)
        except OSError as error:
            self.notify(f"The score could not be kept: {error}")
        if self.tank is not None:
            self.engine.enable_subsystem(self.tank, "crew", False)

    def _begin(self) -> None:
        self.is_briefing = False
        if pygame.mouse.get_focused():  # The sights must not wait for the mouse to move.
            where = {"pos": pygame.mouse.get_pos(), "rel": (0, 0), "buttons": (0, 0, 0)}
            self.engine.process_event(pygame.event.Event(pygame.MOUSEMOTION, where))

    def _go_on(self) -> None:
        """Goes to the next level after a victory, or tries this one again after a defeat."""
        if self.match.outcome == "won":
            order = [*LEVELS, "menu"]
            self._go_to(order[order.index(self.level) + 1])
        else:
            self.restart()

    def _offer_to_scene(self, event: pygame.event.Event) -> bool:
        is_press = event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN)
        if self.is_briefing and is_press:
            self._begin()
            if event.type == pygame.MOUSEBUTTONDOWN or event.key == pygame.K_SPACE:
                return True  # the press that ends the briefing must not fire a round
        return super()._offer_to_scene(event)

    def _handle_unused(self, event: pygame.event.Event) -> None:
        if is_confirming(event) and self._seconds_since_result:
            self._go_on()

    def update(self, dt: float) -> None:
        """Advances the level, unless the briefing is showing."""
        if not self.is_briefing:
            super().update(dt)
        self._seconds_since_result = (
            0.0 if self.match.outcome == "playing" else self._seconds_since_result + dt
        )

    def _aim_camera(self, window: pygame.Rect, area: pygame.Rect) -> None:
        fit_stage(self.camera, window, area)

    def _draw_overlay(self, area: pygame.Rect) -> None:
        if self._is_frame_busy and self._hud_age < _OLDEST_HUD:
            self._hud_age += 1
            hud.draw_sights(self.widgets.surface, self._sights)
            self.widgets.surface.blit(self._top_bar, area)
        else:
            self._draw_new_hud(area)
        if self.is_briefing:
            self._draw_briefing(area)
        elif self._seconds_since_result > _RESULT_DELAY:
            self._draw_result(area)

    def _draw_new_hud(self, area: pygame.Rect) -> None:
        """Draws the sights and the top bar as they are now, and keeps them for busy frames."""
        surface = self.widgets.surface
        tank = self.tank
        self._hud_age = 0
        self._sights = {}
        if tank is not None and not (self.is_briefing or self._seconds_since_result):
            self._sights = hud.sights_of(self.engine, tank, self.camera)
        hud.draw_sights(surface, self._sights)
        covered = hud.draw_status(self.widgets, area, self.engine, tank)
        self._top_bar = surface.subsurface(covered).copy()

    def _draw_briefing(self, area: pygame.Rect) -> None:
        referee = self.engine.get("rules/game/referee")
        row = self._draw_card(area, referee.title, PAPER, referee.goal)
        (place,) = self.widgets.row(row, 1, 200)
        self.widgets.button("Start", "any key", place, self._begin, lit=True)

    def _draw_result(self, area: pygame.Rect) -> None:
        match = self.match
        if match.outcome == "won":
            summary = f"{match.score:,} points in {match.seconds:.0f} s"
            row = self._draw_card(area, "Victory", GOLD, summary)
            label = "Go on"
        else:
            reason = _LOSSES.get(match.reason, _LOSSES.get(self.level, ""))
            row = self._draw_card(area, "Defeat", RED, f"{reason} Hold Z to rewind.")
            label = "Try again"
        first, second = self.widgets.row(row, 2, 200)
        self.widgets.button(label, "Enter", first, self._go_on, lit=True)
        self.widgets.button("Menu", "Esc", second, lambda: self._go_to("menu"))

    def _draw_card(self, area: pygame.Rect, title: str, color: str, line: str) -> pygame.Rect:
        """Draws a card with a title and a line of text, and returns the room for its buttons."""
        card = pygame.Rect(0, 0, min(660, area.width), 176)
        card.midtop = area.centerx, area.top + max(area.height // 9, 54)
        self.widgets.plate(card, INK, 235)
        self.widgets.text(title, 54, color, midtop=(card.centerx, card.top + 24))
        self.widgets.text(line, 23, MIST, midtop=(card.centerx, card.top + 78))
        return pygame.Rect(card.left, card.bottom - 60, card.width, 40)
