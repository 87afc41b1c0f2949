"""Registers the components, events and stores of physics, and keeps pymunk in step with them."""

from collections.abc import Callable

import pymunk

from ...ecs import App, Order, Phase, ReloadEvent, RestoreEvent, Transform
from ..images import Sprite, images_plugin
from ..materials import materials_plugin
from .body_hooks import BodyHooks
from .components import OUTLINES, Body, Collider, Follower, Joint, JointEvent, Shape
from .contacts import CollisionBeginEvent, CollisionEndEvent, Impact
from .core import PhysicsCore
from .service import Physics
from .space import JointLoadStore, Joints
from .stepping import SettledEvent


def physics_plugin(space: pymunk.Space | None = None) -> Callable[[App], None]:
    """Returns the physics plugin. It uses the host's `space`, or else makes its own."""

    def plugin(app: App) -> None:
        app.add_plugin(images_plugin)
        app.add_plugin(materials_plugin)
        physics = Physics(app, space)
        core = physics.core
        hooks = BodyHooks(app, physics)
        app.provide(physics)
        app.poses.driver = core.bodies
        _register_types(app)
        _register_stores(app, core)
        _watch_bodies(app, hooks)
        _watch_joints(app, core.joints)
        app.add_system(core.run, Phase.PHYSICS, name="physics")
        app.on(RestoreEvent, lambda _: core.store.after_restore(), order=Order.PHYSICS_CATCHES_UP)
        app.on(ReloadEvent, hooks.follow_materials, order=Order.PHYSICS_CATCHES_UP)

    return plugin


def _register_types(app: App) -> None:
    app.register_component("shape", Shape, implies=(Transform,), one_of=OUTLINES, announced=True)
    app.register_component("body", Body, implies=(Transform,), announced=True)
    app.register_component("collider", Collider, announced=True)
    app.register_component("joint", Joint, announced=True)
    app.register_component("follower", Follower, implies=(Body,), announced=True)
    app.register_event("joint", JointEvent)
    app.register_event("settled", SettledEvent)
    app.register_event("impact", Impact, on_request=True)
    app.register_event("collision_begin", CollisionBeginEvent, on_request=True)
    app.register_event("collision_end", CollisionEndEvent, on_request=True)


def _register_stores(app: App, core: PhysicsCore) -> None:
    restored = core.stepper.restored_contacts
    app.register_store(
        "physics",
        core.store,
        hashed=True,
        local=True,
        repositories={"shardkit_physics": core.bodies.state},
    )
    app.register_store(
        "contacts",
        core.collisions,
        hashed=False,
        local=True,
        repositories={"shardkit_contacts": core.collisions.pairs},
    )
    app.register_store(
        "touching",
        restored,
        hashed=False,
        local=True,
        repositories={"shardkit_touching": restored.contacts},
    )
    app.register_store(
        "shardkit_joint_loads",
        JointLoadStore(core.joints.kept, core.joints.all_loads),
        hashed=False,
        repositories={"shardkit_joint_loads": core.joints.kept},
    )


def _watch_bodies(app: App, hooks: BodyHooks) -> None:
    app.watch(
        Follower,
        added=hooks.update_follower,
        edited=hooks.update_follower,
        removed=hooks.remove_follower,
    )
    app.watch(
        Shape,
        check=hooks.check_shape,
        added=hooks.add_shape,
        check_edit=hooks.check_shape_edit,
        edited=lambda entity, _, __: hooks.refit(entity),
        removed=hooks.remove_shape,
        bounds=hooks.shape_bounds,
        order=Order.SHAPE,
    )
    app.watch(
        Collider,
        added_together=hooks.add_colliders,
        removed=hooks.remove_collider,
        order=Order.COLLIDER,
    )
    app.watch(
        Sprite, added=hooks.follow_sprite, edited=hooks.follow_sprite, order=Order.TRACED_COLLIDER
    )
    app.watch(Collider, bounds=hooks.collider_bounds)
    app.watch(
        Body,
        check=hooks.check_body,
        added_together=hooks.add_bodies,
        check_edit=hooks.check_body_edit,
        edited=hooks.edit_body,
        removed=hooks.remove_body,
        despawned=hooks.despawn_body,
        built_from=hooks.built_from,
        order=Order.BODY,
        ignores=("velocity", "angular_velocity"),  # which are written straight to pymunk
    )


def _watch_joints(app: App, joints: Joints) -> None:
    app.watch(
        Joint,
        check=joints.check,
        added=joints.add,
        check_edit=joints.check_edit,
        edited=joints.edit,
        removed=lambda entity, _: joints.remove(entity),
        built_from=lambda _, joint: joints.placing(joint),
        order=Order.JOINT,
    )
