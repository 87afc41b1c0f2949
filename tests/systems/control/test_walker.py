"""The walker, the mover and `move_rect`, over random ground, speeds and tick rates."""

import math
import random

import pygame
import pymunk
import pytest
from props import hashes

from shardkit import Body, Engine, Vec2

SHAPES = [{"capsule": (20, 40)}, {"box": (20, 40)}]
RATES = [30, 60, 120]


def solid(engine, outline, **body):
    return engine.spawn(shape={"polygon": outline}, body={"type": "static", **body})


def slab(engine, left, top, right, bottom, **body):
    return solid(engine, [(left, top), (right, top), (right, bottom), (left, bottom)], **body)


def hero(engine, feet, shape=SHAPES[0], body=(), **walker):
    return engine.spawn(
        name="hero",
        transform={"position": (feet[0], feet[1] - 20)},
        shape=shape,
        body={"mass": 2, **dict(body)},
        subsystems={"player": {"legs": {"type": "walker", **walker}}},
    )


def legs(engine, field):
    return engine.get(f"hero/player/legs.{field}")


def feet(engine):
    return engine.get("hero/transform.position") + Vec2(0, 20)


def random_case(seed, **settings):
    rng = random.Random(seed)
    rate = rng.choice(RATES)
    return rng, rate, Engine(settings={"tick_rate": rate, **settings})


def random_ground(rng):
    """Level stretches, slopes and single steps that a walker of the default kind can pass."""
    points = [(-100, 0), (50, 0)]
    while points[-1][0] < 1000:
        x, y = points[-1]
        if rng.random() < 0.4:
            step = rng.uniform(-7.5, 7.5)
            points += [(x + 25, y), (x + 25, y + step), (x + 50, y + step)]
        else:
            run = rng.uniform(25, 120)
            points.append((x + run, y + run * math.tan(math.radians(rng.uniform(-45, 45)))))
    return [*points, (points[-1][0] + 2000, points[-1][1])]


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(24))
def test_it_runs_over_slopes_and_steps_at_its_speed_and_never_leaves_them(seed):
    rng, rate, engine = random_case(seed)
    ground = random_ground(rng)
    solid(engine, [*ground, (ground[-1][0], 2000), (-100, 2000)])
    speed = rng.uniform(120, 400)
    hero(engine, (0, 0), rng.choice(SHAPES), speed=speed, move=1)
    length = sum(map(math.dist, ground[1:-2], ground[2:-1])) + 50
    for _ in range(round(rate * (length / speed * 1.1 + 0.2))):
        engine.step()
        assert legs(engine, "grounded"), feet(engine)
    assert feet(engine).x >= ground[-2][0]


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("way", [1, -1])
def test_it_walks_up_and_down_stairs(seed, way):
    rng, rate, engine = random_case(seed)
    rise, tread = rng.uniform(3, 8), rng.uniform(9, 30)
    slab(engine, -900, 0, 0, 200)
    for stair in range(10):
        right = (stair + 1) * tread + (900 if stair == 9 else 0)
        slab(engine, stair * tread, -(stair + 1) * rise, right, 200)
    start = (-30, 0) if way > 0 else (10 * tread + 30, -10 * rise)
    speed = rng.uniform(60, 300)
    hero(engine, start, rng.choice(SHAPES), speed=speed, move=way)
    for _ in range(round(rate * ((10 * tread + 80) / speed * 1.3 + 0.2))):
        engine.step()
        assert legs(engine, "motion") == "run", feet(engine)
    assert feet(engine).y == pytest.approx(-10 * rise if way > 0 else 0, abs=0.5)


@pytest.mark.parametrize("seed", range(12))
def test_it_stops_at_a_wall_or_a_high_step_and_is_never_inside(seed):
    rng, rate, engine = random_case(seed)
    slab(engine, -500, 0, 500, 100)
    slab(engine, 200, -rng.choice([11, 16, 200]), 200 + rng.choice([2, 50]), 0)
    hero(engine, (0, -rng.uniform(0, 30)), rng.choice(SHAPES), speed=rng.uniform(150, 600), move=1)
    for _ in range(rate * 2):
        engine.step()
        assert feet(engine).x <= 190.5
        assert feet(engine).y <= 0.5
    assert feet(engine) == pytest.approx((190, 0), abs=0.5)


def test_it_pushes_a_crate_and_does_not_sink_into_one_that_cannot_move(engine):
    slab(engine, -500, 0, 500, 100)
    slab(engine, 200, -100, 250, 0)
    crate = engine.spawn(
        transform={"position": (60, -20)}, shape={"box": (40, 40)}, body={"mass": 2}
    )
    hero(engine, (0, 0), move=1)
    engine.step(240)
    assert engine.get(f"{crate}/transform.position.x") == pytest.approx(180, abs=1)
    assert feet(engine).x == pytest.approx(150, abs=1.5)


