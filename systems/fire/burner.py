"""The fire's tick: it carries out the orders, and gives each burning piece its turn."""

import functools
from typing import Any

import numpy as np
import shapely

from ...ecs import LARGEST, App, Box
from ..control import Explosive, Health, HurtEvent
from ..destruction import Destruction, Piece, TileGrid
from ..physics import Physics
from .blazes import Blaze, Blazes
from .flames import Steam
from .fuel import Fuel, can_burn
from .state import Alight, FireOrder, FireState

_FLAME_HEIGHT = 24.0
"""A flame reaches this many pixels beyond its chunk, the way that it points."""
_TOUCH = 2.0
"""What comes within this many pixels of a chunk or its flame is touched by them."""
_FUSE = 0.4
"""An explosive goes off this many seconds after fire has reached it."""


_TILES_A_TICK = 3
"""One order lights no more tiles than this in a tick, since each must become an entity."""


class _Flames:
    """The burning chunks of one piece, with the areas that their flames cover."""

    def __init__(self, fuel: Fuel, reach: complex, shields: set[int]) -> None:
        self.fuel = fuel
        self.reach = reach
        self.shields = shields
        """These entities are near, do not burn, and so keep the flames from what is behind them."""
        self.rows = np.flatnonzero(fuel.is_lit)

    def areas(self, rows: Any) -> Any:
        """Returns a polygon around each of some chunks and its flame."""
        corners, owners = shapely.get_coordinates(self.fuel.chunks.shapes(rows), return_index=True)
        both = np.hstack([corners, np.add(corners, (self.reach.real, self.reach.imag))]).reshape(
            -1, 2
        )
        return shapely.convex_hull(shapely.linestrings(both, indices=owners.repeat(2)))

    @functools.cached_property
    def discs(self) -> tuple[Any, Any]:
        """These are the middles and the radii of discs that lie around those areas."""
        middles = self.fuel.positions[self.rows] + self.reach / 2
        return middles, self.fuel.chunks.radii[self.rows] + abs(self.reach) / 2


