"""The quick tests that spare most fast bodies a close look never change what happens."""

import random
from unittest import mock

import numpy as np
import pymunk
import pytest
from crashes import RATES, ROOM, between, room

from shardkit import Body, Engine, Transform, Vec2
from shardkit.systems.physics.stepping.sweep import sweeper


def brawl(seed):
    """Returns a room in which rubble, planks, hooks and balls fly about, and a ledge in it."""
    chance = random.Random(seed)
    engine = Engine(settings={"tick_rate": RATES[seed % 3], "seed": seed})
    engine.particles.enabled = False
    room(engine, chance.choice((4, 40)))

    def somewhere():
        position = chance.uniform(-300, 300), chance.uniform(-300, 300)
        return {"position": position, "angle": chance.uniform(0, 180)}

    ledge = engine.spawn(transform=somewhere(), shape={"box": (200, 8)}, body={"type": "static"})
    engine.spawn(
        transform=somewhere(), shape={"circle": 60}, body={"type": "static", "sensor": True}
    )
    hook = [(0, 0), (70, 0), (70, 6), (8, 6), (8, 40), (0, 40)]
    for shape in ({"box": (80, 5)}, {"circle": 9}, {"polygon": hook}, {"capsule": (8, 40)}):
        velocity = Vec2(between(chance, 200, 2000), 0).rotated(chance.uniform(0, 360))
        body = {"velocity": velocity, "angular_velocity": chance.uniform(-900, 900)}
        engine.spawn(transform=somewhere(), shape=shape, body=body)
    block = engine.spawn(
        transform=somewhere(),
        shape={"box": (70, 70)},
        destructible={"material": "stone", "chunks": 20},
    )
    engine.destruction.shatter(block, speed=between(chance, 300, 1200))
    return engine, ledge


def play(seed):
    engine, ledge = brawl(seed)
    hashes = []
    for tick in range(40):
        if tick == 10:
            engine.component(ledge, Transform).position = 0, 200
        if tick in (20, 25):
            engine.component(ledge, Body).type = "dynamic" if tick == 20 else "static"
        engine.step()
        hashes.append(engine.state_hash())
    return hashes


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(12))
def test_a_close_look_at_every_fast_body_changes_nothing(seed, monkeypatch):
    usual = play(seed)
    monkeypatch.setattr(sweeper, "without_the_clear", lambda _, __, fast, *___: fast)
    monkeypatch.setattr(sweeper.FastBody, "may_overshoot", lambda _: True)
    assert play(seed) == usual


@pytest.mark.parametrize("seed", range(3))
def test_the_boxes_of_static_shapes_follow_every_change(seed):
    engine, chance = Engine(), random.Random(seed)
    dirt = {"material": "dirt", "anchor": "bottom"}
    engine.spawn(transform={"position": (0, 300)}, shape={"box": (400, 100)}, destructible=dirt)
    walls = []
    for _ in range(30):
        place = chance.uniform(-200, 200), chance.uniform(-200, 200)
        action = chance.randrange(6) if walls else 0
        if action == 0:
            wall = {"shape": {"box": (30, 9)}, "body": {"type": "static"}}
            walls.append(engine.spawn(transform={"position": place}, **wall))
        elif action == 1:
            engine.despawn(walls.pop(0))
        elif action == 2:
            engine.component(chance.choice(walls), Transform).position = place
        elif action == 3:
            engine.component(chance.choice(walls), Body).type = chance.choice(("static", "dynamic"))
        elif action == 4:
            engine.destruction.carve((place[0], 250), 15)
        else:
            engine.restore(engine.snapshot())
        engine.step()
        while (boxes := engine.physics.core.bodies.static_boxes.catch_up()) is None:
            pass
        shapes = engine.physics.space.shapes
        expected = [shape.bb for shape in shapes if shape.body.body_type == pymunk.Body.STATIC]
        known = boxes[~np.isnan(boxes[:, 0])].round(3).tolist()
        assert sorted(known) == sorted(np.round(expected, 3).tolist())


def test_what_flies_in_the_open_or_rolls_along_gets_no_close_look(engine):
    room(engine, 40)
    engine.spawn(
        transform={"position": (-350, ROOM - 10)}, shape={"circle": 10}, body={"velocity": (900, 0)}
    )
    block = engine.spawn(shape={"box": (90, 90)}, destructible={"material": "stone", "chunks": 60})
    engine.destruction.shatter(block, speed=600)
    engine.step(8)
    rays = mock.patch.object(sweeper, "allowed_move", wraps=sweeper.allowed_move)
    solver = mock.patch.object(sweeper, "OvershootSolver", wraps=sweeper.OvershootSolver)
    with rays as cast, solver as solved:
        engine.step(5)
    assert cast.call_count < 30
    assert not solved.called
