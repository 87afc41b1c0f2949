"""Divides a collider among the pieces of a split.

Merging chunks into parts is slow. So a large piece keeps its parent's parts, and only those near
the break are made again. Whatever comes of that is held to the area of the piece's chunks.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely

from ....ecs import App
from ... import fracture
from ...fracture import WORLD, Actor
from ...fracture.actor import joined_chunks
from ...geometry import (
    Ints,
    area_of,
    difference,
    moved,
    union_all,
    united,
)
from ...physics import Collider, Part
from ..families import colliders
from ..families.colliders import Remains
from ..model import Breakable, Piece
from .crater import Crater
from .figures import NewPiece

_FEW = 32
"""A piece of up to this many chunks has its collider made afresh, which is then the quicker."""


class PartChange(NamedTuple):
    """The parts that a collider loses and gains."""

    removed: list[Part]
    added: list[Part]


class PartSharing:
    """Shares out the parts of the entity in one split."""

    def __init__(
        self, app: App, breakable: Breakable, split: fracture.SplitEvent, crater: Crater | None
    ) -> None:
        self._app = app
        self._family = breakable.family
        self._structure = breakable.family.structure
        self._split = split
        self._crater = crater
        self._entity = breakable.entities[split.parent.index]
        self._collider = app.component(self._entity, Collider)
        self._origin = app.component(self._entity, Piece).origin

    def share(self, keeper: NewPiece, others: list[NewPiece]) -> PartChange:
        """Returns how the keeper's collider changes, and sets the `parts` of other large pieces."""
        if self._is_all_still_there():
            return PartChange([], [])
        if self._crater and self._crater.remains and not others:
            change = self._change_to(self._crater.remains)
            if self._leaves_the_right_area(change, keeper):
                return change
        large = [child for child in (keeper, *others) if child.actor.size > _FEW]
        if large and not self._collider.radius:
            small = [child.actor for child in (keeper, *others) if child.actor.size <= _FEW]
            rims = {child.actor.index: self._rim_of(child.actor) for child in large[1:]}
            change = self._cut_out(np.concatenate([joined_chunks(small), *rims.values()]))
            if large != [keeper]:
                self._deal_out(large, rims, change)
            elif self._leaves_the_right_area(change, keeper):
                return change
        parts = keeper.parts
        if not parts:
            parts = colliders.parts_of(self._structure, keeper.actor.chunk_array, self._origin)
        return PartChange(list(self._collider.parts), parts)

    def _is_all_still_there(self) -> bool:
        """Returns whether the piece has only come free, or had its chunks divided."""
        is_one_piece = self._split.children == (self._split.remainder,)
        return is_one_piece and not self._collider.radius and not self._has_lost_matter()

    def _has_lost_matter(self) -> bool:
        """Returns whether any matter is in none of the children."""
        if self._crater is not None:
            return True
        if not self._split.retired:
            return False
        areas = self._structure.chunks.area
        retired = areas[list(self._split.retired)].sum()
        return not math.isclose(retired, areas[list(self._split.added)].sum(), rel_tol=1e-9)

    def _leaves_the_right_area(self, change: PartChange, keeper: NewPiece) -> bool:
        lost = area_of(change.removed) - area_of(change.added)
        due = self._collider.area - keeper.figures.area
        return colliders.is_same_area(self._structure, lost, due)

    def _rim_of(self, actor: Actor) -> Ints:
        """Returns an actor's chunks that lie against another's. Cutting these out parts the two."""
        bonds = self._family.bonds
        broken = np.flatnonzero((self._family.bond_healths <= 0) & (bonds.b != WORLD))
        added = np.array(self._split.added, np.int64)
        chunks = np.concatenate([bonds.a[broken], bonds.b[broken], added])
        return np.unique(chunks[self._family.actor_indices[chunks] == actor.index])

    def _cut_out(self, chunks: Ints) -> PartChange:
        """Returns the change that takes out some chunks, if any, and all matter that has gone."""
        structure = self._structure
        has_lost_matter = self._has_lost_matter()
        if len(chunks) and not has_lost_matter:
            remains = colliders.without_chunks(
                self._app, self._entity, structure, chunks, self._origin
            )
            if remains:
                return self._change_to(remains)
        grid = colliders.grid_of(structure)
        holes = [colliders.united_chunks(structure, chunks)] if len(chunks) else []
        if has_lost_matter and self._crater is None:
            before = structure.shapes(np.array(self._split.retired, np.int64))
            after = structure.shapes(np.array(self._split.added, np.int64))
            holes.append(difference(united(before, grid), united(after, grid)))
        if holes and any(self._origin):
            holes = list(moved(holes, -self._origin))
        if self._crater is not None:
            holes.append(self._crater.geometry)
        hole = holes[0] if len(holes) == 1 else union_all(holes)
        if hole.is_empty:
            return PartChange([], [])
        patch = colliders.patch_of(self._app, self._entity, hole, grid)
        return self._change_to(patch.without(hole, grid))

    def _change_to(self, remains: Remains) -> PartChange:
        return PartChange(remains.parts, remains.new_parts(colliders.grid_of(self._structure)))

    def _deal_out(self, large: list[NewPiece], rims: dict[int, Ints], change: PartChange) -> None:
        """Gives each large piece the parts that lie on it, and its rim back."""
        structure = self._structure
        removed = set(change.removed)
        remaining = [part for part in self._collider.parts if part not in removed] + change.added
        shares: dict[int, list[Part]] = {child.actor.index: [] for child in large}
        owners = self._actors_under(remaining, [child.actor for child in large])
        for part, owner in zip(remaining, owners, strict=True):
            shares[owner].append(part)
        for child in large:
            parts = shares[child.actor.index]
            rim = rims.get(child.actor.index, ())
            if len(rim):
                area = moved(colliders.united_chunks(structure, rim), -self._origin)
                parts = colliders.with_area(parts, area, colliders.grid_of(structure))
            if colliders.is_same_area(structure, area_of(parts), child.figures.area):
                child.parts = parts

    def _actors_under(self, parts: list[Part], actors: list[Actor]) -> list[int]:
        """Returns which of some actors has the chunk under the middle of each part.

        The first has all that the others lack, so that its size costs nothing.
        """
        owners = np.full(len(parts), actors[0].index)
        if parts and len(actors) > 1:
            chunks = joined_chunks(actors[1:])
            # Three corners of a convex part have their middle inside it.
            corners = [(part[0], part[len(part) // 3], part[2 * len(part) // 3]) for part in parts]
            middles = shapely.points(np.mean(corners, axis=1) + self._origin)
            tree = shapely.STRtree(self._structure.shapes(chunks))
            found, under = tree.query(middles, "dwithin", colliders.grid_of(self._structure))
            owners[found] = self._family.actor_indices[chunks[under]]
        indices: list[int] = owners.tolist()
        return indices
