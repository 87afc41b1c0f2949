"""Moves all that hangs on an entity to another, which is about to take it in."""

import copy

from ....ecs import App, Transform
from ....psr import SceneError, Vec2
from ...fracture.fusion import Placement
from ...physics import Joint, Physics


def hand_over(app: App, a: int, b: int, placement: Placement) -> None:
    """The joints, constraints and children of `b`. `placement` leads from its frame to `a`'s."""
    physics = app.service(Physics)
    joints = physics.joints
    physics.core.hand_over_constraints(b, lambda _: a, a)
    for entity in joints.on(b):
        joint = app.component(entity, Joint)
        for side, anchor in enumerate(joint.anchors or ()):
            if (joint.a, joint.b)[side] == b:
                point = placement(complex(*anchor))
                joints.move_end(entity, side, a, Vec2(point.real, point.imag))
                vars(joint)["rest_angle"] += placement.angle * (1 if side else -1)
        joints.rebuild(entity)
    if (own := app.try_component(b, Joint)) is not None:  # it gets an entity of its own
        app.spawn_built([[copy.copy(own)]])
    for child in app.children(b):
        put_under(app, child, a)


def put_under(app: App, child: int, parent: int | None) -> None:
    """One whose name is taken there goes under a nameless entity at its own place."""
    try:
        app.set_parent(child, parent)
    except SceneError:
        own = app.try_component(child, Transform) or Transform()
        (holder,) = app.spawn_built([[Transform(own.world_position, own.world_angle)]])
        app.set_parent(holder, parent)
        app.set_parent(child, holder)
