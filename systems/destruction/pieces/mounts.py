"""Keeps each child with the matter that it is on. One whose matter has gone falls, or goes too."""

from typing import NamedTuple

import numpy as np
import shapely

from ....ecs import App, Box, Transform
from ....psr import SceneError, Vec2
from ...fracture.fusion import Placement
from ...geometry import Geometry, box
from ...images import Images, Sprite
from ...particles import Emitter
from ...physics import Body, BodyType, Collider, Joint, Physics, Shape
from ..model import Destructibles, Piece, UnmountedEvent, placed
from .parenting import put_under

_TOUCHING = 2.0
"""A child is on matter that is within this many pixels of it."""
_FARTHEST = 300.0
"""A child whose position is more pixels than this from all the damage is not looked at."""
_OUTWARD = np.array([-1, -1, 1, 1])


class _Mount(NamedTuple):
    """A child that was on its parent's matter before the damage."""

    child: int
    outline: Geometry
    """This is in the world."""
    velocity: Vec2


class Mounts:
    """The children that one split may unmount. Make it before the entity's collider changes."""

    def __init__(self, app: App, entity: int, damaged: Box | None, by: int | None) -> None:
        """`damaged` lies around all that has left the entity, in the frame of its asset."""
        self._by = by
        self._app = app
        self._physics = app.service(Physics)
        self._entity = entity
        self._pixel = 1 / self._physics.pixels_per_unit
        self._mounts = []
        body = self._physics.body(entity)
        for child in self._children_near(damaged):
            outline = self._outline_of(child)
            if self._touches(entity, outline):
                position = app.component(child, Transform).world_position
                velocity = Vec2(*body.velocity_at_world_point(position))
                self._mounts.append(_Mount(child, outline, velocity))

    def _children_near(self, damaged: Box | None) -> list[int]:
        app = self._app
        if damaged is None:
            return []
        origin = app.component(self._entity, Piece).origin
        left, top, right, bottom = (damaged + _OUTWARD * _FARTHEST * self._pixel).tolist()
        near = []
        for child in app.children(self._entity):
            x, y = app.component(child, Transform).position + origin
            if left <= x <= right and top <= y <= bottom and self._is_carried(child):
                near.append(child)
        return near

    def _is_carried(self, child: int) -> bool:
        """A joint follows its own chunk, and an anchored thing its footing."""
        app = self._app
        body = app.try_component(child, Body)
        if body is None:
            return not app.has(child, Joint)
        piece = app.try_component(child, Piece)
        if piece is not None:
            actor = app.service(Destructibles).of(child).family.try_actor(piece.actor)
            if actor is None or actor.anchored:  # One with no actor is splitting in this round too.
                return False
        return body.type is BodyType.STATIC

    def _frame_of(self, entity: int) -> Placement:
        x, y, angle = self._app.poses.pose(self._app.poses.row_of[entity])
        return Placement(complex(x, y), angle)

    def _outline_of(self, child: int) -> Geometry:
        """Returns a child's shape in the world, or the box of its image, or else its position."""
        app = self._app
        shape = app.try_component(child, Shape)
        sprite = app.try_component(child, Sprite)
        if shape is not None and not shape.is_traced:
            outline = shape.geometry()
        elif sprite is not None and sprite.image is not None:
            size = np.maximum(app.service(Images).size(sprite, app.root), 1)
            outline = box(*(size * sprite.scale_xy).tolist())
        else:
            outline = shapely.Point(0, 0)
        return placed(outline, self._frame_of(child))

    def _touches(self, piece: int, outline: Geometry) -> bool:
        reach = _TOUCHING * self._pixel
        collider = self._app.component(piece, Collider)
        if collider.radius:
            parts = [collider.round_outline()]
        else:
            parts = self._physics.core.parts_in(piece, (outline.bounds + _OUTWARD * reach).tolist())
        local = placed(outline, self._frame_of(piece).inverse())
        return any(shapely.dwithin(local, shapely.Polygon(part), reach) for part in parts)

    def follow(self, pieces: list[int]) -> None:
        """Moves each child to a piece that it touches, and unmounts one that touches none."""
        app = self._app
        for child, outline, velocity in self._mounts:
            parent = app.parent(child) if app.exists(child) else None
            if parent is None or (parent in pieces and self._touches(parent, outline)):
                continue
            around = (outline.bounds + _OUTWARD * _TOUCHING * self._pixel).tolist()
            near = sorted(set(self._physics.entities_in(around, exact=False)) & set(pieces))
            holder = next((piece for piece in near if self._touches(piece, outline)), None)
            if holder is not None:
                put_under(app, child, holder)
            elif not self._is_only_a_marker(child):
                self._unmount(child, velocity)

    def _is_only_a_marker(self, child: int) -> bool:
        """A camera, a label or a named point is on no matter, and stays with its parent."""
        app = self._app
        return not any(
            app.subsystems(entity) or any(app.has(entity, cls) for cls in (Sprite, Shape, Emitter))
            for entity in app.search(child)
        )

    def _unmount(self, child: int, velocity: Vec2) -> None:
        app = self._app
        put_under(app, child, None)
        position = app.component(child, Transform).world_position
        falls = self._set_loose(child, velocity)
        app.emit(UnmountedEvent(child, self._entity, position, falls, self._by))

    def _set_loose(self, child: int, velocity: Vec2) -> bool:
        """Gives a child that can be seen a dynamic body. Returns whether it did."""
        app = self._app
        sprite = app.try_component(child, Sprite)
        body = app.try_component(child, Body)
        has_outline = app.has(child, Shape) or (sprite and sprite.image is not None)
        if not has_outline or (sprite and not sprite.visible) or (body and body.sensor):
            return False
        if body is not None:
            body.one_way = False
            body.type = BodyType.DYNAMIC
            body.velocity = velocity
            return True
        try:
            app.add_component(child, Body(velocity=velocity))
        except SceneError:  # Its image has nothing in it to be traced.
            return False
        return True


def finish_unmounting(app: App, event: UnmountedEvent) -> None:
    """Stops a fallen child's subsystems, or despawns one that has no body. It listens last."""
    if not app.exists(event.entity):
        return
    if not event.falls:
        app.despawn(event.entity)
        return
    for entity in app.search(event.entity):
        for subsystem in app.subsystems(entity):
            app.enable_subsystem(entity, subsystem.name, False)
