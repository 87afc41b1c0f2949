"""Turns a split of the toolkit into entities and bodies. No point moves, and nothing is lost."""

import copy
import dataclasses
import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import shapely

from ....ecs import App, Transform
from ....psr import Vec2
from ... import fracture
from ...fracture import WORLD, Actor, ActorGraph
from ...geometry import Ints, moved, subtracted
from ...images import Sprite
from ...physics import LIGHTEST, Body, BodyType, Collider, Joint, Part, Physics
from ..families import colliders
from ..model import Breakable, Cause, Moments, Piece, chunk_moments

T = TypeVar("T")

_FEW = 32
"""A piece of up to this many chunks has its collider made afresh, which is then the quicker."""


def _clone(template: T, **fields: Any) -> T:
    """Skips the checks of a constructor: the template has passed them."""
    clone = object.__new__(type(template))
    object.__setattr__(clone, "__dict__", template.__dict__ | fields)
    return clone


@dataclass
class _NewPiece:
    actor: Actor
    moments: Moments
    parts: list[Part] | None = None
    """In the parent's frame, if they had to be taken from the parent's."""
    stays: bool = False


class Splitter:
    """Applies one split."""

    def __init__(self, app: App, breakable: Breakable, split: fracture.SplitEvent) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakable = breakable
        self._split = split
        self._structure = breakable.family.structure
        self.entity = breakable.entities[split.parent.index]
        self._physics.take_over(self.entity)
        self._piece = app.component(self.entity, Piece)
        self._body = app.component(self.entity, Body)
        self._collider = app.component(self.entity, Collider)
        self._rigid = self._physics.body(self.entity)
        smallest, chunk_area = breakable.settings.rubble.smallest, breakable.chunk_size**2
        if smallest is None:
            smallest = min(4 / self._physics.pixels_per_unit**2, 0.01 * chunk_area)
        self._smallest = max(smallest, chunk_area * 1e-8)

    def apply(self, cause: Cause | None) -> list[int]:
        """The pieces, the one that keeps the entity first. None are left if all was removed."""
        children, is_cut = self._weighed(), cause in (Cause.SLICE, Cause.CARVE)
        keeper = max(children, key=self._claim, default=None)
        if keeper is None or (is_cut and self._is_speck(keeper)):
            self._remove_all(children)
            return []
        others = [child for child in children if child is not keeper]
        removed, added = self._share_parts(keeper, others)
        specks = [child for child in others if self._is_speck(child)]
        others = [child for child in others if not self._is_speck(child)]
        for child in (keeper, *others):
            child.stays = self._stays(child, is_cut)
        falls = self._falls(keeper, cause)
        batch = self._components(others)
        del self._breakable.entities[self._split.parent.index]
        self._keep(keeper, removed, added, falls)
        for speck in specks:
            speck.actor.release()
        spawned = self._app.spawn_built(batch) if batch else []
        self._app.poses.share_past(spawned, self.entity)
        self._hand_over([keeper, *others])
        return [self.entity, *spawned]

    def _claim(self, child: _NewPiece) -> tuple[bool, float]:
        """To the entity."""
        return child.actor.anchored and not self._is_speck(child), child.moments.weight

    def _falls(self, keeper: _NewPiece, cause: Cause | None) -> bool:
        """Whether a static or kinematic keeper is to be so no longer."""
        if keeper.actor.anchored or keeper.stays or cause is None:
            return False
        area, is_cut = keeper.moments.area, cause in (Cause.SLICE, Cause.CARVE)
        is_shard = area <= min(12 * self._breakable.chunk_size**2, self._breakable.whole[0] / 2)
        is_shattered = cause is Cause.SHATTER or (is_shard and not is_cut)
        return self._split.parent.anchored or is_shattered or self._is_too_small_to_see(keeper)

    def _is_too_small_to_see(self, child: _NewPiece) -> bool:
        area, breakable = child.moments.area, self._breakable
        is_thin = area / math.sqrt(12 * child.moments.gyration) < 1.5 * breakable.pixel
        return (is_thin or area < breakable.speck_area) and area < breakable.chunk_size**2 / 4

    def _remove_all(self, children: list[_NewPiece]) -> None:
        for child in children:
            child.actor.release()
        self._app.despawn(self.entity)

    def _is_speck(self, child: _NewPiece) -> bool:
        """Too small to be worth a body. The dust of its bonds stands for it."""
        return child.moments.area < self._smallest or not child.moments.area > 0

    def _stays(self, child: _NewPiece, is_cut: bool) -> bool:
        """With `islands: stay`, only what a blow knocks off as rubble falls."""
        can_stay = self._breakable.settings.islands == "stay" and self._body.type is BodyType.STATIC
        can_stay &= not self._is_too_small_to_see(child)
        return can_stay and (is_cut or child.moments.area > 12 * self._breakable.chunk_size**2)

    def _weighed(self) -> list[_NewPiece]:
        split, chunks, densities = self._split, self._structure.chunks, self._breakable.densities
        rest = split.remainder
        large_rest = rest is not None and rest.size > 512 and rest.anchored
        actors = split.children[1:] if large_rest else split.children
        sums = np.empty((0, 5))
        if actors:
            rows = chunk_moments(chunks, densities, np.concatenate([a.chunk_array for a in actors]))
            sums = np.add.reduceat(rows, np.cumsum([0, *(actor.size for actor in actors[:-1])]))
        children = [
            _NewPiece(a, Moments(*row)) for a, row in zip(actors, sums.tolist(), strict=True)
        ]
        if large_rest and rest is not None:  # by difference, so that its size costs nothing
            collider, piece = self._collider, self._piece
            whole = Moments.of(
                collider.area, piece.weight, collider.center + piece.origin, collider.gyration
            )
            gained, lost = (
                chunk_moments(chunks, densities, list(c)) for c in (split.added, split.retired)
            )
            left = np.array(whole) + gained.sum(axis=0) - lost.sum(axis=0) - sums.sum(axis=0)
            children.insert(0, _NewPiece(rest, Moments(*left.tolist())))
        return children

    def _share_parts(
        self, keeper: _NewPiece, others: list[_NewPiece]
    ) -> tuple[list[Part], list[Part]]:
        """The parts that the keeper loses and gains. Large pieces get theirs from it."""
        large = [child for child in (keeper, *others) if child.actor.size > _FEW]
        if large and not self._collider.radius:
            small = [c.actor.chunk_array for c in (keeper, *others) if c.actor.size <= _FEW]
            rims = {child.actor.index: self._rim(child.actor) for child in large[1:]}
            removed, added = self._cut_out([*small, *rims.values()])
            if large != [keeper]:
                self._deal_out(large, rims, removed, added)
            elif colliders.is_same_area(
                self._structure,
                colliders.area_of(removed) - colliders.area_of(added),
                self._collider.area - keeper.moments.area,
            ):
                return removed, added
        return list(self._collider.parts), keeper.parts or colliders.parts_of(
            self._structure, keeper.actor.chunk_array, self._piece.origin
        )

    def _deal_out(
        self, large: list[_NewPiece], rims: dict[int, Ints], removed: list[Part], added: list[Part]
    ) -> None:
        """Gives each its share of the parts that are left, if that comes to its area."""
        structure, gone = self._structure, set(removed)
        shares: dict[int, list[Part]] = {child.actor.index: [] for child in large}
        left = [part for part in self._collider.parts if part not in gone] + added
        for part, index in zip(left, self._owners(left, large), strict=True):
            shares[index].append(part)
        for child in large:
            parts = shares[child.actor.index]
            if len(rim := rims.get(child.actor.index, ())):
                patch = moved(colliders.fused(structure, rim), -self._piece.origin)
                parts = colliders.joined(parts, patch, colliders.grid_of(structure))
            if colliders.is_same_area(structure, colliders.area_of(parts), child.moments.area):
                child.parts = parts

    def _rim(self, actor: Actor) -> Ints:
        """Its chunks that lie against another actor's. Cutting these out parts the two."""
        family = self._breakable.family
        labels, bonds = family.actor_indices, family.bonds
        broken = np.flatnonzero((family.bond_healths <= 0) & (bonds.b != WORLD))
        ends = np.concatenate(
            [bonds.a[broken], bonds.b[broken], np.array(self._split.added, np.int64)]
        )
        return np.unique(ends[labels[ends] == actor.index])

    def _cut_out(self, groups: list[Ints]) -> tuple[list[Part], list[Part]]:
        split, structure = self._split, self._structure
        chunks = np.concatenate([np.empty(0, np.int64), *groups])
        shapes, grid = list(structure.polygons.geometries(chunks)), colliders.grid_of(structure)
        if split.retired:
            before, after = (structure.polygons.geometries(c) for c in (split.retired, split.added))
            shapes.append(subtracted(before, after, grid))
        holes = moved([shape for shape in shapes if not shape.is_empty], -self._piece.origin)
        if not len(holes):
            return [], []
        left, top, right, bottom = shapely.total_bounds(holes).tolist()
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        box = self._app.component(self.entity, Transform).box_around(corners)
        return colliders.without(self._physics.parts_in(self.entity, box), holes, grid)

    def _owners(self, parts: list[Part], large: list[_NewPiece]) -> list[int]:
        """Which actor's chunk lies under the middle of each part."""
        structure, labels = self._structure, self._breakable.family.actor_indices
        indices = [child.actor.index for child in large]
        owners = []
        for part in parts:
            x, y = np.mean(part, axis=0) + self._piece.origin
            near = structure.chunks_in((x, y, x, y))
            near = near[np.isin(labels[near], indices)]
            if len(set(labels[near].tolist())) > 1:
                shapes = structure.polygons.geometries(near)
                near = near[[shapely.distance(shapes, shapely.Point(x, y)).argmin()]]
            owners.append(int(labels[near[0]]) if len(near) else indices[0])
        return owners

    def _mass(self, child: _NewPiece) -> float:
        """A share of the parent's, so that a mass which the author gave is kept."""
        return max((self._body.mass or 1.0) * child.moments.weight / self._piece.weight, LIGHTEST)

    def _components(self, children: list[_NewPiece]) -> list[list[object]]:
        parent, rigid = self._piece, self._rigid
        body = _clone(copy.copy(self._body), type=BodyType.DYNAMIC, fixed_rotation=False)
        vars(body)["filled_in"] = tuple(name for name in body.filled_in if name != "mass")
        rubble = self._breakable.settings.rubble
        loose, island = _clone(body, **rubble.layers), _clone(body, type=BodyType.STATIC)
        transform = _clone(Transform(), angle=math.degrees(rigid.angle))
        sprite = self._app.try_component(self.entity, Sprite)
        sprite = sprite and dataclasses.replace(sprite)
        place, turn = complex(*rigid.position), complex(*rigid.rotation_vector)
        drift, spin = complex(*rigid.velocity_at_local_point((0, 0))), rigid.angular_velocity * 1j
        tick, expires = self._app.tick, parent.expires or rubble.expiry(self._app)
        batch = []
        for child in children:
            moments, center = child.moments, child.moments.center
            local = center - parent.origin
            if child.parts is None:
                parts = colliders.parts_of(self._structure, child.actor.chunk_array, center)
            else:
                parts = colliders.shifted(child.parts, local)
            arm = complex(*local) * turn
            position, velocity = place + arm, drift + spin * arm
            components: list[object] = [
                _clone(transform, position=Vec2(position.real, position.imag)),
                _clone(
                    island if child.stays else loose,
                    mass=self._mass(child),
                    velocity=Vec2(velocity.real, velocity.imag),
                    **self._surface(child),
                ),
                Collider(dict.fromkeys(parts), moments.area, Vec2(), moments.gyration),
                Piece(
                    parent.source,
                    child.actor.index,
                    center,
                    moments.weight,
                    tick,
                    None if child.stays else expires,
                ),
            ]
            batch.append([*components, _clone(sprite)] if sprite else components)
        return batch

    def _surface(self, child: _NewPiece) -> dict[str, Any]:
        """A piece of another material's region feels like that material."""
        if len(self._breakable.materials) == 1:
            return {}
        chunk = int(child.actor.chunk_array[0])
        material = self._breakable.material(chunk)
        own = {name: getattr(material, name) for name in self._body.filled_in if name != "mass"}
        return own | {"material": self._breakable.material_name(chunk)}

    def _keep(self, keeper: _NewPiece, removed: list[Part], added: list[Part], falls: bool) -> None:
        piece, collider, moments = self._piece, self._collider, keeper.moments
        center = moments.center - piece.origin
        velocity = self._rigid.velocity_at_local_point(center)
        vars(self._body).update(
            mass=self._mass(keeper),
            type=BodyType.DYNAMIC if falls else self._body.type,
            filled_in=tuple(name for name in self._body.filled_in if name != "mass"),
        )
        piece.actor, piece.weight = keeper.actor.index, moments.weight
        collider.area, collider.center, collider.gyration = moments.area, center, moments.gyration
        self._breakable.entities[piece.actor] = self.entity
        self._physics.reshape(self.entity, removed, added)
        if falls or self._body.type is not BodyType.STATIC:
            self._physics.reweigh(self.entity)
            self._rigid.velocity = velocity

    def _hand_over(self, pieces: list[_NewPiece]) -> None:
        """A torch on a wall, or a host's rope, goes with the piece that is nearest to it."""
        app = self._app
        if len(pieces) < 2:
            return
        for child in app.children(self.entity):
            if app.has(child, Body) or not app.has(child, Joint):
                app.set_parent(
                    child, self._piece_at(pieces, app.component(child, Transform).position)
                )
        self._physics.hand_over_constraints(
            self.entity, lambda point: self._piece_at(pieces, point)
        )

    def _piece_at(self, pieces: list[_NewPiece], local: Vec2) -> int:
        point = local + self._piece.origin
        near = self._near(pieces, point)
        chunks = [ActorGraph(piece.actor).nearest_chunk(point) for piece in near]
        distances = shapely.distance(
            self._structure.polygons.geometries(chunks), shapely.Point(point)
        )
        return self._breakable.entities[near[distances.argmin()].actor.index]

    def _near(self, pieces: list[_NewPiece], point: Vec2) -> list[_NewPiece]:
        """The few pieces worth measuring exactly."""

        def rough(piece: _NewPiece) -> float:
            return (piece.moments.center - point).length - 3 * math.sqrt(piece.moments.gyration)

        return sorted(pieces, key=rough)[:8]
