"""Keeps a `pygame.sprite.Sprite` for each of our things in a host's group, for the host to draw."""

import functools
import inspect
from collections.abc import Callable, Iterator
from itertools import count, repeat
from typing import Any

import pygame

from ....ecs import App
from ....psr import ShardkitError, Vec2
from ...geometry import Window
from ...physics import Physics
from ..budget import Budget
from ..view import Detail, View, poses_at
from .animated_tile_list import AnimatedTileList
from .draw_list import DrawList
from .lazy_tiles import LazyPicture
from .shard_list import ShardList

_REACH = 50_000
"""Things have sprites while they are within this many pixels of the origin."""

_SpriteKey = tuple[int, int, int, int]
"""A sprite's entity, the number of its tile, its layer, and the number of its draw list."""


SpriteMaker = Callable[[], Any]


def sprite_maker(sprite_class: SpriteMaker | None) -> SpriteMaker:
    """Returns what makes a group's sprites. Raises `ShardkitError` if that needs arguments."""
    if sprite_class is None:
        return EntitySprite
    try:
        inspect.signature(sprite_class).bind()
    except (TypeError, ValueError) as error:
        raise ShardkitError(
            f"sprite_class is called with no arguments, and {sprite_class!r} cannot be ({error}); "
            "give a subclass or a lambda that supplies them"
        ) from None
    return sprite_class


class EntitySprite(pygame.sprite.DirtySprite):
    """The pygame Sprite that shows an entity or a shard. A large thing has one for each tile."""

    entity: int | None
    """It is None for a shard."""


class _LazyImage:
    """Is mixed into a sprite's class, so that its image is made when the host first reads it."""

    @property
    def image(self) -> pygame.Surface:
        """The Surface of its picture."""
        return self._picture.surface()

    @image.setter
    def image(self, picture: LazyPicture) -> None:
        self._picture = picture


@functools.cache
def _lazy_kind_of(cls: type) -> type:
    return type(cls.__name__, (_LazyImage, cls), {})


class SpriteSync:
    """Adds, moves and removes the sprites of a group, so that they match some draw lists."""

    def __init__(
        self,
        app: App,
        draw_lists: list[DrawList | AnimatedTileList | ShardList],
        group: Any,
        layer: int,
        make_sprite: SpriteMaker,
    ) -> None:
        """`layer` is added to the layer of every sprite."""
        self._app = app
        self._draw_lists = draw_lists
        self._group = group
        self._base_layer = layer
        self._make_sprite = make_sprite
        self._shown: dict[_SpriteKey, tuple[Any, object]] = {}
        """Each sprite is here with a value that changes whenever it needs to be drawn again."""
        self._unused_surface = pygame.Surface((1, 1), pygame.SRCALPHA)  # as the host's may be

    def refresh(self, fraction: float) -> None:
        """Makes the group show the world as it is this far between the last two ticks."""
        unclaimed, self._shown = self._shown, {}
        revision = self._revision()
        for key, blit in self._blits(fraction):
            self._show(key, blit, revision, unclaimed)
        for sprite, _ in unclaimed.values():
            sprite.kill()

    def add_new(self, fraction: float) -> None:
        """Adds the sprites of what has come since the last refresh, and leaves the others."""
        revision = self._revision()
        for key, blit in self._blits(fraction):
            if key not in self._shown:
                self._show(key, blit, revision, {})

    def _revision(self) -> int:
        return sum(draw_list.revision for draw_list in self._draw_lists)

    def _blits(self, fraction: float) -> Iterator[tuple[_SpriteKey, Any]]:
        view = self._view_of_whole_world(fraction)
        for list_number, draw_list in enumerate(self._draw_lists):
            for layer, entities, blits in draw_list.runs(view):
                if len(entities) == 1:
                    keys = zip(repeat(entities[0]), count(), repeat(layer), repeat(list_number))
                else:
                    keys = zip(entities, repeat(0), repeat(layer), repeat(list_number))
                yield from zip(keys, blits, strict=False)

    def _view_of_whole_world(self, fraction: float) -> View:
        physics = self._app.service(Physics)
        zoom = physics.pixels_per_unit
        y_up = physics.is_y_up(self._app.settings)
        return View(
            surface=self._unused_surface,
            scale=Vec2(zoom, -zoom if y_up else zoom),
            shift=Vec2(),
            detail=Detail.for_zoom(zoom, y_up, zoom),
            clip=Window(-_REACH, -_REACH, _REACH, _REACH),
            poses=poses_at(self._app, fraction),
            behind=(1 - fraction) / self._app.settings.tick_rate,
            budget=Budget(),
        )

    def _show(
        self, key: _SpriteKey, blit: Any, revision: int, unclaimed: dict[_SpriteKey, Any]
    ) -> None:
        """Gives a blit a sprite: the one from `unclaimed` that it had, or a new one."""
        image, corner = blit[:2]
        is_lazy = isinstance(image, LazyPicture)
        sprite, last_look = unclaimed.get(key, (None, None))
        is_new = sprite is None or isinstance(sprite, _LazyImage) != is_lazy
        if is_new:
            sprite = self._new_sprite(key, is_lazy)
        else:
            del unclaimed[key]

        rect = image.get_rect(topleft=(round(corner[0]), round(corner[1])))
        look = image, tuple(rect), None if is_lazy else image.get_alpha(), revision
        if is_new or look != last_look:
            sprite.image = image
            sprite.rect = rect
            sprite.dirty = 1
        if is_new or not sprite.alive():
            self._group.add(sprite)
        self._shown[key] = sprite, look

    def _new_sprite(self, key: _SpriteKey, is_lazy: bool) -> Any:
        entity, _, layer, _ = key
        sprite: Any = self._make_sprite()
        if not isinstance(sprite, pygame.sprite.Sprite):
            raise ShardkitError(f"sprite_class must make a pygame Sprite, not {sprite!r}")
        if is_lazy:
            sprite.__class__ = _lazy_kind_of(type(sprite))
        vars(sprite).update(entity=entity if entity > 0 else None, _layer=layer + self._base_layer)
        return sprite

    def close(self) -> None:
        """Takes all its sprites out of the group."""
        for sprite, _ in self._shown.values():
            sprite.kill()
        self._shown = {}
