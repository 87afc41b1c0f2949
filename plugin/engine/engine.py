"""`Engine`, the one object that a game holds."""

import functools
import inspect
import os
from collections.abc import Callable, Container, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

import pygame
import pymunk

from ..ecs import App, Handle, Timeline
from ..ecs.tick import collector_paused
from ..psr import Plain, Point, Vec2
from ..systems.animation import animation_plugin
from ..systems.audio import Audio, audio_plugin
from ..systems.control import Input, control_plugin
from ..systems.control.plugin import take_event
from ..systems.destruction import (
    Destruction,
    TileMaps,
    destruction_plugin,
)
from ..systems.fire import Fire, fire_plugin
from ..systems.force_zones import force_zones_plugin
from ..systems.particles import Particles
from ..systems.physics import Physics, physics_plugin
from ..systems.render import (
    Camera,
    Overlay,
    Renderer,
    frame_of_groups,
    note_last_tick,
    render_plugin,
    scene_camera,
    show_new_things,
)
from ..systems.render.art import solid_mask
from ..systems.shards import Shards
from ..systems.water import Waters, water_plugin
from .advice import Adviser, warn_of_mistyped_attribute, warn_of_two_pygames
from .hosting import (
    Bursts,
    HostThings,
    LevelFreezer,
    WallRemover,
    add_tiles,
    add_walls,
    adopt,
    box_of,
    rect_of_thing,
    surface_of,
    thumbnail_pixels,
    with_default_shards,
)
from .inspector import Inspector
from .recording import Recorder
from .rules import rules_plugin
from .stock import mark_stock_names, stock_prefabs_plugin
from .tiled import tiled_plugin

if TYPE_CHECKING:
    from .. import keywords

    # In this generated class, `spawn`, `follow` and `add_walls` spell out the stock components.
    from ..keywords import TypedApp
else:
    TypedApp = App


