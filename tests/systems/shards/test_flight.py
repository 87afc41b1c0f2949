"""Shards land on what is fixed, rest, and move again when they should."""

import random

import numpy as np
import pygame
import pymunk
import pytest
import shapely
from props import block, ground, outline

import shardkit as sk
from shardkit.systems.shards import ShardFlight, ShardTable

LASTING = {"lifetime": 1000}


def tile(size=(24, 24)):
    image = pygame.Surface(size)
    image.fill("tomato")
    return image


def flying(engine):
    return len(engine.service(ShardTable).flying)


def heap(engine, at=(0, 470), **keywords):
    """Twelve shards that have come to rest."""
    engine.burst(tile(), at, 40, **{"rubble": LASTING} | keywords)
    engine.step(90)
    assert (engine.shards.count, flying(engine)) == (12, 0)
    return engine.shards.positions


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(24))
def test_no_shard_leaves_a_closed_room_however_thin_its_walls_and_all_come_to_rest(seed):
    chance = random.Random(seed)
    tick_rate = chance.choice((30, 60, 120))
    engine = sk.Engine(settings={"tick_rate": tick_rate})
    middle = complex(chance.uniform(-9000, 9000), chance.uniform(-9000, 9000))
    count = chance.randint(3, 14)
    angles = (np.arange(count) + [chance.uniform(0, 0.4) for _ in range(count)]) * 2 * np.pi / count
    corners = np.exp(1j * angles) * [chance.uniform(120, 300) for _ in range(count)]
    room = shapely.Polygon(np.column_stack([corners.real, corners.imag]))
    outside = room.buffer(chance.choice((0.1, 1, 30)), join_style="mitre")
    shape = {"polygon": outside.exterior.coords[:-1], "holes": [room.exterior.coords[:-1]]}
    place = middle.real, middle.imag
    engine.spawn(transform={"position": place}, shape=shape, body={"type": "static"})
    for speed in (100, 1500, 50_000):
        engine.burst(tile((40, 16)), place, speed, chunks=chance.randint(2, 60), rubble=LASTING)
    shards = engine.shards.count
    for _ in range(8 * tick_rate):
        engine.step()
        assert shapely.contains_xy(room, *(engine.shards.positions - place).T).all()
    assert (engine.shards.count, flying(engine)) == (shards, 0)


@pytest.mark.parametrize("seed", range(4))
def test_bouncing_adds_no_energy(engine, seed):
    chance = random.Random(seed)
    hills = [(x, chance.uniform(60, 200)) for x in range(-2000, 2001, 80)]
    engine.spawn(shape={"polygon": [*hills, (2000, 300), (-2000, 300)]}, body={"type": "static"})
    engine.burst(tile(), (0, 0), 300, chunks=40, rubble=LASTING)
    table = engine.service(ShardTable)

    def energies():
        places, velocities, _, _ = table.motions(table.living, max(table.now, table.looked_to))
        return abs(velocities) ** 2 / 2 - 900 * places.imag

    first = energies()
    for _ in range(90):
        engine.step()
        assert (energies() < first + 900 * 2).all()  # it may be lifted clear by two pixels


def test_where_shards_end_does_not_depend_on_the_tick_rate():
    spreads = []
    for tick_rate in (30, 60, 240):
        engine = sk.Engine(settings={"tick_rate": tick_rate})
        ground(engine)
        engine.burst(tile(), (0, 400), 200, chunks=40, rubble=LASTING)
        engine.step(2 * tick_rate)
        spreads.append(abs(engine.shards.positions[:, 0]).mean())
    assert spreads == pytest.approx([spreads[1]] * 3, rel=0.08)


@pytest.mark.parametrize("seed", range(10))
def test_a_shard_of_any_size_rests_with_a_side_on_the_ground(engine, seed):
    chance = random.Random(seed)
    ground(engine)
    size = chance.randint(20, 200), chance.randint(20, 200)
    engine.burst(tile(size), (0, 380), 80, chunks=chance.randint(3, 12), rubble=LASTING)
    engine.step(300)
    table = engine.service(ShardTable)
    assert not flying(engine)
    for slot, place, _, angle, _ in zip(table.living, *table.motions(table.living, 0), strict=True):
        corners = np.unique(table.forms.corners(slot) @ (1, 1j)) * np.exp(1j * angle) + place
        assert np.sort(corners.imag)[-2:] == pytest.approx(500, abs=0.5)


def test_a_long_shard_ends_on_its_flat_side(engine):
    ground(engine)
    engine.burst(tile((4, 40)), (0, 400), 100, chunks=1, rubble=LASTING)
    engine.step(120)
    assert engine.shards.positions[0, 1] == pytest.approx(498, abs=0.3)


def test_resting_shards_are_not_looked_at_while_things_change_far_away(engine, monkeypatch):
    ground(engine)
    heap(engine)
    wall = block(engine, (3000, 400), anchor="bottom")
    engine.particles.enabled = False
    monkeypatch.delattr(ShardFlight, "_find_hits")
    revision = engine.service(ShardTable).revision
    engine.destruction.carve((3000, 390), 9, only=wall)
    engine.step(5)
    assert engine.service(ShardTable).revision == revision


