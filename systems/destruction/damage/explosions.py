"""An explosion damages and pushes what is near it, and less so with distance."""

import math
from collections.abc import Mapping

import numpy as np
import pymunk
from numpy.typing import NDArray

from ....ecs import LARGEST, App
from ....psr import Vec2
from ...fracture import ActorGraph
from ...fracture.programs import falloff
from ...geometry import Floats, Ints
from ...physics import Body, Physics, center_of_mass, is_ghost, world_points
from ...shards import Form, ShardTable
from ..model import Breakable, Explosion, Piece, bond_ends

_CORE = 0.25
"""A blast has its full effect within this share of its radius."""
_MOST_PUSH_SPEED = 1500.0
"""A blast drives nothing faster than this along its way, in px/s. So a chain of them is no gun."""
_MOST_SPIN = 25.0
"""A push adds at most this to a shard's spin, in radians a second."""
_RAYS = 180
"""A shielded blast looks for shelter in this many directions."""


class Blast:
    """One explosion, from its damage early in a tick to its push after the pieces are made."""

    def __init__(self, app: App, order: Explosion) -> None:
        self.order = order
        self._app = app
        self._physics = app.service(Physics)
        self._shelter = _Shelter(app, order.point, order.radius) if order.shielded else None

    def share_at(self, distance: Floats | float) -> Floats:
        """Returns the share of its full effect that it has at a distance from its centre."""
        return falloff(distance, self.order.radius * _CORE, self.order.radius)

    def is_sheltered(self, body: pymunk.Body, *points: Vec2) -> bool:
        """Returns whether all of some points on a body lie behind another body."""
        return self._shelter is not None and not self._shelter.exposed(body, np.array(points)).any()

    def damage(
        self, breakable: Breakable, piece: Piece, body: pymunk.Body, nearest: Vec2
    ) -> float | None:
        """Queues the damage to one piece, whose point nearest to the centre is `nearest`.

        Returns the energy of what it breaks, or None if it does nothing.
        """
        actor = breakable.actor_of(piece)
        if breakable.is_final(actor):
            return None
        graph = ActorGraph(actor)
        center = Vec2(*body.world_to_local(self.order.point)) + piece.origin
        touched = Vec2(*body.world_to_local(nearest)) + piece.origin
        gap = math.inf if self.is_sheltered(body, nearest) else (touched - center).length
        if actor.size == 1 and not actor.anchored:
            return self._damage_lone_chunk(breakable, actor.chunks[0], gap)
        chunk = graph.nearest_chunk(touched)
        bonds = self._bonds_in_reach(breakable, graph, center, chunk)
        # The nearer chunk counts, so that the blast frees whole chunks, however large they are.
        ends = bond_ends(breakable.family.bonds, bonds).ravel()
        places = breakable.family.chunks.centroid[ends]
        distances = np.hypot(*(places - center).T)
        if self._shelter is not None:
            is_exposed = self._shelter.exposed(body, world_points(body, places - piece.origin))
            distances[~is_exposed] = np.inf
        distances[ends == chunk] = gap
        nearer = distances.reshape(2, len(bonds)).min(axis=0)
        shares = self.share_at(np.minimum(nearer, 2 * self.order.radius))
        amounts = self.order.damage * shares / breakable.blast_resistances(bonds)
        breakable.family.separate()
        is_felt = amounts > 0
        return breakable.damage_bonds(bonds[is_felt], amounts[is_felt])

    def _damage_lone_chunk(self, breakable: Breakable, chunk: int, gap: float) -> float | None:
        material = breakable.material(chunk)
        if self.order.power is not None and material.hardness > self.order.power:
            return None
        resistance = material.blast_resistance * breakable.settings.strength
        amount = self.order.damage * float(self.share_at(gap)) / resistance
        if not amount:
            return None
        breakable.family.damage_chunk(chunk, amount)
        return min(amount, 1) * breakable.chunk_energy(chunk)

    def _bonds_in_reach(
        self, breakable: Breakable, graph: ActorGraph, center: Vec2, nearest_chunk: int
    ) -> Ints:
        x, y = center
        reach = self.order.radius
        in_box = graph.intact_bonds((x - reach, y - reach, x + reach, y + reach))
        bonds = {*in_box.tolist(), *(bond for _, bond in graph.links(nearest_chunk))}
        return breakable.bonds_yielding_to(self.order.power, np.array(sorted(bonds), np.int64))

    def push(self, ways_out: Mapping[int, Vec2]) -> None:
        """Pushes the dynamic bodies in its reach. It follows the splits, so each piece flies alone.

        `ways_out` has, for each piece that has just been freed, the way out of its hole.
        """
        order = self.order
        physics = self._physics
        near = physics.near(order.point, order.radius)
        loose = [found for found in near if found[0].body_type == pymunk.Body.DYNAMIC]
        shares = self.share_at(np.array([distance for _, _, distance in loose])).tolist()
        most_speed = _MOST_PUSH_SPEED / physics.pixels_per_unit
        for (body, nearest, _), share in zip(loose, shares, strict=True):
            entity = physics.entity_of(body)
            center = center_of_mass(body)
            if not order.reaches(self._app, entity) or self.is_sheltered(body, nearest, center):
                continue
            way = _direction(complex(*center) - complex(*order.point))
            way_out = complex(*ways_out.get(entity or 0, (0, 0)))
            if abs(way_out) > 0.1:
                # It leaves its crater, rather than going deeper into the wall behind it.
                way = _direction(way * 0.8 + _direction(way_out))
            # The push acts a little toward the near side, which sets the body tumbling.
            at = complex(*center) * 0.7 + complex(*nearest) * 0.3
            way *= math.copysign(1, order.impulse)
            speed_along = (complex(*body.velocity) * way.conjugate()).real
            most_gain = min(max(most_speed - speed_along, 0), most_speed)
            push = way * min(abs(order.impulse) * share, most_gain * body.mass)
            body.apply_impulse_at_world_point((push.real, push.imag), (at.real, at.imag))

    def push_shards(self, origins: Mapping[int, tuple[int, Vec2]]) -> None:
        """Pushes the shards in its reach, as `push` does the bodies.

        `origins` has, by the slot of each new shard, its parent and the way out of its hole.
        """
        order = self.order
        table = self._app.service(ShardTable)
        if not len(table.living):
            return
        motions = table.motions(table.living, table.now)
        offsets = motions.places - complex(*order.point)
        radii = table.forms.measures[table.living, Form.SHORT]
        gaps = np.maximum(abs(offsets) - radii, 0)
        near = np.flatnonzero(gaps < order.radius)
        slots = table.living[near]
        motions = motions.select(near)
        ways = np.exp(1j * np.angle(offsets[near]))
        is_pushed = np.full(len(near), order.reaches(self._app, None))
        if self._shelter is not None:
            is_pushed &= self._shelter.exposed(None, motions.places.view(float).reshape(-1, 2))
        for index, slot in enumerate(slots.tolist()):
            if slot in origins:
                parent, way_out = origins[slot]
                is_pushed[index] = order.reaches(self._app, parent)
                if way_out.length > 0.1:
                    ways[index] = ways[index] * 0.8 + complex(*way_out.normalized())

        masses = np.maximum(table.forms.measures[slots, Form.MASS], 1e-30).astype(float)
        most = _MOST_PUSH_SPEED / self._physics.pixels_per_unit
        ways *= math.copysign(1, order.impulse) / abs(ways)
        most_gains = (most - (motions.velocities * ways.conj()).real).clip(0, most)
        speeds = np.minimum(abs(order.impulse) * self.share_at(gaps[near]) / masses, most_gains)
        luck = slots * 0.618 % 1 - 0.5  # so that they tumble both ways
        lengths = np.maximum(table.forms.measures[slots, Form.LONG], most / 1000)
        pushed = motions._replace(
            velocities=motions.velocities + ways * speeds,
            spins=motions.spins + (luck * speeds / lengths / 2).clip(-_MOST_SPIN, _MOST_SPIN),
        )
        table.set_motions(slots[is_pushed], pushed.select(is_pushed))


