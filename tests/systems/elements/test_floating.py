"""Things float by Archimedes' law, in still water and in water that may flow."""

import random

import numpy as np
import pygame
import pytest
import shapely

import shardkit as sk
from shardkit import Engine, SceneError, Vec2

RATES = pytest.mark.parametrize("rate", [30, 60, 120])
BOTH = pytest.mark.parametrize("flows", [False, True])


def lake(rate=60, flows=False, **water):
    """Returns a lake from x = -400 to 400, with its surface at y = 0 and its bed at 200."""
    engine = Engine(settings={"tick_rate": rate})
    engine.add_walls([(-450, -300, 50, 550), (-400, 200, 800, 50), (400, -300, 50, 550)])
    middle = {"position": (0, 100)}
    engine.spawn(
        name="lake", transform=middle, shape={"box": (800, 200)}, water={"flows": flows, **water}
    )
    return engine


def run(engine, seconds):
    engine.step(round(seconds * engine.settings.tick_rate))


def drop(engine, at, shape, angle=0, **body):
    return engine.spawn(transform={"position": at, "angle": angle}, shape=shape, body=body)


def pose(engine, entity):
    return engine.component(entity, sk.Transform)


@RATES
@BOTH
def test_a_raft_has_the_draught_of_its_weight_and_its_loads(rate, flows):
    engine = lake(rate, flows)
    raft = drop(engine, (0, -20), {"box": (200, 30)}, material="ice")
    run(engine, 6)
    assert pose(engine, raft).position.y + 15 == pytest.approx(15, abs=0.3)
    assert engine.physics.body(raft).is_sleeping
    drop(engine, (0, -26), {"box": (20, 20)}, mass=6)
    run(engine, 6)
    assert pose(engine, raft).position.y + 15 == pytest.approx(25, abs=0.5)
    assert engine.physics.bodies_in().asleep.all()


@pytest.mark.parametrize("seed", range(8))
def test_any_outline_displaces_its_own_mass_and_floats_over_that(seed):
    chance = random.Random(seed)
    engine = lake(chance.choice([30, 60, 120]), flows=seed % 2 == 1)
    corners = [Vec2(chance.uniform(15, 60), 0).rotated(45 * number) for number in range(8)]
    share = chance.uniform(0.15, 0.9)
    mass = shapely.Polygon(corners).area * 0.003 * share
    thing = drop(
        engine, (0, chance.uniform(-150, 120)), {"polygon": corners}, 360 * share, mass=mass
    )
    run(engine, 25)
    outline = shapely.Polygon([pose(engine, thing).to_world(corner) for corner in corners])
    wet = shapely.clip_by_rect(outline, -999, 0, 999, 999)
    assert wet.area / outline.area == pytest.approx(share, abs=0.01)
    assert wet.centroid.x == pytest.approx(outline.centroid.x, abs=0.5)
    assert engine.physics.body(thing).is_sleeping


@RATES
def test_a_plank_rights_itself_and_a_beach_ball_comes_to_rest(rate):
    engine = lake(rate)
    plank = drop(engine, (-200, 0), {"box": (100, 14)}, 80, material="wood")
    light = drop(engine, (200, 150), {"circle": 20}, mass=0.001)
    heights = [engine.step() or pose(engine, light).position.y for _ in range(10 * rate)]
    assert abs(pose(engine, plank).angle) < 1
    assert min(heights) > -200
    assert heights[-1] == pytest.approx(-17, abs=1.5)
    assert engine.physics.bodies_in().asleep.all()


@BOTH
def test_wood_and_ice_float_and_the_other_materials_sink(flows):
    engine = lake(flows=flows)
    names = ["wood", "ice", "stone", "concrete", "glass", "metal", "dirt"]
    things = [
        drop(engine, (-300 + 90 * n, 60), {"box": (40, 20)}, material=m)
        for n, m in enumerate(names)
    ]
    run(engine, 10)
    depths = [round(pose(engine, thing).position.y) for thing in things]
    assert depths == [3, 0, 190, 190, 190, 190, 190]


def test_a_stone_sinks_alike_at_any_tick_rate_and_splashes_once():
    depths = []
    for rate in (30, 60, 120):
        engine, splashes = lake(rate), []
        engine.on(sk.SplashEvent, splashes.append)
        stone = drop(engine, (30, -100), {"circle": 10}, material="stone")
        run(engine, 0.6)
        assert engine.particles.count > 5
        run(engine, 0.7)
        (splash,) = splashes
        assert (splash.entity, splash.position) == (stone, pytest.approx((30, 0)))
        assert splash.speed == pytest.approx(400, rel=0.08)
        depths.append(pose(engine, stone).position.y)
    assert min(depths) > 60
    assert max(depths) < 190
    assert np.ptp(depths) < 12


