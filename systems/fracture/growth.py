"""Puts new matter into a family at once: its chunks, its bonds, and the actors that it joins.

Unlike damage, growth is not queued. It can also join actors together, which damage never does.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ..geometry import Floats, Geometry, Ints, Polygons, edges_between
from .actor import Actor
from .bonds import edge_bonds, point_bonds
from .events import SplitEvent
from .joint import update_joints
from .regrowth import NewCell, held_by
from .replacement import Replacement, move_joints, share_anchor
from .tables import WORLD, Bonds, appended

_MANY_CHUNKS = 24
"""For more new chunks than this, all shared edges are found at once, and not pair by pair."""


class Grown(NamedTuple):
    """Reports how growth changed one actor."""

    split: SplitEvent
    """Its first child is the grown actor. Any others are new matter that touches nothing."""
    absorbed: list[Actor]
    """The first child has taken in these actors, which have ended."""


class _Part(NamedTuple):
    """The old actors and the new chunks that growth has connected into one piece."""

    actors: list[Actor]
    fresh: list[int]


class Growth:
    """One addition of matter to some actors of a family, which all lie as they do in the asset.

    Call `add`, then `mend` for a repair, and then `finish`, which makes the new actors. Where
    several actors become one, the earliest in the list is kept.
    """

    def __init__(self, actors: Sequence[Actor], may_anchor: bool) -> None:
        """Starts a growth. With `may_anchor`, the asset's anchors come back with their chunks."""
        self.fresh: list[int] = []
        """These are the new chunks."""
        self.mended: list[int] = []
        """These bonds have gained health."""
        self.has_closed_cracks = False
        """This is true if a chunk that was taken in had a damaged bond."""
        self._actors = list(actors)
        self._may_anchor = may_anchor
        self._family = actors[0].family
        self._heirs: dict[int, int] = {}
        """For each retired chunk, this gives the new one that takes it in."""
        self._owners: dict[int, int] = {}
        """For each retired chunk, this gives the index of the actor that had it."""
        self._linked: list[tuple[int, int]] = []
        """These are the ends, the lower first, of each bond that is new or was broken until now."""
        self._unanchored: list[int] = []
        """These retired chunks had anchors."""
        self._has_revived = False

    def add(self, cells: Sequence[NewCell], footing: Sequence[Geometry] = ()) -> None:
        """Adds and bonds the cells' chunks. One that touches any of `footing` is anchored."""
        family = self._family
        self._owners = {
            chunk: int(family._actor_of_chunk[chunk]) for new in cells for chunk in new.retired
        }
        chunks_by_cell = self._make_chunks(cells)
        for new, chunks in zip(cells, chunks_by_cell, strict=True):
            self.fresh += chunks
            for chunk in new.retired:
                self._heirs[chunk] = chunks[self._heir_among(new.shapes, chunk)]
        for values in family._values.values():
            # New matter has none, but a chunk that takes in an old one goes on as that was.
            inherited = values[list(self._heirs)]
            values[[whole for fresh in self.fresh for whole in self._with_descendants(fresh)]] = 0
            values[list(self._heirs.values())] = inherited
        if cells:
            old_bonds = self._retire()
            self._bond_to_neighbours(np.array(self.fresh))
            if self._may_anchor:
                for new, chunks in zip(cells, chunks_by_cell, strict=True):
                    self._restore_anchor(new.cell, chunks)
            self._inherit(old_bonds)
            self._stand_on(footing)
            family._has_regrown = True

    def _make_chunks(self, cells: Sequence[NewCell]) -> list[range]:
        """Returns each cell's chunks: the asset's chunk brought back, or else appended ones."""
        first = len(self._family.chunks)
        chunks_by_cell = []
        to_append = []
        for new in cells:
            if self._may_revive(new):
                self._revive(new.cell)
                chunks_by_cell.append(range(new.cell, new.cell + 1))
            else:
                to_append += [(new.cell, new.material, shape) for shape in new.shapes]
                chunks_by_cell.append(range(first, first + len(new.shapes)))
                first += len(new.shapes)
        if to_append:
            forebears, materials, shapes = zip(*to_append, strict=True)
            polygons = Polygons.from_geometries(shapes)
            self._family._add_chunks(polygons, np.array(forebears), np.array(materials), shapes)
        return chunks_by_cell

    def _may_revive(self, new: NewCell) -> bool:
        """Returns whether a cell is an asset's chunk as it first was, of which no actor has any."""
        table = self._family.chunks
        if new.cell < 0 or len(new.shapes) > 1 or new.material != table.material[new.cell]:
            return False
        is_whole = abs(new.shapes[0].area / table.area[new.cell] - 1) < 1e-9
        return is_whole and bool(
            (self._family._actor_of_chunk[self._with_descendants(new.cell)] < 0).all()
        )

    def _with_descendants(self, chunk: int) -> list[int]:
        found = [chunk]
        for parent in found:  # the list grows as it is read
            found += self._family.structure.children(parent)
        return found

    def _revive(self, chunk: int) -> None:
        """Brings back an asset's chunk under its old number, with full health and no bonds yet."""
        family = self._family
        self._has_revived = True
        family._chunk_health[self._with_descendants(chunk)] = 1.0
        family._bond_health[[bond for _, bond in family.structure.links(chunk)]] = 0.0

    def _heir_among(self, shapes: list[Geometry], chunk: int) -> int:
        """Returns the place in `shapes` of the one that takes in a retired chunk."""
        if len(shapes) == 1:
            return 0
        inner = shapely.point_on_surface(self._family.structure.shapes(np.array([chunk])))
        return int(shapely.distance(shapes, inner).argmin())

    def _retire(self) -> list[int]:
        """Takes the retired chunks out of their actors, and returns the bonds that this breaks."""
        family = self._family
        health = family._bond_health
        links = (link for chunk in self._heirs for link in family.structure.links(chunk))
        bonds = {
            bond for other, bond in links if other == WORLD or family._actor_of_chunk[other] >= 0
        }
        intact = sorted(bond for bond in bonds if health[bond] > 0)
        anchors = [bond for bond in intact if family.bonds.b[bond] == WORLD]
        self._unanchored += family.bonds.a[anchors].tolist()
        self.has_closed_cracks = bool((health[list(bonds)] < 1).any()) and family._has_damaged_bonds
        health[intact] = 0.0
        family._actor_of_chunk[list(self._heirs)] = -1
        return intact

    def _bond_to_neighbours(self, chunks: Ints) -> None:
        """Bonds some chunks to every chunk, old or new, that they share an edge with."""
        if not len(chunks):
            return
        structure = self._family.structure
        boxes = structure.chunks.bounds[chunks]
        slack = float(np.abs(boxes).max()) * 1e-9
        boxes = boxes + np.array([-slack, -slack, slack, slack])
        near = structure.chunks_in((*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)))
        near = np.union1d(held_by(self._actors, near), np.append(chunks, self.fresh).astype(int))
        if len(chunks) > _MANY_CHUNKS:
            bonds = edge_bonds(structure.polygons, near)
            bonds = bonds.rows(np.isin(bonds.a, chunks) | np.isin(bonds.b, chunks))
        else:
            pairs = _overlapping_pairs(chunks, boxes, near, structure.chunks.bounds[near])
            edges = edges_between(structure.polygons, pairs)
            bonds = Bonds(*edges, np.ones(len(edges.a), bool))
        self._add_bonds(bonds)

    def _add_bonds(self, bonds: Bonds, mends: bool = True) -> None:
        """Adds bonds at full health. A pair that has a bond already has that one healed instead."""
        family = self._family
        row_of_new_pair: dict[tuple[int, int], int] = {}
        for row, (a, b) in enumerate(zip(bonds.a.tolist(), bonds.b.tolist(), strict=True)):
            known = [bond for other, bond in family.structure.links(a) if other == b]
            if known:
                healthiest = max(known, key=family._bond_health.__getitem__)
                self._heal(healthiest, a, b, mends)
            elif a != b:
                row_of_new_pair.setdefault((min(a, b), max(a, b)), row)
        if row_of_new_pair:
            self._linked += row_of_new_pair.keys()
            family._growable_structure().add_bonds(bonds.rows(list(row_of_new_pair.values())))
            family._bond_health = appended(family._bond_health, np.ones(len(row_of_new_pair)))

    def _heal(self, bond: int, a: int, b: int, mends: bool = True) -> None:
        """Gives full health to a broken bond, and with `mends` to one that is only damaged too."""
        health = self._family._bond_health
        if health[bond] <= 0:
            self._linked.append((min(a, b), max(a, b)))
        if health[bond] <= 0 or (mends and health[bond] < 1):
            health[bond] = 1.0
            self.mended.append(bond)

    def _restore_anchor(self, cell: int, chunks: range) -> None:
        """Anchors a cell's new chunks where the asset anchors that cell, if it does."""
        if cell < 0:
            return
        asset = self._family.asset
        for other, bond in asset.structure.links(cell):
            if other != WORLD:
                continue
            anchor = asset.bonds.rows([bond])
            if chunks[0] == cell:  # the asset's chunk has been revived
                self._add_bonds(anchor)
            elif anchor.on_edge[0]:
                self._add_bonds(share_anchor(self._family, anchor, chunks))
            else:
                self._add_bonds(self._point_anchors(np.array(chunks)))

    def _point_anchors(self, chunks: Ints) -> Bonds:
        return point_bonds(self._family.chunks, chunks, np.full(len(chunks), WORLD))

    def _inherit(self, old_bonds: list[int]) -> None:
        """Moves to the heirs each old bond that no shared edge has replaced, such as a point."""
        bonds = self._family.bonds.rows(old_bonds)
        linked = set(self._linked)
        heirs_a = [self._heirs.get(end, end) for end in bonds.a.tolist()]
        heirs_b = [self._heirs.get(end, end) for end in bonds.b.tolist()]
        rows = [
            row
            for row, (a, b) in enumerate(zip(heirs_a, heirs_b, strict=True))
            if a != b and (min(a, b), max(a, b)) not in linked
        ]
        if rows:
            moved = dataclasses.replace(bonds, a=np.array(heirs_a), b=np.array(heirs_b))
            self._add_bonds(moved.rows(rows), mends=False)

    def _stand_on(self, footing: Sequence[Geometry]) -> None:
        """Anchors the new chunks that touch any of `footing`."""
        if len(footing):
            fresh = np.array(self.fresh)
            structure = self._family.structure
            slack = float(np.sqrt(structure.chunks.area[0])) * 1e-6
            near = shapely.STRtree(footing).query(structure.shapes(fresh), "dwithin", slack)[0]
            self._add_bonds(self._point_anchors(fresh[np.unique(near)]))

    def mend(self, area: Geometry, touched: Ints) -> None:
        """Gives full health to the bonds in an area, and to the `touched` chunks."""
        family = self._family
        touched = touched[family._actor_of_chunk[touched] >= 0]
        family._chunk_health[touched] = np.maximum(family._chunk_health[touched], 1.0)
        near = family.structure.bonds_in(area.bounds)
        damaged = near[family._bond_health[near] < 1]
        bonds = family.bonds.rows(damaged)
        is_held = np.zeros(len(family.chunks) + 1, bool)
        is_held[held_by(self._actors, np.append(bonds.a, bonds.b[bonds.b != WORLD]))] = True
        is_held[self.fresh] = True
        is_held[WORLD] = self._may_anchor
        is_inside = shapely.intersects_xy(area, bonds.centroid)
        for row in np.flatnonzero(is_held[bonds.a] & is_held[bonds.b] & is_inside).tolist():
            self._heal(int(damaged[row]), int(bonds.a[row]), int(bonds.b[row]))
        # A cut chunk that is cut again forgets its broken bonds.
        self._bond_to_neighbours(touched[touched >= len(family.asset.chunks)])

    def finish(self) -> list[Grown]:
        """Makes a new actor for each old one that has gained something, and reports those."""
        parts = self._connected_parts()
        # New matter that touches no actor is reported as having split from the first one.
        loose = [part.fresh for part in parts if not part.actors]
        results = []
        for part in parts:
            if not part.actors:
                continue
            kept, *absorbed = part.actors
            islands = loose if kept is self._actors[0] else []
            if part.fresh or absorbed or islands or self._has_gained_anchor(kept):
                results.append(self._renew(kept, absorbed, part.fresh, islands))
        update_joints([self._family])
        return results

    def _has_gained_anchor(self, actor: Actor) -> bool:
        labels = self._family._actor_of_chunk
        return any(a == WORLD and labels[b] == actor.index for a, b in self._linked)

    def _connected_parts(self) -> list[_Part]:
        """Sorts the actors and the new chunks into connected parts, by union-find.

        A node is an old actor, a new chunk or the world, so all that is anchored is one part. If no
        actor is anchored, the first is counted with the world.
        """
        family = self._family
        leaders: dict[object, object] = {}

        def node_of(chunk: int) -> object:
            is_old = chunk != WORLD and family._actor_of_chunk[chunk] >= 0
            return family._actors[int(family._actor_of_chunk[chunk])] if is_old else chunk

        def leader_of(node: object) -> object:
            while (above := leaders.get(node, node)) != node:
                leaders[node] = leaders.get(above, above)  # shortens the path for next time
                node = above
            return node

        grounded = [actor for actor in self._actors if actor.anchored] or self._actors[:1]
        pairs: list[tuple[object, object]] = [(WORLD, actor) for actor in grounded]
        pairs += [(node_of(a), node_of(b)) for a, b in self._linked]
        pairs += [(heir, family._actors[self._owners[old]]) for old, heir in self._heirs.items()]
        for one, other in pairs:
            leaders[leader_of(one)] = leader_of(other)
        parts: dict[object, _Part] = defaultdict(lambda: _Part([], []))
        for actor in self._actors:
            parts[leader_of(actor)].actors.append(actor)
        for chunk in sorted(self.fresh):
            parts[leader_of(chunk)].fresh.append(chunk)
        return list(parts.values())

    def _renew(
        self, kept: Actor, absorbed: list[Actor], fresh: list[int], loose: list[list[int]]
    ) -> Grown:
        """Replaces `kept` by an actor that also has the absorbed actors' chunks and the fresh ones.

        Each list in `loose` becomes an actor by itself.
        """
        family = self._family
        labels = family._actor_of_chunk
        everyone = [kept, *absorbed]
        indices = {actor.index for actor in everyone}
        if absorbed or self._has_revived:
            # It may gain a chunk that it once lost, which a pending change would take away again.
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


def _overlapping_pairs(
    chunks: Ints, boxes: Floats, others: Ints, other_boxes: Floats
) -> list[tuple[int, int]]:
    """Returns each pair from `chunks` and `others` whose boxes meet, the lower number first."""
    starts_before_end = boxes[:, None, :2] <= other_boxes[:, 2:]
    ends_after_start = boxes[:, None, 2:] >= other_boxes[:, :2]
    rows, columns = np.nonzero((starts_before_end & ends_after_start).all(axis=2))
    meeting = zip(chunks[rows].tolist(), others[columns].tolist(), strict=True)
    return sorted({(min(a, b), max(a, b)) for a, b in meeting if a != b})
