"""Slows rubble down, and says when it is to go."""

import heapq
import math

import numpy as np
import pymunk

from ...ecs import App
from ..physics import Body, Physics
from .model import Breakable, Destructibles, Piece

_BOUNDS_EVERY = 10
"""This many ticks pass between looks for what has left the world."""
_FEW_EXPIRIES = 16
"""So few stale entries are not worth sorting out."""
_FAR = 1e6
"""Where a scene sets no bounds, rubble is removed beyond this distance from the origin."""
_AT_REST = 1.0
"""A piece whose edge is slower, in px/s, is stopped. With no gravity, it would never sleep."""


class RubbleCleanup:
    """Finds the pieces whose time is up, that are too many, or that have left the world."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._rubble: dict[int, Piece] = {}
        self._expiries: list[tuple[int, int]] = []
        """This heap has the tick at which each piece goes, and its entity."""
        self._kept_expiries = 0
        self._last_look: object = None

    def add(self, entity: int, piece: Piece) -> None:
        """Takes note of a new piece, or of one that has been given a lifetime."""
        if entity != piece.source:
            self._rubble[entity] = piece
        if piece.expires is not None and self._app.simulates:
            heapq.heappush(self._expiries, (piece.expires, entity))

    def remove(self, entity: int) -> None:
        """Forgets a piece that has gone."""
        self._rubble.pop(entity, None)

    def clear(self) -> None:
        """Forgets all pieces."""
        self._rubble = {}
        self._expiries = []

    def due(self) -> set[int]:
        """Returns the entities whose time is up, or that have left the world."""
        return {*self._strayed(), *self._expired()}

    def surplus(self, going: set[int]) -> list[int]:
        """Returns the pieces that are over `max_pieces`, even once some others have gone."""
        staying = len(self._rubble) - sum(entity in self._rubble for entity in going)
        excess = staying - self._app.settings.max_pieces
        if excess <= 0:
            return []
        loose = (
            entity
            for entity in self._rubble
            if entity not in going and self._app.component(entity, Body).type == "dynamic"
        )
        return heapq.nsmallest(excess, loose, key=self._worth)

    def _expired(self) -> list[int]:
        app = self._app
        if len(self._expiries) > 2 * self._kept_expiries + _FEW_EXPIRIES:
            # Pieces that went before their time would otherwise be remembered until then.
            self._expiries = sorted(entry for entry in self._expiries if app.exists(entry[1]))
            self._kept_expiries = len(self._expiries)
        expired = []
        while self._expiries and self._expiries[0][0] <= app.tick:
            tick, entity = heapq.heappop(self._expiries)
            piece = app.try_component(entity, Piece)
            if piece is not None and piece.expires == tick:
                expired.append(entity)
        return expired

    def _worth(self, entity: int) -> tuple[bool, float, int]:
        """Ranks a piece. Small and old ones are missed least, and those that hold things most."""
        holds_something = bool(self._physics.joints.on(entity) or self._app.children(entity))
        age = (self._app.tick - self._rubble[entity].born) / self._app.settings.tick_rate
        return holds_something, self._physics.collider(entity).area / (1 + age), entity

    def _strayed(self) -> list[int]:
        """Returns the dynamic bodies that lie wholly outside the world's bounds."""
        app = self._app
        bounds = None if app.settings.wrap else app.settings.bounds
        if app.tick % _BOUNDS_EVERY or not (bounds or self._rubble):
            return []
        look = app.poses.revision, bounds
        if look == self._last_look:
            return []
        self._last_look = look
        left, top, right, bottom = bounds or (-_FAR, -_FAR, _FAR, _FAR)
        x, y = app.poses.world[:, :2].T
        is_outside = (x < left) | (x > right) | (y < top) | (y > bottom)
        strayed = []
        for entity in app.poses.entity[is_outside & (app.poses.entity > 0)].tolist():
            body = app.try_component(entity, Body)
            if body and body.type == "dynamic" and (bounds or entity in self._rubble):
                box = app.bounds(entity) or (np.inf,) * 4
                if box[2] < left or box[0] > right or box[3] < top or box[1] > bottom:
                    strayed.append(entity)
        return strayed


class RubbleDrag:
    """Applies `rubble.drag`, by which pieces slow down in a game that is seen from above."""

    def __init__(self, app: App) -> None:
        self._physics = app.service(Physics)
        self._breakables = app.service(Destructibles).breakables
        self._sources: set[int] = set()

    def watch(self, breakable: Breakable) -> None:
        """Takes note of a destructible whose rubble may have drag."""
        self._sources.add(breakable.source)

    def run(self, app: App, dt: float) -> None:
        """Slows the rubble for one tick."""
        for source in sorted(self._sources):
            breakable = self._breakables.get(source)
            if breakable is None or not breakable.settings.rubble.drag:
                self._sources.discard(source)
                continue
            share_left = math.exp(-breakable.settings.rubble.drag * dt)
            has_gravity = any(app.settings.gravity) or self._physics.core.influences.has_gravity
            for entity in breakable.entities.values():
                body = self._physics.core.body_or_ground(entity)
                is_rubble = entity != source or breakable.settings.destroyed
                if is_rubble and not body.is_sleeping and body.body_type == pymunk.Body.DYNAMIC:
                    _slow(body, share_left, breakable, has_gravity)


def _slow(body: pymunk.Body, share_left: float, breakable: Breakable, has_gravity: bool) -> None:
    """Setting a velocity wakes a body, so one that is nearly at rest is left alone or stopped."""
    velocity = body.velocity
    spin = body.angular_velocity
    edge_speed = velocity.length + abs(spin) * breakable.chunk_size
    if edge_speed > _AT_REST * breakable.pixel:
        body.velocity = velocity * share_left
        body.angular_velocity = spin * share_left
    elif edge_speed and not has_gravity:
        body.velocity = 0, 0
        body.angular_velocity = 0
