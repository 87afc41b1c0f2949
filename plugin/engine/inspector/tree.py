"""The world's entities, under their parents. Rubble is under what it came from."""

from collections.abc import Callable

import pygame

from ...ecs import App
from ...systems.destruction import Piece
from .painter import ACCENT, DIM, LINE, ROW, TEXT, Painter, Scroller


class Tree:
    def __init__(self, app: App, painter: Painter, select: Callable[[int | None], object]) -> None:
        self.scroller = Scroller()
        self._app = app
        self._painter = painter
        self._select = select
        self._unfolded: set[int] = set()
        self._to_show: int | None = None

    def _above(self, entity: int) -> int | None:
        piece, parent = self._app.try_component(entity, Piece), self._app.parent(entity)
        is_rubble = piece is not None and piece.source != entity and self._app.exists(piece.source)
        return piece.source if parent is None and piece and is_rubble else parent

    def reveal(self, entity: int | None) -> None:
        self._to_show, seen = entity, set()
        while entity is not None and entity not in seen:
            seen.add(entity)
            entity = self._above(entity)
        self._unfolded |= seen - {self._to_show}

    def draw(self, rect: pygame.Rect, selected: int | None) -> None:
        below: dict[int | None, list[int]] = {}
        for each in self._app.entities():
            below.setdefault(self._above(each), []).append(each)
        rows: list[tuple[int | None, int]] = [(None, 0)]
        waiting = [(each, 0) for each in reversed(below.get(None, ()))]
        while waiting:
            rows.append(top := waiting.pop())
            if top[0] in self._unfolded:
                waiting += [(each, top[1] + 1) for each in reversed(below.get(top[0], ()))]
        for at, (entity, _) in enumerate(rows) if self._to_show else ():
            if entity == self._to_show and not 0 <= at - self.scroller.first < rect.height // ROW:
                self.scroller.first = at - 2
        self._to_show = None
        for index, row in self.scroller.rows(self._painter, rect, len(rows)):
            entity, depth = rows[index]
            self._row(
                entity, row, depth, len(below.get(entity, ())) if entity else 0, entity == selected
            )

    def _row(self, entity: int | None, row: pygame.Rect, depth: int, count: int, lit: bool) -> None:
        painter, name = self._painter, "world" if entity is None else self._app.name(entity)
        if lit:
            painter.fill(LINE, row)
        label = (name or f"#{entity}") + f"  ({count})" * bool(count)
        painter.text(label, row.move(18 + 14 * depth, 0).clip(row), ACCENT if lit else TEXT)
        painter.region(f"entity {name or entity}", row, lambda _: self._select(entity))
        if count and entity is not None:
            fold = pygame.Rect(row.left + 14 * depth, row.top, 18, ROW)
            painter.text("-" if entity in self._unfolded else "+", fold, DIM)
            painter.region("", fold, lambda _: self._unfolded.symmetric_difference_update({entity}))
