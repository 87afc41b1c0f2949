"""Nothing hangs on nothing, and an outcome depends on seconds."""

import random

import pytest
from props import ball, block, ground, heard
from structures import grid

from shardkit import Body, CutEvent, DestroyedEvent, Engine, ShardkitError, SplitEvent
from shardkit.systems.fracture import WORLD, Family, FractureError, Radial


def hanging(engine, entity):
    pieces = engine.destruction.pieces(entity)
    return [each for each in pieces if engine.component(each, Body).type != "dynamic"]


@pytest.mark.parametrize("seed", range(20))
def test_an_actor_is_anchored_while_an_anchor_of_its_own_holds(seed):
    family = Family(grid(4, 2, anchored=True))
    bonds = list(zip(family.bonds.a.tolist(), family.bonds.b.tolist(), strict=True))
    random.Random(seed).shuffle(bonds)
    while bonds:
        family.damage_bond(*bonds.pop(), 1.0)
        family.process()
        held = {family.actor_of(a).index for a, b in bonds if b == WORLD}
        assert {actor.index for actor in family.actors if actor.anchored} == held


@pytest.mark.parametrize("kind", ["static", "kinematic"])
@pytest.mark.parametrize("seed", range(4))
def test_a_shattered_fixed_thing_leaves_no_shard_in_the_air(engine, kind, seed):
    pattern = ("voronoi", "bricks", "splinters", "radial")[seed]
    pane = block(
        engine, (0, 0), (90, 70), body={"type": kind}, pattern=pattern, chunks=3 + 9 * seed
    )
    engine.destruction.shatter(pane)
    engine.step()
    assert engine.destruction.pieces(pane)
    assert not hanging(engine, pane)


@pytest.mark.parametrize("seed", range(12))
def test_no_speck_of_ground_stays_in_the_air(engine, seed):
    chance = random.Random(seed)
    land = block(
        engine, (0, 150), (600, 300), material="dirt", chunks=200, anchor="bottom", islands="stay"
    )
    x, y = chance.uniform(-100, 100), chance.uniform(80, 160)
    for aside, below in chance.sample([(-40.5, 0), (40.5, 0), (0, -43), (0, 43)], 4):
        engine.destruction.carve((x + aside, y + below), radius=40)
        engine.step()
    assert not set(engine.physics.entities_at((x, y), 15)).intersection(hanging(engine, land))


@pytest.mark.parametrize("seed", range(6))
def test_an_overloaded_structure_fails_as_soon_at_any_tick_rate(seed):
    def seconds(rate):
        chance, engine = random.Random(seed), Engine(settings={"tick_rate": rate})
        splits, size = heard(engine, SplitEvent), (chance.uniform(300, 450), 20)
        material, pattern = chance.choice(("wood", "stone")), chance.choice(("bricks", "voronoi"))
        fields = {"material": material, "pattern": pattern, "chunks": 60, "holds": 40}
        block(engine, (0, 0), size, anchor=["left", "right"], **fields)
        weight = {"mass": chance.uniform(75, 110)}
        engine.spawn(transform={"position": (0, -25)}, shape={"box": (30, 30)}, body=weight)
        while not splits:
            assert engine.tick < 10 * rate
            engine.step()
        return engine.tick / rate

    times = [seconds(rate) for rate in (30, 60, 120)]
    assert max(times) <= 1.15 * min(times) + 1 / 30, times


@pytest.mark.parametrize("limit", [20, 50, 110, 400, 2500])
@pytest.mark.parametrize("share", [0.8, 1.2])
def test_break_speed_holds_at_any_speed(weightless, limit, share):
    fields = {"material": "glass", "chunks": 12, "anchor": "bottom", "break_speed": limit}
    pane = block(weightless, (0, 0), (20, 100), **fields)
    ball(weightless, (-24, -20), (limit * share, 0), radius=10)
    weightless.step(40)
    assert (len(weightless.destruction.pieces(pane)) > 1) == (share > 1)


def test_a_tag_reaches_the_pieces_after_the_original_has_gone(weightless):
    engine, cuts = weightless, heard(weightless, CutEvent)
    plank = engine.spawn(tags="target", shape={"box": (300, 40)}, destructible={"chunks": 30})
    block(engine, (100, 60), chunks=6)
    engine.destruction.slice((50, -30), (50, 30))
    engine.step()
    engine.destruction.carve((-80, 0), radius=135, only="target")
    engine.step()
    cuts.clear()
    engine.restore(engine.snapshot())
    engine.destruction.slice((100, -30), (100, 90), only="target")
    engine.step()
    assert [cut.source for cut in cuts] == [plank]


@pytest.mark.parametrize(("x", "material"), [(0, "wood"), (110, "stone")])
def test_events_name_the_material_of_the_region(engine, x, material):
    cuts, splits = heard(engine, CutEvent), heard(engine, SplitEvent)
    regions = [{"circle": 60, "at": (0, 0), "material": "wood"}]
    block(
        engine, (0, 0), (300, 300), material="stone", chunks=200, anchor="bottom", regions=regions
    )
    engine.destruction.carve((x, -15), radius=20)
    engine.step()
    engine.destruction.explode((x, 20), radius=30)
    engine.step()
    assert [event.material for event in cuts + splits] == [material, material]


def test_ground_that_stays_counts_toward_integrity(engine):
    destroyed = heard(engine, DestroyedEvent)
    land = block(engine, (0, 0), (2000, 100), material="dirt", anchor="left", islands="stay")
    engine.destruction.carve((-760, 0), radius=70)
    engine.step(5)
    assert len(hanging(engine, land)) == 2
    assert engine.destruction.integrity(land) == pytest.approx(0.93, abs=0.05)
    assert not destroyed


@pytest.mark.parametrize("is_restored", [False, True])
def test_damage_queued_on_a_family_is_carried_out(engine, is_restored):
    ground(engine)
    crate, splits = block(engine, (0, 0), (100, 100), chunks=20), heard(engine, SplitEvent)
    engine.step()
    family = engine.destruction.family(crate)
    family.damage(Radial((0, 0), min_radius=200, max_radius=200, damage=10.0))
    with pytest.raises((FractureError, ShardkitError), match="next tick"):
        family.process()
    if is_restored:
        engine.restore(engine.snapshot())
    engine.step()
    assert len(engine.destruction.pieces(crate)) == 20
    assert len(splits) == 1
