"""The pymunk constraints of each joint. One whose ends cannot move waits until one can."""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pymunk

from ....ecs import LARGEST, App, Draft, Transform
from ....psr import SceneError, Vec2
from ..components import PLACEMENT, Body, Joint, JointChange, JointEvent, JointType
from .bodies import Bodies
from .joint_loads import KeptLoads, carried_by


@dataclass(eq=False)
class _JointConstraints:
    joint: Joint
    ends: tuple[int | None, ...] = ()
    constraints: list[pymunk.Constraint] = field(default_factory=list)
    """The first carries the load."""
    motor: pymunk.SimpleMotor | None = None


class Joints:
    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app = app
        self._bodies = bodies
        self.kept = KeptLoads()
        self._rigged: dict[int, _JointConstraints] = {}
        self._on_body: dict[int | None, dict[int, None]] = {}
        self._breakable: dict[int, _JointConstraints] = {}
        self._shapeless: dict[int, pymunk.Body] = {}
        """For each joint whose moving ends have no shapes, one of those."""

    @staticmethod
    def check(draft: Draft, joint: Joint) -> None:
        if joint.a is None:
            joint.a = next(
                (e for e in (draft.entity, draft.parent) if e and draft.get(Body, e)), None
            )
        _check_ends(joint)

    def add(self, entity: int, joint: Joint) -> None:
        self._rigged[entity] = _JointConstraints(joint)
        vars(joint)["_read_loads"] = functools.partial(self._loads_of, entity)
        if joint.anchors is None:
            self._place(entity, joint)
        self.rebuild(entity)

    @staticmethod
    def check_edit(_: int, joint: Joint, name: str) -> None:
        if name in PLACEMENT:
            _check_ends(joint)

    def check_may_be_fixed(self, entity: int, body: Body) -> None:
        """pymunk aborts on a constraint with no dynamic end. Ours wait, but a host's cannot."""
        bodies, rigid = self._bodies, self._bodies.by_entity.get(entity)
        if rigid is not None and rigid.component is body:
            own = rigid.body
        elif body.adopted and (loan := bodies.on_offer or bodies.loans.get(entity)):
            own = loan.body
        else:
            return
        if any(self.needing_it_dynamic(entity, own)):
            raise SceneError("a constraint of the host's needs this body to be dynamic")

    def needing_it_dynamic(self, entity: int, body: pymunk.Body) -> list[pymunk.Constraint]:
        """The host's constraints on a body whose other ends cannot move."""
        ours = {each for joint in self.on(entity) for each in self._rigged[joint].constraints}
        return [
            each
            for each in body.constraints
            if self._bodies.changer.has(each)
            and each not in ours
            and (each.b if each.a is body else each.a).body_type != pymunk.Body.DYNAMIC
        ]

    def edit(self, entity: int, joint: Joint, name: str) -> None:
        motor = self._rigged[entity].motor
        if name in PLACEMENT and not self._app.restoring:
            self._place(entity, joint)
        if name.startswith("motor_") and motor is not None:
            _drive(motor, joint)
        else:
            self.rebuild(entity)

    def remove(self, entity: int) -> None:
        if rigged := self._rigged.pop(entity, None):
            self._unrig(entity, rigged)
            self.kept.by_joint.pop(entity, None)
            del vars(rigged.joint)["_read_loads"]

    def _loads_of(self, entity: int) -> Sequence[float]:
        dt = self._bodies.space.current_time_step
        return self.kept.by_joint.get(entity) or carried_by(self._rigged[entity].constraints, dt)

    def all_loads(self) -> dict[int, Sequence[float]]:
        return {entity: self._loads_of(entity) for entity in self._rigged}

    @property
    def events_sent(self) -> int:
        return self._bodies.state.joint_events

    @property
    def constraint_count(self) -> int:
        return sum(len(rigged.constraints) for rigged in self._rigged.values())

    def on(self, body_entity: int) -> list[int]:
        return sorted(self._on_body.get(body_entity, ()))

    def on_any(self, body_entities: Iterable[int]) -> list[int]:
        held = self._on_body.keys() & body_entities
        return sorted({joint for entity in held for joint in self._on_body[entity]})

    def constraints(self, entity: int) -> list[pymunk.Constraint]:
        self._app.component(entity, Joint)
        return list(self._rigged[entity].constraints)

    def ends(self, joint: Joint) -> tuple[Vec2, Vec2]:
        """Where its two ends are in the world."""
        on_a, on_b = joint.anchors or (Vec2(), Vec2())
        return self._frame(joint.a).to_world(on_a), self._frame(joint.b).to_world(on_b)

    def placing(self, joint: Joint) -> tuple[float, ...]:
        """Where `a` is as `b` sees it, give or take rounding."""
        a, b = self._frame(joint.a), self._frame(joint.b)
        pose = (*b.to_local(a.world_position), a.world_angle - b.world_angle)
        return tuple(round(each, 4) for each in pose)

    def _frame(self, entity: int | None) -> Transform:
        return self._app.try_component(entity, Transform) or Transform()

    def _place(self, entity: int, joint: Joint) -> None:
        frame, a, b = map(self._frame, (self._app.parent(entity), joint.a, joint.b))
        on_a = a.world_position if joint.at is None else frame.to_world(joint.at)
        if joint.b_at is not None:
            on_b = frame.to_world(joint.b_at)
        elif joint.is_point:
            on_b = on_a
        elif joint.b is None:
            on_a, on_b = a.world_position, on_a
        else:
            on_b = b.world_position
        vars(joint).update(
            anchors=(a.to_local(on_a), b.to_local(on_b)),
            rest_angle=math.radians(a.world_angle - b.world_angle),
        )

    def move_end(self, entity: int, side: int, holder: int, anchor: Vec2) -> None:
        """Hands one end to another body that lies at the same angle. Call `rebuild` after."""
        joint = self._rigged[entity].joint
        anchors = list(joint.anchors or ())
        anchors[side] = anchor
        vars(joint).update({"ab"[side]: holder}, anchors=tuple(anchors))

    def _unrig(self, entity: int, rigged: _JointConstraints) -> None:
        self._take_out(entity, rigged)
        self._breakable.pop(entity, None)
        self._shapeless.pop(entity, None)
        for end in set(rigged.ends):
            del self._on_body[end][entity]
            if not self._on_body[end]:
                del self._on_body[end]

    def _take_out(self, entity: int, rigged: _JointConstraints) -> None:
        changer = self._bodies.changer
        if rigged.constraints:
            carried = carried_by(rigged.constraints, self._bodies.space.current_time_step)
            self.kept.by_joint.setdefault(entity, list(carried))
            changer.between_steps(changer.remove_constraints, rigged.constraints)
        rigged.constraints, rigged.motor = [], None

    def release(self, body_entity: int) -> None:
        """Takes out the constraints on a body that is about to change its type or to go."""
        for entity in self.on(body_entity):
            self._take_out(entity, self._rigged[entity])

    def rebuild(self, entity: int) -> None:
        rigged = self._rigged[entity]
        joint = rigged.joint
        self._app.mark_changed(entity)
        self._unrig(entity, rigged)
        rigged.ends = (joint.a, joint.b)
        for end in rigged.ends:
            self._on_body.setdefault(end, {})[entity] = None
        if joint.length is None and not joint.is_point:
            vars(joint)["length"] = min(
                max(math.dist(*self.ends(joint)), joint.min_length), LARGEST
            )
        self._bodies.changer.between_steps(self._constrain, entity, rigged)

    def _constrain(self, entity: int, rigged: _JointConstraints) -> None:
        if self._rigged.get(entity) is not rigged or rigged.constraints:
            return  # which can be, once it has waited for a step's end
        joint = rigged.joint
        a, b = map(self._body, rigged.ends)
        if (
            a is None
            or b is None
            or a is b
            or pymunk.Body.DYNAMIC not in (a.body_type, b.body_type)
        ):
            return
        settings = self._app.settings
        rigged.constraints = _constraints(joint, a, b, 1 / (settings.tick_rate * settings.substeps))
        if joint.motor_torque > 0 and _can_turn(a, b):
            rigged.motor = pymunk.SimpleMotor(b, a, 0)
            _drive(rigged.motor, joint)
            rigged.constraints.append(rigged.motor)
        collide = not joint.is_point if joint.collide is None else joint.collide
        for constraint in rigged.constraints:
            constraint.collide_bodies = collide or joint.b is None
        self._bodies.space.add(*rigged.constraints)
        if min(joint.break_force, joint.break_torque) < math.inf:
            self._breakable[entity] = rigged
        moving = [body for body in (a, b) if body.body_type == pymunk.Body.DYNAMIC]
        if not any(body.shapes for body in moving):
            self._shapeless[entity] = moving[0]

    def wake_shapeless(self) -> None:
        """pymunk wakes by their shapes what it must free with a Space, and crashes on the rest."""
        for body in self._shapeless.values():
            body.activate()

    def _body(self, entity: int | None) -> pymunk.Body | None:
        if entity is None:
            return self._bodies.space.static_body
        rigid = self._bodies.by_entity.get(entity)
        return rigid.body if rigid and rigid.body.space is self._bodies.space else None

    def break_overloaded(self, dt: float) -> None:
        """After each step."""
        self.kept.by_joint.clear()
        for entity, rigged in sorted(self._breakable.items()):
            (pull, twist), joint = carried_by(rigged.constraints, dt), rigged.joint
            if (pull > joint.break_force or twist > joint.break_torque) and entity in self._rigged:
                self.destroy(entity, JointChange.BROKEN)

    def announce(self, entity: int, kind: JointChange) -> None:
        joint = self._rigged[entity].joint
        self._bodies.state.joint_events += 1
        self._app.emit(JointEvent(entity, kind, joint.a, joint.b, self.ends(joint)[0]))

    def destroy(self, entity: int, kind: JointChange) -> None:
        """An entity that is nothing but the joint goes with it."""
        self.announce(entity, kind)
        app = self._app
        others = [c for c in app.components(entity) if not isinstance(c, Joint | Transform)]
        if others or app.children(entity):
            app.remove_component(entity, Joint)
        else:
            app.despawn(entity)


