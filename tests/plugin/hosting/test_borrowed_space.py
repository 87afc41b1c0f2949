"""A host's Space, handlers and shapes mean what they meant before the engine borrowed them."""

import copy
import pickle
import random

import pymunk
import pytest
import shapely
from props import ball, block, ground, outline

from shardkit import Engine

COPIERS = [lambda space: pickle.loads(pickle.dumps(space)), copy.deepcopy]


def borrow(gravity=900):
    space = pymunk.Space()
    space.gravity = 0, gravity
    engine = Engine(space=space)
    engine.particles.enabled = False
    return space, engine


def add_box(space, place, collision_type=0):
    body = pymunk.Body(3, 2000)
    body.position = place
    shape = pymunk.Poly.create_box(body, (40, 40))
    shape.collision_type = collision_type
    space.add(body, shape)
    return body


def places_in(space):
    return sorted(tuple(body.position) for body in space.bodies)


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(4))
def test_a_space_can_be_copied_whatever_the_engine_has_put_in_it(seed):
    (space, engine), chance = borrow(), random.Random(seed)
    space.sleep_time_threshold = 0.1
    ground(engine, 0, one_way=bool(seed % 2))
    for index in range(chance.randint(220, 260)):
        ball(engine, (500 + 20 * index, -6))
    crates = [block(engine, (-100 * index, -24), chunks=4) for index in range(1, 4)]
    crates.append(engine.adopt(add_box(space, (100, -20)), material="wood", chunks=4))
    engine.spawn(joint={"type": chance.choice(["pin", "spring"]), "a": crates[0], "b": crates[1]})
    for crate in chance.sample(crates, 3):
        engine.step(chance.randint(20, 40))
        twin = chance.choice(COPIERS)(space)
        assert places_in(twin) == places_in(space)
        before = engine.state_hash()
        twin.step(1 / 60)
        assert engine.state_hash() == before
        engine.destruction.shatter(crate)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_runs_without_the_engine(copier):
    space, engine = borrow()
    space.sleep_time_threshold = 0.1
    ground(engine, 0, one_way=True)
    for index in range(250):
        ball(engine, (20 * index, -6))
    engine.step(40)
    assert any(body.position_func is not pymunk.Body.update_position for body in space.bodies)
    twin = copier(space)
    engine.close()
    assert {body.position_func for body in twin.bodies} == {pymunk.Body.update_position}
    jumper = add_box(twin, (-500, 150))
    jumper.velocity = 0, -700
    for _ in range(120):
        twin.step(1 / 60)
    assert jumper.position.y == pytest.approx(-20, abs=2)


@pytest.mark.parametrize("seed", range(16))
def test_each_separate_handler_gets_its_shapes_in_order_however_they_part(seed):
    (space, engine), chance = borrow(), random.Random(seed)
    calls = []

    def note(arbiter, _, types):
        calls.append((types, tuple(shape.collision_type for shape in arbiter.shapes)))

    for types in (tuple(chance.sample([1, 2], 2)), (1, None), (2, None)):
        space.on_collision(*types, separate=note, data=types)
    floor = ground(engine, 0, collision_type=2)
    start = engine.snapshot()
    bodies = [add_box(space, (100 * index, -20), 1) for index in range(3)]
    crates = [engine.adopt(body, material="wood", chunks=4) for body in bodies]
    changes = [
        lambda: engine.destruction.shatter(crates[0]),
        lambda: engine.destruction.slice((100, -60), (100, -1)),
        lambda: engine.despawn(crates[2]),
        lambda: engine.set(f"{floor}/shape.box", (3000, 100)),
    ]
    endings = [lambda: engine.despawn(floor), lambda: engine.restore(start), engine.clear]
    for change in (*chance.sample(changes, 4), chance.choice(endings)):
        engine.step(5)
        change()
    engine.step()
    assert len(calls) > 10
    for (first, second), given in calls:
        assert given[0] == first
        assert second in (None, given[1])


def random_rounded_shape(chance, body):
    radius = chance.choice([1, 6, 20, 120])
    corners = [(0, -chance.uniform(2, 30)), (chance.uniform(40, 120), 0), (0, 8)]
    kind = chance.choice(["poly", "poly", "segment", "circle"])
    if kind == "poly":
        return pymunk.Poly(body, corners, radius=radius)
    if kind == "segment":
        return pymunk.Segment(body, corners[2], corners[1], radius + 3)
    return pymunk.Circle(body, radius + 10, chance.choice([(0, 0), (4, 4)]))


@pytest.mark.parametrize("seed", range(24))
def test_the_pieces_of_a_rounded_body_fill_the_outline_that_it_collided_with(seed):
    (space, engine), chance = borrow(gravity=0), random.Random(seed)
    body = pymunk.Body(3, 2000)
    shapes = [random_rounded_shape(chance, body) for _ in range(chance.randint(1, 2))]
    space.add(body, *shapes)
    witness = copy.deepcopy(space)
    adopted = engine.adopt(body, material="wood", chunks=6)
    engine.destruction.slice((5, -500), (5, 500))
    engine.step()
    pieces = engine.destruction.pieces(adopted)
    assert len(pieces) > 1
    whole = shapely.union_all([outline(engine, piece).buffer(0.01) for piece in pieces])
    rim = shapely.get_coordinates(whole.convex_hull).tolist()
    gaps = [min(shape.point_query(point).distance for shape in witness.shapes) for point in rim]
    assert max(map(abs, gaps)) < 1
    left, bottom, right, top = zip(*(shape.bb for shape in witness.shapes), strict=True)
    assert whole.bounds == pytest.approx((min(left), min(bottom), max(right), max(top)), abs=1)
