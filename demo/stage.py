"""The sky behind a scene, and where the camera starts."""

import pygame

from shardkit import Camera, Engine

WINDOW_SIZE = (1280, 720)
_SKY = pygame.Color("#8fb8d8"), pygame.Color("#e9e4d4")


def draw_backdrop(surface: pygame.Surface) -> None:
    width, height = surface.get_size()
    for top in range(0, height, 8):
        surface.fill(_SKY[0].lerp(_SKY[1], top / height), (0, top, width, 8))


def frame_scene(engine: Engine, size: tuple[int, int]) -> Camera:
    """As the scene's own pixels if its things are in that view, or else zoomed to show them."""
    camera = Camera(
        zoom=engine.physics.pixels_per_unit, y_up=engine.physics.is_y_up(engine.settings), size=size
    )
    boxes = [box for entity in engine.entities() if (box := engine.bounds(entity))]
    # Ground and walls may run far beyond what matters.
    _, _, width, height = camera.view
    boxes = [b for b in boxes if b[2] - b[0] <= width and b[3] - b[1] <= height] or boxes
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
