"""Nothing of a host's changes."""

import math

import numpy as np
import pygame
import pymunk
import pytest
from props import ball, block, ground, heard

from shardkit import (
    Body,
    ConstraintMovedEvent,
    DespawnEvent,
    Engine,
    SceneError,
    SettledEvent,
    SplitEvent,
)


@pytest.fixture
def space():
    space = pymunk.Space()
    space.gravity = (0, 900)
    return space


def box_body(space, at=(0, 0), size=(60, 60), mass=3, moment=777):
    body = pymunk.Body(mass, moment)
    body.position = at
    shape = pymunk.Poly.create_box(body, size)
    space.add(body, shape)
    return body, shape


def run(engine, space, ticks, substeps):
    if not substeps:
        engine.step(ticks)
    for _ in range(ticks * substeps):
        space.step(1 / 60 / substeps)
        engine.after_step(1 / 60 / substeps)


@pytest.mark.parametrize("substeps", [0, 1, 5])
def test_a_hosts_bodies_damage_and_weigh_on_our_structures_and_its_handlers_stay(space, substeps):
    calls = []
    space.on_collision(0, 0, begin=lambda *_: calls.append(1))
    engine = Engine(space=space)
    wall = block(engine, (500, 0), (30, 200), chunks=30, anchor="top")
    deck = block(
        engine,
        (-500, 0),
        (400, 20),
        pattern="grid",
        chunks=20,
        anchor=["left", "right"],
        stress=True,
    )
    box_body(space, (400, 0), (14, 14), mass=8)[0].velocity = (1100, 0)
    box_body(space, (-500, -40), mass=200)
    splits = heard(engine, SplitEvent)
    run(engine, space, 40, substeps)
    assert {(split.source, str(split.cause)) for split in splits} >= {
        (wall, "impact"),
        (deck, "stress"),
    }
    assert (engine.tick, len(space._handlers), bool(calls)) == (40, 1, True)


def test_forces_and_sweeps_work_when_the_host_steps(space):
    space.gravity = (0, 0)
    engine = Engine(space=space)
    body = engine.component(ball(engine, (0, 500), mass=2), Body)
    engine.spawn(transform={"position": (300, 0)}, shape={"box": (3, 300)}, body={"type": "static"})
    shell = ball(engine, (0, 0), (9000, 0), radius=3)
    body.apply_force((120, 0))
    run(engine, space, 5, 3)
    assert (body.velocity.x, engine.get(f"{shell}/transform.position.x") < 300) == (
        pytest.approx(1),
        True,
    )


def test_an_adopted_body_is_untouched_until_it_breaks_and_its_pieces_inherit(space):
    body, shape = box_body(space)
    body.center_of_gravity = (4, 0)
    shape.collision_type, shape.friction, shape.elasticity = 7, 0.33, 0.44
    shape.filter = pymunk.ShapeFilter(0, 0b10, 0b110)
    engine = Engine(space=space)
    crate = engine.adopt(body, pygame.Surface((60, 60)), name="crate", chunks=6)
    engine.step(5)
    assert (body.mass, body.moment, body.center_of_gravity, list(space.shapes)) == (
        3,
        777,
        (4, 0),
        [shape],
    )
    assert (engine.physics.body(crate), engine.get("crate/transform.position")) == (
        body,
        body.position,
    )
    body.mass, shape.friction = 5, 0.5
    engine.destruction.shatter(crate)
    engine.step()
    assert (engine.physics.body(crate), len(space.bodies), len(space.shapes)) == (body, 6, 6)
    assert sum(each.mass for each in space.bodies) == pytest.approx(5)
    assert {(s.collision_type, s.friction, s.elasticity, s.filter) for s in space.shapes} == {
        (7, 0.5, 0.44, shape.filter)
    }


@pytest.mark.parametrize(
    "make",
    [
        lambda body: [pymunk.Circle(body, 20)],
        lambda body: [pymunk.Circle(body, 20, (15, 0)), pymunk.Poly.create_box(body, (40, 10), 2)],
        lambda body: [pymunk.Segment(body, (-30, 0), (30, 0), 8)],
    ],
)
def test_any_shapes_can_be_adopted_and_mass_from_density_is_kept(space, make):
    body = pymunk.Body()
    shapes = make(body)
    for shape in shapes:
        shape.density = 0.01
    space.add(body, *shapes)
    mass, engine = body.mass, Engine(space=space)
    engine.destruction.shatter(engine.adopt(body, chunks=5))
    engine.step(3)
    assert (len(space.bodies) >= 5, sum(each.mass for each in space.bodies)) == (
        True,
        pytest.approx(mass),
    )


