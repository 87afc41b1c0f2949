"""The forces of the last step, for what works out stresses from them."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats, Ints
from ..space import Bodies, BodyStates, Trait
from .impacts import Impact
from .loads import Forces, JointLoads, Load, presses_on


class Activity(NamedTuple):
    """A row for each of our dynamic bodies that was awake in the last step."""

    entities: Ints
    forces: Floats
    """The sizes of all that acted on it, added up."""
    spins: Floats


class ForceMeter:
    def __init__(self, bodies: Bodies) -> None:
        self.on_blows: Callable[[list[Impact], float], object] = lambda *_: None
        """Called after a step of so many seconds in which something that can break was struck."""
        self._bodies = bodies
        self._states: tuple[BodyStates, BodyStates] | None = None
        self._acted: dict[int, list[float]] = {}
        self._pushed: dict[int, list[list[float]]] = {}
        self._shared: JointLoads | None = None
        self._for_queries: JointLoads | None = None

    def note_forces(self) -> None:
        """Before a step."""
        self._acted, self._pushed = self._bodies.state.acting, self._bodies.state.pushing

    def note_step(self, states: tuple[BodyStates, BodyStates] | None) -> None:
        """With every body's state from before and after it."""
        self._states, self._for_queries = states, None

    def joint_loads(self) -> JointLoads:
        return self._shared or JointLoads(self._bodies.space, self._states, self._force_on)

    @contextlib.contextmanager
    def reading_many(self, is_query: bool = False) -> Iterator[None]:
        """In the block, each jointed assembly is worked out only once.

        Queries share that work until the next step. The simulation does not use theirs, whose
        rounding depends on what was asked first.
        """
        self._shared = (self._for_queries if is_query else None) or self.joint_loads()
        if is_query:
            self._for_queries = self._shared
        try:
            yield
        finally:
            self._shared = None

    def _force_on(self, body: pymunk.Body) -> Sequence[float]:
        rigid = self._bodies.by_body.get(body)
        return self._acted.get(rigid.entity if rigid else 0, (0.0, 0.0, 0.0))

    def forces_on(self, entity: int) -> Forces:
        body, space = self._bodies.by_entity[entity].body, self._bodies.space
        if not space.current_time_step or body.body_type != pymunk.Body.DYNAMIC:
            return Forces([], [], [], 0.0)
        pushes = [
            Load(Vec2(*body.local_to_world((x, y))), Vec2(*force), 0.0, None)
            for x, y, *force in self._pushed.get(entity, ())
        ]
        joints = self.joint_loads()
        turning = float(joints.unexplained(body)[2]) / space.current_time_step
        return Forces(presses_on(body, space), joints.on(body), pushes, turning)

    @property
    def has_pushes(self) -> bool:
        """They may cancel, and so load a thing that does not stir."""
        return bool(self._pushed)

    def activity(self) -> Activity:
        bodies, space = self._bodies, self._bodies.space
        if self._states is None or not space.current_time_step:
            return Activity(np.empty(0, np.int64), np.empty(0), np.empty(0))
        before, after = self._states
        index, contacts = after.body_index, bodies.reader.contacts(space, None)
        ids, sizes = contacts.ids.ravel(), np.abs(contacts.impulse).repeat(2)
        if pulls := [(own.a.id, own.b.id, own.impulse) for own in space.constraints]:
            a, b, impulses = zip(*pulls, strict=True)
            ids, sizes = np.concatenate([ids, a, b]), np.append(sizes, np.abs(impulses * 2))
        sums = np.bincount(index.places(ids) + 1, sizes, len(index.ids) + 1)[1:]
        forces = sums / space.current_time_step
        for entity in self._pushed.keys() & bodies.by_entity.keys():
            size = sum(abs(complex(x, y)) for _, _, x, y in self._pushed[entity])
            forces[index.rows == bodies.by_entity[entity].row] += size
        spins = after.states[:, 5]
        is_awake = (forces > 0) | (spins != 0)
        if before.body_index is index:  # a sleeper keeps its last velocity
            is_awake &= (before.states != after.states).any(axis=1) | (forces > 0)
        is_awake &= after.trait(Trait.MASS, np.inf) < np.inf
        return Activity(
            bodies.poses.entity[index.rows[is_awake]], forces[is_awake], spins[is_awake]
        )
