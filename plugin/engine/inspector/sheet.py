"""The fields of one entity, each with the widget that its declaration asks for."""

import functools
import math
from typing import Any

import pygame

from ...ecs import LARGEST, App, FieldInfo
from ...ecs.app import core_of
from ...ecs.catalog import Address
from ...psr import Role, ShardkitError
from ...psr.scalars import Boolean, Choice, Integer, Number
from ...systems.images import Color
from .edits import Edits
from .painter import ACCENT, BAD, DIM, LINE, ROW, TEXT, WELL, Painter, Scroller, Spot
from .texts import plain_kind, shown, typed

_FOLDED_AT_FIRST = ("collider", "piece")
_PORT_MARKS = {Role.INPUT: "in ", Role.OUTPUT: "out "}
_WIDE_RANGE = 1000
"""A slider over more than this is logarithmic."""


def _bend(number: float, is_wide: bool) -> float:
    return math.copysign(math.log1p(abs(number)), number) if is_wide else number


class Sheet:
    def __init__(self, app: App, painter: Painter, edits: Edits) -> None:
        self.scroller = Scroller()
        self._app = app
        self._painter = painter
        self._edits = edits
        self._folded = {*_FOLDED_AT_FIRST, *core_of(app).catalog.stored_repositories}
        self._typing: FieldInfo | None = None
        self._text, self._is_selected = "", False
        self._refusal = ("", "")
        """A path, and why its last value was not taken."""

    @property
    def is_typing(self) -> bool:
        return self._typing is not None

    def stop_typing(self) -> None:
        self._typing, self._refusal = None, ("", "")

    def _owners(self, entity: int | None) -> list[tuple[str, Address]]:
        app, resolver = self._app, core_of(self._app).current.resolver
        scopes = [Address(entity)]
        scopes += [Address(entity, own.name) for own in (app.subsystems(entity) if entity else ())]
        return [
            ("/".join(filter(None, (scope.subsystem, name))), scope._replace(owner=name))
            for scope in scopes
            for name in resolver.owner_names(scope)
        ]

    def draw(self, rect: pygame.Rect, entity: int | None) -> None:
        """With no entity, the world's repositories."""
        rows: list[Any] = []
        for title, address in self._owners(entity):
            rows.append(functools.partial(self._heading, title, address))
            path = core_of(self._app).current.resolver.label(address)
            for info in () if title in self._folded else self._app.inspect(path):
                rows.append(functools.partial(self._field, info, info.path[len(path) + 1 :]))
                notes = [(f"from {source}", DIM) for source in info.sources]
                if self._refusal[0] == info.path:
                    lines = self._painter.wrapped(self._refusal[1], rect.width - 24)
                    notes += [(line, BAD) for line in lines[:3]]
                rows += [functools.partial(self._note, *note) for note in notes]
        for index, row in self.scroller.rows(self._painter, rect, len(rows)):
            rows[index](row)

    def _heading(self, title: str, address: Address, row: pygame.Rect) -> None:
        owner = core_of(self._app).current.resolver.owner(address)
        catalog = core_of(self._app).catalog
        for registry in (catalog.parts, catalog.repositories):
            if entry := registry.of(type(owner)):
                about = f"{entry.name} {registry.category}"
                break
        else:
            about = "component" if address.entity else "repository"
        painter = self._painter
        painter.fill(LINE, row.inflate(0, -2))
        painter.text(f"{'+' if title in self._folded else '-'} {title}", row, ACCENT)
        painter.text(about, pygame.Rect(row.right - 135, row.top, 135, ROW), DIM)
        painter.region(title, row, lambda _: self._folded.symmetric_difference_update({title}))

    def _note(self, text: str, color: str, row: pygame.Rect) -> None:
        self._painter.text(text, row.inflate(-20, 0), color)

    def _field(self, info: FieldInfo, name: str, row: pygame.Rect) -> None:
        painter, kind = self._painter, plain_kind(info.kind)
        is_fixed = info.role in (Role.OUTPUT, Role.STATE) or bool(info.sources)
        takes = "Read only." if is_fixed else f"Takes {info.expects}."
        hint = f"{info.description} {takes}" + f" In {info.unit}." * bool(info.unit)
        painter.region("", row, hint=hint)
        painter.text(_PORT_MARKS.get(info.role, "") + name, pygame.Rect(*row.topleft, 138, ROW))
        cell = pygame.Rect(row.left + 138, row.top + 1, row.width - 138, ROW - 2)
        if isinstance(info.kind, Boolean):
            painter.checkbox(cell, info.value, DIM if is_fixed else ACCENT)
            if not is_fixed:
                painter.region(
                    info.path, cell, lambda _: self._set(info, not info.value), hint=hint
                )
        elif is_fixed:
            painter.text(shown(self._app, info), cell, DIM)
        elif isinstance(kind, Choice):
            self._choice(info, [None] * (kind is not info.kind) + list(kind.options.values()), cell)
        else:
            self._entry(info, self._leading_widget(info, cell), hint)

    def _leading_widget(self, info: FieldInfo, cell: pygame.Rect) -> pygame.Rect:
        """A slider or a swatch, if it has one. Returns the room that is left."""
        low = -math.inf if info.min is None else info.min
        high = math.inf if info.max is None else info.max
        width = 0
        if isinstance(info.value, Color):
            width = 24
            self._painter.fill(info.value[:3], pygame.Rect(*cell.topleft, 20, cell.height))
        elif isinstance(plain_kind(info.kind), Number) and high - low < LARGEST / 8:
            width = cell.width - 76
            self._slider(info, low, high, pygame.Rect(*cell.topleft, width - 4, cell.height))
        return pygame.Rect(cell.left + width, cell.top, cell.width - width, cell.height)

    def _slider(self, info: FieldInfo, low: float, high: float, rect: pygame.Rect) -> None:
        is_wide = high - low > _WIDE_RANGE
        start, end = _bend(low, is_wide), _bend(high, is_wide)

        def slide(spot: Spot) -> None:
            share = max(0.0, min((spot[0] - rect.left) / (rect.width - 1), 1.0))
            value = start + (end - start) * share
            value = math.copysign(math.expm1(abs(value)), value) if is_wide else value
            value = (
                round(value)
                if isinstance(plain_kind(info.kind), Integer)
                else float(f"{value:.3g}")
            )
            self._set(info, max(low, min(value, high)))

        now = low if info.value is None else info.value
        self._painter.bar(rect.inflate(0, -8), (_bend(now, is_wide) - start) / (end - start or 1))
        self._painter.region(f"{info.path} slider", rect, slide, drags=True)

    def _choice(self, info: FieldInfo, options: list[Any], cell: pygame.Rect) -> None:
        def cycle(spot: Spot) -> None:
            at = options.index(info.value) if info.value in options else 0
            self._set(info, options[(at + (-1 if spot[0] < cell.left + 20 else 1)) % len(options)])

        self._painter.fill(WELL, cell)
        self._painter.text(f"<   {shown(self._app, info)}", cell)
        self._painter.text(">", pygame.Rect(cell.right - 16, cell.top, 20, cell.height))
        self._painter.region(info.path, cell, cycle, hint=info.description)

    def _entry(self, info: FieldInfo, cell: pygame.Rect, hint: str) -> None:
        def begin(_: Spot) -> None:
            self._typing, self._is_selected = info, True
            self._text = shown(self._app, info, whole=True)

        painter = self._painter
        if self._typing is not None and self._typing.path == info.path:
            painter.fill(BAD if self._refusal[0] == info.path else ACCENT, cell)
            painter.fill("#4a5072" if self._is_selected else WELL, cell.inflate(-2, -2))
            painter.text(self._text + "|", cell, TEXT, tail=True)
        else:
            painter.fill(WELL, cell)
            painter.text(shown(self._app, info), cell)
        painter.region(info.path, cell, begin, hint=hint)

    def _set(self, info: FieldInfo, value: Any, is_text: bool = False) -> None:
        try:
            self._edits.set(info.path, typed(value, info.kind) if is_text else value)
        except ShardkitError as error:
            self._refusal = info.path, str(error).removeprefix(f"{info.path}: ")
        else:
            self.stop_typing()

    def type(self, event: pygame.event.Event) -> None:
        """A key that went down while a field is being typed in."""
        character = getattr(event, "unicode", "")
        if self._typing is not None and event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            self._set(self._typing, self._text, is_text=True)
            self._edits.finish()
        elif event.key == pygame.K_ESCAPE:
            self.stop_typing()
        elif event.key == pygame.K_BACKSPACE:
            self._text, self._is_selected = "" if self._is_selected else self._text[:-1], False
        elif event.key in (pygame.K_RIGHT, pygame.K_END):
            self._is_selected = False
        elif character and character.isprintable():
            self._text, self._is_selected = self._text * (not self._is_selected) + character, False
