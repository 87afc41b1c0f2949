"""The sky behind a scene, and where the camera starts."""

import functools

import numpy as np
import pygame

from shardkit import Camera, Destructible, Engine, Shape, Sprite, Vec2

from .palette import RIDGES, SKY, SUN

WINDOW_SIZE = (1280, 720)


@functools.lru_cache(maxsize=1)
def _backdrop(width: int, height: int) -> pygame.Surface:
    picture, depth = pygame.Surface((width, height)), np.linspace(0, 1, height)
    stops = np.array([pygame.Color(each)[:3] for each in SKY]).T
    column = np.column_stack([np.interp(depth, (0, 0.3, 0.56, 0.76), own) for own in stops])
    pygame.surfarray.blit_array(
        picture, np.broadcast_to(column.astype(np.uint8), (width, height, 3))
    )
    random = np.random.default_rng(4)
    for x, y, light in random.random((70, 3)):
        spot = int(x * width), int(y * y * height * 0.3)
        picture.set_at(spot, picture.get_at(spot).lerp(SUN, 0.25 + light / 2))
    for radius, alpha in ((0.2, 14), (0.14, 20), (0.1, 34), (0.07, 255)):
        halo = pygame.Surface((width, height), pygame.SRCALPHA)
        pygame.draw.circle(
            halo, (*pygame.Color(SUN)[:3], alpha), (0.27 * width, 0.56 * height), radius * height
        )
        picture.blit(halo, (0, 0))
    xs = np.linspace(0, width, 161)
    for rank, color in enumerate(RIDGES):
        knots = [
            (size, random.uniform(-1, 1, count))
            for size, count in ((0.07, 7), (0.022, 23), (0.006, 71))
        ]
        ridge = np.sum(
            [size * np.interp(xs, np.linspace(0, width, len(ys)), ys) for size, ys in knots], axis=0
        )
        tops = (0.63 + 0.075 * rank + ridge * (1 - 0.25 * rank)) * height
        pygame.draw.polygon(
            picture, color, [*zip(xs, tops, strict=True), (width, height), (0, height)]
        )
    return picture


def draw_backdrop(surface: pygame.Surface) -> None:
    surface.blit(_backdrop(*surface.get_size()), (0, 0))


def fit_stage(camera: Camera, window: pygame.Rect, area: pygame.Rect) -> None:
    """Shows a level, which is `WINDOW_SIZE` large, in a part of the window."""
    camera.zoom = max(min(area.width / WINDOW_SIZE[0], area.height / WINDOW_SIZE[1]), 0.01)
    camera.center = Vec2(*WINDOW_SIZE) / 2 + (Vec2(*window.center) - area.center) / camera.zoom


def _is_plain(engine: Engine, entity: int) -> bool:
    """Returns whether an entity is a bare shape, of which any one part looks like the rest."""
    sprite = engine.try_component(entity, Sprite)
    has_picture = sprite is not None and sprite.image is not None
    return engine.has(entity, Shape) and not has_picture and not engine.has(entity, Destructible)


def frame_scene(engine: Engine, size: tuple[int, int]) -> Camera:
    """As the scene's own pixels if its things are in that view, or else zoomed to show them."""
    camera = Camera(
        zoom=engine.physics.pixels_per_unit, y_up=engine.physics.is_y_up(engine.settings), size=size
    )
    _, _, width, height = camera.view
    bounds = {entity: box for entity in engine.entities() if (box := engine.bounds(entity))}
    # Plain ground and walls may run far beyond what matters.
    boxes = [
        (left, top, right, bottom)
        for entity, (left, top, right, bottom) in bounds.items()
        if (right - left <= width and bottom - top <= height) or not _is_plain(engine, entity)
    ] or list(bounds.values())
    if boxes:
        left, top, right, bottom = zip(*boxes, strict=True)
        box = min(left), min(top), max(right), max(bottom)
        if min(box[:2]) < 0 or box[2] > width or box[3] > height:
            camera.frame(box, margin=80)
            camera.zoom = min(camera.zoom, engine.physics.pixels_per_unit)
    return camera


def move_view(camera: Camera, event: pygame.event.Event, button: int = pygame.BUTTON_RIGHT) -> None:
    """The wheel zooms, and a drag with the button pans."""
    if event.type == pygame.MOUSEWHEEL and 1e-3 < camera.zoom * 1.25**event.y < 1e3:
        camera.zoom_at(pygame.mouse.get_pos(), 1.25**event.y)
    elif event.type == pygame.MOUSEMOTION and event.buttons[button - 1]:
        camera.pan((-event.rel[0], -event.rel[1]))
