"""The one object that a game holds."""

import inspect
import os
from collections.abc import Callable, Container, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

import pygame
import pymunk

from ..ecs import App, Handle, Timeline
from ..ecs.tick import collector_paused
from ..ecs.world import Transform
from ..psr import Plain, Point
from ..systems.animation import animation_plugin
from ..systems.audio import Audio, audio_plugin
from ..systems.control import Input, control_plugin
from ..systems.control.plugin import take_event
from ..systems.destruction import (
    Destructible,
    DestructibleKeywords,
    Destruction,
    TileMaps,
    destruction_plugin,
)
from ..systems.images import Sprite
from ..systems.particles import Particles
from ..systems.physics import Body, Joint, Physics, Shape, physics_plugin
from ..systems.render import Camera, Overlay, Renderer, render_plugin, scene_camera
from ..systems.render.art import solid_mask
from .advice import Adviser, warn_of_mistyped_attribute
from .hosting import (
    Bursts,
    HostThings,
    LevelFreezer,
    add_tiles,
    add_walls,
    adopt,
    rect_of_thing,
    thumbnail_pixels,
    warn_of_two_pygames,
)
from .inspector.inspector import Inspector
from .recording import Recorder
from .rules import rules_plugin
from .stock import mark_stock_names, stock_prefabs_plugin
from .tiled import tiled_plugin

_Fields = Mapping[str, Any] | None


