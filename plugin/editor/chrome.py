"""The parts of the editor's window that only tell or ask: the status, mistakes and questions."""

from pathlib import Path
from typing import NamedTuple

import pygame

from ..engine.inspector.painter import BAD, DIM, PANEL, ROW, TEXT, WELL, Button, Painter
from ..engine.scene_text.layout import LINE_BREAK
from .forecast import Outlook
from .level import Level

_MOST_PROBLEMS = 8
_IDLE_HINT = (
    "Click a picture, and then the level, to place it, or drop an image file here. "
    "The wheel zooms, the right button pans, and F shows it all."
)
_SELECTED_HINT = (
    "Drag moves, and Ctrl stops the snapping. Ctrl+D duplicates, Del deletes, F2 renames, "
    "End drops it, and Q and E turn it."
)


class Question(NamedTuple):
    """Something that must be answered before the editing goes on."""

    text: str
    answers: list[Button]


def draw_question(painter: Painter, question: Question) -> None:
    """Dims the window, and draws a question that takes all the clicks."""
    window = painter.surface.get_rect()
    painter.surface.fill((120, 120, 120), special_flags=pygame.BLEND_RGB_MULT)
    painter.add_region("", window)
    width = min(520, window.width)
    lines = painter.wrapped(question.text, width - 32)
    card = pygame.Rect(0, 0, width, len(lines) * ROW + 72)
    card.center = window.center
    painter.fill(PANEL, card)
    inner = card.inflate(-32, -32)
    _draw_lines(painter, [(line, TEXT) for line in lines], inner)
    painter.buttons(inner, inner.bottom - 22, *question.answers)


def draw_problems(painter: Painter, level: Level, area: pygame.Rect) -> None:
    """Draws each of the files' mistakes with its line, over the top of an area."""
    lines = [
        ("The scene has mistakes. Mend them in a text editor, and it will be read again.", TEXT)
    ]
    for problem in level.problems[:_MOST_PROBLEMS]:
        said = str(problem).removeprefix(f"{level.files.path.parent}/")
        lines += [(line, BAD) for line in painter.wrapped(said, area.width - 16)[:3]]
        place = problem.place
        if place is not None and (text := level.files.texts.get(Path(place.file))):
            source = LINE_BREAK.split(text)[place.line - 1 : place.line]
            lines += [(f"    {place.line} |  {line}", DIM) for line in source]
    if len(level.problems) > _MOST_PROBLEMS:
        lines.append((f"There are {len(level.problems) - _MOST_PROBLEMS} more.", TEXT))
    band = pygame.Rect(*area.topleft, area.width, len(lines) * ROW + 16)
    painter.fill(WELL, band)
    painter.add_region("problems", band)
    _draw_lines(painter, lines, band.inflate(-16, -16))


def _draw_lines(painter: Painter, lines: list[tuple[str, str]], area: pygame.Rect) -> None:
    for index, (line, color) in enumerate(lines):
        painter.text(line, pygame.Rect(area.left, area.top + index * ROW, area.width, ROW), color)


def forecast_line(level: Level, outlook: Outlook | None) -> tuple[str, str]:
    """Returns what will not stand, or else what the selection rests on, and a colour for that."""
    if outlook is None:
        return "", DIM
    paths = [level.engine.path(entity) for entity in level.selected[:3]]
    remarks = [f"{path} {outlook.remarks[path]}." for path in paths if outlook.remarks.get(path)]
    if outlook.breaking:
        names = ", ".join(outlook.breaking[:5])
        advice = "Make it thicker, prop it up, or raise its strength."
        return f"This will not stand: {names}. {advice}", BAD
    return " ".join(remarks), TEXT


def general_hint(level: Level) -> str:
    """Returns what can be done, for when the pointer is on nothing that has a hint."""
    return _SELECTED_HINT if level.selection else _IDLE_HINT