@pytest.mark.parametrize("seed", range(12))
def test_it_rides_a_lift_from_its_first_tick_through_every_turn(seed):
    rng, rate, engine = random_case(seed)
    path = [(rng.uniform(-150, 150), rng.uniform(-150, 150)) for _ in range(3)]
    mover = {"path": path, "speed": rng.uniform(50, 700), "wait": rng.choice([0, 0.1])}
    body = {"one_way": rng.random() < 0.5}
    lift = engine.spawn(
        transform={"position": (0, 5)}, shape={"box": (80, 10)}, body=body, mover=mover
    )
    hero(engine, (0, 0), rng.choice(SHAPES))
    for _ in range(rate * 3):
        engine.step()
        assert feet(engine) - engine.get(f"{lift}/transform.position") == pytest.approx(
            (0, -5), abs=1
        )
        assert legs(engine, "motion") == "idle"


def test_it_rides_a_lift_that_the_game_moves(engine):
    lift = engine.spawn(
        transform={"position": (0, 5)}, shape={"box": (80, 10)}, body={"type": "kinematic"}
    )
    hero(engine, (0, 0))
    for tick in range(200):
        place = (60 * math.sin(tick / 15), 5 + 60 * math.sin(tick / 10))
        engine.set(f"{lift}/transform.position", place)
        engine.step()
        assert feet(engine) - place == pytest.approx((0, -5), abs=1)