def by_tiles(engine):
    level = engine.add_tiles(["##"], (300, 20), {"#": {}}, (-300, 500))
    return lambda: [engine.set_tile(level, column, 0, None) for column in (0, 1)]


def by_a_host(engine):
    space = engine.physics.space
    segment = pymunk.Segment(space.static_body, (-300, 500), (300, 500), 0)
    space.add(segment)
    other = pymunk.Segment(space.static_body, (-300, -500), (300, -500), 0)
    return lambda: (space.remove(segment), space.add(other))


def changed(change, **body):
    def build(engine):
        floor = block(engine, (0, 520), (600, 40), body={"type": "static"} | body, chunks=4)
        return lambda: change(engine, floor)

    return build


GOING = {
    "despawned": changed(lambda engine, floor: engine.despawn(floor)),
    "moved": changed(lambda engine, floor: engine.set(f"{floor}/transform.position", (0, 900))),
    "carved": changed(lambda engine, _: engine.destruction.carve((0, 500), 150)),
    "freed": changed(lambda engine, floor: engine.set(f"{floor}/body.type", "dynamic")),
    "a sensor": changed(lambda engine, floor: engine.set(f"{floor}/body.sensor", True)),
    "masked": changed(lambda engine, floor: engine.set(f"{floor}/body.mask", [0])),
    "a lift that goes": changed(lambda engine, floor: engine.despawn(floor), type="kinematic"),
    "tiles": by_tiles,
    "a host's": by_a_host,
}


@pytest.mark.parametrize("restores", [False, True])
@pytest.mark.parametrize("way", GOING)
def test_shards_fall_when_their_ground_goes(way, restores):
    space = pymunk.Space()
    space.gravity = 0, 900
    engine = sk.Engine(space=space if way == "a host's" else None)
    take_away = GOING[way](engine)
    assert (abs(heap(engine)[:, 1] - 496) < 4).all()
    take_away()
    if restores:
        engine.restore(engine.snapshot())
    engine.step(30)
    assert (engine.shards.positions[:, 1] > 560).all()


def test_shards_fall_when_gravity_turns(engine):
    ground(engine)
    heap(engine)
    engine.settings.gravity = 0, -900
    engine.step(30)
    assert engine.shards.positions[:, 1].max() == pytest.approx(385, abs=6)


def test_new_matter_buries_shards(engine):
    floor = block(engine, (0, 520), (600, 40), anchor="bottom")
    left = (heap(engine)[:, 0] < 0).sum()
    engine.destruction.fill(pygame.Rect(0, 470, 200, 40), floor)
    engine.step(2)
    assert 0 < engine.shards.count == left < 12


def test_a_fill_buries_shards_in_flight_too(engine):
    floor = block(engine, (0, 520), (600, 40), anchor="bottom")
    for x in (-150, 100):
        engine.burst(tile(), (x, 450), 40, rubble=LASTING)
    engine.step(5)
    engine.destruction.fill(pygame.Rect(0, 400, 200, 110), floor)
    engine.step(90)
    assert engine.shards.count == 12
    assert engine.shards.positions[:, 0].max() < 0


def test_a_one_way_platform_stops_shards_only_from_above(engine):
    body = {"type": "static", "one_way": True}
    engine.spawn(transform={"position": (0, 0)}, shape={"box": (4000, 10)}, body=body)
    engine.burst(tile(), (0, 40), 700, chunks=30, rubble=LASTING)
    engine.step(200)
    heights = engine.shards.positions[:, 1]
    assert 5 < (abs(heights + 7) < 3).sum() == (heights < 500).sum()


def test_a_picture_that_overlaps_the_floor_loses_no_shard_in_it(engine):
    ground(engine)
    assert (heap(engine, (0, 498))[:, 1] < 500).all()


@pytest.mark.parametrize("velocity", [(40, 0), (0, -90), (0, 60)])
def test_a_lift_carries_shards(engine, velocity):
    lift = engine.spawn(
        transform={"position": (0, 505)}, shape={"box": (300, 10)}, body={"type": "kinematic"}
    )
    before = heap(engine)
    engine.component(lift, sk.Body).velocity = velocity
    engine.step(120)
    assert engine.shards.positions - before == pytest.approx(np.tile(velocity, (12, 1)) * 2, abs=4)


