"""Our things as `pygame.sprite.Sprite`s in a host's group, for it to draw as it draws its own."""

from typing import Any

import pygame

from ....ecs import App
from ....psr import Vec2
from ...geometry import Window
from ...physics import Physics
from ..frame import Detail, View
from .animated_tile_list import AnimatedTileList
from .draw_list import DrawList
from .lazy_tiles import LazyPicture

_REACH = 50_000
"""Pixels from the origin within which things have sprites."""


class EntitySprite(pygame.sprite.DirtySprite):
    """A large thing has one for each of its tiles."""

    def __init__(self, entity: int, layer: int) -> None:
        super().__init__()
        self.entity = entity
        self._layer = layer
        self.look: object = None


class _LazySprite(EntitySprite):
    picture: LazyPicture

    @property
    def image(self) -> pygame.Surface:
        return self.picture.surface()

    @image.setter
    def image(self, picture: LazyPicture) -> None:
        self.picture = picture


class SpriteSync:
    def __init__(
        self, app: App, draw_lists: list[DrawList | AnimatedTileList], group: Any, layer: int
    ) -> None:
        self._layer = layer
        self._app = app
        self._draw_lists = draw_lists
        self._group = group
        self._sprites: dict[tuple[int, int, int, int], EntitySprite] = {}
        self._nowhere = pygame.Surface((1, 1))

    def refresh(self) -> None:
        app, physics = self._app, self._app.service(Physics)
        zoom, y_up = physics.pixels_per_unit, physics.is_y_up(app.settings)
        view = View(
            self._nowhere,
            Vec2(zoom, -zoom if y_up else zoom),
            Vec2(),
            Detail.for_zoom(zoom, y_up, zoom),
            Window(-_REACH, -_REACH, _REACH, _REACH),
            app.poses.world[:, :3],
            0.0,
        )
        before, self._sprites = self._sprites, {}
        wounds = sum(own.wounds for own in self._draw_lists)
        runs = ((at, *run) for at, own in enumerate(self._draw_lists) for run in own.blits(view))
        for source, layer, entities, blits in runs:
            for index, (image, corner) in enumerate(blits):
                tiled = len(entities) == 1
                key = (entities[0 if tiled else index], index if tiled else 0, layer, source)
                cls = _LazySprite if isinstance(image, LazyPicture) else EntitySprite
                sprite: Any = (
                    before.pop(key)
                    if type(before.get(key)) is cls
                    else cls(key[0], layer + self._layer)
                )
                rect = image.get_rect(topleft=(round(corner[0]), round(corner[1])))
                look = image, tuple(rect), cls is EntitySprite and image.get_alpha(), wounds
                if look != sprite.look:
                    sprite.image, sprite.rect, sprite.look, sprite.dirty = image, rect, look, 1
                if not sprite.alive():
                    self._group.add(sprite)
                self._sprites[key] = sprite
        for sprite in before.values():
            sprite.kill()

    def close(self) -> None:
        for sprite in self._sprites.values():
            sprite.kill()
        self._sprites = {}
