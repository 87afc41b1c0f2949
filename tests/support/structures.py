"""Small assets for the toolkit's tests."""

from shardkit.systems.fracture import Asset


def square(x, y, size=1):
    return [(x, y), (x + size, y), (x + size, y + size), (x, y + size)]


def grid(columns, rows, anchored=False, **options):
    """Chunk `y * columns + x` is the unit square at (x, y). The first row holds the anchors."""
    squares = [square(x, y) for y in range(rows) for x in range(columns)]
    return Asset.from_polygons(squares, anchors=range(columns) if anchored else (), **options)


def partition(family):
    return sorted((actor.chunks, actor.anchored) for actor in family.actors)


def damage_by_bond(family):
    ends = zip(family.bonds.a.tolist(), family.bonds.b.tolist(), strict=True)
    return {
        pair: round(1 - health, 9)
        for pair, health in zip(ends, family.bond_healths.tolist(), strict=True)
        if health < 1
    }