@pytest.mark.parametrize("mass", [0.05, 3, 900])
def test_an_adopted_crate_breaks_from_the_same_height_whatever_the_games_masses(space, mass):
    engine = Engine(space=space)
    ground(engine)
    low, high = (
        engine.adopt(box_body(space, (x, 470 - drop), mass=mass, moment=mass * 600)[0])
        for x, drop in ((0, 30), (300, 500))
    )
    engine.step(100)
    assert engine.destruction.integrity(low) == 1 > 0.9 > engine.destruction.integrity(high)


def test_a_hosts_constraints_follow_the_pieces(space):
    space.gravity = (0, 0)
    body, _ = box_body(space, size=(200, 20))
    pivot, motor = (
        pymunk.PivotJoint(space.static_body, body, (90, 0)),
        pymunk.SimpleMotor(space.static_body, body, 0),
    )
    rope = pymunk.SlideJoint(body, space.static_body, (-90, 0), (-90, -50), 5, 50)
    pivot.max_force, pivot.label = 1e5, "hinge"
    space.add(pivot, motor, rope)
    engine = Engine(space=space)
    moves, beam = heard(engine, ConstraintMovedEvent), engine.adopt(body)
    engine.destruction.slice((50, -50), (50, 50))
    engine.step()
    end = engine.physics.body(engine.destruction.pieces(beam)[1])
    new_pivot, new_motor = (move.new for move in moves)
    assert ([move.old for move in moves], set(space.constraints)) == (
        [pivot, motor],
        {new_pivot, new_motor, rope},
    )
    assert (new_pivot.b, new_motor.b, new_pivot.max_force, new_pivot.label) == (
        end,
        end,
        1e5,
        "hinge",
    )
    assert end.local_to_world(new_pivot.anchor_b) == pytest.approx((90, 0))


@pytest.mark.parametrize("with_shapes", [False, True])
@pytest.mark.parametrize("broken", [False, True])
def test_we_clean_up_after_a_body_that_the_host_removes(space, with_shapes, broken):
    space.sleep_time_threshold = 0.2
    engine = Engine(space=space)
    ground(engine)
    body, _ = box_body(space, (0, 470))
    crate, gone = engine.adopt(body), heard(engine, DespawnEvent)
    engine.spawn(joint={"a": crate})
    if broken:
        engine.destruction.carve((30, 440), 10)
    engine.step(40)
    space.remove(body, *(body.shapes if with_shapes else ()))
    engine.step(40)
    assert (crate in [event.entity for event in gone], engine.entities()) == (True, [1])
    assert (len(space.shapes), len(space.constraints)) == (1, 0)


def test_reset_and_restore_give_an_adopted_body_back_and_a_level_change_leaves_it(space):
    body, shape = box_body(space, (5, 5))
    engine = Engine(space=space)
    crate = engine.adopt(body)
    start = engine.snapshot()
    for undo in (lambda: engine.reset(crate), lambda: engine.restore(start)):
        engine.destruction.shatter(crate)
        engine.step(10)
        undo()
        assert (list(space.bodies), list(space.shapes), list(body.shapes)) == (
            [body],
            [shape],
            [shape],
        )
        assert (body.mass, body.moment, body.position) == (3, 777, (5, 5))
    engine.close()
    assert (list(space.bodies), list(space.shapes)) == ([body], [shape])


def test_a_reset_leaves_none_of_our_shapes_on_an_adopted_body(space):
    engine, (body, _) = Engine(space=space), box_body(space)
    original, crate = list(body.shapes), engine.adopt(body, chunks=4)
    engine.set(f"{crate}/body.sensor", True)
    engine.reset(crate)
    assert list(body.shapes) == original


def test_what_cannot_be_adopted_is_refused_and_left_alone(space):
    engine, (body, shape) = Engine(space=space), box_body(space)
    other = pymunk.Space()
    for arguments, options, message in (
        ([space.static_body], {}, "shared static body"),
        ([box_body(other)[0]], {}, r"Engine\(space=yours\)"),
        ([pymunk.Body(1, 1)], {}, "at least one shape"),
        ([body], {"materail": "wood"}, "did you mean 'material'"),
    ):
        with pytest.raises(SceneError, match=message):
            engine.adopt(*arguments, **options)
    assert (engine.entities(), list(space.shapes)) == ([], [shape])


