"""What classes and properties make of tiles, layers and objects."""

import json

import pygame
import pytest
from leniency import allows_idle_fields
from tiled_maps import blinking, cells, children, holder, says, seen, sheet, tag, thing

from shardkit import Body, Engine, MapProperties, TileBrokenEvent
from shardkit.ecs.catalog.first_release import FIRST_FIELDS

SLOPE = tag("objectgroup", tag("object", tag("polygon", points="0,8 8,8 8,0")))


def green(*inside, **attributes):
    """The sheet, with something said of tile 2."""
    return sheet(tag("tile", *inside, id=1, **attributes))


def kept(engine, entity):
    return engine.component(entity, MapProperties).values


def body(engine, column):
    return engine.component(holder(engine, column), Body)


def test_a_tile_that_is_not_solid_is_only_drawn_and_islands_keep_their_names(maps):
    engine = maps.load(green(says(solid="false")), cells("121.1"))
    assert seen(engine) == "rgr."
    names = [holder(engine, at) and engine.name(holder(engine, at)) for at in (0, 1, 2, 4)]
    assert names == ["solid_1", None, "solid_3", "solid_2"]


@pytest.mark.parametrize(
    ("name", "value"), [("friction", 0.03), ("body.elasticity", 0.9), ("one_way", True)]
)
def test_a_tile_or_a_layer_may_set_its_surface(maps, name, value):
    field = name.removeprefix("body.")
    engine = maps.load(green(says({name: value})), cells("122"))
    assert [getattr(body(engine, at), field) == value for at in range(3)] == [False, True, True]
    assert holder(engine, 1) == holder(engine, 2)
    assert getattr(body(maps.load(sheet(), cells("1", says({name: value}))), 0), field) == value


def test_a_tiles_class_is_a_tag_and_a_prefab_over_its_layers(maps):
    tileset = green(says(sting=2), type="nettle")
    scene = "prefabs: {nettle: {body: {elasticity: 1}}}"
    engine = maps.load(tileset, cells("12", class_="ground"), scene=scene)
    assert engine.tagged("nettle") == [holder(engine, 1)]
    assert len(engine.tagged("ground")) == 2
    assert (body(engine, 1).material, body(engine, 1).elasticity) == ("dirt", 1)
    assert kept(engine, holder(engine, 1)) == {"sting": "2"}


@pytest.mark.parametrize(
    "said",
    [{"sound": "step"}, {"friction": "high"}, {"prefab": "Tree"}, {"body": "x"}, {"solid": "top"}],
)
def test_a_tiles_property_that_is_the_games_own_changes_nothing(maps, said):
    plain = maps.load(sheet(), cells("121")).state_hash()
    with pytest.warns(RuntimeWarning, match=f"the property '{next(iter(said))}' has no effect"):
        assert maps.load(green(says(said)), cells("121")).state_hash() == plain


@pytest.mark.parametrize(
    ("tileset", "child"),
    [
        (green(says(breakable="true")), "breakable"),
        (green(says({"destructible.material": "glass"})), "breakable"),
        (green(type="crate"), "breakable"),
        (green(SLOPE, type="crate"), "cell_1_0"),
    ],
)
def test_each_breakable_tile_breaks_by_itself(maps, tileset, child):
    engine = maps.load(tileset, cells("1222"), scene="settings: {}")
    engine.particles.enabled = False
    engine.step(20)
    assert (seen(engine), child in children(engine)) == ("rggg", True)
    engine.destruction.carve((20.5, 5), 3.4)
    engine.destruction.explode((21, 5), 2.9, damage=1e6)
    engine.step(90)
    assert seen(engine) == "rg.g"
    assert [bool(holder(engine, at)) for at in range(4)] == [True, True, False, True]


