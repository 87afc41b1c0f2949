"""Breaking adds no energy, and is not dull for it."""

import math
import random

import crashes
import pygame
import pytest
from props import ball, block, energy, ground, moving_bodies

from shardkit import Body, Engine, Transform


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(54))
def test_a_random_crash_keeps_the_laws(seed):
    crashes.check(seed)


@pytest.mark.slow
def test_most_random_crashes_break_something():
    assert sum(crashes.check(seed) > 0 for seed in range(100, 112)) >= 6


@pytest.mark.parametrize("rate", crashes.RATES)
def test_a_shell_goes_through_glass_with_most_of_its_speed(rate):
    engine = Engine(settings={"gravity": (0, 0), "tick_rate": rate})
    pane = block(engine, (100, 0), (8, 160), material="glass", chunks=40, anchor="bottom")
    shell = ball(engine, (0, -20), (1200, 0), mass=20, radius=8)
    engine.step(rate // 3)
    assert len(engine.destruction.pieces(pane)) > 3
    assert engine.component(shell, Body).velocity.x > 0.75 * 1200


@pytest.mark.parametrize("rate", crashes.RATES)
def test_a_crushed_crate_scatters_to_both_sides(rate):
    engine = Engine(settings={"tick_rate": rate})
    ground(engine, 0)
    crate = block(engine, (0, -22), (44, 44), material="wood", pattern="splinters", chunks=9)
    engine.spawn(
        transform={"position": (0, -474)}, shape={"box": (60, 60)}, body={"material": "metal"}
    )
    engine.step(2 * rate)
    places = [engine.physics.middle(piece).x for piece in engine.destruction.pieces(crate)]
    assert min(places) < -45
    assert max(places) > 45


@pytest.mark.parametrize("seed", range(3))
def test_a_hill_that_drops_onto_a_clod_does_not_erupt(seed):
    chance, engine = random.Random(seed), Engine()
    drop = chance.uniform(45, 90)
    ground(engine, 0)
    block(engine, (chance.uniform(-90, 90), -5), (20, 10), material="dirt", chunks=1)
    hill = engine.spawn(
        transform={"position": (0, -drop)},
        shape={"polygon": [(-220, 0), (-80, -150), (70, -130), (220, 0)]},
        destructible={"material": "dirt", "chunks": 90, "seed": seed},
    )
    mass = engine.physics.body(hill).mass
    for _ in range(35):
        engine.step()
        sunk = sum(b.mass * b.local_to_world(b.center_of_gravity).y for b in moving_bodies(engine))
        assert energy(engine) < 1.1 * 900 * (mass * (drop + 70) + sunk)
    assert len(engine.destruction.pieces(hill)) > 1


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", [*range(18), 44, 118, 120, 150, 239, 595])
def test_a_random_crash_of_things_that_feel_load_keeps_the_laws(seed):
    crashes.check(seed, feels_load=True)


@pytest.mark.parametrize("impulse", [900, -900])
def test_a_chain_of_blasts_drives_nothing_faster_than_one_does(weightless, impulse):
    speck = ball(weightless, (0, 0), mass=0.01)
    weightless.burst(pygame.Surface((4, 4)), (0, 0), 0, chunks=1)
    for _ in range(6):
        x = weightless.component(speck, Transform).position.x
        weightless.destruction.explode((x - 100, 0), 1000, damage=0, impulse=impulse)
        weightless.step()
    before = weightless.shards.positions[0, 0]
    weightless.step()
    speed = math.copysign(1500, impulse)
    assert weightless.component(speck, Body).velocity.x == pytest.approx(speed)
    assert (weightless.shards.positions[0, 0] - before) * 60 == pytest.approx(speed, rel=0.05)
