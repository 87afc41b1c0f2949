"""Nothing passes through what is solid, and what is stacked stands."""

import itertools
import math
import random
import tracemalloc

import pymunk
import pytest
from crashes import RATES, ROOM, between, room
from props import ball, block, ground, heard

from shardkit import CollisionBeginEvent, CollisionEndEvent, Engine, Transform, TriggerEvent, Vec2


def world(seed, **settings):
    engine = Engine(settings={"tick_rate": RATES[seed % 3], **settings})
    engine.particles.enabled = False
    return engine, random.Random(seed), RATES[seed % 3]


def assert_stay_in_the_room(engine, entities, ticks):
    for _ in range(ticks):
        engine.step()
        places = [engine.physics.middle(each) for each in entities if engine.exists(each)]
        assert max(abs(own) for place in places for own in place) < ROOM + 3


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(6))
def test_the_shards_of_a_blast_stay_in_a_sealed_room(seed):
    engine, chance, rate = world(seed)
    room(engine, chance.choice((4, 16)))
    at = (chance.uniform(-300, 300), chance.choice((0, ROOM - 45)))
    thing = block(engine, at, (90, 90), material=chance.choice(("glass", "stone")), chunks=160)
    engine.destruction.explode(Vec2(*at) - (0, 20), radius=150, impulse=between(chance, 100, 2000))
    engine.step()
    shards = engine.destruction.pieces(thing)
    assert len(shards) > 128
    assert_stay_in_the_room(engine, shards, rate)


@pytest.mark.parametrize("seed", range(18))
def test_thin_tilted_and_jointed_things_stay_in_a_sealed_room(seed):
    engine, chance, rate = world(seed)
    room(engine, chance.choice((2, 16)))
    velocity, things = Vec2(between(chance, 500, 5000), 0).rotated(chance.uniform(0, 360)), []
    for x in (-40, 40):
        body = {"velocity": velocity, "angular_velocity": chance.uniform(-900, 900)}
        things.append(
            engine.spawn(
                transform={"position": (x, 0), "angle": chance.uniform(0, 180)},
                shape={"box": (chance.uniform(10, 70), chance.uniform(1.5, 4))},
                body=body | {"mass": between(chance, 0.1, 1000)},
            )
        )
    if seed % 2:
        engine.spawn(
            joint={"type": chance.choice(("pin", "pivot")), "a": things[0], "b": things[1]}
        )
    assert_stay_in_the_room(engine, things, rate)


