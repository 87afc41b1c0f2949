"""The renderer, which draws a world layer by layer, and the plugin that keeps it informed."""

import contextlib
import functools
import operator
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from typing import Any

import pygame

from ...ecs import App, Box, Handle, Order, ReloadEvent, TickEndEvent, Transform
from ...ecs.app import is_closed, is_idle
from ...psr import ShardkitError, fixed_fields
from ...psr.containers import Many
from ...psr.errors import within
from ...psr.scalars import Choice
from ..destruction import (
    DamageWatchers,
    Destructible,
    Destruction,
    Piece,
    PieceDamage,
    TileGrid,
    TileMaps,
)
from ..images import Sprite
from ..particles import Particles
from ..physics import Body, Shape
from .art.textures import prepare_looks
from .camera import Camera
from .canvases import Canvas, Canvases
from .components import (
    AnimatedTiles,
    Background,
    Bar,
    HudItem,
    Parallax,
    SceneCamera,
    ShakeEvent,
    Sights,
    Text,
    reshapings,
)
from .drawing import (
    DrawList,
    HudFinder,
    HudPainter,
    Job,
    ParticlePainter,
    SpriteSync,
    draw_joint,
    drawn_joints,
    sprite_maker,
)
from .fonts import check_font
from .overlays import OVERLAY_PAINTERS, Overlay, draw_notice
from .view import SceneView, View, with_parallax

_OVERLAYS = Many(Choice(list(Overlay)))
_BACKGROUND_LAYER = -1_000_000
_PAINT_BUDGET = 0.002


