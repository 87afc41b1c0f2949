"""Draws text, bars and sights."""

import functools
from collections.abc import Callable, Iterator

import pygame

from ....ecs import App
from ....psr import Vec2
from ....psr.errors import warn
from ...control import Gun
from ...images import Color
from ..components import Anchor, Bar, Sights, Text
from ..fonts import find_font, fit_to_font, open_font
from ..view import View
from .hud_finder import HudFinder

Job = tuple[int, Callable[[], object]]
"""A layer, and a function that draws something of that layer."""

_MARGIN = 14
"""The pixels between the screen's edge and what is anchored there."""
_SIGHTS_LAYER = 100

# These limits keep a wild zoom or a long text from asking for an enormous Surface.
_WIDEST_SCREEN = 8000
_LARGEST_ZOOM = 16
_LARGEST_FONT = 1000


class HudPainter:
    """Gives the jobs that draw a world's texts, bars and sights."""

    def __init__(self, app: App) -> None:
        self.finder = HudFinder(app)
        self._app = app
        self._faulty_fonts: set[str | None] = set()
        """The game has been warned of these."""

    def jobs(self, view: View, scale: float) -> Iterator[Job]:
        """Yields a job for each visible bar, text and sights. `scale` is for what is anchored."""
        for entity, item in self.finder.in_view(view):
            if item.visible:
                yield item.layer, functools.partial(self._draw_item, view, scale, entity, item)
        for entity, sights in self._app.query(Sights):
            if sights.visible:
                job = functools.partial(_draw_sights, self._app, view, entity, sights)
                yield _SIGHTS_LAYER, job

    def _draw_item(self, view: View, scale: float, entity: int, item: Bar | Text) -> None:
        """Draws a bar or a text at its anchor on the screen, or else at its entity."""
        app = self._app
        if item.anchor is not None:
            across, down = _shares_of(item.anchor)
            area = view.surface.get_rect().inflate(-2 * _MARGIN * scale, -2 * _MARGIN * scale)
            place = Vec2(area.x + area.width * across, area.y + area.height * down)
            place += item.offset * scale
        else:
            across, down = _shares_of(item.align if isinstance(item, Text) else "center")
            scale = view.zoom / (app.settings.pixels_per_unit or 1)
            place = view.to_screen(view.poses[app.poses.row_of[entity], :2].tolist())
            place += item.offset * scale
            scale = min(scale, _LARGEST_ZOOM)
        is_near_screen = abs(place.x) + abs(place.y) < 2 * _WIDEST_SCREEN
        if not is_near_screen:
            return
        if isinstance(item, Text):
            picture = self._picture_of(entity, item, scale, across)
        else:
            picture = _bar_picture(item, scale)
        width, height = picture.get_size()
        corner = round(place.x - width * across), round(place.y - height * down)
        view.surface.blit(picture, corner)

    def _picture_of(self, entity: int, text: Text, scale: float, across: float) -> pygame.Surface:
        file = None if text.font is None else find_font(text.font, self._app.root)
        if text.font is not None and file is None:
            fault = f"this computer has no font family named '{text.font}'"
            self._warn_once(entity, text, f"{fault}; give `text.font` a font file")
        size = max(1, min(round(text.size * scale), _LARGEST_FONT))
        picture, lacking = _text_picture(text.shown(), file, size, text.color, text.outline, across)
        if lacking:
            font = "pygame's own font" if file is None else f"the font '{text.font}'"
            codes = ", ".join(f"U+{ord(character):04X}" for character in lacking[:3])
            fault = f"{font} lacks {lacking[:3]} ({codes}){' and more' * (len(lacking) > 3)}"
            self._warn_once(entity, text, f"{fault}; give `text.font` a font that has them")
        return picture

    def _warn_once(self, entity: int, text: Text, fault: str) -> None:
        if text.font not in self._faulty_fonts:
            self._faulty_fonts.add(text.font)
            warn(f"entity '{self._app.path(entity)}': {fault}")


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
    width, height = (max(1, min(round(side * scale), _WIDEST_SCREEN)) for side in bar.size)
    fullness = max(0, min(bar.value / bar.maximum, 1))
    surface = pygame.Surface((width, height), pygame.SRCALPHA)
    surface.fill(bar.back_color)
    surface.fill(bar.color, (0, 0, round(width * fullness), height))
    return surface


@functools.lru_cache(maxsize=256)
def _text_picture(
    words: str, file: str | None, size: int, color: Color, outline: Color | None, across: float
) -> tuple[pygame.Surface, str]:
    """Returns a picture of some lines, and the characters that their font lacks.

    `across` aligns the lines: 0 to the left, and 1 to the right.
    """
    font = open_font(file, size)
    most_characters = 2 * _WIDEST_SCREEN // size
    most_lines = _WIDEST_SCREEN // 2 // size
    fitted = [fit_to_font(line[:most_characters], file) for line in words.splitlines()[:most_lines]]
    lines = [line for line, _ in fitted]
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
    return surface, "".join(lacking for _, lacking in fitted)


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
