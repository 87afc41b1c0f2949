"""Finds the obstacles in a box.

Asking pymunk costs more than a whole move. So what is static is kept by cell, and pymunk is asked
only where something else is near.
"""

import math
import weakref
from collections.abc import Callable

import numpy as np
import pygame
import pymunk

from ..space import ONE_WAY, Bodies, Mover, Trait, centers_of
from .lifts import Lifts
from .obstacle import Obstacle

_CELL = 32
_CELL_SPAN = 96
"""A cell keeps all that is within this many pixels of its least corner, along each axis."""
_LARGEST_CACHED = _CELL_SPAN - _CELL - 4
"""A box that is smaller fits into the span of the cell that it starts in, even after rounding."""
_MOST_CELLS = 20_000
_FAR = 2**29
"""A Rect holds no more pixels than this."""
_ANY_LAYER = pymunk.ShapeFilter()

_Cell = tuple[list[pygame.Rect], list[Obstacle]]
"""A cell has its obstacles' bounding boxes in pixels, and the obstacles."""


class Surroundings:
    """A cache of the Space's solid shapes, as obstacles."""

    def __init__(self, bodies: Bodies, get_scale: Callable[[], float], lifts: Lifts) -> None:
        """`get_scale` gives the pixels for each unit."""
        self.pixel = 1.0
        self.has_one_way = False
        """This is true once a one-way platform has been found."""
        self._bodies = bodies
        self._lifts = lifts
        self._get_scale = get_scale
        self._scale = 1.0
        self._revision: object = None
        self._static_revision: object = None
        self._cells: dict[tuple[int, int], _Cell] = {}
        self._moving_boxes: list[pygame.Rect] = []
        self._obstacles: weakref.WeakKeyDictionary[pymunk.Shape, tuple[object, Obstacle]] = (
            weakref.WeakKeyDictionary()
        )
        """This has each shape's obstacle, after the pose of its body for which that was made."""

    def within(
        self, left: float, top: float, right: float, bottom: float, mask: int
    ) -> list[Obstacle]:
        """Returns at least the obstacles on the layers of `mask` that reach into a box."""
        bodies = self._bodies
        shape_count = len(bodies.space.shapes)
        revision = bodies.poses.revision, bodies.changes, bodies.static_changes, shape_count
        if revision != self._revision:
            self._refresh()
        scale = self._scale
        x, y = left * scale, top * scale
        width = (right - left) * scale
        height = (bottom - top) * scale
        is_small = width < _LARGEST_CACHED and height < _LARGEST_CACHED
        are_all_ours = shape_count == len(bodies.part_of)  # a host's may change in any way
        if is_small and are_all_ours and -_FAR < x < _FAR and -_FAR < y < _FAR:
            box = pygame.Rect(x - 1, y - 1, width + 4, height + 4)
            if box.collidelist(self._moving_boxes) < 0:
                key = box.x // _CELL, box.y // _CELL
                boxes, obstacles = self._cells.get(key) or self._fill_cell(key)
                near = box.collidelistall(boxes)
                return [obstacles[at] for at in near if obstacles[at].categories & mask]
        obstacles = self._ask_pymunk(pymunk.BB(left, top, right, bottom))
        return [obstacle for obstacle in obstacles if obstacle.categories & mask]

    def _refresh(self) -> None:
        """Notes where the moving bodies are, and drops the cells if a static one has changed."""
        bodies = self._bodies
        space = bodies.synced_space()
        self._lifts.refresh()
        self._scale = self._get_scale()
        self.pixel = 1 / self._scale
        static_revision = bodies.static_changes, self._scale
        if static_revision != self._static_revision:
            self._static_revision = static_revision
            self._cells = {}
        entities = bodies.poses.entity[: len(bodies.traits)]
        rows = np.flatnonzero((bodies.traits[:, Trait.MOVER] != Mover.NOTHING) & (entities > 0))
        rows = rows[~np.isin(entities[rows], list(bodies.followers))]
        traits = bodies.traits[rows]
        centers = centers_of(bodies.poses.world[rows], traits) * self._scale
        reach = traits[:, Trait.REACH] * 2 * self._scale + 2
        boxes = np.column_stack([centers.real - reach, centers.imag - reach, 2 * reach, 2 * reach])
        boxes = boxes.clip(-_FAR, 2 * _FAR).astype(int)
        self._moving_boxes = list(map(pygame.Rect, boxes.tolist()))
        shape_count = len(space.shapes)
        self._revision = bodies.poses.revision, bodies.changes, bodies.static_changes, shape_count

    def _fill_cell(self, key: tuple[int, int]) -> _Cell:
        x, y = key[0] * _CELL, key[1] * _CELL
        scale = self._scale
        span = pymunk.BB(x / scale, y / scale, (x + _CELL_SPAN) / scale, (y + _CELL_SPAN) / scale)
        obstacles = self._ask_pymunk(span, only_static=True)
        boxes = []
        for obstacle in obstacles:
            edges = (max(-_FAR, min(edge * scale, _FAR)) for edge in obstacle.spans[0])
            left, right, top, bottom = edges
            boxes.append(pygame.Rect(left - 1, top - 1, right - left + 3, bottom - top + 3))
        if len(self._cells) > _MOST_CELLS:
            self._cells = {}
        self._cells[key] = boxes, obstacles
        return boxes, obstacles

    def _ask_pymunk(self, box: pymunk.BB, only_static: bool = False) -> list[Obstacle]:
        bodies = self._bodies
        obstacles = []
        for shape in bodies.space.bb_query(box, _ANY_LAYER):
            body = shape.body
            if body is None or shape.sensor or (only_static and body.body_type != body.STATIC):
                continue
            rigid = bodies.by_body.get(body)
            if rigid is not None and rigid.entity in bodies.followers:
                continue
            pose = body.position, body.angle, body.body_type
            known_pose, obstacle = self._obstacles.get(shape, (None, None))
            if obstacle is None or known_pose != pose:
                obstacle = Obstacle(shape, body, self.pixel)
                obstacle.is_loose = body.body_type == body.DYNAMIC
                self._obstacles[shape] = pose, obstacle
            obstacle.entity = rigid.entity if rigid else None
            obstacle.categories = shape.filter.categories
            obstacle.is_one_way = shape.collision_type == ONE_WAY
            self.has_one_way |= obstacle.is_one_way
            if obstacle.is_loose and rigid and rigid.piece:
                obstacle.rubble_area = rigid.collider.area if rigid.piece.is_rubble else math.inf
            obstacles.append(obstacle)
        return obstacles