@pytest.mark.parametrize(
    ("tileset", "rows", "said"),
    [
        (green(says(breakable=1)), "222|.2.|111", {}),
        (sheet(), "222|.2.|.2.", {"destructible.material": "dirt"}),
    ],
)
def test_a_layer_with_collapse_drops_the_tiles_that_lose_their_support(maps, tileset, rows, said):
    engine = maps.load(tileset, cells(rows, says(said, collapse=True)), scene="settings: {}")
    fallen = []
    engine.on(TileBrokenEvent, lambda tile: tile.fell_as and fallen.append((tile.column, tile.row)))
    engine.step(2)
    assert not fallen
    engine.destruction.shatter_tiles(pygame.Rect(10, 10, 4, 4))
    engine.step(2)
    assert fallen == [(0, 0), (1, 0), (2, 0)]


def test_an_island_carries_an_anchored_object_and_collapsing_tiles(maps):
    hut = thing(says({"destructible.anchor": "bottom"}), x=16, y=0, width=8, height=8)
    layer = cells("2..|111", says(collapse=True))
    engine = maps.load(green(says(breakable=1)), layer, hut, scene="settings: {}")
    broken = []
    engine.on(TileBrokenEvent, broken.append)
    engine.despawn(engine.entity("floor/solid_1"))
    engine.step()
    assert (engine.get("it/body.type"), len(broken)) == ("dynamic", 1)


@pytest.mark.parametrize(
    ("tile", "layer", "warning"),
    [
        ({}, {"collapse": True}, "has `collapse`, but no breakable tile"),
        ({"destructible.stress": True}, {}, "only in a layer that has `collapse`"),
    ],
)
def test_collapse_and_stress_say_when_they_cannot_work(maps, tile, layer, warning):
    with pytest.warns(RuntimeWarning, match=warning):
        maps.load(green(says(tile)), cells("12", says(layer)))


def test_breakable_tiles_report_their_ids_and_are_saved_and_reloaded(maps):
    engine, broken = maps.load(green(says(breakable=1)), cells([0, 2, 2 + (1 << 29)])), []
    engine.on(TileBrokenEvent, broken.append)
    maps.save(green(says(breakable=1)), cells([2, 2, 2 + (1 << 29)]))
    engine.reload_scene()
    assert holder(engine, 0)
    engine.destruction.explode((12, 4), 3, damage=1e6)
    engine.step(90)
    assert [(own.column, own.value) for own in broken] == [(1, 2)]
    engine.save(maps.folder / "slot")
    (other := Engine()).restore(maps.folder / "slot")
    assert (seen(other), other.state_hash()) == ("g.g.", engine.state_hash())


def test_a_tile_whose_prefab_is_a_sensor_is_an_entity_in_any_layer(maps):
    coin = blinking(1, 3).replace("<tile", '<tile type="coin"', 1)
    scene = "prefabs: {coin: {body: {type: static, sensor: true}}}"
    engine = maps.load(sheet(coin), cells("122", says(solid=False)), scene=scene)
    assert children(engine) == ["picture_1", "cell_1_0", "cell_2_0"]
    engine.despawn(engine.tagged("coin")[0])
    assert seen(engine) == "r.w."


def test_a_layer_that_breaks_as_one_says_that_it_ignores_its_tiles(maps):
    with pytest.warns(RuntimeWarning, match="'floor' breaks as one"):
        maps.load(green(says(solid=False)), cells("12", says({"destructible.chunks": 2})))


def test_a_map_may_name_its_solid_layers_and_groups(maps):
    wall = thing(x=32, width=8, height=8).replace("<objectgroup", '<objectgroup name="walls"')
    with pytest.warns(RuntimeWarning, match="'solid' has no effect, since its tile is only drawn"):
        engine = maps.load(
            says(solid_layers="floor, rocks, walls"),
            green(says(solid=True)),
            cells("1"),
            cells(".2", name="bushes"),
            tag("group", cells("..1", name="big"), name="rocks"),
            cells("...1", says(solid=True), name="gate"),
            wall,
        )
    assert [bool(holder(engine, at)) for at in range(5)] == [True, False, True, True, True]
    assert seen(engine, 5) == "rgrr."


