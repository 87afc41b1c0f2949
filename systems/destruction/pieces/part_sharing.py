"""A split's colliders: large pieces keep the parent's parts, made again only near the break."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from ....ecs import App, Transform
from ....psr import Vec2
from ... import fracture
from ...fracture import WORLD, Actor
from ...fracture.actor import joined_chunks
from ...geometry import Geometry, Ints, area_of, difference, moved, union_all, united
from ...physics import Collider, Part, Physics
from ..families import colliders
from ..families.colliders import Patch
from ..model import Breakable
from .new_piece import NewPiece

_FEW = 32
"""A piece of up to this many chunks has its collider made afresh, which is then the quicker."""


class Crater(NamedTuple):
    """In the frame of the piece that it is in."""

    hole: Geometry
    patch: Patch | None
    """The parts that it touches, if they have been found already."""


def patch_of(app: App, entity: int, shape: Geometry, grid: float, or_near: bool = False) -> Patch:
    """The parts that a shape in the entity's own frame touches."""
    (left, top, right, bottom), slack = shape.bounds, 32 * grid
    left, top, right, bottom = left - slack, top - slack, right + slack, bottom + slack
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    box = app.component(entity, Transform).box_around(corners)
    return Patch.around(shape, app.service(Physics).core.parts_in(entity, box), grid, or_near)


@dataclass(eq=False)
class PartSharing:
    _app: App
    _breakable: Breakable
    _split: fracture.SplitEvent
    _entity: int
    _collider: Collider
    _origin: Vec2
    _crater: Crater | None

    def __post_init__(self) -> None:
        self._structure = self._breakable.family.structure

    def share(self, keeper: NewPiece, others: list[NewPiece]) -> tuple[list[Part], list[Part]]:
        """The parts that the keeper loses and gains. Large pieces get theirs from it."""
        large = [child for child in (keeper, *others) if child.actor.size > _FEW]
        if large and not self._collider.radius:
            few = [child.actor for child in (keeper, *others) if child.actor.size <= _FEW]
            small = [joined_chunks(few)] if few else []
            rims = {child.actor.index: self._rim(child.actor) for child in large[1:]}
            removed, added = self._cut_out([*small, *rims.values()])
            if large != [keeper]:
                self._deal_out(large, rims, removed, added)
            elif colliders.is_same_area(
                self._structure,
                area_of(removed) - area_of(added),
                self._collider.area - keeper.figures.area,
            ):
                return removed, added
        return list(self._collider.parts), keeper.parts or colliders.parts_of(
            self._structure, keeper.actor.chunk_array, self._origin
        )

    def _deal_out(
        self, large: list[NewPiece], rims: dict[int, Ints], removed: list[Part], added: list[Part]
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
                patch = moved(colliders.fused(structure, rim), -self._origin)
                parts = colliders.joined(parts, patch, colliders.grid_of(structure))
            if colliders.is_same_area(structure, area_of(parts), child.figures.area):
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
        grid, patch = colliders.grid_of(structure), None
        holes = []
        if groups:
            holes.append(united(structure.shapes(np.concatenate(groups)), grid))
        if split.retired and self._crater is None:
            before, after = (structure.polygons.geometries(c) for c in (split.retired, split.added))
            if shapely.area(after).sum() < shapely.area(before).sum() * (1 - 1e-9):
                holes.append(difference(united(before, grid), united(after, grid)))
        if holes and any(self._origin):
            holes = list(moved(holes, -self._origin))
        if self._crater is not None:
            holes.append(self._crater.hole)
            patch = None if groups else self._crater.patch
        hole = holes[0] if len(holes) == 1 else union_all(holes)
        if hole.is_empty:
            return [], []
        patch = patch or patch_of(self._app, self._entity, hole, grid)
        return patch.parts, patch.without(hole, grid)

    def _owners(self, parts: list[Part], large: list[NewPiece]) -> list[int]:
        """Which actor's chunk lies under the middle of each part."""
        structure, labels = self._structure, self._breakable.family.actor_indices
        indices = [child.actor.index for child in large]
        owners = []
        for part in parts:
            x, y = np.mean(part, axis=0) + self._origin
            near = structure.chunks_in((x, y, x, y))
            near = near[np.isin(labels[near], indices)]
            if len(set(labels[near].tolist())) > 1:
                shapes = structure.polygons.geometries(near)
                near = near[[shapely.distance(shapes, shapely.Point(x, y)).argmin()]]
            owners.append(int(labels[near[0]]) if len(near) else indices[0])
        return owners
