"""Scaled links, logic, lifetimes, projectiles, platforms, wrapping and joysticks."""

import random
from dataclasses import dataclass

import pygame
import pymunk
import pytest
from props import ball, block, ground, heard
from workshop import workshop

import shardkit as sk


def test_a_link_scales_and_offsets_through_a_save_and_a_reload(load, tmp_path):
    engine = load("""
        repositories: {n: {type: number, value: 2.2}}
        entities:
          a: {transform: {position: [10, 20]}}
          b:
            transform: {position: {from: a/transform.position, scale: [2, 0], offset: 1}}
            sprite: {layer: {from: n.value, scale: 2}}
            subsystems:
              s:
                one: {type: compare, b: 1}
                two: {type: compare, a: {from: one.less, scale: -3, offset: 10}}
    """)
    engine.save(tmp_path / "slot")
    engine.restore(tmp_path / "slot")
    engine.set("a/transform.position.x", 30)
    engine.step()
    found = [engine.get(f"b/{own}") for own in ("transform.position", "sprite.layer", "s/two.a")]
    assert found == [(61, 1), 4, 7]
    path = tmp_path / "scene.yaml"
    path.write_text(path.read_text().replace("scale: 2}", "scale: 10}"))
    engine.reload_scene()
    engine.link("a/transform.angle", "n.value", scale=10, offset=1)
    assert (engine.get("b/sprite.layer"), engine.get("a/transform.angle")) == (
        22,
        pytest.approx(23),
    )


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ("visible: {from: transform.angle, scale: 2}", "is for numbers"),
        ("layer: {from: transform.position, scale: 2}", "cannot be scaled"),
        ("layer: {from: transform.angle, scal: 2}", "did you mean 'scale'?"),
        ("layer: {from: transform.angle, scale: x}", "expected a number"),
    ],
)
def test_a_scale_that_makes_no_sense_is_refused(refusal, fields, words):
    assert words in refusal(f"entities: {{a: {{sprite: {{{fields}}}}}}}")


def test_a_query_leaves_out_what_has_a_type(engine):
    a, b, c = (engine.spawn(transform={}, **own) for own in ({}, {"body": {}}, {"sprite": {}}))
    assert [e for e, _ in engine.query(sk.Transform, without=sk.Body)] == [a, c]
    assert [e for e, _ in engine.query(sk.Transform, without=(sk.Body, sk.Sprite))] == [a]
    with pytest.raises(sk.SceneError, match="without takes"):
        engine.query(sk.Transform, without=b)


def test_logic_parts_compare_combine_latch_and_count(load):
    engine = load("""
        repositories: {x: {type: number}}
        entities:
          a:
            subsystems:
              s:
                high: {type: compare, a: {from: x.value}, b: 5}
                held: {type: latch, set: {from: high.greater}, reset: {from: times.reached}}
                times: {type: counter, up: {from: high.greater}, goal: 2}
                mix: {type: combine, a: {from: held.on}, b: {from: high.at_most}}
    """)
    seen = []
    for value in (0, 9, 9, 5, 9):
        engine.set("x.value", value)
        engine.step()
        seen.append([engine.get(f"a/s/{own}") for own in ("held.on", "times.count", "mix.both")])
    assert seen == [[0, 0, 0], [1, 1, 0], [1, 1, 0], [1, 1, 1], [0, 2, 0]]


@pytest.mark.parametrize("rate", [30, 120])
def test_a_lifetime_is_in_seconds_and_a_games_own_wins(rate):
    engine = sk.Engine(settings={"tick_rate": rate})
    spark = engine.spawn(lifetime={"seconds": 2})
    engine.step(2 * rate - 1)
    assert engine.exists(spark)
    engine.step()
    assert not engine.exists(spark)

    @dataclass
    class Lifetime:
        frames: int = 0

    engine.register_component("lifetime", Lifetime)
    own = engine.spawn(lifetime={"frames": 1})
    engine.step(3 * rate)
    assert engine.exists(own)


