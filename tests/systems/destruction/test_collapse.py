"""In a map with `collapse`, tiles that have lost their last support fall."""

import random

import numpy as np
import pygame
import pytest
from mirrors import Party, assert_in_step
from pictures import assert_draw_alike, settled_picture
from props import block, heard
from scipy import ndimage

import shardkit as sk
from shardkit import Body, Engine, SceneError, TileBrokenEvent
from shardkit.systems.destruction import TileGrid
from shardkit.systems.geometry import run_parts

SIZE = 20
STONE = {"destructible": {"material": "stone", "chunks": 4}}
LEGEND = {"#": {}, "B": STONE}
TREE = ["BBBBB", "  B  ", "  B  ", "#####"]


def add(engine, rows, legend=LEGEND, **keys):
    return engine.add_tiles(rows, SIZE, legend, collapse=True, **keys)


def left(engine, tiles):
    grid = engine.component(tiles, TileGrid)
    values = np.array([" ", *(kind.value for kind in grid.kinds)])
    return ["".join(row) for row in values[grid.cells]]


def middle(column, row):
    return (column + 0.5) * SIZE, (row + 0.5) * SIZE


def smash(engine, column, row):
    engine.destruction.shatter_tiles({"circle": 2, "at": middle(column, row)}, speed=0)


def test_a_group_falls_as_one_thing_and_the_game_hears_of_each_cell(engine):
    tiles, broken = add(engine, TREE), heard(engine, TileBrokenEvent)
    engine.set_tile(tiles, 2, 2, None)
    engine.step()
    assert left(engine, tiles) == ["     ", "     ", "     ", "#####"]
    cells = [(event.column, event.row) for event in broken]
    assert sorted(cells) == [(0, 0), (1, 0), (2, 0), (2, 1), (3, 0), (4, 0)]
    (thing,) = {event.fell_as for event in broken}
    assert len(engine.destruction.chunks(thing)) == 6
    assert engine.component(thing, Body).mass == pytest.approx(6 * SIZE**2 * 0.005)
    top = engine.bounds(thing)[1]
    engine.step(30)
    assert engine.bounds(thing)[1] - top == pytest.approx(SIZE, abs=2)
    engine.destruction.shatter(thing)
    engine.step()
    assert len(engine.destruction.pieces(thing)) == 6
    engine.destruction.shatter(thing)
    engine.step()
    assert len(engine.destruction.pieces(thing)) == 9


def test_without_collapse_tiles_stay(engine):
    tiles = engine.add_tiles(TREE, SIZE, LEGEND)
    smash(engine, 2, 2)
    engine.step(5)
    assert left(engine, tiles)[0] == "BBBBB"


@pytest.mark.parametrize("y_up", [False, True])
def test_what_falls_looks_as_its_tiles_did_in_the_game_a_save_and_a_mirror(y_up):
    engine = Engine(settings={"gravity": (0, 0), "y_up": y_up})
    pixels = np.random.default_rng(0).integers(0, 255, (2, SIZE, SIZE, 3))
    looks = [{"sprite": {"image": pygame.surfarray.make_surface(each)}} for each in pixels]
    legend = {"#": {}} | {
        value: look | {"destructible": {}} for value, look in zip("BC", looks, strict=True)
    }
    tiles = add(engine, ["BCBBC", "  C  ", "  B  ", "#####"], legend)
    party = Party(engine)
    mirror = party.join()
    camera = sk.Camera((50, -40 if y_up else 40), y_up=y_up)
    engine.set_tile(tiles, 2, 2, None)
    before = settled_picture(engine, camera)
    party.step()
    assert left(engine, tiles)[0] == "     "
    assert (settled_picture(engine, camera) == before).all()
    assert_draw_alike(engine, mirror, camera)
    (loaded := Engine()).restore(engine.snapshot())
    assert_draw_alike(engine, loaded, camera)


def test_a_group_drops_through_a_gap_of_its_own_width(engine):
    tiles = add(engine, ["  BBB  ", "## B ##", "   B   ", "   #   "])
    broken = heard(engine, TileBrokenEvent)
    for row in (1, 2, 3):
        engine.set_tile(tiles, 3, row, None)
    engine.step(60)
    assert engine.bounds(broken[0].fell_as)[1] > 3 * SIZE


def test_a_pillar_that_is_cut_through_no_longer_holds(engine):
    tiles = add(engine, TREE)
    engine.destruction.carve(middle(2, 2), 3)
    engine.step(3)
    assert left(engine, tiles)[0] == "BBBBB"
    engine.destruction.carve_area(pygame.Rect(30, 42, 40, 3))
    engine.step(3)
    assert left(engine, tiles)[0] == "     "


def test_tiles_that_were_placed_in_the_air_stay_and_others_stand_on_the_bottom_row(engine):
    tiles = add(engine, ["BBB B", "    B", "    B"])
    for column, row in ((1, 0), (4, 1)):
        engine.set_tile(tiles, column, row, None)
    engine.set_tile(tiles, 0, 2, "B")
    engine.step(2)
    assert left(engine, tiles) == ["B B  ", "     ", "B   B"]


@pytest.mark.parametrize("ground_comes_first", [True, False])
def test_tiles_and_anchored_things_stand_on_each_other(engine, ground_comes_first):
    def terrain():
        return block(engine, (30, 110), (400, 100), material="dirt", anchor="bottom", chunks=30)

    ground = ground_comes_first and terrain()
    lower = add(engine, ["BBB", " B ", " B "])
    hut = block(engine, (30, -20), (40, 40), anchor="bottom")
    upper = add(engine, ["BB", "BB"], topleft=(10, -80))
    ground = ground or terrain()
    engine.step(3)
    assert left(engine, lower)[0] == "BBB"
    engine.destruction.carve((30, 65), 30, only=ground)
    engine.step()
    assert not "".join(left(engine, lower) + left(engine, upper)).strip()
    assert engine.component(hut, Body).type == "dynamic"


