"""The forces of the last step, for what works out stresses from them."""

import contextlib
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray

from ....psr import Vec2
from ...geometry import Floats, Ints
from ..space import Bodies, BodyStates, Trait, presses_on
from .impacts import Impact
from .loads import Forces, JointLoads, Load


class Activity(NamedTuple):
    """A row for each of our dynamic bodies that was awake in the last step."""

    entities: Ints
    forces: Floats
    """This is the sum of the sizes of all the forces on each body."""
    levers: NDArray[np.complexfloating]
    """This is the sum of those sizes, each times its point in the body's own frame."""
    angles: Floats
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
        if rigid is None:
            return 0.0, 0.0, 0.0
        of_the_game = self._forces.get(rigid.entity, (0.0, 0.0, 0.0))
        return list(map(operator.add, of_the_game, self._bodies.steady.of_one(rigid.row)))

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

    def is_disturbed(self, body: pymunk.Body) -> bool:
        """Returns whether a static body has a constraint, or is touched by one that is awake."""
        contacts = self._bodies.reader.contacts(self._bodies.space)
        return bool(len(body.constraints) or (contacts.ids == body.id).any())

    @property
    def has_pushes(self) -> bool:
        """Whether the game pushed on a breakable body. Pushes that cancel load it at rest."""
        return bool(self._pushes)

    def activity(self) -> Activity:
        """Returns, cheaply, how much acted on each of our dynamic bodies that was awake."""
        if self._states is None or not self._bodies.space.current_time_step:
            nothing = np.empty(0)
            return Activity(np.empty(0, np.int64), nothing, nothing + 0j, nothing, nothing)
        before, after = self._states
        index = after.body_index
        forces, levers = self._summed_forces(after)
        spins = after.states[:, 5]
        is_awake = (forces > 0) | (spins != 0)
        if before.body_index is index:  # a sleeper keeps its last velocity
            is_awake &= (before.states != after.states).any(axis=1) | (forces > 0)
        is_awake &= after.trait(Trait.MASS, np.inf) < np.inf
        entities = self._bodies.poses.entity[index.rows[is_awake]]
        angles = after.states[is_awake, 2]
        return Activity(entities, forces[is_awake], levers[is_awake], angles, spins[is_awake])

    def _summed_forces(self, after: BodyStates) -> tuple[Floats, NDArray[np.complexfloating]]:
        """Returns the `forces` and the `levers` of `Activity`, for each body of a batch.

        A constraint counts as acting at the body's origin, since its true point never moves.
        """
        bodies = self._bodies
        space = bodies.space
        index = after.body_index

        def by_body(places: Ints, values: Floats) -> Floats:
            # The first bin takes the bodies that are not in the batch, whose place is -1.
            return np.bincount(places + 1, values, len(index.ids) + 1)[1:] / space.current_time_step

        contacts = bodies.reader.contacts(space).contacts()
        places = index.places(contacts.ids.ravel())
        sizes = np.abs(contacts.impulse).repeat(2)
        forces = by_body(places, sizes)
        weighted = sizes * (contacts.points[:, 0] + contacts.points[:, 1]).repeat(2) / 2
        x, y, angles = after.states[:, :3].T
        levers = by_body(places, weighted.real) + 1j * by_body(places, weighted.imag)
        levers = (levers - forces * (x + 1j * y)) * np.exp(-1j * angles)
        pulls = [(joint.a.id, joint.b.id, joint.impulse) for joint in space.constraints]
        if pulls:
            a_ids, b_ids, impulses = zip(*pulls, strict=True)
            forces += by_body(index.places(np.array(a_ids + b_ids)), np.abs(impulses + impulses))
        for entity in self._pushes.keys() & bodies.by_entity.keys():
            is_pushed = index.rows == bodies.by_entity[entity].row
            for at_x, at_y, *force in self._pushes[entity]:
                forces[is_pushed] += math.hypot(*force)
                levers[is_pushed] += math.hypot(*force) * complex(at_x, at_y)
        return forces, levers
