"""Digging, filling and mending."""

import math
import random

import numpy as np
import pygame
import pymunk
import pytest
import shapely
from bitmap_terrain import BitmapTerrain
from mirrors import Party, assert_in_step
from props import ball, block, heard, outline, totals
from solidity import assert_colliders_cover_chunks
from workshop import workshop

import shardkit as sk
from shardkit.systems.destruction.terrain import Crumbler


def land(engine, **more):
    """From (0, 100) to (400, 300)."""
    own = {"material": "dirt", "chunks": 60, "anchor": "bottom"} | more
    return engine.spawn(
        transform={"position": (200, 200)}, shape={"box": (400, 200)}, destructible=own
    )


def area_of(engine, entity):
    return engine.physics.collider(entity).area


def picture(engine):
    surface = pygame.Surface((400, 300))
    engine.draw(surface)
    return pygame.surfarray.array3d(surface).astype(int)


def blob(chance, size=60):
    surface = pygame.Surface((size, size), pygame.SRCALPHA)
    for _ in range(5):
        at = [chance.randint(15, size - 15) for _ in range(2)]
        pygame.draw.circle(surface, "white", at, chance.randint(5, 14))
    return surface


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "chunks"), [(0, 60), (3, 20)])
def test_a_thousand_changes_leave_what_they_would_of_a_bitmap(seed, chunks):
    chance, terrain = random.Random(seed), BitmapTerrain(chunks)
    sizes = []
    for count in range(1, 1001):
        terrain.change(chance)
        if count % 100 == 0:
            terrain.assert_agrees(chance)
            assert_colliders_cover_chunks(terrain.engine)
            sizes.append(len(repr(terrain.engine.snapshot().data)))
    assert max(sizes[5:]) < 1.6 * max(sizes[:5]), "the state grows with its history"
    before = terrain.picture()
    terrain.engine.restore(terrain.engine.snapshot())
    assert (terrain.picture() != before).mean() < 0.002
    terrain.assert_agrees(chance)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("form", [lambda own: own, pygame.mask.from_surface])
def test_a_mask_is_followed_within_a_pixel_on_a_thing_that_moves(weightless, seed, form):
    chance = random.Random(seed)
    slab = weightless.spawn(
        transform={"position": (100, 100), "angle": chance.uniform(0, 360)},
        shape={"box": (160, 160)},
        body={"velocity": (30, 0), "angular_velocity": 20},
        destructible={"chunks": 20, "rubble": {"smallest": 0}},
    )
    brush = blob(chance)
    weightless.destruction.carve_area((form(brush), (70, 70)))
    weightless.step()
    opaque = pygame.surfarray.array_alpha(brush) > 0
    for x, y in np.ndindex(58, 58):
        if len(set(opaque[x : x + 3, y : y + 3].flat)) == 1:
            is_air = weightless.destruction.material_at((71.5 + x, 71.5 + y)) is None
            assert is_air == opaque[x + 1, y + 1]
    assert area_of(weightless, slab) < 160 * 160 - 0.9 * opaque.sum()


def test_an_area_means_the_same_in_metres_with_y_up():
    space = pymunk.Space()
    space.gravity = (0, -9.8)
    engine = sk.Engine(space=space, settings={"pixels_per_unit": 20})
    slab = engine.spawn(shape={"box": (10, 10)}, destructible={"anchor": "bottom"})
    brush = pygame.Mask((40, 40))
    brush.draw(pygame.Mask((40, 20), fill=True), (0, 0))  # its upper half
    engine.destruction.carve_area((brush, (0, 2)))
    engine.step()
    assert [engine.destruction.material_at((1, y)) is None for y in (1.5, 0.5)] == [True, False]
    engine.destruction.fill((brush, (0, 2)), slab, "metal")
    engine.step()
    assert engine.destruction.material_at((1, 1.5)) == "metal"
    assert area_of(engine, slab) == pytest.approx(100)


