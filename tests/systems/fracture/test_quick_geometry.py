"""The quick ways to join, divide and notch polygons give what GEOS gives."""

import itertools

import numpy as np
import pytest
import shapely
import shapely.affinity

from shardkit.systems.geometry import (
    Disc,
    Polygons,
    area_of,
    as_geometry,
    as_ring,
    comes_within,
    distance_to,
    edges_between,
    grazes,
    joined,
    may_overlap_any,
    polygons_in,
    polygons_of,
    split_along,
    without_disc,
)

GRID = 2.0**-18
YARD = shapely.box(0, 0, 100, 100)
RADIUS_ODDS = 0.2, 0.25, 0.25, 0.25, 0.05


def random_cells(random):
    """Returns bricks or Voronoi cells, turned, of which some have lost a bite to a crater."""
    if random.random() < 0.5:
        corners = ((x * 20 + y % 2 * 10, y * 10) for x in range(5) for y in range(8))
        cells = [shapely.box(x, y, x + 20, y + 10) for x, y in corners]
    else:
        diagram = shapely.voronoi_polygons(shapely.multipoints(random.uniform(0, 100, (30, 2))))
        cells = shapely.intersection(shapely.get_parts(diagram), YARD)
    angle = random.choice([0, random.uniform(0, 360)])
    cells = [shapely.affinity.rotate(cell, angle, origin=(50, 50)) for cell in cells]
    crater = shapely.Point(random.uniform(0, 100, 2)).buffer(random.uniform(8, 25), quad_segs=5)
    return polygons_in(shapely.difference(cells, crater))[0]


def rings_of(shapes):
    return Polygons.from_geometries(shapes).corners(range(len(shapes)))


def test_joined_polygons_have_the_outline_of_their_union():
    random = np.random.default_rng(1)
    declined = with_holes = in_islands = 0
    for _ in range(300):
        cells = random_cells(random)
        cells = cells[random.random(len(cells)) < random.uniform(0.3, 1.1)]
        islands = joined(rings_of(cells), GRID)
        if islands is None:
            declined += 1
            continue
        whole = shapely.union_all(cells, grid_size=GRID).buffer(1e-4, join_style="mitre")
        ours = as_geometry(islands)
        assert ours.area == pytest.approx(shapely.area(cells).sum())
        assert whole.covers(ours)
        assert ours.length == pytest.approx(whole.length, abs=0.1), "no seam is left"
        with_holes += any(len(island) > 1 for island in islands)
        in_islands += len(islands) > 1
    assert declined < 100
    assert min(with_holes, in_islands) > 20


def test_no_overlap_is_missed_and_few_are_imagined():
    random = np.random.default_rng(4)
    real = imagined = 0
    for _ in range(60):
        parts = shapely.convex_hull(random_cells(random))
        others = random_cells(random)[:3]
        overlaps = (shapely.area(shapely.intersection(parts[:, None], others)) > 1e-9).any(axis=1)
        found = np.array(may_overlap_any(rings_of(parts), rings_of(others)))
        assert found[overlaps].all()
        real += overlaps.sum()
        imagined += (found & ~overlaps).sum()
    assert imagined < real / 2


def test_a_wall_of_bricks_joins_into_four_corners():
    bricks = [shapely.box(0, 0, 20, 10), shapely.box(20, 0, 40, 10)]
    bricks += [shapely.box(left, 10, right, 20) for left, right in ((0, 10), (10, 30), (30, 40))]
    [[ring]] = joined(rings_of(bricks), GRID)
    assert sorted(ring) == [(0, 0), (0, 20), (40, 0), (40, 20)]


def test_a_split_tiles_its_polygon_and_no_piece_lies_across_the_segment():
    random = np.random.default_rng(2)
    counts = []
    for _ in range(600):
        angles = np.sort(random.uniform(0, 2 * np.pi, 14))
        ring = (random.uniform(8, 50, 14) * np.exp(1j * angles)).tolist()
        [star] = polygons_of([ring])
        start, end = random.uniform(-60, 60, (2, 2))
        pieces = split_along(ring, complex(*start), complex(*end), slack=1e-3)
        if pieces is None or not star.is_valid:
            continue
        segment = shapely.LineString([start, end])
        counts.append(len(pieces))
        assert bool(pieces) == star.intersects(segment)
        if pieces:
            shapes = polygons_of(pieces)
            assert shapely.is_valid(shapes).all()
            assert shapely.area(shapes).sum() == pytest.approx(star.area)
            assert shapely.union_all(shapes, grid_size=GRID).area == pytest.approx(star.area)
            assert not shapely.intersects(shapely.buffer(shapes, -1e-6), segment).any()
    assert len(counts) > 550
    assert {0, 2, 3, 4, 5} <= set(counts)


