"""Which pieces become shards, and what they keep of the thing that they came from."""

import math
import random

import numpy as np
import pygame
import pytest
from pictures import BACKDROP, settled_picture
from props import ball, block, heard, totals

import shardkit as sk
from shardkit.systems.shards import Form, ShardTable

ALL = {"shards": math.inf}


def blotches(seed, size):
    """A picture of large patches of colour, so that a pixel's shift changes few pixels."""
    colors = np.random.default_rng(seed).integers(70, 256, (4, 3, 3))
    return pygame.transform.scale(pygame.surfarray.make_surface(colors), size)


def shard_totals(engine):
    """Mass and momentum."""
    table = engine.service(ShardTable)
    masses = table.forms.measures[table.living, Form.MASS].astype(float)
    momentum = masses @ table.motions(table.living, table.now).velocities
    return np.array([masses.sum(), momentum.real, momentum.imag])


def pieces_of(engine):
    return [entity for entity, _ in engine.query(sk.Piece)]


@pytest.mark.parametrize("seed", range(8))
def test_small_pieces_are_shards_and_mass_and_momentum_are_kept(weightless, seed):
    chance = random.Random(seed)
    least = chance.uniform(150, 400)
    body = {"velocity": (chance.uniform(-99, 99), 20), "angular_velocity": 200, "mass": 7}
    rubble = {"shards": least, "smallest": 0}
    crate = block(weightless, (0, 0), (90, 60), body=body, chunks=25, seed=seed, rubble=rubble)
    areas = weightless.destruction.chunks(crate).areas
    before, splits = totals(weightless)[:3], heard(weightless, sk.SplitEvent)
    weightless.destruction.shatter(crate, 200)
    weightless.step()
    assert weightless.shards.count == (areas < least).sum()
    assert list(splits[0].pieces) == pieces_of(weightless)
    left = totals(weightless)[:3] or np.zeros(3)
    assert shard_totals(weightless) + left == pytest.approx(before, abs=0.01)


def test_a_thing_stays_an_entity_until_it_is_destroyed_and_then_if_it_does_something(weightless):
    crate = block(weightless, (0, 0), rubble=ALL)
    bomb = weightless.spawn(shape={"circle": 20}, destructible={"rubble": ALL}, lifetime=9)
    weightless.set(f"{bomb}/transform.position", (500, 0))
    weightless.destruction.slice((-50, 20), (50, 20))
    weightless.step()
    assert (pieces_of(weightless), weightless.shards.count) == ([crate, bomb], 1)
    destroyed = heard(weightless, sk.DestroyedEvent)
    for entity in (crate, bomb):
        weightless.destruction.shatter(entity)
    weightless.step()
    assert (pieces_of(weightless), len(destroyed)) == ([bomb], 2)


def test_a_piece_that_holds_a_joint_or_stays_in_the_air_is_no_shard(engine):
    bar = block(engine, (0, 0), (100, 10), pattern="grid", chunks=10, anchor="left", rubble=ALL)
    weight = ball(engine, (45, 30))
    engine.spawn(joint={"a": bar, "b": weight, "at": (45, 0)})
    block(engine, (0, 300), (100, 30), anchor="left", islands="stay", rubble=ALL)
    engine.destruction.slice((30, -20), (30, 400))
    engine.step()
    assert (len(pieces_of(engine)), engine.shards.count) == (4, 0)


@pytest.mark.parametrize("blow", ["a shell", "a blast"])
def test_shards_leave_a_wall_as_entities_would(blow):
    momenta = []
    for rubble in ({}, ALL):
        engine = sk.Engine(settings={"gravity": (0, 0)})
        stone = {"material": "stone", "chunks": 200, "anchor": "bottom", "rubble": rubble}
        block(engine, (0, 400), (120, 200), **stone)
        shell, splits = (
            ball(engine, (-100, 400), (1100 * (blow == "a shell"), 0)),
            heard(engine, sk.SplitEvent),
        )
        if blow == "a blast":
            engine.destruction.explode((-60, 340), 30, impulse=100)
        while not splits:
            engine.step()
        engine.despawn(shell)
        momenta.append(shard_totals(engine) if rubble else totals(engine)[:3])
    assert abs(momenta[0][1]) > 50
    assert momenta[1][:2] == pytest.approx(momenta[0][:2], rel=0.15)


def plain(engine, chance):
    return block(
        engine, (160, 120), (120, 80), material=chance.choice(("wood", "dirt")), rubble=ALL
    )


def pictured(engine, chance, size=(120, 80), **sprite):
    sprite["image"] = blotches(chance.randrange(99), size)
    place = {"position": (160, 120)}
    return engine.spawn(transform=place, sprite=sprite, destructible={"rubble": ALL})


def painted(engine, chance):
    entity = plain(engine, chance)
    engine.destruction.paint(blotches(1, (60, 50)), (120, 100))
    return entity


def tinted(engine, chance):
    entity = plain(engine, chance)
    engine.destruction.tint(entity, (0, 0, 255, 200))
    return entity


def filled(engine, chance):
    entity = pictured(engine, chance)
    engine.destruction.fill({"box": (60, 30), "at": (160, 170)}, entity, "metal")
    return entity


