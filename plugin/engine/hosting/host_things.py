"""Entities that keep to a game's Rects, and things that the game draws until they break."""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pygame

from ...ecs import App, Order, RestoreEvent, TickBeginEvent, Transform
from ...ecs.app import core_of
from ...psr import SceneError, record_of
from ...psr.errors import warn
from ...systems.destruction import CutEvent, Destructible, Destruction, Piece, SplitEvent
from ...systems.images import Pixels, Sprite
from ...systems.physics import Body, Follower, Physics, Shape
from .arguments import middle_of, rect_of_thing, refuse_misplaced, sprite_fields
from .pictures import centred_on_rect, fingerprint, is_blank, pixels_to_break, surface_of
from .stand_ins import DrawnBody, StandIns


@dataclass(frozen=True)
class HandedOverEvent:
    """A thing that the game was drawing has broken, and from now on the engine draws it."""

    entity: int
    """This entity has broken."""
    sprite: Any
    """This is what `follow` was given, now killed. It is None for an adopted body."""


class HostThings:
    """Moves entities with the game's Rects, and shows what the game draws once it breaks."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._stand_ins = StandIns(app)
        self._were_alive: weakref.WeakSet[Any] = weakref.WeakSet()
        """These followed Sprites have been in a Group, so to be in none means they were killed."""
        self._shown: dict[int, object] = {}
        """This has the fingerprint of the frame that each unseen entity was last seen with."""
        self._just_gone: dict[int, Any] = {}
        """This has the Sprite of each breakable entity that went in this tick, as in a crater."""
        self._is_listening = False
        app.watch(Follower, despawned=self._note_gone)
        app.watch(Destructible, removed=lambda entity, _: self._shown.pop(entity, None))
        app.on(RestoreEvent, self._listen_if_needed, local=False)

    def _listen(self) -> None:
        """Starts to listen.

        It does so as the game would, so that what the listeners do is recorded.
        """
        if self._is_listening:
            return
        self._is_listening = True
        self._app.on(TickBeginEvent, self.keep_up)
        self._app.on(SplitEvent, self._hand_over, order=Order.JUST_BEFORE)
        self._app.on(CutEvent, self._hand_over, order=Order.JUST_BEFORE)

    def _listen_if_needed(self, _: RestoreEvent) -> None:
        if self._stand_ins.restored_entities():
            self._listen()

    def _note_gone(self, entity: int, _: Follower) -> None:
        thing = self._stand_ins.things.get(entity)
        if hasattr(thing, "image") and self._app.has(entity, Destructible):
            self._just_gone[entity] = thing

    def follow(self, thing: Any, solid: bool, keys: Mapping[str, Any]) -> int:
        """Spawns an entity that moves with a Rect or a Sprite, and returns it.

        See `Engine.follow`. Raises `SceneError`.
        """
        app = self._app
        rect = rect_of_thing(thing)
        refuse_misplaced(keys, (), destructible=Destructible, body=Body)
        sprite: dict[str, Any] = {"visible": False}
        shape: dict[str, Any] = {"box": rect.size}
        if keys.get("destructible") is not None:
            if not hasattr(thing, "image"):
                raise SceneError(
                    "to follow something that can break, give a Sprite with an `image`"
                )
            image = surface_of(thing)
            if isinstance(image, pygame.Surface):
                shape = _box_around_both(rect, image)
                image = centred_on_rect(pixels_to_break(image), thing)
            sprite = sprite_fields(app, image, sprite)
        body = {"type": "kinematic", **_as_fields(Body, keys.get("body"))}
        sprite = {**sprite, **_as_fields(Sprite, keys.get("sprite"))}
        entity = app.spawn(
            **{
                "shape": shape,
                core_of(app).catalog.component_name(Follower): {"solid": solid},
                **keys,
                "transform": {"position": middle_of(rect)},
                "body": body,
                "sprite": sprite,
            }
        )
        if isinstance(thing, pygame.sprite.Sprite):
            self._were_alive.discard(thing)  # a Sprite that is used again may have no Group yet
        self._add(entity, thing)
        self._move_to_rect(entity, thing)
        return entity

    def draw_until_broken(self, entity: int, frame: Callable[[], pygame.Surface]) -> None:
        """Leaves the drawing of an adopted body to the game, until the body breaks."""
        self._add(entity, DrawnBody(self._app.service(Physics).body(entity), frame))

    def _add(self, entity: int, thing: Any) -> None:
        self._pair_restored()
        self._stand_ins.add(entity, thing)
        self._listen()

    def keep_up(self, *_: object) -> None:
        """Brings each entity up to date with the game's thing. It runs before frames and ticks."""
        self._app.service(Physics).core.rect_mover.pushers.clear()
        self._just_gone.clear()
        self._pair_restored()
        self._stand_ins.drop_despawned()
        for entity, thing in list(self._stand_ins.things.items()):
            self._copy_frame(entity)
            if not isinstance(thing, DrawnBody) and self._app.has(entity, Follower):
                self._move_to_rect(entity, thing)

    def _pair_restored(self) -> None:
        """Pairs a restored world's entities with the game's things.

        An entity whose thing has gone is despawned or shown, so that no unseen body is left.
        """
        app = self._app
        for entity in self._stand_ins.pair_restored():
            sprite = app.try_component(entity, Sprite)
            if app.has(entity, Follower):
                app.despawn(entity)
                warn(
                    "a restored entity has been despawned, since the Sprite or the Rect that it "
                    "followed no longer exists; keep that object, or call follow again"
                )
            elif sprite and not sprite.visible:
                sprite.visible = True

    def _move_to_rect(self, entity: int, thing: Any) -> None:
        """Gives an entity its Rect's place and size, or despawns it if its Sprite was killed."""
        app = self._app
        if isinstance(thing, pygame.sprite.Sprite):
            if thing.alive():
                self._were_alive.add(thing)
            elif thing in self._were_alive:
                app.despawn(entity)
                return
        rect = rect_of_thing(thing)
        app.service(Physics).core.rect_mover.pushers[id(rect)] = entity, rect
        transform = app.component(entity, Transform)
        shape = app.try_component(entity, Shape)
        middle = middle_of(rect)
        if transform.position != middle:
            transform.position = middle
        is_resized = shape and shape.box and shape.box != rect.size and min(rect.size) > 0
        if shape and is_resized and not app.has(entity, Piece):
            shape.box = rect.size

    def _frame_of(self, entity: int) -> pygame.Surface | None:
        """Returns what the game is drawing for an entity, if that can break and is still unseen."""
        thing = self._stand_ins.things.get(entity)
        sprite = self._app.try_component(entity, Sprite)
        if sprite and sprite.visible:
            return None
        if isinstance(thing, DrawnBody):
            return thing.frame()
        can_break = hasattr(thing, "image") and self._app.has(entity, Destructible)
        return surface_of(thing) if can_break else None

    def _picture_of(self, entity: int, frame: pygame.Surface) -> Pixels | None:
        """Returns a frame as the entity's sprite must have it, or None if it has nothing in it."""
        pixels = pixels_to_break(frame)
        if is_blank(pixels):
            return None
        thing = self._stand_ins.things[entity]
        return pixels if isinstance(thing, DrawnBody) else centred_on_rect(pixels, thing)

    def _copy_frame(self, entity: int) -> None:
        """Copies the game's present frame to an entity's unseen sprite.

        Dust takes its colours from there, and is thrown before we hear of a break.
        """
        app = self._app
        if not (app.has(entity, Sprite) and app.has(entity, Destructible)):
            return
        frame = self._frame_of(entity)
        if frame is None or (look := fingerprint(frame)) == self._shown.get(entity):
            return
        self._shown[entity] = look
        if picture := self._picture_of(entity, frame):
            app.component(entity, Sprite).image = picture

    def _hand_over(self, event: SplitEvent | CutEvent) -> None:
        """Takes over the drawing of a thing that has just broken, and kills the game's Sprite."""
        source = event.source
        if source in self._just_gone:
            thing = self._just_gone.pop(source)
        elif (frame := self._frame_of(source)) is not None:
            thing = self._stand_ins.things[source]
            self._show(source, self._picture_of(source, frame))
        else:
            return
        if isinstance(thing, pygame.sprite.Sprite):
            thing.kill()
        self._app.emit(HandedOverEvent(source, None if isinstance(thing, DrawnBody) else thing))

    def _show(self, source: int, image: Pixels | None) -> None:
        """Shows a broken entity's pieces, with an image or their last, and lets the entity fall."""
        app = self._app
        for piece in app.service(Destruction).pieces(source):
            if sprite := app.try_component(piece, Sprite):
                sprite.image = image or sprite.image
                sprite.visible = True
        if app.has(source, Follower):
            app.remove_component(source, Follower)
            app.set(f"{source}/body.type", "dynamic")


def _box_around_both(rect: Any, image: pygame.Surface) -> dict[str, Any]:
    """Returns a `shape` that covers a Rect, and an image that is drawn from its corner."""
    if image.get_width() <= rect.width and image.get_height() <= rect.height:
        return {"box": rect.size}
    left, top = -rect.width / 2, -rect.height / 2
    right = left + max(image.get_width(), rect.width)
    bottom = top + max(image.get_height(), rect.height)
    return {"polygon": [(left, top), (right, top), (right, bottom), (left, bottom)]}


def _as_fields(cls: type, given: Any) -> Mapping[str, Any]:
    """Returns the fields of a component that was given as a mapping, as an object or not at all."""
    if not given:
        return {}
    return given if isinstance(given, Mapping) else vars(record_of(cls).parse(given))
