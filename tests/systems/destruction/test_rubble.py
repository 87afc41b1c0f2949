import gc
import math
import random
import tracemalloc

import numpy as np
import pygame
import pytest
from leniency import allows_idle_fields
from props import ball, block, ground, heard

from shardkit import Body, Camera, DestroyedEvent, Engine, Piece
from shardkit.systems.physics.space.bodies import is_debris_body


def test_the_cap_takes_the_small_and_old_and_spares_what_holds_something(weightless):
    weightless.set("settings.max_pieces", 30)
    small, large = (
        block(weightless, (0, 0), chunks=25),
        block(weightless, (500, 0), (300, 300), chunks=25),
    )
    charm = weightless.spawn(parent=small, transform={"position": (20, 20)})
    for entity in (small, large):
        weightless.destruction.shatter(entity)
        weightless.step()
    assert [len(weightless.destruction.pieces(entity)) for entity in (small, large)] == [7, 25]
    assert weightless.exists(charm)


def test_rubble_fades_and_goes_when_its_time_is_up(weightless):
    weightless.particles.enabled = False
    weightless.destruction.shatter(block(weightless, (30, 30), rubble={"lifetime": 1, "fade": 0.5}))
    brightness = []
    for ticks in (1, 29, 15, 17):
        weightless.step(ticks)
        surface = pygame.Surface((60, 60))
        weightless.draw(surface)
        brightness.append(pygame.surfarray.array3d(surface).sum())
    assert np.divide(brightness, brightness[0]) == pytest.approx([1, 1, 0.5, 0], abs=0.05)
    assert weightless.entities() == []


def test_specks_become_particles(weightless):
    slab = block(weightless, (0, 0), (100, 100), material="dirt", rubble={"smallest": 60})
    weightless.destruction.slice((39, -51), (51, -39))
    weightless.step()
    assert (weightless.entities(), weightless.particles.count > 0) == ([slab], True)
    assert weightless.physics.collider(slab).area == pytest.approx(10_000 - 50)


def test_what_leaves_the_worlds_bounds_is_removed():
    engine = Engine(settings={"bounds": (-500, -500, 500, 300)})
    destroyed, crate = heard(engine, DestroyedEvent), block(engine, (0, 0))
    ball(engine, (90, 0))
    floor = ground(engine, top=2000)
    engine.step(70)
    assert (engine.entities(), [(e.entity, e.cause) for e in destroyed]) == (
        [floor],
        [(crate, "lost")],
    )


@pytest.mark.parametrize("passes", [False, True])
def test_a_layer_lets_a_player_walk_through_rubble_and_rubble_sleeps(engine, passes):
    ground(engine)
    engine.destruction.shatter(
        block(engine, (0, 450), (100, 100), material="stone", rubble={"categories": [1]})
    )
    engine.step(240)
    assert all(engine.physics.body(entity).is_sleeping for entity, _ in engine.query(Piece))
    body = {
        "friction": 0,
        "velocity": (200, 0),
        "fixed_rotation": True,
        "mask": {"except": [1] if passes else []},
    }
    player = engine.spawn(transform={"position": (-200, 480)}, shape={"box": (20, 40)}, body=body)
    engine.step(120)
    assert (engine.get(f"{player}/transform.position.x") > 190) == passes