def test_a_sleeping_raft_follows_the_tide_and_falls_when_the_water_goes():
    engine = lake()
    raft = drop(engine, (0, 0), {"box": (80, 20)}, material="ice")
    run(engine, 2)
    assert engine.physics.body(raft).is_sleeping
    engine.set("lake/transform.position", (0, 60))
    run(engine, 5)
    assert pose(engine, raft).position.y == pytest.approx(-40, abs=0.5)
    engine.despawn(engine.entity("lake"))
    run(engine, 2)
    assert pose(engine, raft).position.y == pytest.approx(190, abs=0.5)


@pytest.mark.parametrize(("material", "depth"), [("wood", 0), ("stone", 196)])
def test_shards_float_or_sink_and_come_to_rest(material, depth):
    engine = lake()
    picture = pygame.Surface((40, 40))
    engine.burst(
        picture, pygame.Rect(0, -80, 40, 40), 60, material=material, rubble={"lifetime": 99}
    )
    run(engine, 10)
    before = engine.shards.positions
    assert len(before) > 4
    assert before[:, 1] == pytest.approx(depth, abs=7)
    engine.step(20)
    assert (engine.shards.positions == before).all()


@pytest.mark.slow_after_the_first
@RATES
@pytest.mark.parametrize("mass", [1.5, 5])
def test_a_walker_swims_down_along_and_up_and_leaps_out(rate, mass):
    engine = lake(rate)
    engine.add_walls([(200, -15, 200, 215)])
    legs = {"s": {"legs": {"type": "walker"}}}
    hero = engine.spawn(
        name="hero", shape={"capsule": (20, 40)}, body={"mass": mass}, subsystems=legs
    )

    def hold(seconds, **keys):
        for key in ("move", "jump", "drop"):
            engine.set(f"hero/s/legs.{key}", keys.get(key, 0 if key == "move" else False))
        run(engine, seconds)
        return pose(engine, hero).position

    assert hold(2, drop=True).y > 170
    assert engine.get("hero/s/legs.swimming")
    assert 100 < hold(1, move=1, drop=True).x < 135
    assert hold(2.5, move=1, jump=True).y < 20
    for _ in range(3):
        hold(0.04, move=1)
        hold(0.4, move=1, jump=True)
    assert hold(1) == pytest.approx((300, -35), abs=95)
    assert engine.get("hero/s/legs.grounded")
    assert not engine.get("hero/s/legs.swimming")


def test_things_float_on_the_ocean_of_a_planet(weightless):
    engine = weightless
    pull = {"attractor": {"strength": 700}, "force_zone": {"gravity": True}}
    engine.spawn(shape={"circle": 200}, body={"type": "static"}, **pull)
    engine.spawn(shape={"circle": 300}, water={})
    floats = [
        drop(engine, Vec2(240, 0).rotated(a), {"circle": 10}, material="ice")
        for a in (10, 170, 260)
    ]
    run(engine, 6)
    assert [pose(engine, each).position.length for each in floats] == pytest.approx(
        [300] * 3, abs=1
    )
    assert engine.water.depth((0, 260)) == pytest.approx(40, abs=0.5)


@BOTH
def test_a_world_in_metres_with_y_up_floats_alike(flows):
    engine = Engine(settings={"gravity": (0, -10)})
    for at, size in (((0, -2.5), (12, 1)), ((-4.5, 0), (1, 4)), ((4.5, 0), (1, 4))):
        engine.spawn(transform={"position": at}, shape={"box": size}, body={"type": "static"})
    engine.spawn(transform={"position": (0, -1)}, shape={"box": (8, 2)}, water={"flows": flows})
    raft = drop(engine, (0, 0.5), {"box": (1, 0.3)}, material="wood")
    run(engine, 6)
    assert pose(engine, raft).position.y == pytest.approx(-0.05, abs=0.005)
    assert (engine.water.area, engine.water.depth((1, -1.5))) == pytest.approx((16, 1.5))


