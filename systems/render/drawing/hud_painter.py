"""Draws text, bars and sights."""

import functools
from collections.abc import Callable, Iterator

import pygame

from ....ecs import App, Transform
from ....psr import Vec2
from ...control import Gun
from ...images import Color
from ..components import Bar, Gauge, Sights, Text
from ..frame import View

_MARGIN = 14
"""Pixels between the screen's edge and what is anchored there."""
_WIDEST = 8000


def hud_jobs(app: App, view: View, scale: float) -> Iterator[tuple[int, Callable[[], object]]]:
    """Each with its layer. `scale` is that of what is anchored on the screen."""
    for cls, picture in ((Bar, _bar), (Text, _text)):
        for entity, own in app.query(cls):
            if own.visible:
                yield own.layer, functools.partial(_draw, app, view, scale, entity, own, picture)
    for entity, sights in app.query(Sights):
        if sights.visible:
            yield 100, functools.partial(_draw_sights, app, view, entity, sights)


def _draw(
    app: App,
    view: View,
    scale: float,
    entity: int,
    own: Gauge,
    picture: Callable[..., pygame.Surface],
) -> None:
    side = own.anchor or (own.align if isinstance(own, Text) else "center")
    across = 0.5 + (("right" in side) - ("left" in side)) / 2
    down = 0.5 + (("bottom" in side) - ("top" in side)) / 2
    if own.anchor is not None:
        area = view.surface.get_rect().inflate(-2 * _MARGIN * scale, -2 * _MARGIN * scale)
        place = Vec2(area.x + area.width * across, area.y + area.height * down)
    elif app.has(entity, Transform):
        scale = view.zoom / (app.settings.pixels_per_unit or 1)
        place = view.to_screen(view.poses[app.poses.row_of[entity], :2].tolist())
    else:
        return
    place += own.offset * scale
    if abs(place.x) + abs(place.y) < 2 * _WIDEST:
        surface = picture(own, min(scale, 8), across)
        width, height = surface.get_size()
        view.surface.blit(
            surface, (round(place.x - width * across), round(place.y - height * down))
        )


def _bar(own: Bar, scale: float, _: float) -> pygame.Surface:
    width, height = (max(1, min(round(side * scale), 2000)) for side in own.size)
    surface = pygame.Surface((width, height), pygame.SRCALPHA)
    surface.fill(own.back_color)
    surface.fill(own.color, (0, 0, round(width * max(0, min(own.value / own.maximum, 1))), height))
    return surface


def _text(own: Text, scale: float, across: float) -> pygame.Surface:
    size = max(1, min(round(own.size * scale), 500))
    return _written(own.shown(), size, own.color, own.outline, across)


@functools.lru_cache(maxsize=256)
def _written(
    words: str, size: int, color: Color, outline: Color | None, across: float
) -> pygame.Surface:
    pygame.font.init()
    font, edge = (
        pygame.font.Font(None, size),
        max(size // 18, 1),
    )  # one would not outlast pygame.quit
    lines = [
        "".join(filter(_is_drawable, line))[: 2 * _WIDEST // size] for line in words.splitlines()
    ]
    lines = lines[: _WIDEST // 2 // size]
    width = max((font.size(line)[0] for line in lines), default=0)
    surface = pygame.Surface((width + 2 * edge, len(lines) * size + 2 * edge), pygame.SRCALPHA)
    around = [(x, y) for x in (0, edge, 2 * edge) for y in (0, edge, 2 * edge)]
    for paint, places in ((outline, around), (color, [(edge, edge)])):
        for row, line in enumerate(lines) if paint else ():
            if paint and font.size(line)[0]:
                drawn = font.render(line, True, paint[:3])
                drawn.set_alpha(paint[3])
                left = (width - drawn.get_width()) * across
                top = row * size + (size - drawn.get_height()) / 2
                surface.blits([(drawn, (left + x, top + y)) for x, y in places], False)
    return surface


def _is_drawable(character: str) -> bool:
    return character.isprintable() and ord(character) < 0x10000


def _draw_sights(app: App, view: View, entity: int, sights: Sights) -> None:
    for part in (part for own in app.subsystems(entity) for part in own.parts.values()):
        for point in part.arc(sights.seconds) if isinstance(part, Gun) and part.rounds else ():
            if max(map(abs, place := view.to_screen(point))) < _WIDEST:
                pygame.draw.circle(view.surface, sights.color, place, 3)