@pytest.mark.parametrize("sensor", [False, True])
@pytest.mark.parametrize("wall", [False, True])
def test_a_gunner_that_needs_sight_harms_only_what_it_sees(weightless, wall, sensor):
    engine = weightless
    shot = {
        "shape": {"circle": 2},
        "body": {"mass": 0.01, "sensor": sensor},
        "projectile": {"harm": 30},
    }
    engine.define("prefabs", {"shot": shot})
    life = {"life": {"health": {"type": "health"}}}
    target = ball(engine, (300, 0), radius=20, name="target", subsystems=life)
    parts = {
        "eye": {"type": "gunner", "target": target, "needs_sight": True},
        "gun": {"type": "gun", "projectile": "shot", "fire": {"from": "eye.fire"}},
    }
    turret = ball(engine, (0, 0), subsystems={"arm": parts})
    if wall:
        block(engine, (150, 0), anchor="bottom")
    engine.step(40)
    found = engine.get("target/vitals.points"), engine.get("target/vitals.hurt_by")
    assert found == ((100, None) if wall else (70, turret))
    assert len(engine.entities()) == 2 + wall


def test_a_shot_inherits_its_shooters_velocity(weightless):
    weightless.define("prefabs", {"shot": {"shape": {"circle": 2}, "body": {}}})
    gun = {"type": "gun", "projectile": "shot", "speed": 100, "fire": True, "inherit": 1}
    ball(weightless, (0, 0), (0, 70), subsystems={"arm": {"gun": gun}})
    shots = heard(weightless, sk.FireEvent)
    weightless.step()
    assert weightless.get(f"{shots[0].projectile}/body.velocity") == (100, 70)


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("is_borrowed", [False, True])
def test_a_one_way_platform_is_passed_from_below_and_stood_on(seed, is_borrowed):
    chance, space = random.Random(seed), pymunk.Space()
    space.gravity = 0, 900
    rate, speed = chance.choice((30, 60, 120)), chance.uniform(560, 2000)
    engine = sk.Engine(space=space if is_borrowed else None, settings={"tick_rate": rate})
    shelf = {"type": "static", "one_way": True, "elasticity": 0}
    engine.spawn(transform={"position": (0, 8)}, shape={"box": (300, 16)}, body=shelf)
    shape = chance.choice(({"circle": 10}, {"box": (20, 20)}, {"capsule": (12, 20)}))
    body = {"velocity": (0, -speed), "fixed_rotation": True}
    hero = engine.spawn(transform={"position": (0, 100)}, shape=shape, body=body)
    weak = ball(engine, (80, 60), (0, -290))
    engine.step(rate // 2)
    assert engine.physics.middle(hero).y < -10
    engine.restore(engine.snapshot())
    engine.step(rate * 5)
    assert engine.physics.middle(hero).y == pytest.approx(-10, abs=0.6)
    assert engine.physics.middle(weak).y > 100


def test_a_rect_passes_a_one_way_platform_from_below_and_the_side(engine):
    engine.spawn(shape={"box": (100, 16)}, body={"type": "static", "one_way": True})
    move = engine.physics.move_rect
    assert not move(pygame.Rect(0, 30, 9, 9), (0, -90)).ceiling
    assert not move(pygame.Rect(-90, 0, 9, 9), (90, 2)).entities
    assert move(pygame.Rect(0, -50, 9, 9), (0, 900)).rect.bottom == -8
    with pytest.raises(sk.SceneError, match="static or kinematic"):
        engine.spawn(body={"one_way": True})


@pytest.mark.parametrize(
    ("then", "end"), [("back", (60, 0)), ("stop", (60, -60)), ("loop", (17.6, -17.6))]
)
def test_a_mover_follows_its_path_and_carries_a_rider(engine, then, end):
    mover = {"path": [(60, 0), (60, -60)], "speed": 60, "then": then}
    lift = engine.spawn(shape={"box": (90, 10)}, body={"friction": 1}, mover=mover)
    rider = engine.spawn(transform={"position": (0, -15)}, shape={"box": (20, 20)}, body={})
    engine.step(180)
    assert engine.physics.middle(lift) == pytest.approx(end, abs=1)
    assert (engine.physics.middle(rider) - end - (0, -15)).length < 12


def test_what_leaves_wrapping_bounds_comes_in_on_the_other_side():
    engine = sk.Engine(settings={"gravity": (0, 0), "bounds": (0, 0, 200, 200), "wrap": True})
    rock = block(engine, (100, 100), (20, 20), body={"velocity": (300, -170)})
    engine.destruction.shatter(rock, 100)
    engine.step(300)
    places = [engine.physics.middle(each) for each in engine.destruction.pieces(rock)]
    assert len(places) == 12
    assert all(-9 < x < 209 and -9 < y < 209 for x, y in places)


def test_many_sensors_tell_what_few_would(engine):
    ground(engine, 20)
    sensor = {"type": "static", "sensor": True}
    coins = [
        engine.spawn(transform={"position": (x, 18)}, shape={"circle": 5}, body=sensor)
        for x in range(40, 800, 40)
    ]
    engine.step(5)
    begun, ended = (heard(engine, cls) for cls in (sk.CollisionBeginEvent, sk.CollisionEndEvent))
    engine.step(5)
    assert len(begun) == len(coins)
    puck = engine.spawn(
        transform={"position": (0, 14)},
        shape={"circle": 6},
        body={"velocity": (200, 0), "friction": 0},
    )
    engine.step(260)
    for events in (begun[len(coins) :], ended):
        assert [event.a for event in events if event.sensor and event.b == puck] == coins
    assert all(event.b == puck for event in ended)


def test_a_joystick_may_be_plugged_in_and_out_and_is_recorded(engine, tmp_path):
    pad = {"type": "joystick", "axes": {"run": "x"}, "buttons": {"jump": ["a", "up"]}}
    engine.spawn(name="hero", subsystems={"s": {"pad": pad, "second": pad | {"player": 1}}})
    recorder = engine.record(tmp_path / "run")

    def after(kind, **fields):
        engine.process_event(pygame.event.Event(kind, **{"instance_id": 7} | fields))
        engine.step(2)
        return [engine.get(f"hero/s/pad.{own}") for own in ("connected", "run", "jump", "active")]

    assert after(pygame.JOYAXISMOTION, axis=0, value=0.1) == [True, 0, False, False]
    assert after(pygame.JOYAXISMOTION, axis=0, value=-0.6) == [
        True,
        pytest.approx(-0.5),
        False,
        True,
    ]
    assert after(pygame.JOYHATMOTION, hat=0, value=(1, 1)) == [True, 1, True, True]
    assert after(pygame.JOYBUTTONDOWN, button=0, instance_id=9)[0] == engine.get(
        "hero/s/second.jump"
    )
    assert after(pygame.JOYDEVICEREMOVED) == [False, 0, False, False]
    assert after(pygame.JOYBUTTONDOWN, button=0, instance_id=11) == [True, 0, True, True]
    recorder.close()
    assert sk.Replay(tmp_path / "run", plugins=[workshop]).verify() is None


@pytest.mark.parametrize("damage", [{"energy": 1e7}, {"carve": 15}])
@pytest.mark.parametrize(("tag", "harms"), [("shot", True), ("hero", True), ("other", False)])
def test_damaged_by_knows_a_projectile_by_its_own_tags_and_its_shooters(
    weightless, damage, tag, harms
):
    shot = {"tags": "shot", "shape": {"circle": 2}, "body": {"mass": 0.01}, "projectile": damage}
    weightless.define("prefabs", {"shot": shot})
    gun = {"type": "gun", "projectile": "shot", "fire": True}
    ball(weightless, (0, 0), tags="hero", subsystems={"arm": {"gun": gun}})
    wall = block(weightless, (150, 0), anchor="bottom", damaged_by=[tag])
    weightless.step(30)
    assert (weightless.destruction.integrity(wall) < 1) == harms
