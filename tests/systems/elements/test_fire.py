"""Fire spreads at its material's speed, weakens and consumes, harms, and is put out."""

from dataclasses import dataclass

import numpy as np
import pygame
import pytest

import shardkit as sk
from shardkit import Engine, SceneError

RATES = pytest.mark.parametrize("rate", [30, 60, 120])


def world(rate=60, **wood):
    engine = Engine(settings={"tick_rate": rate})
    engine.particles.enabled = False
    engine.define("materials", {"wood": wood})
    return engine


def run(engine, seconds):
    engine.step(round(seconds * engine.settings.tick_rate))


def timber(engine, at, size, chunks=4, **more):
    """Returns a wooden thing that is fixed all over."""
    wood = {"pattern": "grid", "chunks": chunks, "anchor": {"box": size}, **more}
    return engine.spawn(transform={"position": at}, shape={"box": size}, destructible=wood)


@RATES
def test_it_spreads_at_the_speed_of_its_material_and_faster_upward(rate):
    engine = world(rate, burn_time=100, fire_speed=40)
    beam, post = timber(engine, (0, 0), (1000, 10), 100), timber(engine, (900, 0), (10, 1000), 100)
    run(engine, 1)
    assert engine.fire.burning(beam) == 0
    engine.fire.ignite((5, 0), 1)
    engine.fire.ignite((900, 5), 1)
    run(engine, 4)
    assert engine.fire.burning(beam) * 1000 == pytest.approx(2 * 40 * 4, abs=21)
    chunks = engine.destruction.chunks(post)
    lit = chunks.positions[chunks.tints[:, 3] > 0, 1]
    assert (lit.min(), lit.max()) == pytest.approx((-2.5 * 160, 0.6 * 160), abs=31)


@RATES
def test_a_chunk_goes_after_its_burn_time_and_the_events_say_why(rate):
    engine = world(rate, burn_time=3)
    crate = timber(engine, (0, 0), (40, 40))
    events = []
    for cls in sk.IgnitedEvent, sk.DestroyedEvent:
        engine.on(cls, events.append)
    engine.fire.ignite((0, 0), 50, by=77)
    run(engine, 2.9)
    assert engine.fire.burning(crate) == 1
    run(engine, 0.5)
    assert not engine.entities()
    assert engine.fire.burning(crate) == 0
    ignited, destroyed = events
    assert (ignited.entity, ignited.by, destroyed.cause) == (crate, 77, sk.Cause.FIRE)


def test_it_reaches_what_it_touches_or_lies_just_under_and_nothing_else():
    engine = world()
    timber(engine, (0, 0), (40, 40))
    places = {
        "beside": (40, 0),
        "over": (0, -55),
        "high": (-44, -400),
        "apart": (-50, 10),
        "under": (0, 55),
    }
    things = {
        name: timber(engine, at, (40, 20 if name == "apart" else 40)) for name, at in places.items()
    }
    things["stone"] = timber(engine, (0, 25), (10, 10), material="stone")
    lit = set()
    engine.on(sk.IgnitedEvent, lambda event: lit.add(event.entity))
    engine.fire.ignite((0, 0), 5)
    run(engine, 6)
    assert {name for name, thing in things.items() if thing in lit} == {"beside", "over"}


@pytest.mark.parametrize("collapse", [False, True])
def test_it_burns_wooden_tiles_and_stops_at_stone(collapse):
    engine = world(burn_time=2, fire_speed=80)
    legend = {
        "w": {"destructible": {"chunks": 4}},
        "s": {"destructible": {"material": "stone"}},
        "#": {},
    }
    engine.add_tiles(["w......", "wwwwsww", "#######"], 20, legend, collapse=collapse)
    broken = []
    engine.on(sk.TileBrokenEvent, lambda event: broken.append((event.column, event.row)))
    engine.fire.ignite((30, 30), 2)
    run(engine, 7)
    assert sorted(broken) == [(0, 0), (0, 1), (1, 1), (2, 1), (3, 1)]


@RATES
def test_a_loaded_bridge_gives_way_before_it_has_burnt_through(rate):
    engine = world(rate)
    wood = {"chunks": 40, "anchor": ["left", "right"], "stress": True}
    bridge = engine.spawn(shape={"box": (300, 24)}, destructible=wood)
    load = engine.spawn(
        transform={"position": (0, -32)}, shape={"box": (40, 40)}, body={"mass": 20}
    )
    run(engine, 2)
    engine.fire.ignite((0, 0), 30)
    run(engine, 2)
    assert engine.destruction.integrity(bridge) == 1
    run(engine, 5.5)
    assert engine.component(load, sk.Transform).position.y > 100


