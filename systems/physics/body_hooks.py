"""Keeps each pymunk body in step with its entity's body, shape and collider.

A body's outline comes from its `Collider` if it has one, and otherwise from its `Shape`. A body
whose shape gives no outline is *traced* from its sprite, and gets a `Collider` for that.
"""

import contextlib
import weakref
from collections.abc import Callable

import numpy as np
import pymunk

from ...ecs import App, Box, Draft, ReloadEvent, Transform
from ...psr import SceneError
from ..geometry import Geometry
from ..images import Images, Sprite
from .components import (
    OWN_GROUP,
    Body,
    Collider,
    Follower,
    Joint,
    JointChange,
    Shape,
    collider_of_outline,
    collider_of_shape,
    fill_in,
    outline_of,
)
from .copy_groups import assign_copy_groups
from .service import Physics
from .space import Rigid

_MASS_FIELDS = ("type", "mass", "material", "fixed_rotation", "gravity_scale", "drag")


class BodyHooks:
    """The hooks that `plugin.py` gives to `App.watch`."""

    def __init__(self, app: App, physics: Physics) -> None:
        self._app = app
        self._physics = physics
        self._core = physics.core
        self._bodies = physics.core.bodies
        self._joints = physics.joints
        self._images = app.service(Images)
        self._space_with_one_way: Callable[[], pymunk.Space | None] = lambda: None
        self._bodies.one_way.up = self._up

    # The `body` component.

    def check_body(self, draft: Draft, body: Body) -> None:
        """Traces a planned body if need be, and fills in what its material decides.

        Raises `SceneError` if it is one-way and dynamic, or has nothing to be traced from.
        """
        shape = draft.get(Shape)
        collider = draft.get(Collider)
        if body.one_way and body.type == "dynamic":
            raise SceneError.at(None, "needs a body that is static or kinematic", "one_way")
        if collider is None and shape is not None and not shape.is_traced:
            collider = collider_of_shape(shape)
        elif collider is None:
            y_up = self._physics.is_y_up(draft.settings)
            outline = outline_of(shape, draft.get(Sprite), self._images, draft.root, y_up)
            if outline:
                collider = collider_of_outline(outline)
                draft.add(collider)
        material = self._physics.material(body.material, draft)
        fill_in(body, material, collider.area if collider else 0.0)

    def check_body_edit(self, entity: int, body: Body, name: str) -> None:
        """Raises `SceneError` if a constraint of the host's forbids the body's new type."""
        if name == "type" and body.type != "dynamic":
            self._joints.check_may_be_fixed(entity, self._app.component(entity, Body))

    def add_bodies(self, added: list[tuple[int, Body]]) -> None:
        """Makes the pymunk bodies, and builds the joints that were waiting for them."""
        app = self._app
        restoring = app.restoring
        if not restoring:  # a guessed scale must not change later
            app.settings.pixels_per_unit = self._physics.pixels_per_unit
        if parts := [e for e, body in added if body.group == OWN_GROUP and not body.copy_group]:
            assign_copy_groups(app, parts)
        with_colliders = [
            (entity, body, app.try_component(entity, Collider) or self._collider_from_shape(entity))
            for entity, body in added
        ]
        for rigid in self._bodies.add(with_colliders, restoring):
            body = rigid.component
            if restoring:
                self._core.overrides.reapply(rigid)
            if body.one_way:
                self._install_one_way_handler()
            if rigid.loan and body.type == "static" and rigid.loan.body_type != pymunk.Body.STATIC:
                self.edit_body(rigid.entity, body, "type")  # it has been given an anchor
        if self._physics.borrowed and not restoring:
            rows = np.array([app.poses.row_of[entity] for entity, _ in added], np.int64)
            self._core.influences.welcome(rows, 1 / self._physics.pixels_per_unit)
        for joint in self._joints.on_any(entity for entity, _ in added):
            self._joints.rebuild(joint)

    def edit_body(self, entity: int, body: Body, name: str) -> None:
        """Applies a change to the body's field `name`, which stops following its material."""
        value = getattr(body, name)
        self._core.take_over(entity)  # a game that edits an adopted body has handed it over
        vars(body)[name] = value  # which taking over may have overwritten
        vars(body)["filled_in"] = tuple(field for field in body.filled_in if field != name)
        if body.group == OWN_GROUP and not body.copy_group:
            assign_copy_groups(self._app, [entity])
        self._apply_fields(entity, reweigh=name in _MASS_FIELDS)

    def despawn_body(self, entity: int, _: Body) -> None:
        """Destroys the joints that held an entity which is being despawned."""
        if rigid := self._bodies.by_entity.get(entity):  # or it goes while it is being built
            rigid.loan = None
        self._bodies.loans.note_despawn(entity)
        for joint in self._joints.on(entity):
            if self._app.has(joint, Joint):
                self._joints.destroy(joint, JointChange.UNREFERENCED)

    def remove_body(self, entity: int, _: Body) -> None:
        """Removes the pymunk body. Its joints wait for another."""
        self._joints.release(entity)
        self._bodies.remove(entity)

    def built_from(self, entity: int, _: Body) -> object:
        """Returns a value whose change in a reload means that the body must be built anew.

        That is its traced outline. It is just True for any other shape, which `refit` follows.
        """
        shape = self._app.try_component(entity, Shape)
        if shape is not None and not shape.is_traced:
            return True
        return self._outline(entity, shape)

    def follow_materials(self, event: ReloadEvent) -> None:
        """Applies the materials that a reload has changed to the bodies that are made of them."""
        changed = {name for section, name in event.definitions if section == "materials"}
        if not changed:
            return
        for entity, rigid in sorted(self._bodies.by_entity.items()):
            if rigid.component.material in changed and rigid.loan is None:
                self._apply_fields(entity, reweigh=True)

    def _apply_fields(self, entity: int, reweigh: bool) -> None:
        """Gives pymunk the component's fields, and wakes the body."""
        rigid = self._bodies.by_entity[entity]
        body = rigid.component
        fill_in(body, self._physics.material(body.material), rigid.collider.area)
        self._bodies.apply_surface(rigid)
        if body.one_way:
            self._install_one_way_handler()
        self._bodies.changer.between_steps(self._bodies.wake, rigid)
        if reweigh:
            self._core.reweigh(entity)

    def _install_one_way_handler(self) -> None:
        """Installs it only once there is such a platform, since a handler costs every step."""
        space = self._bodies.space
        if self._space_with_one_way() is not space:
            self._space_with_one_way = weakref.ref(space)
            self._bodies.changer.between_steps(self._bodies.one_way.watch, space)

    def _up(self) -> complex:
        """Returns the direction that is up, one pixel long."""
        physics = self._physics
        return (1j if physics.is_y_up(self._app.settings) else -1j) / physics.pixels_per_unit

    # The `shape` component, and the sprite that it may be traced from.

    def check_shape(self, draft: Draft, shape: Shape) -> None:
        """Raises `SceneError` if a planned shape is to be traced, and cannot be."""
        if not shape.is_traced:
            return
        outline_of(shape, draft.get(Sprite), self._images, draft.root, False)
        running_body = self._app.try_component(draft.entity, Body)
        if running_body is not None and running_body is draft.get(Body):
            self.check_shape_edit(draft.entity, shape, "")

    def check_shape_edit(self, entity: int, shape: Shape, _: str) -> None:
        """Raises `SceneError` if a body that is already there could not take on a traced shape."""
        if shape.is_traced and self._app.has(entity, Body):
            self._outline(entity, shape)
            if not self._app.has(entity, Collider):
                raise SceneError("a shape needs a box, a circle or a polygon")

    def add_shape(self, entity: int, _: Shape) -> None:
        """Fits a body to its new shape, unless a mirror is being told of its collider too."""
        if not (self._app.restoring and self._app.has(entity, Collider)):
            self.refit(entity)

    def refit(self, entity: int) -> None:
        """Fits a body that is already there to its entity's shape."""
        rigid = self._bodies.by_entity.get(entity)
        if rigid is None:
            return
        shape = self._app.component(entity, Shape)
        if shape.is_traced:
            self._overwrite_collider(rigid, collider_of_outline(self._outline(entity, shape)))
        else:
            self._overwrite_collider(rigid, collider_of_shape(shape))

    def remove_shape(self, entity: int, _: Shape) -> None:
        """Leaves a body with no outline, unless it has a collider."""
        rigid = self._bodies.by_entity.get(entity)
        if rigid and not self._app.has(entity, Collider):
            self._fit(rigid, Collider())

    def follow_sprite(self, entity: int, *_: object) -> None:
        """Traces a traced body again from its changed sprite, unless it can break."""
        app = self._app
        rigid = self._bodies.by_entity.get(entity)
        if app.restoring or rigid is None or rigid.piece or rigid.loan:
            return
        shape = app.try_component(entity, Shape)
        if app.has(entity, Collider) and (shape is None or shape.is_traced):
            with contextlib.suppress(SceneError):  # a blank frame keeps the last outline
                outline = self._outline(entity, shape)
                traced = collider_of_outline(outline) if outline else rigid.collider
                if traced.parts != rigid.collider.parts:
                    self._overwrite_collider(rigid, traced)

    def shape_bounds(self, entity: int, shape: Shape) -> Box | None:
        """Returns the box around a shape in the world, or None for a traced one."""
        if shape.is_traced:
            return None
        return self.collider_bounds(entity, collider_of_shape(shape))

    def _outline(self, entity: int, shape: Shape | None) -> Geometry | None:
        app = self._app
        sprite = app.try_component(entity, Sprite)
        y_up = self._physics.is_y_up(app.settings)
        return outline_of(shape, sprite, self._images, app.root, y_up)

    # The `collider` component.

    def add_colliders(self, added: list[tuple[int, Collider]]) -> None:
        """Fits bodies that are already there to their new colliders."""
        for entity, collider in added:
            rigid = self._bodies.by_entity.get(entity)
            if rigid and rigid.collider is not collider:
                self._fit(rigid, collider)

    def remove_collider(self, entity: int, _: Collider) -> None:
        """Fits a body to its shape again."""
        if rigid := self._bodies.by_entity.get(entity):
            self._fit(rigid, self._collider_from_shape(entity))

    def collider_bounds(self, entity: int, collider: Collider) -> Box | None:
        """Returns the box around a collider in the world, or None for an empty one."""
        transform = self._app.try_component(entity, Transform) or Transform()
        if radius := collider.radius:
            stem_ends = [(0, -collider.stem), (0, collider.stem)]
            left, top, right, bottom = transform.box_around(stem_ends)
            return left - radius, top - radius, right + radius, bottom + radius
        corners = [corner for part in collider.parts for corner in part]
        return transform.box_around(corners) if corners else None

    def _collider_from_shape(self, entity: int) -> Collider:
        shape = self._app.try_component(entity, Shape)
        return Collider() if shape is None or shape.is_traced else collider_of_shape(shape)

    def _overwrite_collider(self, rigid: Rigid, values: Collider) -> None:
        """Changes a body's collider in place, since it may be the entity's component."""
        vars(rigid.collider).update(vars(values))
        self._fit(rigid, rigid.collider)

    def _fit(self, rigid: Rigid, collider: Collider) -> None:
        """Rebuilds a body's shapes and mass from a collider, just as a restore would."""
        self._bodies.refit(rigid, collider)
        self._apply_fields(rigid.entity, reweigh=True)

    # The `follower` component.

    def update_follower(self, entity: int, follower: Follower, *_: object) -> None:
        """Notes whether a follower's body stops other Rects."""
        if follower.solid:
            self._bodies.followers.discard(entity)
        else:
            self._bodies.followers.add(entity)
        self._bodies.static_changes += 1

    def remove_follower(self, entity: int, _: object) -> None:
        """Lets a body stop Rects again."""
        self._bodies.followers.discard(entity)
        self._bodies.static_changes += 1
