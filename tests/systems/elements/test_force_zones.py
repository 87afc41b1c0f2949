"""Forces act on bodies and shards, and a planet says which way is down."""

import math
import random
from dataclasses import dataclass

import numpy as np
import pygame
import pymunk
import pytest

import shardkit as sk
from shardkit import Engine, SceneError, Vec2
from shardkit.extend import Influence
from shardkit.systems.physics.space.pymunk_internals import BodyMemory, address_of

RATES = pytest.mark.parametrize("rate", [30, 60, 120])
PULL = 700


def world(rate=60, gravity=(0, 900), **settings):
    return Engine(settings={"tick_rate": rate, "gravity": gravity, **settings})


def run(engine, seconds):
    engine.step(round(seconds * engine.settings.tick_rate))


def ball(engine, at, **body):
    return engine.spawn(transform={"position": at}, shape={"circle": 8}, body=body)


def place(engine, entity):
    return engine.component(entity, sk.Transform).world_position


def speed(engine, entity):
    return engine.component(entity, sk.Body).velocity


def planet(rate=60, radius=200, **keys):
    engine = world(rate, (0, 0))
    keys = keys or {"body": {"type": "static"}}
    pull = {"attractor": {"strength": PULL}, "force_zone": {"gravity": True}}
    engine.spawn(name="planet", shape={"circle": radius}, **pull, **keys)
    return engine


def burst(engine, at):
    picture = pygame.Surface((30, 30))
    picture.fill("red")
    engine.burst(picture, pygame.Rect(at[0] - 15, at[1] - 15, 30, 30), 30, rubble={"lifetime": 99})


def flying_shards(engine):
    before = engine.shards.positions
    engine.step(10)
    return int((before != engine.shards.positions).any(axis=1).sum())


def test_the_struct_of_a_body_is_as_pymunk_has_it():
    space = pymunk.Space()
    space.sleep_time_threshold, space.idle_speed_threshold = 0.5, 1
    bodies = [pymunk.Body(1, 1) for _ in range(3)]
    space.add(*bodies)
    memory = BodyMemory(np.array([address_of(body) for body in bodies]))
    for _ in range(20):
        memory.keep_awake(np.array([1]))
        space.step(0.1)
    assert [body.is_sleeping for body in bodies] == [True, False, True]
    assert memory.awake().tolist() == [1]
    memory.add_forces(np.array([2]), np.array([3 + 4j]), np.array([5.0]), np.zeros(1), np.zeros(1))
    assert (bodies[2].force, bodies[2].torque, bodies[2].is_sleeping) == ((3, 4), 5, True)


@RATES
def test_a_wind_accelerates_only_what_is_in_its_shape_and_has_its_tag(rate):
    engine = world(rate, (0, 0))
    zone = {"force_zone": {"tag": "leaf"}, "directional": {"acceleration": (100, 0)}}
    engine.spawn(shape={"box": (100, 1000)}, transform={"angle": 90}, **zone)
    inside, outside, untagged = (ball(engine, at) for at in ((300, -40), (0, 200), (-300, 0)))
    for entity in inside, outside:
        engine.set_tags(entity, ["leaf"])
    run(engine, 0.5)
    assert speed(engine, inside) == pytest.approx((0, 50))
    assert speed(engine, outside) == speed(engine, untagged) == (0, 0)


def test_a_zone_with_a_tag_moves_the_pieces_of_what_has_it(weightless):
    weightless.spawn(force_zone={"tag": "leaf"}, directional={"acceleration": (100, 0)})
    leaf = weightless.spawn(tags=["leaf"], shape={"box": (60, 60)}, destructible={"chunks": 4})
    weightless.destruction.shatter(leaf)
    run(weightless, 1)
    pieces = weightless.destruction.pieces(leaf)
    assert len(pieces) == 4
    assert all(speed(weightless, piece).x > 70 for piece in pieces)