class Burner:
    """Spreads the fire, and has it do its harm."""

    def __init__(self, app: App, state: FireState, blazes: Blazes) -> None:
        self._app = app
        self._state = state
        self._blazes = blazes
        self._physics = app.service(Physics)
        self._destruction = app.service(Destruction)
        self._now = 0.0
        self._pixel = 1.0
        self._fuels: dict[int, Fuel] = {}
        """It has the pieces that have been looked at in the running system."""

    def _begin(self, dt: float) -> None:
        self._now = self._app.tick * dt
        self._pixel = 1 / self._physics.pixels_per_unit

    def _fuel(self, entity: int) -> Fuel:
        if entity not in self._fuels:
            self._fuels[entity] = Fuel(self._app, entity, self._now)
        return self._fuels[entity]

    def carry_out_orders(self, _: App, dt: float) -> None:
        """Lights and douses what the game has asked for."""
        state = self._state
        if not (state.orders or state.scorched):
            return
        self._begin(dt)
        state.scorched = [each for each in state.scorched if 0 <= self._now - each[1] < 1]
        orders, state.orders = state.orders, []
        try:
            state.orders += [order for order in orders if not self._carry_out(order)]
        finally:
            self._fuels = {}

    def _carry_out(self, order: FireOrder) -> bool:
        """Carries out an order, and returns false if it has tiles left for the next tick."""
        app = self._app
        radius = order.radius + self._pixel / 100
        tiles = []
        if not order.douses and max(map(abs, order.point)) + radius < LARGEST:
            area = {"circle": radius, "at": order.point}
            tiles = self._destruction.wake_tiles(area, having="burn_time", most=_TILES_A_TICK)
        for entity in self._physics.entities_at(order.point, radius):
            if not order.douses and not self._physics.depths_at(np.array([complex(*order.point)])):
                self._set_off(entity)
            if not can_burn(app, entity) or (self._is_all_alight(entity) and not order.douses):
                continue
            fuel = self._fuel(entity)
            rows = fuel.rows_within(order.point, radius)
            if order.douses:
                self._put_out(fuel, rows)
            else:
                fuel.light(rows[fuel.may_catch[rows]], self._now)
            self._commit(fuel, order.by)
        return len(tiles) < _TILES_A_TICK or not any(app.has(tile, Alight) for tile in tiles)

    def _put_out(self, fuel: Fuel, rows: Any) -> None:
        doused = fuel.positions[rows[fuel.is_lit[rows]]]
        if len(doused):
            fuel.put_out(rows)
            self._app.emit(Steam.at(doused))

    def _commit(self, fuel: Fuel, by: int | None) -> None:
        fuel.commit(by)
        if fuel.is_lit.any() and self._blazes.current(fuel.entity) is None:
            self._blazes.note(fuel, self._blazes.up_at(fuel.entity))

    def give_turns(self, app: App, dt: float) -> None:
        """Burns the pieces whose turn it is, and spreads their fire to what is near."""
        self._begin(dt)
        try:
            for entity in self._blazes.turns(dt):
                if app.has(entity, Alight) and (blaze := self._burn(entity)):
                    self._reach_out(entity, blaze)
        finally:
            self._fuels = {}

    def _burn(self, entity: int) -> Blaze | None:
        """Does what is due within one piece, and returns its blaze unless that has gone out."""
        blaze = self._blazes.current(entity)
        up = self._blazes.up_at(entity)
        if blaze is not None and blaze.due > self._now and not self._is_wetted(entity, blaze):
            blaze.up = up
            return blaze
        fuel = self._fuel(entity)
        self._put_out(fuel, np.flatnonzero(fuel.is_wet))
        due = min(fuel.spread(up), fuel.wear())
        fuel.commit()
        blaze = self._blazes.current(entity) if fuel.is_lit.any() else None
        blaze = blaze or self._blazes.note(fuel, up)
        if blaze is not None:
            blaze.due, blaze.up = due, up
        return blaze

    def _is_wetted(self, entity: int, blaze: Blaze) -> bool:
        if not self._physics.is_influenced:
            return False
        turn, shift = self._blazes.frame_of(entity)
        return bool(self._physics.depths_at(blaze.middles * turn + shift).any())

    def _reach_out(self, entity: int, blaze: Blaze) -> None:
        """Lights, hurts and sets off what one piece's flames touch."""
        app = self._app
        reach = blaze.up * _FLAME_HEIGHT * self._pixel
        box = self._box_around(entity, blaze, reach)
        if not all(abs(side) < 1e9 for side in box):
            return
        left, top, right, bottom = box
        if next(app.query(TileGrid), None):
            corners = (left, top), (right, top), (right, bottom), (left, bottom)
            self._destruction.wake_tiles(corners, having="burn_time")
        flames = None
        near = self._physics.entities_in(box, exact=False)
        for other in near:
            may_catch = other != entity and not self._is_all_alight(other) and can_burn(app, other)
            may_suffer = app.has(other, Explosive) or bool(self._healths_of(other))
            if may_catch or may_suffer:
                if flames is None:
                    shields = {each for each in near if not can_burn(app, each)}
                    flames = _Flames(self._fuel(entity), reach, shields)
                if may_catch:
                    self._pass_on(flames, self._fuel(other), blaze.up)
                if may_suffer and self._is_touched(other, flames):
                    self._set_off(other)
                    self._hurt(other, entity)

    def _box_around(self, entity: int, blaze: Blaze, reach: complex) -> Box:
        turn, shift = self._blazes.frame_of(entity)
        corners = (blaze.corners * turn + shift).view(float).reshape(-1, 2)
        left, top = corners.min(axis=0).tolist()
        right, bottom = corners.max(axis=0).tolist()
        margin = _TOUCH * self._pixel
        return (
            left + min(reach.real, 0) - margin,
            top + min(reach.imag, 0) - margin,
            right + max(reach.real, 0) + margin,
            bottom + max(reach.imag, 0) + margin,
        )

    def _is_all_alight(self, entity: int) -> bool:
        blaze = self._blazes.current(entity)
        return blaze is not None and blaze.is_all_alight

    def _pass_on(self, flames: _Flames, target: Fuel, up: complex) -> None:
        """Lights the chunks of another piece that some flames touch, and have had time to reach."""
        margin = _TOUCH * self._pixel
        middles, radii = flames.discs
        centre = middles.mean()
        radius = (abs(middles - centre) + radii).max() + margin
        is_near = abs(target.positions - centre) <= radius + target.chunks.radii
        rows = np.flatnonzero(is_near & target.may_catch)
        gaps = abs(target.positions[rows, None] - middles) - target.chunks.radii[rows, None] - radii
        near, sources = (gaps <= margin).nonzero()
        rows, sources = rows[near], flames.rows[sources]
        is_due = target.arrivals(rows, flames.fuel, sources, up) <= self._now
        if not is_due.any():
            return
        rows, sources = rows[is_due], sources[is_due]
        distinct, places = np.unique(sources, return_inverse=True)
        touches = shapely.dwithin(
            flames.areas(distinct)[places], target.chunks.shapes(rows), margin
        )
        reached: set[int] = set()
        for source, row in zip(sources[touches].tolist(), rows[touches].tolist(), strict=True):
            goal = target.positions.item(row)
            if row not in reached and self._is_open(flames, source, goal, target.entity):
                reached.add(row)
        if reached:
            target.light(np.array(sorted(reached)), self._now - self._blazes.period / 2)
            self._commit(target, flames.fuel.entity)

    def _is_open(self, flames: _Flames, source: int, goal: complex, target: int) -> bool:
        """Returns whether no shield lies between a burning chunk and a point of some entity."""
        if flames.shields <= {target}:
            return True
        start = flames.fuel.positions.item(source)
        hits = self._physics.ray((start.real, start.imag), (goal.real, goal.imag))
        return not any(hit.entity in flames.shields and hit.entity != target for hit in hits)

    def _is_touched(self, entity: int, flames: _Flames) -> bool:
        box = self._app.bounds(entity)
        if box is None:
            return False
        areas = flames.areas(flames.rows)
        touching = flames.rows[shapely.dwithin(areas, shapely.box(*box), _TOUCH * self._pixel)]
        left, top, right, bottom = box
        middle = complex(left + right, top + bottom) / 2
        return any(self._is_open(flames, source, middle, entity) for source in touching.tolist())

    def _set_off(self, entity: int) -> None:
        explosive = self._app.try_component(entity, Explosive)
        if explosive is not None and (explosive.on is None or "fire" in explosive.on):
            explosive.fuse = _FUSE if explosive.fuse is None else min(explosive.fuse, _FUSE)

    def _healths_of(self, entity: int) -> list[Health]:
        parts = (part for each in self._app.subsystems(entity) for part in each.parts.values())
        return [part for part in parts if isinstance(part, Health) and part.fire_harm]

    def _hurt(self, entity: int, by: int) -> None:
        """Hurts an entity for the time since it was last hurt, however many flames it is in."""
        scorched = dict(self._state.scorched)
        period = self._blazes.period
        seconds = min(self._now - scorched.get(entity, -np.inf), period)
        for health in self._healths_of(entity)[:1]:
            if seconds > 0:
                self._state.scorched = list((scorched | {entity: self._now}).items())
                source = self._app.component(by, Piece).source
                self._app.emit(HurtEvent(entity, health.fire_harm * seconds, source))