@pytest.mark.parametrize(
    ("area", "words"),
    [
        ([], "three or more"),
        ([(0, 0), (5, 5), (9, 9)], "empty"),
        (pygame.Rect(5, 5, 0, 9), "empty"),
        ((pygame.Mask((9, 9)), (0, 0)), "area"),
        ([(0, 0), (1e300, 0), (0, 5)], "finite"),
        ([(0, 0), (math.nan, 0), (0, 5)], "finite"),
        ([(math.cos(n), math.sin(n)) for n in range(20_000)], "limit is 10,000"),
        ([(99 * math.cos(3 * n), 99 * math.sin(3 * n)) for n in range(5000)], "crosses itself"),
        ({"circel": 4}, "circle"),
        (pygame.Mask((9, 9), fill=True), "topleft"),
        ("hill", "a list of points"),
    ],
)
def test_a_bad_area_is_refused_by_name(engine, area, words):
    ground, calls = land(engine), engine.destruction
    before = engine.state_hash()
    for call in (
        calls.carve_area,
        lambda own: calls.fill(own, ground),
        lambda own: calls.repair(ground, own),
    ):
        with pytest.raises(sk.SceneError, match=words):
            call(area)
    assert engine.state_hash() == before


def test_a_fill_that_is_enormous_or_of_no_known_material_is_refused(engine):
    ground = land(engine)
    with pytest.raises(sk.SceneError, match="limit of 40,000"):
        engine.destruction.fill({"circle": 1e6}, ground)
    with pytest.raises(sk.SceneError, match="stone"):
        engine.destruction.fill({"circle": 9}, ground, "stoen")


def test_a_polygon_that_crosses_itself_takes_both_its_loops(engine):
    ground = land(engine)
    engine.destruction.carve_area([(100, 150), (200, 250), (200, 150), (100, 250)])
    engine.step()
    assert area_of(engine, ground) == pytest.approx(80_000 - 5000)


@pytest.mark.parametrize(
    ("power", "removed"),
    [(None, {"dirt": 800, "stone": 800}), (4, {"dirt": 800, "stone": 800}), (3.9, {"dirt": 800})],
)
def test_what_is_harder_than_the_power_is_spared_and_the_rest_is_reported(engine, power, removed):
    land(engine, regions=[{"box": (100, 100), "at": (50, 0), "material": "stone"}])
    cuts = heard(engine, sk.CutEvent)
    engine.destruction.carve_area(pygame.Rect(160, 190, 80, 20), power=power)
    engine.step()
    assert [cut.removed for cut in cuts] == [pytest.approx(removed)]
    assert engine.destruction.material_at((220, 200)) == (None if "stone" in removed else "stone")


@pytest.mark.parametrize(("power", "pieces"), [(3, 1), (4, 2)])
@pytest.mark.parametrize("tool", ["slice", "explode", "cutter", "explosive"])
def test_each_tool_has_a_power(weightless, tool, power, pieces):
    rock = weightless.spawn(shape={"box": (40, 40)}, destructible={"material": "stone"})
    calls, beside = weightless.destruction, {"transform": {"position": (-30, 0)}}
    if tool == "slice":
        calls.slice((-50, 0), (50, 0), power=power)
    elif tool == "explode":
        calls.explode((0, 0), 100, power=power)
    elif tool == "cutter":
        beam = {"type": "cutter", "fire": True, "aim": 0, "power": power}
        weightless.spawn(**beside, subsystems={"arm": {"beam": beam}})
    else:
        weightless.spawn(**beside, explosive={"fuse": 0.01, "radius": 200, "power": power})
    weightless.step(5)
    assert min(len(calls.pieces(rock)), 2) == pieces


def test_a_level_is_painted_with_a_colour_for_each_material(engine):
    level = pygame.Surface((200, 100))
    level.fill("white")
    level.fill("brown", (0, 40, 200, 60))
    level.fill((250, 212, 5), (50, 60, 20, 20))  # nearly gold, as a JPEG would have it
    key = {"image": level, "colors": {"metal": "gold"}, "empty": "white"}
    ground = engine.spawn(
        transform={"position": (100, 50)},
        destructible={"material": "dirt", "anchor": "bottom", "material_map": key},
    )
    found = [engine.destruction.material_at(at) for at in ((60, 20), (60, 50), (60, 70))]
    assert found == [None, "dirt", "metal"]
    assert area_of(engine, ground) == pytest.approx(12_000, rel=0.01)
    with pytest.raises(sk.SceneError, match="no pixel of the image is near #0000ff, for 'ice'"):
        engine.spawn(destructible={"material_map": key | {"colors": {"ice": "blue"}}})


