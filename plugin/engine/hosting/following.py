"""Entities that keep to a game's Rects, and things that the game draws until they break."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pygame

from ...ecs import App, RestoreEvent, TickBeginEvent, Transform
from ...ecs.app import core_of
from ...psr import SceneError, record_of
from ...systems.destruction import CutEvent, Destructible, Destruction, Piece, SplitEvent
from ...systems.images import Pixels, Sprite
from ...systems.physics import Body, Follower, Physics, Shape, pushing_rects
from .keywords import refuse_misplaced
from .pictures import middle_of, rect_of_thing, sprite_fields


@dataclass(frozen=True)
class HandedOverEvent:
    """A thing that the game was drawing has broken, and from now on the engine draws it."""

    entity: int
    sprite: Any
    """What `follow` was given, which has been killed. None for an adopted body."""


class HostThings:
    """What it holds is the game's, and so is in no snapshot. Entities are known again by id."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._followed: dict[int, Any] = {}
        self._were_alive: set[int] = set()
        self._frames: dict[int, Callable[[], pygame.Surface]] = {}
        self._shown: dict[int, pygame.Surface] = {}
        self._just_gone: dict[int, Any] = {}
        """Those that went in this tick, perhaps since a crater took all of them."""
        self._is_listening = False
        app.watch(Follower, despawned=self._note_gone)

    def _listen(self) -> None:
        """As the game's own listeners, so that what they do is recorded."""
        if not self._is_listening:
            self._is_listening, app = True, self._app
            app.on(TickBeginEvent, self.keep_up)
            app.on(RestoreEvent, self._drop_the_gone)
            app.on(SplitEvent, self._hand_over, order=-1)
            app.on(CutEvent, self._hand_over, order=-1)

    def _note_gone(self, entity: int, _: Follower) -> None:
        if entity in self._frames:
            self._just_gone[entity] = self._followed.get(entity)

    def _drop_the_gone(self, *_: object) -> None:
        for entity in [e for e in {*self._followed, *self._frames} if not self._app.exists(e)]:
            for each in (self._followed, self._frames, self._shown):
                each.pop(entity, None)
            self._were_alive.discard(entity)

    def follow(self, thing: Any, solid: bool, keys: Mapping[str, Any]) -> int:
        app, rect = self._app, rect_of_thing(thing)
        refuse_misplaced(keys, (), destructible=Destructible, body=Body)
        own: dict[str, Any] = {"visible": False}
        if can_break := keys.get("destructible") is not None:
            if not hasattr(thing, "image"):
                raise SceneError(
                    "to follow something that can break, give a Sprite with an `image`"
                )
            own = sprite_fields(app, thing.image, own)
        given = {name: keys.get(name) or {} for name in ("body", "sprite")}
        for name, cls in (("body", Body), ("sprite", Sprite)):
            if not isinstance(given[name], Mapping):
                given[name] = vars(record_of(cls).parse(given[name]))
        entity = app.spawn(
            **{
                "shape": {"box": rect.size},
                core_of(app).catalog.component_name(Follower): {"solid": solid},
                **keys,
                "transform": {"position": middle_of(rect)},
                "body": {"type": "kinematic", **given["body"]},
                "sprite": {**own, **given["sprite"]},
            }
        )
        self._followed[entity] = thing
        if can_break:
            self._frames[entity] = lambda: thing.image
        self._listen()
        self.keep_up()
        return entity

    def draw_until_broken(self, entity: int, frame: Callable[[], pygame.Surface]) -> None:
        self._frames[entity] = frame
        self._listen()

    def keep_up(self, *_: object) -> None:
        app = self._app
        pushers = pushing_rects(app.service(Physics))
        pushers.clear()
        self._just_gone.clear()
        self._drop_the_gone()
        self._keep_frames()
        for entity, thing in list(self._followed.items()):
            if not app.has(entity, Follower):
                continue
            if isinstance(thing, pygame.sprite.Sprite) and thing.alive():
                self._were_alive.add(entity)
            elif entity in self._were_alive:
                app.despawn(entity)
                continue
            rect = rect_of_thing(thing)
            pushers[id(rect)] = entity, rect
            own, shape = app.component(entity, Transform), app.try_component(entity, Shape)
            if own.position != (middle := middle_of(rect)):
                own.position = middle  # type: ignore[assignment]
            is_resized = shape and shape.box and shape.box != rect.size and min(rect.size) > 0
            if shape and is_resized and not app.has(entity, Piece):
                shape.box = rect.size

    def _keep_frames(self) -> None:
        """So that dust, which is thrown before we hear of a break, has the right colours."""
        for entity, frame in self._frames.items():
            own = self._app.try_component(entity, Sprite)
            if own and not own.visible and (image := frame()) is not self._shown.get(entity):
                own.image = self._shown[entity] = image

    def _hand_over(self, event: SplitEvent | CutEvent) -> None:
        app, source = self._app, event.source
        own = app.try_component(source, Sprite)
        if source in self._frames and source not in self._just_gone and not (own and own.visible):
            self._show(source)
        elif source not in self._just_gone:
            return
        thing = self._just_gone.pop(source, None) or self._followed.get(source)
        if isinstance(thing, pygame.sprite.Sprite):
            thing.kill()
        app.emit(HandedOverEvent(source, thing))

    def _show(self, source: int) -> None:
        app, image = self._app, Pixels.of(self._frames[source]())
        for piece in app.service(Destruction).pieces(source):
            if sprite := app.try_component(piece, Sprite):
                sprite.image, sprite.visible = image, True
        if app.has(source, Follower):
            app.remove_component(source, Follower)
            app.set(f"{source}/body.type", "dynamic")
