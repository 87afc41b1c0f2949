"""`Engine.adopt`: a host's body and Surface become a destructible."""

import math
from collections.abc import Mapping
from typing import Any

import pygame
import pymunk

from ...ecs import App
from ...psr import SceneError, record_of
from ...systems.physics import Body, Physics
from ...systems.physics.space import HostOriginal, body_fields, shape_fields


def adopt(
    app: App,
    body: pymunk.Body,
    image: pygame.Surface | None,
    entity_keys: dict[str, Any],
    destructible: Mapping[str, Any],
) -> int:
    """Spawns a destructible entity around a host's body, and returns it. See `Engine.adopt`.

    `entity_keys` are further keys for `spawn`. Raises `SceneError`.
    """
    physics = app.service(Physics)
    if not isinstance(body, pymunk.Body):
        raise SceneError(f"adopt takes a pymunk.Body, not {type(body).__name__}")
    if body.space not in (None, physics.space):
        raise SceneError("the body is in another Space; make the engine with Engine(space=yours)")
    if body is physics.space.static_body:
        raise SceneError(
            "a Space's shared static body cannot break; give the thing a body of its own"
        )
    if (entity := physics.entity_of(body)) is not None:
        raise SceneError(f"the body is already that of entity '{app.path(entity)}'")
    original = HostOriginal.of(body)
    if not original.shapes:
        raise SceneError("adopt needs a body with at least one shape that is not a sensor")
    motion = {"velocity": body.velocity, "angular_velocity": math.degrees(body.angular_velocity)}
    component = record_of(Body).parse(body_fields(original) | motion)
    component.adopted = True
    if image is not None:
        sprite = {"image": image, "scale": 1 / physics.pixels_per_unit}
        entity_keys["sprite"] = sprite | entity_keys.get("sprite", {})
    with physics.core.borrowing(original):
        return app.spawn(
            transform={"position": body.position, "angle": math.degrees(body.angle)},
            shape=shape_fields(original, 1 / physics.pixels_per_unit),
            body=component,
            destructible=destructible,
            **entity_keys,
        )
