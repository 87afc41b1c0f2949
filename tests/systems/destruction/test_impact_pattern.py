import random

import numpy as np
import pytest
import shapely
from props import ball, block, hashes, outline

from shardkit import Body, Engine

GLASS = {"material": "glass", "pattern": "impact", "chunks": 80}
OUTLINES = (
    {"box": (240, 200)},
    {"circle": 120},
    {"polygon": [(-130, 100), (0, -130), (130, 100), (0, 50)]},
    {"box": (240, 200), "holes": [[(60, 40), (100, 40), (100, 80), (60, 80)]]},
)


def cracks_near(family, point, radius):
    is_cracked = (family.bond_healths > 0) & (family.bond_healths < 1)
    return np.count_nonzero(is_cracked & (np.hypot(*(family.bonds.centroid - point).T) < radius))


@pytest.mark.parametrize("seed", range(16))
def test_shards_are_small_at_the_blow_and_long_away_from_it_on_any_outline(seed, weightless):
    chance = random.Random(seed)
    own = GLASS | {"seed": seed, "rubble": {"smallest": 0}}
    pane = weightless.spawn(shape=OUTLINES[seed % 4], destructible=own)
    area, point = (
        weightless.physics.collider(pane).area,
        (chance.uniform(-30, 30), chance.uniform(-40, 20)),
    )
    assert len(weightless.destruction.family(pane).chunks) == 1
    weightless.destruction.hit(point, 3e7)
    weightless.step()
    shards = [outline(weightless, each) for each in weightless.destruction.pieces(pane)]
    distances, areas = shapely.distance(shards, shapely.Point(point)), shapely.area(shards)
    assert 45 < len(shards) < 110
    assert areas.sum() == pytest.approx(area, rel=1e-3)
    assert 10 * np.median(areas[distances < 1]) < np.median(areas[distances > 40])


def test_a_light_blow_leaves_a_star_and_a_second_adds_its_own(engine, tmp_path):
    pane = block(engine, (0, 0), (300, 300), anchor="bottom", **GLASS)
    family, one, other = engine.destruction.family(pane), (-70, -60), (80, 50)
    engine.destruction.hit(one, 2.5e4)
    engine.step()
    assert (cracks_near(family, one, 20) > 8, cracks_near(family, other, 20)) == (True, 0)
    engine.save(tmp_path / "pane", sync=True)
    loaded = Engine.from_checkpoint(tmp_path / "pane")
    for each in engine, loaded:
        each.destruction.hit(other, 2.5e4)
    assert hashes(engine, 2) == hashes(loaded, 2)
    family = engine.destruction.family(pane)
    assert min(cracks_near(family, point, 20) for point in (one, other)) > 8
    assert engine.destruction.pieces(pane) == [pane]
    assert outline(engine, pane).area == pytest.approx(300**2)


@pytest.mark.parametrize("rate", [30, 60, 120])
def test_a_ball_goes_through_and_both_anchored_ends_stay(rate):
    engine = Engine(settings={"tick_rate": rate})
    pane = block(engine, (0, 0), (20, 300), anchor=["top", "bottom"], **GLASS)
    shot = ball(engine, (-60, 0), (800, 0), mass=1)
    engine.step(rate // 2)
    assert engine.component(shot, Body).velocity.x > 300
    assert all(engine.physics.entities_at((0, y)) == [pane] for y in (-140, 140))


def test_many_blows_do_not_make_chunks_without_end(engine):
    pane, chance = (
        block(engine, (0, 0), (200, 200), anchor="bottom", strength=50, **GLASS),
        random.Random(0),
    )
    for _ in range(60):
        engine.destruction.hit((chance.uniform(-90, 90), chance.uniform(-90, 90)), 3e5)
        engine.step()
    assert np.count_nonzero(engine.destruction.family(pane).actor_indices >= 0) < 15 * 80