@pytest.mark.slow_after_the_first
@RATES
def test_an_orbit_has_its_period_and_keeps_its_radius(rate):
    engine = planet(rate)
    moon = ball(engine, (400, 0), velocity=(0, math.sqrt(PULL * 400)))
    period = math.tau * math.sqrt(400 / PULL)
    radii = []
    for _ in range(round(10 * period * rate)):
        engine.step()
        radii.append(place(engine, moon).length)
    assert 385 < min(radii) < max(radii) < 415
    assert abs(place(engine, moon).angle) < 8


@RATES
@pytest.mark.parametrize("seed", range(2))
def test_what_lies_on_a_planet_sleeps_and_wakes_when_the_pull_changes(rate, seed):
    chance = random.Random(seed)
    engine = planet(rate)
    for number in range(10):
        at = Vec2(chance.uniform(230, 300), 0).rotated(36 * number)
        size = chance.uniform(15, 40), chance.uniform(15, 40)
        engine.spawn(transform={"position": at}, shape={"box": size}, body={})
    run(engine, 9)
    bodies = engine.physics.bodies_in()
    assert bodies.asleep.all()
    assert (np.hypot(*bodies.positions.T) < 222).all()
    engine.set("planet/attractor.strength", -PULL)
    run(engine, 0.7)
    assert (np.hypot(*engine.physics.bodies_in().positions.T) > 300).all()


def test_nothing_falls_asleep_in_flight_under_a_weak_pull():
    engine = planet()
    ball(engine, (0, -208))
    slow = ball(engine, (0, 500), gravity_scale=0.005)
    run(engine, 6)
    assert speed(engine, slow).y == pytest.approx(-PULL * 0.005 * 6, rel=0.02)
    assert place(engine, slow).y < 450


@RATES
def test_a_body_has_its_own_gravity_scale_and_drag(rate):
    engine = world(rate)
    hovers, sinks = ball(engine, (0, 0), gravity_scale=0), ball(engine, (50, 0), drag=6)
    rises = ball(engine, (100, 0), gravity_scale=-0.5)
    run(engine, 3)
    assert place(engine, hovers) == pytest.approx((0, 0), abs=1e-6)
    assert engine.physics.bodies_in().asleep.tolist() == [True, False, False]
    assert speed(engine, sinks).y == pytest.approx(150)
    assert speed(engine, rises).y == pytest.approx(-1350)
    engine.component(hovers, sk.Body).gravity_scale = 1
    run(engine, 1)
    assert speed(engine, hovers).y == pytest.approx(900)


def test_a_sleeper_falls_when_the_zone_that_held_it_goes(engine):
    zone = engine.spawn(force_zone={}, directional={"acceleration": (0, -900)})
    thing = ball(engine, (0, 0))
    run(engine, 1)
    assert engine.physics.bodies_in().asleep.all()
    engine.despawn(zone)
    run(engine, 1)
    assert speed(engine, thing).y == pytest.approx(900)


def test_a_games_own_force_and_its_own_influence_act():
    @dataclass
    class Gust(sk.Force):
        def apply(self, cloud, place, time, dt):
            cloud.vx[:] += 100 * dt * (time >= 2)

    class Updraught(Influence):
        def push(self, things, dt):
            things.accelerations -= 900j

    engine = Engine(plugins=[lambda app: app.register_component("gust", Gust)])
    engine.spawn(force_zone={}, gust={})
    handle = engine.physics.add_influence(Updraught())
    thing = ball(engine, (0, 0))
    run(engine, 3)
    assert speed(engine, thing) == pytest.approx((100, 0), abs=12)
    handle.disconnect()
    run(engine, 1)
    assert speed(engine, thing).y == pytest.approx(900)


def test_a_force_of_the_game_comes_on_top_of_a_zones(weightless):
    weightless.spawn(force_zone={}, directional={"acceleration": (60, 0)})
    thing = ball(weightless, (0, 0), mass=1)
    weightless.component(thing, sk.Body).apply_force((60, 0))
    weightless.physics.body(thing).force = 0, 120
    weightless.step()
    assert speed(weightless, thing) == pytest.approx((2, 2))


