"""Draws a world, layer by layer."""

import functools
from collections.abc import Callable, Container, Iterable
from typing import Any

import pygame

from ...ecs import App, Handle, ReloadEvent, TickEndEvent, Transform
from ...psr import ShardkitError
from ...psr.containers import Many
from ...psr.scalars import Choice
from ..destruction import Destruction, Piece
from ..destruction.wounds import Wound
from ..images import Sprite
from ..particles import Particles
from ..physics import Body, Shape
from .camera import Camera
from .gallery import Gallery
from .joint_painter import draw_joint, drawn_joints
from .notice import draw_notice
from .overlays import PAINTERS, Overlay
from .particle_painter import ParticlePainter
from .sprite_sync import SpriteSync
from .view import View

_OVERLAYS = Many(Choice(list(Overlay)))
_TRIM_EVERY = 15
"""Frames between checks of the memory limit."""


class Renderer:
    def __init__(self, app: App) -> None:
        self.memory_limit = 64 * 2**20
        """Bytes of cached art and turned copies. Over it, all that is out of view is dropped."""
        self._app = app
        self._gallery = Gallery(app)
        self._galleries = [self._gallery]
        self._particles = ParticlePainter(app)

    @property
    def memory_used(self) -> int:
        return self._gallery.held_bytes()

    def fill_group(self, group: Any) -> Handle:
        """See `Engine.fill_group`."""
        if not hasattr(group, "add"):
            raise ShardkitError(f"fill_group takes a pygame Group, not {type(group).__name__}")
        app, gallery = self._app, Gallery(self._app, is_lazy=True)
        sync = SpriteSync(app, gallery, group)
        for entity, _ in app.query(Transform):
            gallery.touch(entity)
        self._galleries.append(gallery)

        def refresh(*_: object) -> None:
            sync.refresh()
            if gallery.frame % _TRIM_EVERY == 0:
                gallery.trim(self.memory_limit)

        refresh()
        handle = app.on(TickEndEvent, refresh, order=-1)

        def stop() -> None:
            handle.disconnect()
            self._galleries.remove(gallery)
            sync.close()

        return Handle(stop)

    def draw(
        self,
        surface: pygame.Surface,
        camera: Camera,
        overlays: Iterable[Overlay | str] | str = (),
        layers: Container[int] | None = None,
    ) -> None:
        if not isinstance(surface, pygame.Surface):
            raise ShardkitError(f"draw takes a pygame.Surface, not {type(surface).__name__}")
        if not isinstance(layers, Container | None):
            raise ShardkitError(f"layers is a range or a list of layers, not {layers!r}")
        wanted = _OVERLAYS.parse(overlays if isinstance(overlays, str) else list(overlays))
        app, view = self._app, View.of(self._app, surface, camera)
        jobs: list[tuple[int, Callable[[], object]]] = [
            (layer, functools.partial(surface.blits, blits, False))
            for layer, _, blits in self._gallery.blits(view)
        ]
        jobs += [
            (layer, functools.partial(draw_joint, app, view, joint, color))
            for layer, joint, color in drawn_joints(app)
        ]
        jobs += [
            (system.layer, functools.partial(self._particles.draw, view, system, pool.cloud))
            for system, pool in app.service(Particles).pools()
            if pool.count
        ]
        for layer, job in sorted(jobs, key=lambda each: each[0]):
            if layers is None or layer in layers:
                job()
        for overlay in wanted:
            PAINTERS[overlay](app, view)
        if app.reload_error is not None:
            draw_notice(surface, str(app.reload_error))
        if self._gallery.frame % _TRIM_EVERY == 0:
            self._gallery.trim(self.memory_limit)


def render_plugin(app: App) -> None:
    renderer = Renderer(app)
    galleries = renderer._galleries

    def touch(entity: int, *_: object) -> None:
        for gallery in galleries:
            gallery.touch(entity)

    def remove(entity: int, _: Transform) -> None:
        for gallery in galleries:
            gallery.remove(entity)

    def damaged(wound: Wound) -> None:
        for gallery in galleries:
            gallery.damaged(wound)

    def body_edited(entity: int, _: Body, name: str) -> None:
        if name in ("type", "material", "sensor"):
            touch(entity)

    def reloaded(_: ReloadEvent) -> None:
        for gallery in galleries:  # an image or a material may have changed
            gallery.touch_all()

    app.provide(renderer)
    app.on(ReloadEvent, reloaded, order=-99)
    for cls in (Sprite, Shape, Piece):
        app.watch(cls, added=touch, edited=touch, removed=touch)
    app.watch(Body, edited=body_edited)
    app.watch(Transform, removed=remove, order=-99)
    app.service(Destruction).on_damage(damaged)
