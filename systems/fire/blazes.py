"""What is remembered of each burning piece between its turns, so that most turns are quick."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
import shapely

from ...ecs import App
from ..destruction import Piece
from ..geometry import Floats
from ..physics import Physics, Points
from .fuel import Fuel
from .state import Alight

_TURNS_A_SECOND = ((40, 4), (80, 2), (math.inf, 1))
"""While up to so many pieces burn, each has so many turns a second."""
_EARLY_TURNS = 3
_GOLDEN = (math.sqrt(5) - 1) / 2
_WIND_GAIN = 3.0
"""Flames lean as if a wind pushed them this many times harder than it does a body."""


@dataclass
class Blaze:
    """A cache of one piece's burning chunks. Points are in the frame of its entity."""

    key: object
    """The cache holds for as long as `Blazes.key_of` gives this."""
    middles: Points
    corners: Points
    """These two have a row for each corner of each burning chunk."""
    sizes: Floats
    """Each row has an equal part of its chunk's width."""
    is_all_alight: bool
    up: complex
    """Its flames point this way in the world."""
    due: float = 0.0
    """Nothing happens within the piece before this second."""


class Blazes:
    """Keeps a `Blaze` for each piece that has had a turn, and says whose turn it is."""

    def __init__(self, app: App) -> None:
        self.by_entity: dict[int, Blaze] = {}
        self.revision = 0
        """It goes up whenever a blaze comes, goes or changes."""
        self._rate = 1
        self._app = app
        self._physics = app.service(Physics)

    def turns(self, dt: float) -> list[int]:
        """Returns the burning pieces whose turn falls in this tick. They are spread out evenly."""
        burning = [row[0] for row in self._app.query(Alight, Piece)]
        self._rate = next(rate for most, rate in _TURNS_A_SECOND if len(burning) <= most)
        start = self._app.tick * dt * self._rate
        length = dt * self._rate
        turns = [entity for entity in burning if (entity * _GOLDEN - start) % 1 < length]
        if len(burning) > len(self.by_entity):  # A new piece has no flames until its first turn.
            new = [entity for entity in burning if entity not in self.by_entity]
            turns = sorted({*turns, *new[:_EARLY_TURNS]})
        return turns

    @property
    def period(self) -> float:
        """This many seconds pass between the turns of one piece."""
        return max(1 / self._rate, 1 / self._app.settings.tick_rate)

    def key_of(self, entity: int) -> object:
        """Returns a value that changes when a piece's matter does, or more or less of it burns."""
        piece = self._app.component(entity, Piece)
        return piece.actor, piece.origin, piece.weight, self._app.component(entity, Alight).share

    def current(self, entity: int) -> Blaze | None:
        """Returns a piece's blaze, unless that is out of date."""
        blaze = self.by_entity.get(entity)
        return blaze if blaze is not None and blaze.key == self.key_of(entity) else None

    def frame_of(self, entity: int) -> tuple[complex, complex]:
        """Returns the turn and the shift that lead from a piece's own frame to the world."""
        x, y, angle = self._app.poses.pose(self._app.poses.row_of[entity])
        return cmath.rect(1, angle), complex(x, y)

    def up_at(self, entity: int) -> complex:
        """Returns the way that a piece's flames point, or 0 where nothing says."""
        physics = self._physics
        middle = physics.middle(entity)
        if not abs(complex(*middle)) < 1e9:
            return 0j
        way = physics.wind_at(middle) * _WIND_GAIN - physics.gravity_at(middle)
        return complex(*way.normalized())

    def note(self, fuel: Fuel, up: complex) -> Blaze | None:
        """Makes a piece's blaze anew, and returns it, or None if nothing of the piece burns."""
        entity = fuel.entity
        lit = np.flatnonzero(fuel.is_lit)
        if not (len(lit) and self._app.has(entity, Alight)):
            self.forget(entity)
            return None
        corners, owners = shapely.get_coordinates(fuel.chunks.shapes(lit), return_index=True)
        turn, shift = self.frame_of(entity)
        widths = np.maximum(np.sqrt(fuel.chunks.areas[lit]), fuel.chunks.radii[lit])
        self.by_entity[entity] = Blaze(
            self.key_of(entity),
            (fuel.positions[lit][owners] - shift) / turn,
            (corners @ (1, 1j) - shift) / turn,
            (widths / np.bincount(owners))[owners],
            len(lit) == len(fuel.lit_at),
            up,
        )
        self.revision += 1
        return self.by_entity[entity]

    def forget(self, entity: int, *_: object) -> None:
        """Drops the blaze of a piece that has gone out, or gone."""
        if self.by_entity.pop(entity, None) is not None:
            self.revision += 1
