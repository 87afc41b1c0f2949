import random

import numpy as np
import pygame
import pytest
import shapely
from mirrors import Party, assert_in_step
from props import ball, heard, outline
from workshop import workshop

import shardkit as sk


def tile(color):
    image = pygame.Surface((8, 8))
    image.fill(color)
    image.fill("white", (0, 0, 4, 2))
    return image


BRICK = {"material": "glass", "chunks": 4, "rubble": {"lifetime": 0.2}}
LEGEND = {
    "#": {"sprite": {"image": tile("red")}, "body": {}},
    "B": {"sprite": {"image": tile("blue")}, "destructible": BRICK},
    ".": {"sprite": {"image": tile("green")}},
}


def assert_shows(engine, rows):
    """The picture, the colliders and the queries."""
    screen, expected = (pygame.Surface((len(rows[0]) * 16, len(rows) * 16)) for _ in range(2))
    engine.draw(screen)
    for row, column in np.ndindex(len(rows), len(rows[0])):
        value, corner = rows[row][column], sk.Vec2(column, row) * 16
        if value in LEGEND:
            expected.blit(pygame.transform.scale2x(LEGEND[value]["sprite"]["image"]), corner)
        for place in ((1, 1), (15, 1), (1, 15), (15, 15)):
            assert bool(engine.physics.entities_at(corner + place)) == (value in "#B")
    gap = pygame.surfarray.array3d(screen) != pygame.surfarray.array3d(expected)
    assert gap.any(axis=2).mean() < 0.02


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(4))
def test_the_games_grid_the_world_and_a_mirror_stay_one(engine, seed, tmp_path):
    chance = random.Random(seed)
    rows = [[chance.choice("#BBB. ") for _ in range(24)] for _ in range(12)]
    engine.particles.enabled, recorder = False, engine.record(tmp_path / "run")
    level, party = engine.add_tiles(rows, 16, LEGEND), Party(engine)
    mirror = party.join()
    mirror.particles.enabled = False

    def follow(event):
        assert (event.entity, event.value, rows[event.row][event.column]) == (level, "B", "B")
        rows[event.row][event.column] = " "

    engine.on(sk.TileBrokenEvent, follow)
    for _ in range(4):
        for each in (engine, mirror):
            assert_shows(each, rows)
        area = pygame.Rect(chance.randrange(20) * 16, chance.randrange(9) * 16, 48, 32)
        chance.choice((engine.destruction.shatter_tiles, engine.destruction.carve_area))(area)
        party.step(20)
        assert all("B" not in row[area.x // 16 :][:3] for row in rows[area.y // 16 :][:2])
        column, row, value = chance.randrange(24), chance.randrange(12), chance.choice("#B. ")
        engine.set_tile(level, column, row, value)
        rows[row][column] = value
        party.step()
        assert_in_step(engine, mirror)
    recorder.close()
    assert sk.Replay(tmp_path / "run", plugins=[workshop]).verify() is None
    engine.save(tmp_path / "slot")
    assert_shows(sk.Engine.from_checkpoint(tmp_path / "slot", plugins=[workshop]), rows)


@pytest.mark.parametrize("blow", ["ball", "hit", "explode", "carve"])
def test_each_kind_of_damage_breaks_a_tile_and_names_its_cause(weightless, blow):
    engine, calls = weightless, weightless.destruction
    level = engine.add_tiles("\n###\n#B#\n", 32, LEGEND, (100, 0))
    broken, by = heard(engine, sk.TileBrokenEvent), engine.spawn()
    if blow == "ball":
        by = ball(engine, (148, 120), (0, -900))
    elif blow == "hit":
        calls.hit((148, 64), 1e6, (0, -1), by=by)
    else:
        getattr(calls, blow)((148, 48), 60, by=by)
    engine.step(30)
    assert broken == [sk.TileBrokenEvent(level, 1, 1, "B", by)]
    assert engine.physics.move_rect(pygame.Rect(140, 60, 4, 4), (0, -99)).rect.top >= 32
    assert [calls.material_at((x, 48)) for x in (148,)] == [None]
    engine.reset(level)
    assert calls.material_at((148, 48)) == "glass"
    assert len(broken) == 1


def test_a_tile_that_comes_through_unharmed_goes_back_into_the_grid(engine):
    engine.add_tiles(["BBB"], 32, {"B": {"destructible": {"damaged_by": "bomb"}}})
    before = engine.entities()
    engine.destruction.explode((48, 16), 90, tags=["pistol"])
    engine.step()
    assert engine.entities() == before
    assert len(engine.physics.space.shapes) == 1


def test_a_kind_with_other_keys_is_an_entity_for_each_cell_and_all_go_with_the_map(engine):
    engine.define("prefabs", {"coin": {"tags": "coin", "shape": {"circle": 5}}})
    legend = {
        1: {"destructible": {}},
        2: {"prefab": "coin"},
        3: {"destructible": {}, "explosive": {}},
    }
    level = engine.add_tiles(np.array([[2, 0, 3, 1], [1, 2, 0, 0]]), (20, 10), legend)
    assert [engine.physics.middle(each) for each in engine.tagged("coin")] == [(10, 5), (30, 15)]
    broken = heard(engine, sk.TileBrokenEvent)
    engine.destruction.shatter_tiles(pygame.Rect(45, 2, 4, 4))
    engine.step(20)
    assert sorted(event.value for event in broken) == [1, 1, 3]
    engine.reset(level)
    engine.destruction.carve((0, 20), 3)
    engine.step()
    engine.despawn(level)
    assert len(broken) == 3
    assert all(engine.get(f"{e}/body.type") == "dynamic" for e in engine.entities())


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("way", ["tiles", "walls"])
def test_no_part_has_a_corner_in_the_middle_of_a_side(engine, seed, way):
    solid = np.random.default_rng(seed).random((9, 11)) < 0.4 + seed / 20
    rects = [pygame.Rect(x * 10, y * 10, 10, 10) for y, x in np.argwhere(solid).tolist()]
    if way == "tiles":
        (entity,) = engine.children(engine.add_tiles(solid, 10, {True: {}}))
    else:
        entity = engine.add_walls(rects + [pygame.Rect(-40, 0, 7, 33)] * (seed % 2))
    whole = outline(engine, entity) & shapely.box(0, 0, 200, 200)
    assert whole.area == pytest.approx(100 * solid.sum())
    padded = np.pad(solid, 1)
    for x, y in {corner for part in engine.physics.collider(entity).parts for corner in part}:
        if x >= 0 and x % 10 == y % 10 == 0:
            four = padded[int(y / 10) :][:2, int(x / 10) :][:, :2]
            assert four.sum() != 2 or four[0, 0] == four[1, 1]


@pytest.mark.parametrize("way", ["tiles", "walls"])
def test_nothing_snags_on_a_floor_of_several_kinds(engine, way):
    if way == "tiles":
        engine.add_tiles(["#B" * 100, "B#  " * 50], 16, LEGEND)
    else:
        engine.add_walls(pygame.Rect(x, 0, 16, 16 + x % 48) for x in range(0, 3200, 16))
    boxes = [
        engine.spawn(
            transform={"position": (50 + 90 * n, -9.9)},
            shape={"box": (20, 20)},
            body={"friction": 0, "velocity": (40 + 9 * n, 0)},
        )
        for n in range(20)
    ]
    engine.step(240)
    speeds = [engine.get(f"{each}/body.velocity.x") for each in boxes]
    assert speeds == pytest.approx([40 + 9 * n for n in range(20)], abs=0.5)


def test_rows_go_down_in_a_world_with_y_up():
    engine = sk.Engine(settings={"gravity": (0, -900)})
    engine.add_tiles(["# ", "B."], 16, LEGEND, (0, 32))
    assert engine.destruction.material_at((8, 8)) == "glass"
    screen = pygame.Surface((32, 32))
    engine.draw(screen)
    assert [screen.get_at(at)[:3] for at in ((1, 1), (12, 12), (12, 28))] == [
        (255, 255, 255),
        (255, 0, 0),
        (0, 0, 255),
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((["#"], 0, LEGEND), "size"),
        ((3, 16, LEGEND), "rows"),
        ((["#"], 16, ["#"]), "legend"),
        ((["1"], 16, {1: {}}), "the rows are strings"),
        ((["#"], 16, {"#": tile("red")}), "legend.*keys of spawn"),
        ((["#"], 16, {"#": {"destructible": {"material": "stoen"}}}), "legend.#.*stone"),
        ((["#"], 16, {"#": {"sprite": {"image": "none.png"}}}), "none.png"),
        ((["#" * 3000] * 3000, 16, LEGEND), "limit"),
    ],
)
def test_a_bad_map_is_refused_and_changes_nothing(engine, arguments, words):
    before = engine.state_hash()
    with pytest.raises(sk.SceneError, match=words):
        engine.add_tiles(*arguments)
    assert engine.state_hash() == before


@pytest.mark.parametrize("seed", range(5))
def test_all_that_comes_off_a_map_that_the_game_draws_is_reported_and_fades(engine, seed):
    chance, broken = random.Random(seed), heard(engine, sk.TileBrokenEvent)
    engine.add_walls([(-900, 96, 2000, 20)])
    engine.add_tiles(
        ["BBB"] * 3, 32, {"B": {"destructible": {"rubble": {"lifetime": 1}}}}, visible=False
    )
    engine.destruction.explode((0, chance.uniform(0, 96)), 50, impulse=60)
    engine.destruction.carve((96, chance.uniform(0, 96)), 9)
    engine.step(200)
    solid = [outline(engine, e) for e, body in engine.query(sk.Body)][1:]
    assert shapely.union_all(solid).area == pytest.approx((9 - len(broken)) * 32 * 32, rel=0.01)


@pytest.mark.parametrize("sensor", [False, True])
@pytest.mark.parametrize("damage", [{"energy": 1e7}, {"carve": 20}])
def test_a_projectile_breaks_the_undamaged_tile_that_it_meets(damage, sensor):
    engine = sk.Engine(settings={"gravity": (0, 0)})
    engine.add_tiles(["B B"], 16, {"B": {"destructible": {"chunks": 4}}})
    broken = heard(engine, sk.TileBrokenEvent)
    engine.spawn(
        transform={"position": (-30, 8)},
        shape={"circle": 2},
        body={"mass": 0.01, "velocity": (300, 0), "sensor": sensor},
        projectile=damage,
    )
    engine.step(20)
    assert [tile.column for tile in broken] == [0]


def test_set_tile_places_and_removes_the_entities_of_the_legend(engine, tmp_path):
    engine.define("prefabs", {"coin": {"tags": "coin", "shape": {"circle": 4}}})
    ball = {"tags": "ball", "shape": {"circle": 4}, "body": sk.Body(velocity=sk.Vec2(300, 0))}
    ball["sprite"] = {"image": pygame.Surface((4, 4))}
    legend = {"#": {}, "c": {"prefab": "coin"}, "b": ball}
    level = engine.add_tiles(["c b#"], 16, legend)
    engine.step(10)
    engine.save(tmp_path / "slot")
    for game in (engine, sk.Engine.from_checkpoint(tmp_path / "slot", plugins=[workshop])):
        for column, value in ((0, " "), (3, "c"), (3, "c"), (2, "c"), (2, " "), (1, "b")):
            game.set_tile(level, column, 0, value)
        assert [game.physics.middle(coin) for coin in game.tagged("coin")] == [(56, 8)]
        assert game.physics.entities_at((56, 8)) == []
        assert len(game.tagged("ball")) == 2, "the one that has rolled out of its cell stays"


def test_set_tile_points_out_a_value_of_another_type(engine):
    level = engine.add_tiles([[1, 0]], 16, {1: {}})
    with pytest.warns(RuntimeWarning, match="lacks '1'.*it has 1"):
        engine.set_tile(level, 1, 0, "1")


def test_a_tile_still_breaks_after_the_body_of_its_map_is_removed(engine):
    level = engine.add_tiles(["bb"], 30, {"b": {"destructible": {"chunks": 4}}})
    broken = []
    engine.on(sk.TileBrokenEvent, broken.append)
    for holder in engine.children(level):
        engine.remove_component(holder, sk.Body)
    engine.destruction.shatter_tiles(pygame.Rect(5, 5, 10, 10))
    engine.step(2)
    assert [(event.column, event.row) for event in broken] == [(0, 0)]
