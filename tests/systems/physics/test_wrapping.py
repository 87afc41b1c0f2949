"""With `settings.wrap`, jointed bodies cross the bounds together, and no joint feels it."""

import random

import pymunk
import pytest
from props import ball

from shardkit import Engine, Vec2

WIDTH, HEIGHT = 800, 600


def make_world(wraps, space=None):
    bounds = {"bounds": (0, 0, WIDTH, HEIGHT), "wrap": True} if wraps else {}
    return Engine(space=space, settings={"gravity": (0, 0), **bounds})


def add_train(engine, seed):
    """Makes a tree of balls that fly as one, with joints of ours and of a host's."""
    chance = random.Random(seed)
    velocity = Vec2(chance.uniform(500, 900), 0).rotated(chance.uniform(0, 360))
    cars = []
    for index in range(chance.randint(2, 6)):
        place = 300 + 30 * index, 300 + chance.uniform(-20, 20)
        car = ball(engine, place, velocity + Vec2(0, chance.uniform(-20, 20)))
        engine.set(f"{car}/body.group", 1)
        if cars:
            join(engine, chance, chance.choice(cars), car)
        cars.append(car)
    return cars


def join(engine, chance, one, other):
    kind = chance.choice(["pin", "pivot", "spring", "weld", "host's"])
    if kind == "host's":
        bodies = engine.physics.body(one), engine.physics.body(other)
        engine.physics.space.add(pymunk.PinJoint(*bodies))
    else:
        engine.spawn(joint={"type": kind, "a": one, "b": other})


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(12))
def test_an_assembly_stays_in_sight_and_moves_as_it_would_in_an_endless_world(seed):
    worlds = [make_world(wraps, pymunk.Space() if seed % 2 else None) for wraps in (True, False)]
    trains = [add_train(engine, seed) for engine in worlds]
    for _ in range(120):
        for engine in worlds:
            engine.step()
        wrapped, endless = (
            [engine.physics.middle(car) for car in cars]
            for engine, cars in zip(worlds, trains, strict=True)
        )
        shifts = [here - there for here, there in zip(wrapped, endless, strict=True)]
        assert max((shift - shifts[0]).length for shift in shifts) < 0.01
        for values, size in zip(zip(*wrapped, strict=True), (WIDTH, HEIGHT), strict=True):
            assert max(values) > -10
            assert min(values) < size + 10
    assert shifts[0].length > 500


def test_a_hosts_body_goes_along_with_what_it_is_jointed_to():
    engine = make_world(True, pymunk.Space())
    ship = ball(engine, (700, 300), (600, 0))
    trailer = pymunk.Body(1, 10)
    trailer.position, trailer.velocity = (670, 300), (600, 0)
    joint = pymunk.PinJoint(engine.physics.body(ship), trailer)
    engine.physics.space.add(trailer, pymunk.Circle(trailer, 5), joint)
    engine.step(30)
    assert engine.physics.middle(ship).x < 300
    assert engine.physics.middle(ship).x - trailer.position.x == pytest.approx(30)


def test_what_is_tied_to_the_world_stays_on_its_tether():
    engine = make_world(True)
    bob = ball(engine, (790, 200), (400, 0))
    engine.spawn(joint={"type": "pivot", "a": bob, "at": (790, 300)})
    farthest = 0
    for _ in range(90):
        engine.step()
        farthest = max(farthest, engine.physics.middle(bob).x)
        assert (engine.physics.middle(bob) - (790, 300)).length == pytest.approx(100, abs=3)
    assert farthest > 880


def test_a_joint_that_only_brakes_a_body_does_not_keep_it_from_wrapping():
    engine = make_world(True, pymunk.Space())
    puck = ball(engine, (700, 300), (600, 0))
    space = engine.physics.space
    brake = pymunk.PivotJoint(space.static_body, engine.physics.body(puck), (0, 0), (0, 0))
    brake.max_bias, brake.max_force = 0, 10
    space.add(brake)
    engine.step(30)
    assert engine.physics.middle(puck).x < 300


def test_a_restored_assembly_wraps_as_the_first_did():
    engine = make_world(True)
    cars = [ball(engine, (x, 300), (600, 0)) for x in (700, 740)]
    engine.spawn(joint={"type": "pin", "a": cars[0], "b": cars[1]})
    engine.step(9)
    astride = engine.snapshot()
    engine.step(20)
    first = [engine.physics.middle(car).x for car in cars]
    engine.restore(astride)
    engine.step(20)
    assert [engine.physics.middle(car).x for car in cars] == pytest.approx(first)
    assert max(first) < 300
