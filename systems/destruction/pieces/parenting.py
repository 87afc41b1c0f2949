"""Moves children and joints from one entity to another."""

import copy
import math

from ....ecs import App, Transform
from ....psr import SceneError, Vec2
from ...fracture.fusion import Placement
from ...physics import Joint, JointType, Physics
from ..model import Destructibles


def hand_over(app: App, receiver: int, giver: int, placement: Placement) -> None:
    """Moves the giver's joints, constraints and children to the receiver.

    The receiver also gets each component that passes to pieces, unless it has one of that class.
    `placement` leads from the giver's frame to the receiver's.
    """
    for cls in app.service(Destructibles).inherited:
        if app.has(giver, cls) and not app.has(receiver, cls):
            app.add_component(receiver, copy.deepcopy(app.component(giver, cls)))
    physics = app.service(Physics)
    joints = physics.joints
    physics.core.hand_over_constraints(giver, lambda _: receiver, receiver)
    for entity in joints.on(giver):
        joint = app.component(entity, Joint)
        for side, anchor in enumerate(joint.anchors or ()):
            if (joint.a, joint.b)[side] == giver:
                point = placement(complex(*anchor))
                joints.move_end(entity, side, receiver, Vec2(point.real, point.imag))
                vars(joint)["rest_angle"] += placement.angle if side else -placement.angle
                if side and joint.type is JointType.WHEEL:
                    vars(joint)["axis"] += math.degrees(placement.angle)
        joints.rebuild(entity)
    givers_joint = app.try_component(giver, Joint)
    if givers_joint is not None:  # It gets an entity of its own.
        app.spawn_built([[copy.copy(givers_joint)]])
    for child in app.children(giver):
        put_under(app, child, receiver)


def put_under(app: App, child: int, parent: int | None) -> None:
    """Gives an entity a new parent. If its name is taken there, a nameless one goes between."""
    try:
        app.set_parent(child, parent)
    except SceneError:
        transform = app.try_component(child, Transform) or Transform()
        (holder,) = app.spawn_built([[Transform(transform.world_position, transform.world_angle)]])
        app.set_parent(holder, parent)
        app.set_parent(child, holder)
