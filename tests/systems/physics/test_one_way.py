"""A one-way platform stops from above whatever an ordinary one stops, and nothing from below."""

import math
import random

import pymunk
import pytest
from props import ball, block
from tiled_maps import Maps, cells, says, sheet, tag

from shardkit import Engine, Vec2

LANE = 40_000
SLOW_SEEDS = [*range(4, 32), 107, 119, 159]
"""The last three stop a spinning body just short of a contact, in a Space with handlers."""
SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in SLOW_SEEDS)]


def make_world(seed, gravity=900):
    """Every other Space is borrowed, and half of those have a handler of the host's."""
    space = None
    if seed % 2:
        space = pymunk.Space()
        space.gravity = 0, gravity
    if seed % 4 == 3:
        space.on_collision(1, 2, begin=lambda *_: None)
    settings = {"tick_rate": (30, 60, 120)[seed % 3], "substeps": 3 if seed % 5 == 4 else 1}
    engine = Engine(space=space, settings=settings | {"gravity": (0, gravity)})
    engine.particles.enabled = False
    return engine


def random_shape(chance):
    width, height = sorted(chance.uniform(4, 50) for _ in range(2))
    corner = [(0, 0), (width, 0), (width, 4), (2, 4), (2, height + 4), (0, height + 4)]
    return chance.choice(
        [
            {"circle": width / 2},
            {"box": (width, height)},
            {"box": (height, width)},
            {"capsule": (width, height)},
            {"polygon": [(-width, 0), (width, 0), (0, height)]},
            {"polygon": corner},
        ]
    )


def add_lane(engine, chance, x, one_way, side):
    """Throws a body at a platform, from above if `side` is -1 and from below if it is 1."""
    tilt = chance.choice([0, chance.uniform(-25, 25)])
    motion = chance.choice(["none", "none", "velocity", "position"])
    drift = Vec2(chance.uniform(-100, 100), chance.uniform(-300, 80))
    surface = {"one_way": one_way, "friction": 1, "elasticity": chance.choice([0, 0.8])}
    if motion == "none":
        surface |= {"type": "static"}
    elif motion == "velocity":
        surface |= {"type": "kinematic", "velocity": drift}
    else:
        surface |= {"type": chance.choice(["static", "kinematic"])}
    platform = engine.spawn(
        transform={"position": (x, 0), "angle": tilt},
        shape={"box": (LANE / 2, chance.choice([1, 2, 6, 12, 40]))},
        body=surface,
    )
    speed = math.exp(chance.uniform(math.log(600), math.log(20_000)))
    start = Vec2(0, side * chance.uniform(90, 200)).rotated(tilt)
    body = {
        "velocity": Vec2(0, -side * speed).rotated(tilt + chance.uniform(-25, 25)),
        "angular_velocity": chance.choice([0, chance.uniform(-900, 900)]),
        "elasticity": chance.choice([0, 0.7]),
    }
    thrown = engine.spawn(
        transform={"position": Vec2(x, 0) + start, "angle": chance.choice([0, 45, x % 77])},
        shape=random_shape(chance),
        body=body,
    )
    return platform, thrown, drift if motion == "position" else None


def run_lanes(engine, seed, one_way, side, count=16):
    """Gives each thrown body's centre, in its platform's frame, a second later."""
    chance, rate = random.Random(seed), int(engine.settings.tick_rate)
    lanes = [add_lane(engine, chance, lane * LANE, one_way, side) for lane in range(count)]
    for _ in range(rate):
        for platform, _, drift in lanes:
            if drift is not None:
                path = f"{platform}/transform.position"
                engine.set(path, engine.get(path) + drift / rate)
        engine.step()
    physics = engine.physics
    return [
        physics.body(platform).world_to_local(physics.middle(thrown))
        for platform, thrown, _ in lanes
    ]


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", SEEDS)
def test_it_stops_from_above_whatever_an_ordinary_platform_stops(seed):
    ordinary, one_way = (run_lanes(make_world(seed), seed, kind, -1) for kind in (False, True))
    stopped = [lane for lane, place in enumerate(ordinary) if place.y < 0]
    assert len(stopped) > 10
    on_it = [lane for lane in stopped if abs(one_way[lane].x) < LANE / 4]
    assert [lane for lane in on_it if one_way[lane].y > 0] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_it_stops_nothing_from_below(seed):
    assert max(place.y for place in run_lanes(make_world(seed, gravity=0), seed, True, 1)) < 0


@pytest.mark.parametrize("speed", [400, 1500, 9000])
def test_a_jump_through_several_loses_no_way(weightless, speed):
    for level in range(1, 30):
        shelf = {"type": "static", "one_way": True}
        place = {"position": (0, -37 * level)}
        weightless.spawn(transform=place, shape={"box": (200, 6)}, body=shelf)
    hero = weightless.spawn(shape={"box": (16, 32)}, body={"velocity": (0, -speed)})
    weightless.step(20)
    assert weightless.physics.middle(hero).y == pytest.approx(-speed / 3)


@pytest.mark.parametrize("seed", range(4))
def test_a_body_slides_from_one_onto_the_next(seed):
    engine, chance = make_world(seed), random.Random(seed)
    shelf = {"type": "static", "one_way": True, "friction": 0}
    for index in range(40):
        engine.spawn(transform={"position": (16 * index, 4)}, shape={"box": (16, 8)}, body=shelf)
    sliders = [
        engine.spawn(
            transform={"position": (chance.uniform(0, 50), -5)},
            shape={"box": (10, 12)},
            body={"velocity": (chance.uniform(10, 90), 0), "fixed_rotation": True, "group": 1},
        )
        for _ in range(12)
    ]
    engine.step(int(engine.settings.tick_rate) * 2)
    assert max(engine.physics.middle(slider).y for slider in sliders) < -5


@pytest.mark.parametrize("more", [{}, {"destructible.break_speed": 1e6}])
def test_one_way_tiles_stop_a_fall_at_any_speed(tmp_path, more):
    tile = tag("tile", says({"one_way": True} | more), id=0)
    engine, chance = Maps(tmp_path).load(sheet(tile), cells("1" * 200)), random.Random(0)
    fallers = [
        engine.spawn(
            transform={"position": (chance.uniform(600, 1000), -100)},
            shape=random_shape(chance),
            body={"velocity": (0, speed), "group": 1, "mass": 1e-3, "elasticity": 0},
        )
        for speed in range(500, 5000, 150)
    ]
    engine.step(30)
    assert max(engine.physics.middle(faller).y for faller in fallers) < 0


@pytest.mark.parametrize("side", [-1, 1])
def test_rubble_lands_on_it_and_flies_through_it_from_below(weightless, side):
    shelf = {"type": "static", "one_way": True}
    weightless.spawn(shape={"box": (LANE, 4)}, body=shelf)
    crate = block(weightless, (0, 300 * side), body={"velocity": (0, -3000 * side)})
    weightless.destruction.shatter(crate, 200)
    weightless.step(30)
    pieces = weightless.destruction.pieces(crate)
    assert len(pieces) > 5
    assert max(weightless.physics.middle(piece).y for piece in pieces) < 0


def test_a_hosts_handler_can_still_let_a_body_through():
    def let_through(arbiter, *_):
        arbiter.process_collision = False

    engine = make_world(1)
    engine.physics.space.on_collision(7, None, begin=let_through)
    engine.spawn(shape={"box": (200, 10)}, body={"type": "static", "one_way": True})
    ghost = ball(engine, (0, -20))
    engine.set(f"{ghost}/body.collision_type", 7)
    engine.step(60)
    assert engine.physics.middle(ghost).y > 50
