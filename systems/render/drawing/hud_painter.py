"""Draws text, bars and sights."""

import functools
from collections.abc import Callable, Iterator

import pygame

from ....ecs import App
from ....psr import Vec2
from ...control import Gun
from ...images import Color
from ..components import Anchor, Bar, HudItem, Sights, Text
from ..view import View
from .hud_finder import HudFinder

Job = tuple[int, Callable[[], object]]
"""A layer, and a function that draws something of that layer."""

_MARGIN = 14
"""The pixels between the screen's edge and what is anchored there."""
_SIGHTS_LAYER = 100

# These limits keep a wild zoom or a long text from asking for an enormous Surface.
_WIDEST_SCREEN = 8000
_LARGEST_SCALE = 8
_LARGEST_BAR = 2000
_LARGEST_FONT = 500


def hud_jobs(app: App, view: View, scale: float, finder: HudFinder) -> Iterator[Job]:
    """Yields a job for each visible bar, text and sights. `scale` applies to what is anchored."""
    for entity, item in finder.in_view(view):
        if item.visible:
            yield item.layer, functools.partial(_draw_item, app, view, scale, entity, item)
    for entity, sights in app.query(Sights):
        if sights.visible:
            yield _SIGHTS_LAYER, functools.partial(_draw_sights, app, view, entity, sights)


def _draw_item(app: App, view: View, scale: float, entity: int, item: HudItem) -> None:
    """Draws a bar or a text at its anchor on the screen, or else at its entity."""
    if item.anchor is not None:
        across, down = _shares_of(item.anchor)
        area = view.surface.get_rect().inflate(-2 * _MARGIN * scale, -2 * _MARGIN * scale)
        place = Vec2(area.x + area.width * across, area.y + area.height * down)
    else:
        across, down = _shares_of(item.align if isinstance(item, Text) else "center")
        scale = view.zoom / (app.settings.pixels_per_unit or 1)
        place = view.to_screen(view.poses[app.poses.row_of[entity], :2].tolist())
    place += item.offset * scale
    is_near_screen = abs(place.x) + abs(place.y) < 2 * _WIDEST_SCREEN
    if not is_near_screen:
        return
    scale = min(scale, _LARGEST_SCALE)
    if isinstance(item, Text):
        size = max(1, min(round(item.size * scale), _LARGEST_FONT))
        picture = _text_picture(item.shown(), size, item.color, item.outline, across)
    else:
        assert isinstance(item, Bar)
        picture = _bar_picture(item, scale)
    width, height = picture.get_size()
    view.surface.blit(picture, (round(place.x - width * across), round(place.y - height * down)))


def _shares_of(anchor: Anchor) -> tuple[float, float]:
    """Returns how far across and how far down a rectangle an anchor is, each from 0 to 1."""
    across = down = 0.5
    if "left" in anchor:
        across = 0.0
    elif "right" in anchor:
        across = 1.0
    if "top" in anchor:
        down = 0.0
    elif "bottom" in anchor:
        down = 1.0
    return across, down


def _bar_picture(bar: Bar, scale: float) -> pygame.Surface:
    width, height = (max(1, min(round(side * scale), _LARGEST_BAR)) for side in bar.size)
    fullness = max(0, min(bar.value / bar.maximum, 1))
    surface = pygame.Surface((width, height), pygame.SRCALPHA)
    surface.fill(bar.back_color)
    surface.fill(bar.color, (0, 0, round(width * fullness), height))
    return surface


@functools.lru_cache(maxsize=256)
def _text_picture(
    words: str, size: int, color: Color, outline: Color | None, across: float
) -> pygame.Surface:
    """Returns a picture of some lines. `across` aligns them: 0 to the left, and 1 to the right."""
    pygame.font.init()
    font = pygame.font.Font(None, size)  # a font that was kept would not outlast pygame.quit
    most_characters = 2 * _WIDEST_SCREEN // size
    most_lines = _WIDEST_SCREEN // 2 // size
    lines = [
        "".join(filter(_is_drawable, line))[:most_characters]
        for line in words.splitlines()[:most_lines]
    ]
    width = max((font.size(line)[0] for line in lines), default=0)
    edge = max(size // 18, 1)
    surface = pygame.Surface((width + 2 * edge, len(lines) * size + 2 * edge), pygame.SRCALPHA)

    def write(ink: Color, offsets: list[tuple[int, int]]) -> None:
        for row, line in enumerate(lines):
            if font.size(line)[0]:  # pygame refuses text with no width
                picture = font.render(line, True, ink[:3])
                picture.set_alpha(ink[3])
                left = (width - picture.get_width()) * across
                top = row * size + (size - picture.get_height()) / 2
                surface.blits([(picture, (left + x, top + y)) for x, y in offsets], False)

    if outline:
        write(outline, [(x, y) for x in (0, edge, 2 * edge) for y in (0, edge, 2 * edge)])
    if color:
        write(color, [(edge, edge)])
    return surface


def _is_drawable(character: str) -> bool:
    return character.isprintable() and ord(character) < 0x10000


def _draw_sights(app: App, view: View, entity: int, sights: Sights) -> None:
    """Draws dots along the arc of each of an entity's guns that has rounds left."""
    parts = (part for subsystem in app.subsystems(entity) for part in subsystem.parts.values())
    for part in parts:
        if not (isinstance(part, Gun) and part.rounds):
            continue
        for point in part.arc(sights.seconds):
            place = view.to_screen(point)
            if max(map(abs, place)) < _WIDEST_SCREEN:
                pygame.draw.circle(view.surface, sights.color, place, 3)