@pytest.mark.parametrize("seed", range(6))
def test_a_fill_leaves_room_for_bodies_and_tells_of_those_that_it_buries(engine, seed):
    chance, ground = random.Random(seed), land(engine)
    balls = [ball(engine, (x, 90), radius=chance.uniform(4, 10)) for x in (170, 200, 230, 380)]
    engine.step(30)
    buried = heard(engine, sk.BuriedEvent)
    engine.destruction.fill({"circle": chance.uniform(55, 90), "at": (200, 100)}, ground)
    engine.step()
    places = [engine.physics.middle(each) for each in balls]
    solid = outline(engine, ground)
    for each, place in zip(balls, places, strict=True):
        assert solid.distance(shapely.Point(place)) > engine.get(f"{each}/shape.circle") - 0.5
    assert sorted(event.entity for event in buried) == balls[:3]
    engine.step(30)
    assert all(
        (engine.physics.middle(e) - at).length < 4 for e, at in zip(balls, places, strict=True)
    )


@pytest.mark.parametrize(("islands", "kind"), [("drop", "dynamic"), ("stay", "static")])
def test_a_fill_that_touches_nothing_follows_islands(engine, islands, kind):
    ground = land(engine, islands=islands)
    engine.destruction.fill(pygame.Rect(100, 0, 60, 20), ground, "wood")
    engine.step()
    (girder,) = set(engine.destruction.pieces(ground)) - {ground}
    assert engine.get(f"{girder}/body.type") == kind
    assert area_of(engine, girder) == pytest.approx(1200)


def test_filled_matter_is_bonded_carries_load_and_breaks(engine):
    ground, fills = land(engine, material="stone", stress=True), heard(engine, sk.FillEvent)
    engine.destruction.fill(pygame.Rect(390, 100, 110, 20), ground, "wood")
    engine.step(60)
    assert [event.added for event in fills] == [{"wood": pytest.approx(2000)}]
    assert engine.destruction.pieces(ground) == [ground]
    weight = ball(engine, (485, 85), mass=5000, radius=14)
    engine.step(90)
    assert engine.physics.middle(weight).y > 300
    assert engine.destruction.material_at((490, 110)) is None


def test_a_fill_on_a_moving_thing_adds_mass_and_no_speed(weightless):
    crate = weightless.spawn(shape={"box": (40, 40)}, body={"velocity": (60, 0)}, destructible={})
    mass = totals(weightless)[0]
    weightless.destruction.fill(pygame.Rect(11, -20, 50, 40), crate)
    weightless.step()
    assert totals(weightless)[0] == pytest.approx(2 * mass)
    assert weightless.get(f"{crate}/body.velocity").length <= 60 + 1e-9


@pytest.mark.parametrize("has_image", [False, True])
def test_a_repair_gives_back_the_shape_the_strength_and_the_picture(engine, has_image):
    image = pygame.Surface((400, 200))
    pygame.surfarray.blit_array(image, np.indices((400, 200)).sum(axis=0) * 257)
    ground = engine.spawn(
        transform={"position": (200, 200)},
        **{"sprite": {"image": image}} if has_image else {"shape": {"box": (400, 200)}},
        destructible={"material": "dirt", "chunks": 60, "anchor": "bottom"},
    )
    engine.particles.enabled = False
    whole, calls = picture(engine), engine.destruction
    calls.carve((100, 120), 50)
    calls.carve((300, 120), 50)
    calls.explode((200, 200), 90, damage=0.2)
    calls.paint(blob(random.Random(0)), (170, 220))
    engine.step()
    calls.repair(ground, pygame.Rect(0, 0, 200, 300))
    engine.step()
    assert [calls.material_at((x, 120)) for x in (100, 300)] == ["dirt", None]
    calls.repair(ground)
    engine.step()
    assert calls.integrity(ground) == pytest.approx(1)
    assert area_of(engine, ground) == pytest.approx(80_000)
    assert (np.abs(picture(engine) - whole).max(axis=2) > 30).mean() < 0.002


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(5))
def test_ground_that_crumbles_piles_at_its_angle_and_keeps_its_area(seed):
    chance, engine = random.Random(seed), sk.Engine()
    repose, width = chance.uniform(25, 45), chance.uniform(30, 70)
    engine.define("materials", {"sand": {"prefab": "dirt", "repose": repose}})
    left, right = 400 - width / 2, 400 + width / 2
    tower = [(left, 300), (left, 50), (right, 50), (right, 300)]
    ground = engine.spawn(
        shape={"polygon": [(0, 360), (0, 300), *tower, (800, 300), (800, 360)]},
        destructible={"material": "sand", "chunks": 90, "anchor": "bottom", "islands": "crumble"},
    )
    engine.add_walls([(-52, 0, 50, 360), (802, 0, 50, 360)])  # since a crumb may skid that far
    engine.destruction.carve_area(pygame.Rect(300, 230, 200, 70))
    engine.step(420)
    assert engine.destruction.pieces(ground) == [ground]
    assert area_of(engine, ground) - 800 * 60 == pytest.approx(width * 180, rel=0.05)
    pile = outline(engine, ground)
    tops = [(pile & shapely.box(x, 0, x + 1, 360)).bounds[1] for x in range(0, 799, 20)]
    steepest = math.degrees(math.atan(np.abs(np.diff(tops)).max() / 20))
    assert repose - 10 < steepest < repose + 6


