"""Draws a world, layer by layer."""

import functools
import itertools
from collections.abc import Callable, Container, Iterable
from typing import Any

import pygame

from ...ecs import App, Box, Handle, Order, ReloadEvent, TickEndEvent, Transform
from ...psr import ShardkitError, fixed_fields
from ...psr.containers import Many
from ...psr.scalars import Choice
from ..destruction import Destructible, Destruction, Piece, PieceDamage, TileGrid, TileMaps
from ..images import Sprite
from ..particles import Particles
from ..physics import Body, Shape
from .components import (
    AnimatedTiles,
    Background,
    Bar,
    Parallax,
    SceneCamera,
    ShakeEvent,
    Sights,
    Text,
)
from .debug import PAINTERS, Overlay, draw_notice
from .drawing import (
    AnimatedTileList,
    BackWallList,
    DrawList,
    ParticlePainter,
    SpriteSync,
    draw_joint,
    drawn_joints,
    hud_jobs,
)
from .frame import Camera, SceneView, View, with_parallax

_OVERLAYS = Many(Choice(list(Overlay)))
_BACK = -1_000_000
"""The layer of the background."""
_TRIM_EVERY = 15
"""Frames between checks of the memory limit."""


@fixed_fields
class Renderer:
    """`engine.renderer`: draws the world, and keeps the pictures that it has made."""

    memory_limit: int

    def __init__(self, app: App) -> None:
        self.memory_limit = 64 * 2**20
        """Bytes of cached art and turned copies. Over it, all that is out of view is dropped."""
        self._app = app
        self._draw_list = DrawList(app)
        self._back_walls = BackWallList(app)
        self._draw_lists = [self._draw_list, self._back_walls]
        self._animated_tiles = AnimatedTileList(app)
        self._scene_view = SceneView(app)
        self._shake: ShakeEvent | None = None
        self._particles = ParticlePainter(app)
        self._painters: dict[object, tuple[int, Callable[[pygame.Surface, Camera], object]]] = {}

    @property
    def memory_used(self) -> int:
        """Bytes of cached art and turned copies."""
        return self._draw_list.held_bytes() + self._back_walls.held_bytes()

    def add_painter(
        self, paint: Callable[[pygame.Surface, Camera], object], layer: int = 0
    ) -> Handle:
        """Has every draw call `paint(surface, camera)`, after our own things of that layer.

        Raises `ShardkitError` unless it is given a function and a whole number.
        """
        if not (callable(paint) and isinstance(layer, int)):
            raise ShardkitError("add_painter takes a function and a layer, which is a whole number")
        self._painters[key := object()] = layer, paint
        return Handle(lambda: self._painters.pop(key))

    def fill_group(self, group: Any, layer: int = 0) -> Handle:
        """See `Engine.fill_group`."""
        if not hasattr(group, "add"):
            raise ShardkitError(f"fill_group takes a pygame Group, not {type(group).__name__}")
        if not isinstance(layer, int):
            raise ShardkitError(f"a layer is a whole number, not {layer!r}")
        app, lists = self._app, [cls(self._app, is_lazy=True) for cls in (BackWallList, DrawList)]
        sync = SpriteSync(app, [*lists, AnimatedTileList(app)], group, layer)
        for (entity, _), draw_list in itertools.product(app.query(Transform), lists):
            draw_list.touch(entity)
        self._draw_lists += lists

        def refresh(*_: object) -> None:
            sync.refresh()
            self._trim(lists)

        refresh()
        handle = app.on(TickEndEvent, refresh, order=Order.JUST_BEFORE)

        def stop() -> None:
            handle.disconnect()
            for draw_list in lists:
                self._draw_lists.remove(draw_list)
            sync.close()

        return Handle(stop)

    def draw(
        self,
        surface: pygame.Surface,
        camera: Camera,
        overlays: Iterable[Overlay | str] | str = (),
        layers: Container[int] | None = None,
    ) -> None:
        """As `Engine.draw`, with a camera and with no inspector."""
        if not isinstance(surface, pygame.Surface):
            raise ShardkitError(f"draw takes a pygame.Surface, not {type(surface).__name__}")
        if not isinstance(layers, Container | None):
            raise ShardkitError(f"layers is a range or a list of layers, not {layers!r}")
        named = overlays if isinstance(overlays, str) else list(overlays)
        wanted = _OVERLAYS.parse(named) if named != [] else ()
        app, shake, self._shake = self._app, self._shake, None
        if shake is not None:
            camera.shake(shake.pixels, shake.seconds)
        view = with_parallax(app, View.of(app, surface, camera), camera.center)
        for _, own in list(app.query(Background))[-1:] if layers is None or _BACK in layers else ():
            surface.fill(own.color)
        jobs: list[tuple[int, Callable[[], object]]] = [
            (layer, functools.partial(surface.blits, blits, False))
            for draw_list in (self._draw_list, self._animated_tiles, self._back_walls)
            for layer, _, blits in draw_list.blits(view)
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
        is_the_scenes = camera is self._scene_view.camera(surface.get_size())
        jobs += hud_jobs(app, view, self._scene_view.fit if is_the_scenes else 1.0)
        for layer, paint in self._painters.values():
            jobs.append((layer, functools.partial(paint, surface, camera)))
        for layer, job in sorted(jobs, key=lambda each: each[0]):
            if layers is None or layer in layers:
                job()
        for overlay in wanted:
            PAINTERS[overlay](app, view)
        if app.reload_error is not None:
            draw_notice(surface, str(app.reload_error))
        self._trim([self._draw_list, self._back_walls])

    def _trim(self, lists: list[DrawList]) -> None:
        for draw_list in lists:
            if draw_list.frame % _TRIM_EVERY == 0:
                draw_list.trim(self.memory_limit)


def scene_camera(renderer: Renderer, surface: pygame.Surface) -> Camera | None:
    """None for a scene that has had no `camera`."""
    return renderer._scene_view.camera(surface.get_size())


def render_plugin(app: App) -> None:
    """Provides `Renderer`. It needs `destruction_plugin` first."""
    renderer = Renderer(app)
    draw_lists = renderer._draw_lists

    def touch(entity: int, *_: object) -> None:
        for draw_list in draw_lists:
            draw_list.touch(entity)

    def touch_each(pairs: list[tuple[int, Any]]) -> None:
        for draw_list in draw_lists:
            draw_list.touch_each({entity for entity, _ in pairs})

    def remove(entity: int, _: Transform) -> None:
        for draw_list in draw_lists:
            draw_list.remove(entity)

    def piece_removed(entity: int, piece: Piece) -> None:
        for draw_list in draw_lists:
            draw_list.piece_removed(entity, piece)

    def damaged(damage: PieceDamage) -> None:
        for draw_list in draw_lists:
            draw_list.damaged(damage)

    def cells_changed(entity: int, box: Box) -> None:
        for draw_list in draw_lists:
            draw_list.forget(entity, box)

    def body_edited(entity: int, _: Body, name: str) -> None:
        if name in ("type", "material", "sensor"):
            touch(entity)

    def back_wall_set(entity: int, own: Destructible, name: str | None = None) -> None:
        if name == "back_wall" or (name is None and own.back_wall is not None):
            touch(entity)

    def rubble_edited(entity: int, _: Destructible, name: str) -> None:
        if name == "rubble":  # which says how its pieces fade
            for piece in app.service(Destruction).pieces(entity):
                touch(piece)

    def reloaded(_: ReloadEvent) -> None:
        for draw_list in draw_lists:  # an image or a material may have changed
            draw_list.touch_all()

    def shake(event: ShakeEvent) -> None:
        renderer._shake = max(renderer._shake or event, event, key=lambda own: own.pixels)

    app.provide(renderer)
    for name, shown in (("camera", SceneCamera), ("parallax", Parallax), ("sights", Sights)):
        app.register_component(name, shown, implies=(Transform,))
    for name, plain in (("background", Background), ("text", Text), ("bar", Bar)):
        app.register_component(name, plain)
    app.register_component("animated_tiles", AnimatedTiles, implies=(Sprite,))
    app.register_event("shake", ShakeEvent)
    app.on(ShakeEvent, shake, local=True)
    for hook in ("added", "edited", "removed"):
        app.watch(Parallax, **{hook: touch})  # type: ignore[arg-type]
    app.on(ReloadEvent, reloaded, order=Order.DRAWING_CATCHES_UP)
    for cls in (Sprite, Shape, Piece, TileGrid):
        app.watch(cls, added_together=touch_each, edited=touch, removed=touch)
    app.watch(Destructible, added=back_wall_set, edited=back_wall_set)
    app.watch(Destructible, edited=rubble_edited)
    app.watch(Body, added_together=touch_each, edited=body_edited, removed=touch)
    app.watch(Piece, removed=piece_removed, order=Order.ART_NEIGHBOURS)
    app.watch(Transform, removed=remove, order=Order.ART_REMOVAL)
    app.service(TileMaps).watchers.append(cells_changed)
    app.service(Destruction).on_damage(damaged)