@pytest.mark.parametrize("seed", range(18))
def test_a_fast_paddle_knocks_what_is_in_its_way(seed):
    engine, chance, rate = world(seed, gravity=(0, 0))
    way, speed = Vec2(1, 0).rotated(angle := chance.uniform(0, 360)), between(chance, 600, 5000)
    struck = ball(engine, way * chance.uniform(100, 250), radius=chance.uniform(3, 12))
    paddle = engine.spawn(
        transform={"angle": angle},
        shape={"box": (chance.uniform(3, 12), 100)},
        body={"type": "kinematic", "velocity": way * speed},
    )
    engine.step(rate // 2)
    assert engine.physics.middle(paddle).dot(way) == pytest.approx(speed / 2)
    assert engine.physics.middle(struck).dot(way) > speed / 2


@pytest.mark.parametrize("seed", range(18))
def test_a_sensor_hears_what_crosses_it_within_a_step(seed):
    engine, chance, rate = world(seed, gravity=(0, 0), substeps=1 + seed % 2)
    begins, ends = heard(engine, CollisionBeginEvent), heard(engine, CollisionEndEvent)
    triggers, speed = heard(engine, TriggerEvent), between(chance, 800, 5000)
    engine.spawn(
        transform={"position": (chance.uniform(100, 250), 0), "angle": chance.uniform(-40, 40)},
        shape={"box": (2, 200)},
        body={"type": "static", "sensor": True},
        subsystems={"finish": {"line": {"type": "trigger_zone"}}},
    )
    shot = ball(engine, (0, 0), (speed, 0), radius=2)
    engine.step(rate // 2)
    assert engine.physics.middle(shot).x == pytest.approx(speed / 2)
    assert (len(begins), len(ends)) == (1, 1)
    assert [event.entered for event in triggers] == [True, False]


def test_a_hosts_handler_may_still_let_a_fast_body_through(weightless):
    def ignore(arbiter, space, data):
        arbiter.process_collision = False

    weightless.physics.space.on_collision(7, None, begin=ignore)
    floor = {"type": "static", "collision_type": 7}
    weightless.spawn(transform={"position": (200, 0)}, shape={"box": (10, 200)}, body=floor)
    shot = ball(weightless, (0, 0), (3000, 0))
    weightless.step(20)
    assert weightless.physics.middle(shot).x > 800


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rate", "space"), [(30, "own"), (60, "own"), (60, "awake"), (120, "own"), (60, "borrowed")]
)
def test_a_column_of_twenty_crates_stands_for_a_minute(rate, space):
    borrowed = pymunk.Space() if space == "borrowed" else None
    if borrowed:
        borrowed.gravity = 0, 900
    engine = Engine(settings={"tick_rate": rate}, space=borrowed)
    if space == "awake":
        engine.physics.space.sleep_time_threshold = float("inf")
    ground(engine, 0)
    fields = {"material": "wood", "pattern": "splinters", "chunks": 9}
    *_, top = (block(engine, (0, -22 - 44 * row), (44, 44), **fields) for row in range(20))
    engine.step(60 * rate)
    x, y = engine.physics.middle(top)
    assert abs(x) < 22
    assert y < -845


@pytest.mark.parametrize(
    ("side", "gap", "pixel"), [(20, 0.01, 1), (20.3, 0, 1), (20, 0, 0.02), (33.3, 0.05, 1)]
)
def test_a_column_stands_though_its_boxes_are_a_hair_apart(side, gap, pixel):
    engine = Engine(settings={"gravity": (0, 900 * pixel), "pixels_per_unit": 1 / pixel})
    square = {"box": (side * pixel, side * pixel)}
    for row in range(-1, 30):
        top = engine.spawn(
            transform={"position": (0, 10 - (side + gap) * pixel * row)},
            shape=square,
            body={"type": "static" if row < 0 else "dynamic"},
        )
    resting = 10 - side * pixel * 29
    for _ in range(15):
        engine.step(10)
        assert engine.physics.middle(top) == pytest.approx((0, resting), abs=3 * pixel)
    assert engine.physics.body(top).is_sleeping


def test_a_column_that_is_pushed_falls(engine):
    ground(engine, 0)
    *_, top = (block(engine, (0, -22 - 44 * row), (44, 44), material="metal") for row in range(12))
    engine.step(30)
    ball(engine, (-80, -330), (350, -50), mass=150, radius=14)
    engine.step(300)
    assert engine.physics.middle(top).y > -300


@pytest.mark.parametrize("kind", ["static", "kinematic"])
@pytest.mark.parametrize("seed", range(6))
def test_a_platform_that_is_moved_by_its_position_carries_its_rider(kind, seed):
    engine, chance, rate = world(seed, substeps=1 + seed // 3)
    lift = engine.spawn(shape={"box": (400, 20)}, body={"type": kind, "material": "wood"})
    rider = block(engine, (0, -25), (30, 30), material="wood")
    engine.step(2 * rate)
    pace = Vec2(chance.uniform(30, 70), 0).rotated(chance.uniform(0, 360))
    for _ in range(2 * rate):
        engine.component(lift, Transform).position += pace / rate
        engine.step()
    assert engine.physics.middle(lift) == pytest.approx(pace * 2)
    assert engine.physics.middle(rider) == pytest.approx(pace * 2 - (0, 25), abs=9)


@pytest.mark.parametrize("seed", range(30))
def test_what_is_dropped_lands(seed):
    engine, chance, rate = world(seed, gravity=(0, (900, 3000)[seed % 2]))
    ground(engine, 0)
    shape = chance.choice(({"box": (40, 40)}, {"circle": 20}))
    thing = engine.spawn(
        transform={"position": (0, -chance.uniform(50, 600))}, shape=shape, body={}
    )
    engine.step(3 * rate)
    assert engine.physics.middle(thing).y == pytest.approx(-20, abs=0.5)
    assert engine.physics.body(thing).velocity.length < 1


@pytest.mark.parametrize("frames", [[16], [17], [20], [33], [7], [17] * 59 + [50]], ids=str)
def test_a_lift_that_is_moved_in_every_frame_carries_its_rider_at_any_frame_rate(engine, frames):
    lift = engine.spawn(shape={"box": (400, 20)}, body={"type": "kinematic", "material": "wood"})
    rider, time = block(engine, (0, -25), (30, 30), material="wood"), 0.0
    for milliseconds in itertools.cycle(frames):
        if (time := time + milliseconds / 1000) > 4:
            break
        engine.component(lift, Transform).position = Vec2(60, -150) * (1 - math.cos(1.5 * time))
        if engine.update(milliseconds / 1000):
            offset = engine.physics.middle(rider) - engine.physics.middle(lift)
            assert offset == pytest.approx((0, -25), abs=8)


@pytest.mark.parametrize("rate", RATES)
def test_a_flipper_that_is_turned_by_its_angle_hits_the_ball(rate):
    engine = Engine(settings={"tick_rate": rate, "gravity": (0, 0)})
    outline = {"polygon": [(0, -6), (100, -6), (100, 6), (0, 6)]}
    flipper = engine.spawn(shape=outline, body={"type": "kinematic"})
    struck = ball(engine, (70, -30), radius=8)
    for _ in range(rate // 15):
        engine.component(flipper, Transform).angle -= 900 / rate
        engine.step()
    assert engine.physics.body(struck).velocity.length > 800


@pytest.mark.parametrize("speed", [400, 700, 1500])
def test_a_jump_through_a_one_way_platform_loses_no_way(weightless, speed):
    def from_above_only(arbiter, space, data):
        arbiter.process_collision = arbiter.bodies[1].velocity.y > 0

    weightless.physics.space.on_collision(7, None, pre_solve=from_above_only)
    floor = {"type": "static", "collision_type": 7}
    weightless.spawn(transform={"position": (0, -103)}, shape={"box": (200, 10)}, body=floor)
    hero = weightless.spawn(shape={"box": (16, 32)}, body={"velocity": (0, -speed)})
    for tick in range(1, 30):
        weightless.step()
        assert weightless.physics.middle(hero).y == pytest.approx(-speed * tick / 60)


def test_a_dense_crowd_of_fast_balls_takes_little_memory(weightless):
    chance = random.Random(0)
    for _ in range(150):
        velocity = chance.uniform(-3000, 3000), chance.uniform(-3000, 3000)
        ball(weightless, (chance.uniform(0, 30), chance.uniform(0, 30)), velocity, radius=25)
    tracemalloc.start()
    weightless.step()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100e6
