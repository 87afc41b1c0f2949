"""Finds the obstacles in a box. Asking pymunk costs more than a whole move, so what is static is
kept by cell, and pymunk is asked only where something else is near."""

import math
import weakref
from collections.abc import Callable

import numpy as np
import pygame
import pymunk

from ..space import ONE_WAY, Bodies, Mover, Trait, centers_of
from .obstacle import Obstacle

_CELL, _SPAN = 32, 96
"""Pixels. A cell keeps all that is within `_SPAN` of its least corner, along each axis."""
_MOST_CELLS = 20_000
_FAR = 2**29
"""Pixels. A Rect holds no more."""
_ANY = pymunk.ShapeFilter()


class Surroundings:
    def __init__(self, bodies: Bodies, scale: Callable[[], float]) -> None:
        """`scale` gives the pixels for each unit."""
        self.pixel = 1.0
        self.has_one_way = False
        """Whether it has ever found such a platform."""
        self._bodies, self._get_scale, self._scale = bodies, scale, 1.0
        self._revision: object = None
        self._static_revision: object = None
        self._cells: dict[tuple[int, int], tuple[list[pygame.Rect], list[Obstacle]]] = {}
        self._moving: list[pygame.Rect] = []
        self._known: weakref.WeakKeyDictionary[pymunk.Shape, tuple[object, Obstacle]]
        self._known = weakref.WeakKeyDictionary()

    def within(
        self, left: float, top: float, right: float, bottom: float, mask: int
    ) -> list[Obstacle]:
        """At least those that reach into a box, in no order."""
        bodies = self._bodies
        shapes = len(bodies.space.shapes)
        revision = bodies.poses.revision, bodies.changes, bodies.static_changes, shapes
        if revision != self._revision:
            self._refresh()
        scale = self._scale
        x, y, width, height = (
            left * scale,
            top * scale,
            (right - left) * scale,
            (bottom - top) * scale,
        )
        is_small = width < _SPAN - _CELL - 4 > height and -_FAR < x < _FAR > y > -_FAR
        if is_small and shapes == len(bodies.part_of):  # a host's may change in any way
            box = pygame.Rect(x - 1, y - 1, width + 4, height + 4)
            if box.collidelist(self._moving) < 0:
                key = box.x // _CELL, box.y // _CELL
                rects, own = self._cells.get(key) or self._fill(key)
                return [own[at] for at in box.collidelistall(rects) if own[at].categories & mask]
        return [
            own for own in self._ask(pymunk.BB(left, top, right, bottom)) if own.categories & mask
        ]

    def _refresh(self) -> None:
        bodies = self._bodies
        bodies.changer.catch_up()
        bodies.push_outdated()
        self._scale = self._get_scale()
        self.pixel = 1 / self._scale
        if self._static_revision != (own := (bodies.static_changes, self._scale)):
            self._static_revision, self._cells = own, {}
        entities = bodies.poses.entity[: len(bodies.traits)]
        rows = np.flatnonzero((bodies.traits[:, Trait.MOVER] != Mover.NOTHING) & (entities > 0))
        rows = rows[~np.isin(entities[rows], list(bodies.followers))]
        traits = bodies.traits[rows]
        middles = centers_of(bodies.poses.world[rows], traits) * self._scale
        reach = traits[:, Trait.REACH] * 2 * self._scale + 2
        boxes = np.column_stack([middles.real - reach, middles.imag - reach, 2 * reach, 2 * reach])
        self._moving = list(map(pygame.Rect, boxes.clip(-_FAR, 2 * _FAR).astype(int).tolist()))
        self._revision = (
            bodies.poses.revision,
            bodies.changes,
            bodies.static_changes,
            len(bodies.space.shapes),
        )

    def _fill(self, key: tuple[int, int]) -> tuple[list[pygame.Rect], list[Obstacle]]:
        x, y, scale = key[0] * _CELL, key[1] * _CELL, self._scale
        box = pymunk.BB(x / scale, y / scale, (x + _SPAN) / scale, (y + _SPAN) / scale)
        obstacles, rects = self._ask(box, only_static=True), []
        for own in obstacles:
            left, right, top, bottom = (
                max(-_FAR, min(each * scale, _FAR)) for each in own.spans[0]
            )
            rects.append(pygame.Rect(left - 1, top - 1, right - left + 3, bottom - top + 3))
        if len(self._cells) > _MOST_CELLS:
            self._cells = {}
        self._cells[key] = rects, obstacles
        return rects, obstacles

    def _ask(self, box: pymunk.BB, only_static: bool = False) -> list[Obstacle]:
        bodies, found = self._bodies, []
        for shape in bodies.space.bb_query(box, _ANY):
            body = shape.body
            if body is None or shape.sensor or (only_static and body.body_type != body.STATIC):
                continue
            rigid = bodies.by_body.get(body)
            if rigid is not None and rigid.entity in bodies.followers:
                continue
            pose = body.position, body.angle, body.body_type
            known, own = self._known.get(shape, (None, None))
            if own is None or known != pose:
                own = Obstacle(shape, body, self.pixel)
                own.is_loose = body.body_type == body.DYNAMIC
                self._known[shape] = pose, own
            own.entity, own.categories = rigid.entity if rigid else None, shape.filter.categories
            own.is_one_way = shape.collision_type == ONE_WAY
            self.has_one_way |= own.is_one_way
            if own.is_loose and rigid and (piece := rigid.piece):
                is_rubble = piece.is_rubble or piece.is_remnant
                own.rubble_area = rigid.collider.area if is_rubble else math.inf
            found.append(own)
        return found
