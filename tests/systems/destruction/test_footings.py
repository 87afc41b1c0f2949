"""An anchor holds to what it was built on, and nothing hangs on what has gone."""

import random

import numpy as np
import pygame
import pymunk
import pytest
import shapely
from mirrors import Party, assert_in_step
from props import block, hashes, heard, outline

import shardkit as sk
from shardkit import Body, Cause, Engine, SceneError, SplitEvent

PIT = pygame.Rect(-100, -5, 200, 105)


def built(engine, x, bottom, size=(60, 100), **keys):
    keys = {"material": "stone", "anchor": "bottom", "chunks": 12} | keys
    return block(engine, (x, bottom - size[1] / 2), size, **keys)


def terrain(engine):
    return built(engine, 0, 300, (1000, 300), material="dirt", chunks=100)


def slab(engine, x=0, top=0, size=(400, 40), kind="static", name=None):
    place = {"position": (x, top + size[1] / 2)}
    return engine.spawn(name=name, transform=place, shape={"box": size}, body={"type": kind})


def stands(engine, entity):
    return engine.component(entity, Body).type == "static"


def dug_terrain(engine):
    ground = terrain(engine)
    return lambda: engine.destruction.carve_area(PIT, only=ground)


def shattered_terrain(engine):
    ground = terrain(engine)
    return lambda: engine.destruction.shatter(ground)


def despawned_walls(engine):
    walls = engine.add_walls([pygame.Rect(x, 0, 40, 40) for x in range(-200, 200, 40)])
    return lambda: engine.despawn(walls)


def broken_tiles(engine):
    engine.add_tiles(["BBBBBBBB"], 40, {"B": {"destructible": {}}}, (-160, 0))
    return lambda: engine.destruction.shatter_tiles(pygame.Rect(-70, 10, 140, 20))


def emptied_tiles(engine):
    tiles = engine.add_tiles(["########"], 40, {"#": {}}, (-160, 0))
    return lambda: [engine.set_tile(tiles, column, 0, None) for column in (3, 4)]


def edited_slab(path, value):
    def make(engine):
        slab(engine, name="slab")
        return lambda: engine.set(f"slab/{path}", value)

    return make


def lift(engine):
    under = slab(engine, kind="kinematic")
    return lambda: setattr(engine.component(under, Body), "velocity", (30, 0))


def hosts_shape(engine):
    space = engine.physics.space
    floor = pymunk.Segment(space.static_body, (-200, 1), (200, 1), 1)
    space.add(floor)
    return lambda: space.remove(floor)


def hosts_body(engine):
    space, body = engine.physics.space, pymunk.Body(body_type=pymunk.Body.STATIC)
    body.position = 0, 20
    space.add(body, pymunk.Poly.create_box(body, (400, 40)))

    def move():
        body.position = 0, 90
        space.reindex_shapes_for_body(body)

    return move


GROUNDS = {
    "dug": dug_terrain,
    "shattered": shattered_terrain,
    "walls": despawned_walls,
    "tiles": broken_tiles,
    "set_tile": emptied_tiles,
    "moved": edited_slab("transform.position", (3, 20)),
    "loosened": edited_slab("body.type", "dynamic"),
    "made a sensor": edited_slab("body.sensor", True),
    "shrunk": edited_slab("shape.box", (400, 10)),
    "lift": lift,
    "host's shape": hosts_shape,
    "host's body": hosts_body,
}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("ground_comes_first", [True, False])
def test_a_stack_comes_down_when_its_ground_goes(engine, ground, ground_comes_first):
    take_away = GROUNDS[ground](engine) if ground_comes_first else None
    tower, hut = built(engine, 0, 0), built(engine, 0, -100, (140, 50))
    ledge, pinned = built(engine, 300, -200), built(engine, 0, -150, anchor_to="world")
    take_away = take_away or GROUNDS[ground](engine)
    splits = heard(engine, SplitEvent, entity=hut)
    engine.step(5)
    assert stands(engine, tower)
    take_away()
    engine.step(2)
    assert [stands(engine, each) for each in (tower, hut, ledge, pinned)] == [0, 0, 1, 1]
    assert splits[0].cause is Cause.UNDERMINED


