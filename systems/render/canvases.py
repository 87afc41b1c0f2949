"""Keeps a set of pictures for each view of the world, so that a minimap spoils no other's."""

import weakref

import pygame

from ...ecs import App
from .budget import Pacer
from .drawing import AnimatedTileList, BackWallList, DrawList, Run, ShardList
from .view import Detail, View

_MOST_CANVASES = 4
_IDLE_DRAWS = 600
"""A canvas is dropped once this many draws have passed it by."""
_SHARE_OF_SHARDS = 0.5
"""The pictures of shards may take this share of the memory limit."""
_TRIM_EVERY = 15
"""The memory limit is checked once in this many frames."""


class Canvas:
    """The pictures of a whole world at one detail, which follows the zoom of one view."""

    def __init__(self, app: App, is_lazy: bool = False) -> None:
        """With `is_lazy`, the pictures of very large art are made only when they are looked at."""
        self.things = DrawList(app, is_lazy)
        self.back_walls = BackWallList(app, self.things, is_lazy)
        self.animated_tiles = AnimatedTileList(app)
        self.shards = ShardList(app)
        self.pacer = Pacer()
        self.draw_lists = self.things, self.back_walls
        """These two must hear of each change to an entity's look."""
        for entity in app.poses.row_of:
            for draw_list in self.draw_lists:
                draw_list.mark_changed(entity)

    def runs(self, view: View) -> list[Run]:
        """Returns all the blits of one frame."""
        return [
            *self.things.runs(view),
            *self.animated_tiles.runs(view),
            *self.back_walls.runs(view),
            *self.shards.runs(view),
        ]

    def held_bytes(self) -> int:
        """Returns the memory that its pictures take."""
        return sum(held.held_bytes() for held in (*self.draw_lists, self.shards))

    def trim(self, limit: int) -> None:
        """Drops pictures that are out of view, if it holds too many bytes. Call it each frame."""
        self.shards.trim(int(limit * _SHARE_OF_SHARDS))
        for draw_list in self.draw_lists:
            if draw_list.frame % _TRIM_EVERY == 0:
                draw_list.trim(limit)


class _LastDraw:
    """Where a canvas was last drawn, and at what detail."""

    def __init__(self, surface: pygame.Surface, detail: Detail, number: int) -> None:
        self.detail = detail
        self.number = number
        self._whole_surface = weakref.ref(surface.get_abs_parent())
        self._corner = _corner_of(surface)
        self._size = surface.get_size()

    def was_on(self, surface: pygame.Surface) -> bool:
        """Returns whether a Surface is that same place, or one that is made anew for each frame."""
        whole_surface = self._whole_surface()
        if whole_surface is None:
            return surface.get_size() == self._size
        return whole_surface is surface.get_abs_parent() and _corner_of(surface) == self._corner


def _corner_of(surface: pygame.Surface) -> tuple[int, int]:
    """Returns where drawing begins on the whole Surface, of which this may be a part."""
    return surface.get_clip().move(surface.get_abs_offset()).topleft


class Canvases:
    """Chooses the canvas for each draw. Views with the same detail share one."""

    def __init__(self, app: App) -> None:
        self.drawn: dict[Canvas, _LastDraw] = {}
        """These serve `draw`, with the least recently used first."""
        self.draw_lists: list[DrawList] = []
        """It has the lists of those and of the groups' canvases, and is changed in place."""
        self._app = app
        self._draws = 0

    def for_view(self, view: View) -> Canvas:
        """Returns the canvas at a view's detail, or else the one that it has zoomed away from."""
        self._draws += 1
        alike = (canvas for canvas, last in self.drawn.items() if last.detail == view.detail)
        zoomed = (canvas for canvas, last in self.drawn.items() if last.was_on(view.surface))
        canvas = next(alike, None) or next(zoomed, None) or self._new_canvas(is_lazy=False)
        self.drawn.pop(canvas, None)
        self.drawn[canvas] = _LastDraw(view.surface, view.detail, self._draws)

        oldest, last = next(iter(self.drawn.items()))
        if len(self.drawn) > _MOST_CANVASES or self._draws - last.number > _IDLE_DRAWS:
            del self.drawn[oldest]
            self.drop(oldest)
        return canvas

    def for_group(self) -> Canvas:
        """Returns a new canvas for a host's sprite group, which must `drop` it when it is done."""
        return self._new_canvas(is_lazy=True)

    def _new_canvas(self, is_lazy: bool) -> Canvas:
        canvas = Canvas(self._app, is_lazy)
        self.draw_lists += canvas.draw_lists
        return canvas

    def drop(self, canvas: Canvas) -> None:
        """Stops telling a canvas of changes."""
        for draw_list in canvas.draw_lists:
            self.draw_lists.remove(draw_list)

    def note_damage(self, *_: object) -> None:
        """Tells each view that its next frame follows a long tick."""
        for canvas in self.drawn:
            canvas.pacer.note_damage()
