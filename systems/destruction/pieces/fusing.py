"""Makes one breakable thing of two: its chunks, its body, and all that hung on the second."""

import dataclasses
import itertools
import math

import numpy as np

from ....ecs import App
from ....psr import SceneError, Vec2
from ...fracture.fusion import Fusion, Placement
from ...geometry import area_of, moved
from ...images import Images, Pixels, Sprite
from ...physics import HEAVIEST, Body, BodyType, Collider, Physics, center_of_mass
from ..debris import PieceDamage
from ..families import DestructibleIndex, colliders
from ..model import MOST_FACTOR, Breakable, Fuse, Graft, Moments, Piece, chunk_moments
from .breaking import Breaker
from .handing_over import hand_over, put_under
from .marking import carry_over

_FIRMNESS = BodyType.DYNAMIC, BodyType.KINEMATIC, BodyType.STATIC
_TONES = 1024
"""Stones whose numbers differ by a multiple of this look alike."""


class Fuser:
    def __init__(self, app: App, destructibles: DestructibleIndex, breaker: Breaker) -> None:
        self._app, self._physics = app, app.service(Physics)
        self._destructibles, self._breaker = destructibles, breaker

    def plan(self, a: int, b: int, placement: Placement) -> Fusion:
        """Raises `SceneError` if they cannot be fused."""
        app = self._app
        if a == b:
            raise SceneError(f"entity '{app.path(a)}' cannot be fused with itself")
        host, guest = (
            self._breakable(each).family.actor(self._piece(each).actor) for each in (a, b)
        )
        fusion = Fusion(
            host, guest, self._between_assets(a, b, placement), self._breakable(a).pixel
        )
        if not fusion.is_possible:
            how = "lies wholly inside" if fusion.overlaps else "does not touch"
            raise SceneError(
                f"entity '{app.path(b)}' {how} '{app.path(a)}', so they cannot be fused"
            )
        if self._type(a, b) is not BodyType.DYNAMIC:
            self._physics.joints.check_may_be_fixed(a, app.component(a, Body))
        return fusion

    def fuse(self, orders: list[Fuse]) -> None:
        """One that is no longer possible is dropped. What was fused stands for the whole."""
        taken: dict[int, tuple[int, Placement]] = {}
        for order in orders:
            a, b, placement = order.a, order.b, Placement(complex(*order.shift), order.angle)
            while a in taken:
                a, placement = taken[a][0], taken[a][1].after(placement)
            while b in taken:
                b, placement = taken[b][0], placement.after(taken[b][1].inverse())
            if not (self._app.has(a, Piece) and self._app.has(b, Piece)):
                continue
            try:
                fusion = self.plan(a, b, placement)
            except SceneError:
                continue
            self._carry_out(a, b, placement, fusion)
            taken[b] = a, placement

    def _piece(self, entity: int) -> Piece:
        return self._app.component(entity, Piece)

    def _breakable(self, entity: int) -> Breakable:
        return self._destructibles.breakables[self._piece(entity).source]

    def _type(self, a: int, b: int) -> BodyType:
        return max((self._app.component(each, Body).type for each in (a, b)), key=_FIRMNESS.index)

    def _between_assets(self, a: int, b: int, placement: Placement) -> Placement:
        origin, other = (complex(*self._piece(each).origin) for each in (a, b))
        return Placement(origin, 0).after(placement).after(Placement(-other, 0))

    def _carry_out(self, a: int, b: int, placement: Placement, fusion: Fusion) -> None:
        app, index, breakable = self._app, self._destructibles, self._breakable(a)
        for each in (a, b):
            self._physics.core.take_over(each)
        old, guest = breakable.family, self._breakable(b)
        area, bonding = app.component(a, Collider).area, breakable.bonding([self._piece(a).actor])
        grafts = self._grafts(a) + self._guest_grafts(a, b, placement, fusion)
        ours, theirs = breakable.stones_of(fusion.hosts), guest.stones_of(fusion.guests)
        stones = np.append(ours, theirs + (ours.max() // _TONES + 1) * _TONES)
        marks, moving = guest.marks.of(b), self._between_assets(a, b, placement)
        breakable.family = fusion.family(guest.material_names)
        breakable.grafts, breakable.stones = grafts, stones
        index.take_in(breakable)
        carry_over(marks, breakable, a, moving, np.arange(len(fusion.hosts), len(stones)))
        momenta = self._momenta(a, b)
        self._line_up(a, b, placement)
        self._join_bodies(a, b, len(fusion.hosts), momenta)
        if a == breakable.source and guest is breakable:  # it has been mended
            left = breakable.soundness([self._piece(a).actor], app.component(a, Collider).area)
            breakable.settings.integrity = max(breakable.settings.integrity, left)
        elif a == breakable.source:
            gained = app.component(a, Collider).area - area
            stronger = breakable.bonding([self._piece(a).actor]) - bonding
            breakable.whole = breakable.whole[0] + gained, breakable.whole[1] + stronger
        hand_over(app, a, b, placement)
        app.despawn(b)
        for entity in breakable.entities.values():
            index.joints.track_all_on(entity)
            index.loose.watch(entity)
        old.release()
        index.structures.watch(breakable.source)
        app.mark_changed(breakable.source)
        for entity in breakable.entities.values():
            self._breaker.show(PieceDamage(entity, breakable))

    def _grafts(self, entity: int) -> list[Graft]:
        breakable = self._breakable(entity)
        asset, is_laid = breakable.family.asset, breakable.settings.pattern == "bricks"
        size = Vec2(*asset.bounds[2:]) - asset.bounds[:2]
        shards = enumerate(breakable.shard_sizes.tolist())
        own = (Graft(size=size, is_laid=is_laid and not at, shard_size=each) for at, each in shards)
        filled = (Graft(Sprite()) for _ in breakable.materials[len(asset.materials) :])
        return breakable.grafts or [*itertools.islice(own, len(asset.materials)), *filled]

    def _guest_grafts(self, a: int, b: int, placement: Placement, fusion: Fusion) -> list[Graft]:
        """They keep the guest's looks, its mass and its strength."""
        host, guest = self._breakable(a).settings, self._breakable(b)
        masses = [self._app.component(each, Body).mass or 1.0 for each in (a, b)]
        density = masses[1] * self._piece(a).weight / masses[0] / fusion.weight(guest.densities)
        strength = min(guest.settings.strength, MOST_FACTOR) / min(host.strength, MOST_FACTOR)
        bearing = np.divide(guest.settings.stress_scale, host.stress_scale)
        look, moving, grafts = self._look(b), self._between_assets(a, b, placement), []
        for at, graft in enumerate(self._grafts(b)):
            shift, angle = moving.after(Placement(complex(*graft.shift), graft.angle))
            factors = np.clip(
                [graft.strength * strength, *graft.bearing * bearing], 1 / MOST_FACTOR, MOST_FACTOR
            ).tolist()
            grafts.append(
                dataclasses.replace(
                    graft,
                    sprite=graft.sprite or (dataclasses.replace(look, color=None) if at else look),
                    shift=Vec2(shift.real, shift.imag),
                    angle=math.remainder(angle, math.tau),
                    threshold=graft.threshold
                    if guest.settings.threshold is None
                    else guest.settings.threshold,
                    density=min(max(graft.density * density, 1e-40), 1e40),
                    strength=factors[0],
                    bearing=tuple(factors[1:]),
                )
            )
        return grafts

    def _look(self, entity: int) -> Sprite:
        """With its image's pixels, so that it depends on no file."""
        own = self._app.try_component(entity, Sprite) or Sprite()
        if own.image is None:
            return Sprite(color=own.color, scale=own.scale)
        pixels = Pixels(self._app.service(Images).rgba(own, self._app.root))
        return Sprite(image=pixels, scale=own.scale, tile=own.tile)

    def _line_up(self, a: int, b: int, placement: Placement) -> None:
        """As they were at the call, a step ago. A fixed one stays where it is."""
        app, poses = self._app, self._app.poses
        if b in app.search(a, where="up"):
            put_under(app, a, app.parent(b))
        if self._type(a, b) is not app.component(a, Body).type:
            a, b, placement = b, a, placement.inverse()
        x, y, angle = poses.pose(poses.row_of[a])
        before = self._physics.middle(b)
        place, turn = Placement(complex(x, y), angle).after(placement)
        poses.place_in_world(poses.row_of[b], (place.real, place.imag, turn))
        if self._type(a, b) is BodyType.DYNAMIC:  # their common centre stays where it is
            one, other = (app.component(each, Body).mass or 1.0 for each in (a, b))
            back = (before - self._physics.middle(b)) * (other / (one + other))
            for entity, (x, y, angle) in {e: poses.pose(poses.row_of[e]) for e in (a, b)}.items():
                poses.place_in_world(poses.row_of[entity], (x + back.x, y + back.y, angle))

    def _join_bodies(
        self, a: int, b: int, first_new: int, momenta: tuple[float, Vec2, float]
    ) -> None:
        app, physics, piece = self._app, self._physics, self._piece(a)
        breakable, body = self._breakable(a), app.component(a, Body)
        family, collider = breakable.family, app.component(a, Collider)
        chunks = family.actor(piece.actor).chunk_array
        whole = Moments(
            *chunk_moments(family.chunks, breakable.densities, chunks).sum(axis=0).tolist()
        )
        mass, velocity, turning = momenta
        grid, parts = colliders.grid_of(family.structure), list(collider.parts)
        added = moved(colliders.fused(family.structure, chunks[chunks >= first_new]), -piece.origin)
        merged = colliders.joined(parts, added, grid)
        if collider.radius or not colliders.is_same_area(
            family.structure, area_of(merged), whole.area
        ):
            merged = colliders.parts_of(family.structure, chunks, piece.origin)
        filled_in = tuple(name for name in body.filled_in if name != "mass")
        vars(body).update(mass=min(mass, HEAVIEST), type=self._type(a, b), filled_in=filled_in)
        piece.weight, collider.center = whole.weight, whole.center - piece.origin
        collider.area, collider.gyration = whole.area, whole.gyration
        physics.core.reshape(a, parts, merged)
        physics.core.reweigh(a)
        if body.type is not BodyType.STATIC:
            rigid = physics.body(a)
            spin = turning / mass / whole.gyration * (not body.fixed_rotation)
            rigid.velocity, rigid.angular_velocity = velocity, spin

    def _momenta(self, *entities: int) -> tuple[float, Vec2, float]:
        """Their mass, their mean velocity, and their angular momentum about their common centre."""
        rows = []
        for entity in entities:
            own, rigid = self._app.component(entity, Body), self._physics.body(entity)
            mass, is_moving = own.mass or 1.0, not rigid.is_sleeping
            moment = mass * self._physics.collider(entity).gyration
            velocity, spin = Vec2(*rigid.velocity) * is_moving, rigid.angular_velocity * is_moving
            rows.append((mass, center_of_mass(rigid), velocity, moment * spin))
        total = sum(row[0] for row in rows)
        center = sum((place * mass for mass, place, _, _ in rows), Vec2()) / total
        mean = sum((velocity * mass for mass, _, velocity, _ in rows), Vec2()) / total
        turning = sum(
            own + (place - center).cross(velocity) * mass for mass, place, velocity, own in rows
        )
        return total, mean, turning