class Engine(TypedApp):
    """A world with physics, destruction, the stock parts, drawing and sound.

    In each frame a game passes its events to `process_event`, and then calls `update` and `draw`.
    An engine is an `App`, and has all of that class's methods too.
    """

    def __init__(
        self,
        *,
        space: pymunk.Space | None = None,
        plugins: Iterable[Callable[[Any], object]] = (),
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """Makes an engine with an empty world.

        `space` is a pymunk Space of your own to use. The engine never changes its gravity, solver
        settings or handlers. Each of `plugins` is called with the engine. `settings` is as in a
        scene file.
        """
        stock_plugins = (
            physics_plugin(space),
            destruction_plugin,
            control_plugin,
            render_plugin,
            audio_plugin,
            animation_plugin,
            force_zones_plugin,
            water_plugin,
            fire_plugin,
            rules_plugin,
            stock_prefabs_plugin,
            tiled_plugin,
        )
        warn_of_two_pygames()
        with collector_paused():
            super().__init__(plugins=stock_plugins, settings=settings)
        self.physics = self.service(Physics)
        """Finds bodies, casts rays, moves Rects, and gives access to pymunk's objects."""
        self.destruction = self.service(Destruction)
        """Damages, explodes, cuts and mends things."""
        self.particles = self.service(Particles)
        """Makes and holds particles, such as dust and sparks."""
        self.shards = self.service(Shards)
        """Tells of the small debris that has no entity."""
        self.renderer = self.service(Renderer)
        """Does the work of `draw`, and has its options."""
        self.audio = self.service(Audio)
        """Plays the world's sounds."""
        self._offset_camera = Camera()
        self._freezer = LevelFreezer(self)
        self.provide(Bursts(self))
        self.provide(WallRemover(self))
        self.provide(Adviser(self))
        self._host_things = HostThings(self)
        self._inspector: Inspector | None = None
        mark_stock_names(self)
        self._add_plugins(plugins)

    # A type checker that saw this would take it to mean that any attribute may be set.
    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            warn_of_mistyped_attribute(self, name)
            super().__setattr__(name, value)

    # These two are no attributes, which would hide a subclass's own method of the same name.

    @functools.cached_property
    def water(self) -> Waters:
        """Tells how deep the water is, and pours more."""
        return self.service(Waters)

    @functools.cached_property
    def fire(self) -> Fire:
        """Lights fires, puts them out, and tells what burns."""
        return self.service(Fire)

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        *,
        space: pymunk.Space | None = None,
        plugins: Iterable[Callable[[Any], object]] = (),
    ) -> Self:
        """Returns a new engine that has loaded a scene file or a Tiled map.

        Raises `SceneError` if the file cannot be read or has mistakes.
        """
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
        """Returns a new engine that has restored a checkpoint, which `save` wrote.

        `root` is passed to `restore`. Raises `CheckpointError` if the file cannot be restored.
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
        """Writes the whole world to a checkpoint file. In a listener, it waits for the tick's end.

        `data` is plain data of your own, and `thumbnail` is a picture for a menu of saves.
        `checkpoint_info` gives both back. With `sync`, this run goes on exactly as a load of the
        file will.

        Raises `CheckpointError` if it cannot save, and then an earlier file is left as it was.
        """
        pixels = None if thumbnail is None else thumbnail_pixels(thumbnail)
        self._save(path, sync, data, pixels)

    def record(self, path: str | os.PathLike[str], *, check_every: int = 1) -> Recorder:
        """Starts to record the game from the next tick, and returns the `Recorder`.

        `Replay` plays the file. For `Replay.verify`, a fingerprint of the world is taken every
        `check_every` ticks, or never if that is 0. Each fingerprint costs a snapshot.

        Raises `CheckpointError` if the file cannot be written, or the engine is being recorded
        already.
        """
        return Recorder(self, path, check_every)

    def inspector(
        self, key: int | None = pygame.K_F1, visible: bool = True, timeline: Timeline | None = None
    ) -> Inspector:
        """Switches the inspector on and returns it. Later calls return the same one, unchanged.

        `key` shows and hides it. It rewinds through `timeline`, or keeps keyframes of its own if
        you give none.
        """
        if self._inspector is None:
            self._inspector = Inspector(self, key, visible, timeline)
        return self._inspector

    def update(self, dt: float) -> int:
        """Lets `dt` seconds pass, and returns the number of ticks that ran.

        Call it once a frame. Time that does not fill a tick is kept for the next call. Raises
        `ShardkitError` for a `dt` that is negative or not finite, and whatever `step` raises.
        """
        with frame_of_groups(self.renderer):
            return super().update(dt)

    def _run_frame(self, ticks: int, seconds: float) -> None:
        self._host_things.keep_up()
        with self.physics.core.frame(seconds):
            self.step(ticks)

    def after_step(self, dt: float) -> int:
        """Runs the ticks that are due after you have stepped your own Space, and returns how many.

        Call it after each `space.step(dt)`, instead of `update`. Raises `ShardkitError` inside one
        of pymunk's callbacks.
        """
        return self.physics.after_step(dt)

    def adopt(
        self,
        body: pymunk.Body,
        image: pygame.Surface | Callable[[], pygame.Surface] | None = None,
        *,
        name: str | None = None,
        tags: Iterable[str] | str = (),
        sprite: "keywords.SpriteFields | None" = None,
        **destructible: Unpack["keywords.DestructibleFields"],
    ) -> int:
        """Makes a pymunk body of your own breakable, and returns its new entity.

        `image` is drawn centred on the body. If it is a function that returns the present frame,
        you go on drawing the thing yourself until it breaks. `sprite` has further fields of the
        `sprite` component, and the other keywords are the fields of `destructible`.

        Raises `SceneError` if the body is in another Space, has an entity already or has no solid
        shape, or if a field is wrong.
        """
        keys: dict[str, Any] = {"name": name, "tags": tags if isinstance(tags, str) else list(tags)}
        sprite_fields = dict(sprite or {})
        if callable(image):
            sprite_fields = {"visible": False} | sprite_fields
        if sprite_fields:
            keys["sprite"] = sprite_fields
        first_frame = image() if callable(image) else image
        entity = adopt(self, body, first_frame, keys, destructible)
        if callable(image):
            self._host_things.draw_until_broken(entity, image)
        return entity

    def burst(
        self,
        image: Any,
        center: Point | pygame.Rect | None = None,
        speed: float = 200,
        *,
        velocity: Point = (0, 0),
        layer: int = 0,
        **destructible: Unpack["keywords.BurstFields"],
    ) -> int:
        """Makes a picture fly to pieces, which fade and go. Returns the id that its events name.

        `image` is a Surface, a file's path, a pygame Sprite or an Actor. `center` is where the
        picture is, which the last two know by themselves. The pieces fly apart at `speed`, all move
        on at `velocity`, and are drawn on `layer`. The other keywords are the fields of
        `destructible`. The pieces are shards, unless a keyword asks for what only entities have, as
        `rubble={"tags": ...}` does. Then the id is that of the first piece.

        Raises `SceneError` if an argument is wrong.
        """
        if hasattr(image, "image"):
            sprite = image
            image = surface_of(sprite)
            if center is None and isinstance(image, pygame.Surface):
                # A Group draws the image from the Rect's corner, even if their sizes differ.
                center = Vec2(*image.get_size()) / 2 + rect_of_thing(sprite).topleft
        given = with_default_shards(destructible)
        source = self.service(Bursts).burst(image, center, speed, given, velocity, layer)
        show_new_things(self.renderer)
        return source

    if not TYPE_CHECKING:  # A type checker finds these two in `TypedApp`.

        def follow(self, sprite_or_rect: Any, *, solid: bool = False, **keys: Any) -> int:
            """Makes an unseen entity that moves with your Sprite or Rect, and returns it.

            The entity pushes rubble and sets off triggers, and goes when its Sprite is killed. With
            `solid`, it stops other Rects in `move_rect`. `keys` are those of `spawn`. With
            `destructible` among them it can break, and the pieces show the Sprite's `image` of that
            moment. Raises `SceneError` if an argument is wrong.
            """
            return self._host_things.follow(sprite_or_rect, solid, keys)

        def add_walls(self, rects: Iterable[Any], **keys: Any) -> int:
            """Makes one unseen static entity out of all your Rects or Sprites, and returns it.

            The walls are merged, so that nothing snags where they meet. `keys` are those of
            `spawn`, such as `body` and `tags`. Raises `SceneError` if a wall or a key is wrong.
            """
            return add_walls(self, rects, keys)

    def remove_wall(self, walls: int, wall: Any) -> None:
        """Takes one Rect or Sprite out of the walls that `add_walls` returned.

        It must be where it was when it was added. Raises `SceneError` if there is no such wall.
        """
        self.service(WallRemover).remove(walls, list(box_of(wall, "the wall")))

    def add_tiles(
        self,
        rows: Any,
        size: float | Point,
        legend: Mapping[Any, Mapping[str, Any]],
        topleft: Point = (0, 0),
        *,
        visible: bool = True,
        collapse: bool = False,
    ) -> int:
        """Builds a tile map from rows of strings or lists, and returns the map's entity.

        `size` is that of one cell. `legend` maps a cell's value to the keys of `spawn`, and a cell
        with any other value is empty. With `visible=False` you draw the undamaged tiles yourself,
        and the engine draws only the damaged ones. With `collapse`, breakable tiles fall when they
        lose their last way to a solid tile or other fixed matter. Raises `SceneError` if an
        argument is wrong.
        """
        return add_tiles(self, rows, size, legend, topleft, visible, collapse)

    def set_tile(self, tiles: int, column: int, row: int, value: str | int | None) -> None:
        """Changes one cell of a tile map. `tiles` is the entity that `add_tiles` returned.

        What was in the cell goes, unless it has moved out. A value that is not in the legend leaves
        the cell empty. Raises `SceneError` if there is no such map or cell.
        """
        self.service(TileMaps).set_tile(tiles, column, row, value)

    def fill_group(
        self,
        group: Any,
        layer: int = 0,
        *,
        sprite_class: Callable[[], Any] | None = None,
    ) -> Handle:
        """Fills a pygame Group with a Sprite for each thing that `draw` would draw.

        The Sprites are brought up to date by each `update` or tick, until you disconnect the handle
        that is returned. Each has `image`, `rect` in world pixels, `layer` and `entity`, and is
        made by `sprite_class()` if you give that. The argument `layer` is added to each Sprite's
        layer, to put them between the layers of a map. Raises `ShardkitError` if `group` is not a
        Group, or `sprite_class` needs arguments.
        """
        return self.renderer.fill_group(group, layer, sprite_class=sprite_class)

    def mask(self, entity: int, area: pygame.Rect | None = None) -> tuple[pygame.Mask, pygame.Rect]:
        """Returns a Mask of what is solid of an entity, and the Rect of world pixels that it
        covers.

        The mask includes the entity's static pieces. `area` limits it to a part of the world.
        Raises `SceneError` if the entity has no body, or the mask would be too large.
        """
        return solid_mask(self, entity, area)

    def post_events(self, event_class: type, pygame_type: int | None = None) -> int:
        """Posts the engine's events of one class to pygame's queue too, and returns their type.

        The type is `pygame_type`, or else a new one. Each pygame event has the fields of the
        engine's event, and that event itself as `event`. Read a field named `type` from there,
        since pygame keeps the name for itself.
        """
        event_type = pygame.event.custom_type() if pygame_type is None else pygame_type
        self.on(event_class, lambda event: _post_to_pygame(event, event_type))
        return event_type

    def despawn(self, entity: int, pieces: bool = False) -> None:
        """Removes an entity with its children, bodies, joints and repositories.

        With `pieces`, the rubble that has broken off it goes too. Raises `SceneError` if the entity
        has gone already.
        """
        all_pieces = self.destruction.pieces(entity) if pieces else []
        self.despawn_all(all_pieces or [entity])

    def process_event(self, event: pygame.event.Event) -> bool:
        """Passes a pygame event to the engine. Call it for every event.

        Returns True if the inspector, or a part such as `keyboard`, uses the event.
        """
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
        """Draws the world over what is on a Surface. You clear the Surface and flip the display.

        `camera` is a `Camera` or just a scroll offset, and by default the scene's camera.
        `overlays` show how the world works, such as `"shapes"`. With `layers`, only those layers
        are drawn, so that you can draw between them. Raises `ShardkitError` if `surface` is not a
        Surface, or an overlay is unknown.
        """
        if not isinstance(surface, pygame.Surface):  # Pygame Zero's screen holds one
            surface = getattr(surface, "surface", surface)
        camera = self._camera_for(surface, camera)
        self.service(Input).to_world = camera.to_world
        # A game that draws in layers calls this several times a frame.
        inspector = self._inspector if layers is None else None
        if inspector is not None and inspector.visible:
            asked_for = [overlays] if isinstance(overlays, str) else overlays
            overlays = [*asked_for, *sorted(inspector.overlays)]
        note_last_tick(self.renderer, self._core.status.seconds_taken)
        self.renderer.draw(surface, camera, overlays, layers)
        self._freezer.note_frame()
        if inspector is not None:
            inspector.draw(surface, camera)

    def _camera_for(self, surface: pygame.Surface, camera: Camera | Point | None) -> Camera:
        """Returns the `Camera` that the arguments of `draw` stand for."""
        if camera is None and isinstance(surface, pygame.Surface):
            camera = scene_camera(self.renderer, surface)
        if isinstance(camera, Camera):
            return camera
        self._offset_camera.offset = (0, 0) if camera is None else camera
        self._offset_camera.zoom = self.physics.pixels_per_unit
        self._offset_camera.y_up = self.physics.is_y_up(self.settings)
        return self._offset_camera


def _post_to_pygame(event: object, event_type: int) -> None:
    if not pygame.display.get_init():  # pygame has no queue until then
        return
    members = inspect.getmembers(event, lambda value: not inspect.ismethod(value))
    fields = {name: value for name, value in members if not name.startswith("_")}
    fields.pop("type", None)
    pygame.event.post(pygame.event.Event(event_type, fields | {"event": event}))
