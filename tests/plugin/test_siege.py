"""The whole path, from a scene file to pieces and constraints."""

import pymunk
import pytest
from props import heard

from shardkit import Body, Engine, FireEvent, Joint, JointEvent, SplitEvent, Transform


@pytest.fixture
def siege(scenes):
    return Engine.from_file(scenes / "two_guns.yaml")


def test_two_identical_guns_keep_their_own_rate_and_ammunition(siege):
    shots = {"left_gun": [], "right_gun": []}
    siege.on(FireEvent, lambda event: shots[event.subsystem].append(siege.tick))
    siege.step(50)
    assert siege.get("tank/left_gun/weapon.ammo") == 8
    assert siege.get("tank/right_gun/weapon.ammo") == 1
    siege.step(400)
    assert shots == {"left_gun": list(range(1, 300, 30)), "right_gun": [1, 46, 91]}
    assert siege.get("tank/left_gun/weapon.ammo") == siege.get("tank/right_gun/weapon.ammo") == 0


def test_shells_break_bricks_off_and_the_wall_keeps_its_body(siege):
    wall, splits = siege.entity("wall"), heard(siege, SplitEvent)
    body = siege.physics.body(wall)
    siege.step(50)
    assert splits[0].source == splits[0].pieces[0] == wall
    assert siege.physics.body(wall) is body
    assert body.body_type == pymunk.Body.STATIC
    bricks = set(siege.destruction.pieces(wall)) - {wall}
    assert len(bricks) > 5
    assert all(siege.component(brick, Body).type == "dynamic" for brick in bricks)
    assert sum(abs(siege.component(brick, Transform).angle) > 20 for brick in bricks) > 3


def test_the_rod_follows_the_brick_that_it_hangs_from(siege):
    wall, rod, events = siege.entity("wall"), siege.entity("rod"), heard(siege, JointEvent)
    length = siege.get("rod/joint.length")
    siege.destruction.shatter(wall)
    siege.step()
    joint = siege.component(rod, Joint)
    assert joint.a != wall
    left, top, right, bottom = siege.bounds(joint.a)
    assert left <= 820 <= right
    assert top <= 390 <= bottom < top + 11
    assert [(event.joint, event.kind, event.a) for event in events] == [(rod, "changed", joint.a)]
    siege.step(420)
    start, end = siege.physics.joints.ends(joint)
    assert (start - (820, 390)).length > 50
    assert (start - end).length == pytest.approx(length, abs=1)


def test_a_borrowed_space_is_left_as_it_was(scenes):
    space = pymunk.Space()
    space.gravity, space.iterations = (0, 700), 7
    host = pymunk.Body(1, 10)
    space.add(host, pymunk.Circle(host, 5))
    with Engine.from_file(scenes / "two_guns.yaml", space=space) as engine:
        engine.step(90)
        engine.restore(engine.snapshot())
        assert engine.physics.space is space
        assert engine.destruction.splits > 0
        assert engine.physics.entity_of(host) is None
    assert (space.gravity, space.iterations) == ((0, 700), 7)
    assert space.sleep_time_threshold == float("inf")
    assert (list(space.bodies), len(space.shapes), len(space.constraints)) == ([host], 1, 0)


def test_a_host_that_steps_its_own_space_gets_ticks_and_damage(scenes):
    space = pymunk.Space()
    space.gravity = (0, 900)
    engine = Engine.from_file(scenes / "two_guns.yaml", space=space)
    for _ in range(90 * 4):
        space.step(1 / 240)
        engine.after_step(1 / 240)
    assert engine.tick == 90
    assert engine.destruction.splits > 0


def test_loading_a_scene_again_gives_the_same_run(siege, scenes):
    siege.step(120)
    first = [transform.position for _, transform in siege.query(Transform)]
    siege.load_scene(scenes / "two_guns.yaml")
    siege.step(120)
    assert [transform.position for _, transform in siege.query(Transform)] == first