def test_a_host_that_steps_its_own_space_gets_the_forces():
    space = pymunk.Space()
    engine = Engine(space=space)
    engine.spawn(force_zone={}, directional={"acceleration": (60, 0)})
    thing = ball(engine, (0, 0))
    for _ in range(60):
        space.step(1 / 60)
        engine.after_step(1 / 60)
    assert speed(engine, thing).x == pytest.approx(60)


@RATES
def test_shards_fall_to_a_planet_and_rest_on_it(rate):
    engine = planet(rate)
    for angle in (0, 100, 230):
        burst(engine, Vec2(300, 0).rotated(angle))
    run(engine, 7)
    assert engine.shards.count > 10
    assert (abs(np.hypot(*engine.shards.positions.T) - 205) < 6).all()
    assert not flying_shards(engine)


def test_a_wind_that_rises_blows_resting_shards_away(engine):
    engine.add_walls([(-2000, 0, 9000, 50)])
    burst(engine, (0, -20))
    engine.spawn(name="wind", force_zone={}, directional={"acceleration": (20, 0)})
    run(engine, 3)
    assert not flying_shards(engine)
    engine.set("wind/directional.acceleration", (1500, 0))
    run(engine, 1.5)
    assert (engine.shards.positions[:, 0] > 200).all()


@pytest.mark.slow_after_the_first
@RATES
@pytest.mark.parametrize("start", [-90, 20, 135])
def test_a_walker_goes_round_a_planet_upright_and_jumps_away_from_it(rate, start):
    engine = planet(rate)
    legs = {"s": {"legs": {"type": "walker", "speed": 200}}}
    at = {"position": Vec2(222, 0).rotated(start)}
    hero = engine.spawn(
        name="hero", transform=at, shape={"capsule": (20, 40)}, body={}, subsystems=legs
    )
    run(engine, 0.5)
    engine.set("hero/s/legs.move", 1)
    turned = 0
    for _ in range(7 * rate):
        before = place(engine, hero)
        engine.step()
        now = place(engine, hero)
        turned += math.remainder(now.angle - before.angle, 360)
        assert engine.get("hero/s/legs.grounded")
        assert abs(math.remainder(engine.get("hero/transform.angle") - now.angle - 90, 360)) < 4
    assert turned == pytest.approx(math.degrees(7 * 200 / 220), rel=0.06)
    engine.set("hero/s/legs.move", 0)
    run(engine, 1.5)
    stood = place(engine, hero)
    run(engine, 1)
    assert place(engine, hero) == pytest.approx(stood, abs=0.1)
    engine.set("hero/s/legs.jump", True)
    heights = [engine.step() or place(engine, hero).length for _ in range(rate)]
    assert max(heights) == pytest.approx(300, abs=6)


@pytest.mark.parametrize("angle", [0, 90, 200])
def test_soil_piles_toward_the_middle_of_a_planet(angle):
    soil = {"material": "dirt", "anchor": {"circle": 20}, "islands": "crumble", "chunks": 80}
    engine = planet(destructible=soil)
    ground = engine.entity("planet")
    area = engine.physics.collider(ground).area
    ring = [
        Vec2(r, 0).rotated(angle + a) for r, a in ((250, -12), (170, -12), (170, 12), (250, 12))
    ]
    inner = [Vec2(r, 0).rotated(angle + a) for r, a in ((250, -9), (183, -9), (183, 9), (250, 9))]
    engine.destruction.carve_area([*ring, *inner[::-1]])
    engine.step(2)
    without_the_island = engine.physics.collider(ground).area
    run(engine, 5)
    assert engine.destruction.pieces(ground) == [ground]
    assert without_the_island + 500 < engine.physics.collider(ground).area < area
    assert engine.destruction.material_at(Vec2(175, 0).rotated(angle)) == "dirt"


