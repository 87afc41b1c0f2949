"""Lets the inspector pick and drag things in the world."""

import pygame

from ...ecs import App, Transform
from ...psr import Vec2
from ...systems.particles import Emitter
from ...systems.physics import Body
from ...systems.render import Camera
from .edits import Edits
from .painter import ACCENT, Spot
from .picking import Marks, draw_marks, pick

_SLACK = 4
"""The pointer may move this many pixels before a click becomes a drag."""


class Handles:
    """Finds the entity under the pointer, drags it, and marks the selection and the emitters."""

    def __init__(self, app: App, edits: Edits) -> None:
        self.camera = Camera()
        self._app = app
        self._edits = edits
        self._held: int | None = None
        self._grip = Vec2()
        self._pressed_at = Vec2()
        self._goal: Vec2 | None = None

    def _emitter_marks(self) -> Marks:
        """Returns each emitter's entity, with its position on the screen."""
        return [
            (entity, self.camera.to_screen(transform.world_position))
            for cls in self._app.component_types(Emitter)
            for entity, _, transform in self._app.query(cls, Transform)
        ]

    def pick(self, spot: Spot) -> int | None:
        """Returns the entity at a spot on the screen, or None."""
        return pick(self._app, self.camera, spot, self._emitter_marks())

    def grab(self, entity: int, spot: Spot) -> None:
        """Takes hold of an entity. It stays where it is until the pointer has moved a little."""
        position = self._app.component(entity, Transform).world_position
        self._held = entity
        self._grip = position - self.camera.to_world(spot)
        self._pressed_at = Vec2(*spot)
        self._goal = None

    def move(self, spot: Spot) -> None:
        """Drags the held entity, if any, to follow the pointer. Raises as `hold` does."""
        is_dragging = self._goal is not None or (self._pressed_at - spot).length > _SLACK
        if self._held and is_dragging:
            self._goal = self.camera.to_world(spot) + self._grip
            self.hold()

    def hold(self) -> None:
        """Puts the dragged entity under the pointer, at rest. Without this each frame, it falls.

        Raises `SceneError` if the position is refused.
        """
        app = self._app
        entity = self._held
        if entity is None or self._goal is None or not app.has(entity, Transform):
            return
        parent_frame = app.try_component(app.parent(entity), Transform) or Transform()
        x, y = parent_frame.to_local(self._goal)
        self._edits.set(f"{app.path(entity)}/transform.position", (round(x, 2), round(y, 2)))
        for member in app.search(entity, Body):
            body = app.component(member, Body)
            body.velocity = Vec2()
            body.angular_velocity = 0.0

    def release(self) -> None:
        """Lets go of the held entity."""
        self._held = self._goal = None

    def draw(self, surface: pygame.Surface, selected: int | None) -> None:
        """Draws a mark on each emitter, and a box around the selected entity."""
        draw_marks(surface, self._emitter_marks())
        box = None if selected is None else self._app.bounds(selected)
        if box:
            area = surface.get_rect().inflate(40, 40)
            corner = self.camera.to_screen(box[:2])
            opposite = self.camera.to_screen(box[2:])
            xs = sorted((corner.x, opposite.x))
            ys = sorted((corner.y, opposite.y))
            left, right = (max(area.left, min(x, area.right)) for x in xs)
            top, bottom = (max(area.top, min(y, area.bottom)) for y in ys)
            outline = left - 2, top - 2, right - left + 5, bottom - top + 5
            pygame.draw.rect(surface, ACCENT, outline, 1)