def fused(engine, chance):
    entity = plain(engine, chance)
    place = {"position": (240, 120), "angle": 90}
    guest = engine.spawn(transform=place, sprite={"image": blotches(2, (60, 40))}, destructible={})
    engine.destruction.fuse(entity, guest)
    return entity


LOOKS = {
    "plain": plain,
    "an image": pictured,
    "a large image": lambda *given: pictured(*given, (250, 190)),
    "a large one, flipped": lambda *given: pictured(*given, (250, 190), flip_x=True, flip_y=True),
    "flipped and scaled": lambda *given: pictured(*given, (40, 30), scale=3, flip_x=True),
    "painted": painted,
    "tinted": tinted,
    "filled": filled,
    "fused": fused,
}


@pytest.mark.parametrize("y_up", [False, True])
@pytest.mark.parametrize("look", LOOKS)
def test_each_shard_keeps_its_part_of_the_picture(look, y_up):
    engine = sk.Engine(settings={"gravity": (0, 0), "y_up": y_up})
    entity = LOOKS[look](engine, random.Random(look))
    engine.step()
    engine.set(f"{entity}/transform.angle", 90 * y_up)
    camera = sk.Camera((160, 120), y_up=y_up)
    whole = settled_picture(engine, camera, particles=False).astype(int)
    engine.destruction.shatter(entity)
    engine.step()
    assert not engine.entities()
    differs = abs(settled_picture(engine, camera, particles=False) - whole).max(axis=2) > 70
    assert differs.sum() < 0.06 * (whole != BACKDROP).any(axis=2).sum()


@pytest.mark.parametrize("pattern", ["voronoi", "grid", "radial", "splinters", "impact"])
@pytest.mark.parametrize("size", [(1, 1), (31, 20), (200, 150)])
def test_a_burst_starts_as_its_very_picture(weightless, pattern, size):
    image = pygame.Surface(size, pygame.SRCALPHA)
    image.blit(blotches(3, size), (0, 0))
    pygame.draw.circle(image, (0, 0, 0, 0), (size[0], 0), size[1] // 2)
    corner = image.get_rect(topleft=(50, 40))
    weightless.burst(image, corner, pattern=pattern)
    expected = pygame.Surface((320, 240))
    expected.fill(BACKDROP)
    expected.blit(image, corner)
    differs = (settled_picture(weightless) != pygame.surfarray.array3d(expected)).any(axis=2)
    assert differs.sum() <= 0.004 * size[0] * size[1]


@pytest.mark.parametrize("chunks", [1, 2, 12, 150])
def test_a_burst_has_as_many_shards_as_it_asks_for_even_of_a_thin_picture(engine, chunks):
    sword = pygame.Surface((90, 90), pygame.SRCALPHA)
    pygame.draw.line(sword, "white", (0, 0), (89, 89), 3)
    splits, destroyed = heard(engine, sk.SplitEvent), heard(engine, sk.DestroyedEvent)
    source = engine.burst(sword, (0, 0), chunks=chunks)
    assert engine.shards.positions.shape == (chunks, 2)
    assert [event.source for event in splits] == [event.entity for event in destroyed] == [source]
    assert shard_totals(engine)[1:] == pytest.approx([0, 0], abs=1e-3)
    assert engine.spawn() != source
    engine.step(91)
    assert engine.shards.count == 0


@pytest.mark.parametrize(
    ("keywords", "entities", "shards"),
    [
        ({"rubble": {"lifetime": 3, "drag": 1}, "material": "glass"}, 0, 12),
        ({"rubble": sk.Rubble(lifetime=3)}, 0, 12),
        ({"rubble": {"shards": 0}}, 12, 0),
        ({"rubble": {"tags": "scrap"}}, 12, 0),
        ({"rubble": {"collision_type": 0}}, 12, 0),
        ({"levels": [2]}, 12, 0),
        ({"rubble": {"shards": 1e6}}, 1, 11),
    ],
)
def test_a_burst_makes_entities_only_if_a_keyword_needs_them(engine, keywords, entities, shards):
    engine.burst(blotches(0, (40, 30)), (0, 0), **keywords)
    assert (len(engine.entities()), engine.shards.count) == (entities, shards)


def test_rubble_over_the_limit_fades_as_shards():
    engine = sk.Engine(settings={"gravity": (0, 0), "max_pieces": 3})
    engine.destruction.shatter(block(engine, (160, 120), (120, 80)))
    shown = []
    for _ in range(4):
        engine.step(1 if not shown else 25)
        picture = settled_picture(engine, particles=False).astype(int)
        shown.append(abs(picture - BACKDROP).sum())
        assert (len(pieces_of(engine)), engine.shards.count) == (4, 8 * (engine.tick < 60))
    assert shown[0] > shown[1] > shown[2] > shown[3] > 0.3 * shown[0]


def test_a_keyword_that_shards_cannot_heed_is_not_ignored_in_silence(engine):
    with pytest.warns(RuntimeWarning, match="rubble.tags does nothing to shards"):
        engine.burst(blotches(0, (40, 30)), (0, 0), rubble=ALL | {"tags": "scrap"})
