"""What a host with pymunk has put into its Space."""

import esper
import pygame
import pymunk
import pytest
from leniency import allows_idle_fields
from props import block, heard

import shardkit as sk


class Crate(pymunk.Body):
    def label(self):
        return self.owner


def hover(body, gravity, damping, dt):
    pymunk.Body.update_velocity(body, (0, 0), damping, dt)


@pytest.fixture
def space():
    space = pymunk.Space()
    space.gravity = (0, 900)
    return space


def sign(space):
    """A body that hangs by its top, with its shape and its rope."""
    body = Crate(3, 2000)
    shape = pymunk.Poly.create_box(body, (60, 60))
    rope = pymunk.PinJoint(space.static_body, body, (0, -100), (0, -25))
    space.add(body, shape, rope)
    return body, shape, rope


@pytest.mark.parametrize("is_restored", [False, True])
def test_pieces_keep_all_that_the_host_put_on_a_body_and_its_shape(space, is_restored):
    (body, shape, _), engine = sign(space), sk.Engine(space=space)
    body.owner, body._secret, body.velocity_func = "me", 7, hover
    shape.color, shape.surface_velocity = "red", (9, 0)
    entity = engine.adopt(body)
    engine.destruction.slice((-50, 9), (50, 9))
    engine.step()
    engine.destruction.slice((9, -50), (9, 50))
    engine.destruction.carve((-30, 30), 8)
    engine.step()
    if is_restored:
        engine.restore(engine.snapshot())
    bodies = list(map(engine.physics.body, engine.destruction.pieces(entity)))
    assert len(bodies) == 4
    assert {(own.label(), own._secret, own.velocity_func) for own in bodies} == {("me", 7, hover)}
    assert {(own.color, own.surface_velocity) for own in space.shapes} == {("red", (9, 0))}


def test_a_spring_that_follows_a_piece_keeps_its_functions(space):
    body, _, rope = sign(space)
    spring = pymunk.DampedSpring(space.static_body, body, (100, 0), (25, 0), 200, 5, 0)
    spring.force_func, spring.name = (slack := lambda *_: 0), "bungee"
    space.add(spring)
    (engine := sk.Engine(space=space)).adopt(body)
    engine.destruction.slice((15, -50), (15, 50))
    engine.step()
    (new,) = set(space.constraints) - {rope}
    assert (new is not spring, new.force_func, new.name) == (True, slack, "bungee")


@pytest.mark.parametrize("end", ["its point", "all of it", "despawned", "fades"])
def test_nothing_of_the_hosts_leaves_the_space_without_an_event(space, end):
    (body, shape, rope), engine = sign(space), sk.Engine(space=space)
    entity = engine.adopt(body, rubble={"lifetime": 0.1})
    moves, removals = (
        heard(engine, cls) for cls in (sk.ConstraintMovedEvent, sk.RemovedFromSpaceEvent)
    )
    if end in ("despawned", "fades"):
        (engine.despawn if end == "despawned" else engine.destruction.shatter)(entity)
    else:
        engine.destruction.carve((0, -25), 9 if end == "its point" else 90)
    engine.step(20)
    assert (list(space.constraints), moves[0].old, moves[-1].new) == ([], rope, None)
    gone = [own for event in removals for own in event.objects]
    assert sorted(map(id, gone)) == sorted(
        map(id, [shape] if end == "its point" else [shape, body])
    )


@pytest.mark.parametrize("end", ["sliced", "carved away", "despawned"])
def test_one_restore_restarts_a_level_with_the_hosts_own_objects(space, end):
    (body, shape, rope), engine = sign(space), sk.Engine(space=space)
    entity, start = engine.adopt(body), engine.snapshot()
    for _ in range(2):
        if end == "sliced":
            engine.destruction.slice((-50, -15), (50, -15))
        else:
            engine.despawn(entity) if end == "despawned" else engine.destruction.carve((0, 0), 90)
        engine.step(10)
        engine.restore(start)
        engine.step(30)
        assert (list(space.shapes), list(space.constraints)) == ([shape], [rope])
        assert (body.mass, round(body.position.y), engine.physics.entity_of(body)) == (3, 0, entity)