class Engine(App):
    """A world with physics, destruction, the stock parts and drawing."""

    def __init__(
        self,
        *,
        space: pymunk.Space | None = None,
        plugins: Iterable[Callable[[Any], object]] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`space` is borrowed: its gravity, solver settings and handlers are never changed."""
        stock = (
            physics_plugin(space),
            destruction_plugin,
            control_plugin,
            render_plugin,
            audio_plugin,
            animation_plugin,
            rules_plugin,
            stock_prefabs_plugin,
            tiled_plugin,
        )
        warn_of_two_pygames()
        with collector_paused():
            super().__init__(plugins=stock, settings=settings)
        self.physics = self.service(Physics)
        self.destruction = self.service(Destruction)
        self.particles = self.service(Particles)
        self.renderer = self.service(Renderer)
        self.audio = self.service(Audio)
        self._own_camera = Camera()
        self._freezer = LevelFreezer(self)
        self.provide(Bursts(self))
        self.provide(Adviser(self))
        self._host_things = HostThings(self)
        self._inspector: Inspector | None = None
        mark_stock_names(self)
        self._add_plugins(plugins)

    if not TYPE_CHECKING:  # which would take this to mean that any attribute may be set

        def __setattr__(self, name, value):
            warn_of_mistyped_attribute(self, name)
            super().__setattr__(name, value)

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        *,
        space: pymunk.Space | None = None,
        plugins: Iterable[Callable[[Any], object]] = (),
    ) -> Self:
        """A new engine with a scene loaded. Raises `SceneError`."""
        engine = cls(space=space, plugins=plugins)
        engine.load_scene(path)
        return engine

    @classmethod
    def from_checkpoint(
        cls,
        path: str | os.PathLike[str],
        *,
        space: pymunk.Space | None = None,
        plugins: Iterable[Callable[[Any], object]] = (),
        root: str | os.PathLike[str] | None = None,
    ) -> Self:
        """A new engine with a checkpoint restored.

        Raises `CheckpointError`. `root` is as for `restore`.
        """
        engine = cls(space=space, plugins=plugins)
        engine.restore(path, root=root)
        return engine

    def save(
        self,
        path: str | os.PathLike[str],
        sync: bool = False,
        *,
        data: Plain = None,
        thumbnail: pygame.Surface | None = None,
    ) -> None:
        """Writes a checkpoint. Raises `CheckpointError`, and then an earlier file is as it was.

        `data` is the host's own plain data, and `checkpoint_info` gives it and `thumbnail` back.
        With `sync`, this run goes on exactly as a load of the file will. In a listener, it waits
        for the tick's end.
        """
        self._save(path, sync, data, None if thumbnail is None else thumbnail_pixels(thumbnail))

    def record(self, path: str | os.PathLike[str], *, check_every: int = 1) -> Recorder:
        """Records from the next tick on, for `Replay`. Raises `CheckpointError`.

        For `Replay.verify`, a fingerprint is taken every so many ticks; with 0, never. Each costs a
        snapshot.
        """
        return Recorder(self, path, check_every)

    def inspector(
        self, key: int | None = pygame.K_F1, visible: bool = True, timeline: Timeline | None = None
    ) -> Inspector:
        """Switches the inspector on; later calls give the same one. It keeps keyframes of its
        own unless it is given a `timeline`."""
        self._inspector = self._inspector or Inspector(self, key, visible, timeline)
        return self._inspector

    def _run_frame(self, ticks: int, seconds: float) -> None:
        self._host_things.keep_up()
        with self.physics.core.frame(seconds):
            self.step(ticks)

    def after_step(self, dt: float) -> int:
        """Instead of `update`, for a host that steps its own Space: after each `space.step(dt)`."""
        return self.physics.after_step(dt)

    if TYPE_CHECKING:  # so that an editor completes the stock keys

        def spawn(
            self,
            prefab: str | list[str] | None = None,
            name: str | None = None,
            *,
            parent: int | None = None,
            tags: Iterable[str] | None = None,
            transform: Transform | _Fields = None,
            shape: Shape | _Fields = None,
            body: Body | _Fields = None,
            joint: Joint | _Fields = None,
            sprite: Sprite | _Fields = None,
            destructible: Destructible | DestructibleKeywords | _Fields = None,
            children: _Fields = None,
            subsystems: _Fields = None,
            repositories: _Fields = None,
            **components: Any,
        ) -> int:
            """A new entity's id. Values are as in a scene file. Raises `SceneError`."""

    def adopt(
        self,
        body: pymunk.Body,
        image: pygame.Surface | Callable[[], pygame.Surface] | None = None,
        *,
        name: str | None = None,
        tags: Iterable[str] | str = (),
        sprite: Mapping[str, Any] | None = None,
        **destructible: Unpack[DestructibleKeywords],
    ) -> int:
        """Makes a host's body breakable, and returns its entity. Raises `SceneError`.

        `image` is centred on the body. If it is a function that gives the present frame, you go on
        drawing the thing until it breaks. Other keywords are the fields of `destructible`.
        """
        keys: dict[str, Any] = {"name": name, "tags": tags if isinstance(tags, str) else list(tags)}
        looks = ({"visible": False} if callable(image) else {}) | dict(sprite or {})
        first = image() if callable(image) else image
        entity = adopt(self, body, first, keys | ({"sprite": looks} if looks else {}), destructible)
        if callable(image):
            self._host_things.draw_until_broken(entity, image)
        return entity

    def burst(
        self,
        image: Any,
        center: Point | pygame.Rect | None = None,
        speed: float = 200,
        **destructible: Any,
    ) -> int:
        """A picture flies to pieces, which fade and go. Returns its entity. Raises `SceneError`.

        `image` is a Surface or a file's path, or a pygame Sprite, which needs no `center`. Other
        keywords are the fields of `destructible`.
        """
        if hasattr(image, "image"):
            if center is None and isinstance(image.image, pygame.Surface):  # as a Group draws it
                center = image.image.get_rect(topleft=rect_of_thing(image).topleft)
            image = image.image
        return self.service(Bursts).burst(image, center, speed, destructible)

    def follow(self, sprite_or_rect: Any, *, solid: bool = False, **keys: Any) -> int:
        """An unseen entity that keeps to your Rect, pushes rubble and sets off triggers.

        It goes when its Sprite is killed. `keys` are those of `spawn`. With `destructible` it can
        break, and the pieces have the Sprite's `image` of that moment. With `solid` it stops other
        Rects in `move_rect`. Raises `SceneError`.
        """
        return self._host_things.follow(sprite_or_rect, solid, keys)

    def add_walls(self, rects: Iterable[Any], **keys: Any) -> int:
        """One unseen static entity for all your Rects or Sprites, merged so that nothing snags.

        `keys` are those of `spawn`, such as `body` and `tags`. Raises `SceneError`.
        """
        return add_walls(self, rects, keys)

    def add_tiles(
        self,
        rows: Any,
        size: float | Point,
        legend: Mapping[Any, Mapping[str, Any]],
        topleft: Point = (0, 0),
        *,
        visible: bool = True,
    ) -> int:
        """A level from strings or lists. Returns the map's entity. Raises `SceneError`.

        `legend` maps a cell's value to the keys of `spawn`, and other cells are empty. With
        `visible=False` you draw the whole tiles, and the engine only what is damaged.
        """
        return add_tiles(self, rows, size, legend, topleft, visible)

    def set_tile(self, tiles: int, column: int, row: int, value: str | int | None) -> None:
        """Changes a cell of the map that `add_tiles` gave. Raises `SceneError`.

        What was in the cell goes, unless it has moved out. Any value but the legend's empties it.
        """
        self.service(TileMaps).set_tile(tiles, column, row, value)

    def fill_group(self, group: Any, layer: int = 0) -> Handle:
        """Keeps a pygame Sprite for each thing that `draw` would draw in a group, after each tick.

        Each has `image`, `rect` in world pixels, `layer` and `entity`. `layer` is added to each
        one's own, to put them between the layers of a map.
        """
        return self.renderer.fill_group(group, layer)

    def mask(self, entity: int, area: pygame.Rect | None = None) -> tuple[pygame.Mask, pygame.Rect]:
        """What is solid of an entity and its static pieces, and the world pixels that it covers.

        Raises `SceneError` if the entity has no body, or the mask would be too large.
        """
        return solid_mask(self, entity, area)

    def post_events(self, event_class: type, pygame_type: int | None = None) -> int:
        """Also posts our events of a class to pygame's queue, and returns the type that they have.

        Each has our event's fields, and the event itself as `event`. A field named `type` is only
        there, since pygame keeps that name for itself.
        """
        number = pygame.event.custom_type() if pygame_type is None else pygame_type

        def post(event: object) -> None:
            if pygame.display.get_init():  # or there is no queue
                members = inspect.getmembers(event, lambda value: not inspect.ismethod(value))
                fields = {name: value for name, value in members if not name.startswith("_")}
                fields.pop("type", None)
                pygame.event.post(pygame.event.Event(number, fields | {"event": event}))

        self.on(event_class, post)
        return number

    def despawn(self, entity: int, pieces: bool = False) -> None:
        """Removes an entity with its children, bodies, joints and repositories.

        With `pieces`, its rubble goes too. Raises `SceneError` if it is gone already.
        """
        rubble = self.destruction.pieces(entity) if pieces else []
        self.despawn_all(rubble or [entity])

    def process_event(self, event: pygame.event.Event) -> bool:
        """Show it every event. True if a part such as `keyboard`, or the inspector, uses it."""
        if self._inspector is not None and self._inspector.process_event(event):
            return True
        return take_event(self, event)

    def draw(
        self,
        surface: pygame.Surface,
        camera: Camera | Point | None = None,
        *,
        overlays: Iterable[Overlay | str] | str = (),
        layers: Container[int] | None = None,
    ) -> None:
        """Draws over what is there: the host clears the Surface and flips the display.

        `camera` may be just a scroll offset; by default it is the scene's.
        `layers` keeps to some, to draw between them. Raises
        `ShardkitError` for what is not a Surface, or an unknown overlay.
        """
        if camera is None and isinstance(surface, pygame.Surface):
            camera = scene_camera(self.renderer, surface)
        if not isinstance(camera, Camera):
            self._own_camera.offset = (0, 0) if camera is None else camera
            self._own_camera.zoom = self.physics.pixels_per_unit
            self._own_camera.y_up = self.physics.is_y_up(self.settings)
            camera = self._own_camera
        self.service(Input).to_world = camera.to_world
        inspector = self._inspector if layers is None else None
        if inspector is not None and inspector.visible:
            own = [overlays] if isinstance(overlays, str) else overlays
            overlays = [*own, *sorted(inspector.overlays)]
        self.renderer.draw(surface, camera, overlays, layers)
        self._freezer.note_frame()
        if inspector is not None:
            inspector.draw(surface, camera)
