"""Keeps a `pygame.sprite.Sprite` for each of our things in a host's group, for the host to draw."""

from typing import Any

import pygame

from ....ecs import App
from ....psr import Vec2
from ...geometry import Window
from ...physics import Physics
from ..budget import Budget
from ..view import Detail, View
from .animated_tile_list import AnimatedTileList
from .draw_list import DrawList, Run
from .lazy_tiles import LazyPicture
from .shard_list import ShardList

_REACH = 50_000
"""Things have sprites while they are within this many pixels of the origin."""

_SpriteKey = tuple[int, int, int, int]
"""A sprite's entity, the number of its tile, its layer, and the number of its draw list."""


class EntitySprite(pygame.sprite.DirtySprite):
    """The pygame Sprite that shows an entity or a shard. A large thing has one for each tile."""

    def __init__(self, entity: int, layer: int) -> None:
        super().__init__()
        self.entity = entity if entity > 0 else None
        """It is None for a shard."""
        self._layer = layer
        self.look: object = None
        """A value that changes whenever the sprite needs to be drawn again."""


class _LazySprite(EntitySprite):
    """A sprite whose image is made when the host first reads it."""

    picture: LazyPicture

    @property
    def image(self) -> pygame.Surface:
        """The Surface of its picture."""
        return self.picture.surface()

    @image.setter
    def image(self, picture: LazyPicture) -> None:
        self.picture = picture


class SpriteSync:
    """Adds, moves and removes the sprites of a group, so that they match some draw lists."""

    def __init__(
        self,
        app: App,
        draw_lists: list[DrawList | AnimatedTileList | ShardList],
        group: Any,
        layer: int,
    ) -> None:
        """`layer` is added to the layer of every sprite."""
        self._app = app
        self._draw_lists = draw_lists
        self._group = group
        self._base_layer = layer
        self._sprites: dict[_SpriteKey, EntitySprite] = {}
        self._unused_surface = pygame.Surface((1, 1), pygame.SRCALPHA)  # as the host's may be

    def refresh(self) -> None:
        """Makes the group show the world as it is now."""
        view = self._view_of_whole_world()
        unclaimed, self._sprites = self._sprites, {}
        revision = sum(draw_list.revision for draw_list in self._draw_lists)
        for list_number, draw_list in enumerate(self._draw_lists):
            for run in draw_list.runs(view):
                self._show(run, list_number, revision, unclaimed)
        for sprite in unclaimed.values():
            sprite.kill()

    def _view_of_whole_world(self) -> View:
        physics = self._app.service(Physics)
        zoom = physics.pixels_per_unit
        y_up = physics.is_y_up(self._app.settings)
        return View(
            surface=self._unused_surface,
            scale=Vec2(zoom, -zoom if y_up else zoom),
            shift=Vec2(),
            detail=Detail.for_zoom(zoom, y_up, zoom),
            clip=Window(-_REACH, -_REACH, _REACH, _REACH),
            poses=self._app.poses.world[:, :3],
            behind=0.0,
            budget=Budget(),
        )

    def _show(
        self, run: Run, list_number: int, revision: int, unclaimed: dict[_SpriteKey, EntitySprite]
    ) -> None:
        """Gives each blit of a run a sprite: the one from `unclaimed` that it had, or a new one."""
        layer, entities, blits = run
        is_one_entity = len(entities) == 1
        for index, (image, corner) in enumerate(blits):
            entity = entities[0] if is_one_entity else entities[index]
            tile_number = index if is_one_entity else 0
            key = (entity, tile_number, layer, list_number)
            is_lazy = isinstance(image, LazyPicture)
            sprite_type = _LazySprite if is_lazy else EntitySprite
            if type(unclaimed.get(key)) is sprite_type:
                sprite: Any = unclaimed.pop(key)
            else:
                sprite = sprite_type(entity, layer + self._base_layer)

            rect = image.get_rect(topleft=(round(corner[0]), round(corner[1])))
            alpha = None if is_lazy else image.get_alpha()
            look = image, tuple(rect), alpha, revision
            if look != sprite.look:
                sprite.image = image
                sprite.rect = rect
                sprite.look = look
                sprite.dirty = 1
            if not sprite.alive():
                self._group.add(sprite)
            self._sprites[key] = sprite

    def close(self) -> None:
        """Takes all its sprites out of the group."""
        for sprite in self._sprites.values():
            sprite.kill()
        self._sprites = {}
