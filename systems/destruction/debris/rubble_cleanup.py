"""Takes rubble away: when its time is up, when there is too much, or when it has left the world."""

import heapq

import numpy as np

from ....ecs import App
from ...physics import Body, Physics
from ..model import Piece

_BOUNDS_EVERY = 10
"""Ticks between looks for what has left the world."""
_FEW_EXPIRIES = 16
"""So few are not worth sorting out."""
_FAR = 1e6
"""Where a scene sets no bounds, rubble is removed beyond this distance from the origin."""


class RubbleCleanup:
    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._rubble: dict[int, Piece] = {}
        self._expiries: list[tuple[int, int]] = []
        self._kept_expiries = 0
        self._looked_at: object = None

    def add(self, entity: int, piece: Piece) -> None:
        if entity != piece.source:
            self._rubble[entity] = piece
        if piece.expires is not None and self._app.simulates:
            heapq.heappush(self._expiries, (piece.expires, entity))

    def remove(self, entity: int, _: Piece) -> None:
        self._rubble.pop(entity, None)

    def _drop_stale_expiries(self) -> None:
        """Forgets when pieces were due to go that have gone already, once those are the most."""
        if len(self._expiries) > 2 * self._kept_expiries + _FEW_EXPIRIES:
            self._expiries = sorted(due for due in self._expiries if self._app.exists(due[1]))
            self._kept_expiries = len(self._expiries)

    def clear(self) -> None:
        self._rubble, self._expiries = {}, []

    def due(self) -> list[int]:
        """All that should go now."""
        self._drop_stale_expiries()
        app, gone = self._app, set(self._strayed())
        while self._expiries and self._expiries[0][0] <= app.tick:
            expires, entity = heapq.heappop(self._expiries)
            if (piece := app.try_component(entity, Piece)) and piece.expires == expires:
                gone.add(entity)
        excess = (
            len(self._rubble)
            - len(gone & self._rubble.keys() if gone else ())
            - app.settings.max_pieces
        )
        if excess > 0:
            loose = (
                e
                for e in self._rubble
                if e not in gone and app.component(e, Body).type == "dynamic"
            )
            gone.update(heapq.nsmallest(excess, loose, key=self._worth))
        return sorted(gone)

    def _worth(self, entity: int) -> tuple[bool, float, int]:
        """Small and old pieces are missed least, and those that hold something most."""
        holds = bool(self._physics.joints.on(entity) or self._app.children(entity))
        age = (self._app.tick - self._rubble[entity].born) / self._app.settings.tick_rate
        return holds, self._physics.collider(entity).area / (1 + age), entity

    def _strayed(self) -> list[int]:
        app = self._app
        bounds = None if app.settings.wrap else app.settings.bounds
        if app.tick % _BOUNDS_EVERY or not (bounds or self._rubble):
            return []
        before, self._looked_at = self._looked_at, (app.poses.revision, bounds)
        if before == self._looked_at:
            return []
        left, top, right, bottom = bounds or (-_FAR, -_FAR, _FAR, _FAR)
        x, y = app.poses.world[:, :2].T
        rows = np.flatnonzero(
            ((x < left) | (x > right) | (y < top) | (y > bottom)) & (app.poses.entity > 0)
        )
        strayed = []
        for entity in app.poses.entity[rows].tolist():
            body = app.try_component(entity, Body)
            if body and body.type == "dynamic" and (bounds or entity in self._rubble):
                box = app.bounds(entity) or (np.inf,) * 4
                if box[2] < left or box[0] > right or box[3] < top or box[1] > bottom:
                    strayed.append(entity)
        return strayed
