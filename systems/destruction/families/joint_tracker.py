"""Keeps each joint on the chunk that it was put on, however that chunk's piece splits.

Each joint entity on a destructible has a *twin* in the toolkit, whose events it follows.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ....ecs import App
from ....psr import Plain, Vec2
from ... import fracture
from ...fracture import ActorGraph
from ...fracture.family_data import LivingChunks
from ...physics import Joint, JointChange, JointType, Physics
from ..model import Breakable, Destructibles, Piece


class _End(NamedTuple):
    """An end of a joint that is on something breakable."""

    side: int
    """It is 0 for the joint's `a`, and 1 for its `b`."""
    breakable: Breakable


class _Tracked(NamedTuple):
    """The joint that a twin stands for."""

    entity: int
    ends: list[_End]


class JointTracker:
    """Pairs joint entities with their twins, and moves or destroys them as the twins say."""

    def __init__(self, app: App) -> None:
        self.restored_chunks: dict[int, list[int]] = {}
        """A joint that is listed here gets these chunks when it is next tracked."""
        self._app = app
        self._joints = app.service(Physics).joints
        self._breakables = app.service(Destructibles).breakables
        self._twins: dict[int, fracture.Joint] = {}
        self._tracked: dict[fracture.Joint, _Tracked] = {}

    def track(self, entity: int, joint: Joint) -> None:
        """Gives a joint a new twin, if either of its ends is on something breakable."""
        if not self._app.simulates:
            return
        self.untrack(entity)
        restored = iter(self.restored_chunks.pop(entity, ()))
        ends = []
        places = []
        for side, holder in enumerate((joint.a, joint.b)):
            breakable = self._breakable_of(holder)
            if holder is None or breakable is None or joint.anchors is None:
                continue
            piece = self._app.component(holder, Piece)
            point = joint.anchors[side] + piece.origin
            chunk = next(restored, -1)
            owners = breakable.family.actor_indices
            if not (0 <= chunk < len(owners) and owners[chunk] == piece.actor):
                chunk = ActorGraph(breakable.actor_of(piece)).nearest_chunk(point)
            ends.append(_End(side, breakable))
            places.append((breakable.family, chunk, point))
        if not places:
            return
        family, chunk, point = places[0]
        other, other_chunk, other_point = places[1] if places[1:] else (None, fracture.WORLD, None)
        twin = family.join(chunk, other, other_chunk, point=point, other_point=other_point)
        self._twins[entity] = twin
        self._tracked[twin] = _Tracked(entity, ends)

    def _breakable_of(self, holder: int | None) -> Breakable | None:
        """Returns None also for a piece that is just leaving its family."""
        piece = self._app.try_component(holder, Piece)
        if piece is None or piece.source not in self._breakables:
            return None
        breakable = self._breakables[piece.source]
        return breakable if breakable.entities.get(piece.actor) == holder else None

    def track_all_on(self, holder: int) -> None:
        """Tracks afresh every joint that has an end on an entity."""
        for entity in self._joints.on(holder):
            self.track(entity, self._app.component(entity, Joint))

    def untrack(self, entity: int, *_: object) -> None:
        """Releases a joint's twin, if it has one."""
        twin = self._twins.pop(entity, None)
        if twin is not None:
            del self._tracked[twin]
            if not twin.released:
                twin.release()

    def follow(
        self, events: Iterable[tuple[Breakable, fracture.JointEvent]], quietly: bool
    ) -> None:
        """Does to joints what has happened to their twins, and announces each at most once.

        Call it once every split has its entities.
        """
        latest = {event.joint: (breakable, event.kind) for breakable, event in events}
        for twin, (breakable, kind) in latest.items():
            if twin.internal is not None:
                if _is_lost(twin):
                    continue
                entity = self._spawn_assets_joint(breakable, twin, twin.internal)
            elif twin not in self._tracked:
                continue
            elif _is_lost(twin):
                self._joints.destroy(self._tracked[twin].entity, JointChange.UNREFERENCED)
                continue
            else:
                entity = self._move_ends(twin)
            if not quietly:
                self._joints.announce(entity, JointChange(kind.value))

    def follow_dormant(self, holder: int) -> None:
        """Moves the joints that lie within one piece of a split, of which the toolkit is silent."""
        for entity in self._joints.on(holder):
            twin = self._twins.get(entity)
            if twin is None:
                continue
            if _is_lost(twin):
                self._joints.destroy(entity, JointChange.UNREFERENCED)
            elif not twin.active:
                self._move_ends(twin)

    def _holder_of(self, breakable: Breakable, end: fracture.JointEnd) -> tuple[int, Vec2]:
        """Returns the piece that has a twin's end now, and the end's place in that one's frame."""
        holder = breakable.entities[int(breakable.family.actor_indices[end.chunk])]
        return holder, Vec2(*end.point) - self._app.component(holder, Piece).origin

    def _move_ends(self, twin: fracture.Joint) -> int:
        """Moves a joint onto the pieces that its twin is on, and returns its entity."""
        entity, ends = self._tracked[twin]
        joint = self._app.component(entity, Joint)
        has_moved = False
        for (side, breakable), twins_end in zip(ends, twin.ends, strict=False):
            holder, anchor = self._holder_of(breakable, twins_end)
            if holder != (joint.a, joint.b)[side]:
                self._joints.move_end(entity, side, holder, anchor)
                has_moved = True
        if has_moved:
            self._joints.rebuild(entity)
        return entity

    def _spawn_assets_joint(
        self, breakable: Breakable, internal: fracture.Joint, index: int
    ) -> int:
        """Makes an entity, like any other joint's, of a joint that is part of an asset."""
        (a, on_a), (b, on_b) = (self._holder_of(breakable, end) for end in internal.ends)
        kind = JointType(breakable.family.asset.joints[index].type)
        joint = Joint(kind, a, b, anchors=(on_a, on_b), collide=False)
        chunks = [end.chunk for end in internal.ends]
        internal.release()
        (entity,) = self._app.spawn_built([[joint]])
        self.restored_chunks[entity] = chunks
        self.track(entity, joint)
        return entity

    def save(self, living: Mapping[int, LivingChunks]) -> Plain:
        """Returns the chunks that each joint is on, by the numbers that a save gives them."""
        saved = []
        for entity, twin in sorted(self._twins.items()):
            pairs = zip(self._tracked[twin].ends, twin.ends, strict=False)
            chunks = [living[end.breakable.source].chunk(held.chunk) for end, held in pairs]
            saved.append([entity, chunks])
        return saved

    def clear(self) -> None:
        """Forgets all joints."""
        self._twins = {}
        self._tracked = {}
        self.restored_chunks = {}


def _is_lost(twin: fracture.Joint) -> bool:
    """The toolkit has not heard yet if an end was on a speck, which is dropped after the split."""
    return twin.released or any(
        end.family and not actor for end, actor in zip(twin.ends, twin.actors, strict=True)
    )
