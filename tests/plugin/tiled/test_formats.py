"""The ways in which Tiled has saved a map, from its first versions on."""

import base64
import gzip
import importlib
import json
import struct
import sys
import zlib

import pygame
import pytest
from tiled_maps import cells, drawn, says, seen, sheet, tag, thing

from shardkit import Camera, Engine, MapProperties, SceneError

ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
PACKERS = {
    "": bytes,
    "zlib": zlib.compress,
    "gzip": gzip.compress,
    "zstd": lambda raw: importlib.import_module(ZSTD).compress(raw),
}
RAW = struct.pack("<4I", 4, 0, 2, 1)
JSON_SHEET = {"firstgid": 1, "image": "paints.png", "tilewidth": 8, "tileheight": 8}


def encoded(compression, raw=RAW):
    return base64.b64encode(PACKERS[compression](raw)).decode()


def packed(compression, words):
    data = tag("data", words, encoding="base64", compression=compression)
    return tag("layer", data, width=4, height=1)


def as_json(maps, *layers, name="level.tmj", tileset=JSON_SHEET):
    top = {"tilewidth": 8, "tileheight": 8, "tilesets": [tileset], "layers": layers}
    return Engine.from_file(maps.write(name, json.dumps(top)))


@pytest.mark.parametrize("compression", PACKERS)
def test_each_packing_is_read_in_xml_and_in_json(maps, compression):
    assert seen(maps.load(sheet(), packed(compression, encoded(compression)))) == "w.gr"
    layer = {"type": "tilelayer", "width": 4, "height": 1, "compression": compression}
    assert seen(as_json(maps, layer | {"data": encoded(compression)})) == "w.gr"


@pytest.mark.parametrize("compression", ["gzip", "zstd"])
def test_packed_data_that_is_too_long_or_damaged_is_refused(maps, compression):
    with pytest.raises(SceneError, match=r"tmx:3:\d+: the layer's data does not fit"):
        maps.load(sheet(), packed(compression, encoded(compression, bytes(10**7))))
    with pytest.raises(SceneError, match=r"tmx:3:\d+: the layer's data is damaged"):
        maps.load(sheet(), packed(compression, encoded("")))


def test_only_zstd_needs_the_extra(maps, monkeypatch):
    words = encoded("zstd")
    monkeypatch.setitem(sys.modules, ZSTD, None)
    assert seen(maps.load(sheet(), cells("1234"))) == "rgbw"
    with pytest.raises(SceneError, match=r'tmx:3:\d+: .*pip install ".\[tiled\]"'):
        maps.load(sheet(), packed("zstd", words))


def test_cells_may_be_xml_elements_and_in_chunks_anywhere(maps):
    listed = tag("tile", gid=3) + tag("tile")
    assert seen(maps.load(sheet(), tag("layer", tag("data", listed), width=2, height=1))) == "b..."
    chunks = [tag("chunk", listed, x=x, y=-1, width=2, height=1) for x in (-2, 0)]
    engine = maps.load(sheet(), tag("layer", tag("data", *chunks)), infinite=1)
    assert seen(engine, camera=Camera((16, 24))) == "b.b."
    chunk = {"x": -2, "y": -1, "width": 2, "height": 1, "data": [3, 1]}
    engine = as_json(maps, {"type": "tilelayer", "chunks": [chunk]})
    assert seen(engine, camera=Camera((16, 24))) == "br.."


def test_a_sheets_columns_follow_from_its_image_its_margin_and_its_spacing(maps):
    tileset = sheet(tilewidth=4, tileheight=4, margin=2, spacing=4)
    surface = drawn(maps.load(tileset, cells("1234"), tilewidth=4, tileheight=4))
    assert seen(pygame.transform.scale_by(surface, 2)) == "rgbw"


@pytest.mark.parametrize("key", ["00ff00", "#00FF00"])
def test_one_colour_may_be_transparent(maps, key):
    assert (
        seen(maps.load(sheet().replace("<image", f'<image trans="{key}"'), cells("12"))) == "r..."
    )


def test_a_collections_tiles_may_be_parts_of_an_image(maps):
    image = tag("image", source="paints.png")
    tiles = tag("tile", image, id=0, x=8, y=8, width=8, height=8), tag("tile", image, id=6)
    engine = maps.load(tag("tileset", *tiles, firstgid=1), cells("...|17."))
    assert seen(engine, 3, 2) == ".rg|wbw"