class _Shelter:
    """Knows what is in the way of a blast, in each direction.

    It looks before anything breaks, so that a wall shelters even from the blast that fells it.
    """

    def __init__(self, app: App, center: Vec2, radius: float) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._center = center
        angles = [ray * 360 / _RAYS for ray in range(_RAYS)]
        ends = np.array([center + Vec2(radius, 0).rotated(angle) for angle in angles])
        self._obstacles = [self._along(end) for end in ends.clip(-LARGEST, LARGEST).tolist()]

    def _along(self, end: Vec2) -> list[tuple[float, object]]:
        """Returns the distance and the identity of each obstacle on one ray, nearest first."""
        return [
            (hit.distance, self._identity_of(hit.body))
            for hit in self._physics.ray(self._center, end)
            if hit.distance > 0 and not is_ghost(self._app.try_component(hit.entity, Body))
        ]

    def _identity_of(self, body: pymunk.Body) -> object:
        """Pieces of one original count as one thing, since nothing hides behind itself."""
        piece = self._app.try_component(self._physics.entity_of(body), Piece)
        return body if piece is None else piece.source

    def exposed(self, body: pymunk.Body | None, points: Floats) -> NDArray[np.bool_]:
        """Returns which of some world points on a body have nothing between them and the blast."""
        identity = None if body is None else self._identity_of(body)
        offsets = points - self._center
        angles = np.arctan2(offsets[:, 1], offsets[:, 0])
        rays = (np.rint(angles * _RAYS / math.tau).astype(int) % _RAYS).tolist()
        clear = {ray: self._clear_distance(ray, identity) for ray in set(rays)}
        reaches = np.array([clear[ray] for ray in rays]) * 1.02
        is_exposed: NDArray[np.bool_] = np.hypot(*offsets.T) <= reaches
        return is_exposed

    def _clear_distance(self, ray: int, ignored: object) -> float:
        for distance, identity in self._obstacles[ray]:
            if identity != ignored:
                return distance
        return math.inf


def _direction(vector: complex) -> complex:
    """Returns a vector of length 1, or 0 for no vector. Complex numbers are quicker than `Vec2`."""
    return vector / abs(vector) if vector else 0j
