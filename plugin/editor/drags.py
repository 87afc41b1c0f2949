"""What a held mouse button does in the world: it moves the selection, or selects by a box."""

from ..ecs import Transform
from ..psr import Vec2
from .arranging import arrange
from .geometry import Frame, Line, Motion, frame_of, is_bare_joint
from .level import Level
from .snapping import Snapping, Underside, down_at

GROUND_REACH = 14.0
"""A thing snaps onto ground that is within this many pixels of it on the screen."""
_MOST_MOVED_LIVE = 30
"""More entities than this are dragged as an outline, since moving them all would be slow."""


class Drag:
    """The base of the drags. One changes the level only in `finish`."""

    lines: list[Line]
    """These are drawn while it lasts."""

    def move(self, point: Vec2) -> None:
        """Is called when the pointer has come to a point of the world."""

    def cancel(self) -> None:
        """Takes back what it has shown."""

    def finish(self) -> None:
        """Makes the edit. Raises `ShardkitError` if that is refused."""


class BoxDrag(Drag):
    """Selects each top-level entity that lies wholly in a box."""

    def __init__(self, level: Level, start: Vec2, adds: bool) -> None:
        self.lines = []
        self._level = level
        self._start = self._end = start
        self._kept = level.selected if adds else []

    def move(self, point: Vec2) -> None:
        """Stretches the box."""
        self._end = point
        self.lines = [Frame((self._start + point) / 2, (point - self._start) / 2, 0).outline]

    def finish(self) -> None:
        """Selects what is in the box."""
        level = self._level
        (left, right), (top, bottom) = map(sorted, zip(self._start, self._end, strict=True))
        inside = []
        for entity, names in level.placed.items():
            box = level.engine.bounds(entity) if len(names) == 1 else None
            if box and left <= box[0] and top <= box[1] and box[2] <= right and box[3] <= bottom:
                inside.append(entity)
        level.select(dict.fromkeys([*self._kept, *inside]))


class MoveDrag(Drag):
    """Moves the selection, by the grid and onto the ground."""

    def __init__(self, level: Level, snapping: Snapping, start: Vec2, zoom: float) -> None:
        """Raises `ShardkitError`, with the reason, if the move could not be written."""
        engine = level.engine
        self.lines = []
        self._level = level
        self._snapping = snapping
        self._start = start
        self._reach = GROUND_REACH / zoom
        self._entities = level.outermost(level.selected)
        with level.editing() as writer:
            for entity in self._entities:
                writer.entries.of(entity)
        self._members = {member for entity in self._entities for member in engine.search(entity)}
        self._origin = frame_of(engine, self._entities[0]).world_position
        self._frame = Frame.around(engine, self._entities)
        self._middle = self._frame.middle if self._frame else self._origin
        self._down = down_at(engine, self._middle)
        self._underside = Underside.of(engine, self._entities, self._down)
        self._motion = Motion()
        self._poses = {
            entity: (transform.position, transform.angle, transform.world_position)
            for entity in self._entities
            if (transform := engine.try_component(entity, Transform))
            if len(self._members) <= _MOST_MOVED_LIVE and not is_bare_joint(engine, entity)
        }

    def move(self, point: Vec2) -> None:
        """Shows the selection where it would go."""
        engine = self._level.engine
        snapping = self._snapping
        pixel = 1 / engine.physics.pixels_per_unit
        shift = snapping.point(self._origin + point - self._start, pixel) - self._origin
        motion = Motion(shift, self._middle)
        if snapping.to_ground and not snapping.is_suspended:
            down = down_at(engine, self._middle + shift)
            if down.length and self._down.length:  # On a planet it stays upright.
                motion = motion._replace(angle=round(down.angle - self._down.angle, 1))
            drop = self._underside.drop(engine, motion, (self._reach, self._reach), self._members)
            motion = motion._replace(shift=shift + (drop or Vec2()))
        self._motion = motion
        for entity, (_, angle, world_position) in self._poses.items():
            transform = engine.component(entity, Transform)
            transform.world_position = motion.of(world_position)
            if motion.angle or transform.angle != angle:
                transform.angle = angle + motion.angle
        outline = self._frame.outline if self._frame else [self._start, self._start]
        self.lines = [[motion.of(corner) for corner in outline]]

    def cancel(self) -> None:
        """Puts the selection back."""
        for entity, (position, angle, _) in self._poses.items():
            transform = self._level.engine.component(entity, Transform)
            transform.position = position
            transform.angle = angle

    def finish(self) -> None:
        """Writes the move."""
        self.cancel()
        arrange(self._level, self._entities, self._motion)
