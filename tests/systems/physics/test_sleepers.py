"""A large world that is mostly asleep is not read whole, and must notice what stirs it."""

import pymunk
import pytest
from props import ball, heard

from shardkit import Engine, Impact


@pytest.fixture
def asleep():
    engine = Engine()
    engine.spawn(transform={"position": (0, 20)}, shape={"box": (2e4, 20)}, body={"type": "static"})
    for index in range(320):
        engine.spawn(transform={"position": (index * 30, 5)}, shape={"box": (10, 10)}, body={})
    engine.step(90)
    assert engine.physics.core.bodies.sleepers.awake == {}
    return engine


def drop_a_hosts_ball(engine):
    ball = pymunk.Body(50, 500)
    ball.position, ball.velocity = (-14, 3), (300, 0)
    engine.physics.space.add(ball, pymunk.Circle(ball, 6))


STIRRINGS = {
    "velocity": lambda engine: setattr(engine.physics.body(2), "velocity", (0, -300)),
    "position": lambda engine: setattr(engine.physics.body(2), "position", (0, -100)),
    "impulse": lambda engine: engine.physics.body(2).apply_impulse_at_local_point((0, -60)),
    "gravity": lambda engine: engine.set("settings.gravity", (0, -900)),
    "the ground going": lambda engine: engine.despawn(1),
    "a host's body": drop_a_hosts_ball,
}


@pytest.mark.parametrize("how", STIRRINGS)
def test_the_poses_follow_a_body_that_is_woken(how, asleep):
    STIRRINGS[how](asleep)
    asleep.step(6)
    pose = tuple(asleep.poses.world[asleep.poses.row_of[2], :2])
    assert pose == tuple(asleep.physics.body(2).position) != pytest.approx((0, 5), abs=1)


def test_an_empty_space_notices_its_first_body():
    engine = Engine()
    engine.step(5)
    engine.spawn(shape={"circle": 5}, body={})
    engine.step(10)
    assert engine.poses.world[engine.poses.row_of[1], 1] > 10


@pytest.mark.parametrize("is_held_by_the_host", [False, True])
def test_a_sleeper_that_is_hurled_strikes_its_neighbour(asleep, is_held_by_the_host):
    impacts, body = heard(asleep, Impact), asleep.physics.body(2)
    asleep.step(2 * is_held_by_the_host)
    body.velocity = 4000, 0
    asleep.step(3)
    assert impacts[0].entities == (2, 3)
    assert impacts[0].speed == pytest.approx(4000, rel=0.02)
    assert asleep.physics.middle(2).x < asleep.physics.middle(3).x


def test_a_ball_among_sleepers_moves_as_in_a_small_world(asleep):
    def flight(engine):
        shot, impacts = ball(engine, (-60, -80), (90, 0)), heard(engine, Impact)
        engine.step(50)
        return [*engine.physics.middle(shot), *(own.speed for own in impacts)]

    few = Engine()
    few.spawn(transform={"position": (0, 20)}, shape={"box": (2e4, 20)}, body={"type": "static"})
    for index in range(5):
        few.spawn(transform={"position": (index * 30, 5)}, shape={"box": (10, 10)}, body={})
    few.step(90)
    assert flight(asleep) == pytest.approx(flight(few), abs=0.5)