def test_matter_that_is_built_under_tiles_later_holds_them(engine):
    tiles = add(engine, TREE)
    engine.step()
    prop = engine.add_walls([pygame.Rect(0, 20, 10, 40)])
    engine.set_tile(tiles, 2, 1, None)
    engine.step()
    assert left(engine, tiles)[0] == "BBBBB"
    engine.despawn(prop)
    engine.step()
    assert left(engine, tiles)[0] == "     "


@pytest.mark.parametrize(
    ("material", "strength", "rows", "reach"),
    [("stone", 1, 1, 3), ("stone", 1, 3, 5), ("stone", 4, 1, 6), ("wood", 1, 1, 16)],
)
def test_an_overhang_reaches_as_far_as_a_beam_of_its_material(
    engine, material, strength, rows, reach
):
    keys = {"material": material, "stress": True, "strength": strength}
    tiles = add(engine, ["#" + "B" * 30] * rows, {"#": {}, "B": {"destructible": keys}})
    engine.step()
    assert left(engine, tiles) == [("#" + "B" * reach).ljust(31)] * rows


def test_a_roof_gives_way_when_its_middle_pillar_goes(engine):
    legend = {"#": {}, "B": {"destructible": {"material": "stone", "stress": True}}}
    tiles = add(engine, ["B" * 11, "B    B    B", "#" * 11], legend)
    engine.step(2)
    assert left(engine, tiles)[0] == "B" * 11
    smash(engine, 5, 1)
    engine.step(2)
    assert left(engine, tiles)[0] == "BBBB   BBBB"


@pytest.mark.parametrize(
    ("keys", "collapse", "reason"),
    [
        ({"destructible": {"stress": True}}, False, "pass collapse=True"),
        ({"destructible": {"anchor": "bottom"}}, True, "hold by their neighbours"),
        ({"destructible": {"holds": 5}}, True, "hold by their neighbours"),
        ({"body": {}}, True, "only breakable tiles fall"),
        (STONE, "maybe", "collapse"),
    ],
)
def test_a_key_that_cannot_work_is_refused(engine, keys, collapse, reason):
    with pytest.raises(SceneError, match=reason):
        engine.add_tiles(["B"], SIZE, {"B": keys}, collapse=collapse)
    assert not engine.entities()


def test_a_beam_cuts_tiles_as_far_as_a_solid_one(engine):
    engine.add_tiles(["BB#B"], SIZE, LEGEND)
    beams, cuts = heard(engine, sk.BeamEvent), heard(engine, sk.CutEvent)
    beam = {"type": "cutter", "fire": True, "ammo": 1}
    engine.spawn(transform={"position": (-50, 7)}, subsystems={"arms": {"beam": beam}})
    engine.step(2)
    assert beams[0].end == pytest.approx((2 * SIZE, 7))
    assert sorted(round(cut.position.x) for cut in cuts) == [10, 30]


def held(cells):
    """Returns the cells that have a way to a solid one."""
    groups, _ = ndimage.label(cells != " ")
    return np.isin(groups, groups[cells == "#"])


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(30))
def test_just_the_tiles_with_no_way_to_a_solid_one_fall(seed, tmp_path):
    chance, engine = random.Random(seed), Engine(settings={"gravity": (0, 0)})
    engine.particles.enabled = False
    cells = np.array([chance.choices(" B#", (25, 70, 1.5), k=24) for _ in range(18)])
    cells[~held(cells)] = " "
    tiles, party = add(engine, cells.tolist()), Party(engine)
    mirror, broken = party.join(), heard(engine, TileBrokenEvent)
    for _ in range(12):
        for _ in range(chance.choice((1, 3, 12))):
            column, row = chance.randrange(24), chance.randrange(18)
            cells[row, column] = " "
            engine.set_tile(tiles, column, row, None)
        if chance.random() < 0.3:
            engine.save(tmp_path / "slot")
            engine.restore(tmp_path / "slot")
        broken.clear()
        party.step()
        falling = (cells != " ") & ~held(cells)
        assert sorted([each.row, each.column] for each in broken) == np.argwhere(falling).tolist()
        cells[falling] = " "
        assert left(engine, tiles) == ["".join(row) for row in cells]
    assert_in_step(engine, mirror)
    (holder,) = engine.children(tiles)
    assert set(engine.physics.collider(holder).parts) == set(run_parts(cells != " ", (SIZE, SIZE)))


@pytest.mark.parametrize("y", [39.6, 40, 40.4, 60])
def test_a_cut_along_a_seam_frees_the_tiles_above_it(engine, y):
    tiles = add(engine, ["B", "B", "B", "#"])
    engine.destruction.slice((-20, y), (60, y))
    engine.step(3)
    assert left(engine, tiles)[0] == " "


def test_one_entity_cannot_be_both_a_collapsing_map_and_a_destructible(engine):
    def refused():
        return pytest.raises(SceneError, match="cannot be a destructible too")

    wall = engine.spawn(shape={"box": (40, 40)}, destructible={"anchor": "bottom"})
    with refused():
        engine.add_component(wall, TileGrid(collapse=True))
    engine.add_component(wall, TileGrid())
    with refused():
        engine.set(f"{wall}/tile_grid.collapse", True)
    tiles = add(engine, TREE)
    engine.add_component(tiles, sk.Shape(box=(40, 40)))
    with refused():
        engine.add_component(tiles, sk.Destructible())