def test_a_wall_that_is_replaced_within_a_tick_still_holds(engine):
    under, tower = slab(engine), built(engine, 0, 0)
    engine.step()
    engine.despawn(under)
    under = slab(engine)
    engine.step(3)
    assert stands(engine, tower)
    engine.despawn(under)
    engine.step()
    assert not stands(engine, tower)


def test_ground_that_goes_before_the_first_tick_was_still_built_on(engine):
    under, tower = slab(engine), built(engine, 0, 0)
    engine.despawn(under)
    engine.step()
    assert not stands(engine, tower)


def test_a_thing_that_is_moved_is_placed_anew(engine):
    first, second = slab(engine), slab(engine, 600)
    tower = built(engine, 0, 0)
    engine.step()
    engine.component(tower, sk.Transform).position = 600, -50
    engine.despawn(first)
    engine.step(2)
    assert stands(engine, tower)
    engine.despawn(second)
    engine.step()
    assert not stands(engine, tower)


def test_a_level_that_is_moved_as_a_whole_stands(engine):
    level = engine.spawn(transform={})
    parts = slab(engine), built(engine, 0, 0), built(engine, 0, -100)
    for part in parts:
        engine.set_parent(part, level)
    for x in range(5):
        engine.component(level, sk.Transform).position = 7 * x, 3 * x
        engine.step()
    assert stands(engine, parts[2])
    engine.despawn(parts[0])
    engine.step()
    assert not stands(engine, parts[2])


def test_a_bridge_falls_with_its_last_pier_and_a_ledge_keeps_its_hold_on_the_air(engine):
    piers = [slab(engine, x, size=(40, 100)) for x in (-180, 180)]
    cliff = slab(engine, 800, size=(100, 100))
    bridge, ledge = built(engine, 0, 0, (400, 20)), built(engine, 920, 0, (200, 20))
    engine.despawn_all([piers[0], cliff])
    engine.step()
    assert stands(engine, bridge)
    engine.despawn(piers[1])
    engine.step()
    assert (stands(engine, bridge), stands(engine, ledge)) == (False, True)


@pytest.mark.parametrize("neighbours", ["walls beside it", "a thing that hangs", "a door under it"])
def test_ground_in_the_air_does_not_stand_on_all_that_it_touches(engine, neighbours):
    touched = {
        "walls beside it": lambda: [slab(engine, x, -300, (40, 700)) for x in (-510, 510)],
        "a thing that hangs": lambda: [built(engine, 0, 340, (300, 40), anchor="top")],
        "a door under it": lambda: [slab(engine, 0, 300, (30, 80))],
    }[neighbours]()
    ground = terrain(engine)
    engine.step()
    engine.despawn_all(touched)
    engine.step()
    assert stands(engine, ground)


def test_an_anchored_area_holds_by_the_cliff_that_it_touches(engine):
    cliff = slab(engine, -150, size=(100, 200))
    beam = built(engine, 0, 60, (200, 20), anchor={"box": (40, 20), "at": (-80, 0)}, chunks=30)
    engine.step()
    engine.despawn(cliff)
    engine.step()
    assert not stands(engine, beam)


def test_two_things_cannot_hold_each_other_up(engine):
    under = slab(engine)
    pair = [
        built(engine, x, 0, anchor=["bottom", side]) for x, side in ((0, "right"), (60, "left"))
    ]
    afloat = [built(engine, x, -300, anchor=side) for x, side in ((0, "right"), (60, "left"))]
    engine.step()
    engine.despawn(under)
    engine.step()
    assert [stands(engine, each) for each in (*pair, *afloat)] == [0, 0, 1, 1]


def test_a_fused_thing_stands_on_what_its_halves_stood_on(engine):
    under, tower, hut = slab(engine), built(engine, 0, 0), built(engine, 0, -100)
    engine.destruction.fuse(hut, tower)
    engine.step(2)
    assert stands(engine, hut)
    engine.despawn(under)
    engine.step()
    assert not stands(engine, hut)


def test_a_structure_with_stress_breaks_when_one_side_is_undermined(engine):
    ground = terrain(engine)
    wall = built(engine, 0, 0, (200, 300), pattern="bricks", chunks=120, stress=True)
    engine.step(30)
    assert engine.destruction.integrity(wall) == 1
    engine.destruction.carve_area(pygame.Rect(-60, -5, 300, 150), only=ground)
    engine.step(120)
    assert len(engine.destruction.pieces(wall)) > 1


