"""Seeded random damage, checked against brute force and against a replay of the events."""

import itertools
import random

import numpy as np
import pytest
import shapely
from structures import grid, partition

from shardkit.psr.plain import digest
from shardkit.systems.fracture import (
    WORLD,
    Asset,
    Capsule,
    Family,
    ImpactSpread,
    Radial,
    RingCutter,
    Segment,
    Shear,
    SplitEvent,
    box,
    build_asset,
    load_family,
    save_family,
)


def brute_force(family, living):
    """Merges sets along every intact bond."""
    sets = {node: {node} for node in (*living, WORLD)}
    for a, b, health in zip(
        family.bonds.a.tolist(), family.bonds.b.tolist(), family.bond_healths, strict=True
    ):
        if health > 0 and sets[a] is not sets[b]:
            small, large = sorted((sets[a], sets[b]), key=len)
            large |= small
            sets.update(dict.fromkeys(small, large))
    distinct = {id(group): group for group in sets.values()}.values()
    return sorted((tuple(sorted(g - {WORLD})), WORLD in g) for g in distinct if g != {WORLD})


def random_asset(chance):
    pattern = chance.choice(["voronoi", "bricks", "radial", "slices"])
    anchor = chance.choice([[], ["bottom"], ["left", "right"]])
    levels = chance.choice([[], [3], [2, 2]])
    plain = build_asset(
        box(100, 80),
        pattern=pattern,
        chunks=40,
        anchor=anchor,
        levels=levels,
        seed=chance.randrange(99),
    )
    support = np.flatnonzero(plain.chunks.support).tolist()
    ends = [chance.sample(support, 2) for _ in range(6)]
    data = plain.to_data()
    data["joints"] = [
        [a, b, plain.polygon(a).representative_point().coords[0], "pivot"] for a, b in ends
    ]
    return Asset.from_data(data)


def random_damage(family, chance):
    def point():
        return chance.uniform(-55, 55), chance.uniform(-45, 45)

    amount, reach = chance.uniform(0.3, 2.5), chance.uniform(5, 30)
    chunk = chance.choice(chance.choice(family.actors).chunks)
    roll = chance.random()
    if roll < 0.6:
        programs = (
            Radial(point(), 2, reach, amount),
            RingCutter(point(), reach, reach + 8, amount),
            Capsule(point(), point(), 1, 5, amount),
            Segment(point(), point(), amount),
            Shear(point(), point(), 4, reach, amount),
            ImpactSpread(point(), 4, reach, amount),
        )
        family.damage(chance.choice(programs))
    elif roll < 0.75:
        family.damage_chunk(chunk, amount * 2)
    else:
        family.damage_bonds(chance.sample(range(len(family.bonds)), 8), amount)


def random_replacement(family, chance):
    """Returns the area that it carves away."""
    chunk = chance.choice(chance.choice(family.actors).chunks)
    whole = family.polygon(chunk)
    bite = whole.representative_point().buffer(chance.uniform(1, 8), quad_segs=2)
    carved = chance.random() < 0.5
    pieces = [
        p
        for p in shapely.get_parts([whole - bite] if carved else [whole - bite, whole & bite])
        if p.area > 0
    ]
    family.replace_chunk(chunk, pieces, bonded=chance.random() < 0.3)
    return whole.area - sum(piece.area for piece in pieces)


class Replay:
    """Knows only what the events tell."""

    def __init__(self, family):
        self.actors = {actor: actor.chunks for actor in family.actors}
        self.joints = {}

    def hear(self, events):
        assert len({e.joint for e in events if not isinstance(e, SplitEvent)}) == sum(
            not isinstance(e, SplitEvent) for e in events
        )
        assert events == sorted(events, key=lambda event: not isinstance(event, SplitEvent))
        for event in events:
            if isinstance(event, SplitEvent):
                assert self.actors.pop(event.parent) == event.parent.chunks
                self.actors.update({child: child.chunks for child in event.children})
            elif event.kind == "unreferenced":
                del self.joints[event.joint]
            else:
                assert (event.joint in self.joints) == (event.kind == "changed")
                self.joints[event.joint] = event.actors


@pytest.mark.parametrize("seed", range(40))
def test_actors_are_the_brute_force_partition_and_the_events_alone_rebuild_them(seed):
    chance = random.Random(seed)
    family = Family(random_asset(chance))
    replay, area = Replay(family), 8000.0
    for _ in range(25):
        if chance.random() < 0.4:
            area -= random_replacement(family, chance)
        for _ in range(chance.randrange(3)):
            random_damage(family, chance)
        replay.hear(family.process())
        living = list(itertools.chain(*(actor.chunks for actor in family.actors)))
        assert len(living) == len(set(living))
        assert family.chunks.area[living].sum() == pytest.approx(area)
        assert partition(family) == brute_force(family, living)
        assert all(
            family.actor_of(actor.chunks[-1]) is actor and actor.size == len(actor.chunks)
            for actor in family.actors
        )
        assert set(replay.actors) == set(family.actors)
        apart = {
            j: ends
            for j in family.joints
            if len(set(ends := tuple(family.actor_of(end.chunk) for end in j.ends))) == 2
        }
        assert replay.joints == apart


@pytest.mark.parametrize("seed", range(6))
def test_the_local_search_and_the_whole_array_labelling_agree_on_large_damage(seed):
    chance = random.Random(seed)
    family = Family(grid(60, 50, anchored=seed % 2))
    for count in (3, 30, 2000, 3, 300, 2500, 30):
        family.damage(Segment((chance.uniform(0, 60), -1), (chance.uniform(0, 60), 51)))
        family.damage_bonds(chance.sample(range(len(family.bonds)), count), 1)
        family.process()
        assert partition(family) == brute_force(family, range(3000))


@pytest.mark.parametrize("seed", range(8))
def test_a_saved_family_goes_on_as_the_original(seed):
    chance = random.Random(seed)
    asset = random_asset(chance)
    original = Family(asset)
    for _ in range(8):
        random_replacement(original, chance)
        random_damage(original, chance)
        original.process()
    loaded = load_family(Asset.from_data(asset.to_data()), save_family(original))
    assert digest(save_family(loaded)) == digest(save_family(original))
    for family in (original, loaded):
        family.damage(Radial((0, 0), 10, 60, 1.5))
        family.process()
    assert partition(loaded) == partition(original)
    assert [j.active for j in loaded.joints] == [j.active for j in original.joints]