def test_pieces_carry_their_fire_through_a_cut_and_a_shattering():
    engine = world(fire_speed=0)
    engine.settings.gravity = 0, 0
    beam = engine.spawn(shape={"box": (200, 20)}, destructible={"pattern": "grid", "chunks": 10})
    engine.fire.ignite((100, 0), 55)
    engine.step()
    engine.destruction.slice((-25, -30), (-25, 30))
    engine.step(20)
    shares = sorted(map(engine.fire.burning, engine.destruction.pieces(beam)))
    assert shares == pytest.approx([0, 60 / 125])
    for piece in engine.destruction.pieces(beam):
        engine.destruction.shatter(piece, 100)
    run(engine, 9)
    left = engine.destruction.pieces(beam)
    assert sum(engine.physics.collider(piece).area for piece in left) == pytest.approx(140 * 20)
    assert not list(engine.query(sk.Alight))


def test_water_and_dousing_put_it_out_and_leave_the_char():
    engine = world(fire_speed=60)
    post, crate = timber(engine, (0, 0), (10, 200), 20), timber(engine, (300, -99), (40, 40))
    engine.spawn(name="sea", transform={"position": (0, 100)}, shape={"box": (999, 200)}, water={})
    engine.fire.ignite((0, 0), 999)
    run(engine, 4.5)
    assert (engine.fire.burning(post), engine.fire.burning(crate)) == pytest.approx((0.5, 1))
    engine.fire.douse((300, -99), 40)
    engine.set("sea/transform.position", (0, -10))
    run(engine, 10)
    assert engine.fire.burning(post) == engine.fire.burning(crate) == 0
    assert engine.physics.collider(crate).area == pytest.approx(1600)
    assert (engine.destruction.chunks(crate).tints[:, 3] > 150).all()
    engine.despawn(engine.entity("sea"))
    engine.fire.ignite((300, -99), 40)
    run(engine, 4.5)
    assert not engine.exists(crate)


@RATES
@pytest.mark.parametrize("fires", [1, 3])
def test_it_hurts_by_the_second_however_many_flames_there_are(rate, fires):
    engine = world(rate)
    for number in range(fires):
        timber(engine, (10 * number, 0), (10, 10), 1)
    life = {"s": {"life": {"type": "health"}}}
    for name, y in (("near", -20), ("far", -80)):
        keys = {"shape": {"box": (60, 20)}, "body": {"type": "static"}, "subsystems": life}
        engine.spawn(name=name, transform={"position": (0, y)}, **keys)
    engine.fire.ignite((0, 0), 99)
    run(engine, 2)
    assert engine.get("near/vitals.points") == pytest.approx(40, abs=8)
    assert engine.get("far/vitals.points") == 100


def test_explosives_and_rules_light_it_and_it_sets_them_off(load):
    engine = load(
        """
        settings: {gravity: [0, 0]}
        repositories: {count: {type: number}}
        prefabs:
          post: {shape: {box: [100, 10]}, destructible: {anchor: left},
                 rules: [{when: ignited, add: {count.value: 1}}]}
        entities:
          match: {transform: {position: [-45, 0]}, rules: [{when: start, ignite: 5}]}
          fuse: {prefab: post}
          bomb: {transform: {position: [45, -12]}, shape: {circle: 6}, body: {},
                 explosive: {damage: 0, impulse: 0, ignite: 200, on: [fire]}}
          dud: {transform: {position: [0, -12]}, shape: {circle: 6}, body: {}, explosive: {on: []}}
          shed: {prefab: post, transform: {position: [0, 150]}}
        """
    )
    run(engine, 1)
    assert engine.get("count.value") == 1
    run(engine, 4)
    assert engine.get("count.value") == 2
    assert engine.fire.burning(engine.entity("shed")) == 1
    assert not engine.get("dud/explosive.spent")


def test_a_wind_drives_it():
    engine = world(burn_time=100)
    beam = timber(engine, (0, 0), (1000, 10), 100)
    engine.spawn(force_zone={}, directional={"acceleration": (500, 0)})
    engine.fire.ignite((5, 0), 1)
    run(engine, 5)
    chunks = engine.destruction.chunks(beam)
    lit = chunks.positions[chunks.tints[:, 3] > 0, 0]
    assert lit.max() > -2.3 * lit.min() > 0


