"""Keeps each pymunk body in step with its entity's body, shape and collider."""

import contextlib
import weakref
from collections.abc import Callable

import pymunk

from ...ecs import App, Box, Draft, ReloadEvent, Transform
from ...psr import SceneError
from ..geometry import Geometry
from ..images import Images, Sprite
from .components import (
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
from .service import Physics
from .space import Rigid

_MASS_FIELDS = ("type", "mass", "material", "fixed_rotation")


class BodyHooks:
    def __init__(self, app: App, physics: Physics) -> None:
        self._app = app
        self._physics = physics
        self._bodies = physics.core.bodies
        self._images = app.service(Images)
        self._one_way_space: Callable[[], pymunk.Space | None] = lambda: None
        self._bodies.one_way.up = self._up

    def check_shape(self, draft: Draft, shape: Shape) -> None:
        if shape.is_traced:
            outline_of(shape, draft.get(Sprite), self._images, draft.root, False)
            if self._app.try_component(draft.entity, Body) is (draft.get(Body) or False):
                self.check_shape_edit(draft.entity, shape, "")

    def check_shape_edit(self, entity: int, shape: Shape, _: str) -> None:
        app = self._app
        if shape.is_traced and app.has(entity, Body):
            self._outline(entity, shape)
            if not app.has(entity, Collider):
                raise SceneError("a shape needs a box, a circle or a polygon")

    def check_edit(self, entity: int, body: Body, name: str) -> None:
        if name == "type" and body.type != "dynamic":
            self._physics.joints.check_may_be_fixed(entity, self._app.component(entity, Body))

    def check(self, draft: Draft, body: Body) -> None:
        shape, collider = draft.get(Shape), draft.get(Collider)
        if body.one_way and body.type == "dynamic":
            raise SceneError.at(None, "needs a body that is static or kinematic", "one_way")
        if collider is None and shape is not None and not shape.is_traced:
            collider = collider_of_shape(shape)
        elif collider is None:
            y_up = self._physics.is_y_up(draft.settings)
            if outline := outline_of(shape, draft.get(Sprite), self._images, draft.root, y_up):
                draft.add(collider := collider_of_outline(outline))
        material = self._physics.material(body.material, draft)
        fill_in(body, material, collider.area if collider else 0.0)

    def add(self, pairs: list[tuple[int, Body]]) -> None:
        app, joints, restoring = self._app, self._physics.joints, self._app.restoring
        if not restoring:  # a guess must not change later
            app.settings.pixels_per_unit = self._physics.pixels_per_unit
        find, bare = app.try_component, self._collider_without_component
        due = [(entity, body, find(entity, Collider) or bare(entity)) for entity, body in pairs]
        for rigid in self._bodies.add(due, restoring):
            if restoring:
                self._physics.core.overrides.reapply(rigid)
            loan, body = rigid.loan, rigid.component
            if body.one_way:
                self._allow_one_way()
            if loan and body.type == "static" and loan.body_type != pymunk.Body.STATIC:
                self.edit(rigid.entity, body, "type")  # it has been given an anchor
        for joint in joints.on_any(entity for entity, _ in pairs):
            joints.rebuild(joint)

    def edit(self, entity: int, body: Body, name: str) -> None:
        if name in ("velocity", "angular_velocity"):
            return
        value = getattr(body, name)
        self._physics.core.take_over(entity)  # a game that edits an adopted body has handed it over
        vars(body)[name] = value
        vars(body)["filled_in"] = tuple(each for each in body.filled_in if each != name)
        self._apply(entity, weight=name in _MASS_FIELDS)

    def _apply(self, entity: int, weight: bool) -> None:
        rigid = self._bodies.by_entity[entity]
        fill_in(
            rigid.component, self._physics.material(rigid.component.material), rigid.collider.area
        )
        self._bodies.apply_surface(rigid)
        if rigid.component.one_way:
            self._allow_one_way()
        self._bodies.changer.between_steps(self._bodies.wake, rigid)
        if weight:
            self._physics.core.reweigh(entity)

    def _allow_one_way(self) -> None:
        """Only once there is such a platform, since a handler on a Space costs every step."""
        space = self._bodies.space
        if self._one_way_space() is not space:
            self._one_way_space = weakref.ref(space)
            self._bodies.changer.between_steps(self._bodies.one_way.watch, space)

    def _up(self) -> complex:
        """Gives the direction that is up, one pixel long."""
        physics = self._physics
        return (1j if physics.is_y_up(self._app.settings) else -1j) / physics.pixels_per_unit

    def refit(self, entity: int) -> None:
        """A body that is already there takes on its new shape."""
        rigid, app = self._bodies.by_entity.get(entity), self._app
        if rigid is None:
            return
        if (shape := app.component(entity, Shape)).is_traced:
            fitted = collider_of_outline(self._outline(entity, shape))
        else:
            fitted = collider_of_shape(shape)
        vars(rigid.collider).update(vars(fitted))
        self._fit(rigid, rigid.collider)

    def follow_sprite(self, entity: int, *_: object) -> None:
        """A collider that was traced is traced again, unless chunks have been cut from it."""
        app, rigid = self._app, self._bodies.by_entity.get(entity)
        if app.restoring or rigid is None or rigid.piece or rigid.loan:
            return
        shape = app.try_component(entity, Shape)
        if app.has(entity, Collider) and (shape is None or shape.is_traced):
            with contextlib.suppress(SceneError):  # a blank frame keeps the last outline
                outline = self._outline(entity, shape)
                if (
                    outline
                    and (traced := collider_of_outline(outline)).parts != rigid.collider.parts
                ):
                    vars(rigid.collider).update(vars(traced))
                    self._fit(rigid, rigid.collider)

    def _fit(self, rigid: Rigid, collider: Collider) -> None:
        """As a restore would build it."""
        self._bodies.refit(rigid, collider)
        self._apply(rigid.entity, weight=True)

    def add_shape(self, entity: int, _: Shape) -> None:
        if not (self._app.restoring and self._app.has(entity, Collider)):  # as a mirror is told it
            self.refit(entity)

    def remove_shape(self, entity: int, _: Shape) -> None:
        if (rigid := self._bodies.by_entity.get(entity)) and not self._app.has(entity, Collider):
            self._fit(rigid, Collider())

    def add_colliders(self, pairs: list[tuple[int, Collider]]) -> None:
        for entity, collider in pairs:
            if (rigid := self._bodies.by_entity.get(entity)) and rigid.collider is not collider:
                self._fit(rigid, collider)

    def remove_collider(self, entity: int, _: Collider) -> None:
        if rigid := self._bodies.by_entity.get(entity):
            self._fit(rigid, self._collider_without_component(entity))

    def _collider_without_component(self, entity: int) -> Collider:
        shape = self._app.try_component(entity, Shape)
        return Collider() if shape is None or shape.is_traced else collider_of_shape(shape)

    def traced_outline(self, entity: int, _: Body) -> object:
        """Or whether it has a shape at all, since `refit` follows any other."""
        shape = self._app.try_component(entity, Shape)
        return (shape is not None and not shape.is_traced) or self._outline(entity, shape)

    def _outline(self, entity: int, shape: Shape | None) -> Geometry | None:
        app = self._app
        sprite, y_up = app.try_component(entity, Sprite), self._physics.is_y_up(app.settings)
        return outline_of(shape, sprite, self._images, app.root, y_up)

    def follow_materials(self, event: ReloadEvent) -> None:
        changed = {name for section, name in event.definitions if section == "materials"}
        for entity, rigid in sorted(self._bodies.by_entity.items()) if changed else ():
            if rigid.component.material in changed and rigid.loan is None:
                self._apply(entity, weight=True)

    def despawn(self, entity: int, _: Body) -> None:
        joints = self._physics.joints
        if rigid := self._bodies.by_entity.get(entity):  # or it goes while it is being built
            rigid.loan = None
        self._bodies.loans.spend(entity)
        for joint in joints.on(entity):
            if self._app.has(joint, Joint):
                joints.destroy(joint, JointChange.UNREFERENCED)

    def remove(self, entity: int, _: Body) -> None:
        self._physics.joints.release(entity)
        self._bodies.remove(entity)

    def add_follower(self, entity: int, own: Follower, *_: object) -> None:
        (self._bodies.followers.discard if own.solid else self._bodies.followers.add)(entity)
        self._bodies.static_changes += 1

    def remove_follower(self, entity: int, _: object) -> None:
        self._bodies.followers.discard(entity)
        self._bodies.static_changes += 1

    def shape_bounds(self, entity: int, shape: Shape) -> Box | None:
        if shape.is_traced:
            return None
        return self.collider_bounds(entity, collider_of_shape(shape))

    def collider_bounds(self, entity: int, collider: Collider) -> Box | None:
        transform = self._app.try_component(entity, Transform) or Transform()
        if radius := collider.radius:
            left, top, right, bottom = transform.box_around(
                [(0, -collider.stem), (0, collider.stem)]
            )
            return left - radius, top - radius, right + radius, bottom + radius
        points = [corner for part in collider.parts for corner in part]
        return transform.box_around(points) if points else None
