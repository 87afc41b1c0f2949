"""After any damage, a piece's collider covers its chunks, and no more."""

import random

import pygame
import pytest
from leniency import allows_idle_fields
from props import block
from solidity import assert_colliders_cover_chunks

from shardkit import Collider, Engine, Piece, Transform, Vec2

PATTERNS = ("voronoi", "bricks", "grid", "radial", "slices", "splinters")
OUTLINES = (
    {"box": (500, 300)},
    {"circle": 170},
    {"polygon": [(-250, 150), (-200, -90), (-40, 20), (90, -150), (250, -20), (250, 150)]},
    {"box": (500, 300), "holes": [[(-60, -40), (70, -50), (0, 60)]]},
)


def scaled(value, unit):
    return [scaled(each, unit) for each in value] if hasattr(value, "__len__") else value * unit


def damage_at_random(seed, rounds=14):
    chance = random.Random(seed)
    unit = chance.choice((1, 1, 1 / 50))
    engine = Engine(settings={"gravity": (0, 0), "pixels_per_unit": 1 / unit})
    engine.particles.enabled = False
    engine.spawn(
        transform={
            "position": (chance.choice((0, 9000)) * unit, 0),
            "angle": chance.choice((0, 31)),
        },
        shape={name: scaled(own, unit) for name, own in chance.choice(OUTLINES).items()},
        destructible={
            "material": chance.choice(("stone", "dirt", "glass")),
            "pattern": chance.choice(PATTERNS),
            "angle": chance.choice((0, 0, 17)),
            "chunks": chance.choice((12, 90, 400)),
            "seed": seed,
            "anchor": chance.choice(((), "bottom", ("left", "right"))),
            "islands": chance.choice(("drop", "stay")),
        },
    )
    destruction = engine.destruction
    for _ in range(rounds):
        pieces = sorted(engine.query(Collider, Transform), key=lambda row: -row[1].area)[:2]
        for _, _, frame in pieces[: chance.choice((1, 1, 2))]:
            at = frame.to_world(Vec2(chance.uniform(-250, 250), chance.uniform(-150, 150)) * unit)
            way = Vec2(chance.choice((60, 600)) * unit, 0).rotated(chance.choice((0, 90, 23, 131)))
            size = chance.uniform(4, 70) * unit
            match chance.randrange(5):
                case 0 | 1:
                    destruction.explode(at, size)
                case 2:
                    destruction.carve(at, size)
                case 3:
                    destruction.slice(at - way, at + way)
                case 4:
                    destruction.hit(at, 3e6 * unit**2, way)
        engine.step()
        assert_colliders_cover_chunks(engine, unit)


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(16))
@allows_idle_fields
def test_colliders_cover_their_chunks_after_any_damage(seed):
    damage_at_random(seed)


SMALL, LARGE = (24, 20), (280, 300)


def painted_islands(chance, sizes):
    """Ground with an island of each size over it."""
    image = pygame.Surface((900, 500), pygame.SRCALPHA)
    image.fill("brown", (0, 420, 900, 80))
    for place, size in enumerate(sizes):
        draw = chance.choice((pygame.draw.rect, pygame.draw.ellipse))
        draw(image, "brown", ((place * 300 + 10, chance.randrange(10, 100)), size))
    return image


@pytest.mark.parametrize("chunks", [40, 500])
@pytest.mark.parametrize("sizes", [[SMALL], [LARGE], [SMALL, LARGE], [LARGE] * 3])
def test_a_map_of_islands_is_solid_at_load_and_after_digging(engine, sizes, chunks):
    chance = random.Random(chunks + len(sizes))
    ground = engine.spawn(
        transform={"position": (450, 250)},
        sprite={"image": painted_islands(chance, sizes)},
        destructible={"material": "dirt", "chunks": chunks, "anchor": "bottom", "islands": "stay"},
    )
    assert len(engine.destruction.pieces(ground)) == 1 + len(sizes)
    assert_colliders_cover_chunks(engine)
    for _ in range(5):
        at = Vec2(chance.uniform(0, 900), chance.uniform(0, 500))
        engine.destruction.carve(at, chance.uniform(10, 90))
        engine.destruction.slice(at, at + Vec2(400, 0).rotated(chance.uniform(0, 360)))
        engine.step()
        assert_colliders_cover_chunks(engine)


def test_a_wall_stays_solid_after_two_small_blasts(engine):
    block(engine, (640, 470), (800, 500), material="stone", chunks=1000, anchor="bottom")
    for point in (355, 230), (475, 230):
        engine.destruction.explode(point, 80)
        engine.step()
    assert_colliders_cover_chunks(engine)


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(3))
def test_the_ground_around_a_drilled_tunnel_stays_solid(weightless, seed):
    block(weightless, (0, 0), (900, 400), material="dirt", chunks=300, anchor="bottom", seed=seed)
    for bite in range(90):
        weightless.destruction.carve((bite * 5 - 300, bite * 2.3 - 190), 11)
        weightless.step()
    assert_colliders_cover_chunks(weightless)


def test_a_collider_that_has_lost_parts_is_made_whole_by_the_next_hit(weightless):
    """Saves of the first release can hold such walls."""
    wall = block(weightless, (0, 0), (600, 300), chunks=200, anchor="bottom")
    weightless.destruction.explode((-200, -150), 50)
    weightless.step()
    parts = sorted(weightless.component(wall, Collider).parts, key=lambda part: min(part))
    weightless.physics.core.reshape(wall, parts[1:], [])
    weightless.destruction.explode(
        Vec2(*parts[0][0]) + weightless.component(wall, Piece).origin, 60
    )
    weightless.step()
    assert_colliders_cover_chunks(weightless)


def test_a_hole_leaves_no_hairline_of_a_fill_that_it_all_but_matches(weightless):
    floor = block(weightless, (0, 60), (400, 40), chunks=10, anchor="bottom")
    hair = 1e-7
    weightless.destruction.fill([(-hair, 0), (80, 0), (80, 40), (-hair, 40)], floor)
    weightless.destruction.carve_area(pygame.Rect(0, 0, 80, 38))
    weightless.step()
    assert_colliders_cover_chunks(weightless)
