"""Joints: the toolkit tracks which actors they hold, and says when that changes."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from ...psr import Point
from .actor import Actor
from .errors import FractureError, ReleasedError
from .events import JointChange, JointEvent
from .tables import WORLD

if TYPE_CHECKING:
    from .family import Family


class JointEnd(NamedTuple):
    """One end of a joint: a point on a chunk, or in the world."""

    family: "Family | None"
    """None for the world."""
    chunk: int
    point: tuple[float, float]
    """In the asset's coordinates, or the world's."""


def joint_end(family: "Family | None", chunk: int, point: Point | None) -> JointEnd:
    if family is None or chunk == WORLD:
        family, chunk = None, WORLD
        point = (0.0, 0.0) if point is None else point
    elif family.actor_of(chunk) is None:
        raise FractureError(f"chunk {chunk} is in no actor, so no joint can hold it")
    elif point is None:
        point = family.chunks.centroid[chunk]
    if not (math.isfinite(point[0]) and math.isfinite(point[1])):
        raise FractureError(f"a joint's point must be finite, got ({point[0]}, {point[1]})")
    return JointEnd(family, int(chunk), (float(point[0]), float(point[1])))


class Joint:
    """Made by `Family.join`, or from an asset's internal joints."""

    def __init__(self, a: JointEnd, b: JointEnd, internal: int | None = None) -> None:
        self.ends = [a, b]
        self.internal = internal
        """Its index in `asset.joints`, if it came from there."""
        self.released = False
        self._due = False
        self._filed: list[tuple[Family, int]] = []
        self.active = self._file()
        """False while both ends are in one actor."""
        self._registry = self.families[0].registry
        self.id = self._registry._enrol(self)

    @property
    def families(self) -> "list[Family]":
        """The one or two that its ends are on."""
        return list(dict.fromkeys(end.family for end in self.ends if end.family is not None))

    @property
    def actors(self) -> tuple[Actor | None, Actor | None]:
        """None for the world, or for an end that is gone."""
        if self.released:
            raise ReleasedError(f"joint {self.id} has been released")
        a, b = (family._actor_at(chunk) if family else None for family, chunk, _ in self.ends)
        return a, b

    def release(self) -> None:
        """Removes it, with no event."""
        if self.released:
            raise ReleasedError(f"joint {self.id} has been released")
        self._unfile()
        self.released, self.active = True, False
        self._registry._strike(self.id)

    def _file(self) -> bool:
        """Lists it under its actors. Returns whether they differ."""
        a, b = self.actors
        self._filed = [(actor.family, actor.index) for actor in dict.fromkeys((a, b)) if actor]
        for family, index in self._filed:
            family._joints.setdefault(index, {})[self] = None
        return a is not b

    def _unfile(self) -> None:
        for family, index in self._filed:
            joints = family._joints.get(index, {})
            joints.pop(self, None)
            if not joints:
                family._joints.pop(index, None)
        self._filed = []

    def _touch(self) -> None:
        """Whichever of its families is processed next reports on it."""
        self._due = True
        for family in self.families:
            family._touched[self] = None

    def _settle(self) -> JointEvent | None:
        if not self._due or self.released:
            return None
        self._due, was_active, actors = False, self.active, self.actors
        if any(end.family and actor is None for end, actor in zip(self.ends, actors, strict=True)):
            self.release()
            return JointEvent(self, JointChange.UNREFERENCED, actors) if was_active else None
        self._unfile()
        self.active = self._file()
        if not self.active:
            return None
        return JointEvent(self, JointChange.CHANGED if was_active else JointChange.EXTERNAL, actors)


def settle_joints(families: "Iterable[Family]") -> list[JointEvent]:
    touched: list[Joint] = []
    for family in families:
        touched += sorted(family._touched, key=lambda joint: joint.id)
        family._touched.clear()
    return [event for joint in touched if (event := joint._settle())]