@fixed_fields
class Renderer:
    """Draws the world, and keeps the pictures that it has made. It is `engine.renderer`."""

    memory_limit: int

    def __init__(self, app: App) -> None:
        self.memory_limit = 64 * 2**20
        """When it holds more bytes of pictures than this, all that is out of view is dropped."""
        self._app = app
        self._paint_budget = _PAINT_BUDGET
        self._canvases = Canvases(app)
        self._hud = HudPainter(app)
        self._scene_view = SceneView(app)
        self._pending_shake: ShakeEvent | None = None
        self._groups: dict[SpriteSync, Canvas] = {}
        self._is_in_frame = False
        """While this is true, the groups wait for the end of the frame, and not of each tick."""
        self._particles = ParticlePainter(app)
        self._painters: dict[object, tuple[int, Callable[[pygame.Surface, Camera], object]]] = {}

    @property
    def memory_used(self) -> int:
        """The bytes that its cached art and turned copies take."""
        return sum(canvas.held_bytes() for canvas in self._canvases.drawn)

    @property
    def paint_budget(self) -> float:
        """The seconds that a frame of a game may spend on painting. `math.inf` keeps all exact.

        Setting it raises `ShardkitError` for anything but a number from 0.
        """
        return self._paint_budget

    @paint_budget.setter
    def paint_budget(self, seconds: float) -> None:
        if not (isinstance(seconds, int | float) and seconds >= 0):
            raise ShardkitError(f"paint_budget is seconds from 0, or math.inf, not {seconds!r}")
        self._paint_budget = seconds

    def add_painter(
        self, paint: Callable[[pygame.Surface, Camera], object], layer: int = 0
    ) -> Handle:
        """Has every draw call `paint(surface, camera)`, after our own things of that layer.

        Raises `ShardkitError` unless it is given a function and a whole number.
        """
        if not (callable(paint) and isinstance(layer, int)):
            raise ShardkitError("add_painter takes a function and a layer, which is a whole number")
        key = object()
        self._painters[key] = layer, paint
        return Handle(lambda: self._painters.pop(key))

    def fill_group(
        self,
        group: Any,
        layer: int = 0,
        *,
        sprite_class: Callable[[], Any] | None = None,
    ) -> Handle:
        """Keeps a pygame Sprite in a group for each thing that is drawn, as `Engine` does.

        `layer` is added to each one's own. Raises `ShardkitError` unless it is given a Group and a
        whole number.
        """
        if not hasattr(group, "add"):
            raise ShardkitError(f"fill_group takes a pygame Group, not {type(group).__name__}")
        if not isinstance(layer, int):
            raise ShardkitError(f"a layer is a whole number, not {layer!r}")
        maker = sprite_maker(sprite_class)
        canvas = self._canvases.for_group()
        lists = canvas.back_walls, canvas.things, canvas.animated_tiles, canvas.shards
        sync = SpriteSync(self._app, list(lists), group, layer, maker)
        self._groups[sync] = canvas

        def after_tick(_: TickEndEvent) -> None:
            if not self._is_in_frame:
                self._refresh_group(sync, fraction=1.0)

        self._refresh_group(sync, self._app.tick_fraction)
        handle = self._app.on(TickEndEvent, after_tick, order=Order.JUST_BEFORE)

        def stop() -> None:
            handle.disconnect()
            self._canvases.drop(self._groups.pop(sync))
            sync.close()

        return Handle(stop)

    def _refresh_group(self, sync: SpriteSync, fraction: float) -> None:
        sync.refresh(fraction)
        self._groups[sync].trim(self.memory_limit)

    def draw(
        self,
        surface: pygame.Surface,
        camera: Camera,
        overlays: Iterable[Overlay | str] | str = (),
        layers: Container[int] | None = None,
    ) -> None:
        """Draws the world as `Engine.draw` does, but needs a camera and leaves out the inspector.

        Raises `ShardkitError` for what is not a Surface, an overlay or a collection of layers.
        """
        if not isinstance(surface, pygame.Surface):
            raise ShardkitError(f"draw takes a pygame.Surface, not {type(surface).__name__}")
        if not (layers is None or isinstance(layers, Container)):
            raise ShardkitError(f"layers is a range or a list of layers, not {layers!r}")
        names = overlays if isinstance(overlays, str) else list(overlays)
        checked_overlays = _OVERLAYS.parse(names) if names != [] else ()
        app = self._app
        shake, self._pending_shake = self._pending_shake, None
        if shake is not None:
            camera.shake(shake.pixels, shake.seconds)
        view = with_parallax(app, View.of(app, surface, camera), camera.center)
        detail = view.detail.texels
        canvas = self._canvases.for_view(view)
        budget = canvas.pacer.budget(surface, app.settings, view.zoom, detail, self._paint_budget)
        view = view._replace(budget=budget)
        if budget.is_loading and app.service(Particles).enabled:
            self._particles.prepare()
        if budget.is_loading and app.prefabs:  # Any of those may be spawned in a busy frame.
            prepare_looks()

        if layers is None or _BACKGROUND_LAYER in layers:
            self._draw_background(surface)
        for layer, job in sorted(self._jobs(canvas, view, camera), key=operator.itemgetter(0)):
            if layers is None or layer in layers:
                job()
        for overlay in checked_overlays:
            OVERLAY_PAINTERS[overlay](app, view)
        if app.reload_error is not None:
            draw_notice(surface, str(app.reload_error))
        memory_limit = self.memory_limit // len(self._canvases.drawn)
        for draw_list in canvas.draw_lists:
            draw_list.tend_overviews(view, memory_limit)
        canvas.trim(memory_limit)

    def _draw_background(self, surface: pygame.Surface) -> None:
        backgrounds = list(self._app.query(Background))
        if backgrounds:
            _, newest = backgrounds[-1]
            surface.fill(newest.color)

    def _jobs(self, canvas: Canvas, view: View, camera: Camera) -> list[Job]:
        """Returns all that a frame draws. Within a layer, the jobs are done in this order."""
        app = self._app
        surface = view.surface
        jobs: list[Job] = [
            (run.layer, functools.partial(surface.blits, iter(run.blits), False))
            for run in canvas.runs(view)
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
        jobs += self._hud.jobs(view, camera.hud_scale)
        for layer, paint in self._painters.values():
            jobs.append((layer, functools.partial(paint, surface, camera)))
        return jobs

    def _keep_strongest_shake(self, event: ShakeEvent) -> None:
        if self._pending_shake is None or event.pixels > self._pending_shake.pixels:
            self._pending_shake = event


def scene_camera(renderer: Renderer, surface: pygame.Surface) -> Camera | None:
    """Returns the scene's own camera, fitted to a Surface, or None if it has had no `camera`."""
    return renderer._scene_view.camera(surface.get_size())


@contextlib.contextmanager
def frame_of_groups(renderer: Renderer) -> Iterator[None]:
    """Goes around an update, and then has the filled groups show the moment that it has come to."""
    was_in_frame, renderer._is_in_frame = renderer._is_in_frame, True
    try:
        yield
    finally:
        renderer._is_in_frame = was_in_frame
    if not is_closed(renderer._app):
        for sync in list(renderer._groups):
            renderer._refresh_group(sync, renderer._app.tick_fraction)


def note_last_tick(renderer: Renderer, seconds: float) -> None:
    """Tells each view how long the last tick took, before it is drawn."""
    for canvas in renderer._canvases.drawn:
        canvas.pacer.note_tick(seconds)


def show_new_things(renderer: Renderer) -> None:
    """Gives the filled groups sprites for what has come, unless a running tick is about to."""
    if renderer._groups and is_idle(renderer._app):
        for sync in renderer._groups:
            sync.add_new(renderer._app.tick_fraction)


def render_plugin(app: App) -> None:
    """Provides `Renderer`, and registers its components. It needs `destruction_plugin` first."""
    renderer = Renderer(app)
    app.provide(renderer)
    app.register_component("camera", SceneCamera, implies=(Transform,))
    app.register_component("parallax", Parallax, implies=(Transform,))
    app.register_component("sights", Sights, implies=(Transform,))
    app.register_component("background", Background)
    app.register_component("text", Text)
    app.register_component("bar", Bar)
    app.register_component("animated_tiles", AnimatedTiles, implies=(Sprite,))
    app.register_event("shake", ShakeEvent)
    app.on(ShakeEvent, renderer._keep_strongest_shake, local=True)
    app.service(DamageWatchers).add(renderer._canvases.note_damage)
    _report_changes(app, renderer._canvases.draw_lists)
    _check_fonts(app)
    _report_hud_changes(app, renderer._hud.finder)


def _check_fonts(app: App) -> None:
    def check(text: Text, root: Path) -> None:
        if text.font is not None:
            with within("font"):
                check_font(text.font, root)

    app.watch(
        Text,
        check=lambda draft, text: check(text, draft.root),
        check_edit=lambda _, text, __: check(text, app.root),
        loaded=lambda draft, text: check(text, draft.root),
        ignores=["value"],
    )


def _report_hud_changes(app: App, finder: HudFinder) -> None:
    def edited(_: int, item: HudItem, field: str) -> None:
        reshapings.note(item, field)

    for cls in (Bar, Text):
        app.watch(cls, added=finder.forget, edited=edited, removed=finder.forget, ignores=["value"])


def _report_changes(app: App, draw_lists: list[DrawList]) -> None:
    """Has the draw lists told of all that may change an entity's look. More may join the list."""

    def mark_changed(entity: int, *_: object) -> None:
        for draw_list in draw_lists:
            draw_list.mark_changed(entity)

    def added_together(pairs: list[tuple[int, Any]]) -> None:
        for draw_list in draw_lists:
            draw_list.mark_many_changed({entity for entity, _ in pairs})

    def transform_removed(entity: int, _: Transform) -> None:
        for draw_list in draw_lists:
            draw_list.remove(entity)

    def piece_removed(entity: int, piece: Piece) -> None:
        for draw_list in draw_lists:
            draw_list.note_piece_removed(entity, piece)

    def damaged(damage: PieceDamage) -> None:
        for draw_list in draw_lists:
            draw_list.note_damage(damage)

    def cells_changed(entity: int, box: Box) -> None:
        for draw_list in draw_lists:
            draw_list.mark_box_changed(entity, box)

    def body_edited(entity: int, _: Body, field: str) -> None:
        if field in ("type", "material", "sensor"):
            mark_changed(entity)

    def destructible_added(entity: int, settings: Destructible) -> None:
        if settings.back_wall is not None:
            mark_changed(entity)

    def destructible_edited(entity: int, _: Destructible, field: str) -> None:
        if field == "back_wall":
            mark_changed(entity)
        elif field == "rubble":  # which says how its pieces fade
            for piece in app.service(Destruction).pieces(entity):
                mark_changed(piece)

    def reloaded(_: ReloadEvent) -> None:
        for draw_list in draw_lists:  # an image or a material may have changed
            draw_list.mark_all_changed()

    app.watch(Parallax, added=mark_changed, edited=mark_changed, removed=mark_changed)
    app.on(ReloadEvent, reloaded, order=Order.DRAWING_CATCHES_UP)
    for cls in (Sprite, Shape, Piece, TileGrid):
        app.watch(cls, added_together=added_together, edited=mark_changed, removed=mark_changed)
    app.watch(Destructible, added=destructible_added, edited=destructible_edited)
    app.watch(
        Body,
        added_together=added_together,
        edited=body_edited,
        removed=mark_changed,
        ignores=("velocity", "angular_velocity"),
    )
    app.watch(Piece, removed=piece_removed, order=Order.ART_NEIGHBOURS)
    app.watch(Transform, removed=transform_removed, order=Order.ART_REMOVAL)
    app.service(TileMaps).watchers.append(cells_changed)
    app.service(DamageWatchers).add(damaged)
