import copy
import math

import pymunk
import pytest
from props import ball, ground

from shardkit import Body, Engine, SceneError, Transform


def test_views_are_current_and_writes_reach_pymunk(weightless):
    entity = ball(weightless, (10, 20), (60, 0))
    transform, body = (weightless.component(entity, cls) for cls in (Transform, Body))
    rigid = weightless.physics.body(entity)
    weightless.step()
    assert transform.position == (11, 20)
    assert weightless.poses.world[weightless.poses.row_of[entity]].tolist() == [11, 20, 0, 60, 0, 0]
    transform.angle, body.angular_velocity, body.mass, body.friction = 30, 90, 2, 0.25
    assert (rigid.angle, rigid.angular_velocity) == (math.radians(30), math.pi / 2)
    assert (rigid.mass, rigid.moment, *(shape.friction for shape in rigid.shapes)) == (2, 36, 0.25)
    rigid.position = (5, 5)
    assert (transform.position, transform.angle) == ((5, 5), 30)


@pytest.mark.parametrize("value", [-1, math.nan, math.inf, 1e300, "heavy", True, (1, 2, 3)])
@pytest.mark.parametrize("field", ["mass", "friction", "elasticity", "type", "velocity", "group"])
def test_no_bad_number_reaches_pymunk(weightless, field, value):
    entity = ball(weightless, (0, 0))
    before = weightless.state_hash()
    with pytest.raises(SceneError, match=field):
        setattr(weightless.component(entity, Body), field, value)
    with pytest.raises(SceneError, match=field):
        weightless.spawn(body={field: value})
    assert weightless.state_hash() == before


def test_mass_follows_the_material_and_shape_until_it_is_set(engine):
    engine.spawn(name="a", shape={"box": (10, 20)}, body={"material": "stone"})
    assert engine.get("a/body.mass") == pytest.approx(1)
    engine.set("a/shape.circle", 10)
    assert engine.get("a/body.mass") == pytest.approx(0.005 * math.pi * 100)
    assert [type(shape) for shape in engine.physics.space.shapes] == [pymunk.Circle]
    engine.set("a/body.mass", 3)
    engine.set("a/body.material", "ice")
    assert (engine.get("a/body.mass"), engine.get("a/body.friction")) == (3, 0.05)


def test_a_body_changes_type_with_its_joints_waiting(engine):
    ball(engine, (0, 0), name="bob")
    rope = engine.spawn(joint={"type": "pin", "a": "bob", "at": (100, 0)})
    engine.set("bob/body.type", "static")
    engine.step(10)
    assert (engine.get("bob/transform.position"), engine.physics.joints.constraints(rope)) == (
        (0, 0),
        [],
    )
    engine.set("bob/body.type", "dynamic")
    engine.step(25)
    position = engine.get("bob/transform.position")
    assert position.y > 50
    assert (position - (100, 0)).length == pytest.approx(100, abs=3)


def test_a_notch_stays_empty(engine):
    cup = [(-50, 0), (-30, 0), (-30, 80), (30, 80), (30, 0), (50, 0), (50, 100), (-50, 100)]
    engine.spawn(shape={"polygon": cup}, body={"type": "static"})
    dropped = ball(engine, (0, -50))
    engine.step(90)
    assert engine.get(f"{dropped}/transform.position.y") == pytest.approx(74, abs=0.5)


def test_a_force_acts_for_the_whole_tick_however_many_substeps():
    engine = Engine(settings={"gravity": (0, 0), "substeps": 4})
    body = engine.component(ball(engine, (0, 0), mass=2), Body)
    body.apply_force((120, 0))
    engine.step(2)
    assert body.velocity == pytest.approx((1, 0))


def test_a_torque_turns_a_body_for_one_tick(weightless):
    body = weightless.component(weightless.spawn(shape={"circle": 10}, body={"mass": 2}), Body)
    body.apply_torque(6000)  # against a moment of 100
    weightless.step(2)
    assert body.angular_velocity == pytest.approx(math.degrees(1))


@pytest.mark.parametrize(
    ("path", "value"), [("transform.position.y", 700), ("body.mask", 0), ("body.sensor", True)]
)
def test_what_slept_on_a_floor_that_changes_wakes(engine, path, value):
    ground(engine)
    sleeper = ball(engine, (0, 494))
    engine.step(90)
    assert engine.physics.body(sleeper).is_sleeping
    engine.set(f"ground/{path}", value)
    engine.step(60)
    assert engine.get(f"{sleeper}/transform.position.y") > 600


def test_spawning_and_despawning_in_a_hosts_callback_is_safe():
    space = pymunk.Space()
    space.gravity = (0, 900)
    engine = Engine(space=space)
    floor, dropped, made = ground(engine), ball(engine, (0, 490)), []

    def begin(*_):
        engine.despawn(dropped)
        engine.set("ground/transform.position.x", 5)
        made.append(ball(engine, (0, 0)))

    space.on_collision(begin=begin)
    engine.step(15)
    assert [engine.physics.entity_of(body) for body in space.bodies] == [floor, *made]
    assert len(made) == 1


def test_gravity_can_be_set_on_either_side(engine):
    engine.set("settings.gravity", (0, 10))
    assert engine.physics.space.gravity == (0, 10)
    engine.physics.space.gravity = (3, 0)
    engine.step()
    assert engine.get("settings.gravity") == (3, 0)


def test_a_copy_is_detached_and_a_stale_or_misspelled_write_is_refused(engine):
    entity = ball(engine, (1, 2))
    transform, body = (engine.component(entity, cls) for cls in (Transform, Body))
    for duplicate in (copy.copy, copy.deepcopy):
        duplicate(transform).position, duplicate(body).mass = (9, 9), 1
    assert (transform.position, body.mass) == ((1, 2), 8)
    with pytest.raises(SceneError, match="did you mean 'velocity'"):
        body.velocty = (1, 0)
    engine.restore(engine.snapshot())
    for component, name in ((transform, "angle"), (body, "mass")):
        with pytest.raises(SceneError, match="has left its entity"):
            setattr(component, name, 1)


def test_a_body_whose_motion_overflows_is_named_and_removed(engine):
    engine.physics.body(ball(engine, (0, 0), name="wild")).velocity = (math.inf, math.nan)
    tame = ball(engine, (500, 0))
    with pytest.warns(RuntimeWarning, match="'wild' was despawned"):
        engine.step()
    engine.step()
    assert engine.entities() == [tame]
