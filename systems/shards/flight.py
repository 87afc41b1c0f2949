"""The shards' tick. Those at rest cost nothing, unless something near them changes."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from ...ecs import LARGEST, App, Box
from ..geometry import Floats, Ints
from ..physics import LooseThings, Physics, Points
from .bouncing import Stretch, bounce
from .edges import Edges, Hits, Paths, are_inside, first_hits, rows_in_boxes
from .forms import AREA_OF_HALF_AXES, Form
from .ground import Ground
from .movers import Movers
from .table import Birth, Motions, ShardTable

_STRETCH = 0.1
"""Flights are followed up to this many seconds ahead at once, since a search has a fixed cost."""
_SHORT_STRETCH = 1 / 30
"""A shard wraps round, and feels the influences, once a stretch. Such worlds have these."""
_GROUPS = 4
_TURNS_A_SECOND = 15
_MOST_SAG = 1.25
"""A stretch is searched as a straight line, from which a flight may stray by this many pixels."""
_LONGEST_STEP = 512.0
"""A shard goes at most this many pixels in a stretch, which bounds the search for what it meets."""
_LEAST_RADIUS = 0.5
_MOST_RADIUS = 128.0
"""These two limit the distance from its centre at which a shard meets edges, in pixels."""
_LEEWAY = 1.5
"""A resting shard stays put while its ground is within this many pixels of where it was."""
_DRIFTING = 1.0
"""With no gravity, a shard that drag has slowed to this speed, in px/s, comes to rest."""
_BALANCED = 10.0
"""Under influences, a shard that is accelerated by less, in px/s², is not pulled anywhere."""
_FAR = 1e6
"""Where a scene sets no bounds, a shard is removed beyond this distance from the origin."""
_LEAST_KICK = 10.0
"""A mover that is slower than this, in px/s, disturbs nothing."""
_SKIN = 0.5
"""Dust stops this many pixels short of an edge."""


class ShardFlight:
    """Moves shards past what is in their way, and removes those whose time is up."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._table = app.service(ShardTable)
        self._physics = app.service(Physics)
        self._ground = Ground(app)
        self._movers = Movers(app)
        self._influences = self._physics.core.influences
        self._pixel = 1.0
        self._felt: dict[int, object] = {}
        """Each group of resting shards has felt the influences as they were at this revision."""

    def run(self, app: App, dt: float) -> None:
        """Runs the shards' part of a tick, which comes just after the physics."""
        table = self._table
        ground_changes = self._ground.take_changes()
        if not app.simulates:  # a mirror is told of each bounce
            return
        if len(table.living):
            self._pixel = 1 / self._physics.pixels_per_unit
            self._remove_old()
            if table.follow_settings() or table.is_restored:
                table.is_restored = False
                self._felt = {}
                ground_changes = [np.array([[-np.inf, -np.inf, np.inf, np.inf]])]
            mover_changes = self._movers.catch_up()
            if ground_changes or mover_changes:
                self._wake(ground_changes, mover_changes)
                table.looked_to = 0
            if self._movers.is_any_moving(heroes=True):
                self._kick(table.living, heroes=True)
            if self._felt or self._influences.active:
                self._feel_influences()
        elif self._felt:
            self._felt = {}
        if len(table.flying):
            self._look_ahead(dt)
        table.stepped_to = app.tick + 1

    def _feel_influences(self) -> None:
        """Frees the resting shards that a changed influence moves. They take turns, in groups."""
        period = max(round(self._app.settings.tick_rate / _TURNS_A_SECOND), 1)
        turn, ticks_since = divmod(self._app.tick, period)
        if ticks_since:
            return
        group = turn % _GROUPS
        felt = self._felt.pop(group, None)
        if self._influences.active:
            self._felt[group] = self._influences.revision()
        if felt != self._felt.get(group):
            self._ground.catch_up()
            resting = self._table.resting
            self._free_the_unheld(resting[resting % _GROUPS == group])

    def _accelerations(self, slots: Ints, motions: Motions, dt: float) -> Points:
        """Returns the whole acceleration of some shards, for the next `dt` seconds."""
        if not self._influences.active:
            return np.full(len(slots), self._table.air.gravity)
        measures = self._table.forms.measures[slots].T.astype(float)
        long = measures[Form.LONG]
        ones = np.ones(len(slots))
        shards = LooseThings(
            slots * 0,
            *motions,
            masses=np.maximum(measures[Form.MASS], 1e-30),
            areas=long * measures[Form.SHORT] * AREA_OF_HALF_AXES,
            radii=long,
            gyrations=ones,
            gravity_scales=ones,
            buoyancies=self._table.look_values("buoyancy", slots),
        )
        accelerations = self._influences.act(shards, dt)
        gains = shards.spin_accelerations * dt
        motions.spins[:] += np.where(np.isfinite(gains), gains, 0)
        return np.where(abs(accelerations) < LARGEST, accelerations, 0)

    def _look_ahead(self, dt: float) -> None:
        """Follows all flights as a stretch begins. Within it, only new flights need that."""
        table = self._table
        longest = max(math.floor(self._stretch() / dt + 1e-6), 1)
        if 0 < table.looked_to - table.now < longest:
            slots = table.just_begun
        else:
            slots = table.flying
            # Dust searches the ground in those same ticks, and the second search is the cheaper.
            in_step = longest - (table.now + 1) % longest
            ticks = 1 if self._movers.is_any_moving(heroes=False) else in_step
            table.looked_to = table.now + ticks
        if len(slots):
            self._fly(slots, table.looked_to - table.now)

    def _stretch(self) -> float:
        """Returns the most seconds for which flights can be followed at once."""
        gravity = max(abs(self._table.air.gravity), 1e-9)
        is_short = self._app.settings.wrap or self._influences.active
        longest = _SHORT_STRETCH if is_short else _STRETCH
        return min(longest, math.sqrt(8 * _MOST_SAG * self._pixel / gravity))

    def _remove_old(self) -> None:
        table = self._table
        if table.next_expiry <= table.now:
            table.remove(table.living[table.births[table.living, Birth.EXPIRES] <= table.now])
        table.keep_newest(self._app.settings.max_shards)

    def _paths(self, slots: Ints, starts: Points, ends: Points, angles: Floats) -> Paths:
        forms = self._table.forms
        least = _LEAST_RADIUS * self._pixel
        reaches = forms.solid_reaches(slots).clip(least, _MOST_RADIUS * self._pixel)
        return Paths(starts, ends, angles, reaches, slots, forms.solid_corners, least)

    def _find_hits(self, paths: Paths, dt: float) -> Hits:
        """Returns where each path first meets static matter or a lift."""
        rows, edge_rows = self._ground.pairs(paths)
        groups = [self._ground.edges]
        margin = (paths.reaches + abs(paths.ends - paths.starts)).max()
        for lift, near in self._movers.near(paths.ends, margin, heroes=False):
            first = sum(len(group.starts) for group in groups)
            groups.append(self._movers.edges(lift))
            its_edges = first + np.arange(len(groups[-1].starts))
            rows = np.append(rows, near.repeat(len(its_edges)))
            edge_rows = np.append(edge_rows, np.tile(its_edges, len(near)))
        edges = Edges.joined(groups) if len(groups) > 1 else groups[0]
        return first_hits(paths, rows, edges, edge_rows, dt, self._pixel)

    def _wake(self, ground_changes: list[Floats], mover_changes: list[Floats]) -> None:
        """Removes the resting shards that new matter has buried, and frees those that none holds.

        It changes nothing for a shard that still lies well, so it may look at too many.
        """
        table = self._table
        self._ground.catch_up()
        if ground_changes and len(slots := self._resting_in(ground_changes)):
            table.remove(slots[self._ground.are_buried(table.starts(slots))])
        if mover_changes:
            self._kick(np.append(self._resting_in(mover_changes), table.flying), heroes=False)
        self._free_the_unheld(self._resting_in(ground_changes + mover_changes))

    def remove_flying_in_matter(self, box: Box) -> None:
        """Removes the flying shards that new matter in a box has buried."""
        table = self._table
        if len(table.flying):
            places = table.motions(table.flying, table.now).places
            for _, rows in rows_in_boxes(places, 0.0, np.array([box])):
                self._ground.catch_up()
                table.remove(table.flying[rows[self._ground.are_buried(places[rows])]])

    def _free_the_unheld(self, slots: Ints) -> None:
        """Starts a flight for each of some resting shards that is pulled where it has no ground."""
        table = self._table
        if not len(slots):
            return
        lying = table.motions(slots, 0)
        pulls = self._accelerations(slots, lying, table.air.dt)
        is_pulled = self._are_pulled(pulls)
        if not is_pulled.any():
            return
        slots, lying, pulls = slots[is_pulled], lying.select(is_pulled), pulls[is_pulled]
        leeway = _LEEWAY * self._pixel
        lowered = lying.places + pulls / abs(pulls) * leeway
        paths = self._paths(slots, lying.places, lowered, lying.angles)
        hits = self._find_hits(paths, table.air.dt)
        is_sunk = hits.heights < paths.clearances(hits.rows, hits.normals) - leeway
        is_loose = np.ones(len(slots), bool)
        is_loose[hits.rows] = is_sunk | (hits.velocities != 0)
        if self._influences.active:  # a wind may be too strong for the ground's grip
            pressing = pulls[hits.rows] * -hits.normals.conj()
            grip = table.look_values("friction", slots[hits.rows]) * pressing.real
            is_blown = pulls[hits.rows] != table.air.gravity
            is_loose[hits.rows] |= is_blown & (abs(pressing.imag) > grip)
        if is_loose.any():
            table.set_motions(slots[is_loose], lying.select(is_loose))

    def _are_pulled(self, accelerations: Points) -> NDArray[np.bool_]:
        """Returns which accelerations would move a shard. What floats has nearly none."""
        least = _BALANCED * self._pixel if self._influences.active else 0.0
        return np.asarray(abs(accelerations) > least)

    def _resting_in(self, boxes: list[Floats]) -> Ints:
        """Returns the slots of the resting shards that may touch some boxes."""
        table = self._table
        slots = table.resting
        if not len(slots):
            return slots
        margin = table.forms.measures[slots, Form.REACH].max() + 2 * _LEEWAY * self._pixel
        is_near = np.zeros(len(slots), bool)
        for _, rows in rows_in_boxes(table.starts(slots), margin, np.concatenate(boxes)):
            is_near[rows] = True
        return slots[is_near]

    def _kick(self, candidates: Ints, heroes: bool) -> None:
        """Sends those that a hero, or else another mover, runs into ahead of it and a little up."""
        table = self._table
        if not len(candidates):
            return
        motions = table.motions(candidates, table.now)
        gravity = table.air.gravity
        up = -gravity / abs(gravity) if gravity else 0j
        depth = -self._pixel if heroes else 0.0  # what lies on a lift is not in its way
        for mover, rows in self._movers.near(motions.places, 0.0, heroes):
            if mover.component.one_way:
                continue
            near = motions.select(rows)
            pace = self._movers.velocities(mover, near.places)
            is_met = (abs(pace) > _LEAST_KICK * self._pixel) & (
                (near.velocities / _nonzero(pace)).real < 0.95
            )
            if is_met.any():
                is_met &= are_inside(near.places, self._movers.rings(mover), depth)
            if is_met.any():
                slots = candidates[rows]
                luck = slots * 0.618 % 1  # so that they scatter
                kicks = pace * (1.05 + 0.55 * luck) + up * abs(pace) * (1 - 0.6 * luck)
                spins = np.asarray((luck - 0.5) * abs(pace) / (8 * self._pixel))
                kicked = near._replace(velocities=kicks, spins=spins)
                table.set_motions(slots[is_met], kicked.select(is_met))

    def _fly(self, slots: Ints, ticks: int) -> None:
        """Follows some flights for some ticks. Only one that meets something gets a new row."""
        table = self._table
        dt = ticks * table.air.dt
        present = table.motions(slots, table.now)
        motions = table.motions(slots, table.looked_to)
        ticks_until = np.full(len(slots), ticks)
        halfway = present._replace(
            places=present.places + present.velocities * (dt / 2), spins=motions.spins
        )
        pulls = self._accelerations(slots, halfway, dt)
        is_changed = pulls != table.air.gravity
        if is_changed.any():
            gains = (pulls - table.air.gravity) * dt
            motions.velocities[:] += gains
            motions.places[:] += gains * (dt / 2)
        is_changed |= self._slow_the_fastest(present.places, motions, dt)
        rests = ~self._are_pulled(pulls)
        if rests.any():
            rests &= self._have_drifted_to_rest(slots, motions)
            motions.velocities[rests] = motions.spins[rests] = 0

        self._ground.catch_up()
        paths = self._paths(slots, present.places, motions.places, motions.angles)
        hits = self._find_hits(paths, dt)
        if len(rows := hits.rows):
            friction = table.look_values("friction", slots[rows])
            elasticity = table.look_values("elasticity", slots[rows])
            bounced, ticks_until[rows], rests[rows] = bounce(
                motions.select(rows),
                paths.select(rows),
                hits,
                (friction, elasticity),
                functools.partial(self._find_hits, dt=dt),
                Stretch(ticks, table.air.dt, pulls[rows], self._pixel),
            )
            for column, values in zip(motions, bounced, strict=True):
                column[rows] = values
            is_changed[rows] = True

        wraps = self._app.settings.wrap
        is_outside = self._are_outside(slots, motions.places if wraps else present.places)
        if wraps and is_outside.any():
            shifts = self._wrapped(motions.places[is_outside]) - motions.places[is_outside]
            motions.places[is_outside] += shifts
            present.places[is_outside] += shifts
            is_changed |= is_outside
        if len(rows := (is_changed | rests).nonzero()[0]):
            table.set_coming_motions(
                slots[rows],
                present.select(rows),
                motions.select(rows),
                ticks_until[rows],
                rests[rows],
            )
        if not wraps:
            table.remove(slots[is_outside])

    def _slow_the_fastest(self, starts: Points, motions: Motions, dt: float) -> NDArray[np.bool_]:
        """Shortens the longest steps, in place, and returns which those were."""
        longest = _LONGEST_STEP * self._pixel
        ways = motions.places - starts
        is_too_fast: NDArray[np.bool_] = ways.real**2 + ways.imag**2 > longest**2
        if is_too_fast.any():
            shortened = ways[is_too_fast] * (longest / abs(ways[is_too_fast]))
            motions.places[is_too_fast] = starts[is_too_fast] + shortened
            motions.velocities[is_too_fast] = shortened / dt
        return is_too_fast

    def _have_drifted_to_rest(self, slots: Ints, motions: Motions) -> NDArray[np.bool_]:
        reaches = self._table.forms.measures[slots, Form.LONG]
        edge_speeds = abs(motions.velocities) + abs(motions.spins) * reaches
        return np.asarray(edge_speeds < _DRIFTING * self._pixel)

    def _are_outside(self, slots: Ints, places: Points) -> NDArray[np.bool_]:
        """Returns which shards have left the bounds: wholly, or by their middle if they wrap."""
        settings = self._app.settings
        left, top, right, bottom = settings.bounds or (-_FAR, -_FAR, _FAR, _FAR)
        beyond_x = abs(places.real - (left + right) / 2) - (right - left) / 2
        beyond_y = abs(places.imag - (top + bottom) / 2) - (bottom - top) / 2
        margins = 0.0 if settings.wrap else self._table.forms.measures[slots, Form.REACH]
        return np.asarray(np.maximum(beyond_x, beyond_y) > margins)

    def _wrapped(self, places: Points) -> Points:
        left, top, right, bottom = self._app.settings.bounds or (0, 0, 1, 1)
        x = (places.real - left) % (right - left) + left
        y = (places.imag - top) % (bottom - top) + top
        return np.asarray(x + 1j * y)

    def land(self, starts: Points, ends: Points) -> tuple[Ints, Points]:
        """Returns which of some specks of dust meet static matter on their ways, and where."""
        pixel = 1 / self._physics.pixels_per_unit
        ways = ends - starts
        ends = starts + ways * np.minimum(_LONGEST_STEP * pixel / abs(_nonzero(ways)), 1)
        skin = _SKIN * pixel
        angles = np.zeros(len(starts))
        reaches = np.full(len(starts), skin)
        paths = Paths(starts, ends, angles, reaches, np.arange(len(starts)), _corners_of_dust, skin)
        self._ground.catch_up()
        rows, edge_rows = self._ground.pairs(paths)
        if not len(rows):
            return rows, starts[:0]
        hits = first_hits(paths, rows, self._ground.edges, edge_rows, 0.0, pixel)
        contacts = starts[hits.rows] + (ends - starts)[hits.rows] * hits.shares
        return hits.rows, contacts + hits.normals * (skin - hits.heights)


def _corners_of_dust(slots: Ints) -> Points:
    """Returns one corner for each speck, at its centre."""
    return np.zeros((len(slots), 1), complex)


def _nonzero(values: Points) -> Points:
    """Returns values that can be divided by."""
    return np.where(values == 0, 1e-30, values)
