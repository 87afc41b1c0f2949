import random

import pymunk
import pytest
from props import ball, ground, heard

from shardkit import CollisionBeginEvent, CollisionEndEvent, Engine


def test_a_collision_begins_once_lasts_through_sleep_and_a_restore_and_ends_once(engine):
    floor, dropped = ground(engine, elasticity=0), ball(engine, (30, 400), mass=2, tags="toy")
    begun, ended = heard(engine, CollisionBeginEvent, tag="toy"), heard(engine, CollisionEndEvent)
    others = heard(engine, CollisionBeginEvent, tag="other")
    engine.step(120)
    assert engine.physics.body(dropped).is_sleeping
    engine.restore(engine.snapshot())
    engine.step(5)
    (hit,) = begun
    assert (hit.a, hit.b, hit.sensor, hit.normal, ended, others) == (
        floor,
        dropped,
        False,
        (0, -1),
        [],
        [],
    )
    assert hit.point == pytest.approx((30, 500), abs=7)
    assert hit.impulse == pytest.approx(2 * (2 * 900 * 94) ** 0.5, rel=0.1)
    engine.despawn(dropped)
    engine.step(5)
    assert ended == [CollisionEndEvent(floor, dropped, False)]


def test_a_sensor_reports_and_stops_nothing(weightless):
    zone = weightless.spawn(shape={"box": (40, 40)}, body={"type": "static", "sensor": True})
    visitor = ball(weightless, (-60, 0), (120, 0))
    begun, ended = heard(weightless, CollisionBeginEvent), heard(weightless, CollisionEndEvent)
    weightless.step(60)
    assert [(e.a, e.b, e.sensor, e.impulse, e.normal) for e in begun] == [
        (zone, visitor, True, 0, (-1, 0))
    ]
    assert ended == [CollisionEndEvent(zone, visitor, True)]
    assert weightless.get(f"{visitor}/body.velocity") == (120, 0)


def test_a_hosts_body_is_reported_as_none():
    space = pymunk.Space()
    space.gravity = (0, 900)
    space.add(pymunk.Segment(space.static_body, (-50, 30), (50, 30), 2))
    engine = Engine(space=space)
    dropped, begun = ball(engine, (0, 0)), heard(engine, CollisionBeginEvent)
    engine.step(30)
    assert [(event.a, event.b) for event in begun] == [(dropped, None)]


def test_listening_changes_no_hash():
    engines = Engine(), Engine()
    heard(engines[0], CollisionBeginEvent)
    for engine in engines:
        ground(engine)
        ball(engine, (0, 490))
        engine.step(20)
    assert engines[0].state_hash() == engines[1].state_hash()


@pytest.mark.parametrize("count", [3, 40])
def test_overlapping_with_a_tag_finds_what_a_search_of_all_does(weightless, count):
    chance = random.Random(count)
    zone = weightless.spawn(
        shape={"box": [200, 200]}, body={"type": "static", "sensor": True, "mask": [0]}
    )
    for number in range(3 * count):
        weightless.spawn(
            tags=["a", "b"][number % 3 == 0],
            transform={"position": (chance.uniform(-150, 150), chance.uniform(-110, 110))},
            shape={"circle": 9},
            body={"categories": [number % 2]},
        )
    wanted = set(weightless.physics.overlapping(zone)) & set(weightless.tagged("b"))
    assert weightless.physics.overlapping(zone, "b") == sorted(wanted) != []