def soak(engine, seed, ticks):
    chance, surface = random.Random(seed), pygame.Surface((200, 150))

    def point():
        return chance.uniform(-300, 300), chance.uniform(150, 520)

    def some(cls):
        return chance.choice(
            [entity for entity, _ in engine.query(cls)] or [block(engine, point())]
        )

    def thing():
        size = chance.uniform(5, 220), chance.uniform(5, 220)
        anchor = chance.choice([[], ["bottom"], ["left", "top"]])
        entity = block(
            engine,
            point(),
            size,
            material=chance.choice(["glass", "wood", "stone", "dirt"]),
            anchor=anchor,
            pattern=chance.choice(["voronoi", "bricks", "radial", "slices"]),
            chunks=chance.choice([1, 8, 70]),
            levels=chance.choice([[], [2]]),
            stress=chance.random() < 0.3,
            islands=chance.choice(["drop", "stay"]),
            rubble={"lifetime": chance.choice([None, 0.5])},
        )
        engine.spawn(parent=entity, transform={"position": (3, 3)})

    def joint():
        kind = chance.choice(["pivot", "pin", "slide", "spring", "weld"])
        a, b = some(Body), chance.choice([None, some(Body)])
        engine.spawn(
            joint={
                "type": kind,
                "a": a,
                "b": b,
                "at": point(),
                "b_at": point() if a == b else None,
                "break_force": chance.choice([1e4, math.inf]),
            }
        )

    actions = [
        thing,
        thing,
        joint,
        lambda: ball(engine, point(), (chance.uniform(-2500, 2500), chance.uniform(-900, 2500))),
        lambda: engine.destruction.explode(
            point(),
            chance.uniform(1, 120),
            chance.random() * 2,
            500,
            shielded=chance.random() < 0.2,
        ),
        lambda: engine.destruction.slice(point(), point()),
        lambda: engine.destruction.carve(point(), chance.uniform(0.5, 70)),
        lambda: engine.destruction.hit(point(), 3e6),
        lambda: engine.destruction.shatter(some(Piece)),
        lambda: engine.despawn(some(Piece), pieces=chance.random() < 0.3),
        lambda: engine.set(
            f"{some(Body)}/body.type", chance.choice(["dynamic", "dynamic", "static", "kinematic"])
        ),
    ]
    ground(engine)
    for tick in range(ticks):
        for _ in range(chance.randrange(3)):
            chance.choice(actions)()
        engine.step()
        assert np.isfinite(engine.poses.world[engine.poses.entity > 0]).all()
        if tick % 10 == 0:
            engine.draw(surface, Camera((0, 350), 0.3), overlays=["stress", "joints"])
        if tick % 70 == 69:
            snapshot = engine.snapshot()
            engine.restore(snapshot)
            assert engine.state_hash() == snapshot.digest()


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.filterwarnings("ignore:.*its motion overflowed")  # a weld far from a crumb
@allows_idle_fields
def test_a_soak_never_fails_and_leaves_an_empty_space(seed):
    engine = Engine(settings={"max_pieces": 150, "bounds": (-2000, -2000, 2000, 2000)})
    soak(engine, seed, 150)
    space = engine.physics.space
    assert engine.destruction.splits > 20
    engine.clear()
    assert (len(space.bodies), len(space.shapes), len(space.constraints)) == (0, 0, 0)


@allows_idle_fields
def test_memory_is_back_where_it_began_after_clearing():
    engine, used = Engine(settings={"max_pieces": 100}), []
    for _ in range(4):
        soak(engine, 9, 40)
        engine.clear()
        engine.step()
        gc.collect()
        used.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.start()
    tracemalloc.stop()
    assert used[3] - used[2] < 30_000


@pytest.mark.parametrize(("side", "pieces"), [(8, 1001), (60, 1200)])
def test_a_crowd_of_pieces_under_a_pixel_is_thinned_to_the_largest(weightless, side, pieces):
    crate = block(weightless, (0, 0), (side, side), chunks=1200)
    cut = sorted(weightless.destruction.family(crate).chunks.area)
    weightless.destruction.shatter(crate)
    weightless.step()
    kept = sorted(weightless.physics.collider(piece).area for piece in weightless.entities())
    assert kept == pytest.approx(cut[-pieces:])


def test_what_is_left_of_a_destroyed_thing_is_debris_like_its_pieces(weightless):
    crate = block(weightless, (0, 0), (24, 24), chunks=6)
    bodies, body = weightless.physics.core.bodies, weightless.physics.body(crate)
    assert not is_debris_body(bodies, body, 1)
    weightless.destruction.shatter(crate)
    weightless.step()
    assert is_debris_body(bodies, body, 1)