def test_a_split_declines_a_segment_through_a_corner():
    assert split_along([0j, 10 + 0j, 10 + 10j, 10j], -1 - 1j, 11 + 11j, slack=1e-3) is None


def random_ground(random):
    """Returns an area with hollows and islands, and a disc. Half have round coordinates."""
    to_grid = np.round if random.random() < 0.5 else np.asarray
    discs = [
        Disc.of(complex(*to_grid(random.uniform(0, 10, 2)) * 10), radius, sides=29)
        for radius in random.choice([3, 10, 20, 30, 70], random.integers(1, 5), p=RADIUS_ODDS)
    ]
    dug = shapely.union_all([disc.polygon() for disc in discs[1:]])
    return polygons_in(YARD.difference(dug))[0], discs[0]


def test_a_disc_leaves_what_geos_leaves():
    random = np.random.default_rng(5)
    declined = 0
    ring_gains = set()
    for _ in range(1500):
        islands, disc = random_ground(random)
        rings = rings_of(islands) if len(islands) else []
        rest = without_disc(rings, disc)
        if rest is None:
            declined += 1
            continue
        expected = shapely.multipolygons(islands).difference(disc.polygon()) if rings else None
        areas = [area_of([as_ring(ring)]) for ring in rest]
        assert sum(areas) == pytest.approx(expected.area if rings else 0)
        outlines = polygons_of(rest)
        assert shapely.is_valid(outlines).all()
        assert shapely.length(outlines).sum() == pytest.approx(expected.length if rings else 0)
        ring_gains.add(len(rest) - len(rings))
    assert declined < 300
    assert {-1, 0, 1, 2} <= ring_gains


def test_neighbours_are_notched_at_the_very_same_points():
    random = np.random.default_rng(6)
    for _ in range(100):
        corners = random.normal(0, 6, (4, 2)) @ (1, 1j) + (-50j, 50j, -50, 50)
        one, other, left, right = corners.tolist()
        disc = Disc.of(complex(*random.normal(0, 3, 2)), 25, sides=29)
        rests = [without_disc([ring], disc) for ring in ([one, right, other], [other, left, one])]
        first, second = ({corner for ring in rest for corner in ring} for rest in rests)
        assert len(first & second) == 4


def test_a_disc_that_leaves_a_thin_wall_is_seen_to_graze():
    random = np.random.default_rng(7)
    real = imagined = 0
    for _ in range(1500):
        islands, disc = random_ground(random)
        if not len(islands):
            continue
        hole = disc.polygon()
        air, _ = polygons_in(hole.buffer(1).difference(shapely.multipolygons(islands)))
        leaves_wall = (shapely.distance(air, hole) > 0).any()
        found = grazes(rings_of(islands), disc, margin=1)
        assert found or not leaves_wall
        real += leaves_wall
        imagined += found and not leaves_wall
    assert real > 15
    assert imagined < 200


def test_a_point_is_as_far_from_an_area_as_geos_says():
    random = np.random.default_rng(9)
    for _ in range(200):
        islands, _ = random_ground(random)
        x, y = random.integers(-2, 13, 2) * 10.0
        if len(islands):
            expected = shapely.distance(islands, shapely.Point(x, y)).min()
            assert distance_to(rings_of(islands), complex(x, y)) == pytest.approx(
                expected, abs=1e-9
            )


def test_a_convex_polygon_comes_within_its_distance_of_a_point():
    random = np.random.default_rng(8)
    for part in shapely.convex_hull(random_cells(random)):
        [ring] = rings_of([part])
        for x, y in random.uniform(0, 100, (20, 2)):
            distance = part.distance(shapely.Point(x, y))
            assert comes_within(ring, complex(x, y), distance + 1e-6)
            assert not distance or not comes_within(ring, complex(x, y), distance - 1e-6)


def test_pairs_share_the_length_of_edge_that_they_have_in_common():
    random = np.random.default_rng(3)
    for _ in range(8):
        cells = random_cells(random)
        pairs = list(itertools.combinations(range(len(cells)), 2))
        edges = edges_between(Polygons.from_geometries(cells), pairs)
        found = dict(zip(zip(edges.a, edges.b, strict=True), edges.length, strict=True))
        grown = shapely.buffer(cells, 1e-7)
        for a, b in pairs:
            common = cells[a].boundary.intersection(grown[b]).length
            assert found.get((a, b), 0) == pytest.approx(common, abs=1e-3)
    assert not len(edges_between(Polygons.from_geometries(cells), []).a)
