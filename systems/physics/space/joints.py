"""Keeps the pymunk constraints of each `Joint`. One whose ends cannot move has none until one can.

In this module, `entity` is the entity that has the joint, and not one of the bodies that it holds.
"""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pymunk

from ....ecs import LARGEST, App, Draft, Transform
from ....psr import Plain, SceneError, Vec2
from ....psr.fields import state
from ..components import PLACEMENT, Body, Joint, JointChange, JointEvent
from .bodies import Bodies
from .constraints import can_turn, load_of, make_constraints, set_motor


@dataclass(eq=False)
class _Rig:
    """A joint, and what has been built for it."""

    joint: Joint
    ends: tuple[int | None, ...] = ()
    """These were the joint's `a` and `b` when it was last built."""
    constraints: list[pymunk.Constraint] = field(default_factory=list)
    """`load_of` says which of these carry the pull, and which the torque."""
    motor: pymunk.SimpleMotor | None = None


class Joints:
    """Builds, rebuilds and breaks joints, and finds the joints on a body."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app = app
        self._bodies = bodies
        self.kept = KeptLoads()
        self._rigs: dict[int, _Rig] = {}
        self._joints_by_body: dict[int | None, dict[int, None]] = {}
        self._breakable: dict[int, _Rig] = {}
        self._shapeless: dict[int, pymunk.Body] = {}
        """For each joint whose moving ends have no shapes, this has one of those bodies."""

    # Hooks of the `joint` component.

    @staticmethod
    def check(draft: Draft, joint: Joint) -> None:
        """Fills in a missing `a`. Raises `SceneError` unless the joint then has two ends."""
        if joint.a is None:
            candidates = (entity for entity in (draft.entity, draft.parent) if entity)
            joint.a = next((entity for entity in candidates if draft.get(Body, entity)), None)
        _check_ends(joint)

    @staticmethod
    def check_edit(_: int, joint: Joint, name: str) -> None:
        """Raises `SceneError` if an edit would leave the joint without two ends."""
        if name in PLACEMENT:
            _check_ends(joint)

    def add(self, entity: int, joint: Joint) -> None:
        """Builds a new joint. One that has no anchors yet is placed where its bodies are."""
        self._rigs[entity] = _Rig(joint)
        vars(joint)["_read_loads"] = functools.partial(self._load_of, entity)
        if joint.anchors is None:
            self._place(entity, joint)
        self.rebuild(entity)

    def edit(self, entity: int, joint: Joint, name: str) -> None:
        """Applies a change to the joint's field `name`."""
        motor = self._rigs[entity].motor
        if name in PLACEMENT and not self._app.restoring:
            self._place(entity, joint)
        if name.startswith("motor_") and motor is not None:
            set_motor(motor, joint)
        else:
            self.rebuild(entity)

    def remove(self, entity: int) -> None:
        """Removes a joint's constraints, and forgets it."""
        if rig := self._rigs.pop(entity, None):
            self._dismantle(entity, rig)
            self.kept.by_joint.pop(entity, None)
            del vars(rig.joint)["_read_loads"]

    def placing(self, joint: Joint) -> tuple[float, ...]:
        """Returns the rounded pose of `a` as `b` sees it. A reload rebuilds if that changes."""
        a = self._transform_of(joint.a)
        b = self._transform_of(joint.b)
        pose = (*b.to_local(a.world_position), a.world_angle - b.world_angle)
        return tuple(round(number, 4) for number in pose)

    # Questions.

    @property
    def events_sent(self) -> int:
        """The number of joint events so far."""
        return self._bodies.state.joint_events

    @property
    def constraint_count(self) -> int:
        """The number of pymunk constraints that all the joints have."""
        return sum(len(rig.constraints) for rig in self._rigs.values())

    def on(self, body_entity: int) -> list[int]:
        """Returns the entities of the joints that hold a body, in order."""
        return sorted(self._joints_by_body.get(body_entity, ()))

    def on_any(self, body_entities: Iterable[int]) -> list[int]:
        """Returns the entities of the joints that hold any of these bodies, in order."""
        held = self._joints_by_body.keys() & body_entities
        return sorted({joint for body in held for joint in self._joints_by_body[body]})

    def constraints(self, entity: int) -> list[pymunk.Constraint]:
        """Returns a joint's pymunk constraints. Raises `SceneError` if the entity has no joint."""
        self._app.component(entity, Joint)
        return list(self._rigs[entity].constraints)

    def ends(self, joint: Joint) -> tuple[Vec2, Vec2]:
        """Returns where a joint's two ends are in the world."""
        on_a, on_b = joint.anchors or (Vec2(), Vec2())
        a = self._transform_of(joint.a)
        b = self._transform_of(joint.b)
        return a.to_world(on_a), b.to_world(on_b)

    def all_loads(self) -> dict[int, Sequence[float]]:
        """Returns the force and the torque that each joint carries."""
        return {entity: self._load_of(entity) for entity in self._rigs}

    def _load_of(self, entity: int) -> Sequence[float]:
        dt = self._bodies.space.current_time_step
        return self.kept.by_joint.get(entity) or load_of(self._rigs[entity].constraints, dt)

    def _transform_of(self, entity: int | None) -> Transform:
        return self._app.try_component(entity, Transform) or Transform()

    # The host's constraints.

    def check_may_be_fixed(self, entity: int, body: Body) -> None:
        """Raises `SceneError` if a constraint of the host's needs this entity's body to be dynamic.

        pymunk aborts on a constraint with no dynamic end. Ours wait, but a host's cannot.
        """
        rigid = self._bodies.by_entity.get(entity)
        loan = self._bodies.on_offer or self._bodies.loans.get(entity)
        if rigid is not None and rigid.component is body:
            pymunk_body = rigid.body
        elif body.adopted and loan:
            pymunk_body = loan.body
        else:
            return
        if self.needing_it_dynamic(entity, pymunk_body):
            raise SceneError("a constraint of the host's needs this body to be dynamic")

    def needing_it_dynamic(self, body_entity: int, body: pymunk.Body) -> list[pymunk.Constraint]:
        """Returns the host's constraints on a body whose other ends cannot move."""
        rigs = (self._rigs[joint] for joint in self.on(body_entity))
        of_joints = {constraint for rig in rigs for constraint in rig.constraints}
        found = []
        for constraint in body.constraints:
            if self._bodies.changer.has(constraint) and constraint not in of_joints:
                other = constraint.b if constraint.a is body else constraint.a
                if other.body_type != pymunk.Body.DYNAMIC:
                    found.append(constraint)
        return found

    # Building.

    def _place(self, entity: int, joint: Joint) -> None:
        """Works out the joint's `anchors` and `rest_angle` from where its bodies are now."""
        parent = self._transform_of(self._app.parent(entity))
        a = self._transform_of(joint.a)
        b = self._transform_of(joint.b)
        on_a = a.world_position if joint.at is None else parent.to_world(joint.at)
        if joint.b_at is not None:
            on_b = parent.to_world(joint.b_at)
        elif joint.is_point:
            on_b = on_a
        elif joint.b is None:  # `a` hangs from the point `at`
            on_b = on_a
            on_a = a.world_position
        else:
            on_b = b.world_position
        vars(joint).update(
            anchors=(a.to_local(on_a), b.to_local(on_b)),
            rest_angle=math.radians(a.world_angle - b.world_angle),
        )

    def move_end(self, entity: int, side: int, holder: int, anchor: Vec2) -> None:
        """Hands end 0 or 1 to another body that lies at the same angle. Call `rebuild` after."""
        joint = self._rigs[entity].joint
        anchors = list(joint.anchors or ())
        anchors[side] = anchor
        vars(joint)["a" if side == 0 else "b"] = holder
        vars(joint)["anchors"] = tuple(anchors)

    def release(self, body_entity: int) -> None:
        """Takes out the constraints on a body that is about to change its type or to go."""
        for entity in self.on(body_entity):
            self._remove_constraints(entity, self._rigs[entity])

    def rebuild(self, entity: int) -> None:
        """Makes a joint's constraints anew from its fields."""
        rig = self._rigs[entity]
        joint = rig.joint
        self._app.mark_changed(entity)
        self._dismantle(entity, rig)
        rig.ends = (joint.a, joint.b)
        for end in rig.ends:
            self._joints_by_body.setdefault(end, {})[entity] = None
        if joint.length is None and not joint.is_point:
            distance = math.dist(*self.ends(joint))
            vars(joint)["length"] = min(max(distance, joint.min_length), LARGEST)
        self._bodies.changer.between_steps(self._add_constraints, entity, rig)

    def _dismantle(self, entity: int, rig: _Rig) -> None:
        """Removes a joint's constraints, and its entries in our tables by body."""
        self._remove_constraints(entity, rig)
        self._breakable.pop(entity, None)
        self._shapeless.pop(entity, None)
        for end in set(rig.ends):
            del self._joints_by_body[end][entity]
            if not self._joints_by_body[end]:
                del self._joints_by_body[end]

    def _remove_constraints(self, entity: int, rig: _Rig) -> None:
        changer = self._bodies.changer
        if rig.constraints:
            load = load_of(rig.constraints, self._bodies.space.current_time_step)
            self.kept.by_joint.setdefault(entity, list(load))
            changer.between_steps(changer.remove_constraints, rig.constraints)
        rig.constraints = []
        rig.motor = None

    def _add_constraints(self, entity: int, rig: _Rig) -> None:
        if self._rigs.get(entity) is not rig or rig.constraints:
            return  # it has gone, or been built, while this waited for a step's end
        joint = rig.joint
        a, b = map(self._body_in_space, rig.ends)
        if a is None or b is None or a is b:
            return
        moving = [body for body in (a, b) if body.body_type == pymunk.Body.DYNAMIC]
        if not moving:
            return
        settings = self._app.settings
        dt = 1 / (settings.tick_rate * settings.substeps)
        rig.constraints = make_constraints(joint, a, b, dt)
        if joint.motor_torque > 0 and can_turn(a, b):
            rig.motor = pymunk.SimpleMotor(b, a, 0)
            set_motor(rig.motor, joint)
            rig.constraints.append(rig.motor)
        collide = not joint.is_point if joint.collide is None else joint.collide
        for constraint in rig.constraints:
            constraint.collide_bodies = collide or joint.b is None
        self._bodies.space.add(*rig.constraints)
        if min(joint.break_force, joint.break_torque) < math.inf:
            self._breakable[entity] = rig
        if not any(body.shapes for body in moving):
            self._shapeless[entity] = moving[0]

    def _body_in_space(self, entity: int | None) -> pymunk.Body | None:
        """Returns the body of a joint's end, or None if that is not in the Space."""
        if entity is None:
            return self._bodies.space.static_body
        rigid = self._bodies.by_entity.get(entity)
        return rigid.body if rigid and rigid.body.space is self._bodies.space else None

    # After each step.

    def wake_shapeless(self) -> None:
        """Keeps jointed bodies with no shapes awake.

        As pymunk frees a Space, it wakes sleepers by their shapes, and crashes on one with none.
        """
        for body in self._shapeless.values():
            body.activate()

    def break_overloaded(self, dt: float) -> None:
        """Breaks each joint that the last step pulled or twisted harder than it can bear."""
        self.kept.by_joint.clear()
        for entity, rig in sorted(self._breakable.items()):
            pull, twist = load_of(rig.constraints, dt)
            is_overloaded = pull > rig.joint.break_force or twist > rig.joint.break_torque
            if is_overloaded and entity in self._rigs:
                self.destroy(entity, JointChange.BROKEN)

    def announce(self, entity: int, kind: JointChange) -> None:
        """Emits a `JointEvent`."""
        joint = self._rigs[entity].joint
        self._bodies.state.joint_events += 1
        self._app.emit(JointEvent(entity, kind, joint.a, joint.b, self.ends(joint)[0]))

    def destroy(self, entity: int, kind: JointChange) -> None:
        """Announces a joint's end, and removes it. An entity that is nothing else goes with it."""
        self.announce(entity, kind)
        app = self._app
        is_only_joint = all(
            isinstance(component, Joint | Transform) for component in app.components(entity)
        )
        if is_only_joint and not app.children(entity):
            app.despawn(entity)
        else:
            app.remove_component(entity, Joint)


