"""Registers `shape`, `body` and `joint`, and keeps pymunk in step with them."""

from collections.abc import Callable

import pymunk

from ...ecs import App, Order, Phase, ReloadEvent, RestoreEvent, Transform
from ...ecs.catalog import Store
from ..images import Sprite, images_plugin
from ..materials import materials_plugin
from .body_hooks import BodyHooks
from .components import OUTLINES, Body, Collider, Follower, Joint, JointEvent, Shape
from .contacts import CollisionBeginEvent, CollisionEndEvent, Impact
from .service import Physics
from .space import JointLoadStore
from .stepping import SettledEvent


def physics_plugin(space: pymunk.Space | None = None) -> Callable[[App], None]:
    """The plugin for a Space of the host's, or for one of our own."""

    def plugin(app: App) -> None:
        app.add_plugin(images_plugin)
        app.add_plugin(materials_plugin)
        physics = Physics(app, space)
        core = physics.core
        joints = core.joints
        hooks = BodyHooks(app, physics)
        app.provide(physics)
        app.poses.driver = core.bodies
        app.register_component(
            "shape", Shape, implies=(Transform,), one_of=OUTLINES, announced=True
        )
        app.register_component("body", Body, implies=(Transform,), announced=True)
        app.register_component("collider", Collider, announced=True)
        app.register_component("joint", Joint, announced=True)
        app.register_component("follower", Follower, implies=(Body,), announced=True)
        app.watch(
            Follower,
            added=hooks.add_follower,
            edited=hooks.add_follower,
            removed=hooks.remove_follower,
        )
        app.register_event("joint", JointEvent)
        app.register_event("settled", SettledEvent)
        app.register_event("impact", Impact, on_request=True)
        app.register_event("collision_begin", CollisionBeginEvent, on_request=True)
        app.register_event("collision_end", CollisionEndEvent, on_request=True)
        stores: dict[str, tuple[Store, object]] = {
            "physics": (core.store, core.bodies.state),
            "contacts": (core.collisions, core.collisions.pairs),
            "touching": (core.stepper.resumption, core.stepper.resumption.contacts),
        }
        for name, (store, own) in stores.items():
            shown: dict[str, object] = {f"shardkit_{name}": own}
            app.register_store(
                name, store, hashed=store is core.store, local=True, repositories=shown
            )
        shown = {"shardkit_joint_loads": joints.kept}
        loads = JointLoadStore(joints.kept, joints.all_loads)
        app.register_store("shardkit_joint_loads", loads, hashed=False, repositories=shown)
        app.on(RestoreEvent, lambda _: core.store.after_restore(), order=Order.PHYSICS_CATCHES_UP)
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
            Sprite,
            added=hooks.follow_sprite,
            edited=hooks.follow_sprite,
            order=Order.TRACED_COLLIDER,
        )
        app.watch(Collider, bounds=hooks.collider_bounds)
        app.watch(
            Body,
            check=hooks.check,
            added_together=hooks.add,
            check_edit=hooks.check_edit,
            edited=hooks.edit,
            removed=hooks.remove,
            despawned=hooks.despawn,
            built_from=hooks.traced_outline,
            order=Order.BODY,
        )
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
        app.add_system(core.run, Phase.PHYSICS, name="physics")
        app.on(ReloadEvent, hooks.follow_materials, order=Order.PHYSICS_CATCHES_UP)

    return plugin