def test_early_json_keeps_its_tiles_and_properties_in_mappings(maps):
    tileset = JSON_SHEET | {
        "tiles": {"1": {"type": "bush"}},
        "tileproperties": {"1": {"leaf": "#80112233"}},
        "tilepropertytypes": {"1": {"leaf": "color"}},
    }
    bush = {"gid": 2, "y": 8, "properties": {"berries": 3}}
    engine = as_json(maps, {"type": "objectgroup", "objects": [bush]}, tileset=tileset)
    (entity,) = engine.tagged("bush")
    assert engine.component(entity, MapProperties).values == {"leaf": "#11223380", "berries": "3"}
    assert seen(engine) == "g..."


def test_a_map_may_end_in_json_or_xml_and_a_scene_still_in_json(maps):
    layer = {"type": "tilelayer", "width": 1, "height": 1, "data": [2]}
    assert seen(as_json(maps, layer, name="level.json")) == "g..."
    path = maps.save(sheet(), cells("3"))
    assert seen(Engine.from_file(path.rename(path.with_suffix(".xml")))) == "b..."
    scene = {"entities": {"tilewidth": {"transform": {"position": [1, 2]}}}}
    engine = Engine.from_file(maps.write("scene.json", json.dumps(scene)))
    assert engine.get("tilewidth/transform.position") == (1, 2)


def test_a_list_property_is_a_list(maps):
    items = (tag("item", type="int", value=each) for each in (3, 4))
    said = tag("properties", tag("property", *items, name="body.velocity", type="list"))
    assert maps.load(thing(said)).get("it/body.velocity") == (3, 4)


def test_things_without_ids_get_names_of_their_own(maps):
    engine = maps.load(sheet(), cells("1"), cells("2"), tag("objectgroup", tag("object") * 300))
    names = [engine.name(each) for each in engine.entities() if engine.parent(each) is None]
    assert names[:4] == ["floor_None", "floor_None_", "object_0", "object_0_"]
    assert (len(names), names[-1]) == (302, "object_0_299")


def test_a_doctype_is_neither_fetched_nor_applied(maps):
    path = maps.save(thing())
    declared = '<!DOCTYPE map SYSTEM "map.dtd" [<!ATTLIST object x CDATA "9">]>'
    path.write_text(declared + path.read_text())
    assert Engine.from_file(path).get("it/transform.position") == (0, 0)


def test_a_missing_tileset_matters_only_if_it_is_used(maps):
    lost = tag("tileset", firstgid=5, source="lost.tsx")
    assert seen(maps.load(sheet(), lost, cells("1"))) == "r..."
    with pytest.raises(SceneError, match=r"^\S+tmx:3:1: floor: there is no file 'lost.tsx'.*$"):
        maps.load(sheet(), lost, cells("5"), thing(gid=6))


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (cells("1789"), "the tileset 'paints' lacks tiles"),
        (thing(gid=9), "the tileset 'paints' lacks tiles"),
        (cells("1", mode="multiply"), "the blend mode 'multiply'"),
        (tag("imagelayer", tag("image", tag("data", "AA=="))), "an image that is embedded"),
        (thing(tag("text", "Hi", bold=1)), "text is drawn upright"),
        (thing(type="plnk"), "the class 'plnk' is only a tag; did you mean 'plank'"),
        (says(solid_layers="flor"), "solid_layers names 'flor'"),
        (thing(says({"mover.sped": 3})), "'mover.sped' is only kept .* did you mean 'speed'"),
    ],
)
def test_what_is_not_followed_gives_one_warning_with_its_place(maps, part, message):
    with pytest.warns(RuntimeWarning, match=rf"level.tmx:[34]:\d+: {message}") as caught:
        maps.load(sheet(), part, part, scene="settings: {}")
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("parts", "attributes"),
    [
        ([sheet(tilerendersize="grid"), cells("1")], {"tilewidth": 10**9, "tileheight": 10**9}),
        ([sheet(tilerendersize="grid"), cells("1")], {"tilewidth": 10**5, "tileheight": 10**5}),
        ([sheet(), cells("1|1", class_="terrain")], {"tileheight": 10**8}),
    ],
)
def test_a_layer_of_too_many_pixels_is_refused(maps, parts, attributes):
    with pytest.raises(SceneError, match=r"tmx:3:1: floor: the layer is over the limit"):
        maps.load(*parts, scene="settings: {}", **attributes)


def test_a_map_reloads_when_its_tileset_or_its_template_is_saved(maps):
    def save(x, width):
        image = tag("image", source="paints.png")
        maps.write("set.tsx", tag("tileset", tag("tile", image, id=0, x=x, width=8, height=8)))
        maps.write("it.tj", json.dumps({"object": {"width": width, "height": 2}}))

    save(0, 2)
    engine = maps.load(
        tag("tileset", firstgid=1, source="set.tsx"), cells("1"), thing(template="it.tj")
    )
    save(8, 30)
    engine.reload_scene()
    assert (seen(engine), engine.get("it/shape.box")) == ("g...", (30, 2))
