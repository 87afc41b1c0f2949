"""Makes one breakable thing of two: their chunks, their bodies, and all that hung on them.

The *host* keeps its entity and takes in the *guest*. A placement leads from the guest's frame to
the host's.
"""

import dataclasses
import math
from typing import NamedTuple

import numpy as np

from ....ecs import App
from ....psr import SceneError, Vec2
from ...fracture.fusion import Fusion, Placement
from ...geometry import area_of, moved
from ...images import Images, Pixels, Sprite
from ...physics import HEAVIEST, Body, BodyType, Collider, Physics, center_of_mass
from ..damage import AnchoredStress, LooseStress
from ..families import JointTracker, colliders
from ..model import (
    MOST_FACTOR,
    Breakable,
    DamageWatchers,
    Destructibles,
    Footings,
    Fuse,
    Graft,
    Piece,
    PieceDamage,
    Whole,
)
from .decals import carry_over
from .figures import Moments
from .parenting import hand_over, put_under

_FIRMNESS = BodyType.DYNAMIC, BodyType.KINEMATIC, BodyType.STATIC
"""The fused body has the firmer of the two types, which is the later in this list."""
_TONES = 1024
"""Stones whose numbers differ by a multiple of this look alike."""


class _Momenta(NamedTuple):
    """How some bodies move, taken together."""

    mass: float
    velocity: Vec2
    angular_momentum: float
    """It is taken about their common centre of mass."""


