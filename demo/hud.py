"""What a mission shows over the world. All of it is read from repositories and parts."""

import pygame

from shardkit import Camera, Cutter, Engine, Gun, Match, Referee, Vec2, Vitals, Weapon

from .palette import GOLD, INK, MIST, PAPER, RED, SLATE, TEAL
from .widgets import Widgets

_ARMS = (
    ("cannon", "shells", "left click", PAPER),
    ("mortar", "bombs", "right click", GOLD),
    ("beam", "beam", "space", TEAL),
)


Sights = dict[str, list[Vec2]]
"""Points in the world, by their colour."""


def sights_of(engine: Engine, tank: int) -> Sights:
    """Where each weapon that has a round left would reach."""
    sights = {}
    for name, _, _, color in _ARMS:
        part = engine.subsystem(tank, name).parts["gun"]
        if isinstance(part, Gun) and part.rounds:
            sights[color] = part.arc(every=0.09 if name == "mortar" else 0.035)
        elif isinstance(part, Cutter) and part.rounds:
            sights[color] = [part.reach()[1]]
    return sights


def draw_sights(surface: pygame.Surface, camera: Camera, sights: Sights) -> None:
    for color, points in sights.items():
        spots = [spot for spot in map(camera.to_screen, points) if max(map(abs, spot)) < 1e5]
        for spot in spots[1:-1]:
            pygame.draw.circle(surface, color, spot, 2)
        if spots:
            pygame.draw.circle(surface, color, spots[-1], 6, 2)


def draw_status(widgets: Widgets, area: pygame.Rect, engine: Engine, tank: int | None) -> None:
    match, referee = engine.repository("match", Match), engine.get("rules/game/referee")
    widgets.surface.fill(INK, (area.left, area.top, area.width, 50))
    left = area.left + 16
    if tank is not None:
        share = engine.repository(f"{tank}/vitals", Vitals).fraction
        widgets.text("armour   A, D drive", 17, MIST, topleft=(left, area.top + 9))
        bar = pygame.Rect(left, area.top + 28, 120, 12)
        widgets.plate(bar, SLATE)
        if share:
            widgets.plate(pygame.Rect(*bar.topleft, 120 * share, 12), TEAL if share > 0.3 else RED)
        for index, arm in enumerate(_ARMS):
            weapon = engine.repository(f"{tank}/{arm[0]}/weapon", Weapon)
            _draw_rounds(widgets, (left + 140 + 128 * index, area.top), weapon, *arm[1:])
    widgets.text(f"{match.score:,}", 34, GOLD, topright=(area.right - 16, area.top + 5))
    widgets.text(_standing(match, referee), 17, MIST, topright=(area.right - 16, area.top + 32))
    left += 540 * referee.had_hero
    if area.right - left > 590:
        widgets.text(referee.title, 24, PAPER, topleft=(left, area.top + 7))
        widgets.text(referee.goal, 18, MIST, topleft=(left, area.top + 30))


def _draw_rounds(
    widgets: Widgets, corner: tuple[int, int], weapon: Weapon, name: str, key: str, color: str
) -> None:
    left, top = corner
    widgets.text(f"{name}   {key}", 17, MIST, topleft=(left, top + 9))
    count = widgets.text(
        str(weapon.ammo), 24, color if weapon.ammo else SLATE, topleft=(left, top + 26)
    )
    step = min(80 // max(min(weapon.ammo, 20), 1), 10)
    for index in range(min(weapon.ammo, 20)):
        pip = (count.right + 6 + index * step, top + 28, step - 2, 12)
        widgets.surface.fill(SLATE if weapon.cooldown else color, pip)


def _standing(match: Match, referee: Referee) -> str:
    is_goal = referee.sweep_wins and match.most_targets
    text = f"{match.most_targets - match.targets} of {match.most_targets} down" if is_goal else ""
    if referee.patience is not None and match.unarmed:
        return f"{text}    no rounds: {max(referee.patience - match.unarmed, 0):.0f} s"
    if referee.time_limit is not None:
        return f"{text}    {max(referee.time_limit - match.seconds, 0):.0f} s"
    return text
