"""Gives the solid part of a thing as a `pygame.Mask`."""

import numpy as np
import pygame

from ....ecs import App
from ....psr import SceneError
from ...destruction import Destruction
from ...geometry import MAX_PIXELS, Floats, Polygons, Window
from ...physics import Body, Physics, world_points
from ..view import Detail
from .textures import as_surface


def solid_mask(app: App, entity: int, area: pygame.Rect | None) -> tuple[pygame.Mask, pygame.Rect]:
    """Returns a Mask of an entity and its static pieces, and the world pixels that it covers.

    It covers `area`, or else the box around those pieces. Raises `SceneError` if the entity has no
    body, or the mask would be too large.
    """
    physics = app.service(Physics)
    physics.body(entity)  # refuses an entity without one
    entities = [entity]
    for piece in app.service(Destruction).pieces(entity):
        if piece != entity and app.component(piece, Body).type == "static":
            entities.append(piece)

    detail = Detail(physics.pixels_per_unit, physics.is_y_up(app.settings))
    if area is None:
        boxes = np.array([app.bounds(piece) or (0, 0, 0, 0) for piece in entities]).round(3)
        window = detail.window((*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)))
    else:
        area = pygame.Rect(area)
        window = Window(area.left, area.top, area.right, area.bottom)
    height, width = window.shape
    if width * height > MAX_PIXELS or min(width, height) < 0:
        raise SceneError(
            f"a mask of {width}x{height} is not within 0 and {MAX_PIXELS:,} pixels; pass `area`"
        )

    rings = _outlines(physics, entities, detail, window)
    mask = pygame.Mask((width, height))
    if rings and not window.is_empty:
        starts = np.cumsum([0, *map(len, rings)])
        polygons = Polygons(np.concatenate(rings), starts, np.arange(len(rings) + 1))
        is_solid = detail.rasterize(polygons, window) >= 0  # -1 is outside every polygon
        mask = pygame.mask.from_surface(as_surface(is_solid * np.uint32(0xFFFFFFFF)))
    return mask, pygame.Rect(window.left, window.top, width, height)


def _outlines(
    physics: Physics, entities: list[int], detail: Detail, window: Window
) -> list[Floats]:
    """Returns the world outline of each part of these bodies that may be in a window."""
    rings = []
    for entity in entities:
        collider = physics.collider(entity)
        parts = (
            [collider.round_outline()]
            if collider.radius
            else physics.core.parts_in(entity, detail.box(window))
        )
        rings += [world_points(physics.body(entity), np.array(part)) for part in parts]
    return rings