@pytest.mark.parametrize("speed", [30, 200])
def test_a_plough_pushes_shards_along(engine, speed):
    ground(engine)
    heap(engine)
    body = {"type": "kinematic", "velocity": (speed, 0)}
    engine.spawn(transform={"position": (-100, 470)}, shape={"box": (30, 60)}, body=body)
    engine.step(300 * 60 // speed)
    x, y = engine.shards.positions.T
    assert ((x > 185) & (y < 500)).all(), "none is left behind"


def test_a_followed_hero_kicks_shards_along_and_not_through_a_wall(engine):
    engine.add_walls([pygame.Rect(-900, 500, 1800, 20), pygame.Rect(200, 0, 2, 500)])
    before = heap(engine)
    engine.follow(hero := pygame.Rect(-100, 470, 20, 30))
    engine.step(20)
    assert (engine.shards.positions == before).all()
    for _ in range(93):
        hero.x += 3
        engine.update(1 / 60)
    x, y = engine.shards.positions.T
    assert x.mean() > 120
    assert ((x < 200) & (y < 500)).all()


@pytest.mark.parametrize(
    ("keywords", "is_pushed"), [({}, True), ({"only": "wall"}, False), ({"shielded": True}, False)]
)
def test_an_explosion_pushes_the_shards_that_it_reaches(engine, keywords, is_pushed):
    ground(engine)
    block(engine, (-60, 470), (6, 60), "wall", anchor="bottom")
    before = heap(engine)
    engine.destruction.explode((-80, 495), 200, damage=0, impulse=40, **keywords)
    engine.step(20)
    assert ((engine.shards.positions - before)[:, 0] > 20).tolist() == [is_pushed] * 12


@pytest.mark.parametrize(("settings", "rubble"), [({"damping": 0.02}, {}), ({}, {"drag": 4})])
def test_seen_from_above_shards_slide_to_rest(settings, rubble):
    engine = sk.Engine(settings={"gravity": (0, 0), **settings})
    engine.burst(tile(), (0, 0), 200, rubble=LASTING | rubble)
    engine.step(120)
    assert flying(engine) == 0
    assert np.hypot(*engine.shards.positions.T).mean() == pytest.approx(59, abs=6)


@pytest.mark.parametrize("wrap", [False, True])
def test_shards_that_leave_the_bounds_go_or_come_round(wrap):
    engine = sk.Engine(settings={"gravity": (0, 0), "bounds": (-90, -90, 90, 90), "wrap": wrap})
    engine.burst(tile(), (0, 0), 400, rubble=LASTING)
    engine.step(60)
    assert engine.shards.count == 12 * wrap
    assert (abs(engine.shards.positions) <= 90).all()


def test_beyond_the_limit_the_oldest_go():
    engine = sk.Engine(settings={"gravity": (0, 0), "max_shards": 30})
    for x in (0, 1000, 2000, 3000):
        engine.burst(tile(), (x, 0), 0)
        engine.step()
    assert np.bincount(np.rint(engine.shards.positions[:, 0] / 1000).astype(int)).tolist() == [
        0,
        6,
        12,
        12,
    ]
    engine.settings.max_shards = 0
    engine.burst(tile(), (0, 0))
    assert engine.shards.count == 0


@pytest.mark.parametrize("material", ["wood", "stone", "metal"])
@pytest.mark.parametrize("tick_rate", [20, 60, 144])
def test_dust_stops_at_the_ground(material, tick_rate):
    engine = sk.Engine(settings={"tick_rate": tick_rate})
    floor = ground(engine)
    engine.destruction.shatter(block(engine, (0, 470), material=material))
    lowest = []
    for _ in range(tick_rate):
        engine.step()
        lowest += [pool.cloud.y.max() for _, pool in engine.particles.pools()]
    assert 497 < max(lowest) < outline(engine, floor).bounds[1]


@pytest.mark.parametrize("delay", range(1, 8))
def test_dust_stops_at_the_ground_whichever_tick_throws_more(engine, delay):
    floor = ground(engine)
    first = block(engine, (0, 470), material="wood")
    second = block(engine, (300, 440), material="stone")
    engine.destruction.shatter(first)
    lowest = []
    for tick in range(60):
        if tick == delay:
            engine.destruction.shatter(second)
        engine.step()
        lowest += [pool.cloud.y.max() for _, pool in engine.particles.pools()]
    assert 497 < max(lowest) < outline(engine, floor).bounds[1]


def test_particles_that_land_lie_on_the_ground_for_as_long_as_they_live(engine):
    ground(engine)
    style = {"lifetime": 9, "lands": True}
    emitter = {"burst": 50, "velocity_spread": (200, 200)}
    engine.spawn(transform={"position": (0, 450)}, emitter=emitter, particles=style)
    engine.particles.throw(sk.ParticleSystem(**style), [(0, 450)] * 50, (100, 300), drag=2)
    engine.step(300)
    heights = np.concatenate([pool.cloud.y for _, pool in engine.particles.pools()])
    assert heights == pytest.approx(np.full(100, 499.5), abs=0.45)


@pytest.mark.parametrize("seed", range(4))
def test_a_shard_touches_the_ground_as_it_bounces_and_never_jumps(engine, seed):
    chance = random.Random(seed)
    ground(engine)
    engine.burst(tile((8, 8)), (0, chance.uniform(200, 400)), 0, chunks=1, rubble=LASTING)
    heights = []
    for _ in range(120):
        engine.step()
        heights.append(500 - engine.shards.positions[0, 1])
    steps = np.diff(heights)
    first_rise = np.argmax(steps > 0)
    assert heights[first_rise] == pytest.approx(4, abs=1.5)
    assert abs(steps).max() < (2 * 900 * heights[0]) ** 0.5 / 60 * 1.05
    assert flying(engine) == 0