def test_it_glows_and_smokes_and_the_particles_change_nothing():
    hashes = []
    for has_particles in (True, False):
        engine = Engine()
        engine.particles.enabled = has_particles
        wall = timber(engine, (0, 0), (100, 40), 12)
        engine.fire.ignite((-40, 0), 9)
        run(engine, 3)
        hashes.append(engine.destruction.chunks(wall).tints.tobytes())
        screen = pygame.Surface((200, 300))
        engine.draw(screen, sk.Camera((0, -100)))
        above = pygame.surfarray.array3d(screen)[:, :225].astype(int)
        assert (above[..., 0] > above[..., 2] + 120).any() == has_particles
        assert above[:, :130].any() == has_particles
    assert hashes[0] == hashes[1]


def test_a_bad_call_is_refused(engine):
    for point, radius, said in (
        ((0, np.nan), 1, "point"),
        ((0, 0), -1, "at least 0"),
        ((0, 0), 1e12, "at most"),
    ):
        with pytest.raises(SceneError, match=said):
            engine.fire.ignite(point, radius)
    assert not engine.get("shardkit_fire.orders")


def test_a_games_own_names_win():
    @dataclass
    class Water:
        litres: float = 2

    @dataclass(frozen=True)
    class Burning:
        burn_time: str = "never"

    def plugin(app):
        app.register_component("water", Water)
        app.extend_section("materials", Burning)

    class Game(Engine):
        def fire(self):
            return "bang"

    game = Game(plugins=[plugin])
    game.spawn(name="can", water={"litres": 5})
    assert (game.get("can/water.litres"), game.fire()) == (5, "bang")
    assert game.definition("materials", "wood").burn_time == "never"


@pytest.mark.parametrize("size", [(20, 100), (120, 100)])
@pytest.mark.parametrize("depth", [50, 200])
def test_what_stands_in_flowing_water_burns_only_above_it(size, depth):
    engine = world()
    engine.add_walls([(-320, -300, 20, 300), (-320, 0, 640, 20), (300, -300, 20, 300)])
    hut = timber(engine, (0, -50), size, 16)
    lake = {"position": (0, -depth / 2)}
    engine.spawn(transform=lake, shape={"box": (600, depth)}, water={"flows": True})
    engine.step(2)
    engine.fire.ignite((0, -50), 200)
    run(engine, 1)
    assert engine.fire.burning(hut) == pytest.approx(max(1 - depth / 100, 0), abs=0.1)


@pytest.mark.parametrize("floor_burns", [False, True])
def test_a_floor_that_does_not_burn_shields_what_stands_on_it(floor_burns):
    engine = world()
    timber(engine, (0, 15), (100, 30))
    if floor_burns:
        timber(engine, (0, -6), (600, 12), 30)
    else:
        engine.add_walls([(-300, -12, 600, 12)])
    crate = timber(engine, (-20, -32), (40, 40))
    parts = {"life": {"health": {"type": "health"}}}
    where = {"position": (30, -22)}
    engine.spawn(name="hero", transform=where, shape={"box": (20, 20)}, body={}, subsystems=parts)
    engine.fire.ignite((0, 25), 20)
    run(engine, 4)
    assert (engine.fire.burning(crate) > 0) == floor_burns
    assert (engine.get("hero/vitals.points") < 100) == floor_burns


def test_many_tiles_are_lit_over_a_few_ticks():
    engine = world()
    engine.add_tiles(["W" * 10] * 3, 16, {"W": {"destructible": {"material": "wood"}}})
    engine.fire.ignite((80, 24), 200)
    engine.step()
    assert 0 < len(list(engine.query(sk.Alight))) < 10
    engine.step(12)
    assert len(list(engine.query(sk.Alight))) == 30
    assert engine.get("shardkit_fire.orders") == []


def test_it_can_be_lit_at_the_end_of_the_world_and_saved_in_very_large_units(tmp_path):
    engine = Engine(settings={"pixels_per_unit": 0.001})
    crate = timber(engine, (0, 0), (40_000, 40_000))
    engine.fire.ignite((1e9, 0), 50)
    engine.fire.ignite((0, 0), 50_000)
    engine.step(30)
    engine.save(tmp_path / "slot")
    assert Engine.from_checkpoint(tmp_path / "slot").fire.burning(crate) == pytest.approx(1)


def test_what_is_alight_burns_on_when_it_is_fused_to_what_is_not():
    engine = world(burn_time=1)
    engine.settings.gravity = 0, 0
    stone = engine.spawn(shape={"box": (60, 40)}, destructible={"material": "stone", "chunks": 4})
    wood = timber(engine, (50, 0), (40, 40))
    engine.fire.ignite((60, 10), 5)
    engine.step(2)
    engine.destruction.fuse(stone, wood)
    engine.step()
    assert engine.fire.burning(stone) > 0
    run(engine, 5)
    assert (engine.fire.burning(stone), engine.destruction.material_at((60, 10))) == (0, None)
