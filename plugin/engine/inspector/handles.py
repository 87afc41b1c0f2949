"""Picking and dragging things in the world."""

import pygame

from ...ecs import App, Transform
from ...psr import Vec2
from ...systems.images import Sprite
from ...systems.particles import Emitter
from ...systems.physics import Body, Physics
from ...systems.render import Camera
from .edits import Edits
from .painter import ACCENT, Spot

_MARK = 9
"""The radius in pixels of an emitter's mark."""
_SLACK = 4
"""Pixels that the pointer may move before a click is a drag."""


class Handles:
    def __init__(self, app: App, edits: Edits) -> None:
        self.camera = Camera()
        self._app = app
        self._edits = edits
        self._held: int | None = None
        self._grip, self._pressed_at = Vec2(), Vec2()
        self._goal: Vec2 | None = None

    def _emitters(self) -> list[tuple[int, Vec2]]:
        return [
            (entity, self.camera.to_screen(own.world_position))
            for cls in self._app.component_types(Emitter)
            for entity, _, own in self._app.query(cls, Transform)
        ]

    def pick(self, spot: Spot) -> int | None:
        """An emitter's mark, or else the smallest thing there."""
        app, (x, y) = self._app, self.camera.to_world(spot)
        for entity, mark in self._emitters():
            if (mark - spot).length <= _MARK:
                return entity
        found = app.service(Physics).entities_at((x, y), 2 / self.camera.zoom)
        pictures = (e for e, _ in app.query(Sprite) if not app.has(e, Body))
        boxes = [(entity, box) for entity in found or pictures if (box := app.bounds(entity))]
        sizes = [
            ((right - left) * (bottom - top), entity)
            for entity, (left, top, right, bottom) in boxes
            if found or (left <= x <= right and top <= y <= bottom)
        ]
        return min(sizes, default=(0, None))[1]

    def grab(self, entity: int, spot: Spot) -> None:
        place = self._app.component(entity, Transform).world_position
        self._held, self._grip = entity, place - self.camera.to_world(spot)
        self._pressed_at, self._goal = Vec2(*spot), None

    def move(self, spot: Spot) -> None:
        if self._held and (self._goal is not None or (self._pressed_at - spot).length > _SLACK):
            self._goal = self.camera.to_world(spot) + self._grip
            self.hold()

    def hold(self) -> None:
        """Each frame, or what is held would fall. Raises `SceneError`."""
        app, entity = self._app, self._held
        if entity is None or self._goal is None or not app.has(entity, Transform):
            return
        x, y = (app.try_component(app.parent(entity), Transform) or Transform()).to_local(
            self._goal
        )
        self._edits.set(f"{app.path(entity)}/transform.position", (round(x, 2), round(y, 2)))
        for each in app.search(entity, Body):
            body = app.component(each, Body)
            body.velocity, body.angular_velocity = Vec2(), 0.0

    def release(self) -> None:
        self._held = self._goal = None

    def draw(self, surface: pygame.Surface, selected: int | None) -> None:
        area = surface.get_rect().inflate(40, 40)
        for _, mark in self._emitters():
            if max(map(abs, mark)) < 1e6:
                pygame.draw.circle(surface, ACCENT, mark, _MARK, 2)
                pygame.draw.circle(surface, ACCENT, mark, 2)
        if selected is not None and (box := self._app.bounds(selected)):
            xs, ys = zip(
                self.camera.to_screen(box[:2]), self.camera.to_screen(box[2:]), strict=True
            )
            left, right = (max(area.left, min(x, area.right)) for x in sorted(xs))
            top, bottom = (max(area.top, min(y, area.bottom)) for y in sorted(ys))
            pygame.draw.rect(
                surface, ACCENT, (left - 2, top - 2, right - left + 5, bottom - top + 5), 1
            )
