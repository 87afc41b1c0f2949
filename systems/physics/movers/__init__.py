"""Moves a game's own Rects against what is solid. Nothing here changes the world."""

from .rect_moves import RectMove as RectMove, RectMover as RectMover