class Fuser:
    """Checks and carries out `Destruction.fuse`."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)

    def plan(self, host: int, guest: int, placement: Placement) -> Fusion:
        """Works out the bonds between two pieces. Raises `SceneError` if they cannot be fused."""
        app = self._app
        if host == guest:
            raise SceneError(f"entity '{app.path(host)}' cannot be fused with itself")
        breakable = self._destructibles.of(host)
        fusion = Fusion(
            breakable.actor_of(self._piece(host)),
            self._destructibles.of(guest).actor_of(self._piece(guest)),
            self._between_assets(host, guest, placement),
            breakable.pixel,
        )
        if not fusion.is_possible:
            how = "lies wholly inside" if fusion.overlaps else "does not touch"
            raise SceneError(
                f"entity '{app.path(guest)}' {how} '{app.path(host)}', so they cannot be fused"
            )
        if self._fused_type(host, guest) is not BodyType.DYNAMIC:
            self._physics.joints.check_may_be_fixed(host, app.component(host, Body))
        return fusion

    def fuse(self, orders: list[Fuse]) -> None:
        """Carries out a tick's orders, but for those that are no longer possible.

        A guest that an earlier order has taken in stands for all of its host.
        """
        taken_in: dict[int, tuple[int, Placement]] = {}
        for order in orders:
            host, guest = order.a, order.b
            placement = Placement(complex(*order.shift), order.angle)
            while host in taken_in:
                host, onward = taken_in[host]
                placement = onward.after(placement)
            while guest in taken_in:
                guest, onward = taken_in[guest]
                placement = placement.after(onward.inverse())
            if not (self._app.has(host, Piece) and self._app.has(guest, Piece)):
                continue
            try:
                fusion = self.plan(host, guest, placement)
            except SceneError:
                continue
            self._carry_out(host, guest, placement, fusion)
            taken_in[guest] = host, placement

    def _piece(self, entity: int) -> Piece:
        return self._app.component(entity, Piece)

    def _mass(self, entity: int) -> float:
        return self._app.component(entity, Body).mass or 1.0

    def _fused_type(self, host: int, guest: int) -> BodyType:
        types = (self._app.component(entity, Body).type for entity in (host, guest))
        return max(types, key=_FIRMNESS.index)

    def _between_assets(self, host: int, guest: int, placement: Placement) -> Placement:
        """Returns the placement from the frame of the guest's asset to that of the host's."""
        into_hosts_asset = Placement(complex(*self._piece(host).origin), 0)
        out_of_guests_asset = Placement(-complex(*self._piece(guest).origin), 0)
        return into_hosts_asset.after(placement).after(out_of_guests_asset)

    def _carry_out(self, host: int, guest: int, placement: Placement, fusion: Fusion) -> None:
        app = self._app
        breakable = self._destructibles.of(host)
        is_mending = self._destructibles.of(guest) is breakable
        self._physics.core.take_over(host)
        self._physics.core.take_over(guest)
        old_family = breakable.family
        before = self._size_of(host)
        self._join_families(host, guest, placement, fusion)
        momenta = self._momenta_of(host, guest)
        self._line_up(host, guest, placement)
        self._join_bodies(host, guest, len(fusion.hosts), momenta)
        if host == breakable.source:
            self._count_gain(breakable, before, is_mending)
        hand_over(app, host, guest, placement)
        app.despawn(guest)
        for entity in breakable.entities.values():
            app.service(JointTracker).track_all_on(entity)
            app.service(LooseStress).watch(entity)
        old_family.release()
        app.service(AnchoredStress).watch(breakable.source)
        app.mark_changed(breakable.source)
        for entity in breakable.entities.values():
            app.service(DamageWatchers).tell(PieceDamage(entity, breakable))

    def _size_of(self, entity: int) -> Whole:
        bonding = self._destructibles.of(entity).bonding([self._piece(entity).actor])
        return Whole(self._app.component(entity, Collider).area, bonding)

    def _count_gain(self, breakable: Breakable, before: Whole, is_mending: bool) -> None:
        """An original's own piece raises its integrity. Anything else makes it a larger whole."""
        after = self._size_of(breakable.source)
        if is_mending:
            soundness = breakable.soundness([self._piece(breakable.source).actor], after.area)
            breakable.settings.integrity = max(breakable.settings.integrity, soundness)
        else:
            breakable.whole = Whole(
                breakable.whole.area + (after.area - before.area),
                breakable.whole.bonding + (after.bonding - before.bonding),
            )

    def _join_families(self, host: int, guest: int, placement: Placement, fusion: Fusion) -> None:
        """Gives the host a new family that has the guest's chunks, with their looks and marks."""
        breakable = self._destructibles.of(host)
        guests_breakable = self._destructibles.of(guest)
        between_assets = self._between_assets(host, guest, placement)
        grafts = _grafts_of(breakable) + self._guests_grafts(host, guest, between_assets, fusion)
        hosts_stones = breakable.stones_of(fusion.hosts)
        guests_stones = guests_breakable.stones_of(fusion.guests)
        stones = np.append(
            hosts_stones, guests_stones + (hosts_stones.max() // _TONES + 1) * _TONES
        )
        marks = guests_breakable.marks.of(guest)
        hosts_cells = breakable.family.forebears(fusion.hosts)
        guests_cells = guests_breakable.family.forebears(fusion.guests)
        self._app.service(Footings).join(host, guest, hosts_cells, guests_cells)
        breakable.family = fusion.family(guests_breakable.material_names)
        breakable.grafts = grafts
        breakable.stones = stones
        self._destructibles.refresh_materials(breakable)
        guests_chunks = np.arange(len(fusion.hosts), len(stones))
        carry_over(marks, breakable, host, between_assets, guests_chunks)

    def _guests_grafts(
        self, host: int, guest: int, between_assets: Placement, fusion: Fusion
    ) -> list[Graft]:
        """Returns grafts by which the guest keeps its looks, its mass and its strength."""
        guests_breakable = self._destructibles.of(guest)
        of_host = self._destructibles.of(host).settings
        of_guest = guests_breakable.settings
        weight = fusion.weight(guests_breakable.densities)
        density = self._mass(guest) * self._piece(host).weight / self._mass(host) / weight
        strength = min(of_guest.strength, MOST_FACTOR) / min(of_host.strength, MOST_FACTOR)
        bearing = np.divide(of_guest.stress_scale, of_host.stress_scale)
        look = self._look_of(guest)
        grafts = []
        for material, graft in enumerate(_grafts_of(guests_breakable)):
            shift, angle = between_assets.after(Placement(complex(*graft.shift), graft.angle))
            factors = [graft.strength * strength, *graft.bearing * bearing]
            new_strength, *new_bearing = np.clip(factors, 1 / MOST_FACTOR, MOST_FACTOR).tolist()
            # A region has its material's colour, and not the sprite's.
            sprite = graft.sprite or (dataclasses.replace(look, color=None) if material else look)
            grafts.append(
                dataclasses.replace(
                    graft,
                    sprite=sprite,
                    shift=Vec2(shift.real, shift.imag),
                    angle=math.remainder(angle, math.tau),
                    threshold=graft.threshold if of_guest.threshold is None else of_guest.threshold,
                    density=min(max(graft.density * density, 1e-40), 1e40),
                    strength=new_strength,
                    bearing=tuple(new_bearing),
                )
            )
        return grafts

    def _look_of(self, entity: int) -> Sprite:
        """Returns an entity's sprite with its image as pixels, so that it depends on no file."""
        sprite = self._app.try_component(entity, Sprite) or Sprite()
        if sprite.image is None:
            return Sprite(color=sprite.color, scale=sprite.scale)
        pixels = Pixels(self._app.service(Images).rgba(sprite, self._app.root))
        return Sprite(image=pixels, scale=sprite.scale, tile=sprite.tile)

    def _line_up(self, host: int, guest: int, placement: Placement) -> None:
        """Puts the two as they were to each other at the call. A fixed one stays where it is."""
        app = self._app
        poses = app.poses
        if guest in app.search(host, where="up"):
            put_under(app, host, app.parent(guest))
        fused_type = self._fused_type(host, guest)
        staying, moving = host, guest
        if fused_type is not app.component(host, Body).type:
            staying, moving = moving, staying
            placement = placement.inverse()
        x, y, angle = poses.pose(poses.row_of[staying])
        middle_before = self._physics.middle(moving)
        place, turn = Placement(complex(x, y), angle).after(placement)
        poses.place_in_world(poses.row_of[moving], (place.real, place.imag, turn))
        if fused_type is BodyType.DYNAMIC:  # Their common centre stays where it is.
            share = self._mass(moving) / (self._mass(staying) + self._mass(moving))
            back = (middle_before - self._physics.middle(moving)) * share
            rows = poses.row_of[staying], poses.row_of[moving]
            for row, (x, y, angle) in [(row, poses.pose(row)) for row in rows]:
                poses.place_in_world(row, (x + back.x, y + back.y, angle))

    def _join_bodies(self, host: int, guest: int, first_new_chunk: int, momenta: _Momenta) -> None:
        """Gives the host's body the outline, the mass and the motion of the two together."""
        breakable = self._destructibles.of(host)
        structure = breakable.family.structure
        piece = self._piece(host)
        body = self._app.component(host, Body)
        collider = self._app.component(host, Collider)
        chunks = breakable.actor_of(piece).chunk_array
        whole = Moments.of_chunks(breakable.family.chunks, breakable.densities, chunks)
        old_parts = list(collider.parts)
        gained = colliders.united_chunks(structure, chunks[chunks >= first_new_chunk])
        grid = colliders.grid_of(structure)
        parts = colliders.with_area(old_parts, moved(gained, -piece.origin), grid)
        if collider.radius or not colliders.is_same_area(structure, area_of(parts), whole.area):
            parts = colliders.parts_of(structure, chunks, piece.origin)
        vars(body).update(
            mass=min(momenta.mass, HEAVIEST),
            type=self._fused_type(host, guest),
            filled_in=tuple(name for name in body.filled_in if name != "mass"),
        )
        piece.weight = whole.weight
        collider.area = whole.area
        collider.center = whole.center - piece.origin
        collider.gyration = whole.gyration
        self._physics.core.reshape(host, old_parts, parts)
        self._physics.core.reweigh(host)
        if body.type is not BodyType.STATIC:
            spin = momenta.angular_momentum / momenta.mass / whole.gyration
            pymunk_body = self._physics.body(host)
            pymunk_body.velocity = momenta.velocity
            pymunk_body.angular_velocity = 0.0 if body.fixed_rotation else spin

    def _momenta_of(self, *entities: int) -> _Momenta:
        rows = []
        for entity in entities:
            body = self._physics.body(entity)
            mass = self._mass(entity)
            velocity = Vec2() if body.is_sleeping else Vec2(*body.velocity)
            spin = 0.0 if body.is_sleeping else body.angular_velocity
            moment = mass * self._physics.collider(entity).gyration
            rows.append((mass, center_of_mass(body), velocity, moment * spin))
        total = sum(mass for mass, _, _, _ in rows)
        center = sum((place * mass for mass, place, _, _ in rows), Vec2()) / total
        mean_velocity = sum((velocity * mass for mass, _, velocity, _ in rows), Vec2()) / total
        angular_momentum = sum(
            about_itself + (place - center).cross(velocity) * mass
            for mass, place, velocity, about_itself in rows
        )
        return _Momenta(total, mean_velocity, angular_momentum)


def _grafts_of(breakable: Breakable) -> list[Graft]:
    """Returns a thing's grafts. One that has never been fused gets those that describe it."""
    if breakable.grafts:
        return breakable.grafts
    asset = breakable.family.asset
    size = Vec2(*asset.bounds[2:]) - asset.bounds[:2]
    is_bricks = breakable.settings.pattern == "bricks"
    shard_sizes = breakable.shard_sizes.tolist()[: len(asset.materials)]
    of_asset = [
        Graft(size=size, is_laid=is_bricks and material == 0, shard_size=shard_size)
        for material, shard_size in enumerate(shard_sizes)
    ]
    of_fillings = [Graft(Sprite()) for _ in breakable.materials[len(asset.materials) :]]
    return of_asset + of_fillings
