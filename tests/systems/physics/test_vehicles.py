"""Wheels on springs, groups for each copy of a prefab, and circles that are round."""

import itertools

import pytest
import shapely
from props import ground, heard, outline

import shardkit as sk
from shardkit import Body, Engine, Joint, SceneError, Transform


@pytest.fixture
def stocked(load):
    return load("include: stock")


def rig(engine, **joint):
    wheels = {
        name: {
            "transform": {"position": (x, 30)},
            "shape": {"circle": 10},
            "body": {"mass": 1, "friction": 2},
            "joint": {"type": "wheel", "b": "..", "damping": 40} | joint,
        }
        for name, x in (("front", 40), ("back", -40))
    }
    ground(engine, top=40)
    return engine.spawn(name="rig", shape={"box": (100, 10)}, body={"mass": 4}, children=wheels)


@pytest.mark.parametrize(("stiffness", "sag"), [(300, 6), (900, 2), (10, 12)])
def test_a_wheels_spring_gives_by_hookes_law_as_far_as_its_travel(engine, stiffness, sag):
    rig(engine, stiffness=stiffness)
    engine.step(120)
    assert engine.get("rig/front/transform.position") == pytest.approx((40, 30 - sag), abs=0.4)
    if sag < 12:
        assert engine.get("rig/front/joint.load") == pytest.approx(2 * 900, rel=0.05)
    assert engine.get("rig/front/joint.torque") == 0


def test_a_wheels_motor_drives_it(engine):
    frame = rig(engine, stiffness=900, motor_speed=573, motor_torque=5000)
    engine.step(120)
    assert engine.component(frame, Body).velocity.x == pytest.approx(100, rel=0.03)


def test_an_overloaded_wheel_comes_off(engine):
    rig(engine, stiffness=900, break_force=1000)
    events = heard(engine, sk.JointEvent)
    engine.step(60)
    assert [event.kind for event in events] == ["broken"] * 2


def test_the_stock_car_drives_over_a_bump_and_goes_on_after_a_restore(stocked):
    ground(stocked, top=36)
    stocked.spawn(transform={"position": (300, 46)}, shape={"circle": 20}, body={"type": "static"})
    car = stocked.spawn("car", name="car")
    stocked.set("car/driving/drive.command", {"throttle": 1})
    stocked.step(60)
    stocked.restore(stocked.snapshot())
    stocked.step(180)
    place = stocked.component(car, Transform)
    assert place.position.x > 900
    assert abs(place.angle) < 15


def groups_in(engine, root):
    bodies = map(engine.physics.body, engine.search(root, Body))
    return {shape.filter.group for body in bodies for shape in body.shapes}


PART = {"shape": {"circle": 5}, "body": {"group": "own"}}
COPIES = {
    "ragdoll": {"prefab": "ragdoll"},
    "parts under a bare root": {"transform": {}, "children": {"a": PART, "b": PART}},
    "parts and a branch": {"children": {"a": PART, "b": PART | {"children": {"c": PART}}}},
}


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("in_one_spawn", [False, True])
def test_each_copy_is_a_group_of_its_own(stocked, copy, in_one_spawn):
    if in_one_spawn:
        roots = stocked.children(stocked.spawn(children=dict.fromkeys("xyz", COPIES[copy])))
    else:
        roots = [stocked.spawn(**COPIES[copy]) for _ in range(3)]
    groups = [groups_in(stocked, root) for root in roots]
    assert [len(group) for group in groups] == [1] * 3
    assert len(set.union(*groups) - {0}) == 3
    stocked.restore(stocked.snapshot())
    assert [groups_in(stocked, root) for root in roots] == groups


def test_a_group_is_a_number_or_own(engine):
    with pytest.raises(SceneError, match="or own"):
        engine.spawn(shape={"circle": 5}, body={"group": "mine"})


def test_ragdolls_pile_up_hold_together_and_go_to_sleep(stocked):
    ground(stocked, top=100)
    dolls = [
        stocked.spawn("ragdoll", transform={"position": (0, -70 * level), "angle": 90})
        for level in range(3)
    ]
    stocked.step(600)
    for one, other in itertools.combinations(dolls, 2):
        assert (stocked.physics.middle(one) - stocked.physics.middle(other)).length > 15
    for _, joint in stocked.query(Joint):
        here, there = stocked.physics.joints.ends(joint)
        assert (here - there).length < 1
    assert all(stocked.physics.body(doll).is_sleeping for doll in dolls)


@pytest.mark.parametrize("radius", [20, 120, 500, 3000])
def test_a_broken_planet_and_a_large_crater_are_round(radius):
    engine = Engine(settings={"gravity": (0, 0)})
    planet = engine.spawn(shape={"circle": radius}, body={"type": "static"}, destructible={})
    engine.destruction.carve((0, 0), radius / 2)
    engine.step()
    ring = outline(engine, planet).buffer(1e-3)
    for edge, wanted in ((ring.exterior, radius), (ring.interiors[0], radius / 2)):
        assert shapely.hausdorff_distance(edge, shapely.Point(0, 0)) < wanted + 0.3
        assert edge.distance(shapely.Point(0, 0)) > wanted - 0.3