@pytest.mark.parametrize("way", ["clear", "restore"])
def test_a_new_world_gives_a_broken_body_back_whole(space, way):
    (body, shape, rope), engine = sign(space), sk.Engine(space=space)
    empty = engine.snapshot()
    engine.destruction.shatter(engine.adopt(body))
    engine.step(5)
    engine.clear() if way == "clear" else engine.restore(empty)
    assert (list(space.shapes), list(space.constraints), body.mass) == ([shape], [rope], 3)


def test_a_restore_knows_bodies_that_were_adopted_again_in_the_same_order(space):
    (body, *_), engine = sign(space), sk.Engine(space=space)
    entity, saved = engine.adopt(body), engine.snapshot()
    engine.clear()
    engine.adopt(body)
    engine.restore(saved)
    assert (len(space.bodies), engine.physics.entity_of(body)) == (1, entity)


def test_a_mass_that_comes_from_density_counts_before_the_body_is_added(space):
    body = pymunk.Body()
    pymunk.Poly.create_box(body, (60, 60)).density = 0.5
    engine = sk.Engine(space=space)
    assert engine.get(f"{engine.adopt(body)}/body.mass") == 1800


@pytest.mark.parametrize("host_steps", [False, True])
@pytest.mark.parametrize("when", ["begin", "passing", "post_solve", "despawn"])
def test_a_bullet_that_its_handler_removes_still_does_its_damage(when, host_steps):
    engine = sk.Engine(space=(space := pymunk.Space()))
    wall = block(engine, (200, 0), (40, 200), material="glass", chunks=30, anchor="bottom")
    body = pymunk.Body(10, 100)
    shape = pymunk.Circle(body, 8)
    body.velocity, shape.collision_type = (900, 0), 1
    space.add(body, shape)
    entity = engine.adopt(body, material="metal") if when == "despawn" else None

    def remove(arbiter, *_):
        if when == "passing":
            arbiter.process_collision = False
        if entity is None:
            space.remove(body, shape)
        elif engine.exists(entity):
            engine.despawn(entity)

    space.on_collision(1, None, **{"post_solve" if when == "post_solve" else "begin": remove})
    for _ in range(30):
        (space.step(1 / 60), engine.after_step(1 / 60)) if host_steps else engine.step()
    assert body.space is None
    assert engine.destruction.integrity(wall) < 0.8


def test_a_step_of_no_time_runs_no_tick(space):
    assert sk.Engine(space=space).after_step(0) == 0


def test_damping_that_was_set_on_our_space_is_saved(weightless):
    weightless.physics.space.damping = 0.1
    weightless.restore(weightless.snapshot())
    assert weightless.physics.space.damping == weightless.settings.damping == 0.1


def test_a_rect_is_the_area_that_it_covers():
    rect = pygame.Rect(300, 300, 100, 100)
    engine, camera = sk.Engine(settings={"bounds": rect}), sk.Camera(size=(50, 50))
    inside, _ = (block(engine, (x, x), (20, 20)) for x in (350, 200))
    assert engine.physics.entities_in(rect) == [inside]
    assert engine.settings.bounds == (300, 300, 400, 400)
    engine.settings.bounds = rect.move(1, 1)
    assert engine.settings.bounds == (301, 301, 401, 401)
    camera.frame(rect)
    assert camera.view == (300, 300, 400, 400)
    camera.limits, camera.center = rect, (0, 0)
    engine.draw(pygame.Surface((50, 50)), camera)
    assert camera.view == (300, 300, 400, 400)


def test_the_hosts_esper_handlers_hear_its_processors(engine):
    class Steps(esper.Processor):
        def process(self):
            esper.dispatch_event("step", 1)

    heard_steps = []

    def hear(count):
        heard_steps.append(count)

    esper.set_handler("step", hear)
    engine.add_processor(Steps())
    engine.step(3)
    esper.dispatch_event("step", 2)
    assert heard_steps == [1, 1, 1, 2]


@pytest.mark.parametrize("draw", ["points", "streaks", "discs", "puffs", "squares"])
@allows_idle_fields
def test_additive_particles_show_on_a_transparent_layer(engine, draw):
    engine.spawn(
        transform={"position": (50, 50)},
        emitter={"shape": "disc", "radius": 30, "burst": 50},
        particles={"draw": draw, "additive": True, "sizes": [9], "gravity": 0},
    )
    engine.step(3)
    engine.draw(layer := pygame.Surface((100, 100), pygame.SRCALPHA))
    assert pygame.mask.from_surface(layer).count() > 30