@pytest.mark.parametrize("rate", RATES)
def test_it_lands_where_it_jumped_on_a_moving_platform(rate):
    engine = Engine(settings={"tick_rate": rate})
    mover = {"path": [(3000, 0)], "speed": 150}
    raft = engine.spawn(transform={"position": (0, 5)}, shape={"box": (80, 10)}, mover=mover)
    hero(engine, (0, 0), jump=True)
    engine.step(rate // 3)
    assert feet(engine).y < -70
    engine.step(rate)
    assert feet(engine) - engine.get(f"{raft}/transform.position") == pytest.approx((0, -5), abs=1)


def test_in_the_air_it_brakes_its_own_run_and_not_a_throw(engine):
    slab(engine, -500, 0, 5000, 100)
    thrown = hero(engine, (0, 0), move=1)
    engine.step(20)
    engine.component(thrown, Body).apply_impulse((600, -1200))
    engine.step(5)
    assert engine.get("hero/body.velocity.x") == pytest.approx(520)
    engine.set("hero/player/legs.move", 0)
    engine.step(30)
    assert engine.get("hero/body.velocity.x") == pytest.approx(300)
    assert not legs(engine, "grounded")


def test_a_weak_jet_lifts_it_off_the_ground(engine):
    slab(engine, -500, 0, 500, 100)
    body = engine.component(hero(engine, (0, 0)), Body)
    for _ in range(60):
        body.apply_force((0, -2 * 1100))
        engine.step()
    assert feet(engine).y == pytest.approx(-100, abs=8)


def test_it_swings_on_a_rope_as_a_plain_body_does(engine):
    engine.spawn(joint={"type": "slide", "a": hero(engine, (150, 280)), "at": (0, 0)})
    assert min(feet(engine).x for _ in range(120) if not engine.step()) < -135


@pytest.mark.parametrize("seed", range(10))
def test_it_drops_through_one_platform_for_each_press(seed):
    rng, rate, engine = random_case(seed)
    gap = rng.choice([16, 32, 100])
    for level in (0, gap):
        for left in range(-64, 64, 16):
            slab(engine, left, level, left + 16, level + rng.choice([4, 16]), one_way=True)
    slab(engine, -500, 2 * gap, 500, 2 * gap + 50)
    hero(engine, (rng.uniform(-20, 20), 0), rng.choice(SHAPES))
    engine.step(5)
    for level in (gap, 2 * gap, 2 * gap):
        engine.set("hero/player/legs.drop", True)
        engine.step(rate)
        assert feet(engine).y == pytest.approx(level, abs=0.5)
        engine.set("hero/player/legs.drop", False)
        engine.step()


def test_it_leaves_a_ledge_on_the_level_and_a_stander_falls_asleep(engine):
    slab(engine, -500, 0, 100, 400)
    walker = hero(engine, (0, 0))
    engine.step(90)
    assert engine.physics.body(walker).is_sleeping
    engine.set("hero/player/legs.move", 1)
    while legs(engine, "grounded"):
        engine.step()
    assert engine.get("hero/body.velocity") == pytest.approx((220, 20), abs=25)


def test_it_falls_through_what_a_handler_lets_it_through(engine):
    slab(engine, -500, 0, 0, 50)
    slab(engine, 0, 0, 500, 50, collision_type=7)

    def let_through(arbiter, *_):
        arbiter.process_collision = False

    engine.physics.space.on_collision(7, None, begin=let_through)
    hero(engine, (-50, 0), move=1)
    engine.step(60)
    assert feet(engine).y > 100


def test_it_walks_in_a_space_that_the_host_steps():
    space = pymunk.Space()
    space.gravity = 0, 900
    engine = Engine(space=space)
    solid(engine, [(-300, 0), (0, 0), (400, 231), (900, 231), (900, 330), (-300, 330)])
    hero(engine, (-100, 0), move=1)
    for _ in range(180):
        space.step(1 / 60)
        engine.physics.after_step(1 / 60)
        assert legs(engine, "grounded")
    assert feet(engine).y == pytest.approx(231, abs=0.5)


@pytest.mark.parametrize("stop", ["disable", "remove"])
def test_it_gives_its_body_back_as_it_was(engine, stop):
    walker = hero(engine, (0, 0), body={"friction": 0.9, "elasticity": 0.3})
    engine.step(3)
    if stop == "disable":
        engine.enable_subsystem(walker, "player", False)
    else:
        engine.remove_subsystem(walker, "player")
    engine.step()
    body = engine.physics.body(walker)
    (shape,) = body.shapes
    assert (shape.friction, shape.elasticity) == (0.9, 0.3)
    assert body.moment < math.inf


def test_it_stands_up_again_when_it_is_switched_back_on(engine):
    slab(engine, -500, 0, 500, 100)
    walker = hero(engine, (0, 0))
    engine.step(3)
    engine.enable_subsystem(walker, "player", False)
    engine.set("hero/body.angular_velocity", 300)
    engine.step(90)
    assert abs(engine.get("hero/transform.angle")) > 45
    engine.enable_subsystem(walker, "player", True)
    engine.step(20)
    assert engine.get("hero/transform.angle") == 0
    assert feet(engine).y == pytest.approx(0, abs=0.5)


def test_a_restored_walker_goes_on_as_it_would_have(engine):
    mover = {"path": [(100, -80)], "speed": 200}
    engine.spawn(transform={"position": (0, 5)}, shape={"box": (400, 10)}, mover=mover)
    hero(engine, (-100, 0), move=0.4)
    engine.step(37)
    saved = engine.snapshot()
    engine.step(60)
    expected = feet(engine)
    engine.restore(saved)
    first = hashes(engine, 60)
    assert feet(engine) == pytest.approx(expected, abs=0.2)
    engine.restore(saved)
    assert hashes(engine, 60) == first


@pytest.mark.parametrize("seed", range(9))
def test_a_mover_is_where_its_speed_and_waits_put_it_at_any_tick_rate(seed):
    rng, rate, engine = random_case(seed)
    speed, wait = rng.uniform(50, 900), rng.choice([0, 0.013, 0.05])
    path = [(x, 0) for x in range(7, 1400, 7)]
    mover = {"path": path, "speed": speed, "wait": wait, "then": "stop"}
    lift = engine.spawn(shape={"box": (9, 9)}, mover=mover)
    engine.step(rate)
    legs_done, seconds = divmod(1, wait + 7 / speed)
    expected = 7 * legs_done + max(seconds - wait, 0) * speed
    assert engine.get(f"{lift}/transform.position.x") == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_a_rect_rides_a_lift_up_and_down(seed):
    rng, rate, engine = random_case(seed)
    mover = {"path": [(0, -300)], "speed": rng.uniform(50, 400), "wait": 0.2}
    body = {"one_way": seed % 2 == 0}
    lift = engine.spawn(
        transform={"position": (0, 5)}, shape={"box": (80, 10)}, body=body, mover=mover
    )
    rect = pygame.Rect(0, -30, 20, 30)
    for _ in range(rate * 3):
        engine.step()
        moved = engine.physics.move_rect(rect, (0, rng.choice([0.5, 1])))
        rect = moved.rect
        assert moved.ground
        assert rect.bottom == pytest.approx(engine.get(f"{lift}/transform.position.y") - 5, abs=1.1)


@pytest.mark.parametrize(("height", "mass"), [(4, 0.3), (6, 1), (8, 1), (8, 3), (3, 2.5)])
@pytest.mark.parametrize("rate", [60, 120])
def test_it_is_never_sped_up_by_what_it_pushes(height, mass, rate):
    engine = Engine(settings={"tick_rate": rate})
    slab(engine, -500, 0, 9000, 100)
    engine.spawn(
        transform={"position": (80, -height / 2)}, shape={"box": (30, height)}, body={"mass": mass}
    )
    hero(engine, (0, 0), move=1)
    engine.step(rate * 3)
    assert feet(engine).x < 3 * 220 + 15


@pytest.mark.parametrize("rate", RATES)
def test_it_stops_under_a_ceiling_that_slopes_down(rate):
    engine = Engine(settings={"tick_rate": rate})
    slab(engine, -500, 0, 900, 100)
    solid(engine, [(0, -60), (400, -10), (400, -200), (0, -200)])
    hero(engine, (0, 0), move=1)
    engine.step(rate * 2)
    assert feet(engine) == pytest.approx((160, 0), abs=3)
    assert feet(engine).y < 0.5


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("left", [-140, -16])
def test_it_drops_one_row_of_stacked_tiles(engine, shape, left):
    engine.add_tiles(["=" * 9] * 3, 32, {"=": {"body": {"one_way": True}}}, topleft=(left, 0))
    hero(engine, (0, 0), shape)
    engine.step(5)
    engine.set("hero/player/legs.drop", True)
    engine.step(60)
    assert feet(engine).y == pytest.approx(32, abs=0.5)
