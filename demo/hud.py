"""What a mission shows over the world. All of it is read from repositories and parts."""

from typing import NamedTuple

import pygame

from shardkit import (
    Camera,
    Cutter,
    Drivetrain,
    Engine,
    Gun,
    Match,
    Part,
    Referee,
    Vec2,
    Vitals,
    Weapon,
)

from .widgets import GOLD, INK, MIST, PAPER, RED, SLATE, TEAL, Widgets


class _Arm(NamedTuple):
    """One of the tank's weapons, as the HUD shows it."""

    subsystem: str
    key: str
    color: str


_ARMS = (
    _Arm("cannon", "left click", PAPER),
    _Arm("mortar", "right click", GOLD),
    _Arm("beam", "space", TEAL),
)
_MOST_PIPS = 20
"""At most this many rounds are drawn for a weapon."""
_FARTHEST_SPOT = 1e5
"""pygame cannot draw at a spot that is more pixels away."""

Sights = dict[str, list[Vec2]]
"""The spots on the screen that each weapon's shot would pass, by the weapon's colour."""


def _arms_of(engine: Engine, tank: int) -> list[tuple[_Arm, Part]]:
    """Returns the weapons that the hero has, each with its gun."""
    guns = {subsystem.name: subsystem.parts.get("gun") for subsystem in engine.subsystems(tank)}
    return [(arm, gun) for arm in _ARMS if (gun := guns.get(arm.subsystem)) is not None]


def sights_of(engine: Engine, tank: int, camera: Camera) -> Sights:
    """Returns where each weapon that has a round left would reach."""
    paths = {}
    for arm, part in _arms_of(engine, tank):
        if isinstance(part, Gun) and part.rounds:
            paths[arm.color] = part.arc(every=0.09 if arm.subsystem == "mortar" else 0.035)
        elif isinstance(part, Cutter) and part.rounds:
            _, end, _ = part.reach()
            paths[arm.color] = [end]
    return {
        color: [spot for spot in map(camera.to_screen, path) if spot.length < _FARTHEST_SPOT]
        for color, path in paths.items()
    }


def draw_sights(surface: pygame.Surface, sights: Sights) -> None:
    """Draws each weapon's path as dots, with a ring at its end."""
    for color, spots in sights.items():
        for spot in spots[1:-1]:
            pygame.draw.circle(surface, color, spot, 2)
        if spots:
            pygame.draw.circle(surface, color, spots[-1], 6, 2)


def draw_status(
    widgets: Widgets, area: pygame.Rect, engine: Engine, tank: int | None
) -> pygame.Rect:
    """Draws the top bar, with the tank's armour and rounds, the goal and the score.

    Returns the pixels that it covers.
    """
    match = engine.repository("match", Match)
    referee = engine.get("rules/game/referee")
    covered = widgets.surface.fill(INK, (area.left, area.top, area.width, 50))
    left = area.left + 16
    right = area.right - 16
    if tank is not None:
        keys = "armour   A, D drive" if engine.search(tank, Drivetrain) else "A, D walk   W jumps"
        widgets.text(keys, 17, MIST, topleft=(left, area.top + 9))
        _draw_armour(widgets, left, area.top, engine.repository(f"{tank}/vitals", Vitals).fraction)
        for index, (arm, gun) in enumerate(_arms_of(engine, tank)):
            label = f"{gun.projectile}s" if isinstance(gun, Gun) else "beam"
            weapon = engine.repository(f"{tank}/{arm.subsystem}/weapon", Weapon)
            _draw_rounds(widgets, left + 140 + 128 * index, area.top, weapon, arm, label)
    widgets.text(f"{match.score:,}", 34, GOLD, topright=(right, area.top + 5))
    widgets.text(_progress_text(match, referee), 17, MIST, topright=(right, area.top + 32))
    if referee.had_hero:
        left += 540  # past the armour and the rounds
    has_room_for_goal = area.right - left > 590
    if has_room_for_goal:
        widgets.text(referee.title, 24, PAPER, topleft=(left, area.top + 7))
        widgets.text(referee.goal, 18, MIST, topleft=(left, area.top + 30))
    return covered


def _draw_armour(widgets: Widgets, left: int, top: int, share: float) -> None:
    bar = pygame.Rect(left, top + 28, 120, 12)
    widgets.plate(bar, SLATE)
    if share:
        filled = pygame.Rect(*bar.topleft, bar.width * share, bar.height)
        widgets.plate(filled, TEAL if share > 0.3 else RED)


def _draw_rounds(
    widgets: Widgets, left: int, top: int, weapon: Weapon, arm: _Arm, label: str
) -> None:
    """Draws a weapon's name, its count of rounds, and a pip for each, dimmed while it reloads."""
    widgets.text(f"{label}   {arm.key}", 17, MIST, topleft=(left, top + 9))
    count_color = arm.color if weapon.ammo else SLATE
    count_rect = widgets.text(str(weapon.ammo), 24, count_color, topleft=(left, top + 26))
    pips = min(weapon.ammo, _MOST_PIPS)
    step = min(80 // max(pips, 1), 10)
    for index in range(pips):
        pip = (count_rect.right + 6 + index * step, top + 28, step - 2, 12)
        widgets.surface.fill(SLATE if weapon.cooldown else arm.color, pip)


def _progress_text(match: Match, referee: Referee) -> str:
    """Returns how many targets are down, and how many seconds are left."""
    text = ""
    if referee.sweep_wins and match.most_targets:
        text = f"{match.most_targets - match.targets} of {match.most_targets} down"
    if referee.patience is not None and match.unarmed:
        return f"{text}    no rounds: {max(referee.patience - match.unarmed, 0):.0f} s"
    if referee.time_limit is not None:
        return f"{text}    {max(referee.time_limit - match.seconds, 0):.0f} s"
    return text
