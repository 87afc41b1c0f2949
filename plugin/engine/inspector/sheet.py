"""The fields of one entity, each with the widget that its declaration asks for."""

import functools
import math
from collections.abc import Callable
from typing import Any, Protocol

import pygame

from ...ecs import LARGEST, App, FieldInfo
from ...ecs.app import core_of
from ...ecs.catalog import Address
from ...psr import Role
from ...psr.scalars import Boolean, Choice, Integer, Number
from ...systems.images import Color
from ..scene_text import without_none
from .field_text import format_value, parse_text
from .painter import ACCENT, BAD, DIM, LINE, ROW, WELL, Painter, Scroller, Spot
from .text_entry import TextEntry

_FOLDED_AT_FIRST = ("collider", "piece")
_PORT_MARKS = {Role.INPUT: "in ", Role.OUTPUT: "out "}
_WIDE_RANGE = 1000
"""A slider over a wider range than this is logarithmic."""
NAME_WIDTH = 138


RowPainter = Callable[[pygame.Rect], None]
"""A function that draws one row in a rectangle. Only those of visible rows are called."""


class FieldSetter(Protocol):
    """What a sheet hands its values to."""

    def set(self, path: str, value: Any) -> None:
        """Sets a field. Raises `ShardkitError` if the value is refused."""

    def finish(self) -> None:
        """Ends the current edit, so that the next change is undone separately."""


def _to_slider_scale(number: float, is_logarithmic: bool) -> float:
    return math.copysign(math.log1p(abs(number)), number) if is_logarithmic else number


def _from_slider_scale(number: float, is_logarithmic: bool) -> float:
    return math.copysign(math.expm1(abs(number)), number) if is_logarithmic else number


