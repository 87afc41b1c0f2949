import random

import pygame
import pymunk
import pytest
import shapely
from props import block, outline

import shardkit as sk

RECTS = [pygame.Rect, *([pygame.FRect] if hasattr(pygame, "FRect") else [])]


def rough_world(chance):
    engine = sk.Engine()
    land = block(
        engine, (0, 0), (600, 600), material="dirt", chunks=60, anchor="bottom", islands="stay"
    )
    for _ in range(45):
        engine.destruction.carve(
            [chance.uniform(-200, 200) for _ in range(2)], chance.uniform(20, 55)
        )
    engine.destruction.carve((0, 0), 70)
    engine.destruction.shatter(block(engine, (0, 40), (30, 30)))
    engine.step(60)
    return engine, land


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("cls", RECTS)
@pytest.mark.parametrize("seed", range(6))
def test_a_rect_never_enters_or_passes_what_is_solid_and_stops_only_at_it(cls, seed):
    chance = random.Random(seed)
    engine, _ = rough_world(chance)
    solid = shapely.union_all([outline(engine, each) for each in engine.entities()])
    rect, before = cls(-8, -50, 16, 24), engine.state_hash()
    for _ in range(300):
        speed, step = chance.choice((3, 20, 5000)), chance.choice((0, 0, 6))
        motion = [chance.choice((0, 1, 1)) * chance.randint(-speed, speed) for _ in range(2)]
        moved = engine.physics.move_rect(rect, motion, step)
        assert (type(moved.rect), moved.rect.size) == (cls, rect.size)
        ends = [
            shapely.box(*own.topleft, *own.bottomright).buffer(-0.02) for own in (rect, moved.rect)
        ]
        swept = shapely.union_all(ends).convex_hull if not (all(motion) or step) else ends[1]
        assert not swept.intersects(solid)
        if not (step or all(motion)):
            is_short = moved.rect != rect.move(motion)
            assert is_short == any(moved[1:5]) == bool(moved.entities)
            assert not is_short or ends[1].distance(solid) < 1.05
        rect = moved.rect
    assert engine.state_hash() == before


@pytest.mark.parametrize("up", [-1, 1])
def test_it_reports_each_side_and_walks_up_and_down_a_slope(up):
    engine = sk.Engine(settings={"gravity": (0, -900 * up)})
    corners = [
        (0, 0),
        (100, 0),
        (200, 60),
        (300, 0),
        (400, 0),
        (400, 99),
        (420, 99),
        (420, -20),
        (0, -20),
    ]
    hill = engine.spawn(
        shape={"polygon": [(x, y * up) for x, y in corners]}, body={"type": "static"}
    )
    move, hero = engine.physics.move_rect, pygame.Rect(20, 40 * up, 10, 20)
    moved = move(hero, (0, -500 * up))
    assert moved[1:] == (True, False, False, False, (hill,))
    assert move(moved.rect, (200, 0)).rect.right == 100
    assert move(hero.move(0, -120 * up), (0, 500 * up)).ceiling
    for _ in range(100):
        moved = move(moved.rect, (4, -0.3 * up), step=4)
        assert moved.ground
    assert (moved.rect.right, moved.right, moved.left) == (400, True, False)


def test_it_sees_each_change_of_the_world_at_once(engine):
    hero, move = pygame.Rect(0, 0, 10, 10), engine.physics.move_rect
    assert not move(hero, (20, 0)).right
    wall = block(engine, (25, 0), (10, 90), anchor="bottom", islands="stay")
    assert move(hero, (20, 0)).rect.x == 10
    engine.set(f"{wall}/transform.position.x", 30)
    assert move(hero, (20, 0)).rect.x == 15
    start = engine.snapshot()
    engine.destruction.carve((30, 5), 15)
    engine.step()
    assert not move(hero, (40, 0)).right
    engine.restore(start)
    assert move(hero, (40, 0)).entities == (wall,)
    engine.set(f"{wall}/body.sensor", True)
    assert not move(hero, (40, 0)).right
    space = engine.physics.space
    space.add(pymunk.Segment(space.static_body, (22, -50), (22, 50), 0))
    assert move(hero, (40, 0))[::5] == (pygame.Rect(12, 0, 10, 10), (None,))


def test_a_rect_that_starts_in_something_comes_out_or_stays(engine):
    engine.add_walls([(-500, 0, 1000, 500)])
    moved = engine.physics.move_rect(pygame.Rect(0, -17, 10, 20), (3, 2))
    assert (moved.rect.bottomleft, moved.ground) == ((3, 0), True)
    deep = pygame.Rect(0, 200, 10, 20)
    assert engine.physics.move_rect(deep, (3, 2))[:2] == (deep, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (((0, 0, 9, 9), (1, 1)), "takes a Rect"),
        ((pygame.Rect(0, 0, 0, 9), (1, 1)), "with a size"),
        ((pygame.Rect(0, 0, 9, 9), 3), "motion"),
        ((pygame.Rect(0, 0, 9, 9), (float("nan"), 0)), "motion"),
        ((pygame.Rect(0, 0, 9, 9), (1, 1), -2), "step"),
    ],
)
def test_a_bad_move_is_refused_by_name(engine, arguments, words):
    with pytest.raises(sk.SceneError, match=words):
        engine.physics.move_rect(*arguments)
