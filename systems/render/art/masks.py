"""What is solid, as a `pygame.Mask`."""

import numpy as np
import pygame

from ....ecs import App
from ....psr import SceneError
from ...destruction import Destruction
from ...geometry import MAX_PIXELS, Polygons, Window
from ...physics import Body, Physics, world_points
from ..frame import Detail
from .textures import as_surface


def solid_mask(app: App, entity: int, area: pygame.Rect | None) -> tuple[pygame.Mask, pygame.Rect]:
    physics = app.service(Physics)
    physics.body(entity)  # refuses an entity without one
    pieces = app.service(Destruction).pieces(entity)
    entities = [
        entity,
        *(e for e in pieces if e != entity and app.component(e, Body).type == "static"),
    ]
    detail = Detail(physics.pixels_per_unit, physics.is_y_up(app.settings))
    if area is None:
        boxes = np.array([app.bounds(each) or (0, 0, 0, 0) for each in entities]).round(3)
        window = detail.window((*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)))
    else:
        area = pygame.Rect(area)
        window = Window(area.left, area.top, area.right, area.bottom)
    height, width = window.shape
    if width * height > MAX_PIXELS or min(width, height) < 0:
        raise SceneError(
            f"a mask of {width}x{height} is not within 0 and {MAX_PIXELS:,} pixels; pass `area`"
        )
    rings = []
    for each in entities:
        collider = physics.collider(each)
        parts = (
            [collider.round_outline()]
            if collider.radius
            else physics.core.parts_in(each, detail.box(window))
        )
        rings += [world_points(physics.body(each), np.array(part)) for part in parts]
    mask = pygame.Mask((width, height))
    if rings and not window.is_empty:
        starts = np.cumsum([0, *map(len, rings)])
        whole = Polygons(np.concatenate(rings), starts, np.arange(len(rings) + 1))
        solid = detail.rasterize(whole, window) >= 0
        mask = pygame.mask.from_surface(as_surface(solid * np.uint32(0xFFFFFFFF)))
    return mask, pygame.Rect(window.left, window.top, width, height)
