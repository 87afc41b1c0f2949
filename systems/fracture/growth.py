"""Puts new matter into a family at once: its chunks, its bonds, and the actors that it joins."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ..geometry import Geometry, Ints, Polygons, edges_between
from .actor import Actor
from .bonds import edge_bonds, point_bonds
from .events import SplitEvent
from .joint import update_joints
from .regrowth import NewCell, held_by
from .replacement import Replacement, move_joints, share_anchor
from .tables import WORLD, Bonds, appended

_MANY = 24
"""New chunks. For more, pairs of neighbours are not listed."""


class Grown(NamedTuple):
    split: SplitEvent
    """Its children after the first are new matter that touches nothing."""
    absorbed: list[Actor]
    """Those that the first child has taken in, and that have ended."""


class Growth:
    """`actors` lie as they do in the asset. Where several become one, the earliest is kept."""

    def __init__(self, actors: Sequence[Actor], may_anchor: bool) -> None:
        self._actors, self._may_anchor = list(actors), may_anchor
        self._family = actors[0].family
        self.fresh: list[int] = []
        """The new chunks."""
        self.has_closed_cracks = False
        self._heirs: dict[int, int] = {}
        self._owners: dict[int, int] = {}
        """For each retired chunk: the new one that takes it in, and its actor's index."""
        self._linked: list[tuple[int, int]] = []
        """The ends of each bond that has come, or has been broken until now."""
        self._unanchored: list[int] = []
        self._has_revived = False
        self.mended: list[int] = []
        """The bonds that have gained health."""

    def add(self, cells: Sequence[NewCell], footing: Sequence[Geometry] = ()) -> None:
        """A new chunk that touches any of `footing` is anchored."""
        family, grown = self._family, []
        self._owners = {chunk: int(family._labels[chunk]) for own in cells for chunk in own.retired}
        first, places = len(family.chunks), []
        for own in cells:
            if self._may_revive(own):
                self._revive(own.cell)
                places.append(range(own.cell, own.cell + 1))
            else:
                grown += [(own.cell, own.material, shape) for shape in own.shapes]
                places.append(range(first, first := first + len(own.shapes)))
        if grown:
            forebears, materials, shapes = zip(*grown, strict=True)
            polygons = Polygons.from_geometries(shapes)
            family._add_chunks(polygons, np.array(forebears), np.array(materials), shapes)
        for own, chunks in zip(cells, places, strict=True):
            self.fresh += chunks
            for chunk in own.retired:
                self._heirs[chunk] = chunks[self._heir_among(own.shapes, chunk)]
        if cells:
            old = self._retire()
            self.bond(np.array(self.fresh))
            for own, chunks in zip(cells, places, strict=True) if self._may_anchor else ():
                self._anchor(own.cell, chunks)
            self._inherit(old)
            self._stand_on(footing)
        family._has_regrown = True

    def _may_revive(self, new: NewCell) -> bool:
        """Whether it is an asset's chunk as it first was, of which nothing is anywhere else."""
        table = self._family.chunks
        if new.cell < 0 or len(new.shapes) > 1 or new.material != table.material[new.cell]:
            return False
        is_whole = abs(new.shapes[0].area / table.area[new.cell] - 1) < 1e-9
        return is_whole and bool((self._family._labels[self._with_levels(new.cell)] < 0).all())

    def _with_levels(self, chunk: int) -> list[int]:
        found = [chunk]
        for each in found:
            found += self._family.structure.children(each)
        return found

    def _revive(self, chunk: int) -> None:
        family, self._has_revived = self._family, True
        family._chunk_health[self._with_levels(chunk)] = 1.0
        family._bond_health[[bond for _, bond in family.structure.links(chunk)]] = 0.0

    def _heir_among(self, shapes: list[Geometry], chunk: int) -> int:
        if len(shapes) == 1:
            return 0
        inner = shapely.point_on_surface(self._family.structure.shapes(np.array([chunk])))
        return int(shapely.distance(shapes, inner).argmin())

    def _retire(self) -> list[int]:
        """Returns the bonds that the retired chunks had."""
        family = self._family
        health = family._bond_health
        links = (link for chunk in self._heirs for link in family.structure.links(chunk))
        rows = {bond for other, bond in links if other == WORLD or family._labels[other] >= 0}
        old = sorted(bond for bond in rows if health[bond] > 0)
        self._unanchored += [int(family.bonds.a[b]) for b in old if family.bonds.b[b] == WORLD]
        self.has_closed_cracks = bool((health[list(rows)] < 1).any()) and family._has_damaged_bonds
        health[old], family._labels[list(self._heirs)] = 0.0, -1
        return old

    def bond(self, chunks: Ints) -> None:
        """Bonds these to all that they share an edge with."""
        if not len(chunks):
            return
        structure = self._family.structure
        boxes = structure.chunks.bounds[chunks]
        slack = float(np.abs(boxes).max()) * 1e-9
        boxes = boxes + np.array([-slack, -slack, slack, slack])
        near = structure.chunks_in((*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)))
        near = np.union1d(held_by(self._actors, near), np.append(chunks, self.fresh).astype(int))
        if len(chunks) > _MANY:
            found = edge_bonds(structure.polygons, near)
            found = found.rows(np.isin(found.a, chunks) | np.isin(found.b, chunks))
        else:
            own, theirs = boxes[:, None], structure.chunks.bounds[near]
            meet = ((own[..., :2] <= theirs[:, 2:]) & (own[..., 2:] >= theirs[:, :2])).all(axis=2)
            ones, others = (
                ids[at].tolist() for ids, at in zip((chunks, near), meet.nonzero(), strict=True)
            )
            pairs = {(min(pair), max(pair)) for pair in zip(ones, others, strict=True)}
            edges = edges_between(structure.polygons, sorted(p for p in pairs if p[0] != p[1]))
            found = Bonds(*edges, np.ones(len(edges.a), bool))
        self._join(found)

    def _join(self, bonds: Bonds, mends: bool = True) -> None:
        """A pair that has a row already keeps that."""
        family, new = self._family, dict[tuple[int, int], int]()
        for row, (a, b) in enumerate(zip(bonds.a.tolist(), bonds.b.tolist(), strict=True)):
            known = [bond for other, bond in family.structure.links(a) if other == b]
            if known:
                self._heal(max(known, key=family._bond_health.__getitem__), a, b, mends)
            elif a != b:
                new.setdefault((min(a, b), max(a, b)), row)
        if new:
            self._linked += new
            family._growable_structure().add_bonds(bonds.rows(list(new.values())))
            family._bond_health = appended(family._bond_health, np.ones(len(new)))

    def _heal(self, bond: int, a: int, b: int, mends: bool = True) -> None:
        health = self._family._bond_health
        if health[bond] <= 0:
            self._linked.append((min(a, b), max(a, b)))
        if health[bond] <= 0 or (mends and health[bond] < 1):
            health[bond] = 1.0
            self.mended.append(bond)

    def _anchor(self, cell: int, chunks: range) -> None:
        """As the asset anchors that cell."""
        asset = self._family.asset
        for other, bond in asset.structure.links(cell) if cell >= 0 else ():
            if other == WORLD:
                own = asset.bonds.rows([bond])
                if chunks[0] != cell and own.on_edge[0]:
                    own = share_anchor(self._family, own, chunks)
                elif chunks[0] != cell:
                    own = self._point_anchors(np.array(chunks))
                self._join(own)

    def _point_anchors(self, chunks: Ints) -> Bonds:
        return point_bonds(self._family.chunks, chunks, np.full(len(chunks), WORLD))

    def _inherit(self, old: list[int]) -> None:
        """What no shared edge stands for, such as a bond at a point, must go on holding."""
        bonds, linked = self._family.bonds.rows(old), set(self._linked)
        a, b = ([self._heirs.get(end, end) for end in own.tolist()] for own in (bonds.a, bonds.b))
        pairs = enumerate(zip(a, b, strict=True))
        rows = [at for at, (x, y) in pairs if x != y and (min(x, y), max(x, y)) not in linked]
        if rows:
            moved = Bonds(np.array(a), np.array(b), *[*bonds.columns().values()][2:])
            self._join(moved.rows(rows), mends=False)

    def _stand_on(self, footing: Sequence[Geometry]) -> None:
        if len(footing):
            fresh, structure = np.array(self.fresh), self._family.structure
            slack = float(np.sqrt(structure.chunks.area[0])) * 1e-6
            near = shapely.STRtree(footing).query(structure.shapes(fresh), "dwithin", slack)[0]
            self._join(self._point_anchors(fresh[np.unique(near)]))

    def mend(self, area: Geometry, touched: Ints) -> None:
        """Gives full health to the bonds in an area, and to the chunks that it touches."""
        family = self._family
        touched = touched[family._labels[touched] >= 0]
        family._chunk_health[touched] = np.maximum(family._chunk_health[touched], 1.0)
        near = family.structure.bonds_in(area.bounds)
        bonds = family.bonds.rows(near := near[family._bond_health[near] < 1])
        is_held = np.zeros(len(family.chunks) + 1, bool)
        is_held[held_by(self._actors, np.append(bonds.a, bonds.b[bonds.b != WORLD]))] = True
        is_held[self.fresh], is_held[WORLD] = True, self._may_anchor
        rows = is_held[bonds.a] & is_held[bonds.b] & shapely.intersects_xy(area, bonds.centroid)
        for row in np.flatnonzero(rows).tolist():
            self._heal(int(near[row]), int(bonds.a[row]), int(bonds.b[row]))
        # A cut chunk that is cut again forgets its broken bonds.
        self.bond(touched[touched >= len(family.asset.chunks)])

    def finish(self) -> list[Grown]:
        """Makes the actors: one for each of the old that has gained something."""
        family, groups = self._family, self._groups()
        loose = [fresh for actors, fresh in groups if not actors]
        results = []
        for actors, fresh in groups:
            if actors and (fresh or actors[1:] or self._is_changed(actors[0], bool(loose))):
                own = loose if actors[0] is self._actors[0] else []
                results.append(self._renew(actors[0], actors[1:], fresh, own))
        update_joints([family])
        return results

    def _is_changed(self, actor: Actor, has_loose: bool) -> bool:
        anchored = (self._family._labels[b] for a, b in self._linked if a == WORLD)
        return (has_loose and actor is self._actors[0]) or actor.index in anchored

    def _groups(self) -> list[tuple[list[Actor], list[int]]]:
        """Each connected part's old actors and new chunks. All that is anchored is one part."""
        labels, leaders = self._family._labels, dict[object, object]()

        def node(chunk: int) -> object:
            is_old = chunk != WORLD and labels[chunk] >= 0
            return self._family._actors[int(labels[chunk])] if is_old else chunk

        def leader(each: object) -> object:
            while (above := leaders.get(each, each)) != each:
                leaders[each] = leaders.get(above, above)
                each = above
            return each

        grounded = [actor for actor in self._actors if actor.anchored] or self._actors[:1]
        pairs: list[tuple[object, object]] = [(WORLD, actor) for actor in grounded]
        pairs += [(node(a), node(b)) for a, b in self._linked]
        pairs += [
            (new, self._family._actors[self._owners[old]]) for old, new in self._heirs.items()
        ]
        for one, other in pairs:
            leaders[leader(one)] = leader(other)
        groups: dict[object, tuple[list[Actor], list[int]]] = defaultdict(lambda: ([], []))
        for actor in self._actors:
            groups[leader(actor)][0].append(actor)
        for chunk in sorted(self.fresh):
            groups[leader(chunk)][1].append(chunk)
        return list(groups.values())

    def _renew(
        self, kept: Actor, absorbed: list[Actor], fresh: list[int], loose: list[list[int]]
    ) -> Grown:
        family, everyone = self._family, [kept, *absorbed]
        labels, indices = family._labels, {actor.index for actor in everyone}
        if absorbed or self._has_revived:  # it may once have lost what it gains now
            kept._apply_changes()
        taken = [chunk for actor in absorbed for chunk in actor.chunks if labels[chunk] >= 0]
        labels[[*fresh, *taken]] = kept.index
        retired = [chunk for chunk, owner in self._owners.items() if owner == kept.index]
        anchors = sum(actor._anchors for actor in everyone)
        anchors += sum(a == WORLD and labels[b] == kept.index for a, b in self._linked)
        anchors -= sum(self._owners[chunk] in indices for chunk in self._unanchored)
        heirs = {old: Replacement(range(new, new + 1), True) for old, new in self._heirs.items()}
        for actor in everyone:
            move_joints(actor, heirs)
        rest = kept._remainder(retired, [*fresh, *taken], int(anchors))
        for actor in absorbed:
            family._split_actor(actor, None, ())
        children = family._split_actor(kept, rest, loose)
        added = (*fresh, *taken, *(chunk for island in loose for chunk in island))
        return Grown(SplitEvent(kept, children, rest, tuple(retired), added), absorbed)
