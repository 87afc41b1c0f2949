"""The sky behind a scene, and where the camera starts."""

import functools

import numpy as np
import pygame

from shardkit import Camera, Destructible, Engine, Shape, Sprite, Vec2

from .widgets import RIDGES, SKY, SUN

WINDOW_SIZE = (1280, 720)
_SKY_DEPTHS = (0, 0.3, 0.56, 0.76)
"""Where each colour of `SKY` lies, as a share of the height."""
_STARS = 70
_SUN_RINGS = ((0.2, 14), (0.14, 20), (0.1, 34), (0.07, 255))
"""The radius, as a share of the height, and the alpha of each ring of the sun."""
_RIDGE_WAVES = ((0.07, 7), (0.022, 23), (0.006, 71))
"""The size, as a share of the height, and the number of knots of each wave in a ridge."""
_ZOOM_STEP = 1.25


def _paint_sky(picture: pygame.Surface) -> None:
    width, height = picture.get_size()
    depths = np.linspace(0, 1, height)
    channels = np.array([pygame.Color(color)[:3] for color in SKY]).T
    column = np.column_stack([np.interp(depths, _SKY_DEPTHS, channel) for channel in channels])
    pygame.surfarray.blit_array(
        picture, np.broadcast_to(column.astype(np.uint8), (width, height, 3))
    )


def _paint_stars(picture: pygame.Surface, random: np.random.Generator) -> None:
    width, height = picture.get_size()
    for x, y, light in random.random((_STARS, 3)):
        spot = int(x * width), int(y * y * height * 0.3)  # most are near the top
        picture.set_at(spot, picture.get_at(spot).lerp(SUN, 0.25 + light / 2))


def _paint_sun(picture: pygame.Surface) -> None:
    width, height = picture.get_size()
    center = 0.27 * width, 0.56 * height
    for radius, alpha in _SUN_RINGS:
        halo = pygame.Surface((width, height), pygame.SRCALPHA)
        pygame.draw.circle(halo, (*pygame.Color(SUN)[:3], alpha), center, radius * height)
        picture.blit(halo, (0, 0))


def _paint_ridges(picture: pygame.Surface, random: np.random.Generator) -> None:
    width, height = picture.get_size()
    xs = np.linspace(0, width, 161)
    for nearness, color in enumerate(RIDGES):
        waves = [
            size * np.interp(xs, np.linspace(0, width, knots), random.uniform(-1, 1, knots))
            for size, knots in _RIDGE_WAVES
        ]
        # A nearer ridge is lower and flatter.
        tops = (0.63 + 0.075 * nearness + np.sum(waves, axis=0) * (1 - 0.25 * nearness)) * height
        outline = [*zip(xs, tops, strict=True), (width, height), (0, height)]
        pygame.draw.polygon(picture, color, outline)


@functools.lru_cache(maxsize=1)
def _backdrop(width: int, height: int) -> pygame.Surface:
    picture = pygame.Surface((width, height))
    random = np.random.default_rng(4)
    _paint_sky(picture)
    _paint_stars(picture, random)
    _paint_sun(picture)
    _paint_ridges(picture, random)
    return picture


def draw_backdrop(surface: pygame.Surface) -> None:
    """Covers the surface with an evening sky and hills."""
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


def _has_parallax(engine: Engine, entity: int) -> bool:
    return any(type(each).__name__ == "Parallax" for each in engine.components(entity))


def frame_scene(engine: Engine, size: tuple[int, int]) -> Camera:
    """Returns a camera that shows the scene in a window of this size.

    It keeps the scene's own pixels if everything is in that view, and otherwise moves and zooms
    out.
    """
    camera = Camera(
        zoom=engine.physics.pixels_per_unit, y_up=engine.physics.is_y_up(engine.settings), size=size
    )
    _, _, width, height = camera.view
    if box := interesting_bounds(engine, size):
        left, top, right, bottom = box
        if left < 0 or top < 0 or right > width or bottom > height:
            camera.frame(box, margin=80)
            camera.zoom = min(camera.zoom, engine.physics.pixels_per_unit)
    return camera


def interesting_bounds(
    engine: Engine, size: tuple[int, int] = WINDOW_SIZE
) -> tuple[float, float, float, float] | None:
    """Returns the box around what there is to see in a window of some size, or None."""
    width, height = Vec2(*size) / engine.physics.pixels_per_unit
    backdrops = (entity for entity in engine.entities() if _has_parallax(engine, entity))
    distant = {each for entity in backdrops for each in engine.search(entity)}
    near = (entity for entity in engine.entities() if entity not in distant)
    bounds = {entity: box for entity in near if (box := engine.bounds(entity))}
    # Plain ground and walls may run far beyond what matters.
    boxes = [
        (left, top, right, bottom)
        for entity, (left, top, right, bottom) in bounds.items()
        if (right - left <= width and bottom - top <= height) or not _is_plain(engine, entity)
    ]
    if not bounds:
        return None
    lefts, tops, rights, bottoms = zip(*(boxes or bounds.values()), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def move_view(camera: Camera, event: pygame.event.Event) -> None:
    """Zooms the camera when the wheel turns, and pans it when the right button is dragged."""
    if event.type == pygame.MOUSEWHEEL and 1e-3 < camera.zoom * _ZOOM_STEP**event.y < 1e3:
        camera.zoom_at(pygame.mouse.get_pos(), _ZOOM_STEP**event.y)
    elif event.type == pygame.MOUSEMOTION and event.buttons[pygame.BUTTON_RIGHT - 1]:
        camera.pan((-event.rel[0], -event.rel[1]))
