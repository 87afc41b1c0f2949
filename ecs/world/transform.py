"""Where an entity is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from ...psr import Point, Vec2, fixed_fields, param, record_of
from ..tick import recorded
from .entity_records import World
from .poses import Pose, Poses, add_roots, compose, relative
from .settings import LARGEST
from .views import View, columns, refuse_stale_write


def _degrees(radians: float) -> float:
    return round(math.degrees(radians), 11)  # so that 30 reads back as 30


@fixed_fields
@columns("position", "angle")
@dataclass
class Transform(View):
    """A position and an angle, relative to the parent entity if there is one."""

    position: Vec2 = param(Vec2(), unit="px", min=-LARGEST, max=LARGEST, saved=False)
    angle: float = param(
        0.0, "From +x toward +y.", unit="°", min=-LARGEST, max=LARGEST, saved=False
    )

    _row = -1
    if TYPE_CHECKING:
        _poses = cast(Poses, None)

    @property
    def world_position(self) -> Vec2:
        """Where it is in the world, whatever its parents. It can be set."""
        return Vec2(*self._world_pose()[:2])

    @world_position.setter
    def world_position(self, position: Point) -> None:
        self._place_in_world(position)

    @recorded
    def _place_in_world(self, position: Point) -> None:
        x, y = record_of(Transform).fields["position"].kind.parse(position)
        if self._row < 0:
            self.position = Vec2(x, y)
        else:
            self._poses.place_in_world(self._row, (x, y, self._world_pose()[2]))

    @property
    def world_angle(self) -> float:
        """Its angle in the world, in degrees."""
        return _degrees(self._world_pose()[2])

    def to_world(self, point: Point) -> Vec2:
        """A point in this entity's own frame, in world coordinates."""
        return Vec2(*compose(self._world_pose(), (point[0], point[1], 0.0))[:2])

    def to_local(self, point: Point) -> Vec2:
        """A world point, in this entity's own frame."""
        return Vec2(*relative(self._world_pose(), (point[0], point[1], 0.0))[:2])

    def box_around(self, points: Iterable[Point]) -> tuple[float, float, float, float]:
        """The least and the greatest world x and y of points in this entity's own frame."""
        pose = self._world_pose()
        xs, ys, _ = zip(*(compose(pose, (p[0], p[1], 0.0)) for p in points), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def _world_pose(self) -> Pose:
        if self._row < 0:
            return (*self.position, math.radians(self.angle))
        return self._poses.pose(self._row)

    def _get_position(self) -> Vec2:
        return Vec2(*self._poses.local(self._row)[:2])

    def _set_position(self, position: Vec2) -> None:
        self._poses.place(self._row, (*position, self._poses.local(self._row)[2]))

    def _get_angle(self) -> float:
        return _degrees(self._poses.local(self._row)[2])

    def _set_angle(self, angle: float) -> None:
        x, y, _ = self._poses.local(self._row)
        self._poses.place(self._row, (x, y, math.radians(angle)))


def bind_transforms(pairs: list[tuple[int, Transform]], poses: Poses, world: World) -> None:
    """Parents come before their children."""
    roots, placed = [], []
    for entity, transform in pairs:
        own = vars(transform)
        if world.records[entity].parent is None and entity not in poses.row_of:
            roots.append(entity)
            x, y = own["position"]
            placed.append((x, y, math.radians(own["angle"])))
    rows = dict(zip(roots, add_roots(poses, roots, placed), strict=True)) if len(roots) > 1 else {}
    for entity, transform in pairs:
        if (row := rows.get(entity)) is None:
            row = poses.add(entity, transform._world_pose(), world.records[entity].parent)
        own = vars(transform)
        own["_row"], own["_poses"], own["_journal"], own["_entity"] = (
            row,
            poses,
            poses.journal,
            entity,
        )


def unbind_transform(transform: Transform, poses: Poses, entity: int) -> None:
    """A transform that is kept after its entity has gone still tells where that was."""
    if transform._row >= 0:
        vars(transform).update(position=transform.world_position, angle=transform.world_angle)
        transform._row, transform._edit = -1, refuse_stale_write
        poses.remove(entity)