class Sheet:
    """Draws the fields of the selected entity, and edits them as they are clicked and typed in."""

    def __init__(self, app: App, painter: Painter, edits: FieldSetter) -> None:
        self.scroller = Scroller()
        self.entry = TextEntry(painter)
        self._app = app
        self._painter = painter
        self._edits = edits
        self._folded = {*_FOLDED_AT_FIRST, *core_of(app).catalog.stored_repositories}

    def _owners(self, entity: int | None) -> list[tuple[str, Address]]:
        """Returns a title and an address for each component, repository and part of the entity."""
        resolver = core_of(self._app).current.resolver
        scopes = [Address(entity)]
        if entity:
            scopes += [
                Address(entity, subsystem.name) for subsystem in self._app.subsystems(entity)
            ]
        return [
            (f"{scope.subsystem}/{name}" if scope.subsystem else name, scope._replace(owner=name))
            for scope in scopes
            for name in resolver.owner_names(scope)
        ]

    def draw(self, rect: pygame.Rect, entity: int | None) -> None:
        """Draws the entity's fields, or with no entity those of the world's repositories."""
        rows = self._rows(entity, rect.width)
        for index, row in self.scroller.rows(self._painter, rect, len(rows)):
            rows[index](row)

    def _rows(self, entity: int | None, width: int) -> list[RowPainter]:
        rows: list[RowPainter] = []
        for title, address in self._owners(entity):
            rows.append(functools.partial(self._draw_heading, title, address))
            if title in self._folded:
                continue
            path = core_of(self._app).current.resolver.label(address)
            for info in filter(self._shows, self._app.inspect(path)):
                name = info.path[len(path) + 1 :]
                rows.append(functools.partial(self._draw_field, info, name))
                for source in info.sources:
                    rows.append(functools.partial(self._draw_note, f"from {source}", DIM))
                rows += self._rows_of_refusal(info.path, width)
        return rows

    def _shows(self, info: FieldInfo) -> bool:
        """Returns whether a field gets a row, as every field of a running game does."""
        return True

    def _rows_of_refusal(self, name: str, width: int) -> list[RowPainter]:
        """Returns the rows that say why a widget's last value was refused, if it was."""
        reason = self.entry.refusal_of(name)
        lines = self._painter.wrapped(reason, width - 24)[:3] if reason else []
        return [functools.partial(self._draw_note, line, BAD) for line in lines]

    def _describe_owner(self, address: Address) -> str:
        """Returns what is at the address, such as "gun part" or "component"."""
        core = core_of(self._app)
        owner = core.current.resolver.owner(address)
        for registry in (core.catalog.parts, core.catalog.repositories):
            if entry := registry.of(type(owner)):
                return f"{entry.name} {registry.category}"
        return "component" if address.entity else "repository"

    def _draw_heading(self, title: str, address: Address, row: pygame.Rect) -> None:
        painter = self._painter
        painter.fill(LINE, row.inflate(0, -2))
        painter.text(f"{'+' if title in self._folded else '-'} {title}", row, ACCENT)
        painter.text(
            self._describe_owner(address), pygame.Rect(row.right - 135, row.top, 135, ROW), DIM
        )
        painter.add_region(title, row, lambda _: self._folded.symmetric_difference_update({title}))

    def _draw_note(self, text: str, color: str, row: pygame.Rect) -> None:
        self._painter.text(text, row.inflate(-20, 0), color)

    def _draw_field(self, info: FieldInfo, name: str, row: pygame.Rect) -> None:
        """Draws a field's name, and the widget that suits its kind."""
        painter = self._painter
        kind = without_none(info.kind)
        is_read_only = info.role in (Role.OUTPUT, Role.STATE) or bool(info.sources)
        takes = "Read only." if is_read_only else f"Takes {info.expects}."
        hint = f"{info.description} {takes}"
        if info.unit:
            hint += f" In {info.unit}."
        painter.add_region("", row, hint=hint)
        label = _PORT_MARKS.get(info.role, "") + name
        painter.text(label, pygame.Rect(*row.topleft, NAME_WIDTH, ROW))
        cell = pygame.Rect(row.left + NAME_WIDTH, row.top + 1, row.width - NAME_WIDTH, ROW - 2)
        if isinstance(info.kind, Boolean):
            painter.checkbox(cell, info.value, DIM if is_read_only else ACCENT)
            if not is_read_only:
                painter.add_region(
                    info.path, cell, lambda _: self._set(info, not info.value), hint=hint
                )
        elif is_read_only:
            painter.text(format_value(self._app, info), cell, DIM)
        elif isinstance(kind, Choice):
            options = list(kind.options.values())
            may_be_none = kind is not info.kind
            self._draw_choice(info, [None, *options] if may_be_none else options, cell)
        else:
            rest_of_cell = self._draw_slider_or_swatch(info, cell)
            self._draw_text_box(info, rest_of_cell, hint)

    def _draw_slider_or_swatch(self, info: FieldInfo, cell: pygame.Rect) -> pygame.Rect:
        """Draws a bounded number's slider or a colour's swatch, and returns the room left."""
        low = -math.inf if info.min is None else info.min
        high = math.inf if info.max is None else info.max
        width = 0
        if isinstance(info.value, Color):
            width = 24
            self._painter.fill(info.value[:3], pygame.Rect(*cell.topleft, 20, cell.height))
        elif isinstance(without_none(info.kind), Number) and high - low < LARGEST / 8:
            width = cell.width - 76
            self._draw_slider(info, low, high, pygame.Rect(*cell.topleft, width - 4, cell.height))
        return pygame.Rect(cell.left + width, cell.top, cell.width - width, cell.height)

    def _draw_slider(self, info: FieldInfo, low: float, high: float, rect: pygame.Rect) -> None:
        is_logarithmic = high - low > _WIDE_RANGE
        start = _to_slider_scale(low, is_logarithmic)
        span = _to_slider_scale(high, is_logarithmic) - start

        def slide(spot: Spot) -> None:
            share = max(0.0, min((spot[0] - rect.left) / (rect.width - 1), 1.0))
            value = _from_slider_scale(start + span * share, is_logarithmic)
            is_integer = isinstance(without_none(info.kind), Integer)
            value = round(value) if is_integer else float(f"{value:.3g}")
            self._set(info, max(low, min(value, high)))

        current = _to_slider_scale(low if info.value is None else info.value, is_logarithmic)
        self._painter.bar(rect.inflate(0, -8), (current - start) / (span or 1))
        self._painter.add_region(f"{info.path} slider", rect, slide, drags=True)

    def _draw_choice(self, info: FieldInfo, options: list[Any], cell: pygame.Rect) -> None:
        """Draws a choice. A click on its left arrow goes back, and any other goes forward."""

        def cycle(spot: Spot) -> None:
            index = options.index(info.value) if info.value in options else 0
            step = -1 if spot[0] < cell.left + 20 else 1
            self._set(info, options[(index + step) % len(options)])

        self._painter.fill(WELL, cell)
        self._painter.text(f"<   {format_value(self._app, info)}", cell)
        self._painter.text(">", pygame.Rect(cell.right - 16, cell.top, 20, cell.height))
        self._painter.add_region(info.path, cell, cycle, hint=info.description)

    def _draw_text_box(self, info: FieldInfo, cell: pygame.Rect, hint: str) -> None:
        def accept(text: str) -> None:
            self._edits.set(info.path, parse_text(text, info.kind))
            self._edits.finish()

        def start_typing(_: Spot) -> None:
            self.entry.start(info.path, format_value(self._app, info, whole=True), accept)

        self.entry.draw(info.path, cell, format_value(self._app, info))
        self._painter.add_region(info.path, cell, start_typing, hint=hint)

    def _set(self, info: FieldInfo, value: Any) -> None:
        self.entry.attempt(info.path, lambda: self._edits.set(info.path, value))
