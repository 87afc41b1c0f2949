import math
import random

import pymunk
import pytest
from props import ball, block, heard

from shardkit import Engine, Joint, JointChange, JointEvent, Vec2


def cantilever(engine, **joint):
    arm = engine.spawn(transform={"position": (50, 0)}, shape={"box": (100, 10)}, body={"mass": 2})
    return engine.spawn(name="root", joint={"type": "weld", "a": arm, "at": (0, 0), **joint})


@pytest.mark.parametrize("rate", [30, 60, 120])
def test_a_joint_reports_its_load_and_its_torque(rate, tmp_path):
    engine = Engine(settings={"tick_rate": rate})
    root = cantilever(engine)
    engine.step(3 * rate)
    engine.save(tmp_path / "arm")
    for each in engine, Engine.from_checkpoint(tmp_path / "arm"):
        carried = each.component(root, Joint).load, each.get("root/joint.torque")
        assert carried == pytest.approx((1800, 90_000), rel=0.02)


@pytest.mark.parametrize(("limit", "breaks"), [(60_000, True), (200_000, False)])
def test_a_joint_breaks_when_it_is_twisted_too_hard(engine, limit, breaks):
    events = heard(engine, JointEvent)
    root = cantilever(engine, break_torque=limit)
    engine.step(60)
    assert [each.kind for each in events] == [JointChange.BROKEN] * breaks
    assert engine.exists(root) is not breaks


def total_on(engine, entity):
    """The force, and the torque about the origin."""
    loads = engine.physics.core.loads_on(entity)
    force = sum((own.force for own in loads), Vec2())
    return *force, sum(own.point.cross(own.force) + own.torque for own in loads)


@pytest.mark.parametrize("seed", range(12))
def test_a_pivot_pulls_the_way_that_its_swinging_load_is_accelerated(seed):
    chance, engine = random.Random(seed), Engine(settings={"gravity": (0, 900 * (seed % 2))})
    post, holder, at = block(engine, (0, 0), anchor="top"), None, Vec2()
    links = []
    for _ in range(1 + seed % 3):
        place = at + Vec2(40, 0).rotated(chance.uniform(0, 360))
        velocity = chance.uniform(-200, 200), chance.uniform(-200, 200)
        links.append(link := ball(engine, place, velocity, chance.uniform(1, 3), 3))
        engine.set(f"{link}/body.mask", 0)
        engine.spawn(joint={"a": link, "b": holder or post, "at": at})
        holder, at = link, place

    def momentum():
        return sum((Vec2(*each.velocity) * each.mass for each in bodies), Vec2())

    bodies = list(map(engine.physics.body, links))
    engine.step(chance.randint(3, 25))
    before = momentum()
    engine.step()
    weight = engine.settings.gravity * sum(each.mass for each in bodies)
    wanted = weight - (momentum() - before) * 60
    assert (Vec2(*total_on(engine, post)[:2]) - wanted).length < 0.01 * wanted.length


HOLDS = {
    "pin": lambda a, b: [pymunk.PinJoint(a, b, (60, -20), (0, 0))],
    "strut": lambda a, b: [pymunk.PinJoint(a, b, (60, 120), (0, 0))],
    "slide": lambda a, b: [pymunk.SlideJoint(a, b, (60, -20), (0, 0), 0, 70)],
    "spring": lambda a, b: [pymunk.DampedSpring(a, b, (60, -20), (0, 0), 50, 90, 40)],
    "groove": lambda a, b: [pymunk.GrooveJoint(a, b, (0, 50), (100, 50), (0, 0))],
    "gear": lambda a, b: [pymunk.GearJoint(a, b, 0, 1)],
    "motor": lambda a, b: [pymunk.SimpleMotor(b, a, 0)],
    "limit": lambda a, b: [pymunk.RotaryLimitJoint(a, b, -0.001, 0.001)],
    "ratchet": lambda a, b: [pymunk.RatchetJoint(a, b, 0, -0.001)],
    "coil": lambda a, b: [pymunk.DampedRotarySpring(a, b, 0, 4e5, 4e4)],
}


@pytest.mark.parametrize("kind", HOLDS)
def test_each_type_of_a_hosts_constraint_loads_a_structure(kind):
    space = pymunk.Space()
    space.gravity, space.iterations = (0, 900), 50
    engine, body = Engine(space=space), pymunk.Body(2, 2000)
    post, body.position = block(engine, (0, 0), anchor="top"), (60, 50)
    holder = engine.physics.body(post)
    constraints = HOLDS[kind](holder, body)
    if not hasattr(constraints[0], "anchor_b"):
        constraints.append(pymunk.PivotJoint(holder, body, (20, 50)))
    space.add(body, *constraints)
    engine.step(180)
    wanted = 0, 1800, 1800 * body.position.x
    assert total_on(engine, post) == pytest.approx(wanted, rel=0.02, abs=20)


def test_a_sign_on_a_tie_and_a_strut_pulls_at_one_and_pushes_at_the_other(engine):
    wall, sign = block(engine, (-24, 0), (48, 200), anchor="left"), ball(engine, (80, 0), mass=1)
    for y in (-60, 60):
        engine.spawn(joint={"type": "pin", "a": wall, "at": (0, y), "b": sign})
    engine.step(90)
    tie, strut = sorted(engine.physics.core.loads_on(wall), key=lambda own: own.point.y)
    assert (*tie.force, *strut.force) == pytest.approx((600, 450, -600, 450), rel=0.02)
    assert math.isclose(engine.get(f"{engine.entities()[-1]}/joint.load"), 750, rel_tol=0.02)
