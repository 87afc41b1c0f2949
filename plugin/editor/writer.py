"""`Writer`, through which one edit changes the data of a level's files."""

import math
from collections.abc import Mapping
from typing import Any

from ..ecs import Transform
from ..engine import Engine
from ..engine.scene_text import Changes, Entries, FieldKeys, SceneFiles
from ..psr import Plain, Point, ShardkitError, Vec2


class Writer:
    """Gathers one edit. `engine` shows the level as it was before that."""

    def __init__(self, engine: Engine, files: SceneFiles) -> None:
        self.engine = engine
        self.changes = Changes(files)
        self.entries = Entries(engine, self.changes)
        self.poses: dict[int, tuple[Vec2, float]] | None = None
        """An edit that only moves things has them here, and then the level need not be loaded."""
        self._digits = 2 + max(math.ceil(math.log10(engine.physics.pixels_per_unit)), 0)

    def rounded(self, data: Any) -> Plain:
        """Returns data with its numbers rounded to about a hundredth of a pixel."""
        if isinstance(data, Mapping):
            return {key: self.rounded(value) for key, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.rounded(item) for item in data]
        return round(data, self._digits) + 0.0 if isinstance(data, float) else data

    def set(self, entity: int, component: str, field: str, data: Any) -> None:
        """Writes one field of an entity, rounded. Raises `ShardkitError` if it cannot."""
        self.set_exactly(entity, component, field, self.rounded(data))

    def set_exactly(self, entity: int, component: str, field: str, data: Plain) -> None:
        """Does as `set` does, without the rounding."""
        self.entries.write(self.entries.names_of(entity), FieldKeys((component,), (field,)), data)

    def pose(self, entity: int, position: Point, angle: float) -> tuple[Vec2, float]:
        """Writes what differs of an entity's pose in its parent's frame, and returns that pose."""
        self.entries.of(entity)  # This refuses an entity that is not ours to write.
        transform = self.engine.try_component(entity, Transform) or Transform()
        position, angle = Vec2(*self.rounded(position)), round(math.remainder(angle, 360), 2)
        if (position - transform.position).length > 10.0**-self._digits:
            self._set_unless_linked(entity, "position", position)
        else:
            position = transform.position
        if abs(math.remainder(angle - transform.angle, 360)) > 0.01:
            self._set_unless_linked(entity, "angle", angle)
        else:
            angle = transform.angle
        return position, angle

    def _set_unless_linked(self, entity: int, field: str, data: Any) -> None:
        path = f"{self.engine.path(entity)}/transform.{field}"
        if self.engine.has(entity, Transform) and (sources := self.engine.inspect(path)[0].sources):
            raise ShardkitError(f"{path} is linked to {sources[0]}, so it cannot be set")
        self.set(entity, "transform", field, data)