@pytest.mark.parametrize("said", [{}, {"body.type": "static"}])
@pytest.mark.parametrize("form", ["polygon", "polyline"])
@pytest.mark.parametrize(
    "points",
    [
        "",
        "3,3",
        "1,1 1,1 1,1",
        "0,0 9,0 0,0",
        "0,0 9,9 20,20",
        "0,0 30,0 0,20 30,20",
        "0,0 1e-7,0 0,1e-7",
    ],
)
def test_no_outline_stops_a_map(maps, points, form, said):
    assert maps.load(thing(says(said), tag(form, points=points))).entity("it")


def test_a_capsule_may_lie_on_its_side(maps):
    engine = maps.load(thing(tag("capsule"), x=2, width=30, height=10))
    assert engine.bounds(engine.entity("it")) == pytest.approx((2, 0, 32, 10))


def test_an_unknown_class_is_a_tag(maps):
    engine = maps.load(thing(class_="lamp"), scene="settings: {}")
    assert engine.tagged("lamp") == [engine.entity("it")]


@pytest.mark.parametrize(("form", "then"), [("polyline", "back"), ("polygon", "loop")])
def test_a_mover_follows_a_line(maps, form, then):
    route = tag("property", name="mover.path", type="object", value=2)
    lift = thing(
        says(speed=60, one_way=True).replace("</properties>", route + "</properties>"),
        width=8,
        height=2,
    )
    line = thing(tag(form, points="5,5 25,5 25,15"), id=2, name="line", x=99)
    engine = maps.load(lift, line)
    assert (engine.get("it/mover.path"), engine.get("it/mover.then")) == (((20, 0), (20, 10)), then)
    engine.step(10)
    assert engine.get("it/transform.position") == pytest.approx((14, 1))
    assert engine.get("it/body.one_way")
    assert kept(engine, engine.entity("it"))["mover.path"] == "line"


@pytest.mark.parametrize(
    "said",
    [
        {"lifetime": "long"},
        {"text": "Keep out"},
        {"camera": "fixed", "background": "forest.png", "rules": "strict", "animation": "idle"},
        {"mover": ""},
        {"one_way": "true"},
        {"one_way": "north"},
        {"bars.count": "3"},
    ],
)
def test_a_property_that_was_the_games_own_stays_so_unless_it_fits(maps, said):
    plain, engine = (
        maps.load(thing(says(own), type="ball"), scene="settings: {}") for own in ({"a": 1}, said)
    )
    entity = engine.entity("it")
    assert kept(engine, entity) == said
    assert list(map(type, engine.components(entity))) == list(map(type, plain.components(entity)))
    assert not engine.get("it/body.one_way")


def test_one_that_fits_is_read_and_kept_too(maps):
    engine = maps.load(thing(says(lifetime=2, camera="fixed")))
    assert engine.get("it/lifetime.seconds") == 2
    assert kept(engine, engine.entity("it")) == {"lifetime": "2", "camera": "fixed"}


def test_a_later_field_takes_no_property_from_an_earlier_one(maps):
    engine = maps.load(
        thing(says(material="metal"), type="keg", width=9, height=9), scene="settings: {}"
    )
    assert engine.get("it/destructible.material") == "metal"


def test_the_first_fields_are_those_that_were_released(repository, engine):
    keys = json.loads((repository / "tests/released/54cd9ad/api.json").read_text())["scene keys"]
    for entry in engine.registered()["components"]:
        released = [own for own in entry.record.fields if f"components {entry.name}.{own}" in keys]
        assert list(entry.record.fields)[: FIRST_FIELDS.get(entry.name, 0)] == released


@allows_idle_fields
def test_asking_for_pixel_art_does_not_make_a_marker_visible(maps):
    engine = maps.load(thing(says(**{"sprite.pixel_art": True}), width=8, height=8))
    assert not engine.get("it/sprite.visible")


def test_each_row_of_one_way_tiles_is_a_floor(maps):
    engine = maps.load(green(says(one_way=True)), cells("22|22|22"))
    tops = [engine.bounds(entity)[1] for entity, body in engine.query(Body) if body.one_way]
    assert sorted(tops) == [0, 8, 16]