def _check_ends(joint: Joint) -> None:
    if joint.a is None:
        raise SceneError("a joint needs `a`, an entity with a body")
    if joint.a == joint.b and (joint.at is None or joint.b_at is None):
        raise SceneError.at(None, "is the same as `a`; a joint holds two things", "b")


def _drive(motor: pymunk.SimpleMotor, joint: Joint) -> None:
    motor.rate = -math.radians(joint.motor_speed)
    motor.max_force = joint.motor_torque


def _can_turn(a: pymunk.Body, b: pymunk.Body) -> bool:
    """An angular constraint between two bodies that cannot turn yields NaN."""
    return min(a.moment, b.moment) < math.inf


def _stiffest(ends: list[tuple[pymunk.Body, Vec2]], dt: float) -> float:
    """pymunk's springs fly apart if they swing through more than about a radian in a step."""
    give = sum(
        1 / body.mass + (at - body.center_of_gravity).length ** 2 / body.moment for body, at in ends
    )
    return 1 / (give * dt * dt)


def _constraints(
    joint: Joint, a: pymunk.Body, b: pymunk.Body, dt: float
) -> list[pymunk.Constraint]:
    on_a, on_b = joint.anchors or (Vec2(), Vec2())
    length = joint.length or 0.0
    made: list[pymunk.Constraint]
    if joint.is_point or (joint.type is JointType.PIN and length == 0):
        made = [pymunk.PivotJoint(a, b, on_a, on_b)]
    elif joint.type is JointType.SPRING:
        stiffness = min(joint.stiffness, _stiffest([(a, on_a), (b, on_b)], dt))
        made = [pymunk.DampedSpring(a, b, on_a, on_b, length, stiffness, joint.damping)]
    elif joint.type is JointType.SLIDE:
        made = [pymunk.SlideJoint(a, b, on_a, on_b, joint.min_length, length)]
    else:
        made = [pin := pymunk.PinJoint(a, b, on_a, on_b)]
        pin.distance = length
    if joint.type is JointType.WELD and _can_turn(a, b):
        made.append(pymunk.GearJoint(b, a, joint.rest_angle, 1))
    elif joint.limits is not None and _can_turn(a, b):
        least, most = (joint.rest_angle + math.radians(limit) for limit in joint.limits)
        made.append(pymunk.RotaryLimitJoint(b, a, least, most))
    return made
