"""A message across the bottom of the picture."""

import pygame

_MOST_LINES = 8
_MARGIN = 10


def draw_notice(surface: pygame.Surface, text: str) -> None:
    pygame.font.init()
    font, area = pygame.font.Font(None, 22), surface.get_clip()
    lines = [
        line
        for paragraph in text.replace("\0", " ").splitlines()[: _MOST_LINES + 1]
        for line in _wrapped(font, paragraph[:600], area.width - 2 * _MARGIN)
    ]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = ["... the rest is in the terminal"]
    top = area.bottom - len(lines) * font.get_linesize() - _MARGIN
    surface.fill("#7a1f24", (area.left, top - _MARGIN, area.width, area.bottom - top + _MARGIN))
    for number, line in enumerate(lines):
        place = area.left + _MARGIN, top + number * font.get_linesize()
        surface.blit(font.render(line, True, "#fff3ea"), place)


def _wrapped(font: pygame.font.Font, text: str, width: int) -> list[str]:
    lines = [""]
    for word in text.split():
        if lines[-1] and font.size(f"{lines[-1]} {word}")[0] > width:
            lines.append("   ")
        lines[-1] += f" {word}"
    return lines