@pytest.mark.parametrize("up", [1, -1])
def test_a_game_in_metres_or_with_y_up_breaks_as_one_in_pixels(up):
    left = []
    for unit, gravity in ((1, 900), (900 / 9.81, 9.81)):
        space = pymunk.Space()
        space.gravity, space.collision_slop = (0, gravity * up), 0.1 / unit
        engine = Engine(space=space)
        wall = block(
            engine,
            (0, 0),
            (200 / unit, 300 / unit),
            material="stone",
            pattern="bricks",
            chunks=200,
            anchor="bottom",
        )
        ball(engine, (-200 / unit, 0), (1500 / unit, 0), radius=6 / unit)
        engine.step(10)
        bonds = engine.destruction.family(wall).bonds
        assert bonds.centroid[bonds.b < 0, 1] * unit == pytest.approx(150 * up)
        assert engine.get(f"{wall}/body.mass") == pytest.approx(300, rel=0.1)
        surface = pygame.Surface((400, 400))
        engine.draw(surface, (-200 / unit, -200 / unit))
        left.append(
            (
                engine.destruction.integrity(wall),
                np.count_nonzero(pygame.surfarray.array_red(surface)),
            )
        )
    assert left[1] == pytest.approx(left[0], rel=0.01)
    assert left[0][0] < 1


def test_a_group_of_the_hosts_draws_what_we_would(weightless):
    group = pygame.sprite.LayeredUpdates()
    weightless.particles.enabled = False
    block(weightless, (150, 200), (280, 60), material="stone", anchor="left")
    handle = weightless.fill_group(group)
    crate = weightless.spawn(
        transform={"position": (100, 60), "angle": 20},
        shape={"box": (50, 50)},
        sprite={"layer": 3},
        destructible={"chunks": 5},
    )
    weightless.destruction.shatter(crate)
    weightless.step()
    theirs, ours = pygame.Surface((300, 300)), pygame.Surface((300, 300))
    group.draw(theirs)
    weightless.draw(ours)
    assert pygame.image.tobytes(theirs, "RGB") == pygame.image.tobytes(ours, "RGB")
    assert [
        sprite.entity for sprite in group if sprite.layer == 3
    ] == weightless.destruction.pieces(crate)
    weightless.despawn(crate, pieces=True)
    weightless.step()
    assert {sprite.layer for sprite in group} == {0}
    handle.disconnect()
    assert len(group) == 0


def test_terrain_gives_a_mask(engine):
    land = block(engine, (300, 200), (400, 100), material="dirt", anchor="bottom")
    engine.destruction.carve((200, 200), 30)
    engine.step()
    mask, rect = engine.mask(land)
    assert (rect, mask.get_at((100, 50)), mask.get_at((140, 50))) == ((100, 150, 400, 100), 0, 1)
    assert mask.count() == pytest.approx(40_000 - math.pi * 900, abs=15)
    assert engine.mask(land, pygame.Rect(490, 140, 20, 20))[0].count() == 100


def test_events_can_be_posted_to_pygames_queue(engine):
    pygame.display.init()
    number, crate = engine.post_events(SplitEvent), block(engine, (0, 0))
    engine.destruction.shatter(crate)
    engine.step()
    (posted,) = pygame.event.get(number)
    pygame.quit()
    assert (posted.source, posted.material, type(posted.event)) == (crate, "wood", SplitEvent)


def test_update_pauses_and_scales_time(engine):
    engine.time_scale = 0.25
    assert sum(engine.update(1 / 60) for _ in range(8)) == 2
    engine.paused = True
    assert (engine.update(1), engine.tick) == (0, 2)


def test_queries_answer_with_entities(weightless):
    near, far = ball(weightless, (50, 0), radius=10), block(weightless, (200, 0))
    physics = weightless.physics
    assert [(hit.entity, hit.point, hit.normal) for hit in physics.ray((0, 0), (400, 0))] == [
        (near, (40, 0), (-1, 0)),
        (far, (176, 0), (-1, 0)),
    ]
    assert [physics.entities_at((70, 0), radius) for radius in (0, 11, 120)] == [
        [],
        [near],
        [near, far],
    ]
    assert physics.entities_at((200, 0)) == [far]
    assert [physics.entities_in(box) for box in ((58, 8, 70, 20), (55, -1, 180, 1))] == [
        [],
        [near, far],
    ]
    with pytest.raises(SceneError, match="finite"):
        physics.ray((0, 0), (math.nan, 0))


def test_settling_is_told_once_after_each_stir(engine):
    ground(engine)
    crate, settled = block(engine, (0, 476.05)), heard(engine, SettledEvent)
    for count in range(3):
        engine.step(150)
        assert len(settled) == count
        engine.component(crate, Body).velocity = (0, -300)
