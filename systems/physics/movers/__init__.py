"""Moves a game's own Rects against what is solid. Nothing here changes the world."""

from .lifts import Lifts as Lifts
from .rect_mover import RectMove as RectMove, RectMover as RectMover
