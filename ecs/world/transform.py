"""The `transform` component, which says where an entity is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from ...psr import Converted, Point, Vec2, converted_param, fixed_fields, param, record_of
from ..tick import recorded
from .entity_records import World
from .poses import Pose, Poses, PoseTable, compose, relative
from .settings import LARGEST
from .views import View, columns, refuse_stale_write


def _degrees(radians: float) -> float:
    return round(math.degrees(radians), 11)  # so that 30 reads back as 30


@fixed_fields
@columns("position", "angle")
@dataclass
class Transform(View):
    """A position and an angle, relative to the parent entity if there is one."""

    position: Converted[Vec2, Point] = converted_param(
        Vec2(),
        "This is where the entity's origin is.",
        unit="px",
        min=-LARGEST,
        max=LARGEST,
        saved=False,
    )
    angle: float = param(
        0.0,
        "The entity is turned this far, from +x toward +y.",
        unit="°",
        min=-LARGEST,
        max=LARGEST,
        saved=False,
    )

    _row = -1
    """This is its row of `Poses`, or -1 while it is not in a world."""
    if TYPE_CHECKING:  # an annotation would make it a field
        _poses = cast(Poses, None)

    @property
    def world_position(self) -> Vec2:
        """Returns where it is in the world, whatever its parents. It can also be set."""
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
        """Returns its angle in the world, in degrees."""
        return _degrees(self._world_pose()[2])

    def to_world(self, point: Point) -> Vec2:
        """Returns the world coordinates of a point in this entity's own frame."""
        x, y, _ = compose(self._world_pose(), (point[0], point[1], 0.0))
        return Vec2(x, y)

    def to_local(self, point: Point) -> Vec2:
        """Returns the coordinates in this entity's own frame of a point in the world."""
        return Vec2(*relative(self._world_pose(), (point[0], point[1], 0.0))[:2])

    def box_around(self, points: Iterable[Point]) -> tuple[float, float, float, float]:
        """Returns the least world x and y, and the greatest, of points in this entity's frame."""
        pose = self._world_pose()
        in_world = (compose(pose, (point[0], point[1], 0.0)) for point in points)
        xs, ys, _ = zip(*in_world, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def _world_pose(self) -> Pose:
        if self._row < 0:
            return (*self.position, math.radians(self.angle))
        return self._poses.pose(self._row)

    # `@columns` sends the two fields through these four methods while it is in a world.

    def _get_position(self) -> Vec2:
        return Vec2(*self._poses.local(self._row)[:2])

    def _set_position(self, position: Vec2) -> None:
        self._poses.place(self._row, (*position, self._poses.local(self._row)[2]))

    def _get_angle(self) -> float:
        return _degrees(self._poses.local(self._row)[2])

    def _set_angle(self, angle: float) -> None:
        x, y, _ = self._poses.local(self._row)
        self._poses.place(self._row, (x, y, math.radians(angle)))


def bind_transforms(pairs: list[tuple[int, Transform]], poses: PoseTable, world: World) -> None:
    """Makes each entity's transform a view onto a row. Parents must come before their children."""
    root_rows = _add_roots_together(pairs, poses, world)
    for entity, transform in pairs:
        row = root_rows.get(entity)
        if row is None:
            row = poses.add(entity, transform._world_pose(), world.records[entity].parent)
        attributes = vars(transform)  # quicker than assignments, which are checked
        attributes["_row"] = row
        attributes["_poses"] = poses
        attributes["_journal"] = poses.journal
        attributes["_entity"] = entity


def _add_roots_together(
    pairs: list[tuple[int, Transform]], poses: PoseTable, world: World
) -> dict[int, int]:
    """Gives rows to the new entities with no parent, if there are several, and returns those."""
    roots = []
    placed = []
    for entity, transform in pairs:
        if world.records[entity].parent is None and entity not in poses.row_of:
            attributes = vars(transform)
            x, y = attributes["position"]
            roots.append(entity)
            placed.append((x, y, math.radians(attributes["angle"])))
    if len(roots) < 2:
        return {}
    return dict(zip(roots, poses.add_roots(roots, placed), strict=True))


def unbind_transform(transform: Transform, poses: PoseTable, entity: int) -> None:
    """Frees a transform's row. The transform goes on telling where its entity last was."""
    if transform._row >= 0:
        vars(transform).update(position=transform.world_position, angle=transform.world_angle)
        transform._row = -1
        transform._edit = refuse_stale_write
        poses.remove(entity)