@BOTH
def test_it_tints_what_is_in_it_but_not_the_ground_and_its_surface_moves(flows):
    engine = lake(flows=flows)
    red = {"color": "red"}
    for x, kind in ((-50, "dynamic"), (50, "static")):
        body = {"type": kind, "material": "metal"}
        engine.spawn(
            transform={"position": (x, 180)}, shape={"box": (40, 40)}, body=body, sprite=red
        )
    pictures = []
    for _ in range(2):
        engine.step(20)
        screen = pygame.Surface((200, 300))
        engine.draw(screen, sk.Camera((0, 100)))
        pictures.append(pygame.surfarray.array3d(screen).astype(int))
    sunk, fixed, water, air = (
        pictures[1][at] for at in ((50, 230), (150, 230), (100, 150), (100, 30))
    )
    assert sunk[0] > 80
    assert sunk[2] > 80
    assert fixed[2] == 0
    assert water[2] > water[0]
    assert not air.any()
    assert (pictures[1][:, 60:205, 2] > 80).all()
    assert (pictures[0][:, 45:55] != pictures[1][:, 45:55]).any()


def test_depth_and_area_leave_out_the_ground():
    engine = lake()
    engine.add_walls([(0, 150, 100, 300)])
    assert engine.water.area == pytest.approx(800 * 200 - 100 * 50)
    assert [engine.water.depth(at) for at in ((-9, 70), (0, -1), (500, 70))] == [70, 0, 0]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, "needs a shape"),
        ({"shape": {"circle": 5}, "body": {}}, "solid body"),
        ({"shape": {"box": (1e8, 5)}, "water": {"flows": True}}, "at most 100,000 px wide"),
        ({"shape": {"box": (9e4, 9e4)}, "water": {"flows": True}}, "at most 1,000,000,000"),
        ({"shape": {"circle": 5}, "water": {"density": 1e9}}, "at most 1000"),
        ({"water": {"inflow": 5}}, "flows: true"),
        ({"shape": {"circle": 5}, "body": {"sensor": True}}, "would fall"),
    ],
)
def test_water_that_cannot_work_is_refused(engine, keys, said):
    with pytest.raises(SceneError, match=said):
        engine.spawn(**{"water": {}} | keys)
    assert not engine.entities()


@pytest.mark.slow_after_the_first
@RATES
@pytest.mark.parametrize("mass", [0.3, 2, 5])
def test_a_walker_treads_water_and_leaps_alike_whenever_it_presses(rate, mass):
    heights = []
    for wait in (0, 0.1, 0.2):
        engine = lake(rate)
        parts = {"feet": {"legs": {"type": "walker"}}}
        hero = engine.spawn(shape={"capsule": (20, 40)}, body={"mass": mass}, subsystems=parts)
        legs = engine.subsystem(hero, "feet").parts["legs"]
        legs.jump = True
        run(engine, 2 + wait)
        seen = set()
        for _ in range(rate // 2):
            engine.step()
            seen.add(legs.swimming)
        assert seen == {True}
        legs.jump = False
        engine.step()
        legs.jump = True
        run(engine, 0.35)
        heights.append(-pose(engine, hero).position.y)
    assert min(heights) > max(max(heights) - 5, 45)


def test_a_current_carries_a_boat_that_lies_high_and_a_very_light_one_rests():
    engine = lake(30)
    light = drop(engine, (0, -50), {"box": (80, 20)}, mass=0.05)
    run(engine, 10)
    assert engine.physics.body(light).is_sleeping
    boat = drop(engine, (-300, -5), {"box": (60, 20)}, mass=1)
    current = {"directional": {"acceleration": (200, 0)}, "force_zone": {}}
    engine.spawn(transform={"position": (0, 100)}, shape={"box": (800, 200)}, **current)
    run(engine, 3)
    assert engine.component(boat, sk.Body).velocity.x == pytest.approx(55, abs=8)


@RATES
def test_what_has_water_harm_drowns_by_the_second(rate):
    engine = lake(rate)
    for name, y, harm in ("diver", 100, 20), ("fish", 100, 0), ("gull", -200, 20):
        parts = {"life": {"health": {"type": "health", "water_harm": harm}}}
        place = {"transform": {"position": (0, y)}, "body": {"type": "kinematic"}}
        engine.spawn(name=name, shape={"circle": 5}, subsystems=parts, **place)
    run(engine, 2)
    points = [engine.get(f"{name}/vitals.points") for name in ("diver", "fish", "gull")]
    assert points == pytest.approx([60, 100, 100])


def test_the_drops_of_a_splash_stop_at_the_ground(engine):
    engine.add_walls([(-400, 20, 800, 200)])
    engine.spawn(transform={"position": (0, 10)}, shape={"box": (800, 20)}, water={})
    drop(engine, (0, -200), {"box": (40, 40)}, material="stone")
    depths = []
    for _ in range(90):
        engine.step()
        depths += [pool.living()[1].max() for _, pool in engine.particles.pools() if pool.count]
    assert 0 < max(depths) < 23