@pytest.mark.parametrize("angle", [0, 110, 250])
@pytest.mark.parametrize(("reach", "stands"), [(20, True), (260, False)])
def test_a_structure_on_a_planet_weighs_toward_it(angle, reach, stands):
    engine = planet(radius=1000)
    gallows = [(-20, 0), (-20, -160), (reach + 1, -160), (reach + 1, -140), (20, -140), (20, 0)]
    stone = {"material": "stone", "anchor": "bottom", "stress": True, "chunks": 40}
    at = {"position": Vec2(0, -1000).rotated(angle), "angle": angle}
    thing = engine.spawn(transform=at, shape={"polygon": gallows}, destructible=stone)
    run(engine, 2)
    assert (engine.destruction.integrity(thing) == 1) == stands


def test_grass_grows_all_round_a_planet():
    engine = world(gravity=(0, 0))
    engine.define("materials", {"dirt": {"top": {"color": (0, 255, 0), "width": 8}}})
    pull = {"attractor": {}, "force_zone": {"gravity": True}}
    soil = {"material": "dirt", "anchor": {"circle": 20}}
    engine.spawn(transform={"position": (500, 0)}, shape={"circle": 90}, destructible=soil, **pull)
    screen = pygame.Surface((200, 200))
    engine.draw(screen, sk.Camera((500, 0)))
    for angle in range(0, 360, 15):
        grass, soil = (
            screen.get_at(tuple(map(round, Vec2(r, 0).rotated(angle) + Vec2(100, 100))))
            for r in (87, 78)
        )
        assert grass.g > 2 * grass.r
        assert soil.g < soil.r


def test_a_zone_with_no_force_says_so_and_its_shape_is_not_drawn(engine):
    with pytest.warns(RuntimeWarning, match="no effect without a force"):
        engine.spawn(force_zone={}, shape={"box": (50, 50)})
    screen = pygame.Surface((60, 60), pygame.SRCALPHA)
    engine.draw(screen, sk.Camera((0, 0)))
    assert not screen.get_bounding_rect()
    with pytest.raises(SceneError, match="at most 1000"):
        ball(engine, (0, 0), gravity_scale=1e9)


@pytest.mark.parametrize(
    ("zone", "shot"),
    [
        ({"directional": {"acceleration": (-300, 0)}, "force_zone": {}}, {}),
        ({"attractor": {"strength": 300}, "force_zone": {"gravity": True}}, {}),
        ({"drag": {}, "force_zone": {}}, {}),
        ({}, {"gravity_scale": 0.5}),
        ({}, {"drag": 2}),
        (
            {"shape": {"box": (9, 2000)}, "body": {"type": "static", "categories": [2]}},
            {"mask": [1]},
        ),
    ],
)
def test_a_guns_arc_is_where_its_shot_goes(zone, shot):
    engine = world()
    engine.define("prefabs", {"shell": {"shape": {"circle": 3}, "body": shot}})
    engine.spawn(transform={"position": (200, 300)}, **zone)
    part = {"type": "gun", "projectile": "shell", "speed": 600, "aim": -45}
    engine.spawn(name="cannon", transform={}, subsystems={"arms": {"gun": part}})
    gun = engine.get("cannon/arms/gun")
    arc, fired = gun.arc(), []
    engine.on(sk.FireEvent, fired.append)
    gun.fire = True
    while not fired:
        engine.step()
    run(engine, 1)
    assert (place(engine, fired[0].projectile) - arc[20]).length < 15
    assert len(arc) > 40


def test_a_weightless_body_stays_put_from_the_hosts_first_step():
    space = pymunk.Space()
    space.gravity = 0, 900
    engine = Engine(space=space)
    balloon = ball(engine, (0, 0), gravity_scale=0)
    for _ in range(60):
        space.step(1 / 60)
        engine.after_step(1 / 60)
    assert place(engine, balloon).length < 1e-6
