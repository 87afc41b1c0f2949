import math
import random
from unittest import mock

import numpy as np
import pygame
import pytest
import shapely
import shapely.ops
from pictures import assert_draw_alike
from props import block, heard, outline

from shardkit import Body, CutEvent, DestroyedEvent, Engine, SplitEvent
from shardkit.systems.destruction.pieces.splitter import Splitter


@pytest.mark.parametrize("pattern", ["voronoi", "grid", "bricks", "radial"])
@pytest.mark.parametrize(
    ("start", "end"),
    [((-90, -33), (90, 41)), ((0, -90), (0, 90)), ((-60, -40), (60, 40)), ((-90, 10), (90, 10))],
)
@pytest.mark.parametrize("chunks", [1, 96])
def test_a_slice_is_exact_whatever_the_pattern(weightless, pattern, start, end, chunks):
    slab, splits = (
        block(weightless, (0, 0), (120, 80), pattern=pattern, chunks=chunks),
        heard(weightless, SplitEvent),
    )
    weightless.destruction.slice(start, end)
    weightless.step()
    halves = shapely.ops.split(
        shapely.box(-60, -40, 60, 40), shapely.LineString([start, end])
    ).geoms
    found = [outline(weightless, piece) for piece in weightless.destruction.pieces(slab)]
    assert (len(found), [split.cause for split in splits]) == (2, ["slice"])
    assert all(
        min(half.symmetric_difference(piece).area for piece in found) < 0.2 for half in halves
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_slice_makes_all_its_pieces_in_one_round(weightless, seed):
    chance = random.Random(seed)
    slab = block(weightless, (0, 0), (120, 80), chunks=chance.randint(2, 60))
    weightless.step()
    weightless.destruction.slice((-90, chance.uniform(-30, 30)), (90, chance.uniform(-30, 30)))
    with mock.patch.object(Splitter, "divide", autospec=True, side_effect=Splitter.divide) as split:
        weightless.step()
    assert (len(weightless.destruction.pieces(slab)), split.call_count) == (2, 1)


def test_a_slice_cuts_a_moving_turning_piece_where_it_is_then(weightless):
    slab = block(
        weightless, (0, 0), (120, 80), body={"velocity": (300, 0), "angular_velocity": 400}
    )
    weightless.step(9)
    weightless.destruction.slice((60, -200), (60, 200))
    weightless.step()
    left, right = sorted(
        outline(weightless, piece).bounds for piece in weightless.destruction.pieces(slab)
    )
    assert (left[2], right[0]) == pytest.approx((60, 60), abs=1e-3)


def test_two_slices_that_each_go_part_of_the_way_sever_together(weightless):
    slab, cuts = block(weightless, (0, 0), (120, 80), chunks=3), heard(weightless, CutEvent)
    counts = []
    for start, end in (((7, -90), (7, 3)), ((7, 3), (7, 90)), ((200, 0), (300, 0))):
        weightless.destruction.slice(start, end)
        weightless.step()
        counts.append(len(weightless.destruction.pieces(slab)))
    assert (counts, len(cuts)) == ([1, 2, 2], 2)


@pytest.mark.parametrize("center", [(0, 0), (55, -35), (0, 40)])
@pytest.mark.parametrize("chunks", [1, 200])
def test_a_crater_is_round_and_takes_its_share_of_the_mass(weightless, center, chunks):
    slab = block(weightless, (0, 0), (120, 80), chunks=chunks, body={"mass": 96})
    weightless.destruction.carve(center, 25)
    weightless.step()
    expected = shapely.box(-60, -40, 60, 40) - shapely.Point(center).buffer(25, quad_segs=64)
    assert (
        shapely.hausdorff_distance(
            outline(weightless, slab).buffer(1e-3).boundary, expected.boundary
        )
        < 0.15
    )
    assert weightless.get(f"{slab}/body.mass") == pytest.approx(expected.area / 100, rel=1e-3)


def test_cuts_leave_the_texture_in_place(weightless):
    image = pygame.surfarray.make_surface(np.random.default_rng(0).integers(1, 255, (120, 80, 3)))
    weightless.spawn(transform={"position": (60, 40)}, sprite={"image": image}, destructible={})
    frames = []
    for _ in range(2):
        surface = pygame.Surface((120, 80))
        weightless.draw(surface)
        frames.append(pygame.surfarray.array3d(surface))
        weightless.destruction.slice((0, 3), (120, 70))
        weightless.destruction.carve((80, 30), 15)
        weightless.step()
    distance = np.hypot(*(np.indices((120, 80)).T + 0.5 - (80, 30)).T)
    assert (frames[1][distance > 15.2] == frames[0][distance > 15.2]).all()
    assert not frames[1][distance < 14.8].any()


def test_what_is_carved_away_entirely_is_destroyed_and_gone(weightless):
    crate, destroyed = block(weightless, (0, 0)), heard(weightless, DestroyedEvent)
    weightless.destruction.carve((0, 0), 99)
    weightless.step()
    assert ([event.entity for event in destroyed], weightless.entities()) == ([crate], [])


@pytest.mark.parametrize("islands", ["drop", "stay"])
def test_terrain_has_caves_overhangs_and_islands_that_drop_or_stay(engine, islands):
    land = block(
        engine, (2000, 500), (4000, 1000), material="dirt", anchor="bottom", islands=islands
    )
    engine.destruction.carve((500, 500), 80)
    for x in range(1000, 1300, 30):
        engine.destruction.carve((x, 20 if x == 1000 else 60), 30)
    engine.step()
    assert engine.destruction.pieces(land) == [land]
    solid = outline(engine, land)
    assert [
        solid.intersects(shapely.Point(p)) for p in ((500, 500), (500, 400), (1200, 60), (1200, 10))
    ] == [False, True, False, True]
    for degrees in range(0, 360, 15):
        engine.destruction.carve(
            (
                3000 + 100 * math.cos(math.radians(degrees)),
                400 + 100 * math.sin(math.radians(degrees)),
            ),
            25,
        )
    engine.step(40)
    _, island = engine.destruction.pieces(land)
    assert (engine.get(f"{island}/transform.position.y") > 430) == (islands == "drop")


@pytest.mark.slow
def test_many_craters_leave_exactly_the_rest_in_small_parts(engine):
    land, chance = (
        block(
            engine,
            (1000, 250),
            (2000, 500),
            material="dirt",
            anchor="bottom",
            islands="stay",
            rubble={"smallest": 0},
        ),
        random.Random(3),
    )
    centers = [(chance.uniform(0, 2000), chance.uniform(0, 500)) for _ in range(200)]
    for center in centers:
        engine.destruction.carve(center, 28)
        engine.step()
    ground = {e for e, body in engine.query(Body) if body.type == "static"}  # specks have fallen
    assert not any(
        ground.intersection(engine.physics.entities_at(center, 27.8)) for center in centers
    )
    expected = shapely.box(0, 0, 2000, 500) - shapely.union_all(
        shapely.buffer(shapely.points(centers), 28, quad_segs=32)
    )
    found = shapely.union_all([outline(engine, piece) for piece in ground])
    assert found.symmetric_difference(expected).area < expected.length * 0.08
    family = engine.destruction.family(land)
    assert (
        max(
            len(family.structure.polygons.rings(chunk)[0])
            for chunk in family.actor_of(family.actors[0].chunks[0]).chunks
        )
        < 120
    )


def test_a_load_draws_the_edges_of_a_thing_whose_cut_chunks_have_all_gone(weightless, tmp_path):
    slab = block(weightless, (100, 100), (120, 40), pattern="grid", chunks=3, anchor="left")
    weightless.destruction.carve((150, 100), 6)
    weightless.step()
    weightless.destruction.carve_area(pygame.Rect(120, 60, 80, 80))
    weightless.step()
    weightless.save(tmp_path / "slot")
    assert weightless.entities() == [slab]
    with Engine.from_checkpoint(tmp_path / "slot") as loaded:
        assert_draw_alike(weightless, loaded)


@pytest.mark.parametrize("pattern", ["voronoi", "grid", "splinters"])
@pytest.mark.parametrize("seed", range(6))
def test_a_slice_along_the_floor_of_a_notch_frees_both_arms(weightless, pattern, seed):
    chance = random.Random(seed)
    corners = [
        (-60, -60),
        (-20, -60),
        (-20, 20),
        (20, 20),
        (20, -60),
        (60, -60),
        (60, 60),
        (-60, 60),
    ]
    place = chance.uniform(0, 900), chance.uniform(0, 900)
    notched = weightless.spawn(
        transform={"position": place, "angle": chance.choice([0, 30, 90])},
        shape={"polygon": corners},
        destructible={"pattern": pattern, "chunks": chance.choice([1, 12])},
    )
    to_world = weightless.physics.body(notched).local_to_world
    weightless.destruction.slice(to_world((-200, 20)), to_world((200, 20)))
    weightless.step()
    areas = [outline(weightless, piece).area for piece in weightless.destruction.pieces(notched)]
    assert sorted(areas) == pytest.approx([3200, 3200, 4800], rel=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_cuts_move_nothing_that_is_at_rest(weightless, seed):
    chance, destruction = random.Random(seed), weightless.destruction
    slab = block(weightless, (0, 0), (200, 200), chunks=chance.choice([1, 8, 20]))
    for _ in range(2):
        x, y, angle = chance.uniform(-80, 80), chance.uniform(-80, 80), chance.uniform(0, math.pi)
        across, down = 400 * math.cos(angle), 400 * math.sin(angle)
        destruction.carve((x, y), 20)
        destruction.slice((x - across, y - down), (x + across, y + down))
        weightless.step()
        places = {piece: weightless.physics.middle(piece) for piece in destruction.pieces(slab)}
        weightless.step(6)
        for piece, place in places.items():
            assert math.dist(weightless.physics.middle(piece), place) < 1e-3