@pytest.mark.parametrize("way", ["sliced off", "blown out"])
def test_one_tick_makes_few_clods_however_fine_the_ground_is(engine, way):
    soil = {"material": "dirt", "chunks": 700, "anchor": "bottom", "islands": "crumble"}
    ground = engine.spawn(shape={"box": (700, 320)}, destructible=soil)
    if way == "sliced off":
        engine.destruction.slice((-400, 0), (400, 0))
    else:
        engine.destruction.explode((0, -160), 130)
    engine.step()
    pieces = engine.destruction.pieces(ground)
    assert 30 < len(pieces) < 110
    assert sum(area_of(engine, piece) for piece in pieces) == pytest.approx(700 * 320, rel=0.01)


def test_a_pile_tells_of_whom_it_buries(engine):
    cave = [(0, 300), (0, 0), (300, 0), (300, 120), (20, 120), (20, 200), (400, 200), (400, 300)]
    engine.spawn(
        shape={"polygon": cave},
        destructible={"material": "dirt", "anchor": "bottom", "islands": "crumble"},
    )
    miner = engine.spawn(transform={"position": (150, 190)}, shape={"box": (20, 20)}, body={})
    buried = heard(engine, sk.BuriedEvent)
    engine.destruction.carve_area(pygame.Rect(-5, 130, 40, 60))
    engine.step(400)
    assert {event.entity for event in buried} == {miner}
    assert engine.destruction.material_at(engine.physics.middle(miner)) is None
    assert engine.physics.body(miner).is_sleeping


@pytest.mark.parametrize("way", ["despawned", "carved", "moved"])
def test_a_pile_on_another_thing_falls_when_that_goes(engine, way):
    ground = land(engine, islands="crumble")
    shelf = block(engine, (200, 0), (250, 20), anchor="bottom")
    engine.destruction.fill({"circle": 25, "at": (200, -60)}, ground)
    engine.step(240)
    assert engine.destruction.material_at((200, -15)) == "dirt"
    assert engine.destruction.pieces(ground) == [ground]
    if way == "carved":
        engine.destruction.carve((200, 0), 200, only=shelf)
    else:
        engine.despawn(shelf) if way == "despawned" else engine.set(
            f"{shelf}/transform.position.x", 900
        )
    engine.step(300)
    assert [engine.destruction.material_at((200, y)) for y in (-15, 95)] == [None, "dirt"]


def test_soil_on_a_wide_loose_thing_stays_where_it_fell(engine):
    ground = land(engine, islands="crumble")
    block(engine, (200, 80), (380, 40), material="metal")
    engine.destruction.fill({"circle": 25, "at": (200, 20)}, ground)
    engine.step(400)
    assert area_of(engine, ground) < 80_400
    assert len(engine.destruction.pieces(ground)) > 8


def test_a_dirt_bomb_needs_no_python(load):
    engine = load("""
        entities:
          land: {shape: {box: [400, 100]}, destructible: {material: dirt, anchor: bottom}}
          bomb:
            transform: {position: [0, -90]}
            shape: {circle: 4}
            body: {}
            explosive: {damage: 0, impulse: 0, fill: 40, material: ice}
    """)
    engine.step(60)
    assert engine.destruction.material_at((0, -80)) == "ice"
    assert len(engine.destruction.pieces(engine.entity("land"))) == 1


