"""Whatever a map says has its effect, or the user is told once why it has none."""

import json
import random
import warnings

import pytest
from tiled_maps import cells, says, sheet, tag, thing

from shardkit import Engine, MapProperties, SceneError

BOX = {"width": 4, "height": 4}
PICTURE = tag("image", source="paints.png")
DRAWN_ONLY = says(solid="false")


def red(*inside, **attributes):
    """Makes a tileset whose first tile says something."""
    return sheet(tag("tile", *inside, id=0, **attributes))


def shaped(*shapes):
    return red(tag("objectgroup", *shapes))


def warnings_of(load):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        engine = load()
    return engine, [str(warning.message) for warning in caught]


UNREAD = {
    "the map's property 'music' has no effect; give it": [says(music="a.ogg")],
    "did you mean 'settings.gravity'": [says(gravity="[0, 9]")],
    "did you mean 'include'": [says(includes="props")],
    "properties of the tileset 'paints' are not read; select": [sheet(says(a=1)), cells("12")],
    "properties of terrains are not read; select": [
        sheet(tag("wangsets", tag("wangset", tag("wangcolor", says(a=1))))),
        cells("1"),
    ],
    "properties of collision shapes are not read; give": [
        shaped(tag("object", says(one_way="true"), **BOX), tag("object", type="spike", **BOX)),
        cells("1"),
    ],
    "a collision shape with no area is left out; draw": [
        shaped(tag("object", tag("point"))),
        cells("1"),
    ],
    "one outline around all its collision shapes; make": [
        shaped(tag("object", width=2, height=2), tag("object", x=5, width=2, height=2)),
        thing(gid=1),
    ],
    "'oneway' has no effect.*did you mean 'one_way'": [red(says(oneway="true")), cells("1")],
    "'high' is no value for it; correct": [red(says(friction="high")), cells("1")],
    "'breakable' has no effect, since its tile is only drawn; make": [
        red(says(breakable="true")),
        cells("1", DRAWN_ONLY),
    ],
    "the class 'ground' has no effect, since its layer is only drawn; make": [
        sheet(),
        tag("group", cells("1", DRAWN_ONLY), cells("2", parallaxx=2), class_="ground"),
    ],
    "is solid though `solid` is false; remove": [sheet(), cells("1", DRAWN_ONLY, class_="terrain")],
    "an image layer is only drawn; give": [tag("imagelayer", says(solid="true"), PICTURE)],
    "an image layer with no image are not read; choose": [tag("imagelayer", says(a=1))],
    "'body' is empty, since .* project file, which is not read; set": [
        thing(tag("properties", tag("property", name="body", type="class")))
    ],
    "opacity and tint count only for tiles, images and text; give": [
        thing(type="crate", opacity=0.5, **BOX)
    ],
    "text is not justified; align": [thing(tag("text", "Hi", halign="justify"))],
    "text is drawn at a size of 384 at most; use": [thing(tag("text", "Hi", pixelsize=400))],
    "parallax stops at a factor of 100; choose": [sheet(), cells("1", parallaxx=101)],
    "a tile layer's x and y are not read; give": [sheet(), cells("1", x=2)],
    "a layer of the kind 'soundlayer' is not read; use": [tag("soundlayer")],
}


@pytest.mark.parametrize("message", UNREAD)
def test_what_is_not_read_gives_one_warning_with_its_place_and_a_suggestion(maps, message):
    with pytest.warns(RuntimeWarning, match=rf"level.tmx:[23]:\d+: .*{message}") as caught:
        maps.load(*UNREAD[message], scene="settings: {}")
    assert len(caught) == 1


def test_the_class_of_a_map_gives_a_warning(maps):
    with pytest.warns(RuntimeWarning, match=r"level.tmx:1:1: the map's class 'cave' has no effect"):
        maps.load(class_="cave")


def test_what_counts_somewhere_or_only_in_the_editor_gives_no_warning(maps):
    crisp = says({"solid": "false", "sprite.pixel_art": "true"})
    unused_tileset = sheet(says(a=1), firstgid=5)
    layers = tag("group", says(friction=0.1), cells("1", crisp), cells("1", locked=1))
    editors = tag("editorsettings"), tag("objectgroup", color="#ff0000", class_="empty")
    parts = red(says(solid="true", one_way="true"), probability=2), unused_tileset, layers, *editors
    assert warnings_of(lambda: maps.load(*parts))[1] == []


@pytest.mark.parametrize("seed", range(30))
def test_each_class_and_property_reaches_an_entity_or_is_named_once(maps, seed):
    chance, names = random.Random(seed), []

    def new_name():
        names.append(f"word{len(names)}")
        return names[-1]

    def notes(**options):
        said = {name: value for name, value in options.items() if chance.random() < 0.3}
        return says(said | {new_name(): 1})

    def class_(key):
        return {key: new_name()} if chance.random() < 0.4 else {}

    surfaces = {"solid": "false", "breakable": "true", "friction": 0.3, "sensor": "true"}
    tiles = [tag("tile", notes(**surfaces), id=index, **class_("type")) for index in range(4)]
    layers = [cells(row, notes(solid="false"), **class_("class_")) for row in ("12", "23", "4")]
    layers.append(tag("imagelayer", notes(), PICTURE, **class_("class_")))
    layers.append(tag("objectgroup", notes(), tag("object", notes(), gid=chance.randint(0, 4))))
    chance.shuffle(layers)
    parts = notes(), sheet(*tiles), tag("group", notes(), *layers[:2]), *layers[2:]
    engine, said = warnings_of(lambda: maps.load(*parts))
    kept = {name for _, component in engine.query(MapProperties) for name in component.values}
    for name in names:
        has_effect = name in kept or bool(engine.tagged(name))
        assert sum(f"'{name}'" in message for message in said) == (not has_effect), name


LDTK = {"__header__": {"app": "LDtk"}, "jsonVersion": "1.5.3", "defs": {}, "levels": []}
WORLD = {"maps": [{"fileName": "a.tmx", "x": 0, "y": 0}], "type": "world"}
TILESET = {"tilewidth": 8, "tilecount": 4, "type": "tileset"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("level.ldtk", LDTK, "LDtk files are not read"),
        ("level.LDTKL", {}, "LDtk files are not read"),
        ("level.json", LDTK, "LDtk files are not read"),
        ("land.world", WORLD, "world files are not read"),
        ("land.world", {"patterns": [{"regexp": "a"}]}, "world files are not read"),
        ("land.json", WORLD, "world files are not read"),
        ("game.tiled-project", {"folders": ["."], "extensionsPath": ""}, "project files are not"),
        ("paints.tsj", TILESET, "expected a Tiled map, got <tileset>"),
        ("paints.tmj", TILESET, "expected a Tiled map, got <tileset>"),
    ],
)
def test_a_file_that_is_no_map_gets_one_line(maps, name, content, message):
    path = maps.write(name, json.dumps(content, indent="\t"))
    scene = maps.write("scene.yaml", f"include: {name}\nentities: {{it: {{prefab: lost}}}}")
    for file in (path, scene):
        with pytest.raises(SceneError, match=rf"\A[^\n]*{name}:1:1: [^\n]*{message}[^\n]*\Z"):
            Engine.from_file(file)


def test_a_scene_may_still_have_a_name_that_ends_in_world(maps):
    engine = Engine.from_file(maps.write("first.world", "entities: {it: {transform: {angle: 3}}}"))
    assert engine.get("it/transform.angle") == 3