def _check_ends(joint: Joint) -> None:
    if joint.a is None:
        raise SceneError("a joint needs `a`, an entity with a body")
    if joint.a == joint.b and (joint.at is None or joint.b_at is None):
        raise SceneError.at(None, "is the same as `a`; a joint holds two things", "b")


@dataclass
class KeptLoads:
    """The world's repository `shardkit_joint_loads`."""

    by_joint: dict[int, list[float]] = state(
        {},
        "A joint whose constraints are too new to have been stepped carries this force and torque.",
    )


class JointLoadStore:
    """The `Store` that takes the loads across a restore, and to mirrors."""

    def __init__(
        self, kept: KeptLoads, all_loads: Callable[[], dict[int, Sequence[float]]]
    ) -> None:
        self._kept = kept
        self._all_loads = all_loads

    def save(self) -> Plain:
        """Returns the loads of the joints that carry any."""
        loads = {joint: load for joint, load in sorted(self._all_loads().items()) if any(load)}
        return {
            "joints": np.array(list(loads), np.int64),
            "loads": np.array(list(loads.values()), np.float32).reshape(-1, 2),
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` returned, and returns a function that puts it in place."""
        loads = np.abs(np.asarray_chkfinite(data["loads"], float)).reshape(-1, 2).tolist()
        by_joint = dict(zip(map(int, data["joints"]), loads, strict=True))
        return lambda: setattr(self._kept, "by_joint", by_joint)

    def clear(self) -> None:
        """Forgets the kept loads."""
        self._kept.by_joint = {}
