"""The forces of the last step, for what works out stresses from them."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pymunk

from ....psr import Vec2
from ...geometry import Floats, Ints
from ..space import Bodies, BodyIndex, BodyStates, Trait
from .impacts import Impact
from .loads import Forces, JointLoads, Load, presses_on


class Activity(NamedTuple):
    """A row for each of our dynamic bodies that was awake in the last step."""

    entities: Ints
    forces: Floats
    """This is the sum of the sizes of all the forces on each body."""
    spins: Floats


class ForceMeter:
    """Tells what acted on a body in the last step: contacts, joints and the game's own forces."""

    def __init__(self, bodies: Bodies) -> None:
        self.on_blows: Callable[[list[Impact], float], object] = lambda *_: None
        """This is called with a step's impacts and seconds, if one struck what can break."""
        self._bodies = bodies
        self._states: tuple[BodyStates, BodyStates] | None = None
        self._forces: dict[int, list[float]] = {}
        self._pushes: dict[int, list[list[float]]] = {}
        self._shared_loads: JointLoads | None = None
        self._loads_for_queries: JointLoads | None = None

    def note_forces(self) -> None:
        """Notes the game's forces, before the step in which they act."""
        self._forces = self._bodies.state.acting
        self._pushes = self._bodies.state.pushing

    def note_step(self, states: tuple[BodyStates, BodyStates] | None) -> None:
        """Notes the bodies' states from before and after a step. None forgets the last step."""
        self._states = states
        self._loads_for_queries = None

    def joint_loads(self) -> JointLoads:
        """Returns the object that gives the loads of the last step's constraints."""
        return self._shared_loads or JointLoads(self._bodies.space, self._states, self._force_on)

    @contextlib.contextmanager
    def reading_many(self, is_query: bool = False) -> Iterator[None]:
        """Within the block, works out each jointed assembly only once.

        Queries share that work until the next step. The simulation does not use their results,
        whose rounding depends on what was asked first.
        """
        if is_query:
            self._loads_for_queries = self._loads_for_queries or self.joint_loads()
            self._shared_loads = self._loads_for_queries
        else:
            self._shared_loads = self.joint_loads()
        try:
            yield
        finally:
            self._shared_loads = None

    def _force_on(self, body: pymunk.Body) -> Sequence[float]:
        rigid = self._bodies.by_body.get(body)
        return self._forces.get(rigid.entity if rigid else 0, (0.0, 0.0, 0.0))

    def forces_on(self, entity: int) -> Forces:
        """Returns all that acted on a body in the last step. It is empty unless that is dynamic."""
        body = self._bodies.by_entity[entity].body
        space = self._bodies.space
        if not space.current_time_step or body.body_type != pymunk.Body.DYNAMIC:
            return Forces([], [], [], 0.0)
        pushes = [
            Load(Vec2(*body.local_to_world((x, y))), Vec2(*force), 0.0, None)
            for x, y, *force in self._pushes.get(entity, ())
        ]
        joints = self.joint_loads()
        turning = float(joints.unexplained(body)[2]) / space.current_time_step
        return Forces(presses_on(body, space), joints.on(body), pushes, turning)

    @property
    def has_pushes(self) -> bool:
        """Whether the game pushed on a breakable body. Pushes that cancel load it at rest."""
        return bool(self._pushes)

    def activity(self) -> Activity:
        """Returns, cheaply, how much acted on each of our dynamic bodies that was awake."""
        if self._states is None or not self._bodies.space.current_time_step:
            return Activity(np.empty(0, np.int64), np.empty(0), np.empty(0))
        before, after = self._states
        index = after.body_index
        forces = self._summed_forces(index)
        spins = after.states[:, 5]
        is_awake = (forces > 0) | (spins != 0)
        if before.body_index is index:  # a sleeper keeps its last velocity
            is_awake &= (before.states != after.states).any(axis=1) | (forces > 0)
        is_awake &= after.trait(Trait.MASS, np.inf) < np.inf
        entities = self._bodies.poses.entity[index.rows[is_awake]]
        return Activity(entities, forces[is_awake], spins[is_awake])

    def _summed_forces(self, index: BodyIndex) -> Floats:
        """Adds up the sizes of the contacts, constraints and pushes on each body of a batch."""
        bodies = self._bodies
        space = bodies.space
        contacts = bodies.reader.contacts(space, None)
        ids = contacts.ids.ravel()
        sizes = np.abs(contacts.impulse).repeat(2)
        pulls = [(joint.a.id, joint.b.id, joint.impulse) for joint in space.constraints]
        if pulls:
            a_ids, b_ids, impulses = zip(*pulls, strict=True)
            ids = np.concatenate([ids, a_ids, b_ids])
            sizes = np.append(sizes, np.abs(impulses + impulses))
        # The first bin takes the bodies that are not in the batch, whose place is -1.
        sums = np.bincount(index.places(ids) + 1, sizes, len(index.ids) + 1)[1:]
        forces: Floats = sums / space.current_time_step
        for entity in self._pushes.keys() & bodies.by_entity.keys():
            size = sum(abs(complex(x, y)) for _, _, x, y in self._pushes[entity])
            forces[index.rows == bodies.by_entity[entity].row] += size
        return forces