@pytest.mark.parametrize(("anchor_to", "breaks"), [("matter", True), ("world", False)])
def test_weight_bears_through_a_stack_on_what_carries_it(engine, anchor_to, breaks):
    bridge = built(engine, 0, 20, (300, 20), anchor=["left", "right"], chunks=30, holds=10)
    built(engine, 0, 0, (20, 20), material="wood", anchor_to=anchor_to)
    engine.step(60)
    assert engine.destruction.integrity(bridge) == 1
    built(engine, 0, -20, (60, 200))
    engine.step(90)
    assert (engine.destruction.integrity(bridge) < 1) == breaks


def test_the_anchors_of_a_carrier_take_the_whole_weight(engine):
    pillar = built(engine, 0, 100, (100, 100), stress=True, strength=100)
    things = [pillar, built(engine, 10, 0), built(engine, 10, -100, (120, 30))]
    engine.step(30)
    stress, family = engine.destruction.stress(pillar), engine.destruction.family(pillar)
    carried = -stress.normal[family.bonds.b[stress.bonds] < 0].sum()
    mass = sum(engine.component(each, Body).mass for each in things)
    assert carried == pytest.approx(mass * engine.settings.gravity.y, rel=0.02)


def test_a_save_with_no_footings_stands_and_can_be_undermined(engine):
    bridge = built(engine, 0, 20, (300, 20), anchor=["left", "right"], chunks=30, holds=10)
    tower = built(engine, 0, 0, (60, 200))
    saved = engine.snapshot()
    del saved.data["stores"]["shardkit_footings"]
    engine.restore(saved)
    engine.step(90)
    assert engine.destruction.integrity(bridge) == 1
    engine.despawn(bridge)
    engine.step()
    assert not stands(engine, tower)


def test_anchor_to_is_refused_without_an_anchor(engine):
    with pytest.raises(SceneError, match=r"anchor_to.*it has none"):
        block(engine, (0, 0), anchor_to="world")


def random_stacks(engine, chance):
    """Returns the bedrock, and the things that stand on it through any number of others."""
    bedrock = slab(engine, 0, 100, (2000, 40))
    things = [built(engine, 0, 100, (900, 100), material="dirt", chunks=30)]
    for x in (-300, 0, 300):
        bottom, width = 0, chance.uniform(60, 120)
        for _ in range(chance.randint(1, 4)):
            size = width, chance.uniform(20, 90)
            pattern = chance.choice(("voronoi", "bricks", "grid"))
            sunk = chance.choice((0, 0, 3, -1))
            things.append(built(engine, x, bottom + sunk, size, pattern=pattern, chunks=6))
            bottom += sunk - size[1]
            width *= chance.uniform(0.6, 1.5)
    return bedrock, things


def hanging(engine, bedrock):
    """Returns the fixed things that have no way through other fixed things to the bedrock."""
    fixed = [entity for entity, body in engine.query(Body) if body.type == "static"]
    outlines = np.array([outline(engine, entity) for entity in fixed])
    is_held = np.equal(fixed, bedrock)
    for _ in fixed:
        is_held |= shapely.dwithin(outlines[:, None], outlines[is_held], 2.5).any(axis=1)
    return np.array(fixed)[~is_held].tolist()