@pytest.mark.slow
def test_terrain_is_the_same_in_a_mirror_a_save_and_a_replay(engine, tmp_path):
    chance, ground, calls = random.Random(1), land(engine, islands="crumble"), engine.destruction
    engine.particles.enabled = False
    party = Party(engine)
    mirror, recorder = party.join(), engine.record(tmp_path / "run", check_every=1)
    for _ in range(12):
        at = chance.uniform(0, 340), chance.uniform(60, 200)
        calls.carve_area((blob(chance), at), power=2)
        calls.fill((blob(chance), (at[0] + 20, at[1] - 50)), ground, chance.choice((None, "stone")))
        calls.repair(ground, {"circle": 20, "at": (chance.uniform(0, 400), 130)})
        calls.paint(blob(chance, 30), at)
        party.step(4)
        assert_in_step(engine, mirror)
    calls.fill(pygame.Rect(0, 50, 30, 70), ground)  # which is saved as it waits
    recorder.close()
    engine.save(tmp_path / "slot")
    engine.restore(tmp_path / "slot")
    engine.step()
    assert engine.destruction.material_at((10, 70)) == "dirt"
    assert sk.Replay(tmp_path / "run", plugins=[workshop]).verify() is None


def test_a_fill_that_is_absurdly_far_from_its_thing_adds_nothing(weightless):
    thing = block(weightless, (0, 0), (0.4, 0.4), chunks=12)
    weightless.destruction.fill({"circle": 0.1, "at": (0, -9e6)}, thing)
    weightless.step()
    assert weightless.entities() == [thing]


def test_the_islands_that_a_map_starts_with_hang_as_entities_before_any_crater(engine):
    image = pygame.Surface((400, 300), pygame.SRCALPHA)
    for patch in ((0, 200, 400, 100), (20, 20, 200, 90), (300, 50, 20, 20)):
        image.fill("brown", patch)
    splits = heard(engine, sk.SplitEvent)
    own = {"material": "dirt", "chunks": 200, "anchor": "bottom", "islands": "stay"}
    ground = engine.spawn(sprite={"image": image}, destructible=own)
    pieces = engine.destruction.pieces(ground)
    assert [engine.component(piece, sk.Body).type for piece in pieces] == ["static"] * 3
    engine.destruction.carve((0, 50), 10)
    engine.step()
    assert (splits, engine.destruction.pieces(ground)) == ([], pieces)
    assert 0.98 < engine.destruction.integrity(ground) < 1


def test_clods_that_cannot_pile_are_looked_at_in_turns(engine, monkeypatch):
    static = {"type": "kinematic", "friction": 1}
    engine.spawn(transform={"position": (200, 420)}, shape={"box": (900, 40)}, body=static)
    ground = land(engine, anchor="top", islands="crumble")
    engine.destruction.slice((-10, 270), (410, 270))
    engine.step(200)
    looks, has_landed = [], Crumbler._has_landed
    monkeypatch.setattr(
        Crumbler, "_has_landed", lambda *given: looks.append(given[1]) or has_landed(*given)
    )
    engine.step(60)
    assert len(looks) > 20
    assert sorted(looks) == sorted(set(engine.destruction.pieces(ground)) - {ground})


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_fill_meets_a_painted_slope_with_no_pinhole(engine, zoom):
    image = pygame.Surface((400, 200), pygame.SRCALPHA)
    skyline = [(0, 100), (100, 131), (200, 72), (300, 119), (400, 110)]
    pygame.draw.polygon(image, "brown", [(0, 200), *skyline, (400, 200)])
    ground = engine.spawn(sprite={"image": image}, destructible={"chunks": 60, "anchor": "bottom"})
    engine.destruction.fill(pygame.Rect(-200, -80, 400, 150), ground)
    engine.step()
    surface = pygame.Surface((380 * zoom, 130 * zoom), pygame.SRCALPHA)
    engine.draw(surface, sk.Camera((0, 0), zoom))
    assert pygame.surfarray.array_alpha(surface).min() >= 128
