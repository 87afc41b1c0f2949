"""Gives each joint on a destructible a twin in the toolkit, and follows that twin's events."""

from collections.abc import Iterable, Mapping

from ....ecs import App
from ....psr import Plain, Vec2
from ... import fracture
from ...fracture import ActorGraph
from ...fracture.family_data import LivingChunks
from ...physics import Joint, JointChange, JointType, Physics
from ..model import Breakable, Piece


class JointTracker:
    def __init__(self, app: App, breakables: Mapping[int, Breakable]) -> None:
        self.restored_chunks: dict[int, list[int]] = {}
        self._app = app
        self._joints = app.service(Physics).joints
        self._breakables = breakables
        self._twins: dict[int, fracture.Joint] = {}
        self._owners: dict[fracture.Joint, tuple[int, list[tuple[int, Breakable]]]] = {}
        """The joint's entity, and for each end that can break, its side and what it is on."""

    def track(self, entity: int, joint: Joint) -> None:
        if not self._app.simulates:
            return
        self.untrack(entity)
        saved = iter(self.restored_chunks.pop(entity, ()))
        sides, ends = [], []
        for side, holder in enumerate((joint.a, joint.b)):
            piece = self._app.try_component(holder, Piece)
            breakable = piece and self._breakables.get(piece.source)
            is_held = piece and breakable and breakable.entities.get(piece.actor) == holder
            if piece and breakable and is_held and joint.anchors is not None:
                point = joint.anchors[side] + piece.origin
                chunk, labels = next(saved, -1), breakable.family.actor_indices
                if not (0 <= chunk < len(labels) and labels[chunk] == piece.actor):
                    chunk = ActorGraph(breakable.family.actor(piece.actor)).nearest_chunk(point)
                sides.append((side, breakable))
                ends.append((breakable.family, chunk, point))
        if ends:
            (family, chunk, point), *far = ends
            other, other_chunk, other_point = far[0] if far else (None, fracture.WORLD, None)
            twin = family.join(chunk, other, other_chunk, point=point, other_point=other_point)
            self._twins[entity], self._owners[twin] = twin, (entity, sides)

    def track_all_on(self, holder: int) -> None:
        for entity in self._joints.on(holder):
            self.track(entity, self._app.component(entity, Joint))

    def untrack(self, entity: int, *_: object) -> None:
        if (twin := self._twins.pop(entity, None)) is not None:
            del self._owners[twin]
            if not twin.released:
                twin.release()

    def follow(
        self, events: Iterable[tuple[Breakable, fracture.JointEvent]], quietly: bool
    ) -> None:
        """Call it once every split has its entities. A joint is reported at most once."""
        latest = {event.joint: (breakable, event.kind) for breakable, event in events}
        for twin, (breakable, kind) in latest.items():
            if twin.internal is not None:
                entity = None if _is_lost(twin) else self._realize(breakable, twin, twin.internal)
            elif twin not in self._owners:
                continue
            elif _is_lost(twin):
                self._joints.destroy(self._owners[twin][0], JointChange.UNREFERENCED)
                continue
            else:
                entity = self._move(twin)
            if entity is not None and not quietly:
                self._joints.announce(entity, JointChange(kind.value))

    def settle_dormant(self, holder: int) -> None:
        """The toolkit is silent on a joint within one piece, but that piece may have changed."""
        for entity in self._joints.on(holder):
            twin = self._twins.get(entity)
            if twin is not None and _is_lost(twin):
                self._joints.destroy(entity, JointChange.UNREFERENCED)
            elif twin is not None and not twin.active:
                self._move(twin)

    def _holder(self, breakable: Breakable, end: fracture.JointEnd) -> tuple[int, Vec2]:
        holder = breakable.entities[int(breakable.family.actor_indices[end.chunk])]
        return holder, Vec2(*end.point) - self._app.component(holder, Piece).origin

    def _move(self, twin: fracture.Joint) -> int:
        entity, sides = self._owners[twin]
        joint, moved = self._app.component(entity, Joint), False
        for (side, breakable), end in zip(sides, twin.ends, strict=False):
            holder, anchor = self._holder(breakable, end)
            if holder != (joint.a, joint.b)[side]:
                self._joints.move_end(entity, side, holder, anchor)
                moved = True
        if moved:
            self._joints.rebuild(entity)
        return entity

    def _realize(self, breakable: Breakable, internal: fracture.Joint, index: int) -> int:
        """An asset's joint becomes an entity like any other joint."""
        (a, on_a), (b, on_b) = (self._holder(breakable, end) for end in internal.ends)
        kind = JointType(breakable.family.asset.joints[index].type)
        joint = Joint(kind, a, b, anchors=(on_a, on_b), collide=False)
        chunks = [end.chunk for end in internal.ends]
        internal.release()
        (entity,) = self._app.spawn_built([[joint]])
        self.restored_chunks[entity] = chunks
        self.track(entity, joint)
        return entity

    def save(self, living: Mapping[int, LivingChunks]) -> Plain:
        return [
            [
                entity,
                [
                    living[breakable.source].chunk(end.chunk)
                    for (_, breakable), end in zip(self._owners[twin][1], twin.ends, strict=False)
                ],
            ]
            for entity, twin in sorted(self._twins.items())
        ]

    def clear(self) -> None:
        self._twins, self._owners, self.restored_chunks = {}, {}, {}


def _is_lost(twin: fracture.Joint) -> bool:
    """The toolkit has not heard yet if an end was on a speck, which is dropped after the split."""
    return twin.released or any(
        end.family and not actor for end, actor in zip(twin.ends, twin.actors, strict=True)
    )