def do_harm(engine, chance, things):
    target = chance.choice(things)
    if not engine.has(target, sk.Piece):
        return
    left, _, right, bottom = engine.bounds(target)
    x, calls = chance.uniform(left, right), engine.destruction
    chance.choice(
        (
            lambda: calls.carve((x, bottom), chance.uniform(10, 90)),
            lambda: calls.carve_area(pygame.Rect(left - 9, bottom - 9, right - left + 18, 30)),
            lambda: calls.slice((left - 99, bottom - 9), (right + 99, bottom - 15)),
            lambda: calls.explode((x, bottom), chance.uniform(30, 90), impulse=200),
            lambda: calls.shatter(target),
            lambda: engine.despawn(target),
            lambda: engine.component(target, Body).__setattr__("type", "dynamic"),
        )
    )()


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(25))
def test_nothing_hangs_on_what_has_gone_in_a_game_its_saves_and_its_mirror(seed, tmp_path):
    chance, engine = random.Random(seed), Engine()
    engine.particles.enabled = False
    bedrock, things = random_stacks(engine, chance)
    party = Party(engine)
    mirror = party.join()
    party.step(2)
    assert all(stands(engine, thing) for thing in things)
    for _ in range(6):
        do_harm(engine, chance, things)
        if chance.random() < 0.5:  # while the harm still waits for its tick
            engine.save(tmp_path / "slot")
            engine.restore(tmp_path / "slot")
        party.step(chance.randint(1, 4))
        assert not hanging(engine, bedrock)
        assert_in_step(engine, mirror)
    engine.despawn(bedrock)
    saved, runs = engine.snapshot(), []
    for _ in range(2):
        engine.restore(saved)
        runs.append(hashes(engine, 2))
        assert not hanging(engine, bedrock)
    assert runs[0] == runs[1]


@pytest.mark.parametrize("stress", [False, True])
@pytest.mark.parametrize("tool", ["slice", "carve"])
def test_the_middle_of_a_bridge_falls_when_it_is_cut_from_both_piers(engine, stress, tool):
    terrain(engine)
    for x in (-180, 180):
        built(engine, x, 0, (40, 100))
    bridge = built(engine, 0, -100, (400, 20), material="wood", stress=stress, chunks=40)
    hut = built(engine, 0, -120, (40, 30), material="wood")
    engine.step(5)
    for x in (-80, 80):
        arguments = ((x, -125), (x, -90)) if tool == "slice" else ((x, -110), 25)
        getattr(engine.destruction, tool)(*arguments)
    engine.step(30)
    assert not stands(engine, hut)
    assert bridge not in engine.physics.entities_at((0, -108))


@pytest.mark.parametrize("slope", [-0.8, -0.05, 0.2, 0.6])
@pytest.mark.parametrize("sunk", [0, 6])
def test_a_house_on_a_hillside_stands_on_it(engine, slope, sunk):
    outline = [(-400, -400 * slope), (400, 400 * slope), (400, 500), (-400, 500)]
    hill = engine.spawn(shape={"polygon": outline}, body={"type": "static"})
    house = built(engine, 0, sunk - 60 * abs(slope), (120, 200))
    engine.step(2)
    assert stands(engine, house)
    engine.despawn(hill)
    engine.step()
    assert not stands(engine, house)


@pytest.mark.parametrize("chunks", [4, 24])
def test_a_tower_with_stress_breaks_off_a_sliver_of_ground(engine, chunks):
    ground = terrain(engine)
    tower = built(engine, 0, 0, (100, 300), stress=True, chunks=chunks)
    engine.step(30)
    engine.destruction.carve_area(pygame.Rect(-46, -5, 200, 100), only=ground)
    engine.step(120)
    assert not stands(engine, tower) or engine.physics.collider(tower).area < 3000


def test_an_anchored_child_rides_its_lift(engine):
    hut = {"transform": {"position": (0, -50)}, "shape": {"box": (60, 80)}}
    hut["destructible"] = {"anchor": "bottom"}
    mover = {"path": [(200, 0)]}
    engine.spawn(name="lift", shape={"box": (300, 20)}, mover=mover, children={"hut": hut})
    engine.step(60)
    assert engine.get("lift/hut/body.type") == "static"
    assert engine.get("lift/hut/transform.position") == pytest.approx((0, -50))


def test_ground_that_a_reload_moves_still_holds_what_touches_it(tmp_path):
    text = """
    entities:
      floor: {transform: {position: [%d, 20]}, shape: {box: [400, 40]}, body: {type: static}}
      hut: {transform: {position: [0, -30]}, shape: {box: [60, 60]}, destructible: {anchor: bottom}}
    """
    scene = tmp_path / "scene.yaml"
    scene.write_text(text % 0)
    engine = Engine.from_file(scene)
    engine.step(2)
    scene.write_text(text % 15)
    engine.reload_scene()
    engine.step(2)
    assert engine.get("hut/body.type") == "static"
    engine.despawn(engine.entity("floor"))
    engine.step()
    assert engine.get("hut/body.type") == "dynamic"
