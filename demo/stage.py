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
    return Camera()
