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
    """This is the family that the end is on, or None for the world."""
    chunk: int
    point: tuple[float, float]
    """This is in the asset's coordinates, or for the world in the world's."""


def joint_end(family: "Family | None", chunk: int, point: Point | None) -> JointEnd:
    """Returns a checked end of a joint. Raises `FractureError`.

    The point defaults to the chunk's centroid, or to the world's origin.
    """
    if family is None or chunk == WORLD:
        family = None
        chunk = WORLD
        point = (0.0, 0.0) if point is None else point
    elif family.actor_of(chunk) is None:
        raise FractureError(f"chunk {chunk} is in no actor, so no joint can hold it")
    elif point is None:
        point = family.chunks.centroid[chunk]
    if not (math.isfinite(point[0]) and math.isfinite(point[1])):
        raise FractureError(f"a joint's point must be finite, got ({point[0]}, {point[1]})")
    return JointEnd(family, int(chunk), (float(point[0]), float(point[1])))


class Joint:
    """Links two chunks, or a chunk and the world, and follows them from actor to actor.

    `Family.join` makes one, and a new family makes one for each of its asset's internal joints. The
    toolkit does not simulate it, but sends a `JointEvent` when its actors change.
    """

    def __init__(self, a: JointEnd, b: JointEnd, internal: int | None = None) -> None:
        self.ends = [a, b]
        self.internal = internal
        """This is its index in `asset.joints`, if it came from there."""
        self.released = False
        self._is_stale = False
        self._listed_under: list[tuple[Family, int]] = []
        self.active = self._list_under_actors()
        """This is false while both ends are in one actor, when the joint is called dormant."""
        self._registry = self.families[0].registry
        self.id = self._registry._register(self)

    @property
    def families(self) -> "list[Family]":
        """Returns the one or two families that its ends are on."""
        return list(dict.fromkeys(end.family for end in self.ends if end.family is not None))

    @property
    def actors(self) -> tuple[Actor | None, Actor | None]:
        """Returns the actor at each end, with None for the world or for an end that is gone.

        Raises `ReleasedError` if the joint has been released.
        """
        if self.released:
            raise ReleasedError(f"joint {self.id} has been released")
        a, b = (family._actor_at(chunk) if family else None for family, chunk, _ in self.ends)
        return a, b

    def release(self) -> None:
        """Removes the joint, with no event. Raises `ReleasedError` if it is removed already."""
        if self.released:
            raise ReleasedError(f"joint {self.id} has been released")
        self._unlist()
        self.released = True
        self.active = False
        self._registry._unregister(self.id)

    def _list_under_actors(self) -> bool:
        """Enters the joint in its actors' lists, and returns whether its ends are apart."""
        a, b = self.actors
        self._listed_under = [
            (actor.family, actor.index) for actor in dict.fromkeys((a, b)) if actor
        ]
        for family, index in self._listed_under:
            family._joints.setdefault(index, {})[self] = None
        return a is not b

    def _unlist(self) -> None:
        for family, index in self._listed_under:
            joints = family._joints.get(index, {})
            joints.pop(self, None)
            if not joints:
                family._joints.pop(index, None)
        self._listed_under = []

    def _mark_stale(self) -> None:
        """Notes that an end's actor has ended, for the next `process` of either family."""
        self._is_stale = True
        for family in self.families:
            family._stale_joints[self] = None

    def _update(self) -> JointEvent | None:
        """Moves a stale joint to its ends' new actors, and returns the event for that, if any."""
        if not self._is_stale or self.released:
            return None
        self._is_stale = False
        was_active = self.active
        actors = self.actors
        has_lost_end = any(
            end.family and actor is None for end, actor in zip(self.ends, actors, strict=True)
        )
        if has_lost_end:
            self.release()
            return JointEvent(self, JointChange.UNREFERENCED, actors) if was_active else None
        self._unlist()
        self.active = self._list_under_actors()
        if not self.active:
            return None
        return JointEvent(self, JointChange.CHANGED if was_active else JointChange.EXTERNAL, actors)


def update_joints(families: "Iterable[Family]") -> list[JointEvent]:
    """Updates the families' stale joints, oldest first, and returns their events."""
    stale: list[Joint] = []
    for family in families:
        stale += sorted(family._stale_joints, key=lambda joint: joint.id)
        family._stale_joints.clear()
    events = [joint._update() for joint in stale]
    return [event for event in events if event is not None]
