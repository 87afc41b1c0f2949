"""The world's entities, under their parents. Rubble is under what it came from."""

from collections.abc import Callable

import pygame

from ...ecs import App
from ...systems.destruction import Piece
from .painter import ACCENT, DIM, LINE, ROW, TEXT, Painter, Scroller


class Tree:
    """Draws the entities as a tree that folds, and selects the one that is clicked."""

    def __init__(self, app: App, painter: Painter, select: Callable[[int | None], object]) -> None:
        self.scroller = Scroller()
        self._app = app
        self._painter = painter
        self._select = select
        self._unfolded: set[int] = set()
        self._to_show: int | None = None

    def _listed_under(self, entity: int) -> int | None:
        """Returns the entity's parent, or else what it broke off, or else None."""
        parent = self._app.parent(entity)
        piece = self._app.try_component(entity, Piece)
        if parent is not None or piece is None:
            return parent
        is_rubble = piece.source != entity and self._app.exists(piece.source)
        return piece.source if is_rubble else None

    def reveal(self, entity: int | None) -> None:
        """Unfolds everything above an entity, and scrolls to it at the next draw."""
        self._to_show = entity
        lineage = set()
        while entity is not None and entity not in lineage:
            lineage.add(entity)
            entity = self._listed_under(entity)
        self._unfolded |= lineage - {self._to_show}

    def _list_rows(self) -> list[tuple[int | None, int, int]]:
        """Returns each row's entity, its depth, and how many are directly under it.

        The first row is the world's, and its entity is None.
        """
        below: dict[int | None, list[int]] = {}
        for entity in self._app.entities():
            below.setdefault(self._listed_under(entity), []).append(entity)
        rows: list[tuple[int | None, int, int]] = [(None, 0, 0)]
        stack = [(root, 0) for root in reversed(below.get(None, ()))]
        while stack:
            entity, depth = stack.pop()
            children = below.get(entity, ())
            rows.append((entity, depth, len(children)))
            if entity in self._unfolded:
                stack += [(child, depth + 1) for child in reversed(children)]
        return rows

    def draw(self, rect: pygame.Rect, selected: int | None) -> None:
        """Draws the rows that fit in the rectangle, with the selected one lit."""
        rows = self._list_rows()
        if self._to_show:
            for index, (entity, _, _) in enumerate(rows):
                is_in_view = 0 <= index - self.scroller.first < rect.height // ROW
                if entity == self._to_show and not is_in_view:
                    self.scroller.first = index - 2
        self._to_show = None
        for index, row in self.scroller.rows(self._painter, rect, len(rows)):
            entity, depth, child_count = rows[index]
            self._draw_row(entity, row, depth, child_count, lit=entity == selected)

    def _draw_row(
        self, entity: int | None, row: pygame.Rect, depth: int, child_count: int, lit: bool
    ) -> None:
        painter = self._painter
        name = "world" if entity is None else self._app.name(entity)
        if lit:
            painter.fill(LINE, row)
        label = name or f"#{entity}"
        if child_count:
            label += f"  ({child_count})"
        indent = 14 * depth
        painter.text(label, row.move(18 + indent, 0).clip(row), ACCENT if lit else TEXT)
        painter.add_region(f"entity {name or entity}", row, lambda _: self._select(entity))
        if child_count and entity is not None:
            fold = pygame.Rect(row.left + indent, row.top, 18, ROW)
            painter.text("-" if entity in self._unfolded else "+", fold, DIM)
            painter.add_region(
                "", fold, lambda _: self._unfolded.symmetric_difference_update({entity})
            )
